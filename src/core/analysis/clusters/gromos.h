/* GROMOS clustering. */
#pragma once

#include "core/analysis/clusters/clustering.h"

pt_status pt_clustering_gromos(pt_clustering *clustering, pt_error *err);

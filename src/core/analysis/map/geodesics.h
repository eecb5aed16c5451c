/* Distances along the data rather than across it. Matrices are count × count and symmetric. */
#pragma once

#include "core/engine/session.h"

/* The lengths of the shortest paths in the graph that joins each vertex to its five nearest, and is held together by
 * a minimum spanning tree. */
pt_status pt_layout_geodesics(const pt_session *session, const double *distances, int64_t count, double *paths,
                              pt_error *err);

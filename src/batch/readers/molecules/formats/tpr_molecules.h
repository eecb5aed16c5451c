/* The molecules of a TPR file. */
#pragma once

#include "batch/readers/molecules/topology.h"

/* Gives the residues the numbers that GROMACS shows and writes. The file stores each kind of molecule once, so all
 * waters are residue 1 there. */
pt_status pt_tpr_number_molecules(pt_topology *topology, pt_error *err);

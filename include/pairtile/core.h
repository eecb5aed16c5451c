/* pairtile on arrays: kernel and RMSD matrices, neighbours, clusters, maps and SVMs. It needs no MPI and touches no
 * file.
 *
 * A session holds a device. Items are the rows of an array, a problem says how two items are compared, and every
 * computation takes a problem. Destroy them in the opposite order. One thread at a time may use a session and all that
 * belongs to it; different sessions are independent.
 *
 * Start every options struct with its size and zeros, as in `pt_map_options options = {sizeof options}`. A 0 then
 * stands for the default, and so does a NULL in place of the whole struct. Options are copied.
 *
 * A call that fails leaves its output NULL and the session usable. Destroying or freeing NULL is fine. */
#ifndef PAIRTILE_CORE_H
#define PAIRTILE_CORE_H

#include "pairtile/clusters.h"
#include "pairtile/kernel.h"
#include "pairtile/map.h"
#include "pairtile/neighbors.h"
#include "pairtile/precomputed.h"
#include "pairtile/rmsd.h"
#include "pairtile/svm.h"
#include "pairtile/symmetry.h"
#include "pairtile/tune.h"

#endif

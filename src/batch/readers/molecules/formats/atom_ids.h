/* Atoms' identifiers. A parallel simulation may save each frame's atoms in another order, which only these show. */
#pragma once

#include "core/base/error.h"

/* A digest of one frame's identifiers. Start it as {0}. */
typedef struct {
    uint64_t in_order, in_any_order;
} pt_atom_ids;

void pt_atom_ids_add(pt_atom_ids *ids, const void *id, size_t bytes);

/* Refuses a frame that has the identifiers of the first in another order. */
pt_status pt_atom_ids_check(pt_atom_ids first, pt_atom_ids ids, const char *path, int64_t frame, pt_error *err);

/* Atoms' identifiers. */
#include "batch/readers/molecules/formats/atom_ids.h"

#include <inttypes.h>
#include <xxhash.h>

void pt_atom_ids_add(pt_atom_ids *ids, const void *id, size_t bytes) {
    ids->in_order = XXH3_64bits_withSeed(id, bytes, ids->in_order);
    ids->in_any_order += XXH3_64bits(id, bytes);
}

pt_status pt_atom_ids_check(pt_atom_ids first, pt_atom_ids ids, const char *path, int64_t frame, pt_error *err) {
    if (ids.in_any_order != first.in_any_order || ids.in_order == first.in_order) return PT_OK;
    return pt_fail(err, PT_EDATA,
                   "%s: by their \"id\", frame %" PRId64 " lists the atoms in another order than frame 0; save the "
                   "frames with their atoms sorted by it",
                   path, frame);
}

/* GROMACS index files, with a group's name and without. */
#include "batch/readers/molecules/select.h"
#include "core/base/sizes.h"
#include "tests/fuzz/fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    pt_error err = {0};
    pt_integers atoms;
    const pt_status status = pt_index_group_read(fuzz_file(data, size), size % 4 ? "C-alpha" : NULL, &atoms, &err);
    if (status != err.status || (status && status != PT_EDATA)) abort();
    for (size_t i = 0; i < atoms.count; i++)
        if (atoms.values[i] < 0 || atoms.values[i] >= PT_MAX_WIDTH) abort();
    free(atoms.values);
    return 0;
}

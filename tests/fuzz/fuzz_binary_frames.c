/* TPR, XTC and NetCDF files, which their first bytes tell apart. */
#include "tests/fuzz/read_molecules.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    const char *path = fuzz_file(data, size);
    read_frames(path, pt_molecular_format_of("a.tpr"));
    read_frames(path, pt_molecular_format_of("a.xtc"));
    read_frames(path, pt_molecular_format_of("a.ncrst"));
    pt_error err = {0};
    pt_topology topology = {.path = path, .has_residues = true};
    check_topology(pt_tpr_read_topology(&topology, &err), &topology, &err);
    return 0;
}

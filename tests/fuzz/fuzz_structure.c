/* mmCIF, SDF, MOL2, LAMMPS dumps, Amber's text files and MDTraj's topology. Each input is tried as all of them. */
#include "batch/readers/molecules/formats/coordinate_array.h"
#include "batch/readers/molecules/formats/text.h"
#include "core/base/sizes.h"
#include "tests/fuzz/read_molecules.h"

static pt_status read_mdtraj_topology(pt_topology *topology, const uint8_t *data, size_t size, pt_error *err) {
    char *text = strndup((const char *)data, size);
    pt_mdtraj_parse_topology(text, topology, err);
    free(text);
    return err->status;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    static pt_next_frame_fn *const parsers[] = {pt_mmcif_next_frame,  pt_sdf_next_frame,           pt_mol2_next_frame,
                                                pt_lammps_next_frame, pt_amber_restart_next_frame, pt_mdcrd_next_frame};
    const char *path = fuzz_file(data, size);
    for (size_t i = 0; i < PT_COUNT_OF(parsers); i++) {
        const pt_molecular_format format = {
            .name = "text", .next_frame = parsers[i], .decode = pt_listed_decode, .label = pt_listed_label};
        read_frames(path, &format);
        pt_error err = {0};
        pt_topology topology = {.path = path};
        check_topology(pt_text_read_topology(&format, &topology, &err), &topology, &err);
    }
    pt_error err = {0};
    pt_topology topology = {.path = path, .has_residues = true};
    check_topology(read_mdtraj_topology(&topology, data, size, &err), &topology, &err);
    return 0;
}

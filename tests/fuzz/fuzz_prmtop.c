/* Amber topologies. */
#include "batch/readers/molecules/formats/format.h"
#include "tests/fuzz/fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    pt_error err = {0};
    pt_topology topology = {.path = fuzz_file(data, size)};
    const pt_status status = pt_prmtop_read_topology(&topology, &err);
    if (status != err.status || (status && status != PT_EDATA) || (!status && topology.count == 0)) abort();
    for (int64_t i = 0; !status && i < topology.count; i++)
        if (!(topology.atoms[i].mass >= 0) || topology.atoms[i].residue_number < 1) abort();
    for (size_t i = 0; i < topology.bond_count; i++)
        if (topology.bonds[i][0] >= topology.count || topology.bonds[i][1] >= topology.count) abort();
    pt_topology_free(&topology);
    return 0;
}

/* The text of a selection, on a few atoms in a box. */
#include "batch/console/console.h"
#include "batch/readers/molecules/select.h"
#include "tests/fuzz/fuzz.h"

#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    static pt_atom atoms[] = {{.name = "N", .residue = "ALA", .starts_residue = true, .protein = true, .heavy = true},
                              {.name = "CA", .residue = "ALA", .element = "C", .protein = true, .heavy = true},
                              {.name = "OW", .residue = "SOL", .starts_residue = true, .water = true}};
    static const pt_point positions[] = {{0, 0, 0}, {1.5, 0, 0}, {9, 9, 9}};
    const pt_topology topology = {.path = "a.pdb", .count = 3, .residues = 2, .has_residues = true, .atoms = atoms};
    const pt_box box = pt_box_from_vectors((pt_point){10, 0, 0}, (pt_point){2, 10, 0}, (pt_point){0, 0, 10});
    const pt_scene scene = {.topology = &topology, .path = topology.path, .frame = {positions, box}};
    pt_log_set_level(PT_LOG_NOTHING);

    char *text = strndup((const char *)data, size);
    pt_error err = {0};
    pt_integers chosen;
    const pt_status status = pt_select(&(pt_selection){.text = text}, "select", &scene, &chosen, &err);
    if (status != err.status || (!status && (chosen.count < 1 || chosen.count > 3))) abort();
    free(chosen.values);
    free(text);
    return 0;
}

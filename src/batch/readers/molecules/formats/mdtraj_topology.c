/* The topology in an HDF5 file of MDTraj's: one JSON text of chains, their residues and their atoms, and of bonds. */
#include "batch/readers/molecules/formats/coordinate_array.h"
#include "batch/readers/molecules/formats/text.h"

#include <cjson/cJSON.h>
#include <math.h>
#include <stdlib.h>

static const cJSON *member(const cJSON *object, const char *key) {
    return cJSON_GetObjectItemCaseSensitive(object, key);
}

static pt_span text_of(const cJSON *object, const char *key) {
    const char *text = cJSON_GetStringValue(member(object, key));
    return pt_span_line(text ? text : "");
}

static int32_t integer_of(const cJSON *number, int32_t otherwise) {
    return cJSON_IsNumber(number) && fabs(number->valuedouble) < INT32_MAX ? (int32_t)number->valuedouble : otherwise;
}

static pt_status add_residue(pt_topology *topology, const cJSON *chain, const cJSON *residue, pt_error *err) {
    const cJSON *atoms = member(residue, "atoms"), *listed;
    cJSON_ArrayForEach(listed, atoms) {
        if (integer_of(member(listed, "index"), -1) != topology->count)
            return pt_fail(err, PT_EDATA, "%s: its topology lists the atoms out of order; give the job a \"topology\"",
                           topology->path);
        pt_atom *atom = pt_topology_add_atom(topology, err);
        if (!atom) return err->status;
        PT_LABEL_FROM(atom->name, text_of(listed, "name"));
        PT_LABEL_FROM(atom->element, text_of(listed, "element"));
        PT_LABEL_FROM(atom->residue, text_of(residue, "name"));
        PT_LABEL_FROM(atom->segment, text_of(residue, "segmentID"));
        PT_LABEL_FROM(atom->chain, text_of(chain, "chain_id"));
        atom->residue_number = integer_of(member(residue, "resSeq"), integer_of(member(residue, "index"), 0));
        atom->starts_residue = listed == atoms->child;
        atom->starts_chain = atom->starts_residue && residue == member(chain, "residues")->child;
    }
    return PT_OK;
}

pt_status pt_mdtraj_parse_topology(const char *text, pt_topology *topology, pt_error *err) {
    cJSON *root = cJSON_Parse(text);
    const cJSON *chains = member(root, "chains"), *bonds = member(root, "bonds"), *chain, *residue, *bond;
    cJSON_ArrayForEach(chain, chains) {
        const cJSON *residues = member(chain, "residues");
        cJSON_ArrayForEach(residue, residues) add_residue(topology, chain, residue, err);
    }
    cJSON_ArrayForEach(bond, bonds) {
        pt_topology_add_bond(topology, integer_of(cJSON_GetArrayItem(bond, 0), -1),
                             integer_of(cJSON_GetArrayItem(bond, 1), -1), err);
    }
    cJSON_Delete(root);
    return err->status;
}

pt_status pt_mdtraj_read_topology(pt_topology *topology, pt_error *err) {
    pt_array_file file = {0};
    pt_array_cursor cursor = {0};
    char *text = NULL;
    if (!pt_array_file_open(&file, &(pt_shard){.file = topology->path, .dataset = "/topology"}, err) &&
        file.shape[0] > 0)
        text = pt_array_file_text(&file, &cursor, 0, 0, err);
    if (text) pt_mdtraj_parse_topology(text, topology, err);
    free(text);
    pt_array_cursor_close(&cursor);
    pt_array_file_close(&file);
    return err->status;
}

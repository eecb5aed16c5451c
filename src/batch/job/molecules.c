/* Reading the values that only RMSD jobs have: frames, selections, weights and permutations. */
#include "batch/job/types.h"
#include "core/base/sizes.h"

#include <math.h>
#include <string.h>

static pt_status read_slice(pt_reading *reading, const pt_field *field, const pt_node *node, void *to) {
    pt_frame_choice *choice = to;
    pt_slice *slice = &choice->slice;
    *choice = (pt_frame_choice){.start_ps = -INFINITY, .stop_ps = INFINITY};
    if (pt_read_object(reading, field->table, node, choice)) return reading->err->status;
    choice->by_time = isfinite(choice->start_ps) || isfinite(choice->stop_ps);
    slice->has_start = pt_node_member(node, "start").json;
    slice->has_stop = pt_node_member(node, "stop").json;
    const pt_node step = pt_node_member(node, "step");
    return slice->step ? PT_OK : pt_refuse_value(reading, &step, "a whole number other than 0");
}

static pt_status read_atoms(pt_reading *reading, const pt_field *field, const pt_node *node, void *to) {
    static const pt_field atom = {.type = &pt_integer_type, .max = PT_MAX_WIDTH - 1};
    pt_integers *atoms = to;
    atoms->values = pt_read_list(reading, field, &atom, node, sizeof(int64_t), false, &atoms->count);
    if (!atoms->values) return reading->err->status;
    return pt_refuse_repeats(reading, node, "atom", atoms->values, atoms->count, sizeof(int64_t));
}

static pt_status read_selection(pt_reading *reading, const pt_field *field, const pt_node *node, void *to) {
    pt_selection *selection = to;
    if (cJSON_IsObject(node->json)) return pt_read_object(reading, &pt_group_table, node, selection);
    if (cJSON_IsArray(node->json)) return read_atoms(reading, field, node, &selection->indices);
    return pt_text_type.read(reading, field, node, &selection->text);
}

static pt_status read_fit(pt_reading *reading, const pt_field *field, const pt_node *node, void *to) {
    pt_job_rmsd *rmsd = to;
    rmsd->fit = cJSON_IsTrue(node->json)    ? PT_JOB_FIT_MEASURED
                : cJSON_IsFalse(node->json) ? PT_JOB_FIT_NONE
                                            : PT_JOB_FIT_SELECTION;
    pt_reading_hash(reading, &(char){(char)rmsd->fit}, 1);
    return rmsd->fit == PT_JOB_FIT_SELECTION ? read_selection(reading, field, node, &rmsd->frames.fit) : PT_OK;
}

static pt_status read_weights(pt_reading *reading, const pt_field *field, const pt_node *node, void *to) {
    static const pt_field weight = {.type = &pt_real_type, .max = INFINITY};
    pt_job_rmsd *rmsd = to;
    const char *word = cJSON_GetStringValue(node->json);
    if (word && (!strcmp(word, "none") || !strcmp(word, "mass"))) {
        rmsd->weights = strcmp(word, "none") ? PT_WEIGHTS_MASS : PT_WEIGHTS_NONE;
        pt_reading_hash_text(reading, word);
        return PT_OK;
    }
    rmsd->weights = PT_WEIGHTS_LIST;
    pt_reals *list = &rmsd->weight_list;
    list->values = pt_read_list(reading, field, &weight, node, sizeof(double), false, &list->count);
    if (!list->values) return reading->err->status;
    for (size_t i = 0; i < list->count; i++)
        if (list->values[i] > 0) return PT_OK;
    return pt_refuse(reading, node, "are all 0; give some atom a weight above 0");
}

static pt_status read_permutation(pt_reading *reading, const pt_field *field, const pt_node *node, void *to) {
    static const pt_field_type cycle_type = {.read = read_atoms, .forms = "a cycle: a list of atoms, such as [5, 6]"};
    pt_cycles *cycles = to;
    cycles->cycles = pt_read_list(reading, field, &(pt_field){.type = &cycle_type}, node, sizeof(pt_integers), false,
                                  &cycles->count);
    return reading->err->status;
}

static pt_status read_symmetry(pt_reading *reading, const pt_field *field, const pt_node *node, void *to) {
    static const pt_field_type permutation_type = {.read = read_permutation,
                                                   .forms = "a list of cycles, such as [[5, 6], [7, 8]]"};
    pt_job_rmsd *rmsd = to;
    const char *word = cJSON_GetStringValue(node->json);
    rmsd->auto_symmetry = word && !strcmp(word, "auto");
    if (rmsd->auto_symmetry) {
        pt_reading_hash_text(reading, word);
        return PT_OK;
    }
    if (!cJSON_IsArray(node->json)) return pt_refuse_form(reading, field, node);
    const int count = cJSON_GetArraySize(node->json);
    if (count > PT_MAX_PERMUTATIONS)
        return pt_refuse(reading, node, "has %d permutations; the limit is %d", count, PT_MAX_PERMUTATIONS);
    if (count)
        rmsd->symmetry = pt_read_list(reading, field, &(pt_field){.type = &permutation_type}, node, sizeof(pt_cycles),
                                      false, &rmsd->symmetry_count);
    return reading->err->status;
}

static pt_status read_trajectory(pt_reading *reading, const pt_field *field, const pt_node *node, void *to) {
    if (cJSON_IsObject(node->json)) return pt_read_object(reading, &pt_trajectory_table, node, to);
    return pt_trajectory_path_type.read(reading, field, node, &((pt_job_trajectory *)to)->path);
}

static pt_status read_trajectories(pt_reading *reading, const pt_field *field, const pt_node *node, void *to) {
    static const pt_field_type entry_type = {.read = read_trajectory, .forms = "a path, or an object with \"file\""};
    pt_job_trajectories *list = to;
    list->values =
        pt_read_list(reading, field, &(pt_field){.type = &entry_type}, node, sizeof *list->values, true, &list->count);
    return reading->err->status;
}

/* Paths alone stand for the table's first key. */
static pt_status read_reference(pt_reading *reading, const pt_field *field, const pt_node *node, void *to) {
    ((pt_job_frames *)to)->frames.slice.step = 1;
    const pt_node fit = pt_node_member(node, "fit");
    if (fit.json && reading->job->rmsd.fit != PT_JOB_FIT_SELECTION)
        return pt_refuse(reading, &fit,
                         "has no partners, as the job's \"fit\" is no selection; make that one, or remove this");
    if (cJSON_IsObject(node->json)) return pt_read_object(reading, &pt_reference_table, node, to);
    if (!cJSON_IsString(node->json) && !cJSON_IsArray(node->json)) return pt_refuse_form(reading, field, node);
    pt_read_field(reading, pt_reference_table.fields, node, to);
    pt_reading_hash_text(reading, "}");
    return reading->err->status;
}

const pt_field_type pt_slice_type = {read_slice, "an object", "{}"};
const pt_field_type pt_selection_type = {
    read_selection, "a selection: text such as \"name CA\", a list of indices from 0, or {\"file\", \"group\"}",
    PT_JSON({"anyOf": [{"type": "string", "minLength": 1}, {"$ref": "#/$defs/group"},
                       {"type": "array", "minItems": 1, "uniqueItems": true,
                        "items": {"type": "integer", "minimum": 0}}]})};
const pt_field_type pt_fit_type = {read_fit, "true, false or a selection",
                                   PT_JSON({"anyOf": [{"type": "boolean"}, {"$ref": "#/properties/select"}]})};
const pt_field_type pt_weights_type = {
    read_weights, "\"none\", \"mass\", or a list with a number for each atom of the topology",
    PT_JSON({"anyOf": [{"enum": ["none", "mass"]},
                       {"type": "array", "minItems": 1, "items": {"type": "number", "minimum": 0}}]})};
const pt_field_type pt_symmetry_type = {
    read_symmetry,
    "\"auto\", or a list of permutations, each a list of cycles, such as [[[0, 2, 3]], [[5, 6], [7, 8]]]",
    PT_JSON({"type": ["string", "array"], "pattern": "^auto$", "maxItems": 10000,
             "items": {"type": "array", "minItems": 1,
                       "items": {"type": "array", "minItems": 1, "uniqueItems": true,
                                 "items": {"type": "integer", "minimum": 0}}}})};
const pt_field_type pt_trajectories_type = {
    read_trajectories, "a path, an object with \"file\", or a list of those",
    PT_JSON({"anyOf": [{"type": "string", "minLength": 1}, {"$ref": "#/$defs/trajectory"},
                       {"type": "array", "minItems": 1,
                        "items": {"anyOf": [{"type": "string", "minLength": 1}, {"$ref": "#/$defs/trajectory"}]}}]})};
const pt_field_type pt_reference_type = {
    read_reference, "a path, or an object with \"trajectories\"",
    PT_JSON({"anyOf": [{"type": ["string", "array"], "$ref": "#/properties/trajectories"}, {"$ref": "#/$defs/reference"}]})};

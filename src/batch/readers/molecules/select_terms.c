/* chemfiles evaluates a selection's text, on a frame that is built from our own topology. */
#include "batch/readers/molecules/select_terms.h"

#include "batch/console/console.h"
#include "batch/readers/molecules/chemistry.h"
#include "batch/readers/molecules/elements.h"
#include "batch/readers/molecules/formats/chemfiles.h"
#include "core/base/memory.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static bool asks_residues(const pt_query *q) { return q->asks[PT_ASKS_RESIDUES] || q->asks[PT_ASKS_NUMBERS]; }

/* A question that the topology cannot answer would silently match nothing, or under `not` everything. */
static pt_status check_answerable(const pt_query *q, pt_error *err) {
    const pt_topology *topology = q->scene->topology;
    const char *lack = NULL;
    for (int i = 0; i < PT_QUESTIONS; i++)
        if (q->asks[i] && !topology->atoms) lack = "does not name its atoms; add a \"topology\"";
    const bool asks_kind = memchr(q->asks, true, PT_ASKS_WATER + 1);
    if (!lack && !topology->has_residues && (asks_residues(q) || asks_kind))
        lack = "has no residues; add a \"topology\" that has";
    if (!lack && q->asks[PT_ASKS_BONDS] && topology->bond_count == 0)
        lack = "has no bonds; use a PSF, prmtop or TPR file";
    for (int64_t i = 0; !lack && topology->atoms && i < topology->count; i++)
        if (q->asks[PT_ASKS_MASSES] && isnan(topology->atoms[i].mass))
            lack = "leaves some atoms' masses unknown; use a PSF, prmtop or TPR file";
    if (!lack && q->asks[PT_ASKS_NUMBERS] && topology->unreadable_number[0])
        return pt_fail(
            err, PT_EDATA,
            "%s is \"%.300s\", but %s has the residue number \"%s\", which cannot be read; select by `index`", q->key,
            q->text, q->scene->path, topology->unreadable_number);
    return lack ? pt_fail(err, PT_EDATA, "%s is \"%.300s\", but %s %s", q->key, q->text, q->scene->path, lack) : PT_OK;
}

static const char *yes_or_no(bool answer) { return answer ? "yes" : "no"; }

const char *pt_atom_answer(const pt_atom *atom, pt_question question, char room[2]) {
    switch (question) {
    case PT_ASKS_PROTEIN: return yes_or_no(atom->protein);
    case PT_ASKS_BACKBONE: return yes_or_no(pt_atom_is_backbone(atom));
    case PT_ASKS_SIDECHAIN: return yes_or_no(pt_atom_is_sidechain(atom));
    case PT_ASKS_NUCLEIC: return yes_or_no(atom->nucleic);
    case PT_ASKS_WATER: return yes_or_no(atom->water);
    case PT_ASKS_HEAVY: return yes_or_no(atom->heavy);
    case PT_ASKS_HYDROGEN: return yes_or_no(pt_atom_is_hydrogen(atom));
    case PT_ASKS_ELEMENT: return atom->element;
    case PT_ASKS_CHAIN: return atom->chain;
    case PT_ASKS_SEGMENT: return atom->segment;
    case PT_ASKS_INSERTION: return memcpy(room, (char[2]){atom->insertion}, 2);
    case PT_ASKS_NAMES: return atom->name;
    case PT_ASKS_TYPES: return atom->type;
    default: return atom->residue;
    }
}

static void set_property(CHFL_ATOM *target, const char *name, const char *value) {
    CHFL_PROPERTY *property = chfl_property_string(value);
    chfl_atom_set_property(target, name, property);
    chfl_free(property);
}

static void label_atom(CHFL_ATOM *target, const pt_query *q, int64_t index) {
    for (int i = 0; i < q->mark_count; i++) {
        char name[16];
        snprintf(name, sizeof name, "mark%d", i);
        set_property(target, name, yes_or_no(q->marks[i][index]));
    }
    if (!q->scene->topology->atoms) return;
    const pt_atom *atom = &q->scene->topology->atoms[index];
    chfl_atom_set_name(target, atom->name);
    chfl_atom_set_type(target, atom->type);
    chfl_atom_set_mass(target, atom->mass);
    for (pt_question i = 0; i < PT_PROPERTIES; i++)
        if (q->asks[i]) set_property(target, pt_property_names[i], pt_atom_answer(atom, i, (char[2]){0}));
}

static chfl_status add_residues(CHFL_FRAME *frame, const pt_topology *topology) {
    chfl_status status = CHFL_SUCCESS;
    for (int64_t first = 0, end; first < topology->count && !status; first = end) {
        end = pt_residue_end(topology, first);
        CHFL_RESIDUE *residue =
            chfl_residue_with_id(topology->atoms[first].residue, topology->atoms[first].residue_number);
        for (int64_t i = first; i < end; i++) chfl_residue_add_atom(residue, i);
        status = chfl_frame_add_residue(frame, residue);
        chfl_free(residue);
    }
    return status;
}

static void set_box(CHFL_FRAME *frame, const pt_box *box) {
    chfl_vector3d columns[3];
    for (int i = 0; i < 3; i++)
        for (int k = 0; k < 3; k++) columns[k][i] = box->vectors[i][k];
    CHFL_CELL *cell = chfl_cell_from_matrix((const chfl_vector3d *)columns);
    chfl_frame_set_cell(frame, cell);
    chfl_free(cell);
}

/* Gives the frame only what the selection asks about. */
static chfl_status build_frame(CHFL_FRAME *frame, const pt_query *q) {
    const pt_topology *topology = q->scene->topology;
    CHFL_ATOM *atom = chfl_atom("");
    chfl_status status = CHFL_SUCCESS;
    for (int64_t i = 0; i < topology->count && !status; i++) {
        label_atom(atom, q, i);
        status = chfl_frame_add_atom(frame, atom, q->scene->frame.positions[i], NULL);
    }
    chfl_free(atom);
    set_box(frame, &q->scene->frame.box);
    if (!status && topology->atoms && asks_residues(q)) status = add_residues(frame, topology);
    for (size_t i = 0; q->asks[PT_ASKS_BONDS] && i < topology->bond_count && !status; i++)
        status = chfl_frame_add_bond(frame, topology->bonds[i][0], topology->bonds[i][1]);
    return status;
}

static bool *evaluate(CHFL_SELECTION *selection, const pt_query *q, pt_error *err) {
    CHFL_FRAME *frame = chfl_frame();
    uint64_t count = 0;
    if (build_frame(frame, q) || chfl_selection_evaluate(selection, frame, &count))
        pt_error_set(err, PT_EJOB, "%s is \"%.300s\", which cannot be evaluated: %s", q->key, q->text,
                     chfl_last_error());
    chfl_match *matches = pt_alloc(count, sizeof *matches, err);
    bool *marks = err->status ? NULL : pt_alloc(q->scene->topology->count, sizeof *marks, err);
    if (marks && !chfl_selection_matches(selection, matches, count))
        for (uint64_t i = 0; i < count; i++) marks[matches[i].atoms[0]] = true;
    free(matches);
    chfl_free(frame);
    return marks;
}

static void warn_of_unknown(const pt_query *q, int64_t index, const char *outcome) {
    pt_warn("%s: the element of atom %" PRId64 " (%s) cannot be known from its name, so %s in %s; use a topology with "
            "elements, or select by name",
            q->scene->path, index, q->scene->topology->atoms[index].name, outcome, q->key);
}

static void warn_of_unknown_elements(const pt_query *q, const bool *chosen) {
    const pt_topology *topology = q->scene->topology;
    for (int64_t i = 0; (q->asks[PT_ASKS_HEAVY] || q->asks[PT_ASKS_HYDROGEN]) && i < topology->count; i++)
        if (chosen[i] && pt_atom_may_be_light(&topology->atoms[i])) {
            warn_of_unknown(q, i, "it counts as `heavy`");
            return;
        }
    for (int64_t i = 0; q->asks[PT_ASKS_ELEMENT] && i < topology->count; i++)
        if (topology->atoms[i].heavy && !topology->atoms[i].element[0]) {
            warn_of_unknown(q, i, "it matches no `element`");
            return;
        }
}

static bool *evaluate_translation(const pt_query *q, const char *translated, pt_error *err) {
    pt_chemfiles_silence();
    CHFL_SELECTION *selection = chfl_selection(translated);
    uint64_t size = 0;
    bool *marks = NULL;
    if (!selection || chfl_selection_size(selection, &size) || size != 1)
        pt_error_set(err, PT_EJOB,
                     "%s is \"%.300s\", which is no selection (%.300s); write one like \"name CA and resid 1 to 29\"",
                     q->key, q->text, selection ? "it gives groups, not atoms" : chfl_last_error());
    else if (!check_answerable(q, err))
        marks = evaluate(selection, q, err);
    chfl_free(selection);
    return marks;
}

bool *pt_query_evaluate(const pt_query *outer, const char *part) {
    pt_query q = {
        .text = outer->text, .key = outer->key, .scene = outer->scene, .depth = outer->depth + 1, .err = outer->err};
    char *translated = pt_query_translate(&q, part);
    bool *marks = translated ? evaluate_translation(&q, translated, q.err) : NULL;
    free(translated);
    for (int i = 0; i < q.mark_count; i++) free(q.marks[i]);
    if (!marks) return NULL;
    warn_of_unknown_elements(&q, marks);
    if (memchr(marks, true, q.scene->topology->count)) return marks;
    pt_error_set(q.err, PT_EDATA, "%s is \"%.300s\", %s%.200s%s matches no atom of %s; `pairtile info` lists its names",
                 q.key, q.text, outer->depth ? "whose part \"" : "which", outer->depth ? part : "",
                 outer->depth ? "\"" : "", q.scene->path);
    free(marks);
    return NULL;
}

/* Choosing atoms. chemfiles evaluates a selection's text, on a frame that is built from our own topology. */
#include "batch/readers/molecules/select.h"

#include "batch/console/console.h"
#include "batch/readers/molecules/chemistry.h"
#include "batch/readers/molecules/elements.h"
#include "batch/readers/molecules/formats/chemfiles.h"
#include "core/base/memory.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    const char *text, *key;
    const pt_scene *scene;
    bool asks[PT_QUESTIONS];
} query;

static bool asks_residues(const query *q) { return q->asks[PT_ASKS_RESIDUES] || q->asks[PT_ASKS_NUMBERS]; }

/* A question that the topology cannot answer would silently match nothing, or under `not` everything. */
static pt_status check_answerable(const query *q, pt_error *err) {
    const pt_topology *topology = q->scene->topology;
    const char *lack = NULL;
    for (int i = 0; i < PT_QUESTIONS; i++)
        if (q->asks[i] && !topology->atoms) lack = "does not name its atoms; add a \"topology\"";
    if (!lack && !topology->has_residues && (asks_residues(q) || q->asks[PT_ASKS_PROTEIN] || q->asks[PT_ASKS_BACKBONE]))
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

static void label_atom(CHFL_ATOM *target, const pt_atom *atom, const bool asks[PT_QUESTIONS]) {
    const char insertion[2] = {atom->insertion};
    const char *const values[PT_PROPERTIES] = {[PT_ASKS_PROTEIN] = atom->protein ? "yes" : "no",
                                               [PT_ASKS_BACKBONE] = pt_atom_is_backbone(atom) ? "yes" : "no",
                                               [PT_ASKS_HEAVY] = atom->heavy ? "yes" : "no",
                                               [PT_ASKS_ELEMENT] = atom->element,
                                               [PT_ASKS_CHAIN] = atom->chain,
                                               [PT_ASKS_SEGMENT] = atom->segment,
                                               [PT_ASKS_INSERTION] = insertion};
    chfl_atom_set_name(target, atom->name);
    chfl_atom_set_type(target, atom->type);
    chfl_atom_set_mass(target, atom->mass);
    for (int i = 0; i < PT_PROPERTIES; i++) {
        if (!asks[i]) continue;
        CHFL_PROPERTY *property = chfl_property_string(values[i]);
        chfl_atom_set_property(target, pt_property_names[i], property);
        chfl_free(property);
    }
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
static chfl_status build_frame(CHFL_FRAME *frame, const query *q) {
    const pt_topology *topology = q->scene->topology;
    CHFL_ATOM *atom = chfl_atom("");
    chfl_status status = CHFL_SUCCESS;
    for (int64_t i = 0; i < topology->count && !status; i++) {
        if (topology->atoms) label_atom(atom, &topology->atoms[i], q->asks);
        status = chfl_frame_add_atom(frame, atom, q->scene->frame.positions[i], NULL);
    }
    chfl_free(atom);
    set_box(frame, &q->scene->frame.box);
    if (!status && topology->atoms && asks_residues(q)) status = add_residues(frame, topology);
    for (size_t i = 0; q->asks[PT_ASKS_BONDS] && i < topology->bond_count && !status; i++)
        status = chfl_frame_add_bond(frame, topology->bonds[i][0], topology->bonds[i][1]);
    return status;
}

static void evaluate(CHFL_SELECTION *selection, const query *q, pt_integers *atoms, pt_error *err) {
    CHFL_FRAME *frame = chfl_frame();
    uint64_t count = 0;
    if (build_frame(frame, q) || chfl_selection_evaluate(selection, frame, &count))
        pt_error_set(err, PT_EJOB, "%s is \"%.300s\", which cannot be evaluated: %s", q->key, q->text,
                     chfl_last_error());
    else if (count == 0)
        pt_error_set(err, PT_EDATA, "%s is \"%.300s\", which matches no atom of %s; `pairtile info` lists its names",
                     q->key, q->text, q->scene->path);
    chfl_match *matches = pt_alloc(count, sizeof *matches, err);
    atoms->values = pt_alloc(count, sizeof *atoms->values, err);
    if (!err->status && !chfl_selection_matches(selection, matches, count))
        for (; atoms->count < count; atoms->count++)
            atoms->values[atoms->count] = (int64_t)matches[atoms->count].atoms[0];
    free(matches);
    chfl_free(frame);
}

static void warn_of_unknown(const query *q, int64_t index, const char *outcome) {
    pt_warn("%s: the element of atom %" PRId64 " (%s) cannot be known from its name, so %s in %s; use a topology with "
            "elements, or select by name",
            q->scene->path, index, q->scene->topology->atoms[index].name, outcome, q->key);
}

static void warn_of_unknown_elements(const query *q, const pt_integers *chosen) {
    const pt_topology *topology = q->scene->topology;
    for (size_t i = 0; q->asks[PT_ASKS_HEAVY] && i < chosen->count; i++)
        if (pt_atom_may_be_light(&topology->atoms[chosen->values[i]])) {
            warn_of_unknown(q, chosen->values[i], "it counts as `heavy`");
            return;
        }
    for (int64_t i = 0; q->asks[PT_ASKS_ELEMENT] && i < topology->count; i++)
        if (topology->atoms[i].heavy && !topology->atoms[i].element[0]) {
            warn_of_unknown(q, i, "it matches no `element`");
            return;
        }
}

static pt_status select_by_text(query q, pt_integers *atoms, pt_error *err) {
    char *translated = pt_selection_translate(q.text, q.key, q.asks, err);
    if (!translated) return err->status;
    pt_chemfiles_silence();
    CHFL_SELECTION *selection = chfl_selection(translated);
    uint64_t size = 0;
    if (!selection || chfl_selection_size(selection, &size) || size != 1)
        pt_error_set(err, PT_EJOB,
                     "%s is \"%.300s\", which is no selection (%.300s); write one like \"name CA and resid 1 to 29\"",
                     q.key, q.text, selection ? "it gives groups, not atoms" : chfl_last_error());
    else if (!check_answerable(&q, err))
        evaluate(selection, &q, atoms, err);
    if (!err->status) warn_of_unknown_elements(&q, atoms);
    chfl_free(selection);
    free(translated);
    return err->status;
}

/* `first` is the number that the list's source gives the first atom. */
static pt_status check_list(const pt_integers *atoms, const char *source, int first, const pt_scene *scene,
                            pt_error *err) {
    if (atoms->count == 0) return pt_fail(err, PT_EDATA, "%s has no atoms; choose at least one", source);
    bool *seen = pt_alloc(scene->topology->count, sizeof *seen, err);
    for (size_t i = 0; seen && i < atoms->count && !err->status; i++) {
        const int64_t atom = atoms->values[i];
        if (atom < 0 || atom >= scene->topology->count)
            pt_error_set(err, PT_EDATA, "%s names atom %" PRId64 ", but %s has %" PRId64 " atoms, counted from %d",
                         source, atom + first, scene->path, scene->topology->count, first);
        else if (seen[atom])
            pt_error_set(err, PT_EDATA, "%s names atom %" PRId64 " twice; list each atom once", source, atom + first);
        else
            seen[atom] = true;
    }
    free(seen);
    return err->status;
}

static pt_status select_group(const pt_selection *selection, const pt_scene *scene, pt_integers *atoms, pt_error *err) {
    char *source = pt_format(err, "%s: group [ %s ]", selection->file, selection->group ? selection->group : "");
    if (source && !pt_index_group_read(selection->file, selection->group, atoms, err))
        check_list(atoms, source, 1, scene, err);
    free(source);
    return err->status;
}

pt_status pt_select(const pt_selection *selection, const char *key, const pt_scene *scene, pt_integers *atoms,
                    pt_error *err) {
    *atoms = (pt_integers){0};
    if (selection->file) return select_group(selection, scene, atoms, err);
    if (selection->text && strcmp(selection->text, "all") != 0)
        return select_by_text((query){.text = selection->text, .key = key, .scene = scene}, atoms, err);
    const int64_t *listed = selection->indices.values;
    const size_t count = listed ? selection->indices.count : (size_t)scene->topology->count;
    atoms->values = pt_alloc(count, sizeof *atoms->values, err);
    if (!atoms->values) return PT_ENOMEM;
    for (; atoms->count < count; atoms->count++)
        atoms->values[atoms->count] = listed ? listed[atoms->count] : (int64_t)atoms->count;
    return check_list(atoms, key, 0, scene, err);
}

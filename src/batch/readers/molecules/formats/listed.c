#include "batch/readers/molecules/formats/listed.h"

#include "core/base/memory.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

pt_listed_atom *pt_listed_add(pt_text_frame *frame, const char *path, pt_error *err) {
    if (pt_check_atom_count(path, frame->atoms + 1, err) ||
        pt_grow(&frame->listed, &frame->listed_capacity, frame->atoms + 1, sizeof *frame->listed, err))
        return NULL;
    frame->listed[frame->atoms] = (pt_listed_atom){.id = frame->atoms + 1, .atom.mass = NAN};
    return &frame->listed[frame->atoms++];
}

int pt_listed_compare(const void *a, const void *b) {
    const int64_t first = ((const pt_listed_atom *)a)->id, second = ((const pt_listed_atom *)b)->id;
    return (first > second) - (first < second);
}

static const pt_listed_atom *find(const pt_text_frame *frame, pt_span id) {
    pt_listed_atom key;
    if (frame->atoms == 0 || !pt_span_integer(id, &key.id)) return NULL;
    return bsearch(&key, frame->listed, frame->atoms, sizeof key, pt_listed_compare);
}

bool pt_listed_bond(pt_text_frame *frame, pt_span a, pt_span b, pt_error *err) {
    const pt_listed_atom *first = find(frame, a), *second = find(frame, b);
    frame->graph.count = frame->atoms;
    return first && second && !pt_topology_add_bond(&frame->graph, first - frame->listed, second - frame->listed, err);
}

void pt_listed_hash_names(pt_text_frame *frame) {
    for (int64_t i = 0; i < frame->atoms; i++) {
        const pt_atom *atom = &frame->listed[i].atom;
        pt_text_frame_hash_names(frame, (pt_span){atom->name, strlen(atom->name)});
        pt_text_frame_hash_names(frame, (pt_span){atom->residue, strlen(atom->residue)});
    }
    pt_topology *graph = &frame->graph;
    pt_topology_sort_bonds(graph);
    pt_text_frame_hash_names(frame, (pt_span){(const char *)graph->bonds, graph->bond_count * sizeof *graph->bonds});
}

const char *pt_listed_decode(const pt_text_frame *frame, pt_point *positions, pt_box *box) {
    for (int64_t i = 0; i < frame->atoms; i++) memcpy(positions[i], frame->listed[i].position, sizeof *positions);
    *box = frame->box;
    return NULL;
}

pt_status pt_listed_label(pt_topology *topology, const pt_text_frame *frame, pt_lines *rest, pt_error *err) {
    (void)rest;
    topology->has_residues = frame->graph.has_residues;
    topology->is_ligand_file = frame->graph.is_ligand_file;
    for (int64_t i = 0; i < frame->atoms; i++) {
        pt_atom *atom = pt_topology_add_atom(topology, err);
        if (!atom) return err->status;
        *atom = frame->listed[i].atom;
    }
    for (size_t i = 0; i < frame->graph.bond_count; i++)
        PT_TRY(pt_topology_add_bond(topology, frame->graph.bonds[i][0], frame->graph.bonds[i][1], err));
    return PT_OK;
}

bool pt_span_reals(pt_span *rest, int count, double *values) {
    for (int i = 0; i < count; i++)
        if (!pt_span_real(pt_span_word(rest), &values[i])) return false;
    return true;
}

bool pt_span_skip(pt_span *rest, const char *words) {
    pt_span after = *rest, wanted = pt_span_line(words);
    for (pt_span word; (word = pt_span_word(&wanted)).length > 0;) {
        const pt_span found = pt_span_word(&after);
        if (found.length != word.length || strncasecmp(found.text, word.text, word.length) != 0) return false;
    }
    *rest = after;
    return true;
}

pt_status pt_fail_at_line(const pt_lines *lines, const pt_line *line, const char *expected, pt_text_frame *frame,
                          pt_error *err) {
    frame->cut = pt_line_is_unfinished(lines, line);
    if (frame->cut) return err->status;
    return pt_fail(err, PT_EDATA, "%s: line %lld should give %s, but is \"%.60s\"", lines->path,
                   (long long)line->position.number, expected, line->text);
}

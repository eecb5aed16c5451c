/* The labels and bonds of a PDB file's atoms. chemfiles cuts residue names such as TIP3 to three letters. */
#include "batch/readers/molecules/chemistry.h"
#include "batch/readers/molecules/formats/format.h"
#include "batch/readers/molecules/formats/pdb.h"
#include "batch/readers/molecules/formats/residue_numbers.h"
#include "core/base/memory.h"

#include <stdlib.h>

/* AutoDock's files have a charge across the segment's columns, and an atom type that starts in the element's second. */
static void label_autodock_atom(pt_atom *atom, pt_span line) {
    PT_LABEL_FROM(atom->element, pt_span_columns(line, ELEMENT + 1, 2));
    if (!strcmp(atom->element, "A")) atom->element[0] = 'C'; /* aromatic */
    if (pt_is_one_of(atom->element, "HD HS NA NS OA OS SA CG")) atom->element[1] = '\0';
    if (pt_is_one_of(atom->element, "G0 G1 G2 G3")) atom->mass = 0; /* a site that closes an opened ring */
    atom->segment[0] = '\0';
}

/* Labels the topology's last atom. */
static void label_atom(pt_span line, pt_numbering *numbering, pt_topology *topology) {
    pt_atom *atom = &topology->atoms[topology->count - 1];
    PT_LABEL_FROM(atom->name, pt_span_columns(line, NAME, LOCATION - NAME));
    PT_LABEL_FROM(atom->residue, pt_span_columns(line, RESIDUE, CHAIN - RESIDUE));
    PT_LABEL_FROM(atom->segment, pt_span_columns(line, SEGMENT, ELEMENT - SEGMENT));
    PT_LABEL_FROM(atom->element, pt_span_columns(line, ELEMENT, 2));
    if (line.length > ELEMENT + 1 && line.text[SEGMENT] == '.') label_autodock_atom(atom, line);
    if (line.text[CHAIN] != ' ') atom->chain[0] = line.text[CHAIN];

    /* CHARMM and others let a number run on into the insertion code's column, and further. */
    size_t end = INSERTION;
    while (end < INSERTION + 3 && isdigit((unsigned char)line.text[end])) end++;
    if (end == INSERTION && line.text[INSERTION] != ' ') atom->insertion = line.text[INSERTION];
    pt_number_residue(numbering, pt_span_columns(line, NUMBER, end - NUMBER), topology);
}

/* A serial number only has to tell atoms apart. Base 36 does that for every way of writing those past 99999. */
static int64_t serial_at(pt_span line, size_t column) {
    char text[8];
    PT_LABEL_FROM(text, pt_span_columns(line, column, 5));
    return strtol(text, NULL, 36);
}

typedef struct {
    int64_t serial, atom;
} serial_entry;

static int compare_serials(const void *a, const void *b) {
    const int64_t first = ((const serial_entry *)a)->serial, second = ((const serial_entry *)b)->serial;
    return (first > second) - (first < second);
}

static void add_bonds(pt_topology *topology, const serial_entry *serials, pt_span line, pt_error *err) {
    const serial_entry *ends[5] = {0};
    for (size_t i = 0; i < 5 && pt_span_columns(line, SERIAL + 5 * i, 5).length > 0; i++) {
        const serial_entry key = {.serial = serial_at(line, SERIAL + 5 * i)};
        ends[i] = bsearch(&key, serials, topology->count, sizeof key, compare_serials);
        if (ends[0] && ends[i]) pt_topology_add_bond(topology, ends[0]->atom, ends[i]->atom, err);
    }
}

/* CONECT records may follow the last model. They are of no use if serial numbers repeat. */
static void read_bonds(pt_topology *topology, serial_entry *serials, const pt_text_frame *frame, pt_lines *lines,
                       pt_error *err) {
    qsort(serials, topology->count, sizeof *serials, compare_serials);
    for (int64_t i = 1; i < topology->count; i++)
        if (serials[i].serial == serials[i - 1].serial) return;
    for (const char *line = frame->text; *line; line = strchr(line, '\n') + 1)
        if (starts(line, "REMARK CONECT")) add_bonds(topology, serials, pt_span_line(line + strlen("REMARK ")), err);
    if (topology->bond_count > 0) return;
    for (pt_line line; !err->status && pt_lines_next(lines, &line, err);)
        if (starts(line.text, "CONECT")) add_bonds(topology, serials, (pt_span){line.text, line.length}, err);
}

pt_status pt_pdb_label(pt_topology *topology, const pt_text_frame *frame, pt_lines *rest, pt_error *err) {
    serial_entry *serials = pt_alloc(frame->atoms, sizeof *serials, err);
    if (!serials) return PT_ENOMEM;
    pt_numbering numbering = {.width = INSERTION - NUMBER};
    bool after_end_of_chain = false;
    for (const char *line = frame->text; *line; line = strchr(line, '\n') + 1) {
        after_end_of_chain |= starts(line, "REMARK TER");
        if (!is_atom(line)) continue;
        pt_atom *atom = pt_topology_add_atom(topology, err);
        if (!atom) break;
        label_atom(pt_span_line(line), &numbering, topology);
        atom->starts_chain = after_end_of_chain;
        after_end_of_chain = false;
        serials[topology->count - 1] = (serial_entry){serial_at(pt_span_line(line), SERIAL), topology->count - 1};
    }
    if (!err->status && rest) read_bonds(topology, serials, frame, rest, err);
    free(serials);
    return err->status;
}

/* Amber's prmtop (parm7) topologies: sections of fixed-width fields, each under a %FLAG and a %FORMAT line. */
#include "batch/readers/molecules/elements.h"
#include "batch/readers/molecules/formats/text.h"
#include "core/base/memory.h"
#include "core/base/sizes.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

/* Those before ELEMENTS are required. */
typedef enum {
    POINTERS,
    NAMES,
    MASSES,
    LABELS,
    STARTS,
    ELEMENTS,
    TYPES,
    H_BONDS,
    OTHER_BONDS,
    BOX,
    CHAINS,
    SECTIONS
} section_id;

static const char *const flags[SECTIONS] = {"POINTERS",        "ATOM_NAME",          "MASS",
                                            "RESIDUE_LABEL",   "RESIDUE_POINTER",    "ATOMIC_NUMBER",
                                            "AMBER_ATOM_TYPE", "BONDS_INC_HYDROGEN", "BONDS_WITHOUT_HYDROGEN",
                                            "BOX_DIMENSIONS",  "RESIDUE_CHAINID"};

/* Places in POINTERS. */
enum { NATOM = 0, NBONH = 2, NRES = 11, NBONA = 12, IFBOX = 27, WIDEST_FIELD = 80 };

typedef struct {
    bool present, has_names;
    size_t width;
    char *fields; /* one after another, each padded to the width */
    size_t bytes, capacity;
} section;

typedef struct {
    const char *path;
    section sections[SECTIONS];
    pt_error *err;
} prmtop;

/* ---- Lines to sections ---- */

static section *start_section(prmtop *file, pt_span rest) {
    char name[32];
    PT_LABEL_FROM(name, pt_span_word(&rest));
    for (int id = 0; id < SECTIONS; id++)
        if (!strcmp(name, flags[id]) && !file->sections[id].present) {
            file->sections[id].present = true;
            return &file->sections[id];
        }
    return NULL;
}

/* As in "%FORMAT(5E16.8)" or "%FORMAT(20a4)". The width is 0 if there is no such number. */
static void read_format(section *s, const char *format) {
    format += strspn(format, " (0123456789");
    const long width = *format ? strtol(format + 1, NULL, 10) : 0;
    s->width = width > 0 && width <= WIDEST_FIELD ? width : 0;
    s->has_names = *format == 'a' || *format == 'A';
}

static void add_fields(prmtop *file, section *current, const pt_line *line) {
    size_t length = line->length;
    const bool may_be_blank = current == &file->sections[CHAINS];
    while (!may_be_blank && length > 0 && line->text[length - 1] == ' ') length--;
    if (length == 0) return;
    if (current->width == 0) {
        pt_error_set(file->err, PT_EDATA, "%s: line %lld has no usable %%FORMAT line above it; write the file again",
                     file->path, (long long)line->position.number);
        return;
    }
    const size_t padded = pt_round_up(length, current->width);
    if (pt_grow(&current->fields, &current->capacity, current->bytes + padded, 1, file->err)) return;
    memcpy(current->fields + current->bytes, line->text, length);
    memset(current->fields + current->bytes + length, ' ', padded - length);
    current->bytes += padded;
}

static void read_sections(prmtop *file, pt_lines *lines) {
    section *current = NULL;
    for (pt_line line; !file->err->status && pt_lines_next(lines, &line, file->err);) {
        if (!strncmp(line.text, "%FLAG", 5)) {
            current = start_section(file, pt_span_line(line.text + 5));
        } else if (current && !strncmp(line.text, "%FORMAT", 7)) {
            if (current->bytes == 0) read_format(current, line.text + 7);
        } else if (current && line.text[0] != '%') {
            /* A number that the end of the file cuts would read as another. A name may have lost only its blanks. */
            if (current->width && !current->has_names && pt_line_is_unfinished(lines, &line))
                line.length -= line.length % current->width;
            add_fields(file, current, &line);
        }
    }
    for (int id = 0; id < ELEMENTS; id++)
        if (!file->sections[id].present)
            pt_error_set(file->err, PT_EDATA,
                         "%s: has no %%FLAG %s, so it is cut short or no Amber topology (of GROMACS's, give the .tpr "
                         "or .gro)",
                         file->path, flags[id]);
}

/* ---- Sections to atoms. After a failure these give zeros. ---- */

static int64_t count_of(const section *s) { return s->bytes ? (int64_t)(s->bytes / s->width) : 0; }

static pt_span field(const prmtop *file, section_id id, int64_t i) {
    const section *s = &file->sections[id];
    if (i < count_of(s)) return pt_span_columns((pt_span){s->fields, s->bytes}, i * s->width, s->width);
    pt_error_set(file->err, PT_EDATA, "%s: %s ends after %" PRId64 " values; the file is cut short, so copy it again",
                 file->path, flags[id], count_of(s));
    return (pt_span){"", 0};
}

static int64_t fail_value(const prmtop *file, section_id id, int64_t i) {
    const pt_span text = field(file, id, i);
    pt_error_set(file->err, PT_EDATA, "%s: value %" PRId64 " of %s cannot be \"%.*s\"; write the file again",
                 file->path, i + 1, flags[id], (int)text.length, text.text);
    return 0;
}

static int64_t integer(const prmtop *file, section_id id, int64_t i, int64_t least, int64_t most) {
    int64_t value;
    const bool valid = pt_span_integer(field(file, id, i), &value) && value >= least && value <= most;
    return valid ? value : fail_value(file, id, i);
}

static void check_count(const prmtop *file, section_id id, int64_t count) {
    if (count_of(&file->sections[id]) != count)
        pt_error_set(file->err, PT_EDATA,
                     "%s: %s has %" PRId64 " values, but POINTERS calls for %" PRId64
                     "; the file is cut short or damaged",
                     file->path, flags[id], count_of(&file->sections[id]), count);
}

static void add_atoms(const prmtop *file, pt_topology *topology) {
    const int64_t count = integer(file, POINTERS, NATOM, 1, INT32_MAX);
    pt_check_atom_count(file->path, count, file->err);
    check_count(file, NAMES, count);
    for (int64_t i = 0; i < count && !file->err->status; i++) {
        pt_atom *atom = pt_topology_add_atom(topology, file->err);
        if (!atom) return;
        PT_LABEL_FROM(atom->name, field(file, NAMES, i));
        if (!pt_span_real(field(file, MASSES, i), &atom->mass) || atom->mass < 0) fail_value(file, MASSES, i);
        if (file->sections[TYPES].present) PT_LABEL_FROM(atom->type, field(file, TYPES, i));
        const int64_t number = file->sections[ELEMENTS].present ? integer(file, ELEMENTS, i, -1, INT32_MAX) : 0;
        PT_LABEL_SET(atom->element, pt_element_symbol(number), strlen(pt_element_symbol(number)));
    }
}

/* RESIDUE_POINTER gives each residue's first atom, from 1. ParmEd's addPDB records the chains. */
static void add_residues(const prmtop *file, pt_topology *topology) {
    const int64_t count = integer(file, POINTERS, NRES, 1, topology->count);
    check_count(file, STARTS, count);
    const bool has_chains = count_of(&file->sections[CHAINS]) == count;
    int64_t first = integer(file, STARTS, 0, 1, 1) - 1;
    for (int64_t residue = 0; residue < count && !file->err->status; residue++) {
        const bool last = residue + 1 == count;
        const int64_t end = last ? topology->count : integer(file, STARTS, residue + 1, first + 2, topology->count) - 1;
        for (; first < end; first++) {
            PT_LABEL_FROM(topology->atoms[first].residue, field(file, LABELS, residue));
            if (has_chains) PT_LABEL_FROM(topology->atoms[first].chain, field(file, CHAINS, residue));
            topology->atoms[first].residue_number = (int32_t)residue + 1;
        }
    }
}

/* A bond is two offsets into an array of x, y and z, and a type. */
static void add_bonds(const prmtop *file, section_id id, int pointer, pt_topology *topology) {
    const int64_t count = integer(file, POINTERS, pointer, 0, INT32_MAX), last = 3 * (topology->count - 1);
    check_count(file, id, 3 * count);
    for (int64_t i = 0; i < 3 * count && !file->err->status; i += 3) {
        const int64_t a = integer(file, id, i, 0, last), b = integer(file, id, i + 1, 0, last);
        if (a % 3 || b % 3) fail_value(file, id, a % 3 ? i : i + 1);
        pt_topology_add_bond(topology, a / 3, b / 3, file->err);
    }
}

/* The file has only the angle β, which settles the others for a rectangular box and a truncated octahedron. */
static void note_box(const prmtop *file, pt_topology *topology) {
    const double octahedral_degrees = 109.4712206;
    double beta, kind;
    if (count_of(&file->sections[BOX]) == 0 || count_of(&file->sections[POINTERS]) <= IFBOX) return;
    if (!pt_span_real(field(file, BOX, 0), &beta) || !pt_span_real(field(file, POINTERS, IFBOX), &kind)) return;
    const double degrees = fabs(beta - octahedral_degrees) < 0.01 ? octahedral_degrees
                           : beta == 90 && kind == 1              ? 90
                                                                  : 0;
    for (int k = 0; k < 3; k++) topology->box_degrees[k] = degrees;
}

pt_status pt_prmtop_read_topology(pt_topology *topology, pt_error *err) {
    prmtop file = {.path = topology->path, .err = err};
    pt_lines lines;
    if (!pt_lines_open(&lines, file.path, false, err)) read_sections(&file, &lines);
    if (!err->status) add_atoms(&file, topology);
    if (!err->status) add_residues(&file, topology);
    if (!err->status) add_bonds(&file, H_BONDS, NBONH, topology);
    if (!err->status) add_bonds(&file, OTHER_BONDS, NBONA, topology);
    if (!err->status) note_box(&file, topology);
    pt_lines_close(&lines);
    for (int id = 0; id < SECTIONS; id++) free(file.sections[id].fields);
    return err->status;
}

/* LAMMPS's dumps in text, of the styles atom and custom. The atoms of each frame are sorted by their ids. */
#include "batch/readers/molecules/formats/listed.h"
#include "batch/readers/molecules/formats/units.h"
#include "core/base/sizes.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* The positions are the first complete set of these four. */
typedef enum {
    ID,
    MOLECULE,
    TYPE,
    ELEMENT,
    MASS,
    PLAIN,
    SCALED = PLAIN + 3,
    UNWRAPPED = SCALED + 3,
    SCALED_UNWRAPPED = UNWRAPPED + 3,
    COLUMNS = SCALED_UNWRAPPED + 3
} column;
static const char *const column_names[COLUMNS] = {"id", "mol", "type", "element", "mass", "x",   "y",   "z",  "xs",
                                                  "ys", "zs",  "xu",   "yu",      "zu",   "xsu", "ysu", "zsu"};

/* The last is for reduced units, which are left as they are. */
static const struct {
    const char *name;
    double angstrom, ps;
} unit_styles[] = {{"real", 1, 1e-3},
                   {"metal", 1, 1},
                   {"si", 1e10, 1e12},
                   {"cgs", 1e8, 1e12},
                   {"micro", 1e4, 1e6},
                   {"nano", 10, 1e3},
                   {"electron", 0.529177210903, 1e-3},
                   {"lj", 1, NAN}};

typedef struct {
    int64_t atoms;
    pt_point origin, vectors[3];
    bool open[3];
    int places[COLUMNS], words; /* counted from 1; 0 for a column that is absent */
    column position;
} snapshot;

/* ---- The items before the atoms. Each function returns whether its item makes sense. ---- */

static bool next_numbers(pt_lines *lines, pt_line *line, int count, double *values, pt_text_frame *frame,
                         pt_error *err) {
    if (!pt_next_in_frame(lines, line, frame, err)) return false;
    pt_span rest = pt_span_of(line);
    return pt_span_reals(&rest, count, values);
}

static bool read_units(pt_lines *lines, pt_line *line, pt_text_frame *frame, pt_error *err) {
    if (!pt_next_in_frame(lines, line, frame, err)) return false;
    for (size_t i = 0; i < PT_COUNT_OF(unit_styles); i++) {
        pt_span rest = pt_span_of(line);
        if (!pt_span_skip(&rest, unit_styles[i].name)) continue;
        frame->heading.unit_angstrom = unit_styles[i].angstrom;
        frame->heading.unit_ps = unit_styles[i].ps;
        return true;
    }
    return false;
}

/* The file gives the bounds of a slanted box, which its tilts have widened. */
static void fit_box_to_bounds(const double bounds[3][4], snapshot *s) {
    const double xy = bounds[0][2], xz = bounds[1][2], yz = bounds[2][2];
    const pt_point below = {fmin(0, xy) + fmin(0, xz), fmin(0, yz), 0};
    const pt_point above = {fmax(0, xy) + fmax(0, xz), fmax(0, yz), 0};
    for (int k = 0; k < 3; k++) {
        s->origin[k] = bounds[k][0] - below[k];
        s->vectors[k][k] = bounds[k][1] - above[k] - s->origin[k];
    }
    s->vectors[1][0] = xy, s->vectors[2][0] = xz, s->vectors[2][1] = yz;
}

static bool read_box(pt_lines *lines, pt_line *line, pt_span rest, snapshot *s, pt_text_frame *frame, pt_error *err) {
    const bool general = pt_span_skip(&rest, "abc origin"), slanted = pt_span_skip(&rest, "xy xz yz");
    for (int k = 0; k < 3; k++) {
        const pt_span boundary = pt_span_word(&rest);
        s->open[k] = boundary.length > 0 && *boundary.text != 'p';
    }
    double numbers[3][4] = {0};
    for (int k = 0; k < 3; k++)
        if (!next_numbers(lines, line, general ? 4 : slanted ? 3 : 2, numbers[k], frame, err)) return false;
    if (!general) fit_box_to_bounds((const double(*)[4])numbers, s);
    for (int k = 0; k < 3 && general; k++) {
        memcpy(s->vectors[k], numbers[k], sizeof(pt_point));
        s->origin[k] = numbers[k][3];
    }
    return true;
}

static bool read_columns(pt_span rest, snapshot *s) {
    for (pt_span word; (word = pt_span_word(&rest)).length > 0;) {
        s->words++;
        for (column c = 0; c < COLUMNS; c++)
            if (pt_span_skip(&word, column_names[c])) s->places[c] = s->words;
    }
    for (s->position = PLAIN; s->position < COLUMNS; s->position += 3)
        if (s->places[s->position] && s->places[s->position + 1] && s->places[s->position + 2]) return true;
    return false;
}

/* Reads an item, and returns NULL or what its last line should have given. */
static const char *read_item(pt_lines *lines, pt_line *line, snapshot *s, pt_text_frame *frame, pt_error *err) {
    pt_span rest = pt_span_of(line);
    double number;
    if (pt_span_skip(&rest, "ITEM: UNITS")) return read_units(lines, line, frame, err) ? NULL : "a style of units";
    if (pt_span_skip(&rest, "ITEM: BOX BOUNDS"))
        return read_box(lines, line, rest, s, frame, err) ? NULL : "the box's bounds";
    if (pt_span_skip(&rest, "ITEM: ATOMS"))
        return read_columns(rest, s) && s->atoms > 0 ? NULL
                                                     : "columns such as x, y and z, after a NUMBER OF ATOMS above 0";
    const bool time = pt_span_skip(&rest, "ITEM: TIME"), count = pt_span_skip(&rest, "ITEM: NUMBER OF ATOMS");
    if (!time && !count && !pt_span_skip(&rest, "ITEM: TIMESTEP")) return "an ITEM of a LAMMPS dump of atoms";
    if (!next_numbers(lines, line, 1, &number, frame, err)) return "a number";
    if (time) frame->time_ps = number * frame->heading.unit_ps;
    if (count) s->atoms = (int64_t)fmin(fmax(number, 0), INT32_MAX);
    return NULL;
}

/* ---- Atoms ---- */

static bool read_atom(pt_span rest, const snapshot *s, pt_listed_atom *added) {
    pt_span values[COLUMNS];
    for (column c = 0; c < COLUMNS; c++) values[c] = (pt_span){"", 0};
    for (int place = 1; place <= s->words; place++) {
        const pt_span word = pt_span_word(&rest);
        if (word.length == 0) return false;
        for (column c = 0; c < COLUMNS; c++)
            if (s->places[c] == place) values[c] = word;
    }
    pt_atom *atom = &added->atom;
    PT_LABEL_FROM(atom->type, values[TYPE]);
    PT_LABEL_FROM(atom->element, values[ELEMENT]);
    PT_LABEL_FROM(atom->name, values[s->places[ELEMENT] ? ELEMENT : TYPE]);
    PT_LABEL_FROM(atom->segment, values[MOLECULE]);
    bool valid = !s->places[ID] || pt_span_integer(values[ID], &added->id);
    valid &= !s->places[MASS] || pt_span_real(values[MASS], &atom->mass);
    pt_point read;
    for (int k = 0; k < 3; k++)
        if (!pt_span_real(values[s->position + k], &read[k])) read[k] = NAN;
    const bool scaled = s->position == SCALED || s->position == SCALED_UNWRAPPED;
    for (int k = 0; k < 3; k++) {
        const pt_point along = {s->vectors[0][k], s->vectors[1][k], s->vectors[2][k]};
        added->position[k] = scaled ? s->origin[k] + pt_point_dot(read, along) : read[k];
    }
    return valid && rest.length == 0;
}

static pt_status sort_atoms(const pt_lines *lines, pt_text_frame *frame, pt_error *err) {
    bool sorted = true;
    for (int64_t i = 1; i < frame->atoms; i++) sorted &= frame->listed[i - 1].id < frame->listed[i].id;
    if (!sorted) qsort(frame->listed, frame->atoms, sizeof *frame->listed, pt_listed_compare);
    for (int64_t i = 0; i < frame->atoms; i++) {
        const int64_t id = frame->listed[i].id;
        if (i > 0 && id == frame->listed[i - 1].id)
            return pt_fail(err, PT_EDATA, "%s: the frame before line %lld has the id %lld twice; write the dump again",
                           lines->path, (long long)lines->next.number, (long long)id);
        pt_atom_ids_add(&frame->ids, &id, sizeof id);
    }
    frame->keeps_ids = true;
    return PT_OK;
}

static void convert_lengths(snapshot *s, pt_text_frame *frame) {
    const double unit = frame->heading.unit_angstrom;
    for (int64_t i = 0; i < frame->atoms; i++) pt_rescale(frame->listed[i].position, 3, unit, 0);
    for (int k = 0; k < 3; k++) pt_rescale(s->vectors[k], 3, unit, 0);
    frame->box = pt_box_from_vectors(s->vectors[0], s->vectors[1], s->vectors[2]);
    pt_box_open_axes(&frame->box, s->open);
}

pt_status pt_lammps_next_frame(pt_lines *lines, pt_text_frame *frame, pt_error *err) {
    pt_text_frame_clear(frame);
    const bool first = lines->next.offset == 0;
    if (first) frame->heading = (pt_text_heading){.unit_angstrom = 1, .unit_ps = NAN};
    snapshot s = {0};
    pt_line line;
    if (!pt_next_with_text(lines, &line, err)) return err->status;
    do {
        const char *expected = read_item(lines, &line, &s, frame, err);
        if (expected) return frame->cut ? err->status : pt_fail_at_line(lines, &line, expected, frame, err);
    } while (s.words == 0 && pt_next_in_frame(lines, &line, frame, err));
    while (frame->atoms < s.atoms && pt_next_in_frame(lines, &line, frame, err)) {
        pt_listed_atom *added = pt_listed_add(frame, lines->path, err);
        if (!added || !read_atom(pt_span_of(&line), &s, added))
            return pt_fail_at_line(lines, &line, "an atom, with a value for each column", frame, err);
        /* Numbers have no fixed length, so one that the file's end has cut cannot always be told from a whole one. */
        if (!pt_line_is_unfinished(lines, &line)) continue;
        frame->cut = !first;
        frame->doubt = "its last line has no end, so the last number may have lost digits";
    }
    if (frame->cut || sort_atoms(lines, frame, err)) return err->status;
    if (!s.places[ID])
        frame->doubt = "it has no id column, so its atoms are taken to keep their order; dump the id too";
    convert_lengths(&s, frame);
    pt_listed_hash_names(frame);
    return PT_OK;
}

/* XYZ and extended XYZ files. A frame's text is a plain XYZ frame with the lines "NAME X Y Z MASS", whatever the order
 * of the file's columns. Three more lines hold the cell's vectors, of which chemfiles refuses many as a cell.
 *
 * chemfiles still parses the numbers. Its last bits are not strtod's, and results' fingerprints depend on them. */
#include "batch/readers/molecules/elements.h"
#include "batch/readers/molecules/formats/chemfiles.h"
#include "batch/readers/molecules/formats/counted.h"
#include "batch/readers/molecules/formats/xyz_comment.h"
#include "core/base/sizes.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

enum { CELL_LINES = 3 };

/* Whether the word is a number as in 0.5D+01 or 0.3140-114. */
static bool is_fortran_number(pt_span word, double *value) {
    for (size_t i = 1; i < word.length; i++) {
        const char c = word.text[i];
        if (c == 'e' || c == 'E') return false;
        if (c == 'd' || c == 'D' || c == '+' || c == '-') return pt_span_real(word, value);
    }
    return false;
}

static void add_number(pt_text_frame *frame, pt_span word, pt_error *err) {
    char text[32];
    double value;
    if (is_fortran_number(word, &value)) word = (pt_span){text, snprintf(text, sizeof text, "%.17g", value)};
    pt_text_frame_add_word(frame, word, err);
}

static void add_point(pt_text_frame *frame, pt_span name, const pt_span numbers[3], pt_span mass, pt_error *err) {
    pt_text_frame_add_word(frame, name.length ? name : (pt_span){"X", 1}, err);
    for (int k = 0; k < 3; k++) add_number(frame, numbers[k], err);
    pt_text_frame_add(frame, mass.length ? mass.text : "", mass.length, err);
}

/* The words from a column on. There are none if the file lacks that column. */
static pt_span from_column(pt_span line, int column) {
    if (column < 0) line.length = 0;
    for (int i = 0; i < column && line.length > 0; i++) pt_span_word(&line);
    return line;
}

static pt_span word_at(pt_span line, int column) {
    pt_span rest = from_column(line, column);
    return pt_span_word(&rest);
}

static pt_span species_of(pt_span line, const pt_xyz_layout *layout) {
    int64_t number;
    if (layout->columns[PT_XYZ_SPECIES] >= 0 ||
        !pt_span_integer(word_at(line, layout->columns[PT_XYZ_NUMBER]), &number))
        return word_at(line, layout->columns[PT_XYZ_SPECIES]);
    const char *symbol = pt_element_symbol(number);
    return (pt_span){symbol, strlen(symbol)};
}

static bool has_point(pt_span word) { return memchr(word.text, '.', word.length); }

/* As in "C 1 0.5 0.5 0.5", where the position may well be the last three. */
static bool has_stray_integer(const pt_span numbers[3], pt_span rest) {
    return !has_point(numbers[0]) && has_point(numbers[1]) && has_point(numbers[2]) && has_point(pt_span_word(&rest));
}

static pt_status add_atom(const pt_lines *lines, const pt_line *line, const pt_xyz_layout *layout, pt_text_frame *frame,
                          pt_error *err) {
    const pt_span words = pt_span_of(line);
    const int first = layout->columns[PT_XYZ_POSITION];
    frame->cut = pt_line_is_unfinished(lines, line) && pt_numbers_look_cut(words, first + 3);
    if (frame->cut) return PT_OK;
    pt_span rest = from_column(words, first), numbers[3];
    for (int k = 0; k < 3; k++) numbers[k] = pt_span_word(&rest);
    if (numbers[2].length == 0) {
        frame->lacks_position = true; /* which matters only if the frame is used */
        return pt_text_frame_add(frame, "X", 1, err);
    }
    if (!has_stray_integer(numbers, rest)) frame->doubt = NULL;

    const pt_span species = species_of(words, layout), id = word_at(words, layout->columns[PT_XYZ_ID]);
    if (id.length) pt_atom_ids_add(&frame->ids, id.text, id.length);
    pt_text_frame_hash_names(frame, species);
    add_point(frame, species, numbers, word_at(words, layout->columns[PT_XYZ_MASS]), err);
    return err->status;
}

/* The cell comes first, because the comment that holds its numbers lasts only until the next line is read. */
static void add_heading(pt_text_frame *frame, const pt_xyz_layout *layout, pt_error *err) {
    static const pt_span zeros[3] = {{"0", 1}, {"0", 1}, {"0", 1}};
    char count[32];
    pt_text_frame_add(frame, count, snprintf(count, sizeof count, "%" PRId64 "\n", CELL_LINES + frame->atoms), err);
    for (int i = 0; i < CELL_LINES; i++)
        add_point(frame, (pt_span){0}, layout->has_lattice ? &layout->lattice[3 * i] : zeros, (pt_span){0}, err);
    frame->unit_angstrom = layout->unit_angstrom;
    memcpy(frame->open_axes, layout->open, sizeof frame->open_axes);
    if (!layout->declares_columns)
        frame->doubt = "each atom has a whole number and then three reals, and its position is taken to start at the "
                       "whole one; if it does not, add Properties=species:S:1:id:I:1:pos:R:3 to the comment lines";
}

pt_status pt_xyz_next_frame(pt_lines *lines, pt_text_frame *frame, pt_error *err) {
    pt_text_frame_clear(frame);
    pt_line line;
    if (!pt_next_with_text(lines, &line, err) || pt_read_atom_count(lines, &line, frame, err) ||
        pt_check_atom_count(lines->path, frame->atoms, err) || !pt_next_in_frame(lines, &line, frame, err))
        return err->status;
    frame->cut = pt_line_is_unfinished(lines, &line);
    pt_xyz_layout layout;
    const char *fault = pt_xyz_parse_comment(line.text, &layout);
    if (fault && !frame->cut)
        return pt_fail(err, PT_EDATA, "%s: line %lld %s", lines->path, (long long)line.position.number, fault);
    add_heading(frame, &layout, err);
    for (int64_t i = 0; i < frame->atoms && pt_next_in_frame(lines, &line, frame, err); i++)
        add_atom(lines, &line, &layout, frame, err);
    return err->status;
}

const char *pt_xyz_decode(const pt_text_frame *frame, pt_point *positions, pt_box *box) {
    if (frame->lacks_position) return "an atom's line has too few words, which blanks must separate";
    pt_point *points;
    CHFL_FRAME *parsed = pt_chemfiles_parse(frame->text, frame->bytes, "XYZ", CELL_LINES + frame->atoms, &points);
    if (!parsed) return chfl_last_error();
    for (int64_t i = 0; i < CELL_LINES + frame->atoms; i++)
        for (int k = 0; k < 3; k++) points[i][k] *= frame->unit_angstrom;
    *box = pt_box_from_vectors(points[0], points[1], points[2]);
    pt_box_open_axes(box, frame->open_axes);
    memcpy(positions, points + CELL_LINES, frame->atoms * sizeof *positions);
    chfl_free(parsed);
    return NULL;
}

pt_status pt_xyz_label(pt_topology *topology, const pt_text_frame *frame, pt_lines *rest, pt_error *err) {
    (void)rest;
    topology->has_residues = false;
    const char *text = frame->text;
    for (int i = 0; i < 2 + CELL_LINES; i++) text = strchr(text, '\n') + 1;
    for (; *text; text = strchr(text, '\n') + 1) {
        pt_atom *atom = pt_topology_add_atom(topology, err);
        if (!atom) return err->status;
        const pt_span line = pt_span_line(text);
        double mass;
        PT_LABEL_FROM(atom->name, word_at(line, 0));
        if (pt_span_real(word_at(line, 4), &mass) && mass >= 0) atom->mass = mass;
    }
    return PT_OK;
}

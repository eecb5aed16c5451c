/* GRO files. chemfiles joins residues whose numbers come again, and misreads positions unless they have 3 decimals.
 * A frame's text is its atoms' lines, cut to one length. */
#include "batch/readers/molecules/formats/counted.h"
#include "batch/readers/molecules/formats/format.h"
#include "batch/readers/molecules/formats/residue_numbers.h"
#include "core/base/sizes.h"

#include <math.h>
#include <string.h>

/* Columns of an atom, from 0. Velocities may follow. */
enum { NUMBER = 0, RESIDUE = 5, NAME = 10, SERIAL = 15, POSITION = 20, USUAL_WIDTH = 8 };
enum { BOX_DECIMALS = 5, BOX_LINE_BYTES = 512 };

static const double nanometer_angstrom = 10;

/* A title may be blank, and so may the lines that follow the last frame. */
static bool start_frame(pt_lines *lines, pt_text_frame *frame, pt_error *err) {
    const int64_t first = lines->next.number;
    pt_line line;
    if (!pt_next_with_text(lines, &line, err)) return false;
    const bool untitled = line.position.number > first && pt_span_integer(pt_span_of(&line), &(int64_t){0});
    if (!untitled) frame->time_ps = pt_title_time_ps(line.text);
    if (!untitled && !pt_next_in_frame(lines, &line, frame, err)) return false;
    frame->cut = pt_line_is_unfinished(lines, &line);
    return !frame->cut && !pt_read_atom_count(lines, &line, frame, err);
}

/* As in GROMACS, the columns of a frame's coordinates are as wide as its first two decimal points are apart. */
static size_t coordinate_width(const pt_line *atom) {
    const char *x = atom->length > POSITION ? strchr(atom->text + POSITION, '.') : NULL;
    const char *y = x ? strchr(x + 1, '.') : NULL;
    return y ? y - x : USUAL_WIDTH;
}

/* The box is written as %10.5f, so a number from 1000 up, or from −100 down, runs into the one before it. */
static pt_span part_box_numbers(const char *text, char parted[BOX_LINE_BYTES]) {
    size_t length = 0;
    for (const char *number_end = NULL; *text && length + 2 < BOX_LINE_BYTES; text++) {
        if (text == number_end) parted[length++] = ' ';
        if (*text == '.') {
            const size_t gap = strcspn(text + 1, ". \t");
            if (text[1 + gap] == '.' && gap > BOX_DECIMALS) number_end = text + 1 + BOX_DECIMALS;
        }
        parted[length++] = *text;
    }
    return (pt_span){parted, length};
}

/* Three lengths, or the nine components of a slanted box, or a blank line. */
static bool parse_box(pt_span line, pt_box *box) {
    static const int places[9][2] = {{0, 0}, {1, 1}, {2, 2}, {0, 1}, {0, 2}, {1, 0}, {1, 2}, {2, 0}, {2, 1}};
    pt_point vectors[3] = {0};
    pt_span word = pt_span_word(&line);
    int count = 0;
    for (double value; count < 9 && pt_span_real(word, &value); count++, word = pt_span_word(&line))
        vectors[places[count][0]][places[count][1]] = nanometer_angstrom * value;
    *box = pt_box_from_vectors(vectors[0], vectors[1], vectors[2]);
    return count == 3 || count == 9 || (count == 0 && word.length == 0);
}

static pt_status fail_at(const pt_lines *lines, const pt_line *line, const char *fault, const pt_text_frame *frame,
                         pt_error *err) {
    return pt_fail(err, PT_EDATA, "%s: line %lld %s; check the frame's count of %lld atoms", lines->path,
                   (long long)line->position.number, fault, (long long)frame->atoms);
}

static pt_status add_box(const pt_lines *lines, const pt_line *line, pt_text_frame *frame, pt_error *err) {
    char parted[BOX_LINE_BYTES];
    const pt_span numbers = part_box_numbers(line->text, parted);
    const bool slanted = !pt_numbers_look_cut(numbers, 4);
    frame->cut = pt_line_is_unfinished(lines, line) && pt_numbers_look_cut(numbers, slanted ? 9 : 3);
    if (!frame->cut && !parse_box(numbers, &(pt_box){0}))
        return fail_at(lines, line, "should give the box, as 3 or 9 numbers", frame, err);
    return pt_text_frame_add(frame, numbers.text, numbers.length, err);
}

pt_status pt_gro_next_frame(pt_lines *lines, pt_text_frame *frame, pt_error *err) {
    pt_text_frame_clear(frame);
    if (!start_frame(lines, frame, err)) return err->status;
    pt_line line;
    size_t length = 0;
    for (int64_t i = 0; i < frame->atoms && pt_next_in_frame(lines, &line, frame, err); i++) {
        if (pt_line_is_unfinished(lines, &line)) continue; /* no box follows, so the frame is cut */
        if (i == 0) length = POSITION + 3 * coordinate_width(&line);
        if (line.length < length) return fail_at(lines, &line, "is too short for an atom", frame, err);
        pt_text_frame_add(frame, line.text, length, err);
        pt_text_frame_hash_names(frame, (pt_span){line.text + RESIDUE, SERIAL - RESIDUE});
    }
    return pt_next_in_frame(lines, &line, frame, err) ? add_box(lines, &line, frame, err) : err->status;
}

/* A coordinate that is no number becomes NaN. */
const char *pt_gro_decode(const pt_text_frame *frame, pt_point *positions, pt_box *box) {
    pt_span line = pt_span_line(frame->text);
    const size_t width = (line.length - POSITION) / 3;
    for (int64_t i = 0; i < frame->atoms; i++, line.text += line.length + 1)
        for (int k = 0; k < 3; k++) {
            double value;
            const bool valid = pt_span_real(pt_span_columns(line, POSITION + k * width, width), &value);
            positions[i][k] = valid ? nanometer_angstrom * value : NAN;
        }
    parse_box(pt_span_line(line.text), box);
    return NULL;
}

pt_status pt_gro_label(pt_topology *topology, const pt_text_frame *frame, pt_lines *rest, pt_error *err) {
    (void)rest;
    pt_numbering numbering = {.width = RESIDUE - NUMBER};
    for (pt_span line = pt_span_line(frame->text); topology->count < frame->atoms; line.text += line.length + 1) {
        pt_atom *atom = pt_topology_add_atom(topology, err);
        if (!atom) return err->status;
        PT_LABEL_FROM(atom->residue, pt_span_columns(line, RESIDUE, NAME - RESIDUE));
        PT_LABEL_FROM(atom->name, pt_span_columns(line, NAME, SERIAL - NAME));
        pt_number_residue(&numbering, pt_span_columns(line, NUMBER, RESIDUE - NUMBER), topology);
    }
    return PT_OK;
}

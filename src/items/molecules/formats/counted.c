/* GRO and XYZ files, whose frames give their count of atoms. chemfiles fails on a whole file if its last frame is cut,
 * joins a GRO file's residues when their numbers come again, and misreads its positions unless they have 3 decimals. */
#include "base/sizes.h"
#include "items/molecules/formats/text.h"

#include <math.h>
#include <string.h>

/* Columns of a GRO file's atom, from 0. Velocities may follow. */
enum { GRO_NUMBER = 0, GRO_RESIDUE = 5, GRO_NAME = 10, GRO_POSITION = 20, GRO_USUAL_WIDTH = 8 };

static const double nanometer_angstrom = 10;

static pt_span span_of(const pt_line *line) {
    return pt_span_columns((pt_span){line->text, line->length}, 0, SIZE_MAX / 2);
}

static bool next_with_text(pt_lines *lines, pt_line *line, pt_error *err) {
    while (pt_lines_next(lines, line, err))
        if (span_of(line).length > 0) return true;
    return false;
}

static pt_status add_count(const pt_lines *lines, const pt_line *line, pt_text_frame *frame, pt_error *err) {
    if (!pt_span_integer(span_of(line), &frame->atoms) || frame->atoms <= 0)
        return pt_fail(err, PT_EDATA, "%s: line %lld should give a frame's count of atoms, but is \"%.40s\"",
                       lines->path, (long long)line->position.number, line->text);
    return pt_text_frame_add(frame, span_of(line).text, span_of(line).length, err);
}

/* Gets a line that the frame must have. */
static bool next_in_frame(pt_lines *lines, pt_line *line, pt_text_frame *frame, pt_error *err) {
    frame->cut = frame->cut || err->status || !pt_lines_next(lines, line, err);
    return !frame->cut;
}

static size_t decimals_of(pt_span number) {
    const char *point = memchr(number.text, '.', number.length);
    return point ? number.text + number.length - point - 1 : 0;
}

/* Whether the file ends inside this line: it lacks a line end, and either some of its `words` words or some of the
 * digits that a program printed in the two numbers before the last. */
static bool is_cut(const pt_lines *lines, const pt_line *line, int words) {
    if (!pt_line_is_unfinished(lines, line)) return false;
    pt_span rest = span_of(line), word = {0};
    size_t decimals[3] = {0};
    for (int i = 0; i < words; i++) {
        word = pt_span_word(&rest);
        decimals[0] = decimals[1], decimals[1] = decimals[2], decimals[2] = decimals_of(word);
    }
    return word.length == 0 || (decimals[0] == decimals[1] && decimals[1] >= 3 && decimals[2] < decimals[1]);
}

static const char *after_two_lines(const pt_text_frame *frame) {
    return strchr(strchr(frame->text, '\n') + 1, '\n') + 1;
}

/* ---- GRO. A frame's text has its atoms' lines cut to one length. ---- */

/* A title may be blank, and so may the lines that follow the last frame. */
static bool start_gro_frame(pt_lines *lines, pt_text_frame *frame, pt_error *err) {
    const int64_t first = lines->next.number;
    pt_line line;
    if (!next_with_text(lines, &line, err)) return false;
    const bool untitled = line.position.number > first && pt_span_integer(span_of(&line), &(int64_t){0});
    if (!untitled) frame->time_ps = pt_title_time_ps(line.text);
    if (pt_text_frame_add(frame, "frame", 5, err) || !(untitled || next_in_frame(lines, &line, frame, err)))
        return false;
    frame->cut = pt_line_is_unfinished(lines, &line);
    return !frame->cut && !add_count(lines, &line, frame, err);
}

/* As in GROMACS, the columns of a frame's coordinates are as wide as its first two decimal points are apart. */
static size_t coordinate_width(pt_span atom) {
    const char *end = atom.text + atom.length;
    const char *x =
        atom.length > GRO_POSITION ? memchr(atom.text + GRO_POSITION, '.', atom.length - GRO_POSITION) : NULL;
    const char *y = x ? memchr(x + 1, '.', end - x - 1) : NULL;
    return y ? y - x : GRO_USUAL_WIDTH;
}

/* Three lengths, or the nine components of a slanted box, or a blank line. */
static bool parse_gro_box(pt_span line, pt_box *box) {
    static const int places[9][2] = {{0, 0}, {1, 1}, {2, 2}, {0, 1}, {0, 2}, {1, 0}, {1, 2}, {2, 0}, {2, 1}};
    pt_point vectors[3] = {0};
    pt_span word = pt_span_word(&line);
    int count = 0;
    for (double value; count < 9 && pt_span_real(word, &value); count++, word = pt_span_word(&line))
        vectors[places[count][0]][places[count][1]] = nanometer_angstrom * value;
    *box = pt_box_from_vectors(vectors[0], vectors[1], vectors[2]);
    return count == 3 || count == 9 || (count == 0 && word.length == 0);
}

static pt_status fail_in_gro(const pt_lines *lines, const pt_line *line, const char *fault, const pt_text_frame *frame,
                             pt_error *err) {
    return pt_fail(err, PT_EDATA, "%s: line %lld %s; check the frame's count of %lld atoms", lines->path,
                   (long long)line->position.number, fault, (long long)frame->atoms);
}

pt_status pt_gro_next_frame(pt_lines *lines, pt_text_frame *frame, pt_error *err) {
    pt_text_frame_clear(frame);
    if (!start_gro_frame(lines, frame, err)) return err->status;
    pt_line line;
    size_t length = 0;
    for (int64_t i = 0; i < frame->atoms && next_in_frame(lines, &line, frame, err); i++) {
        if (pt_line_is_unfinished(lines, &line)) continue; /* no box follows, so the frame is cut */
        if (i == 0) length = GRO_POSITION + 3 * coordinate_width((pt_span){line.text, line.length});
        if (line.length < length) return fail_in_gro(lines, &line, "is too short for an atom", frame, err);
        pt_text_frame_add(frame, line.text, length, err);
    }
    if (!next_in_frame(lines, &line, frame, err)) return err->status;
    const bool slanted = !is_cut(lines, &line, 4);
    frame->cut = is_cut(lines, &line, slanted ? 9 : 3);
    if (!frame->cut && !parse_gro_box(span_of(&line), &(pt_box){0}))
        return fail_in_gro(lines, &line, "should give the box, as 3 or 9 numbers", frame, err);
    return pt_text_frame_add(frame, line.text, line.length, err);
}

void pt_gro_decode(const pt_text_frame *frame, pt_point *positions, pt_box *box) {
    pt_span line = pt_span_line(after_two_lines(frame));
    const size_t width = (line.length - GRO_POSITION) / 3;
    for (int64_t i = 0; i < frame->atoms; i++, line.text += line.length + 1)
        for (int k = 0; k < 3; k++) {
            double value;
            const bool valid = pt_span_real(pt_span_columns(line, GRO_POSITION + k * width, width), &value);
            positions[i][k] = valid ? nanometer_angstrom * value : NAN;
        }
    parse_gro_box(pt_span_line(line.text), box);
}

static pt_status label_gro(pt_topology *topology, const pt_text_frame *frame, pt_lines *lines, pt_error *err) {
    (void)lines;
    pt_span line = pt_span_line(after_two_lines(frame));
    for (; topology->count < frame->atoms; line.text += line.length + 1) {
        pt_atom *atom = pt_topology_add_atom(topology, err);
        if (!atom) return err->status;
        int64_t number;
        if (pt_span_integer(pt_span_columns(line, GRO_NUMBER, 5), &number)) atom->residue_number = (int32_t)number;
        PT_LABEL_FROM(atom->residue, pt_span_columns(line, GRO_RESIDUE, 5));
        PT_LABEL_FROM(atom->name, pt_span_columns(line, GRO_NAME, 5));
    }
    return PT_OK;
}

pt_status pt_gro_read_topology(pt_topology *topology, pt_error *err) {
    return pt_text_read_topology(topology, pt_gro_next_frame, label_gro, err);
}

/* ---- XYZ ---- */

pt_status pt_xyz_next_frame(pt_lines *lines, pt_text_frame *frame, pt_error *err) {
    pt_text_frame_clear(frame);
    pt_line line;
    if (!next_with_text(lines, &line, err) || add_count(lines, &line, frame, err)) return err->status;
    for (int64_t i = -1 /* the comment */; i < frame->atoms && next_in_frame(lines, &line, frame, err); i++) {
        frame->cut = is_cut(lines, &line, 4);
        pt_text_frame_add(frame, line.text, line.length, err);
    }
    return err->status;
}

static pt_status label_xyz(pt_topology *topology, const pt_text_frame *frame, pt_lines *lines, pt_error *err) {
    (void)lines;
    topology->has_residues = false;
    for (const char *text = after_two_lines(frame); *text; text = strchr(text, '\n') + 1) {
        pt_atom *atom = pt_topology_add_atom(topology, err);
        if (!atom) return err->status;
        pt_span line = pt_span_line(text);
        PT_LABEL_FROM(atom->name, pt_span_word(&line));
    }
    return PT_OK;
}

pt_status pt_xyz_read_topology(pt_topology *topology, pt_error *err) {
    return pt_text_read_topology(topology, pt_xyz_next_frame, label_xyz, err);
}

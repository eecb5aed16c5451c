/* GRO and XYZ files, whose frames give their count of atoms. chemfiles fails on a whole file if its last frame is cut,
 * and joins a GRO file's residues when their numbers come again. */
#include "base/sizes.h"
#include "items/molecules/formats/text.h"

#include <string.h>

/* Columns of a GRO file's atom, from 0. Velocities may follow. */
enum { GRO_NUMBER = 0, GRO_RESIDUE = 5, GRO_NAME = 10, GRO_POSITION = 20, GRO_POSITION_END = 44, GRO_WIDTH = 8 };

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

/* ---- GRO ---- */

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

static void add_gro_atom(const pt_lines *lines, const pt_line *line, pt_text_frame *frame, pt_error *err) {
    frame->cut = pt_line_is_unfinished(lines, line);
    if (frame->cut) return;
    if (line->length < GRO_POSITION_END) {
        pt_error_set(err, PT_EDATA, "%s: line %lld is too short for an atom; check the frame's count of %lld atoms",
                     lines->path, (long long)line->position.number, (long long)frame->atoms);
        return;
    }
    const char *x = strchr(line->text + GRO_POSITION, '.'), *y = x ? strchr(x + 1, '.') : NULL;
    if (y && y - x != GRO_WIDTH)
        frame->refusal = "its positions are not in the usual columns of 8 characters; write it with 3 decimals, or as "
                         "TRR to keep them all";
    pt_text_frame_add(frame, line->text, GRO_POSITION_END, err);
}

pt_status pt_gro_next_frame(pt_lines *lines, pt_text_frame *frame, pt_error *err) {
    pt_text_frame_clear(frame);
    if (!start_gro_frame(lines, frame, err)) return err->status;
    pt_line line;
    for (int64_t i = 0; i < frame->atoms && next_in_frame(lines, &line, frame, err); i++)
        add_gro_atom(lines, &line, frame, err);
    if (!next_in_frame(lines, &line, frame, err)) return err->status;
    const bool slanted = !is_cut(lines, &line, 4); /* the box has three numbers or nine */
    frame->cut = is_cut(lines, &line, slanted ? 9 : 3);
    return pt_text_frame_add(frame, line.text, line.length, err);
}

static pt_status label_gro(pt_topology *topology, const pt_text_frame *frame, pt_lines *lines, pt_error *err) {
    (void)lines;
    for (const char *text = after_two_lines(frame); topology->count < frame->atoms; text += GRO_POSITION_END + 1) {
        pt_atom *atom = pt_topology_add_atom(topology, err);
        if (!atom) return err->status;
        const pt_span line = {text, GRO_POSITION_END};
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

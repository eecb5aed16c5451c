/* MDL molfiles, V2000 and V3000, and SDF files of many. Each molecule is a frame, whose atoms are named by their
 * elements. */
#include "batch/readers/molecules/formats/listed.h"

#include <string.h>

enum { HEADING_LINES = 3, DIMENSIONS_COLUMN = 20, COUNT_WIDTH = 3, COORDINATE_WIDTH = 10, SYMBOL_COLUMN = 31 };

static pt_span columns(const pt_line *line, size_t column, size_t width) {
    return pt_span_columns((pt_span){line->text, line->length}, column, width);
}

static void name_atom(pt_atom *atom, pt_span symbol) {
    PT_LABEL_FROM(atom->name, symbol);
    if (symbol.length < sizeof atom->element) PT_LABEL_FROM(atom->element, symbol);
}

/* ---- V2000, in fixed columns ---- */

static pt_status read_v2000_atom(const pt_lines *lines, const pt_line *line, pt_text_frame *frame, pt_error *err) {
    pt_listed_atom *added = pt_listed_add(frame, lines->path, err);
    if (!added) return err->status;
    name_atom(&added->atom, columns(line, SYMBOL_COLUMN, 3));
    bool valid = added->atom.name[0];
    for (int k = 0; k < 3; k++)
        valid &= pt_span_real(columns(line, k * COORDINATE_WIDTH, COORDINATE_WIDTH), &added->position[k]);
    return valid ? PT_OK : pt_fail_at_line(lines, line, "an atom's position and element", frame, err);
}

static pt_status read_v2000(pt_lines *lines, pt_line line, pt_text_frame *frame, pt_error *err) {
    int64_t atoms, bonds;
    if (!pt_span_integer(columns(&line, 0, COUNT_WIDTH), &atoms) ||
        !pt_span_integer(columns(&line, COUNT_WIDTH, COUNT_WIDTH), &bonds) || atoms < 1)
        return pt_fail_at_line(lines, &line, "the counts of atoms and bonds, after three lines of heading", frame, err);
    for (int64_t i = 0; i < atoms && pt_next_in_frame(lines, &line, frame, err); i++)
        read_v2000_atom(lines, &line, frame, err);
    for (int64_t i = 0; i < bonds && pt_next_in_frame(lines, &line, frame, err); i++)
        if (line.length < 3 * COUNT_WIDTH ||
            !pt_listed_bond(frame, columns(&line, 0, COUNT_WIDTH), columns(&line, COUNT_WIDTH, COUNT_WIDTH), err))
            pt_fail_at_line(lines, &line, "two bonded atoms", frame, err);
    return err->status;
}

/* ---- V3000, in words ---- */

static bool read_v3000_atom(pt_span rest, const char *path, pt_text_frame *frame, pt_error *err) {
    pt_listed_atom *added = pt_listed_add(frame, path, err);
    if (!added || !pt_span_integer(pt_span_word(&rest), &added->id)) return false;
    name_atom(&added->atom, pt_span_word(&rest));
    return pt_span_reals(&rest, 3, added->position) && (frame->atoms == 1 || added->id > added[-1].id);
}

static bool read_v3000_bond(pt_span rest, pt_text_frame *frame, pt_error *err) {
    pt_span words[4]; /* its number, its order and its atoms */
    for (int i = 0; i < 4; i++) words[i] = pt_span_word(&rest);
    return pt_listed_bond(frame, words[2], words[3], err);
}

static pt_status read_v3000(pt_lines *lines, pt_text_frame *frame, pt_error *err) {
    enum { OTHER, ATOMS, BONDS } block = OTHER;
    bool runs_on = false;
    for (pt_line line; pt_next_in_frame(lines, &line, frame, err);) {
        pt_span rest = pt_span_of(&line);
        const bool continuation = runs_on;
        runs_on = rest.length > 0 && rest.text[rest.length - 1] == '-';
        if (continuation) continue;
        if (!pt_span_skip(&rest, "M V30")) return pt_fail_at_line(lines, &line, "\"M  V30\"", frame, err);
        if (pt_span_skip(&rest, "END CTAB"))
            return frame->atoms ? PT_OK : pt_fail_at_line(lines, &line, "atoms", frame, err);
        if (pt_span_skip(&rest, "BEGIN"))
            block = pt_span_skip(&rest, "ATOM") ? ATOMS : pt_span_skip(&rest, "BOND") ? BONDS : OTHER;
        else if (pt_span_skip(&rest, "END"))
            block = OTHER;
        else if (block == ATOMS && !read_v3000_atom(rest, lines->path, frame, err))
            pt_fail_at_line(lines, &line, "an atom's rising number, element and position", frame, err);
        else if (block == BONDS && !read_v3000_bond(rest, frame, err))
            pt_fail_at_line(lines, &line, "two bonded atoms", frame, err);
    }
    return err->status;
}

/* ---- Molecules ---- */

/* Gets the line after the heading. The heading may be blank, and so may the lines that follow the last molecule. */
static bool skip_heading(pt_lines *lines, pt_line *line, pt_text_frame *frame, pt_error *err) {
    bool blank = true;
    for (int i = 0; i <= HEADING_LINES || blank; i++) {
        if (!pt_lines_next(lines, line, err)) {
            frame->cut = !blank;
            return false;
        }
        blank &= pt_span_of(line).length == 0;
        if (i == 1 && !strncmp(columns(line, DIMENSIONS_COLUMN, 2).text, "2D", 2))
            frame->doubt = "its heading says 2D, so its positions may be those of a drawing and not of a conformation";
    }
    return true;
}

pt_status pt_sdf_next_frame(pt_lines *lines, pt_text_frame *frame, pt_error *err) {
    pt_text_frame_clear(frame);
    frame->graph.is_ligand_file = true;
    pt_line line;
    if (!skip_heading(lines, &line, frame, err)) return err->status;
    PT_TRY(strstr(line.text, "V3000") ? read_v3000(lines, frame, err) : read_v2000(lines, line, frame, err));
    for (bool ended = false; !ended && pt_lines_next(lines, &line, err);) {
        ended = !strncmp(line.text, "$$$$", 4);
        if (strstr(line.text, "999 V2000") || strstr(line.text, "999 V3000"))
            return pt_fail(err, PT_EDATA,
                           "%s: line %lld starts another molecule; put a line of $$$$ before its heading", lines->path,
                           (long long)line.position.number);
    }
    pt_listed_hash_names(frame);
    return err->status;
}

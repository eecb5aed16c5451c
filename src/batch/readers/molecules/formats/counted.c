/* What GRO and XYZ files share. chemfiles would fail on a whole file if its last frame is cut. */
#include "batch/readers/molecules/formats/counted.h"

#include <string.h>

bool pt_next_with_text(pt_lines *lines, pt_line *line, pt_error *err) {
    while (pt_lines_next(lines, line, err))
        if (pt_span_of(line).length > 0) return true;
    return false;
}

bool pt_next_in_frame(pt_lines *lines, pt_line *line, pt_text_frame *frame, pt_error *err) {
    frame->cut = frame->cut || err->status || !pt_lines_next(lines, line, err);
    return !frame->cut;
}

pt_status pt_read_atom_count(const pt_lines *lines, const pt_line *line, pt_text_frame *frame, pt_error *err) {
    if (pt_span_integer(pt_span_of(line), &frame->atoms) && frame->atoms > 0) return PT_OK;
    return pt_fail(err, PT_EDATA, "%s: line %lld should give a frame's count of atoms, but is \"%.40s\"", lines->path,
                   (long long)line->position.number, line->text);
}

static size_t decimals_of(pt_span number) {
    const char *point = memchr(number.text, '.', number.length);
    return point ? number.text + number.length - point - 1 : 0;
}

bool pt_numbers_look_cut(pt_span line, int words) {
    pt_span word = {0};
    size_t decimals[3] = {0};
    for (int i = 0; i < words; i++) {
        word = pt_span_word(&line);
        decimals[0] = decimals[1], decimals[1] = decimals[2], decimals[2] = decimals_of(word);
    }
    return word.length == 0 || (decimals[0] == decimals[1] && decimals[1] >= 3 && decimals[2] < decimals[1]);
}

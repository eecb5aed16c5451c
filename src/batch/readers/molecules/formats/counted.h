/* What GRO and XYZ files share: each frame gives its count of atoms, and then has a line for each. */
#pragma once

#include "batch/readers/molecules/formats/text.h"

/* Gets the next line that is not blank. */
bool pt_next_with_text(pt_lines *lines, pt_line *line, pt_error *err);

/* Gets a line that the frame must have, or else marks the frame as cut. */
bool pt_next_in_frame(pt_lines *lines, pt_line *line, pt_text_frame *frame, pt_error *err);

pt_status pt_read_atom_count(const pt_lines *lines, const pt_line *line, pt_text_frame *frame, pt_error *err);

/* For a line without a line end: whether it lacks some of its `words` words, or some of the digits that a program
 * printed in the two numbers before the last. */
bool pt_numbers_look_cut(pt_span line, int words);

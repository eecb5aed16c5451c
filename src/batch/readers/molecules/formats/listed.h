/* What the text formats share whose frames are parsed as they are cut from the file, into a list of atoms. */
#pragma once

#include "batch/readers/molecules/formats/counted.h"

/* Adds a blank atom, which lasts until the next is added. NULL on failure. */
pt_listed_atom *pt_listed_add(pt_text_frame *frame, const char *path, pt_error *err);

/* By their ids, for qsort(). */
int pt_listed_compare(const void *a, const void *b);

/* Bonds the atoms with two ids. The list must be in the order of its ids. Returns whether both are there. */
bool pt_listed_bond(pt_text_frame *frame, pt_span a, pt_span b, pt_error *err);

/* Ends a frame that has names. */
void pt_listed_hash_names(pt_text_frame *frame);

/* Takes `count` numbers off the front of `rest`, and returns whether they were all there. */
bool pt_span_reals(pt_span *rest, int count, double *values);

/* Takes `words` off the front of `rest` if it starts with them, in any letter case. */
bool pt_span_skip(pt_span *rest, const char *words);

/* Refuses a line that is not what was `expected`, unless the file's end has cut it: that marks the frame as cut. */
pt_status pt_fail_at_line(const pt_lines *lines, const pt_line *line, const char *expected, pt_text_frame *frame,
                          pt_error *err);

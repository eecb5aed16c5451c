/* The search for one matrix's neighbours, as its two kinds share it. */
#pragma once

#include "core/analysis/exact/candidates.h"

typedef struct {
    const pt_context *context;
    const pt_matrix *matrix;
    pt_selector selector;
    pt_pass pass; /* all rows against all columns */
} pt_search;

typedef struct {
    char text[64];
} pt_search_path;

/* "/neighbors/MATRIX/NAME", and the same under PT_STATE. The text lives until the end of the calling expression. */
pt_search_path pt_search_result(const pt_search *search, const char *name);
pt_search_path pt_search_state(const pt_search *search, const char *name);

/* The bytes of one neighbour in the result. */
size_t pt_search_entry_bytes(const pt_search *search);

/* Takes over the two arrays, which have `shape`'s axes and the job's precision, even when it fails. */
pt_status pt_search_record(const pt_search *search, pt_array shape, int64_t *index, void *distance, pt_error *err);

/* Collective. */
pt_status pt_search_nearest(pt_search *search, pt_error *err);
pt_status pt_search_within(pt_search *search, pt_error *err);

/* What a result says about each of its items, as numbers to draw. */
#pragma once

#include "batch/store/reader.h"

enum { PT_ANY_ROWS = -1 };

/* A numeric dataset of `rows` rows and `columns` columns (a vector has one), or NULL if there is none such. */
const pt_array *pt_datasets_numbers(const pt_datasets *datasets, const char *path, int64_t rows, int64_t columns);

/* When each frame of an RMSD job was: its time if every frame has one, and else its number in its trajectory. */
typedef struct {
    const pt_array *frames; /* NULL: the items are no frames */
    const pt_array *time;   /* NULL: frame numbers are used */
    double unit_ps;
    const char *label; /* "time (ns)", "frame" */
} pt_timeline;

/* Adds the datasets that it needs to `datasets`, which must not change while the timeline is in use. */
pt_status pt_timeline_read(const pt_result_file *file, pt_datasets *datasets, pt_timeline *timeline, pt_error *err);
int64_t pt_timeline_count(const pt_timeline *timeline);
double pt_timeline_moment(const pt_timeline *timeline, int64_t item);
double pt_timeline_trajectory(const pt_timeline *timeline, int64_t item);

/* The slices and lists that a job holds. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* A Python slice. */
typedef struct {
    int64_t start, stop, step; /* step is never 0 */
    bool has_start, has_stop;
} pt_slice;

/* The slice applied to `length` things: they are first, first + step, …, and there are `count` of them. */
typedef struct {
    int64_t first, step, count;
} pt_range;

bool pt_slice_parse(const char *text, pt_slice *slice); /* "1:", "::2", "-10:" */
pt_range pt_slice_apply(pt_slice slice, int64_t length);

typedef struct {
    const char **values;
    size_t count;
} pt_strings;

typedef struct {
    int64_t *values;
    size_t count;
} pt_integers;

typedef struct {
    double *values;
    size_t count;
} pt_reals;

/* The largest classes among a vector's elements, each of which gets a colour of its own. */
#pragma once

#include "batch/cli/plot/palette.h"
#include "core/base/array.h"

typedef struct {
    const pt_array *values;
    int64_t distinct;                     /* values in all */
    int count;                            /* of the largest */
    int64_t examples[PT_CATEGORY_COLORS]; /* an element of each, in the order of their values */
} pt_categories;

/* Of equally large classes, those with the lower values are taken. */
pt_status pt_categories_find(const pt_array *values, pt_categories *categories, pt_error *err);

/* The category of element i of a vector of the same type, or `count` if it has none. */
int pt_categories_match(const pt_categories *categories, const pt_array *values, int64_t i);

void pt_categories_name(const pt_categories *categories, int category, char *name, size_t bytes);

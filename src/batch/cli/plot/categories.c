/* The largest classes among a vector's elements. */
#include "batch/cli/plot/categories.h"

#include "core/base/memory.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

/* Adds a class at the end, if need be in exchange for the last of the smallest. */
static void offer(pt_categories *categories, int64_t *sizes, int64_t example, int64_t size) {
    categories->distinct++;
    if (categories->count == PT_CATEGORY_COLORS) {
        int least = 0;
        for (int c = 1; c < categories->count; c++)
            if (sizes[c] <= sizes[least]) least = c;
        if (size <= sizes[least]) return;
        categories->count--;
        for (int c = least; c < categories->count; c++)
            categories->examples[c] = categories->examples[c + 1], sizes[c] = sizes[c + 1];
    }
    categories->examples[categories->count] = example;
    sizes[categories->count++] = size;
}

pt_status pt_categories_find(const pt_array *values, pt_categories *categories, pt_error *err) {
    *categories = (pt_categories){.values = values};
    const int64_t count = values->shape[0];
    int64_t *sorted = pt_alloc(count, sizeof *sorted, err), sizes[PT_CATEGORY_COLORS] = {0};
    if (!sorted) return PT_ENOMEM;
    pt_array_order(values, sorted);
    for (int64_t first = 0, end = 0; first < count; first = end) {
        while (end < count && pt_array_compare(values, sorted[first], values, sorted[end]) == 0) end++;
        offer(categories, sizes, sorted[first], end - first);
    }
    free(sorted);
    return PT_OK;
}

int pt_categories_match(const pt_categories *categories, const pt_array *values, int64_t i) {
    int c = 0;
    while (c < categories->count && pt_array_compare(categories->values, categories->examples[c], values, i) != 0) c++;
    return c;
}

void pt_categories_name(const pt_categories *categories, int category, char *name, size_t bytes) {
    const pt_array *values = categories->values;
    const int64_t i = categories->examples[category];
    if (values->type == PT_STRING)
        snprintf(name, bytes, "%s", ((char **)values->data)[i]);
    else if (values->type == PT_INT64)
        snprintf(name, bytes, "%" PRId64, ((int64_t *)values->data)[i]);
    else
        snprintf(name, bytes, values->type == PT_FLOAT32 ? "%g" : "%.15g", pt_array_number(values, i));
}

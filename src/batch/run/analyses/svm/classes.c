/* The different values in a list of labels. */
#include "batch/run/analyses/svm/classes.h"

#include "core/base/memory.h"

#include <stdlib.h>
#include <string.h>

static int compare(const pt_array *classes, int64_t c, const pt_array *labels, int64_t i) {
    if (labels->type == PT_STRING) return strcmp(((char **)classes->data)[c], ((char **)labels->data)[i]);
    return pt_array_compare(classes, c, labels, i);
}

/* The first class that is not below the label. */
static int64_t find_place(const pt_array *classes, const pt_array *labels, int64_t i) {
    int64_t low = 0;
    for (int64_t high = classes->shape[0]; low < high;) {
        const int64_t middle = (low + high) / 2;
        if (compare(classes, middle, labels, i) < 0)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

int64_t pt_class_number(const pt_array *classes, const pt_array *labels, int64_t i) {
    const int64_t place = find_place(classes, labels, i), count = classes->shape[0];
    return place < count && !compare(classes, place, labels, i) ? place : count;
}

pt_array pt_classes_of(const pt_array *labels, int64_t most, pt_error *err) {
    const size_t bytes = pt_type_bytes(labels->type);
    char *values = pt_alloc(most + 1, bytes, err);
    pt_array found = pt_vector_of(labels->type, 0, values), classes = {0}; /* `found` borrows its strings */
    int64_t *count = &found.shape[0];
    for (int64_t i = 0; values && i < labels->shape[0] && *count <= most; i++) {
        if (pt_class_number(&found, labels, i) < *count) continue;
        const int64_t place = find_place(&found, labels, i);
        memmove(values + (place + 1) * bytes, values + place * bytes, ((*count)++ - place) * bytes);
        memcpy(values + place * bytes, (char *)labels->data + i * bytes, bytes);
    }
    if (values && *count <= most) pt_array_copy(&found, &classes, err);
    free(values);
    return classes;
}

pt_array pt_class_numbers(const pt_array *classes, const pt_array *labels, pt_error *err) {
    const pt_array numbers = pt_array_create(PT_FLOAT64, labels->shape[0], 0, err);
    for (int64_t i = 0; numbers.data && i < labels->shape[0]; i++)
        ((double *)numbers.data)[i] = (double)pt_class_number(classes, labels, i);
    return numbers;
}

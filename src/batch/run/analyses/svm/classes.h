/* The different values in a list of labels, in the order of numpy.unique: numbers by value, and text by code point. */
#pragma once

#include "core/base/array.h"

/* The caller frees them. They have no data on failure, or if there are more than `most`. */
pt_array pt_classes_of(const pt_array *labels, int64_t most, pt_error *err);

/* The number of the class that element i of `labels` is in, or the count of classes if it is in none. Both arrays have
 * the same type. */
int64_t pt_class_number(const pt_array *classes, const pt_array *labels, int64_t i);

/* That for every label, as PT_FLOAT64. The caller frees them. */
pt_array pt_class_numbers(const pt_array *classes, const pt_array *labels, pt_error *err);

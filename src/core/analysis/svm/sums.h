/* A list of sums of kernel rows, which is built on the host and then added up on the device. */
#pragma once

#include "kernels/svm.h"

/* Start it as {device, the rows' type}. */
typedef struct {
    pt_device *device;
    pt_type type;
    pt_svm_term *terms;
    pt_svm_sum *sums;
    size_t term_count, term_capacity, sum_count, sum_capacity;
    pt_buffer uploaded_terms, uploaded_sums;
} pt_sums;

/* Room for `count` more terms, from terms[term_count] on. */
pt_status pt_sums_reserve(pt_sums *list, int64_t count, pt_error *err);

/* A sum of no terms or no columns is dropped. */
pt_status pt_sums_append(pt_sums *list, pt_svm_sum sum, pt_error *err);

/* Whether it is long enough to keep a device busy. */
static inline bool pt_sums_is_long(const pt_sums *list) { return list->term_count + 4 * list->sum_count >= 1 << 17; }

/* Queues the sums, and empties the list. */
pt_status pt_sums_flush(pt_sums *list, pt_error *err);
void pt_sums_free(pt_sums *list);

/* An array as the device can read it: itself on a CPU, and else a copy in the buffer. NULL on failure. */
void *pt_to_device(pt_device *device, pt_buffer *buffer, const void *array, size_t bytes, pt_error *err);

/* Brings back what the device has made of that array, and waits. */
pt_status pt_from_device(pt_device *device, void *array, const void *on_device, size_t bytes, pt_error *err);

/* The labels of a matrix's rows, as the numbers that LIBSVM takes. */
#pragma once

#include "batch/store/reader.h"

#include <stdio.h>

typedef struct {
    pt_datasets datasets;
    const pt_array *own; /* NULL if the rows have none; each is then 0 */
    /* String labels: those of the training and the test items together, sorted, so that both exports agree. */
    const char **classes;
    size_t class_count;
} pt_export_labels;

/* On failure too, free the labels. */
pt_status pt_export_labels_read(const pt_result_file *file, const pt_stored *stored, pt_export_labels *labels,
                                pt_error *err);

/* The same for a model's classes, which must outlive the labels. */
pt_status pt_export_labels_of_classes(const pt_result_file *file, const pt_array *classes, pt_export_labels *labels,
                                      pt_error *err);
void pt_export_labels_free(pt_export_labels *labels);

/* Writes at most PT_MOST_REAL_BYTES, and returns their end. */
char *pt_put_label(char *to, const pt_export_labels *labels, int64_t row);

/* Which number stands for which string, one a line. */
void pt_export_labels_print(const pt_export_labels *labels, FILE *out);

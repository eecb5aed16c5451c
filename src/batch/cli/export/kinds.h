/* The kinds of thing that `export` writes. Each has a row in the table of export.c. */
#pragma once

#include "batch/cli/command.h"
#include "batch/store/reader.h"

typedef struct {
    const pt_result_file *file; /* open and complete */
    const char *what, *out;
    const pt_arguments *arguments; /* with no option that does not apply */
} pt_export_request;

typedef pt_status pt_export_fn(const pt_export_request *request, pt_error *err);

pt_export_fn pt_export_model;                                                          /* svm_model.c */
pt_export_fn pt_export_predictions, pt_export_search;                                  /* svm_tables.c */
pt_export_fn pt_export_matrix;                                                         /* matrix.c */
pt_export_fn pt_export_neighbors, pt_export_clusters, pt_export_map, pt_export_series; /* tables.c */
pt_export_fn pt_export_populations;                                                    /* populations.c */
pt_export_fn pt_export_centers, pt_export_medoids, pt_export_members;                  /* structures.c */

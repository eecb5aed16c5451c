/* The two kinds of plot. Each reads what it needs from a complete result, and draws it on a new figure. */
#pragma once

#include "batch/cli/plot/figure.h"
#include "batch/store/reader.h"

typedef struct {
    const pt_result_file *file;
    const char *name;     /* for the title */
    const char *color_by; /* for a map; NULL for the default */
    bool test_items;      /* for a map */
} pt_plot_request;

pt_status pt_plot_matrix(const pt_plot_request *request, const char *matrix, cairo_t *figure, pt_error *err);
pt_status pt_plot_map(const pt_plot_request *request, cairo_t *figure, pt_error *err);

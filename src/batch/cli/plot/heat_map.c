/* A matrix as a heat map, or as a time series if it has one column of RMSDs. */
#include "batch/cli/plot/mosaic.h"
#include "batch/cli/plot/plot.h"
#include "batch/cli/plot/series.h"
#include "core/base/memory.h"

#include <cjson/cJSON.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    const char *name, *quantity, *row_noun, *column_noun;
} matrix_kind;

static const matrix_kind kinds[] = {
    {"train", "kernel entry", "training item", "training item"},
    {"test", "kernel entry", "test item", "training item"},
    {"rmsd", "RMSD (Å)", "frame", "frame"},
    {"best_permutation", "best permutation", "frame", "frame"},
};

static void draw_cells(cairo_t *figure, const pt_mosaic *m, double low, double high) {
    for (int y = 0; y < PT_PLOT_SIDE; y++)
        for (int x = 0; x < PT_PLOT_SIDE; x++) {
            const double value = m->cells[y * m->down / PT_PLOT_SIDE * m->across + x * m->across / PT_PLOT_SIDE];
            *pt_figure_pixel(figure, x, y) = pt_color_of_value(value, low, high);
        }
}

static void draw_rulers(cairo_t *figure, pt_ruler_side rows, pt_ruler_side columns) {
    const pt_ruler down = pt_ruler_of(rows), across = pt_ruler_of(columns);
    for (int i = 0; i < down.seam_count; i++)
        pt_figure_box(figure, PT_PLOT_LEFT, PT_PLOT_TOP + down.seams[i] * PT_PLOT_SIDE - 1, PT_PLOT_SIDE, 2, PT_WHITE);
    for (int i = 0; i < across.seam_count; i++)
        pt_figure_box(figure, PT_PLOT_LEFT + across.seams[i] * PT_PLOT_SIDE - 1, PT_PLOT_TOP, 2, PT_PLOT_SIDE,
                      PT_WHITE);
    pt_figure_axes(figure, &across.axis, &down.axis);
}

/* What the result knows about the matrix that is asked for. */
typedef struct {
    const matrix_kind *kind;
    const pt_stored *stored; /* one of these two */
    const pt_array *preview;
    bool has_reference, holds_distances;
    pt_timeline timeline;
    pt_datasets datasets;
} subject;

static void read_job(subject *s) {
    cJSON *job = cJSON_Parse(pt_datasets_text(&s->datasets, "/@job"));
    const cJSON *reference = cJSON_GetObjectItemCaseSensitive(job, "reference");
    const char *combine = cJSON_GetStringValue(cJSON_GetObjectItemCaseSensitive(job, "combine"));
    s->has_reference = cJSON_IsObject(reference) || cJSON_IsString(reference);
    s->holds_distances = combine && !strcmp(combine, "distance");
    cJSON_Delete(job);
}

static const pt_array *find_preview(const pt_datasets *datasets) {
    const pt_array *preview = pt_datasets_find(datasets, "/preview");
    const bool usable = preview && preview->axes == 2 && pt_array_count(preview) > 0 &&
                        (preview->type == PT_FLOAT32 || preview->type == PT_FLOAT64);
    return usable ? preview : NULL;
}

/* A preview is of the job's first matrix, and answers to that one's name too. */
static pt_status find_subject(const pt_result_file *file, const char *name, subject *s, pt_error *err) {
    const char *const needed[] = {"/@job", "/preview", "/test_columns", "/map/landmarks"};
    for (size_t i = 0; i < PT_COUNT_OF(needed); i++)
        if (pt_result_file_datasets(file, needed[i], &s->datasets, err)) return err->status;
    if (pt_timeline_read(file, &s->datasets, &s->timeline, err)) return err->status;
    read_job(s);
    const pt_array *preview = find_preview(&s->datasets);
    const char *previewed = s->timeline.frames ? "rmsd" : "train";
    if (preview && !strcmp(name, "preview")) name = previewed;

    char choices[128] = "", *end = choices;
    for (const matrix_kind *kind = kinds; kind < kinds + PT_COUNT_OF(kinds); kind++) {
        s->kind = kind;
        s->stored = pt_result_file_find(file, kind->name);
        s->preview = !s->stored && !strcmp(kind->name, previewed) ? preview : NULL;
        if (!s->stored && !s->preview) continue;
        if (!strcmp(kind->name, name)) return PT_OK;
        end = stpcpy(stpcpy(end, ", "), kind->name);
    }
    if (pt_datasets_find(&s->datasets, "/map/landmarks")) stpcpy(end, ", map");
    return pt_fail(err, PT_EUSAGE, "%s has no matrix \"%s\" to plot; ask for one of: %s", file->path, name,
                   *choices ? choices + 2 : "(nothing)");
}

static pt_ruler_side side_of(const subject *s, int64_t count, const char *previewed_items, const char *noun) {
    return (pt_ruler_side){count, s->preview ? pt_datasets_numbers(&s->datasets, previewed_items, count, 1) : NULL,
                           s->timeline.frames ? &s->timeline : NULL, noun};
}

static void draw(const pt_plot_request *request, const subject *s, const pt_mosaic *m, cairo_t *figure) {
    const pt_ruler_side rows = side_of(s, m->rows, "/preview_rows", s->kind->row_noun);
    pt_ruler_side columns = side_of(s, m->columns, "/preview_columns", s->kind->column_noun);
    if (s->has_reference) columns.timeline = NULL, columns.noun = "reference frame";
    if (!strcmp(s->kind->name, "test") && pt_datasets_find(&s->datasets, "/test_columns"))
        columns.noun = "place in test_columns";

    double low, high;
    pt_value_range(m->cells, m->down * m->across, &low, &high);
    draw_cells(figure, m, low, high);
    char detail[128];
    snprintf(detail, sizeof detail, "%s /%s, %" PRId64 " × %" PRId64 "%s", s->preview ? "preview of" : "",
             s->kind->name, m->rows, m->columns, m->down < m->rows || m->across < m->columns ? ", averaged" : "");
    pt_figure_title(figure, request->name, detail);
    draw_rulers(figure, rows, columns);
    pt_figure_color_bar(figure, s->holds_distances ? "distance" : s->kind->quantity, low, high);
}

static pt_status plot_heat_map(const pt_plot_request *request, const subject *s, cairo_t *figure, pt_error *err) {
    pt_mosaic m = {0};
    if (!(s->stored ? pt_mosaic_of_stored(request->file, s->stored, &m, err) : pt_mosaic_of_array(s->preview, &m, err)))
        draw(request, s, &m, figure);
    free(m.cells);
    return err->status;
}

static pt_status plot_series(const pt_plot_request *request, const subject *s, cairo_t *figure, pt_error *err) {
    const int64_t count = s->stored ? s->stored->rows : s->preview->shape[0];
    double *values = pt_alloc(count, sizeof *values, err);
    if (!values) return PT_ENOMEM;
    for (int64_t i = 0; s->preview && i < count; i++) values[i] = pt_array_number(s->preview, i);
    if (s->preview || !pt_result_file_read(request->file, s->stored, 0, count, PT_FLOAT64, values, err)) {
        char detail[96];
        snprintf(detail, sizeof detail, "%s /rmsd, %" PRId64 " frames", s->preview ? "preview of" : "", count);
        pt_figure_title(figure, request->name, detail);
        pt_series_draw(figure, values, side_of(s, count, "/preview_rows", s->kind->row_noun), s->kind->quantity);
    }
    free(values);
    return err->status;
}

static bool is_series(const subject *s) {
    return s->has_reference && !strcmp(s->kind->name, "rmsd") &&
           (s->stored ? s->stored->columns : s->preview->shape[1]) == 1;
}

pt_status pt_plot_matrix(const pt_plot_request *request, const char *matrix, cairo_t *figure, pt_error *err) {
    subject s = {0};
    if (!find_subject(request->file, matrix, &s, err))
        (is_series(&s) ? plot_series : plot_heat_map)(request, &s, figure, err);
    pt_datasets_free(&s.datasets);
    return err->status;
}

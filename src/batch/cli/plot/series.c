/* A matrix of one column as a line. Where a pixel's width holds several rows, the line follows their mean, and a pale
 * band behind it shows their range, so that no spike is lost. */
#include "batch/cli/plot/series.h"

#include "core/base/sizes.h"

#include <math.h>

typedef struct {
    double least, mean, most;
} summary;

static summary summarize(const double *values, int64_t first, int64_t end) {
    summary s = {INFINITY, 0, -INFINITY};
    for (int64_t i = first; i < end; i++)
        s = (summary){fmin(s.least, values[i]), s.mean + values[i] / (double)(end - first), fmax(s.most, values[i])};
    return s;
}

/* The axis runs from 0 to `top`. */
static double height_of(double value, double top) { return PT_PLOT_TOP + PT_PLOT_SIDE * (1 - value / top); }

static void draw_band(cairo_t *figure, const double *values, int64_t count, double top) {
    const pt_color pale = pt_color_mix(PT_WHITE, pt_color_of_category(0), 0.3);
    for (int64_t x = 0; x < PT_PLOT_SIDE; x++) {
        const summary s = summarize(values, x * count / PT_PLOT_SIDE, (x + 1) * count / PT_PLOT_SIDE);
        const double y = height_of(s.most, top);
        pt_figure_box(figure, (double)(PT_PLOT_LEFT + x), y, 1, height_of(s.least, top) - y, pale);
    }
}

/* The rows from `first` to `end` − 1 of `count`. The line's round ends make a dot of a single row. */
static void draw_line(cairo_t *figure, const double *values, int64_t first, int64_t end, int64_t count, double top) {
    const int64_t run = pt_ceil_div(count, PT_PLOT_SIDE);
    for (int64_t i = first; i < end; i += run) {
        const int64_t next = pt_min(i + run, end);
        const double x = PT_PLOT_LEFT + PT_PLOT_SIDE * (double)(i + next) / (double)(2 * count);
        const double y = height_of(summarize(values, i, next).mean, top);
        if (i == first) cairo_move_to(figure, x, y);
        cairo_line_to(figure, x, y);
    }
    pt_cairo_set_color(figure, pt_color_of_category(0));
    cairo_set_line_width(figure, 2.5);
    cairo_set_line_cap(figure, CAIRO_LINE_CAP_ROUND);
    cairo_set_line_join(figure, CAIRO_LINE_JOIN_ROUND);
    cairo_stroke(figure);
}

void pt_series_draw(cairo_t *figure, const double *values, pt_ruler_side rows, const char *quantity) {
    double low, high;
    pt_value_range(values, rows.count, &low, &high);
    const double top = 1.05 * high;
    const pt_ruler across = pt_ruler_of(rows);
    if (rows.count > PT_PLOT_SIDE) draw_band(figure, values, rows.count, top);
    for (int64_t i = 0, first = 0, end; i <= across.seam_count; i++, first = end) {
        end = i < across.seam_count ? llround(across.seams[i] * (double)rows.count) : rows.count;
        draw_line(figure, values, first, end, rows.count, top);
    }
    for (int i = 0; i < across.seam_count; i++)
        pt_figure_box(figure, PT_PLOT_LEFT + across.seams[i] * PT_PLOT_SIDE, PT_PLOT_TOP, 1, PT_PLOT_SIDE, PT_FAINT);
    const pt_axis down = pt_axis_linear(quantity, top, 0);
    pt_figure_axes(figure, &across.axis, &down);
}

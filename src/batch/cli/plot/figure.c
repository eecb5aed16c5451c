/* The picture that both kinds of plot are drawn on. */
#include "batch/cli/plot/figure.h"

#include <errno.h>
#include <fontconfig/fontconfig.h>
#include <math.h>
#include <string.h>

enum { TICK_LENGTH = 6, LINE_HEIGHT = 20, BAR_WIDTH = 24, BOTTOM = PT_PLOT_TOP + PT_PLOT_SIDE };

static const pt_text_style label_style = {.size = 17, .anchor = 0.5},
                           upright_label_style = {.size = 17, .anchor = 0.5, .upright = true};

pt_status pt_figure_create(int key_room, cairo_t **figure, pt_error *err) {
    const int width = PT_KEY_LEFT + key_room;
    cairo_surface_t *surface = cairo_image_surface_create(CAIRO_FORMAT_RGB24, width, PT_FIGURE_HEIGHT);
    *figure = cairo_create(surface);
    pt_figure_box(*figure, 0, 0, width, PT_FIGURE_HEIGHT, PT_WHITE);
    cairo_surface_flush(surface);
    cairo_surface_destroy(surface);
    return cairo_status(*figure) ? pt_fail(err, PT_ENOMEM, "out of memory for the picture") : PT_OK;
}

/* The libraries' font caches go too, or a leak checker reports them. */
void pt_figure_destroy(cairo_t *figure) {
    cairo_destroy(figure);
    cairo_debug_reset_static_data();
    FcFini();
}

static cairo_status_t write_bytes(void *stream, const unsigned char *data, unsigned int bytes) {
    return fwrite(data, 1, bytes, stream) == bytes ? CAIRO_STATUS_SUCCESS : CAIRO_STATUS_WRITE_ERROR;
}

pt_status pt_figure_write(cairo_t *figure, FILE *stream, const char *path, pt_error *err) {
    cairo_status_t status = cairo_status(figure);
    if (!status) status = cairo_surface_write_to_png_stream(cairo_get_target(figure), write_bytes, stream);
    if (!status) return PT_OK;
    return pt_fail(err, PT_EIO, "%s: cannot write the picture: %s", path,
                   status == CAIRO_STATUS_WRITE_ERROR ? strerror(errno) : cairo_status_to_string(status));
}

pt_color *pt_figure_pixel(cairo_t *figure, int x, int y) {
    cairo_surface_t *surface = cairo_get_target(figure);
    unsigned char *row =
        cairo_image_surface_get_data(surface) + (PT_PLOT_TOP + y) * cairo_image_surface_get_stride(surface);
    return (pt_color *)row + PT_PLOT_LEFT + x;
}

void pt_figure_box(cairo_t *figure, double x, double y, double width, double height, pt_color color) {
    pt_cairo_set_color(figure, color);
    cairo_rectangle(figure, round(x), round(y), width, height);
    cairo_fill(figure);
}

/* Just outside the rectangle. */
static void outline(cairo_t *figure, double x, double y, double width, double height) {
    pt_cairo_set_color(figure, PT_INK);
    cairo_set_line_width(figure, 1);
    cairo_rectangle(figure, x - 0.5, y - 0.5, width + 1, height + 1);
    cairo_stroke(figure);
}

void pt_figure_title(cairo_t *figure, const char *title, const char *detail) {
    cairo_surface_mark_dirty(cairo_get_target(figure));
    outline(figure, PT_PLOT_LEFT, PT_PLOT_TOP, PT_PLOT_SIDE, PT_PLOT_SIDE);
    const pt_text_style bold = {.size = 19, .bold = true, .most_width = PT_PLOT_SIDE * 0.45};
    pt_text_draw(figure, PT_PLOT_LEFT, PT_PLOT_TOP - 26, bold, title);
    pt_text_draw(figure, PT_PLOT_LEFT + PT_PLOT_SIDE, PT_PLOT_TOP - 25, (pt_text_style){.anchor = 1}, detail);
}

double pt_tick_step(double span) {
    const double power = pow(10, floor(log10(span / 10))), least = span / 10 / power;
    return power * (least <= 1 ? 1 : least <= 2 ? 2 : least <= 5 ? 5 : 10);
}

pt_axis pt_axis_linear(const char *label, double first, double last) {
    pt_axis axis = {.label = label};
    const double step = copysign(pt_tick_step(fabs(last - first)), last - first), start = ceil(first / step - 1e-9);
    for (; axis.count < PT_MOST_TICKS; axis.count++) {
        const double value = (start + axis.count) * step, place = (value - first) / (last - first);
        if (!(place <= 1 + 1e-9)) break;
        axis.ticks[axis.count] = (pt_tick){place, value};
    }
    return axis;
}

typedef struct {
    char text[32];
} numeral;

/* Adding 0 turns −0 into 0. */
static numeral numeral_of(double value) {
    numeral shown;
    snprintf(shown.text, sizeof shown.text, "%.8g", value + 0.0);
    return shown;
}

static void draw_ticks_below(cairo_t *figure, const pt_axis *axis) {
    const pt_text_style centered = {.anchor = 0.5};
    double free_from = 0;
    for (int i = 0; i < axis->count; i++) {
        const numeral number = numeral_of(axis->ticks[i].value);
        const double x = PT_PLOT_LEFT + axis->ticks[i].place * PT_PLOT_SIDE;
        const double reach = pt_text_width(figure, centered, number.text) / 2 + 4;
        if (x - reach < free_from) continue;
        free_from = x + reach;
        pt_figure_box(figure, x - 0.5, BOTTOM, 1, TICK_LENGTH, PT_INK);
        pt_text_draw(figure, x, BOTTOM + LINE_HEIGHT, centered, number.text);
    }
}

/* From the edge at `x`, to the left (side −1) or to the right (+1). Returns the middle of a line beyond the numbers. */
static double draw_ticks_beside(cairo_t *figure, const pt_axis *axis, double x, int side) {
    const pt_text_style aligned = {.anchor = side < 0};
    double free_from = 0, widest = 0;
    for (int i = 0; i < axis->count; i++) {
        const numeral number = numeral_of(axis->ticks[i].value);
        const double y = PT_PLOT_TOP + axis->ticks[i].place * PT_PLOT_SIDE;
        if (y < free_from) continue;
        free_from = y + LINE_HEIGHT;
        widest = fmax(widest, pt_text_width(figure, aligned, number.text));
        pt_figure_box(figure, side < 0 ? x - TICK_LENGTH : x, y - 0.5, TICK_LENGTH, 1, PT_INK);
        pt_text_draw(figure, x + side * (TICK_LENGTH + 4), y, aligned, number.text);
    }
    const double margin = LINE_HEIGHT / 2.0 + 1, width = cairo_image_surface_get_width(cairo_get_target(figure));
    return fmin(fmax(x + side * (TICK_LENGTH + 4 + widest + LINE_HEIGHT), margin), width - margin);
}

void pt_figure_axes(cairo_t *figure, const pt_axis *across, const pt_axis *down) {
    draw_ticks_below(figure, across);
    pt_text_draw(figure, PT_PLOT_LEFT + PT_PLOT_SIDE / 2.0, BOTTOM + 2.3 * LINE_HEIGHT, label_style, across->label);
    const double x = draw_ticks_beside(figure, down, PT_PLOT_LEFT, -1);
    pt_text_draw(figure, x, PT_PLOT_TOP + PT_PLOT_SIDE / 2.0, upright_label_style, down->label);
}

void pt_figure_color_bar(cairo_t *figure, const char *label, double low, double high) {
    for (int y = 0; y < PT_PLOT_SIDE; y++)
        pt_figure_box(figure, PT_KEY_LEFT, PT_PLOT_TOP + y, BAR_WIDTH, 1, pt_color_of_value(y, PT_PLOT_SIDE - 1, 0));
    outline(figure, PT_KEY_LEFT, PT_PLOT_TOP, BAR_WIDTH, PT_PLOT_SIDE);
    const pt_axis axis = pt_axis_linear(label, high, low);
    const double x = draw_ticks_beside(figure, &axis, PT_KEY_LEFT + BAR_WIDTH, 1);
    pt_text_draw(figure, x, PT_PLOT_TOP + PT_PLOT_SIDE / 2.0, upright_label_style, label);
}

void pt_value_range(const double *values, int64_t count, double *low, double *high) {
    *low = INFINITY, *high = -INFINITY;
    for (int64_t i = 0; i < count; i++)
        if (isfinite(values[i])) *low = fmin(*low, values[i]), *high = fmax(*high, values[i]);
    if (*low > *high) *low = *high = 0;
    if (*high - *low <= 1e-7 * fabs(*high)) *high += *high != 0 ? fabs(*high) : 1;
}

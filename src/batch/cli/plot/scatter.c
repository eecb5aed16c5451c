/* A map as a scatter plot.
 *
 * A pixel takes the colour of the last point drawn on it, and the order is scrambled, so that where classes overlap
 * each shows in proportion and no blend looks like a third. How strong the colour is tells how many points lie there,
 * so that a million still have a shape. */
#include "batch/cli/plot/coloring.h"
#include "batch/cli/plot/item_datasets.h"
#include "core/base/memory.h"
#include "core/base/random.h"
#include "core/base/sizes.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

enum { PIXELS = PT_PLOT_SIDE * PT_PLOT_SIDE };

typedef struct {
    double x, y;
} position;

/* The part of the plane that the square shows, with one scale for both directions. */
typedef struct {
    double left, top, side;
} window;

typedef struct {
    position least, most;
} extent;

static position place_of(const pt_array *xy, int64_t i) {
    return (position){pt_array_number(xy, 2 * i), pt_array_number(xy, 2 * i + 1)};
}

/* False if a place is not finite. */
static bool extend(extent *e, const pt_array *xy) {
    for (int64_t i = 0; i < xy->shape[0]; i++) {
        const position p = place_of(xy, i);
        if (!isfinite(4 * p.x) || !isfinite(4 * p.y)) return false;
        *e = (extent){{fmin(e->least.x, p.x), fmin(e->least.y, p.y)}, {fmax(e->most.x, p.x), fmax(e->most.y, p.y)}};
    }
    return true;
}

static window window_around(extent e) {
    const double span = fmax(e.most.x - e.least.x, e.most.y - e.least.y), side = span > 0 ? 1.06 * span : 1;
    return (window){(e.least.x + e.most.x - side) / 2, (e.least.y + e.most.y + side) / 2, side};
}

static position pixel_of(window w, const pt_array *xy, int64_t i) {
    const position p = place_of(xy, i);
    return (position){fmin((p.x - w.left) / w.side * PT_PLOT_SIDE, PT_PLOT_SIDE - 1),
                      fmin((w.top - p.y) / w.side * PT_PLOT_SIDE, PT_PLOT_SIDE - 1)};
}

typedef struct {
    float density; /* how many points cover the pixel */
    pt_color color;
} ink;

static void stamp(ink *layer, position center, double radius, pt_color color) {
    const int64_t left = pt_max(0, lrint(center.x - radius - 1)), top = pt_max(0, lrint(center.y - radius - 1));
    for (int64_t y = top; (double)y < center.y + radius && y < PT_PLOT_SIDE; y++)
        for (int64_t x = left; (double)x < center.x + radius && x < PT_PLOT_SIDE; x++) {
            const double dx = (double)x + 0.5 - center.x, dy = (double)y + 0.5 - center.y;
            const double cover = fmin(radius + 0.5 - sqrt(dx * dx + dy * dy), 1);
            if (cover <= 0) continue;
            ink *pixel = &layer[y * PT_PLOT_SIDE + x];
            if (cover >= fmin(0.5, pixel->density)) pixel->color = color;
            pixel->density += (float)cover;
        }
}

/* A lone point has the strength `faintest`, and the most crowded pixels 1, with a logarithmic scale between. */
static void blend_onto(cairo_t *figure, const ink *layer, double faintest) {
    double crowding = 0, total = 0;
    for (int i = 0; i < PIXELS; i++) crowding += layer[i].density * layer[i].density, total += layer[i].density;
    const double crowded = fmax(2, crowding / total); /* the density around a typical point */
    for (int i = 0; i < PIXELS; i++) {
        const double density = layer[i].density;
        const double strength =
            density < 1 ? density * faintest : faintest + (1 - faintest) * fmin(1, log(density) / log(crowded));
        pt_color *pixel = pt_figure_pixel(figure, i % PT_PLOT_SIDE, i / PT_PLOT_SIDE);
        *pixel = pt_color_mix(*pixel, layer[i].color, strength);
    }
}

/* With no colours, all are faint. */
static void draw_points(cairo_t *figure, window w, const pt_array *xy, const pt_color *colors, pt_error *err) {
    const int64_t count = xy->shape[0];
    ink *layer = pt_alloc(PIXELS, sizeof *layer, err);
    int64_t *order = pt_alloc(count, sizeof *order, err);
    if (layer && order) {
        pt_random random = {0};
        for (int64_t i = 0; i < count; i++) {
            const int64_t j = pt_random_below(&random, i + 1);
            order[i] = order[j];
            order[j] = i;
        }
        /* Dots shrink and pale as there come to be more of them than the square has room for. */
        const double radius = fmin(fmax(42 / cbrt((double)count), 0.9), 5);
        for (int64_t i = 0; i < count; i++)
            stamp(layer, pixel_of(w, xy, order[i]), radius, colors ? colors[order[i]] : PT_FAINT);
        blend_onto(figure, layer, fmin(fmax(radius / 2.5, 0.5), 1));
    }
    free(layer);
    free(order);
}

/* Where the points of one colour crowd: their mean, then the mean of those near it, in an ever smaller circle. */
static position heart_of(window w, const pt_array *xy, const pt_color *colors, pt_color color) {
    position heart = {0, 0};
    for (int radius = 2 * PT_PLOT_SIDE; radius > PT_PLOT_SIDE / 20; radius = radius * 2 / 3) {
        position sum = {0, 0}, nearest = heart;
        double count = 0, least = INFINITY;
        for (int64_t i = 0; i < xy->shape[0]; i++) {
            if (colors[i] != color) continue;
            const position p = pixel_of(w, xy, i);
            const double squared = (p.x - heart.x) * (p.x - heart.x) + (p.y - heart.y) * (p.y - heart.y);
            if (squared < least) least = squared, nearest = p;
            if (squared < radius * radius) sum.x += p.x, sum.y += p.y, count++;
        }
        heart = count > 0 ? (position){sum.x / count, sum.y / count} : nearest;
    }
    return heart;
}

/* Writes each category's name on it, where there is room, so that colour is not the only clue. */
static void name_categories(cairo_t *figure, window w, const pt_array *xy, const pt_coloring *coloring) {
    enum { LINE = 20 };
    const pt_text_style style = {.anchor = 0.5, .most_width = 140, .bold = true, .halo = true};
    position at[PT_CATEGORY_COLORS];
    double reach[PT_CATEGORY_COLORS];
    for (int c = 0, written = 0; c < coloring->category_count; c++) {
        if (!coloring->categories[c].size) continue;
        const char *name = coloring->categories[c].name;
        const position heart = heart_of(w, xy, coloring->colors, pt_color_of_category(c));
        const double half = reach[written] = pt_text_width(figure, style, name) / 2 + 4;
        const position p = at[written] =
            (position){fmin(fmax(heart.x, half), PT_PLOT_SIDE - half), heart.y - LINE * 0.75};
        bool room = true;
        for (int other = 0; other < written; other++)
            room &= fabs(p.x - at[other].x) > half + reach[other] || fabs(p.y - at[other].y) > LINE;
        if (room) pt_text_draw(figure, PT_PLOT_LEFT + p.x, PT_PLOT_TOP + p.y, style, name);
        written += room;
    }
}

static void draw_frame(cairo_t *figure, const pt_plot_request *request, window w, int64_t count, int64_t behind) {
    char detail[96];
    if (request->test_items)
        snprintf(detail, sizeof detail, "%" PRId64 " test items, over %" PRId64 " in grey", count, behind);
    else
        snprintf(detail, sizeof detail, "map of %" PRId64 " items", count);
    pt_figure_title(figure, request->name, detail);
    const pt_axis across = pt_axis_linear("map x", w.left, w.left + w.side);
    const pt_axis down = pt_axis_linear("map y", w.top, w.top - w.side);
    pt_figure_axes(figure, &across, &down);
}

static pt_status draw(const pt_plot_request *request, const pt_array *training, const pt_array *shown, cairo_t *figure,
                      pt_error *err) {
    extent all = {{INFINITY, INFINITY}, {-INFINITY, -INFINITY}};
    if (!extend(&all, training) || !extend(&all, shown))
        return pt_fail(err, PT_EDATA, "%s: its /map is damaged; run the job that made it again, with --overwrite",
                       request->file->path);
    const window w = window_around(all);
    pt_coloring coloring;
    if (!pt_coloring_read(request, shown->shape[0], &coloring, err)) {
        if (shown != training) draw_points(figure, w, training, NULL, err);
        draw_points(figure, w, shown, coloring.colors, err);
        draw_frame(figure, request, w, shown->shape[0], training->shape[0]);
        name_categories(figure, w, shown, &coloring);
        pt_coloring_draw_key(figure, &coloring);
    }
    free(coloring.colors);
    return err->status;
}

pt_status pt_plot_map(const pt_plot_request *request, cairo_t *figure, pt_error *err) {
    const char *path = request->file->path;
    pt_datasets datasets = {0};
    if (!pt_result_file_datasets(request->file, "/map/", &datasets, err)) {
        const pt_array *training = pt_datasets_numbers(&datasets, "/map/xy", PT_ANY_ROWS, 2);
        const pt_array *tests = pt_datasets_numbers(&datasets, "/map/test_xy", PT_ANY_ROWS, 2);
        if (!training)
            pt_error_set(err, PT_EUSAGE, "%s has no map; add \"map\": {} to its job, and run that again", path);
        else if (request->test_items && !tests)
            pt_error_set(err, PT_EUSAGE, "%s has no test items on its map; leave out --test", path);
        else
            draw(request, training, request->test_items ? tests : training, figure, err);
    }
    pt_datasets_free(&datasets);
    return err->status;
}

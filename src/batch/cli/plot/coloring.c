/* The colour of each point of a map, and the key to those colours. */
#include "batch/cli/plot/coloring.h"

#include "batch/cli/plot/categories.h"
#include "batch/cli/plot/item_datasets.h"
#include "core/base/memory.h"
#include "core/base/sizes.h"
#include "pairtile/clusters.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

static void color_categories(const pt_categories *categories, const pt_array *values, pt_coloring *coloring) {
    coloring->category_count = categories->count;
    for (int c = 0; c < categories->count; c++)
        pt_categories_name(categories, c, coloring->categories[c].name, sizeof coloring->categories[c].name);
    for (int64_t i = 0; i < values->shape[0]; i++) {
        const int c = pt_categories_match(categories, values, i);
        coloring->colors[i] = c < categories->count ? pt_color_of_category(c) : coloring->other_color;
        coloring->categories[c].size++;
    }
}

static void color_own_categories(const pt_array *values, pt_coloring *coloring, pt_error *err) {
    pt_categories categories;
    if (!pt_categories_find(values, &categories, err)) color_categories(&categories, values, coloring);
}

static void color_scale(const double *values, int64_t count, pt_coloring *coloring) {
    pt_value_range(values, count, &coloring->low, &coloring->high);
    for (int64_t i = 0; i < count; i++)
        coloring->colors[i] =
            isfinite(values[i]) ? pt_color_of_value(values[i], coloring->low, coloring->high) : coloring->other_color;
}

/* ---- What items can be coloured by. Each returns false if the result does not have it. ---- */

typedef struct {
    int64_t count;
    const pt_array *labels, *training_labels, *clusters;
    pt_timeline timeline;
    double *numbers; /* work space: one an item */
} item_facts;

/* Test items have the colours that their classes have among the training items. Real labels with many values are
 * quantities, and not the names of classes. */
static bool by_label(const item_facts *facts, pt_coloring *coloring, pt_error *err) {
    const pt_array *labels = facts->labels, *training = facts->training_labels;
    if (!labels) return false;
    coloring->label = "label";
    pt_categories categories;
    if (pt_categories_find(training && training->type == labels->type ? training : labels, &categories, err))
        return true;
    if (categories.distinct > categories.count && (labels->type == PT_FLOAT32 || labels->type == PT_FLOAT64)) {
        for (int64_t i = 0; i < facts->count; i++) facts->numbers[i] = pt_array_number(labels, i);
        color_scale(facts->numbers, facts->count, coloring);
    } else {
        color_categories(&categories, labels, coloring);
    }
    return true;
}

/* Noise takes no category's colour, however much there is. It is faint, so the small clusters are then darker. */
static bool by_cluster(const item_facts *facts, pt_coloring *coloring, pt_error *err) {
    if (!facts->clusters || facts->clusters->type != PT_INT64) return false;
    coloring->label = "cluster";
    const int64_t *labels = facts->clusters->data;
    pt_array clustered = pt_array_create(PT_INT64, facts->count, 0, err);
    clustered.shape[0] = 0;
    for (int64_t i = 0; i < facts->count && clustered.data; i++)
        if (labels[i] != PT_NOISE) ((int64_t *)clustered.data)[clustered.shape[0]++] = labels[i];
    coloring->noise = facts->count - clustered.shape[0];
    if (coloring->noise) coloring->other_color = PT_INK;
    pt_categories categories;
    if (clustered.data && !pt_categories_find(&clustered, &categories, err))
        color_categories(&categories, facts->clusters, coloring);
    coloring->categories[coloring->category_count].size -= coloring->noise;
    for (int64_t i = 0; i < facts->count; i++)
        if (labels[i] == PT_NOISE) coloring->colors[i] = PT_FAINT;
    pt_array_free(&clustered);
    return true;
}

static bool by_time(const item_facts *facts, pt_coloring *coloring, pt_error *err) {
    (void)err;
    if (pt_timeline_count(&facts->timeline) != facts->count) return false;
    coloring->label = facts->timeline.label;
    for (int64_t i = 0; i < facts->count; i++) facts->numbers[i] = pt_timeline_moment(&facts->timeline, i);
    color_scale(facts->numbers, facts->count, coloring);
    return true;
}

static bool by_trajectory(const item_facts *facts, pt_coloring *coloring, pt_error *err) {
    if (pt_timeline_count(&facts->timeline) != facts->count) return false;
    coloring->label = "trajectory";
    for (int64_t i = 0; i < facts->count; i++) facts->numbers[i] = pt_timeline_trajectory(&facts->timeline, i);
    const pt_array trajectories = pt_vector_of(PT_FLOAT64, facts->count, facts->numbers);
    color_own_categories(&trajectories, coloring, err);
    return true;
}

static bool by_nothing(const item_facts *facts, pt_coloring *coloring, pt_error *err) {
    (void)err;
    for (int64_t i = 0; i < facts->count; i++) coloring->colors[i] = pt_color_of_category(0);
    return true;
}

/* The default is the first that the result has. */
static const struct {
    const char *name;
    bool (*apply)(const item_facts *facts, pt_coloring *coloring, pt_error *err);
    const char *needs;
} choices[] = {
    {"label", by_label, "a kernel job with \"labels\" for the items shown"},
    {"cluster", by_cluster, "a job with \"clusters\", which test items are not in"},
    {"time", by_time, "an rmsd job"},
    {"trajectory", by_trajectory, "an rmsd job"},
    {"none", by_nothing, NULL},
};

static pt_status choose(const pt_plot_request *request, const item_facts *facts, pt_coloring *coloring, pt_error *err) {
    const char *asked = request->color_by;
    for (size_t i = 0; i < PT_COUNT_OF(choices); i++) {
        if (asked && strcmp(asked, choices[i].name) != 0) continue;
        if (choices[i].apply(facts, coloring, err)) return err->status;
        if (asked)
            return pt_fail(err, PT_EUSAGE, "%s: --color %s needs the result of %s", request->file->path, asked,
                           choices[i].needs);
    }
    return pt_fail(err, PT_EUSAGE, "--color takes label, cluster, time, trajectory or none, and not \"%s\"", asked);
}

static const pt_array *find_vector(const pt_datasets *datasets, const char *path, int64_t count) {
    const pt_array *array = pt_datasets_find(datasets, path);
    return array && array->axes == 1 && (count == PT_ANY_ROWS || array->shape[0] == count) ? array : NULL;
}

pt_status pt_coloring_read(const pt_plot_request *request, int64_t count, pt_coloring *coloring, pt_error *err) {
    pt_datasets datasets = {0};
    item_facts facts = {.count = count, .numbers = pt_alloc(count, sizeof(double), err)};
    *coloring = (pt_coloring){.colors = pt_alloc(count, sizeof(pt_color), err),
                              .other_color = request->test_items ? PT_INK : PT_FAINT};
    if (!facts.numbers || !coloring->colors || pt_result_file_datasets(request->file, "/labels/", &datasets, err) ||
        pt_result_file_datasets(request->file, "/clusters/label", &datasets, err) ||
        pt_timeline_read(request->file, &datasets, &facts.timeline, err))
        goto done;
    facts.labels = find_vector(&datasets, request->test_items ? "/labels/test" : "/labels/train", count);
    facts.training_labels = find_vector(&datasets, "/labels/train", PT_ANY_ROWS);
    if (!request->test_items) facts.clusters = find_vector(&datasets, "/clusters/label", count);
    choose(request, &facts, coloring, err);
done:
    free(facts.numbers);
    pt_datasets_free(&datasets);
    return err->status;
}

/* ---- The key ---- */

enum { ROW_HEIGHT = 28, SWATCH = 16, KEY_RIGHT = PT_KEY_LEFT + PT_LEGEND_ROOM - 16 };

static void draw_legend_row(cairo_t *figure, int row, pt_color color, const char *name, int64_t size) {
    const double y = PT_PLOT_TOP + (row + 1.4) * ROW_HEIGHT, x = PT_KEY_LEFT + SWATCH + 8;
    const pt_text_style small = {.size = 12, .anchor = 1};
    char items[32];
    snprintf(items, sizeof items, "%" PRId64, size);
    pt_figure_box(figure, PT_KEY_LEFT, y - SWATCH / 2.0, SWATCH, SWATCH, color);
    pt_text_draw(figure, KEY_RIGHT, y + 1, small, items);
    const pt_text_style fitted = {.most_width = KEY_RIGHT - x - pt_text_width(figure, small, items) - 6};
    pt_text_draw(figure, x, y, fitted, name);
}

static void draw_legend(cairo_t *figure, const pt_coloring *coloring) {
    pt_text_draw(figure, PT_KEY_LEFT, PT_PLOT_TOP + 10, (pt_text_style){.bold = true}, coloring->label);
    pt_text_draw(figure, KEY_RIGHT, PT_PLOT_TOP + 11, (pt_text_style){.size = 12, .anchor = 1}, "items");
    for (int c = 0; c < coloring->category_count; c++)
        draw_legend_row(figure, c, pt_color_of_category(c), coloring->categories[c].name, coloring->categories[c].size);
    const int64_t others = coloring->categories[coloring->category_count].size;
    if (others) draw_legend_row(figure, coloring->category_count, coloring->other_color, "others", others);
    if (coloring->noise)
        draw_legend_row(figure, coloring->category_count + (others > 0), PT_FAINT, "noise", coloring->noise);
}

void pt_coloring_draw_key(cairo_t *figure, const pt_coloring *coloring) {
    if (coloring->category_count || coloring->noise)
        draw_legend(figure, coloring);
    else if (coloring->label)
        pt_figure_color_bar(figure, coloring->label, coloring->low, coloring->high);
}

/* The picture that both kinds of plot are drawn on: a square of data, with axes below and to the left of it, a title
 * above, and a colour bar or a legend to the right. Lengths are in pixels. */
#pragma once

#include "batch/cli/plot/text.h"
#include "core/base/error.h"

#include <stdio.h>

enum {
    PT_PLOT_SIDE = 800,
    PT_PLOT_LEFT = 120,
    PT_PLOT_TOP = 60,
    PT_KEY_LEFT = PT_PLOT_LEFT + PT_PLOT_SIDE + 30,
    PT_COLOR_BAR_ROOM = 140,
    PT_LEGEND_ROOM = 250,
    PT_FIGURE_HEIGHT = PT_PLOT_TOP + PT_PLOT_SIDE + 70,
    PT_MOST_TICKS = 48
};

/* A white picture, which the caller destroys, on failure too. Cairo keeps later failures until it is written. */
pt_status pt_figure_create(int key_room, cairo_t **figure, pt_error *err);
void pt_figure_destroy(cairo_t *figure); /* one exists at a time; NULL is fine */
pt_status pt_figure_write(cairo_t *figure, FILE *stream, const char *path, pt_error *err);

/* Pixel (x, y) of the square, from its top left corner. */
pt_color *pt_figure_pixel(cairo_t *figure, int x, int y);

void pt_figure_box(cairo_t *figure, double x, double y, double width, double height, pt_color color);

/* Comes after the square's pixels are set and before all other drawing. Frames the square. */
void pt_figure_title(cairo_t *figure, const char *title, const char *detail);

typedef struct {
    double place; /* 0 … 1, from the left or from the top */
    double value;
} pt_tick;

typedef struct {
    const char *label;
    pt_tick ticks[PT_MOST_TICKS]; /* in order along the axis; one whose number has no room is left out */
    int count;
} pt_axis;

/* 1, 2 or 5 times a power of ten: a step that cuts `span` into at most ten parts. */
double pt_tick_step(double span);

/* Round values on an axis that runs evenly from `first` to `last`, which differ. */
pt_axis pt_axis_linear(const char *label, double first, double last);

void pt_figure_axes(cairo_t *figure, const pt_axis *across, const pt_axis *down);

/* The key to pt_color_of_value(). */
void pt_figure_color_bar(cairo_t *figure, const char *label, double low, double high);

/* The least and the greatest finite value, moved apart if they are too close to make a scale. */
void pt_value_range(const double *values, int64_t count, double *low, double *high);

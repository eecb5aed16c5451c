/* One line of text on a picture. */
#pragma once

#include "batch/cli/plot/palette.h"

#include <cairo.h>
#include <stdbool.h>

/* What is left at 0 gives small, plain, level text that starts at its position. */
typedef struct {
    double size;
    double anchor;     /* the share of the text's width that lies before its position */
    double most_width; /* longer text is cut, and ends in an ellipsis */
    bool bold, upright;
    bool halo; /* a white outline, for text on top of data */
} pt_text_style;

/* The text may hold any bytes. What is not printable UTF-8 is shown as U+FFFD. `y` is the middle of the line. */
void pt_text_draw(cairo_t *cairo, double x, double y, pt_text_style style, const char *text);
double pt_text_width(cairo_t *cairo, pt_text_style style, const char *text);

void pt_cairo_set_color(cairo_t *cairo, pt_color color);

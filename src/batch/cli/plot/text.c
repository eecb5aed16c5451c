/* One line of text on a picture. */
#include "batch/cli/plot/text.h"

#include <locale.h>
#include <math.h>
#include <string.h>
#include <wchar.h>
#include <wctype.h>

enum { SMALL_SIZE = 15, MOST_CHARACTERS = 120, MOST_CHARACTER_BYTES = 4 };

typedef struct {
    char text[(MOST_CHARACTERS + 2) * MOST_CHARACTER_BYTES];
} line;

/* The first `characters` of the text. Cairo draws nothing more once it has been given one bad byte. */
static line printable(const char *text, int characters) {
    const locale_t utf8 = newlocale(LC_CTYPE_MASK, "C.UTF-8", (locale_t)0), before = uselocale(utf8);
    line out = {""};
    char *end = out.text;
    for (; *text && characters > 0; characters--) {
        wchar_t character;
        const size_t bytes = mbrtowc(&character, text, MOST_CHARACTER_BYTES, &(mbstate_t){0});
        const bool decoded = bytes <= MOST_CHARACTER_BYTES;
        end = decoded && iswprint(character) ? mempcpy(end, text, bytes) : stpcpy(end, "\uFFFD");
        text += decoded ? bytes : 1;
    }
    if (*text) stpcpy(end, "…");
    uselocale(before);
    if (utf8) freelocale(utf8);
    return out;
}

static double font_size(pt_text_style style) { return style.size > 0 ? style.size : SMALL_SIZE; }

/* Selects the style's font, and gives the text as it will be drawn. */
static line fit(cairo_t *cairo, pt_text_style style, const char *text, double *width) {
    cairo_select_font_face(cairo, "sans-serif", CAIRO_FONT_SLANT_NORMAL,
                           style.bold ? CAIRO_FONT_WEIGHT_BOLD : CAIRO_FONT_WEIGHT_NORMAL);
    cairo_set_font_size(cairo, font_size(style));
    for (int characters = MOST_CHARACTERS;; characters--) {
        const line shown = printable(text, characters);
        cairo_text_extents_t extents;
        cairo_text_extents(cairo, shown.text, &extents);
        *width = extents.x_advance;
        if (style.most_width == 0 || *width <= style.most_width || characters == 0) return shown;
    }
}

double pt_text_width(cairo_t *cairo, pt_text_style style, const char *text) {
    double width;
    fit(cairo, style, text, &width);
    return width;
}

void pt_text_draw(cairo_t *cairo, double x, double y, pt_text_style style, const char *text) {
    double width;
    const line shown = fit(cairo, style, text, &width);
    cairo_save(cairo);
    cairo_translate(cairo, round(x), round(y));
    if (style.upright) cairo_rotate(cairo, -M_PI / 2);
    cairo_move_to(cairo, round(-style.anchor * width), round(0.36 * font_size(style))); /* half a capital's height */
    cairo_text_path(cairo, shown.text);
    if (style.halo) {
        pt_cairo_set_color(cairo, PT_WHITE);
        cairo_set_line_width(cairo, 5);
        cairo_set_line_join(cairo, CAIRO_LINE_JOIN_ROUND);
        cairo_stroke_preserve(cairo);
    }
    pt_cairo_set_color(cairo, PT_INK);
    cairo_fill(cairo);
    cairo_restore(cairo);
}

void pt_cairo_set_color(cairo_t *cairo, pt_color color) {
    cairo_set_source_rgb(cairo, (color >> 16) / 255.0, (color >> 8 & 0xff) / 255.0, (color & 0xff) / 255.0);
}

/* Residue numbers, in the ways that programs write those that outgrow their columns. */
#include "batch/readers/molecules/formats/residue_numbers.h"
#include "batch/readers/molecules/formats/format.h"

#include <stdlib.h>
#include <string.h>

#define DIGITS "0123456789"
#define CAPITALS "ABCDEFGHIJKLMNOPQRSTUVWXYZ"

static const int64_t no_number = INT32_MIN;

static int64_t power(int64_t base, int exponent) { return exponent ? base * power(base, exponent - 1) : 1; }
static bool is_made_of(const char *text, const char *characters) { return !text[strspn(text, characters)]; }

/* A counter with this period shows `first` at the start of each turn. Returns its value in the turn of `near`. */
static int64_t in_same_turn(int64_t value, int64_t first, int64_t period, int64_t near) {
    return value + (near - first) / period * period;
}

/* What the text means in one style, where `next` is the number that would follow on. */
static int64_t value_in(pt_overflow_style style, const char *text, int width, int64_t next) {
    const int64_t limit = power(10, width);
    const bool full = (int)strlen(text) == width;
    if (!*text || strlen(text) > (style == PT_PLAIN ? 9 : (size_t)width)) return no_number;
    if (style == PT_PLAIN && is_made_of(text + (*text == '-'), DIGITS)) return strtol(text, NULL, 10);
    if (style == PT_WRAPPED && is_made_of(text, DIGITS)) return in_same_turn(strtol(text, NULL, 10), 0, limit, next);
    if (style == PT_HEXADECIMAL && full && is_made_of(text, DIGITS "abcdef")) return strtol(text, NULL, 16);
    if (style == PT_HYBRID_36 && full && *text >= 'A' && is_made_of(text, DIGITS CAPITALS))
        return strtol(text, NULL, 36) - 10 * power(36, width - 1) + limit;
    if (style == PT_SHIFTED_HEX && is_made_of(text, DIGITS "ABCDEF")) {
        const int64_t first = limit - 10 * power(16, width - 1);
        return in_same_turn(first + strtol(text, NULL, 16), first, power(16, width), next);
    }
    return no_number;
}

/* Whether the number follows on in a style that can start here. If so, that becomes the style. */
static bool starts_style(pt_numbering *numbering, const char *text, int64_t next) {
    pt_overflow_style first = PT_WRAPPED, last = PT_HYBRID_36;
    if (numbering->style == PT_HYBRID_36 && next == power(10, numbering->width) + 16)
        first = last = PT_SHIFTED_HEX; /* the two agree up to A00F */
    else if (next != power(10, numbering->width))
        return false;
    for (pt_overflow_style style = first; style <= last; style++)
        if (value_in(style, text, numbering->width, next) == next) {
            numbering->style = style;
            return true;
        }
    return false;
}

static int64_t read_alone(pt_numbering *numbering, const char *text) {
    static const pt_overflow_style evident[] = {PT_PLAIN, PT_HEXADECIMAL, PT_HYBRID_36};
    int64_t number = no_number;
    for (int i = 0; i < 3 && number == no_number; i++) {
        numbering->style = evident[i];
        number = value_in(evident[i], text, numbering->width, 0);
    }
    return number;
}

/* Numbers rise within a chain, perhaps with gaps. One that falls starts afresh, and so may a wrapped one, which
 * looks like any other, where another kind of residue starts. */
static int64_t read_after(pt_numbering *numbering, const char *text, const pt_atom *atom, const pt_atom *before) {
    const int64_t next = before->residue_number + 1;
    if (starts_style(numbering, text, next)) return next;
    const int64_t number = value_in(numbering->style, text, numbering->width, next);
    const bool same_chain = pt_atoms_share_chain(atom, before);
    const bool may_skip = same_chain && (numbering->style != PT_WRAPPED || !strcmp(atom->residue, before->residue));
    if (number == next || (number > next && number < INT32_MAX && may_skip)) return number;
    return read_alone(numbering, text);
}

/* In a file cut from a larger one, only 271a shows that the 2718 and 2719 just before it were hexadecimal too. */
static void reread_as_hexadecimal(pt_topology *topology, int width) {
    for (pt_atom *atom = &topology->atoms[topology->count - 1]; atom > topology->atoms; atom--) {
        const int64_t read = atom[-1].residue_number;
        int64_t value = 0;
        for (int place = 0; place < width; place++) value += read / power(10, place) % 10 * power(16, place);
        const int64_t step = atom->residue_number - value;
        if (read >= power(10, width) || value < power(10, width) || step < 0 || step > 1) return;
        atom[-1].residue_number = (int32_t)value;
    }
}

/* Without a number, a residue ends where its name changes or its first atom's name comes again. */
static int64_t count_stars(pt_numbering *numbering, const pt_topology *topology) {
    const pt_atom *atom = &topology->atoms[topology->count - 1], *start = &topology->atoms[numbering->residue_start];
    const int64_t limit = power(10, numbering->width), latest = start->residue_number;
    const bool goes_on =
        numbering->style == PT_STARS && !strcmp(atom->residue, start->residue) && strcmp(atom->name, start->name) != 0;
    numbering->style = PT_STARS;
    return goes_on ? latest : latest < limit ? limit : latest + 1;
}

void pt_number_residue(pt_numbering *numbering, pt_span field, pt_topology *topology) {
    pt_atom *atom = &topology->atoms[topology->count - 1];
    const bool first = topology->count == 1;
    const pt_overflow_style earlier_style = numbering->style;
    char text[sizeof numbering->previous];
    PT_LABEL_FROM(text, field);

    int64_t number = 0;
    if (*text == '*')
        number = count_stars(numbering, topology);
    else if (!first && !strcmp(text, numbering->previous))
        number = atom[-1].residue_number;
    else if (*text)
        number = first ? read_alone(numbering, text) : read_after(numbering, text, atom, atom - 1);
    if (number == no_number) {
        PT_LABEL_FROM(topology->unreadable_number, field);
        numbering->style = PT_PLAIN;
        atom->starts_residue = true;
        number = 0;
    }

    atom->residue_number = (int32_t)number;
    if (numbering->style == PT_HEXADECIMAL && earlier_style == PT_PLAIN)
        reread_as_hexadecimal(topology, numbering->width);
    if (!first && atom[-1].residue_number != number) numbering->residue_start = topology->count - 1;
    memcpy(numbering->previous, text, sizeof text);
}

bool pt_numbering_ends_in_digit(const pt_numbering *numbering, pt_span field, const pt_topology *topology) {
    if (field.length == 0 || strchr(DIGITS "*", field.text[field.length - 1])) return true;
    const int64_t latest = topology->count > 1 ? topology->atoms[topology->count - 2].residue_number : 0;
    const bool overflowed = latest >= power(10, numbering->width) - 1 || *field.text >= 'A';
    return overflowed && (int)field.length == numbering->width;
}

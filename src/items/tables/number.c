/* Decimal numbers in text. When the digits m and the power 10^e are both exact in some floating-point type, m × 10^e
 * takes one rounding (Clinger, 1990). That covers nearly all that programs print; strtod, much slower, does the rest.
 */
#include "items/tables/number.h"

#include "base/sizes.h"

#include <float.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

enum {
    EXACT_DIGITS = 19,       /* in 64 bits */
    DOUBLE_POWERS = 22,      /* 5²² < 2⁵³ */
    LONG_DOUBLE_POWERS = 27, /* 5²⁷ < 2⁶⁴ */
    DECIDING_DIGITS = 800,   /* no halfway point between doubles has more */
    HUGE_EXPONENT = 1 << 30
};

#define POWERS_TO_22                                                                                                   \
    1e0, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15, 1e16, 1e17, 1e18, 1e19,      \
        1e20, 1e21, 1e22
static const double powers[] = {POWERS_TO_22};
static const long double long_powers[] = {POWERS_TO_22, 1e23L, 1e24L, 1e25L, 1e26L, 1e27L};

static bool is_digit(char c) { return (unsigned char)(c - '0') < 10; }

static bool scale_exactly(uint64_t digits, int64_t exponent, double *value) {
    const uint64_t power = llabs(exponent);
    if (digits <= (uint64_t)1 << DBL_MANT_DIG && power <= DOUBLE_POWERS) {
        *value = (double)(int64_t)digits;
        if (power) *value = exponent < 0 ? *value / powers[power] : *value * powers[power];
        return true;
    }
    if (LDBL_MANT_DIG < 64 || power > LONG_DOUBLE_POWERS) return false;
    const long double wide = exponent < 0 ? digits / long_powers[power] : digits * long_powers[power];
    *value = (double)wide;
    /* Rounding twice goes wrong only from exactly halfway, where the mirror image of the result is a double too. */
    const long double mirror = wide + (wide - *value);
    return mirror == *value || mirror != (double)mirror;
}

/* strtod gets the digits without their decimal mark, so that its locale does not matter. */
static double scale_slowly(const char *start, const char *end, int64_t exponent) {
    char text[DECIDING_DIGITS + 32] = "0";
    size_t count = 1;
    for (const char *at = start; at < end; at++) {
        if (!is_digit(*at) || (count == 1 && *at == '0')) continue;
        if (count <= DECIDING_DIGITS)
            text[count++] = *at;
        else
            exponent++;
    }
    snprintf(text + count, sizeof text - count, "e%lld", (long long)exponent);
    return strtod(text, NULL);
}

static const char *parse_word(const char *text, double *value) {
    static const char *const words[] = {"nan", "infinity", "inf"};
    for (size_t i = 0; i < PT_COUNT_OF(words); i++)
        if (!strncasecmp(text, words[i], strlen(words[i]))) {
            *value = i ? INFINITY : NAN;
            return text + strlen(words[i]);
        }
    return NULL;
}

static const char *parse_exponent(const char *at, int64_t *exponent) {
    if (*at != 'e' && *at != 'E') return at;
    const char *digit = at + 1 + (at[1] == '-' || at[1] == '+');
    if (!is_digit(*digit)) return at;
    int64_t size = 0;
    for (; is_digit(*digit); digit++) size = pt_min(10 * size + (*digit - '0'), HUGE_EXPONENT);
    *exponent += at[1] == '-' ? -size : size;
    return digit;
}

static const char *parse_unsigned(const char *start, char decimal, double *value) {
    const char *at = start;
    uint64_t digits = 0; /* wraps if there are too many, and is then not used */
    int64_t exponent = 0;
    for (; is_digit(*at); at++) digits = 10 * digits + (*at - '0');
    int64_t count = at - start;
    if (*at == decimal) {
        for (at++; is_digit(*at); at++, exponent--) digits = 10 * digits + (*at - '0');
        count -= exponent;
    }
    if (count == 0) return parse_word(start, value);
    for (const char *zero = start; count > EXACT_DIGITS && (*zero == '0' || *zero == decimal); zero++)
        count -= *zero == '0';
    const char *end = parse_exponent(at, &exponent);
    if (count > EXACT_DIGITS || !scale_exactly(digits, exponent, value)) *value = scale_slowly(start, at, exponent);
    return end;
}

const char *pt_number_parse(const char *text, char decimal, double *value) {
    const bool negative = *text == '-';
    const char *end = parse_unsigned(text + (negative || *text == '+'), decimal, value);
    if (end && negative) *value = -*value;
    return end;
}

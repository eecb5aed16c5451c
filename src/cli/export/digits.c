/* Numbers as text.
 *
 * A real is scaled by a power of ten to a whole number of 9 or 17 digits. In a long double that errs by about 1e-19 of
 * the value, which may change how the last digit is rounded, but not which value the digits read back as. */
#include "cli/export/digits.h"

#include <float.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

_Static_assert(LDBL_MANT_DIG >= 64 && LDBL_MAX_10_EXP > 350,
               "17 digits need a long double that is wider than a double");

enum { LARGEST_POWER = 345 };

static long double power_of_ten(int exponent) {
    static long double powers[2 * LARGEST_POWER + 1]; /* each is filled in when first needed */
    long double *power = &powers[exponent + LARGEST_POWER];
    if (*power == 0) {
        char text[16];
        snprintf(text, sizeof text, "1e%d", exponent);
        *power = strtold(text, NULL);
    }
    return *power;
}

static void put_digits(char *to, uint64_t value, int count) {
    while (count--) {
        to[count] = (char)('0' + value % 10);
        value /= 10;
    }
}

char *pt_put_integer(char *to, uint64_t value) {
    int count = 1;
    for (uint64_t rest = value; rest >= 10; rest /= 10) count++;
    put_digits(to, value, count);
    return to + count;
}

/* Writes `count` digits, of which the first `whole` stand before the point, less the zeros that end a fraction. */
static char *put_with_point(char *to, uint64_t digits, int count, int whole) {
    put_digits(to + 1, digits, count);
    for (int i = 0; i < whole; i++) to[i] = to[i + 1];
    to[whole] = '.';
    char *end = to + 1 + count;
    while (end[-1] == '0') end--;
    return end - (end[-1] == '.');
}

char *pt_put_real(char *to, double value, pt_precision precision) {
    if (!isfinite(value)) return mempcpy(to, isnan(value) ? "nan" : value > 0 ? "inf" : "-inf", 3 + (value < 0));
    if (value == 0) return pt_put_integer(to, 0);
    if (value < 0) *to++ = '-';
    value = fabs(value);
    const int count = precision == PT_FLOAT64 ? 17 : 9;
    const uint64_t too_many = precision == PT_FLOAT64 ? 100000000000000000 : 1000000000;
    int exponent = (ilogb(value) * 78913) >> 18; /* ⌊log10(2) × the binary exponent⌋: right, or one too low */
    exponent += value >= power_of_ten(exponent + 1);
    uint64_t digits = llrintl(value * power_of_ten(count - 1 - exponent));
    if (digits == too_many) digits /= 10, exponent++;

    if (exponent >= 0 && exponent < count) return put_with_point(to, digits, count, exponent + 1);
    if (exponent < 0 && exponent >= -4) return put_with_point(to, digits, count - exponent, 1);
    to = mempcpy(put_with_point(to, digits, count, 1), exponent < 0 ? "e-0" : "e+0", abs(exponent) < 10 ? 3 : 2);
    return pt_put_integer(to, abs(exponent));
}

/* Decimal numbers in text, by fast_float. Unlike std::from_chars it takes a decimal comma, and is fast in gcc 11. */
#include "batch/readers/tables/number.h"

#include <charconv>
#include <cstdio>
#include <fast_float/fast_float.h>

static const char digits[] = "0123456789";

static const char *parse_plain(const char *text, const char *end, char decimal, double *value) {
    const fast_float::parse_options options(fast_float::chars_format::general, decimal);
    const auto parsed = fast_float::from_chars_advanced(text, end, *value, options);
    return parsed.ec == std::errc::invalid_argument ? nullptr : parsed.ptr; /* out of range gives 0 or infinity */
}

/* Fortran may write D for E, and drops the letter from an exponent of three digits. It always writes a decimal mark,
 * which the names 1D66 and 2020-01 lack, and more decimals than the range 2.5-100 has. Returns where the exponent after
 * a mantissa starts, or NULL. */
static const char *find_fortran_exponent(const char *mantissa, const char *after, char decimal) {
    const char *mark = std::find(mantissa, after, decimal);
    const ptrdiff_t whole_digits = mark - mantissa - (*mantissa == '-');
    const auto decimals = static_cast<ptrdiff_t>(mark < after ? strspn(mark + 1, digits) : 0);
    if (mark + 1 + decimals != after) return nullptr;
    if (*after == 'D' || *after == 'd') return after + 1;
    return whole_digits <= 1 && decimals >= 3 && after[1] != '0' && strspn(after + 1, digits) == 3 ? after : nullptr;
}

[[gnu::noinline]] static const char *parse_fortran(const char *mantissa, const char *after, char decimal,
                                                   double *value) {
    const char *exponent = find_fortran_exponent(mantissa, after, decimal);
    if (!exponent) return after;
    char text[80];
    const int length = snprintf(text, sizeof text, "%.*se%.8s", static_cast<int>(after - mantissa), mantissa, exponent);
    if (length >= static_cast<int>(sizeof text)) return after;
    const ptrdiff_t taken = parse_plain(text, text + length, decimal, value) - (text + (after - mantissa));
    return taken ? exponent + taken - 1 : after;
}

[[gnu::noinline, gnu::flatten]] static const char *parse_real(const char *text, const char *end, char decimal,
                                                              double *value) {
    if (*text == '+' && *++text == '-') return nullptr;
    const char *after = parse_plain(text, end, decimal, value);
    if (after && (*after == 'D' || *after == 'd' || *after == '+' || *after == '-'))
        return parse_fortran(text, after, decimal, value);
    return after;
}

/* Counts and empty bins are common, and are read faster as integers. */
const char *pt_number_parse_before(const char *text, const char *end, char decimal, double *value) {
    if (text[0] && text[1] == decimal) return parse_real(text, end, decimal, value);
    uint32_t count;
    const auto whole = std::from_chars(text, end, count);
    if (whole.ec != std::errc() || *whole.ptr == decimal || *whole.ptr == 'e' || *whole.ptr == 'E')
        return parse_real(text, end, decimal, value);
    *value = count;
    return whole.ptr;
}

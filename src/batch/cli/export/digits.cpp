/* Numbers as text, by std::to_chars. */
#include "batch/cli/export/digits.h"

#include <charconv>
#include <cmath>

char *pt_put_integer(char *to, uint64_t value) { return std::to_chars(to, to + PT_MOST_INTEGER_BYTES, value).ptr; }

char *pt_put_real(char *to, double value, pt_type precision) {
    if (value == 0 || std::isnan(value)) value = std::fabs(value); /* neither is written with a sign */
    const int digits = precision == PT_FLOAT64 ? 17 : 9;
    return std::to_chars(to, to + PT_MOST_REAL_BYTES, value, std::chars_format::general, digits).ptr;
}

char *pt_put_shortest(char *to, double value, pt_type precision) {
    if (value == 0) return pt_put_integer(to, 0);
    const bool moderate = std::fabs(value) >= 1e-4 && std::fabs(value) < 1e15;
    const auto format = moderate ? std::chars_format::fixed : std::chars_format::scientific;
    char *end = to + PT_MOST_REAL_BYTES;
    return precision == PT_FLOAT64 ? std::to_chars(to, end, value, format).ptr
                                   : std::to_chars(to, end, static_cast<float>(value), format).ptr;
}

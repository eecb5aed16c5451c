/* The elements of a binary array, as they are stored, and their values. */
#include "batch/readers/tables/elements.h"

#include "core/base/memory.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

bool pt_element_is_supported(pt_element element) {
    const size_t bytes = element.bytes;
    switch (element.kind) {
    case PT_ELEMENT_BOOL: return bytes == 1;
    case PT_ELEMENT_SIGNED:
    case PT_ELEMENT_UNSIGNED: return bytes == 1 || bytes == 2 || bytes == 4 || bytes == 8;
    case PT_ELEMENT_FLOAT: return bytes == 2 || bytes == 4 || bytes == 8 || bytes == sizeof(long double);
    default: return bytes > 0;
    }
}

void pt_elements_swap(pt_element element, void *data, int64_t count) {
    const size_t word = element.kind == PT_ELEMENT_UCS4 ? 4 : element.bytes;
    const size_t words = count * (element.bytes / word);
    if (word == 2)
        for (uint16_t *at = data, *end = at + words; at < end; at++) *at = __builtin_bswap16(*at);
    if (word == 4)
        for (uint32_t *at = data, *end = at + words; at < end; at++) *at = __builtin_bswap32(*at);
    if (word == 8)
        for (uint64_t *at = data, *end = at + words; at < end; at++) *at = __builtin_bswap64(*at);
    if (word == 16)
        for (uint64_t *at = data, *end = at + 2 * words; at < end; at += 2) {
            const uint64_t low = at[0];
            at[0] = __builtin_bswap64(at[1]);
            at[1] = __builtin_bswap64(low);
        }
}

/* Moved into a float's fields, a half is 2¹¹² times too small, be it normal or subnormal. */
static inline float from_half(uint16_t half) {
    const uint32_t magnitude = half & 0x7fffU, not_finite = magnitude >= 0x7c00 ? 0x7f800000 : 0;
    const uint32_t bits = (half & 0x8000U) << 16 | magnitude << 13 | not_finite;
    float value;
    memcpy(&value, &bits, sizeof value);
    return value * 0x1p112F;
}

/* The contiguous loop stands apart so that it is vectorised. */
#define WIDEN(type, convert)                                                                                           \
    do {                                                                                                               \
        if (stride == 1)                                                                                               \
            for (int64_t i = 0; i < count; i++) values[i] = (double)convert(((const type *)data)[i]);                  \
        else                                                                                                           \
            for (int64_t i = 0; i < count; i++) values[i] = (double)convert(((const type *)data)[i * stride]);         \
    } while (0)

void pt_elements_widen(pt_element element, const void *data, int64_t stride, int64_t count, double *values) {
    const size_t bytes = element.bytes;
    if (element.kind == PT_ELEMENT_BOOL) WIDEN(uint8_t, !!);
    if (element.kind == PT_ELEMENT_SIGNED) {
        if (bytes == 1) WIDEN(int8_t, +);
        if (bytes == 2) WIDEN(int16_t, +);
        if (bytes == 4) WIDEN(int32_t, +);
        if (bytes == 8) WIDEN(int64_t, +);
    }
    if (element.kind == PT_ELEMENT_UNSIGNED) {
        if (bytes == 1) WIDEN(uint8_t, +);
        if (bytes == 2) WIDEN(uint16_t, +);
        if (bytes == 4) WIDEN(uint32_t, +);
        if (bytes == 8) WIDEN(uint64_t, +);
    }
    if (element.kind == PT_ELEMENT_FLOAT) {
        if (bytes == 2) WIDEN(uint16_t, from_half);
        if (bytes == 4) WIDEN(float, +);
        if (bytes == 8) WIDEN(double, +);
        if (bytes > 8) WIDEN(long double, +);
    }
}

static char *encode_utf8(const uint32_t *points, size_t count, pt_error *err) {
    char *text = pt_alloc(count + 1, 4, err), *out = text;
    for (size_t i = 0; text && i < count && points[i]; i++) {
        static const uint8_t leads[] = {0x00, 0xc0, 0xe0, 0xf0};
        const uint32_t point = points[i];
        const int tail = (point >= 0x80) + (point >= 0x800) + (point >= 0x10000);
        *out++ = (char)(leads[tail] | point >> 6 * tail);
        for (int k = tail; k-- > 0;) *out++ = (char)(0x80 | (point >> 6 * k & 0x3f));
    }
    return text;
}

char *pt_element_text(pt_element element, const void *data, pt_error *err) {
    if (element.kind == PT_ELEMENT_CHARS) return pt_format(err, "%.*s", (int)element.bytes, (const char *)data);
    if (element.kind == PT_ELEMENT_UCS4) return encode_utf8(data, element.bytes / 4, err);
    if (element.kind == PT_ELEMENT_POINTER) {
        const char *text = *(char *const *)data;
        return pt_format(err, "%s", text ? text : "");
    }
    if (element.bytes == 8 && element.kind == PT_ELEMENT_SIGNED)
        return pt_format(err, "%" PRId64, *(const int64_t *)data);
    if (element.bytes == 8 && element.kind == PT_ELEMENT_UNSIGNED)
        return pt_format(err, "%" PRIu64, *(const uint64_t *)data);
    double value = NAN;
    pt_elements_widen(element, data, 1, 1, &value);
    char *text = pt_format(err, "%.17g", value), *comma = text ? strchr(text, ',') : NULL;
    if (comma) *comma = '.'; /* a caller of the library may have set a locale */
    return text;
}

/* The elements of a binary array, as they are stored, and their values. */
#pragma once

#include "core/base/error.h"

typedef enum {
    PT_ELEMENT_BOOL,
    PT_ELEMENT_SIGNED,
    PT_ELEMENT_UNSIGNED,
    PT_ELEMENT_FLOAT,
    PT_ELEMENT_CHARS,  /* UTF-8, padded with zero bytes */
    PT_ELEMENT_UCS4,   /* code points, padded with zeros */
    PT_ELEMENT_POINTER /* to a string that HDF5 allocated */
} pt_element_kind;

typedef struct {
    pt_element_kind kind;
    size_t bytes;
    bool swapped; /* not in this machine's byte order */
} pt_element;

enum { PT_BIG_ENDIAN = __BYTE_ORDER__ == __ORDER_BIG_ENDIAN__ };

static inline bool pt_element_is_number(pt_element element) { return element.kind <= PT_ELEMENT_FLOAT; }

/* Whether the functions below take such elements. */
bool pt_element_is_supported(pt_element element);

/* Puts elements into this machine's byte order, which the functions below expect. */
void pt_elements_swap(pt_element element, void *data, int64_t count);

/* Converts `count` numbers that lie `stride` elements apart. */
void pt_elements_widen(pt_element element, const void *data, int64_t stride, int64_t count, double *values);

/* One element as text, which the caller frees. A number keeps its exact value. */
char *pt_element_text(pt_element element, const void *data, pt_error *err);

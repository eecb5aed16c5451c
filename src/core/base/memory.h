/* Host allocations that report their own failure. Each is released with free(). */
#pragma once

#include "core/base/error.h"

PT_BEGIN_C

/* `count` zeroed elements; never NULL on success, even for none. */
void *pt_alloc(size_t count, size_t element_bytes, pt_error *err);

/* An unzeroed work buffer, aligned for any vector load, on huge pages if it is large. */
void *pt_alloc_buffer(size_t bytes, pt_error *err);

/* Makes room for `count` elements in a growing array. `array` is the address of its pointer. */
pt_status pt_grow(void *array, size_t *capacity, size_t count, size_t element_bytes, pt_error *err);

/* The C library keeps freed blocks for later, where no budget sees them. This hands them back to the system. */
void pt_return_freed_memory(void);

/* A newly allocated, formatted string. */
__attribute__((format(printf, 2, 3))) char *pt_format(pt_error *err, const char *format, ...);

PT_END_C

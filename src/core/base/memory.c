/* Host allocations that report their own failure. */
#include "core/base/memory.h"

#include "core/base/sizes.h"
#include "core/base/units.h"

#include <malloc.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

enum { VECTOR_BYTES = 256, HUGE_PAGE_BYTES = 2 << 20 };

static void *checked(void *block, double bytes, pt_error *err) {
    if (!block)
        pt_error_set(err, PT_ENOMEM, "out of memory asking for %s; lower \"memory\" or \"tile\", or use a larger node",
                     pt_show_bytes(bytes).text);
    return block;
}

void *pt_alloc(size_t count, size_t element_bytes, pt_error *err) {
    return checked(calloc(count ? count : 1, element_bytes ? element_bytes : 1), (double)count * element_bytes, err);
}

void *pt_alloc_buffer(size_t bytes, pt_error *err) {
    const bool huge = bytes >= HUGE_PAGE_BYTES;
    void *block = NULL;
    if (posix_memalign(&block, huge ? HUGE_PAGE_BYTES : VECTOR_BYTES, bytes ? bytes : 1)) block = NULL;
    if (block && huge) madvise(block, bytes, MADV_HUGEPAGE);
    return checked(block, (double)bytes, err);
}

pt_status pt_grow(void *array, size_t *capacity, size_t count, size_t element_bytes, pt_error *err) {
    if (count <= *capacity) return PT_OK;
    const size_t wanted = count > 2 * *capacity ? count : 2 * *capacity;
    void *block;
    memcpy(&block, array, sizeof block);
    block = checked(reallocarray(block, wanted, element_bytes), (double)wanted * element_bytes, err);
    if (!block) return PT_ENOMEM;
    memcpy(array, &block, sizeof block);
    *capacity = wanted;
    return PT_OK;
}

void pt_return_freed_memory(void) { malloc_trim(0); }

char *pt_format(pt_error *err, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    char *text;
    if (vasprintf(&text, format, arguments) < 0) text = NULL;
    va_end(arguments);
    return checked(text, (double)strlen(format), err);
}

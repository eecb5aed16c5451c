/* Sparse rows in compressed form. */
#include "core/base/sparse_set.h"

#include "core/base/memory.h"
#include "core/base/random.h"

#include <stdlib.h>
#include <string.h>

/* Values settle ties, so that the order in which they are added up does not depend on the library's sort. */
static int compare_entries(const void *first, const void *second) {
    const pt_sparse_entry *a = first, *b = second;
    if (a->index != b->index) return a->index < b->index ? -1 : 1;
    return (a->value > b->value) - (a->value < b->value);
}

int64_t pt_sparse_entries_tidy(pt_sparse_entry *entries, int64_t count) {
    bool ascend = true;
    for (int64_t k = 1; k < count; k++) ascend &= entries[k - 1].index < entries[k].index;
    if (!ascend) qsort(entries, count, sizeof *entries, compare_entries);
    int64_t kept = 0;
    for (int64_t k = 0; k < count;) {
        pt_sparse_entry sum = entries[k++];
        while (k < count && entries[k].index == sum.index) sum.value += entries[k++].value;
        if (sum.value != 0) entries[kept++] = sum;
    }
    return kept;
}

pt_status pt_sparse_set_allocate(pt_sparse_set *rows, int64_t count, int64_t nonzeros, pt_error *err) {
    rows->count = count;
    rows->starts = pt_alloc(count + 1, sizeof *rows->starts, err);
    rows->originals = pt_alloc(count, sizeof *rows->originals, err);
    rows->indices = pt_alloc_buffer(nonzeros * sizeof *rows->indices, err);
    rows->values = pt_alloc_buffer(nonzeros * pt_real_bytes(rows->precision), err);
    return err->status;
}

static uint64_t hash_row(const pt_sparse_set *rows, int64_t row) {
    uint64_t hash = 0;
    for (int64_t k = rows->starts[row]; k < rows->starts[row + 1]; k++) {
        const double value = pt_real_get(rows->precision, rows->values, k);
        pt_random mixer;
        memcpy(&mixer.state, &value, sizeof value);
        mixer.state += (uint64_t)rows->indices[k] * 0x2545f4914f6cdd1dU;
        hash += pt_random_bits(&mixer);
    }
    return hash;
}

static bool are_equal(const pt_sparse_set *rows, int64_t first, int64_t second) {
    const int64_t a = rows->starts[first], b = rows->starts[second], length = rows->starts[first + 1] - a;
    const size_t bytes = pt_real_bytes(rows->precision);
    return length == rows->starts[second + 1] - b &&
           !memcmp(rows->indices + a, rows->indices + b, length * sizeof *rows->indices) &&
           !memcmp((char *)rows->values + a * bytes, (char *)rows->values + b * bytes, length * bytes);
}

pt_status pt_sparse_set_finish(pt_sparse_set *rows, pt_error *err) {
    rows->nonzeros = rows->starts[rows->count];
    const uint64_t slots = 2 * (uint64_t)rows->count + 1;
    uint32_t *seen = pt_alloc(slots, sizeof *seen, err); /* a hash table of rows, counted from 1 */
    if (!seen) return PT_ENOMEM;
    for (int64_t row = 0; row < rows->count; row++) {
        uint64_t slot = hash_row(rows, row) % slots;
        while (seen[slot] && !are_equal(rows, seen[slot] - 1, row)) slot = (slot + 1) % slots;
        if (!seen[slot]) seen[slot] = (uint32_t)row + 1;
        rows->originals[row] = (int32_t)(seen[slot] - 1);
    }
    free(seen);
    return PT_OK;
}

int64_t pt_first_at_least(const int32_t *indices, int64_t count, int64_t index) {
    if (!count || indices[0] >= index) return 0;
    if (indices[count - 1] < index) return count;
    int64_t below = 0, at_least = count - 1;
    while (at_least - below > 1) {
        const int64_t middle = (below + at_least) / 2;
        *(indices[middle] < index ? &below : &at_least) = middle;
    }
    return at_least;
}

void pt_sparse_set_free(pt_sparse_set *rows) {
    free(rows->starts);
    free(rows->indices);
    free(rows->values);
    free(rows->originals);
    *rows = (pt_sparse_set){0};
}

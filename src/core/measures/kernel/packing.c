/* Packing a sparse channel's rows for the device. */
#include "core/measures/kernel/packing.h"

#include "core/base/memory.h"
#include "core/measures/kernel/sparse_columns.h"
#include "kernels/methods.h"

#include <stdlib.h>

enum {
    SAMPLED_ROWS = 1024,
    /* A column that a share p of the rows have costs p² scattered terms a pair if it is rare, and one vectorised term
     * if it is frequent. They cost about the same at this 1 / p. */
    FREQUENT_ONE_IN = 8,
    MOST_FREQUENT = 1 << 14
};

typedef struct {
    pt_channel channel; /* with its scale */
    int32_t *frequent;  /* those columns, ascending */
    pt_packed_rows packed;
    int64_t entries;
} packer;

static pt_status find_frequent(packer *p, pt_error *err) {
    const int64_t rows = p->channel.sparse->sets[0]->count, step = pt_ceil_div(rows, SAMPLED_ROWS);
    const int64_t least = pt_max(2, pt_ceil_div(rows, step * FREQUENT_ONE_IN));
    pt_sparse_columns sorted;
    if (!pt_sparse_columns_find(&sorted, &p->channel, step, err))
        p->frequent = pt_alloc(pt_min(sorted.count, MOST_FREQUENT), sizeof *p->frequent, err);
    for (int64_t k = 0, length; p->frequent && k < sorted.count && p->packed.frequent < MOST_FREQUENT; k += length) {
        length = pt_sparse_column_length(&sorted, k);
        if (length >= least) p->frequent[p->packed.frequent++] = sorted.columns[k];
    }
    pt_sparse_columns_free(&sorted);
    return err->status;
}

static void add_own_terms(const packer *p, pt_packed_row *row) {
    const pt_kernel kernel = p->channel.kernel;
    long double all = 0, rare = 0;
    for (int64_t k = row->first; k < row->end; k++) {
        const double x = p->packed.values[k], term = pt_kernel_is_quadratic(kernel) ? x * x : fabs(x);
        all += term;
        rare += k < row->rare ? 0 : term;
    }
    row->own = !pt_sparse_cancels(kernel) ? 0 : (double)(pt_sparse_adds_distances(kernel) ? rare : all);
    row->rounding = (double)all * pt_sparse_roundoff(row->end - row->first);
}

static void pack_row(const packer *p, const pt_sparse_set *rows, int64_t i, pt_packed_row *row) {
    const pt_row_values given = pt_sparse_values(&p->channel, rows, i);
    pt_channel alone = p->channel;
    alone.offset = 0;
    const pt_sparse_handle handle = {(int32_t)i, rows->tag};
    const double scale = pt_channel_for_record(&alone, rows->precision, &handle).scale;
    int64_t next = row->first;
    for (int takes_rare = 0; takes_rare <= 1; takes_rare++) {
        if (takes_rare) row->rare = next;
        for (int64_t k = 0, slot = 0; k < given.count; k++) {
            const int32_t column = (int32_t)(given.indices[k] - p->channel.sparse->first_column);
            if (slot < p->packed.frequent && p->frequent[slot] < column)
                slot += pt_first_at_least(p->frequent + slot, p->packed.frequent - slot, column);
            const bool is_rare = slot == p->packed.frequent || p->frequent[slot] != column;
            if (is_rare != takes_rare) continue;
            const double value = scale * pt_real_get(rows->precision, given.values, k);
            if (value == 0) continue; /* it has underflowed */
            p->packed.keys[next] = is_rare ? column : (int32_t)(slot - p->packed.frequent);
            p->packed.values[next++] = value;
        }
    }
    row->end = next;
    add_own_terms(p, row);
}

static pt_status pack_rows(packer *p, const pt_sparse_channel *sparse, int threads, pt_error *err) {
    pt_packed_row *rows = p->packed.rows = pt_alloc(sparse->count, sizeof *rows, err);
    if (!rows) return PT_ENOMEM;
    const int64_t first_count = p->packed.first_count;
    for (int64_t i = 0; i < sparse->count; i++) {
        rows[i].first = p->entries;
        p->entries +=
            pt_sparse_values(&p->channel, sparse->sets[i >= first_count], i < first_count ? i : i - first_count).count;
    }
    p->packed.keys = pt_alloc_buffer(p->entries * sizeof *p->packed.keys, err);
    p->packed.values = pt_alloc_buffer(p->entries * sizeof *p->packed.values, err);
    if (!p->packed.keys || !p->packed.values) return PT_ENOMEM;
#pragma omp parallel for num_threads(threads) schedule(dynamic, 64) if (p->entries > 1 << 16)
    for (int64_t i = 0; i < sparse->count; i++)
        pack_row(p, sparse->sets[i >= first_count], i < first_count ? i : i - first_count, &rows[i]);
    return PT_OK;
}

static int longer_first(const void *first, const void *second) {
    const int64_t a = *(const int64_t *)first, b = *(const int64_t *)second;
    return (a < b) - (a > b);
}

static pt_status find_lengths(pt_sparse_channel *sparse, const pt_packed_row *rows, pt_error *err) {
    int64_t *most = sparse->most_rare = pt_alloc(sparse->count + 1, sizeof *most, err);
    if (!most) return PT_ENOMEM;
    for (int64_t i = 0; i < sparse->count; i++) {
        most[i + 1] = rows[i].end - rows[i].rare;
        sparse->longest = pt_max(sparse->longest, rows[i].end - rows[i].first);
    }
    qsort(most + 1, sparse->count, sizeof *most, longer_first);
    for (int64_t i = 0; i < sparse->count; i++) most[i + 1] += most[i];
    return PT_OK;
}

/* Takes the host's array, and returns the device's. */
static void *move_to_device(pt_device *device, void *array, size_t bytes, pt_error *err) {
    if (device->backend->on_host) return array;
    void *moved = err->status ? NULL : device->backend->allocate(device, pt_max(1, (int64_t)bytes), err);
    if (moved) device->backend->copy(device, moved, array, bytes);
    free(array);
    return moved;
}

pt_status pt_sparse_pack(pt_kernel_problem *problem, size_t c, pt_error *err) {
    pt_session *session = problem->base.session;
    pt_channel_facts *facts = &problem->facts[c];
    pt_sparse_channel *sparse = &facts->sparse;
    pt_sparse_unpack(problem, c);
    sparse->largest = facts->extremes.of[PT_LARGEST_VALUE].value;
    sparse->count = sparse->sets[0]->count + (sparse->sets[1] ? sparse->sets[1]->count : 0);
    packer p = {problem->channels[c],
                .packed = {.first_tag = sparse->sets[0]->tag, .first_count = sparse->sets[0]->count}};
    pt_channel_set_method(&p.channel, PT_SPARSE, PT_FLOAT64, sparse->largest);
    if (!find_frequent(&p, err) && !pack_rows(&p, sparse, session->device->threads, err))
        find_lengths(sparse, p.packed.rows, err);
    free(p.frequent);

    const size_t rows_bytes = sparse->count * sizeof *p.packed.rows;
    facts->taken.device_bytes = (double)rows_bytes + 12 * (double)p.entries;
    pt_session_take(session, facts->taken, "the sparse rows");
    sparse->packed = p.packed;
    sparse->packed.rows = move_to_device(session->device, p.packed.rows, rows_bytes, err);
    sparse->packed.keys = move_to_device(session->device, p.packed.keys, p.entries * sizeof(int32_t), err);
    sparse->packed.values = move_to_device(session->device, p.packed.values, p.entries * sizeof(double), err);
    return err->status;
}

void pt_sparse_unpack(pt_kernel_problem *problem, size_t c) {
    pt_session *session = problem->base.session;
    pt_channel_facts *facts = &problem->facts[c];
    void *const arrays[] = {facts->sparse.packed.rows, facts->sparse.packed.keys, facts->sparse.packed.values};
    for (size_t i = 0; i < PT_COUNT_OF(arrays); i++)
        if (arrays[i]) session->device->backend->release(session->device, arrays[i]);
    free(facts->sparse.most_rare);
    pt_session_give(session, facts->taken);
    facts->sparse.packed = (pt_packed_rows){0};
    facts->sparse.most_rare = NULL;
    facts->taken = (pt_need){0};
}

/* The CPU's part of a sparse channel: a slab's index, and the sums over the rare columns. */
#include "kernels/cpu/feature_loops.h"
#include "kernels/host/host.h"
#include "kernels/sparse_entry.h"

#include <string.h>

enum {
    PANEL = 2048, /* a row's sums against a panel stay in the L1 cache */
    RUN = 256     /* a row's entries that are looked up together */
};

static void index_panel(const pt_sparse_method *method, const pt_sparse_slab *slab, int64_t panel, uint32_t start) {
    const pt_packed_rows *p = &method->packed;
    const int64_t first = panel * PANEL, end = pt_min(first + PANEL, slab->count);
    uint32_t *starts = slab->starts + panel * slab->panel_buckets;
    memset(starts, 0, slab->panel_buckets * sizeof *starts);
    for (int64_t item = first; item < end; item++)
        for (int64_t k = p->rows[slab->rows[item]].rare; k < p->rows[slab->rows[item]].end; k++)
            starts[pt_sparse_bucket(slab, 0, p->keys[k])]++;
    for (uint32_t bucket = 0; bucket < slab->panel_buckets; bucket++) starts[bucket] = start += starts[bucket];
    for (int64_t item = end; item-- > first;) /* each bucket fills from its end */
        for (int64_t k = p->rows[slab->rows[item]].rare; k < p->rows[slab->rows[item]].end; k++)
            slab->postings[--starts[pt_sparse_bucket(slab, 0, p->keys[k])]] =
                (pt_posting){p->keys[k], (int32_t)(item - first), pt_sparse_expand(method->kernel, p->values[k])};
}

static void index_slab(pt_device *device, const pt_sparse_method *method, const char *records, size_t record_bytes,
                       const pt_sparse_slab *slab) {
    const pt_packed_rows *p = &method->packed;
    memset(slab->frequent, 0, slab->count * p->frequent * sizeof *slab->frequent);
    *slab->entries = 0;
    for (int64_t item = 0; item < slab->count; item++) {
        if (item % PANEL == 0) slab->starts[item / PANEL * slab->panel_buckets] = (uint32_t)*slab->entries;
        *slab->entries += pt_sparse_enter(method, records + item * record_bytes, slab, item);
        for (int64_t k = p->rows[slab->rows[item]].first; k < p->rows[slab->rows[item]].rare; k++)
            slab->frequent[(item + 1) * p->frequent + p->keys[k]] = pt_sparse_expand(method->kernel, p->values[k]);
    }
    if (!pt_sparse_has_index(slab)) return;
    slab->starts[slab->buckets] = (uint32_t)*slab->entries;
#pragma omp parallel for num_threads(device->threads) if (slab->count > PANEL)
    for (int64_t panel = 0; panel < pt_ceil_div(slab->count, PANEL); panel++)
        index_panel(method, slab, panel, slab->starts[panel * slab->panel_buckets]);
}

/* Bound: cache misses. So a run's buckets are all found first, and each one's postings are fetched some way ahead. */
PT_SHARED void add_rare(pt_op op, const pt_sparse_method *method, const pt_packed_row row, const pt_sparse_slab *slab,
                        int64_t panel, double *sums) {
    enum { AHEAD = 8, LINE = 64 / sizeof(pt_posting) };
    const pt_posting *const postings = slab->postings;
    for (int64_t first = row.rare; first < row.end; first += RUN) {
        const int32_t *keys = method->packed.keys + first;
        const int64_t count = pt_min(RUN, row.end - first);
        uint32_t buckets[RUN];
        for (int64_t k = 0; k < count; k++) buckets[k] = pt_sparse_bucket(slab, panel, keys[k]);
        for (int64_t k = 0; k < count; k++) __builtin_prefetch(slab->starts + buckets[k]);
        for (int64_t k = -AHEAD; k < count; k++) {
            if (k + AHEAD < count) {
                const uint32_t *later = slab->starts + buckets[k + AHEAD];
                for (uint32_t at = later[0] / LINE * LINE; at < later[1]; at += LINE) __builtin_prefetch(postings + at);
            }
            if (k < 0) continue;
            const int32_t key = keys[k];
            const double x = pt_sparse_expand(method->kernel, method->packed.values[first + k]);
            const pt_posting *end = postings + slab->starts[buckets[k] + 1];
            for (const pt_posting *p = postings + slab->starts[buckets[k]]; p < end; p++)
                if (p->key == key) sums[p->item] = pt_sparse_add(op, sums[p->item], x, p->value);
        }
    }
}

/* One row of a tile against columns `left` to `end`, which lie in one panel. */
typedef struct {
    int64_t row, left, end;
} stretch;

PT_SHARED void find_sums(const pt_sparse_method *method, const pt_sparse_tile *tile, stretch at, double *panel_sums) {
    const int64_t panel = at.left / PANEL, packed_row = tile->rows.rows[at.row];
    double *sums = panel_sums + at.left % PANEL;
    memset(panel_sums, 0, (tile->dense_sums ? at.left % PANEL : at.end - panel * PANEL) * sizeof *sums);
    if (tile->dense_sums) {
        const double *dense = tile->dense_sums + at.row * tile->columns.count + at.left;
        const double factor = pt_sparse_start(method, 1);
        for (int64_t j = 0; j < at.end - at.left; j++) sums[j] = dense[j] * factor;
    }
    const pt_packed_row row = method->packed.rows[packed_row];
    if (!pt_sparse_has_index(&tile->columns))
        for (int64_t j = 0; j < at.end - at.left; j++)
            sums[j] = pt_sparse_add_shared(method, sums[j], packed_row, tile->columns.rows[at.left + j]);
    else if (method->op == PT_OP_HARMONIC)
        add_rare(PT_OP_HARMONIC, method, row, &tile->columns, panel, panel_sums);
    else if (method->op == PT_OP_MIN)
        add_rare(PT_OP_MIN, method, row, &tile->columns, panel, panel_sums);
    else
        add_rare(PT_OP_DOT, method, row, &tile->columns, panel, panel_sums);
}

PT_SHARED void link_sums(const pt_sparse_method *shared, pt_kernel kernel, const pt_sparse_tile *tile, stretch at,
                         const double *restrict sums, double *restrict parts) {
    const pt_sparse_method method = *shared;
    const double own = tile->rows.owns[at.row], slack = tile->rows.slacks[at.row];
    const double *owns = tile->columns.owns + at.left, *slacks = tile->columns.slacks + at.left;
    int64_t near = 0;
    for (int64_t j = 0; j < at.end - at.left; j++) {
        parts[j] = pt_link_sum(&method.link, kernel, own, owns[j], sums[j]);
        near += pt_sparse_is_near(&method, own + owns[j], slack + slacks[j], sums[j]);
    }
    for (int64_t j = 0; near; j++) {
        if (!pt_sparse_is_near(&method, own + owns[j], slack + slacks[j], sums[j])) continue;
        parts[j] = pt_sparse_merge(&method, tile->rows.rows[at.row], tile->columns.rows[at.left + j]);
        near--;
    }
}

/* Replaces each by exp(−value), in the accuracy of this type. */
PT_SHARED void decay(pt_type type, double *values, int64_t count) {
    if (type == PT_FLOAT64) {
        for (int64_t j = 0; j < count; j++) values[j] = exp(-values[j]);
        return;
    }
    float rounded[PANEL];
    for (int64_t j = 0; j < count; j++) rounded[j] = (float)values[j];
    pt_feature_loops_for(PT_FLOAT32)->decay(rounded, count);
    for (int64_t j = 0; j < count; j++) values[j] = rounded[j];
}

PT_VECTORIZED static void compute_stretch(const pt_sparse_method *method, const pt_sparse_tile *shared, stretch at) {
    const pt_sparse_tile tile = *shared;
    _Alignas(64) double panel_sums[PANEL], parts[PANEL];
    find_sums(method, &tile, at, panel_sums);
    const double *sums = panel_sums + at.left % PANEL;
    switch (method->kernel) {
    case PT_EUCLIDEAN: link_sums(method, PT_EUCLIDEAN, &tile, at, sums, parts); break;
    case PT_COSINE: link_sums(method, PT_COSINE, &tile, at, sums, parts); break;
    case PT_TANIMOTO: link_sums(method, PT_TANIMOTO, &tile, at, sums, parts); break;
    default: link_sums(method, PT_LINEAR, &tile, at, sums, parts);
    }
    const int64_t count = at.end - at.left, first = at.row * tile.columns.count + at.left;
    if (method->link.degree)
        for (int64_t j = 0; j < count; j++) parts[j] = pt_power(parts[j] + method->link.coef0, method->link.degree);
    if (method->link.exponential) decay(tile.exp_type, parts, count);
    for (int64_t j = 0; j < count; j++) parts[j] *= tile.share;
    if (tile.so_far)
        for (int64_t j = 0; j < count; j++) parts[j] += pt_real_get(tile.so_far_type, tile.so_far, first + j);
    if (tile.exponential) decay(tile.exp_type, parts, count);
    for (int64_t j = 0; j < count; j++) pt_real_set(tile.to_type, tile.to, first + j, parts[j]);
}

static void compute(pt_device *device, const pt_sparse_method *method, const pt_sparse_tile *tile) {
    const int64_t panels = pt_ceil_div(tile->columns.count, PANEL), rows = tile->rows.count;
#pragma omp parallel for collapse(2) schedule(dynamic, pt_min(16, rows))                                               \
    num_threads(device->threads) if (panels * rows > 16 || panels > 1)
    for (int64_t panel = 0; panel < panels; panel++)
        for (int64_t row = 0; row < rows; row++) {
            const stretch at = {row, pt_max(panel * PANEL, tile->diagonal ? row : 0),
                                pt_min((panel + 1) * PANEL, tile->columns.count)};
            if (at.left < at.end) compute_stretch(method, tile, at);
        }
}

const pt_sparse_ops pt_host_sparse = {PANEL, index_slab, compute};

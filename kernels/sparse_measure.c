/* A measure of channels of which some are sparse, for any back end. The dense channels' own measure starts the tile,
 * and each sparse channel adds its part. A slab holds the dense channels' slab, and then each sparse channel's. */
#include "core/base/memory.h"
#include "core/base/sizes.h"
#include "kernels/methods.h"
#include "kernels/sparse.h"

#include <stdlib.h>

typedef struct {
    pt_sparse_method method;
    const pt_sparse_channel *channel;
    double share;
    pt_measure *frequent; /* NULL if no column is */
} sparse_part;

typedef struct {
    pt_measure base;
    const pt_sparse_ops *ops;
    pt_measure *dense;        /* NULL if every channel is sparse */
    pt_type work, total_type; /* the second is that in which the channels are added up */
    bool exponential;
    size_t count;
    sparse_part parts[];
} sparse_measure;

bool pt_spec_has_sparse(const pt_feature_spec *spec) {
    for (size_t c = 0; c < spec->count; c++)
        if (spec->channels[c].sparse && spec->channels[c].share > 0) return true;
    return false;
}

/* ---- Slabs ---- */

/* Hands out consecutive pieces of some memory, or with none only adds up their sizes. */
typedef struct {
    char *memory;
    size_t bytes;
} carver;

static void *carve(carver *c, size_t bytes) {
    void *piece = c->memory ? c->memory + c->bytes : NULL;
    c->bytes += pt_round_up((int64_t)bytes, 256);
    return piece;
}

static void *carve_slab(carver *c, const pt_measure *measure, int64_t count) {
    return carve(c, measure ? measure->slab_bytes(measure, count) : 0);
}

static pt_sparse_slab carve_part(carver *c, const sparse_measure *m, const sparse_part *part, int64_t count) {
    const int64_t panels = pt_max(1, pt_ceil_div(count, m->ops->panel_items));
    const int64_t most = part->channel->most_rare[pt_min(count, part->channel->count)];
    pt_sparse_slab slab = {.count = count, .capacity = pt_min(most, 1 << 30)};
    const int64_t bucket_room = slab.capacity + panels;
    slab.panel_buckets = bucket_room / panels;
    slab.buckets = slab.panel_buckets * panels;
    slab.entries = carve(c, sizeof *slab.entries);
    slab.rows = carve(c, count * sizeof *slab.rows);
    slab.owns = carve(c, count * sizeof *slab.owns);
    slab.slacks = carve(c, count * sizeof *slab.slacks);
    slab.starts = carve(c, (bucket_room + 1) * sizeof *slab.starts);
    slab.postings = carve(c, slab.capacity * sizeof *slab.postings);
    slab.frequent = carve(c, count * part->method.packed.frequent * sizeof *slab.frequent);
    slab.workspace_bytes = m->base.device->backend->on_host ? 0 : bucket_room / 16 + 4096;
    slab.workspace = carve(c, slab.workspace_bytes);
    slab.dense_slab = carve_slab(c, part->frequent, count);
    return slab;
}

static size_t slab_bytes(const pt_measure *measure, int64_t count) {
    const sparse_measure *m = (const sparse_measure *)measure;
    carver c = {0};
    carve_slab(&c, m->dense, count);
    for (size_t p = 0; p < m->count; p++) carve_part(&c, m, &m->parts[p], count);
    return c.bytes;
}

static void prepare(const pt_measure *measure, const void *records, int64_t count, void *memory) {
    const sparse_measure *m = (const sparse_measure *)measure;
    carver c = {.memory = memory};
    if (m->dense) m->dense->prepare(m->dense, records, count, carve_slab(&c, m->dense, count));
    for (const sparse_part *part = m->parts; part < m->parts + m->count; part++) {
        const pt_sparse_slab slab = carve_part(&c, m, part, count);
        m->ops->index(measure->device, &part->method, records, measure->record_bytes, &slab);
        if (part->frequent) part->frequent->prepare(part->frequent, slab.frequent, count, slab.dense_slab);
    }
}

/* ---- Tiles ---- */

typedef struct {
    void *total; /* unless the tile itself can hold it */
    double *dense_sums;
    void *inner; /* for the dense measures */
} scratch;

static size_t scratch_of(const pt_measure *measure, int64_t rows, int64_t columns) {
    return measure ? measure->scratch_bytes(measure, rows, columns) : 0;
}

static scratch carve_scratch(carver *c, const sparse_measure *m, int64_t rows, int64_t columns) {
    size_t inner_bytes = scratch_of(m->dense, rows, columns);
    bool has_frequent = false;
    for (const sparse_part *part = m->parts; part < m->parts + m->count; part++) {
        inner_bytes = pt_max((int64_t)inner_bytes, (int64_t)scratch_of(part->frequent, rows, columns));
        has_frequent |= part->frequent != NULL;
    }
    scratch s;
    s.total = carve(c, m->total_type == m->base.precision ? 0 : rows * columns * pt_real_bytes(m->total_type));
    s.dense_sums = carve(c, has_frequent ? rows * columns * sizeof(double) : 0);
    s.inner = carve(c, inner_bytes);
    return s;
}

static size_t scratch_bytes(const pt_measure *measure, int64_t rows, int64_t columns) {
    carver c = {0};
    carve_scratch(&c, (const sparse_measure *)measure, rows, columns);
    return c.bytes;
}

static void compute_dense(const pt_measure *measure, const pt_block *whole, const void *rows, const void *columns,
                          void *values, void *inner) {
    const pt_block block = {rows, columns, whole->rows, whole->columns, whole->diagonal, {values}, inner};
    measure->compute(measure, &block);
}

static void compute(const pt_measure *measure, const pt_block *block) {
    const sparse_measure *m = (const sparse_measure *)measure;
    const scratch s = carve_scratch(&(carver){.memory = block->scratch}, m, block->rows, block->columns);
    void *values = block->planes[PT_VALUES], *total = m->total_type == measure->precision ? values : s.total;
    carver rows = {.memory = (char *)block->row_slab}, columns = {.memory = (char *)block->column_slab};
    if (m->dense)
        compute_dense(m->dense, block, carve_slab(&rows, m->dense, block->rows),
                      carve_slab(&columns, m->dense, block->columns), total, s.inner);
    for (size_t p = 0; p < m->count; p++) {
        const sparse_part *part = &m->parts[p];
        const bool is_last = p + 1 == m->count;
        const pt_sparse_tile tile = {.rows = carve_part(&rows, m, part, block->rows),
                                     .columns = carve_part(&columns, m, part, block->columns),
                                     .diagonal = block->diagonal,
                                     .exponential = is_last && m->exponential,
                                     .dense_sums = part->frequent ? s.dense_sums : NULL,
                                     .share = part->share,
                                     .so_far = m->dense || p > 0 ? total : NULL,
                                     .so_far_type = m->total_type,
                                     .exp_type = m->work,
                                     .to = is_last ? values : total,
                                     .to_type = is_last ? measure->precision : m->total_type};
        if (part->frequent)
            compute_dense(part->frequent, block, tile.rows.dense_slab, tile.columns.dense_slab, s.dense_sums, s.inner);
        m->ops->compute(measure->device, &part->method, &tile);
    }
}

/* ---- Creating ---- */

static void destroy(pt_measure *measure) {
    sparse_measure *m = (sparse_measure *)measure;
    pt_measure_destroy(m->dense);
    for (size_t p = 0; p < m->count; p++) pt_measure_destroy(m->parts[p].frequent);
    free(m);
}

static pt_status create_frequent(pt_device *device, const pt_channel *sparse, pt_measure **measure, pt_error *err) {
    pt_channel channel = {.bins = sparse->sparse->packed.frequent, .share = 1, .gamma = 1};
    channel.kernel = sparse->op == PT_OP_DOT                    ? PT_LINEAR
                     : pt_sparse_adds_distances(sparse->kernel) ? sparse->kernel
                                                                : PT_INTERSECTION;
    const pt_method method = sparse->op == PT_OP_DOT ? PT_GEMM : sparse->op == PT_OP_HARMONIC ? PT_HARMONIC : PT_DIRECT;
    pt_channel_set_method(&channel, method, PT_FLOAT64, 0x1p99); /* the values are scaled already, and so stay */
    const pt_feature_spec spec = {&channel,   1,          PT_COMBINE_DISTANCE, channel.bins * sizeof(double),
                                  PT_FLOAT64, PT_FLOAT64, .values = PT_FLOAT64};
    return device->backend->measure_features(device, &spec, measure, err);
}

static pt_status add_part(sparse_measure *m, const pt_feature_spec *spec, const pt_channel *channel, pt_error *err) {
    sparse_part *part = &m->parts[m->count++];
    const pt_link link = pt_link_of(spec, channel);
    *part = (sparse_part){.method = {channel->sparse->packed, channel->kernel, channel->op,
                                     channel->offset * (int64_t)pt_real_bytes(spec->records), channel->accuracy, link,
                                     link},
                          .channel = channel->sparse,
                          .share = channel->share};
    part->method.merge_link.cross = 1;
    part->method.merge_link.of_gaps = true;
    return channel->sparse->packed.frequent ? create_frequent(m->base.device, channel, &part->frequent, err) : PT_OK;
}

static pt_status create_parts(sparse_measure *m, pt_feature_spec spec, pt_channel *dense, pt_error *err) {
    if (m->exponential) spec.combine = PT_COMBINE_DISTANCE;
    size_t dense_count = 0;
    for (const pt_channel *channel = spec.channels; channel < spec.channels + spec.count; channel++) {
        if (channel->share == 0) continue;
        if (channel->sparse)
            PT_TRY(add_part(m, &spec, channel, err));
        else
            dense[dense_count++] = *channel;
    }
    m->total_type = m->count + dense_count > 1 ? spec.work : spec.values;
    spec.channels = dense;
    spec.count = dense_count;
    spec.values = m->total_type;
    return dense_count ? m->base.device->backend->measure_features(m->base.device, &spec, &m->dense, err) : PT_OK;
}

pt_status pt_sparse_measure_create(pt_device *device, const pt_feature_spec *spec, const pt_sparse_ops *ops,
                                   pt_measure **measure, pt_error *err) {
    sparse_measure *m = pt_alloc(1, sizeof *m + spec->count * sizeof *m->parts, err);
    if (!m) return PT_ENOMEM;
    m->base = (pt_measure){
        device,  spec->values, spec->record_bytes, {pt_real_bytes(spec->values)}, slab_bytes, scratch_bytes,
        prepare, compute,      .destroy = destroy};
    m->ops = ops;
    m->work = spec->work;
    m->exponential = spec->combine == PT_COMBINE_PRODUCT;
    pt_channel *dense = pt_alloc(spec->count, sizeof *dense, err);
    if (!dense || create_parts(m, *spec, dense, err))
        destroy(&m->base);
    else
        *measure = &m->base;
    free(dense);
    return err->status;
}

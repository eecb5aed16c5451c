/* The GPU's measure of feature channels. Each channel's part of a tile comes from its own kernel or from a cuBLAS
 * product, and is added into the tile. A slab holds each channel's in turn. */
#include "kernels/cuda/feature_slabs.cuh"
#include "kernels/cuda/product.cuh"
#include "kernels/cuda/sparse.cuh"

#include <type_traits>

namespace {

size_t slab_bytes(const pt_measure *measure, int64_t count) {
    const pt_feature_spec *spec = pt_spec_of(measure);
    size_t bytes = 0;
    for (size_t c = 0; c < spec->count; c++) bytes += slab_layout_of(spec->channels[c], spec->work, count).bytes;
    return bytes;
}

/* Up to three matrices: cuBLAS's padded product, a channel's part, and a total of another type than the tile's. */
struct scratch_layout {
    size_t part_at, total_at, bytes;
};

scratch_layout scratch_layout_of(const pt_feature_spec *spec, int64_t rows, int64_t columns) {
    const size_t matrix = pt_round_up(rows, 16) * pt_round_up(columns, 16) * pt_real_bytes(spec->work);
    scratch_layout layout = {};
    for (size_t c = 0; c < spec->count; c++)
        if (spec->channels[c].op == PT_OP_DOT) layout.part_at = matrix;
    layout.total_at = layout.part_at + (pt_spec_is_single(spec) ? 0 : matrix);
    layout.bytes = layout.total_at + (spec->work == spec->values ? 0 : matrix);
    return layout;
}

size_t scratch_bytes(const pt_measure *measure, int64_t rows, int64_t columns) {
    return scratch_layout_of(pt_spec_of(measure), rows, columns).bytes;
}

void prepare(const pt_measure *measure, const void *records, int64_t count, void *slab) {
    pt_cuda_device *gpu = pt_cuda_enter(measure->device);
    const pt_feature_spec *spec = pt_spec_of(measure);
    const bool wide = spec->work == PT_FLOAT64;
    char *part = (char *)slab;
    for (size_t c = 0; c < spec->count; c++) {
        const pt_channel &channel = spec->channels[c];
        const slab_layout layout = slab_layout_of(channel, spec->work, count);
        auto *expand = wide ? prepare_panels<double> : prepare_panels<float>;
        if (channel.op == PT_OP_INTEGER) expand = prepare_panels<int32_t>;
        if (channel.op == PT_OP_DOT) expand = wide ? prepare_rows<double> : prepare_rows<float>;
        if (pt_methods[channel.method].uses_float16) expand = prepare_rows<__half>;
        if (channel.method == PT_SERIES) expand = prepare_series;
        const channel_values in = {(const char *)records, spec->record_bytes, spec->records, count,
                                   channel.offset,        channel.bins};
        expand(gpu, channel, channel.kernel == PT_COSINE ? at_unit_length(gpu, in, part) : in, layout, part);
        part += layout.bytes;
    }
}

/* One channel's slab of a tile's rows or columns. */
struct side {
    const char *slab;
    slab_layout layout;
    const char *values() const { return slab + layout.values_at; }
};

template <pt_op OP, typename Real>
void launch_pairs(pt_cuda_device *gpu, side rows, side columns, const pair_problem<Real> &problem) {
    using Value = std::conditional_t<OP == PT_OP_INTEGER, uint32_t, Real>;
    const auto kernel = pair_kernel<OP, Value, Real>;
    constexpr size_t shared_bytes = sizeof(pair_memory<OP, Value>);
    pt_cuda_check(gpu, cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize, shared_bytes));
    const dim3 grid(columns.layout.items / PANEL<Real>, rows.layout.items / PANEL<Real>);
    kernel<<<grid, PAIR_THREADS, shared_bytes, gpu->stream>>>(
        (const Value *)rows.values(), (const Value *)columns.values(), rows.layout.bins / stage_bins(OP), problem);
}

template <typename Real>
void launch_product(pt_cuda_device *gpu, const pt_channel &channel, side rows, side columns, Real *products,
                    const pair_problem<Real> &problem) {
    const bool half = pt_methods[channel.method].uses_float16;
    const cudaDataType factors = half ? CUDA_R_16F : sizeof(Real) == 8 ? CUDA_R_64F : CUDA_R_32F;
    const int64_t width = rows.layout.width, stride = columns.layout.items,
                  bytes = half ? sizeof(__half) : sizeof(Real);
    bool adds = false;
    /* Adds the product of `count` values of the rows and of the columns. */
    const auto add = [&](int64_t row_first, int64_t column_first, int64_t count) {
        pt_cuda_multiply(gpu, {factors, rows.values() + row_first * bytes, columns.values() + column_first * bytes,
                               rows.layout.items, stride, count, width, products, adds});
        adds = true;
    };
    int64_t end = width, step = half ? width : (int64_t)PT_GEMM_BINS;
    if (channel.method == PT_SPLIT_GEMM) { /* (a + a′)·(b + b′), less a′·b′, which is as small as float32's rounding */
        end = rows.layout.bins, step = PT_SPLIT_BINS;
        add(0, end, end);
        add(end, 0, end);
    }
    for (int64_t k = 0; k < end; k += step) add(k, k, pt_min(step, end - k));
    pt_for_each(gpu, problem.rows * problem.columns, [=] __device__(int64_t at) {
        const uint32_t i = (uint32_t)at / (uint32_t)problem.columns, j = (uint32_t)at % (uint32_t)problem.columns;
        problem.put(i, j, products[i * stride + j]);
    });
}

template <typename Real>
void launch_channel(pt_cuda_device *gpu, const pt_channel &channel, side rows, side columns, Real *products,
                    const pair_problem<Real> &problem) {
    switch (channel.op) {
    case PT_OP_CHI2: return launch_pairs<PT_OP_CHI2>(gpu, rows, columns, problem);
    case PT_OP_HARMONIC: return launch_pairs<PT_OP_HARMONIC>(gpu, rows, columns, problem);
    case PT_OP_SQUARE: return launch_pairs<PT_OP_SQUARE>(gpu, rows, columns, problem);
    case PT_OP_ROOT: return launch_pairs<PT_OP_ROOT>(gpu, rows, columns, problem);
    case PT_OP_ABSOLUTE: return launch_pairs<PT_OP_ABSOLUTE>(gpu, rows, columns, problem);
    case PT_OP_MIN: return launch_pairs<PT_OP_MIN>(gpu, rows, columns, problem);
    case PT_OP_INTEGER:
        if constexpr (std::is_same_v<Real, float>) launch_pairs<PT_OP_INTEGER>(gpu, rows, columns, problem);
        return;
    case PT_OP_DOT: return launch_product(gpu, channel, rows, columns, products, problem);
    }
}

template <typename Real>
void add_part(pt_cuda_device *gpu, int64_t count, Real share, const Real *part, Real *total, bool first) {
    pt_for_each(gpu, count,
                [=] __device__(int64_t at) { total[at] = fma(share, part[at], first ? Real(0) : total[at]); });
}

template <typename Real>
void compute_as(const pt_measure *measure, const pt_block *block) {
    pt_cuda_device *gpu = pt_cuda_enter(measure->device);
    const pt_feature_spec *spec = pt_spec_of(measure);
    const int64_t entries = block->rows * block->columns;
    const scratch_layout scratch = scratch_layout_of(spec, block->rows, block->columns);
    const bool single = pt_spec_is_single(spec);
    void *values = block->planes[PT_VALUES];
    Real *total = (Real *)(spec->work == spec->values ? values : (char *)block->scratch + scratch.total_at);
    Real *part = single ? total : (Real *)((char *)block->scratch + scratch.part_at);

    side rows = {(const char *)block->row_slab}, columns = {(const char *)block->column_slab};
    for (size_t c = 0; c < spec->count; c++) {
        const pt_channel &channel = spec->channels[c];
        rows.layout = slab_layout_of(channel, spec->work, block->rows);
        columns.layout = slab_layout_of(channel, spec->work, block->columns);
        launch_channel(gpu, channel, rows, columns, (Real *)block->scratch,
                       pair_problem<Real>{(const double *)rows.slab, (const double *)columns.slab, block->rows,
                                          block->columns, block->diagonal, pt_link_of(spec, &channel), part});
        if (!single) add_part(gpu, entries, (Real)channel.share, part, total, c == 0);
        rows.slab += rows.layout.bytes;
        columns.slab += columns.layout.bytes;
    }
    const bool exponential = !single && spec->combine == PT_COMBINE_PRODUCT;
    const pt_type precision = spec->values;
    if (exponential || total != values)
        pt_for_each(gpu, entries, [=] __device__(int64_t at) {
            pt_real_set(precision, values, at, exponential ? exp(-total[at]) : total[at]);
        });
}

} // namespace

pt_status pt_cuda_measure_features(pt_device *device, const pt_feature_spec *spec, pt_measure **measure,
                                   pt_error *err) {
    if (pt_spec_has_sparse(spec)) return pt_sparse_measure_create(device, spec, &pt_cuda_sparse, measure, err);
    *measure = pt_feature_measure_create(device, spec, err);
    if (!*measure) return PT_ENOMEM;
    (*measure)->slab_bytes = slab_bytes;
    (*measure)->scratch_bytes = scratch_bytes;
    (*measure)->prepare = prepare;
    (*measure)->compute = spec->work == PT_FLOAT64 ? compute_as<double> : compute_as<float>;
    return PT_OK;
}

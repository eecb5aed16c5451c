/* Items over a caller's array: used in place, copied once, or converted on demand if a copy would not fit. */
#include "core/api/arrays.h"

#include "core/api/sparse_arrays.h"
#include "core/base/memory.h"
#include "core/engine/engine.h"
#include "kernels/host/host.h"

#include <float.h>
#include <stdlib.h>
#include <string.h>

/* The array may not be aligned. */
PT_SHARED double load(pt_type type, const char *at) {
    union {
        uint8_t uint8;
        int32_t int32;
        int64_t int64;
        uint64_t uint64;
        float float32;
        double float64;
    } value;
    switch (type) {
    case PT_UINT8: return memcpy(&value, at, 1), value.uint8;
    case PT_INT32: return memcpy(&value, at, 4), value.int32;
    case PT_INT64: return memcpy(&value, at, 8), (double)value.int64;
    case PT_UINT64: return memcpy(&value, at, 8), (double)value.uint64;
    case PT_FLOAT32: return memcpy(&value, at, 4), value.float32;
    default: return memcpy(&value, at, 8), value.float64;
    }
}

static pt_status convert(const pt_items *base, int64_t first, int64_t count, size_t offset, size_t bytes, char *to,
                         pt_error *err) {
    const pt_array_items *items = (const pt_array_items *)base;
    const pt_type type = items->array.type, precision = items->precision;
    const bool has_handle = offset + bytes > items->width * pt_real_bytes(precision);
    const int64_t start = offset / pt_real_bytes(precision);
    const int64_t values = (bytes - has_handle * sizeof(pt_sparse_handle)) / pt_real_bytes(precision);
    const int64_t *strides = items->strides;
    for (int64_t i = 0; i < count; i++, to += bytes) {
        if (has_handle) ((pt_sparse_handle *)(to + bytes))[-1] = pt_sparse_handle_of(&items->sparse, first + i);
        if (!values) continue;
        const char *row = (const char *)items->array.data + (first + i) * strides[0];
        if (items->are_frames)
            for (int64_t k = start; k < start + values; k++)
                pt_real_set(precision, to, k - start, load(type, row + k / 3 * strides[1] + k % 3 * strides[2]));
        else
            for (int64_t k = 0; k < values; k++)
                pt_real_set(precision, to, k, load(type, row + (start + k) * strides[1]));
    }
    return err->status;
}

/* ---- Checking the values ---- */

PT_VECTORIZED static bool are_within(pt_type precision, const void *values, int64_t count, double least) {
    int within = 1;
    if (precision == PT_FLOAT64)
        for (int64_t k = 0; k < count; k++)
            within &= (((const double *)values)[k] >= least) & (((const double *)values)[k] <= DBL_MAX);
    else
        for (int64_t k = 0; k < count; k++)
            within &=
                (((const float *)values)[k] >= (float)fmax(least, -FLT_MAX)) & (((const float *)values)[k] <= FLT_MAX);
    return within;
}

/* Without their signs, the bits of real numbers are in the order of their sizes, and those of a NaN come last. */
PT_VECTORIZED static pt_value_range range_of(pt_type precision, const char *values, int64_t count) {
    uint64_t wide_top = 0, wide_bits = 0, wide;
    uint32_t top = 0, bits = 0, narrow;
    for (int64_t k = 0; k < (precision == PT_FLOAT64 ? count : 0); k++) {
        memcpy(&wide, values + k * sizeof wide, sizeof wide);
        wide_top = (wide & INT64_MAX) > wide_top ? wide & INT64_MAX : wide_top;
        wide_bits |= wide;
    }
    for (int64_t k = 0; k < (precision == PT_FLOAT64 ? 0 : count); k++) {
        memcpy(&narrow, values + k * sizeof narrow, sizeof narrow);
        top = (narrow & INT32_MAX) > top ? narrow & INT32_MAX : top;
        bits |= narrow;
    }
    const double largest =
        precision == PT_FLOAT64 ? load(PT_FLOAT64, (char *)&wide_top) : load(PT_FLOAT32, (char *)&top);
    return (pt_value_range){isnan(largest) ? INFINITY : largest, wide_bits >> 63 || bits >> 31};
}

static pt_value_range find_range(const pt_array_items *items) {
    enum { RUN = 1 << 15 };
    if (!items->base.memory || items->base.parts) return (pt_value_range){INFINITY, true};
    const int64_t count = items->base.count * items->width;
    double largest = 0;
    bool negative = false;
#pragma omp parallel for num_threads(items->session->device->threads) if (count > 1 << 18) reduction(max               \
                                                                                                     : largest)        \
    reduction(||                                                                                                       \
              : negative)
    for (int64_t k = 0; k < count; k += RUN) {
        const char *run = items->base.memory + k * pt_real_bytes(items->precision);
        const pt_value_range range = range_of(items->precision, run, pt_min(RUN, count - k));
        largest = fmax(largest, range.largest);
        negative |= range.may_be_negative;
    }
    return (pt_value_range){largest, negative};
}

/* The first item with a value in these columns that is not finite or is under `least`, or else the count of items. */
static int64_t find_outside(const pt_array_items *items, int64_t first, int64_t columns, double least, pt_error *err) {
    enum { RUN = 1024 };
    const size_t bytes = pt_real_bytes(items->precision);
    int64_t found = items->base.count;
#pragma omp parallel for num_threads(items->session->device->threads)                                                  \
    reduction(min                                                                                                      \
              : found) if (found * columns > 1 << 18)
    for (int64_t i = 0; i < items->base.count; i++) {
        for (int64_t k = first; k < first + columns && i < found; k += RUN) {
            double buffer[RUN];
            const int64_t count = pt_min(RUN, first + columns - k);
            const void *values = pt_items_peek(&items->base, i, 1, k * bytes, count * bytes, buffer, &(size_t){0}, err);
            if (!are_within(items->precision, values, count, least)) found = i;
        }
    }
    return found;
}

static int64_t find_negative_sparse(const pt_sparse_set *rows, const pt_channel *channel) {
    int64_t row = 0;
    for (; row < rows->count; row++) {
        const pt_row_values found = pt_sparse_values(channel, rows, row);
        if (!are_within(rows->precision, found.values, found.count, 0)) break;
    }
    return row;
}

pt_status pt_array_items_check_signs(const pt_array_items *items, const char *name, const pt_channel *channel,
                                     pt_error *err) {
    if (!items->range.may_be_negative) return PT_OK;
    const int64_t item = channel->sparse ? find_negative_sparse(&items->sparse, channel)
                                         : find_outside(items, channel->offset, channel->bins, 0, err);
    if (item == items->base.count) return PT_OK;
    return pt_fail(err, PT_EDATA,
                   "\"%s\": row %lld has a negative value, and %s takes none; shift or clip the features", name,
                   (long long)item, pt_kernel_name(channel->kernel));
}

static pt_status check_finite(pt_array_items *items, pt_error *err) {
    items->range = find_range(items);
    if (isfinite(items->range.largest)) return PT_OK;
    const int64_t item = find_outside(items, 0, items->width, -DBL_MAX, err);
    if (item == items->base.count) return PT_OK;
    return pt_fail(err, PT_EDATA, "%s %lld has a value that is NaN, infinite or too large for %s",
                   items->are_frames ? "frame" : "row", (long long)item,
                   items->precision == PT_FLOAT64 ? "float64" : "float32");
}

/* ---- Creating ---- */

static pt_status check_array(const pt_session *session, const pt_array *array, pt_type precision, pt_error *err) {
    PT_TRY(pt_require(array ? array->data : NULL, "array", err));
    if ((unsigned)array->type >= PT_STRING) return pt_fail(err, PT_EUSAGE, "\"array\" must hold numbers");
    if (array->axes != 2 && (array->axes != 3 || array->shape[2] != 3))
        return pt_fail(err, PT_EUSAGE, "\"array\" must be items x features, or frames x atoms x 3");
    if (array->shape[0] < 1 || array->shape[0] > PT_MAX_ITEMS || array->shape[1] < 1 || array->shape[1] > PT_MAX_WIDTH)
        return pt_fail(err, PT_EUSAGE,
                       "\"array\" is %lld x %lld; it must have 1 to %d rows, of 1 to %d features or atoms",
                       (long long)array->shape[0], (long long)array->shape[1], PT_MAX_ITEMS, PT_MAX_WIDTH);
    if (precision != PT_FLOAT64 && (precision != PT_FLOAT32 || array->axes == 3))
        return pt_fail(err, PT_EUSAGE, "\"precision\" must be PT_FLOAT64, or for features PT_FLOAT32");
    if (array->on_gpu && (!session->on_gpu || array->strides))
        return pt_fail(err, PT_EUSAGE, "\"array\" is on a GPU, so it needs the cuda back end and no strides");
    return PT_OK;
}

/* Returns whether the array has no gaps. */
static bool set_strides(pt_array_items *items, const pt_array *array) {
    int64_t dense = (int64_t)pt_type_bytes(array->type);
    bool has_no_gaps = true;
    for (int axis = array->axes; axis-- > 0; dense *= array->shape[axis]) {
        items->strides[axis] = array->strides ? array->strides[axis] : dense;
        has_no_gaps &= items->strides[axis] == dense || array->shape[axis] == 1;
    }
    return has_no_gaps;
}

static char *allocate_copy(pt_array_items *items, size_t bytes, pt_error *err) {
    items->taken.host_bytes += (double)bytes;
    pt_session_take(items->session, (pt_need){.host_bytes = (double)bytes}, "a copy of the items");
    return items->copy = pt_alloc_buffer(bytes, err);
}

/* The host decides every near tie in float64, so it needs the values too. */
static pt_status download(pt_array_items *items, pt_error *err) {
    pt_device *device = items->session->device;
    const size_t bytes = items->base.count * items->strides[0];
    if (!allocate_copy(items, bytes, err)) return PT_ENOMEM;
    device->backend->copy(device, items->copy, items->array.data, bytes);
    items->array.data = items->copy;
    return device->backend->wait(device, err);
}

static pt_status find_records(pt_array_items *items, const pt_array *array, pt_error *err) {
    const size_t bytes = items->base.count * items->base.record_bytes;
    const bool has_no_gaps = set_strides(items, array);
    if (array->on_gpu) PT_TRY(download(items, err));
    if (has_no_gaps && !items->base.parts && array->type == items->precision &&
        (uintptr_t)items->array.data % pt_type_bytes(array->type) == 0) {
        items->base.memory = items->array.data;
    } else if (!items->copy && (double)bytes <= pt_pool_left(&items->session->host_pool) / 2) {
        const pt_view all = pt_items_view(&items->base);
        if (!allocate_copy(items, bytes, err)) return PT_ENOMEM;
        PT_TRY(pt_view_read(&all, items->session->device->threads, items->copy, err));
        items->base.memory = items->copy;
    }
    return check_finite(items, err);
}

pt_status pt_items_create(pt_session *session, const pt_array *array, pt_type precision, pt_items **items,
                          pt_error *err) {
    PT_TRY(pt_session_enter(session, "session", err));
    PT_TRY(pt_result_clear(items, "items", err));
    PT_TRY(check_array(session, array, precision, err));
    pt_array_items *created = pt_alloc(1, sizeof *created, err);
    if (!created) return PT_ENOMEM;
    const int64_t width = array->shape[1] * (array->axes == 3 ? 3 : 1);
    *created = (pt_array_items){.base = {"finding", array->shape[0], width * pt_real_bytes(precision), .read = convert},
                                .session = session,
                                .array = *array,
                                .are_frames = array->axes == 3,
                                .precision = precision,
                                .width = width};
    if (find_records(created, array, err))
        pt_items_destroy(&created->base);
    else
        *items = &created->base;
    return err->status;
}

static pt_status check_sparse(const pt_session *session, const pt_csr *sparse, const pt_array *dense, pt_type precision,
                              int64_t *stored, pt_error *err) {
    PT_TRY(pt_require(sparse, "sparse", err));
    PT_TRY(pt_csr_check(sparse, stored, err));
    if (precision != PT_FLOAT32 && precision != PT_FLOAT64)
        return pt_fail(err, PT_EUSAGE, "\"precision\" must be PT_FLOAT32 or PT_FLOAT64");
    if (dense && (dense->axes != 2 || dense->shape[0] != sparse->rows))
        return pt_fail(err, PT_EUSAGE, "\"dense\" must have a row for each of the %lld sparse ones",
                       (long long)sparse->rows);
    return dense ? check_array(session, dense, precision, err) : PT_OK;
}

pt_status pt_items_create_sparse(pt_session *session, const pt_csr *sparse, const pt_array *dense, pt_type precision,
                                 pt_items **items, pt_error *err) {
    PT_TRY(pt_session_enter(session, "session", err));
    PT_TRY(pt_result_clear(items, "items", err));
    int64_t stored;
    PT_TRY(check_sparse(session, sparse, dense, precision, &stored, err));
    pt_array_items *created = pt_alloc(1, sizeof *created, err);
    if (!created) return PT_ENOMEM;
    const pt_array array = dense ? *dense : pt_matrix_of(precision, sparse->rows, 0, NULL);
    *created = (pt_array_items){
        .base = {"finding", sparse->rows, array.shape[1] * pt_real_bytes(precision) + sizeof(pt_sparse_handle),
                 .read = convert, .parts = created->parts, .part_count = PT_COUNT_OF(created->parts)},
        .session = session,
        .array = array,
        .precision = precision,
        .width = array.shape[1],
        .sparse = {precision, (int32_t)session->sparse_sets++, .nonzeros = stored},
        .parts = {{.columns = array.shape[1]}, {sparse->columns, &created->sparse}}};
    created->taken.host_bytes = pt_sparse_set_bytes(&created->sparse, sparse->rows);
    pt_session_take(session, created->taken, "a copy of the sparse rows");
    if (pt_csr_copy(sparse, &created->sparse, err) || find_records(created, &array, err))
        pt_items_destroy(&created->base);
    else
        *items = &created->base;
    return err->status;
}

void pt_items_destroy(pt_items *items) {
    pt_array_items *own = (pt_array_items *)items;
    if (!own) return;
    pt_engine_forget(own->session->engine);
    pt_session_give(own->session, own->taken);
    pt_sparse_set_free(&own->sparse);
    free(own->copy);
    free(own);
}

/* A sparse matrix on its way from a file to rows in memory. */
#include "batch/readers/tables/triplets.h"

#include "batch/console/console.h"
#include "core/base/memory.h"

#include <math.h>
#include <stdlib.h>

enum { RUN = 4096 }; /* numbers that are read at a time */

static bool is_whole_below(double number, double limit) {
    return number >= 0 && number < limit && number == floor(number);
}

pt_status pt_triplets_set_shape(pt_triplets *triplets, const double shape[2], pt_error *err) {
    if (!is_whole_below(shape[0], 0x1p31) || !is_whole_below(shape[1], 0x1p31))
        return pt_fail(err, PT_EDATA, "%s declares %.15g rows and %.15g columns; each must be a count of at most %d",
                       triplets->name, shape[0], shape[1], PT_MAX_SPARSE_WIDTH);
    triplets->shape[0] = (int64_t)shape[0];
    triplets->shape[1] = (int64_t)shape[1];
    return PT_OK;
}

static pt_status read_run(pt_vector_reader vector, int64_t count, double *numbers, pt_error *err) {
    if (pt_console.stop_requested)
        return pt_fail(err, PT_STOPPED, "stopped while reading; run the job again to resume it");
    return vector.read(vector.self, count, numbers, err);
}

static pt_status allocate(pt_triplets *t, int64_t count, pt_error *err) {
    t->count = count;
    t->places[0] = pt_alloc_buffer(count * sizeof(int32_t), err);
    t->places[1] = pt_alloc_buffer(count * sizeof(int32_t), err);
    t->values = pt_alloc_buffer(count * sizeof(double), err);
    return t->places[0] && t->places[1] && t->values ? PT_OK : PT_ENOMEM;
}

static pt_status read_places(pt_triplets *t, int axis, pt_vector_reader indices, pt_error *err) {
    double numbers[RUN];
    for (int64_t k = 0; k < t->count; k++) {
        if (k % RUN == 0) PT_TRY(read_run(indices, pt_min(RUN, t->count - k), numbers, err));
        if (!is_whole_below(numbers[k % RUN], (double)t->shape[axis]))
            return pt_fail(
                err, PT_EDATA, "%s is damaged: \"%s\" has %.15g at %lld, but there are %lld %s; save it again", t->name,
                indices.name, numbers[k % RUN], (long long)k, (long long)t->shape[axis], axis ? "columns" : "rows");
        t->places[axis][k] = (int32_t)numbers[k % RUN];
    }
    return PT_OK;
}

static pt_status read_values(pt_triplets *t, pt_vector_reader values, pt_error *err) {
    t->is_logical = values.is_logical;
    for (int64_t k = 0; k < t->count; k += RUN) PT_TRY(read_run(values, pt_min(RUN, t->count - k), t->values + k, err));
    return PT_OK;
}

static pt_status check_lengths(const pt_triplets *t, pt_vector_reader first, pt_vector_reader second, pt_error *err) {
    if (first.length == second.length) return PT_OK;
    return pt_fail(err, PT_EDATA, "%s is damaged: \"%s\" has %lld numbers, but \"%s\" has %lld; save it again", t->name,
                   first.name, (long long)first.length, second.name, (long long)second.length);
}

static pt_status read_pointers(pt_triplets *t, int axis, pt_vector_reader pointers, pt_error *err) {
    double numbers[RUN];
    int64_t filled = 0;
    for (int64_t i = 0; i < pointers.length; i++) {
        if (i % RUN == 0) PT_TRY(read_run(pointers, pt_min(RUN, pointers.length - i), numbers, err));
        const double end = numbers[i % RUN], least = i + 1 == pointers.length ? (double)t->count : (double)filled;
        if (end < least || !is_whole_below(end, i ? (double)t->count + 1 : 1))
            return pt_fail(
                err, PT_EDATA,
                "%s is damaged: \"%s\" has %.15g at %lld, but must rise from 0 to the %lld values; save it again",
                t->name, pointers.name, end, (long long)i, (long long)t->count);
        while (filled < (int64_t)end) t->places[axis][filled++] = (int32_t)(i - 1);
    }
    return PT_OK;
}

pt_status pt_triplets_read_compressed(pt_triplets *triplets, int axis, pt_vector_reader pointers,
                                      pt_vector_reader indices, pt_vector_reader values, pt_error *err) {
    if (pointers.length != triplets->shape[axis] + 1)
        return pt_fail(err, PT_EDATA,
                       "%s is damaged: \"%s\" has %lld numbers, but its %lld %s need one more than that; save it again",
                       triplets->name, pointers.name, (long long)pointers.length, (long long)triplets->shape[axis],
                       axis ? "columns" : "rows");
    PT_TRY(check_lengths(triplets, indices, values, err));
    PT_TRY(allocate(triplets, values.length, err));
    PT_TRY(read_pointers(triplets, axis, pointers, err));
    PT_TRY(read_places(triplets, !axis, indices, err));
    return read_values(triplets, values, err);
}

pt_status pt_triplets_read_coordinates(pt_triplets *triplets, pt_vector_reader rows, pt_vector_reader columns,
                                       pt_vector_reader values, pt_error *err) {
    PT_TRY(check_lengths(triplets, rows, values, err));
    PT_TRY(check_lengths(triplets, columns, values, err));
    PT_TRY(allocate(triplets, values.length, err));
    PT_TRY(read_places(triplets, 0, rows, err));
    PT_TRY(read_places(triplets, 1, columns, err));
    return read_values(triplets, values, err);
}

void pt_triplets_transpose(pt_triplets *t) {
    *t = (pt_triplets){t->name,  {t->shape[1], t->shape[0]},   t->is_logical,
                       t->count, {t->places[1], t->places[0]}, t->values};
}

/* A counting sort, unless they are in order already. The set takes over their columns and values. */
static pt_status sort_by_row(pt_triplets *t, pt_sparse_set *rows, pt_error *err) {
    int64_t *starts = rows->starts = pt_alloc(rows->count + 2, sizeof *starts, err);
    if (!starts) return PT_ENOMEM;
    bool in_order = true;
    for (int64_t k = 0; k < t->count; k++) {
        starts[t->places[0][k] + 2]++;
        in_order &= k == 0 || t->places[0][k - 1] <= t->places[0][k];
    }
    for (int64_t row = 0; row < rows->count; row++) starts[row + 2] += starts[row + 1];
    rows->indices = in_order ? t->places[1] : pt_alloc_buffer(t->count * sizeof(int32_t), err);
    double *values = rows->values = in_order ? t->values : pt_alloc_buffer(t->count * sizeof(double), err);
    for (int64_t k = 0; rows->indices && values && k < t->count; k++) {
        const int64_t place = starts[t->places[0][k] + 1]++;
        rows->indices[place] = t->places[1][k];
        values[place] = t->values[k];
    }
    if (in_order) t->places[1] = NULL, t->values = NULL;
    return rows->indices && values ? PT_OK : PT_ENOMEM;
}

static pt_status tidy_rows(pt_sparse_set *rows, bool is_logical, pt_error *err) {
    pt_sparse_entry *entries = NULL;
    size_t capacity = 0;
    double *values = rows->values;
    for (int64_t row = 0, first = 0; row < rows->count; row++) {
        const int64_t given = rows->starts[row + 1] - first;
        if (pt_grow(&entries, &capacity, given + 1, sizeof *entries, err)) break;
        for (int64_t k = 0; k < given; k++) entries[k] = (pt_sparse_entry){rows->indices[first + k], values[first + k]};
        const int64_t count = pt_sparse_entries_tidy(entries, given);
        for (int64_t k = 0; k < count; k++, rows->nonzeros++) {
            rows->indices[rows->nonzeros] = (int32_t)entries[k].index;
            values[rows->nonzeros] = is_logical ? 1 : entries[k].value;
        }
        first += given;
        rows->starts[row + 1] = rows->nonzeros;
    }
    free(entries);
    return err->status;
}

pt_status pt_triplets_to_rows(pt_triplets *triplets, pt_sparse_set *rows, pt_error *err) {
    enum { FEW_ROWS = 1 << 16, MOST_ROWS_A_VALUE = 64 };
    *rows = (pt_sparse_set){.precision = PT_FLOAT64, .count = triplets->shape[0]};
    if (rows->count > FEW_ROWS + MOST_ROWS_A_VALUE * triplets->count)
        return pt_fail(err, PT_EDATA,
                       "%s declares %lld items but holds only %lld values, so nearly all would be empty; correct its "
                       "shape, or check \"transpose\"",
                       triplets->name, (long long)rows->count, (long long)triplets->count);
    PT_TRY(sort_by_row(triplets, rows, err));
    return tidy_rows(rows, triplets->is_logical, err);
}

void pt_triplets_free(pt_triplets *triplets) {
    free(triplets->places[0]);
    free(triplets->places[1]);
    free(triplets->values);
    *triplets = (pt_triplets){0};
}

/* Reducing tiles of distances in host memory. Each works on runs of a row, and tests a whole run in vector registers
 * before it looks at single entries, which nearly all runs never need. */
#include "kernels/select.h"
#include "core/base/sizes.h"
#include "kernels/host/host.h"

#include <math.h>
#include <string.h>

enum { RUN = 128, FLAGS = 64, PARALLEL_ENTRIES = 1 << 16 };

/* Reads the run that starts at an entry, and returns its length. */
PT_SHARED int read_run(const pt_distances *tile, int64_t row, int64_t column, double run[RUN]) {
    const int length = (int)pt_min(RUN, tile->columns - column);
    const int64_t first = row * tile->columns + column;
    if (tile->precision == PT_FLOAT64)
        memcpy(run, (const double *)tile->values + first, length * sizeof *run);
    else
        for (int j = 0; j < length; j++) run[j] = ((const float *)tile->values)[first + j];
    return length;
}

PT_SHARED int64_t count_between(const double *run, int length, double low, double high) {
    int64_t count = 0;
    for (int j = 0; j < length; j++) count += (run[j] >= low) & (run[j] <= high);
    return count;
}

/* A bit for each of up to 64 entries that lies in the range, so that only those are looked at singly. */
PT_SHARED uint64_t flag_between(const double *run, int64_t length, double low, double high) {
    uint64_t flags = 0;
    for (int64_t j = 0; j < length; j++) flags |= (uint64_t)((run[j] >= low) & (run[j] <= high)) << j;
    return flags;
}

static bool is_large(const pt_distances *tile) { return tile->rows * tile->columns > PARALLEL_ENTRIES; }

PT_VECTORIZED static void keep_in_row(const pt_distances *tile, const pt_shortlists *to, int64_t row) {
    pt_neighbor *list = to->lists + row * to->length;
    double run[RUN];
    for (int64_t column = 0; column < tile->columns; column += RUN) {
        const int length = read_run(tile, row, column, run);
        if (!count_between(run, length, 0, list->distance)) continue;
        for (int start = 0; start < length; start += FLAGS) {
            uint64_t flags = flag_between(run + start, pt_min(FLAGS, length - start), 0, list->distance);
            for (; flags; flags &= flags - 1) {
                const int j = start + __builtin_ctzll(flags);
                if (!to->skip_diagonal || column + j != row)
                    pt_shortlist_offer(list, to->length, (pt_neighbor){run[j], to->first_item + column + j});
            }
        }
    }
}

/* From the last row up: in a trajectory those are nearest to the columns, and leave little for the others to replace.
 */
PT_VECTORIZED static void keep_in_columns(const pt_distances *tile, const pt_shortlists *to, int64_t column) {
    pt_neighbor *lists = to->lists + column * to->length;
    const int length = (int)pt_min(RUN, tile->columns - column);
    double run[RUN] = {0}, farthest[RUN];
    for (int j = 0; j < length; j++) farthest[j] = lists[j * to->length].distance;
    for (int64_t row = tile->rows - 1; row >= 0; row--) {
        read_run(tile, row, column, run);
        int64_t offers = 0;
        for (int j = 0; j < length; j++) offers += run[j] <= farthest[j];
        for (int j = 0; offers && j < length; j++) {
            if (run[j] > farthest[j] || (to->skip_diagonal && column + j == row)) continue;
            pt_shortlist_offer(lists + j * to->length, to->length, (pt_neighbor){run[j], to->first_item + row});
            farthest[j] = lists[j * to->length].distance;
        }
    }
}

static void keep_nearest(pt_device *device, const pt_distances *tile, const pt_shortlists *shortlists) {
    if (shortlists->of_columns) {
#pragma omp parallel for num_threads(device->threads) schedule(dynamic) if (is_large(tile))
        for (int64_t column = 0; column < tile->columns; column += RUN) keep_in_columns(tile, shortlists, column);
    } else {
#pragma omp parallel for num_threads(device->threads) schedule(dynamic, 16) if (is_large(tile))
        for (int64_t row = 0; row < tile->rows; row++) keep_in_row(tile, shortlists, row);
    }
}

PT_VECTORIZED static void collect_row(const pt_distances *tile, const pt_band *band, int64_t row,
                                      pt_candidate *candidates, int64_t capacity, int64_t *found) {
    const double high = band->row_highs ? band->row_highs[row] : band->column_highs ? INFINITY : band->high;
    double run[RUN];
    for (int64_t column = 0; column < tile->columns; column += RUN) {
        const int length = read_run(tile, row, column, run);
        for (int j = 0; band->column_highs && j < length; j++)
            run[j] = run[j] <= band->column_highs[column + j] ? run[j] : NAN;
        const int64_t count = count_between(run, length, band->low, high);
        if (!count) continue;
        int64_t slot = __atomic_fetch_add(found, count, __ATOMIC_RELAXED);
        for (int start = 0; start < length; start += FLAGS) {
            uint64_t flags = flag_between(run + start, pt_min(FLAGS, length - start), band->low, high);
            for (; flags && slot < capacity; flags &= flags - 1) {
                const int j = start + __builtin_ctzll(flags);
                candidates[slot++] = (pt_candidate){(int32_t)row, (int32_t)(column + j), run[j]};
            }
        }
    }
}

static void collect(pt_device *device, const pt_distances *tile, const pt_band *band, pt_candidate *candidates,
                    int64_t capacity, int64_t *found) {
    *found = 0;
#pragma omp parallel for num_threads(device->threads) if (is_large(tile))
    for (int64_t row = 0; row < tile->rows; row++) collect_row(tile, band, row, candidates, capacity, found);
}

PT_VECTORIZED static void add_up_columns(const pt_distances *tile, const pt_term *term, int64_t column,
                                         double *row_totals, double *column_totals) {
    double run[RUN];
    for (int64_t row = 0; row < tile->rows; row++) {
        const int length = read_run(tile, row, column, run);
        if (term->row_labels)
            for (int j = 0; j < length; j++)
                run[j] = term->row_labels[row] == term->column_labels[column + j] ? run[j] : 0;
        else
            for (int j = 0; j < length; j++) run[j] = run[j] < term->below ? 1 : 0;
        double total = 0;
#pragma omp simd reduction(+ : total)
        for (int j = 0; j < length; j++) {
            total += run[j];
            column_totals[column + j] += run[j];
        }
        if (row_totals && total != 0) {
#pragma omp atomic
            row_totals[row] += total;
        }
    }
}

static void add_up(pt_device *device, const pt_distances *tile, const pt_term *term, double *row_totals,
                   double *column_totals) {
#pragma omp parallel for num_threads(device->threads) if (is_large(tile))
    for (int64_t column = 0; column < tile->columns; column += RUN)
        add_up_columns(tile, term, column, row_totals, column_totals);
}

const pt_select_ops pt_host_select = {.keep_nearest = keep_nearest, .collect = collect, .add_up = add_up};

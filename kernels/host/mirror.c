/* Transposing tiles in host memory. */
#include "core/base/sizes.h"
#include "kernels/host/host.h"

enum { PATCH = 16, BAND = 64, PARALLEL_ENTRIES = 1 << 18 };

/* Through a small square, so that both matrices are touched a whole cache line at a time whatever their strides. */
#define DEFINE_PATCH(name, Real)                                                                                       \
    PT_VECTORIZED static void name(const void *in, int64_t in_stride, void *out, int64_t out_stride) {                 \
        Real square[PATCH][PATCH];                                                                                     \
        for (int i = 0; i < PATCH; i++)                                                                                \
            for (int j = 0; j < PATCH; j++) square[i][j] = ((const Real *)in)[i * in_stride + j];                      \
        for (int j = 0; j < PATCH; j++)                                                                                \
            for (int i = 0; i < PATCH; i++) ((Real *)out)[j * out_stride + i] = square[i][j];                          \
    }
DEFINE_PATCH(transpose_patch32, float)
DEFINE_PATCH(transpose_patch64, double)

/* The patch whose corner is (row, column); with `above`, only its entries above the diagonal. */
static void transpose_patch(pt_type precision, const void *in, int64_t rows, int64_t columns, void *out, int64_t row,
                            int64_t column, bool above) {
    if (row + PATCH <= rows && column + PATCH <= columns && !(above && row == column)) {
        const size_t bytes = pt_real_bytes(precision);
        (precision == PT_FLOAT64 ? transpose_patch64
                                 : transpose_patch32)((const char *)in + (row * columns + column) * bytes, columns,
                                                      (char *)out + (column * rows + row) * bytes, rows);
        return;
    }
    for (int64_t i = row; i < pt_min(row + PATCH, rows); i++)
        for (int64_t j = above ? pt_max(column, i + 1) : column; j < pt_min(column + PATCH, columns); j++)
            pt_real_set(precision, out, j * rows + i, pt_real_get(precision, in, i * columns + j));
}

static void transpose(const pt_device *device, pt_type precision, const void *in, int64_t rows, int64_t columns,
                      void *out, bool above) {
#pragma omp parallel for num_threads(device->threads) schedule(dynamic) if (rows * columns > PARALLEL_ENTRIES)
    for (int64_t band = 0; band < columns; band += BAND)
        for (int64_t row = 0; row < rows; row += PATCH)
            for (int64_t column = above ? pt_max(band, row) : band; column < pt_min(band + BAND, columns);
                 column += PATCH)
                transpose_patch(precision, in, rows, columns, out, row, column, above);
}

void pt_host_transpose(pt_device *device, pt_type precision, const void *in, int64_t rows, int64_t columns, void *out) {
    transpose(device, precision, in, rows, columns, out, false);
}

void pt_host_symmetrize(pt_device *device, pt_type precision, void *values, int64_t side) {
    transpose(device, precision, values, side, side, values, true);
}

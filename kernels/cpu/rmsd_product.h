/* The covariances of one panel of frames with another: a register-blocked float64 matrix product, whose results stay
 * in the first-level cache. The including file defines VECTOR_DOUBLES. */
#pragma once

#include "core/base/sizes.h"
#include "kernels/cpu/rmsd.h"

/* Pair i is row i / PT_CPU_PANEL against column i % PT_CPU_PANEL. */
enum { PT_BATCH = PT_CPU_PANEL * PT_CPU_PANEL };
#define PT_BATCH_FUNCTION PT_SHARED
/* NOLINTNEXTLINE(bugprone-macro-parentheses): `i` is declared here */
#define PT_EACH_PAIR(batch, i) for (int i = 0; i < (batch)->rows * PT_CPU_PANEL; i++)

typedef struct {
    const double *row_panel, *column_panel;
    int rows, columns;
    double squares[PT_BATCH];
    double (*covariances)[9][PT_BATCH]; /* for a search over groups */
} pt_batch;

PT_SHARED double pt_batch_squares(const pt_batch *batch, int pair) { return batch->squares[pair]; }

/* A chunk of both panels takes 18 KiB, and so stays in the first-level cache. */
enum { SLOT_DOUBLES = 3 * PT_CPU_PANEL, CHUNK_SLOTS = 48 };

typedef double vector __attribute__((vector_size(VECTOR_DOUBLES * sizeof(double)), aligned(sizeof(double))));

/* One row against a vector of columns: nine sums in registers, and six loads for every nine multiplications. */
PT_SHARED void multiply_strip(const double *row, const double *columns, int32_t start, int32_t count,
                              const int32_t *partners, double sums[9][PT_BATCH], int pair) {
    vector sum[9];
    PT_UNROLL
    for (int e = 0; e < 9; e++) sum[e] = *(const vector *)&sums[e][pair];
    for (int64_t k = 0; k < count; k++) {
        const double *a = row + (start + k) * SLOT_DOUBLES;
        const double *b = columns + (partners ? partners[k] : start + k) * SLOT_DOUBLES;
        PT_UNROLL
        for (int e = 0; e < 9; e++) sum[e] += a[e / 3 * PT_CPU_PANEL] * *(const vector *)&b[e % 3 * PT_CPU_PANEL];
    }
    PT_UNROLL
    for (int e = 0; e < 9; e++) *(vector *)&sums[e][pair] = sum[e];
}

__attribute__((noinline)) static void pt_batch_multiply(const pt_batch *batch, int32_t start, int32_t end,
                                                        const int32_t *partners, double sums[9][PT_BATCH]) {
    for (int32_t chunk = start; chunk < end; chunk += CHUNK_SLOTS) {
        const int32_t count = pt_min(CHUNK_SLOTS, end - chunk);
        for (int pair = 0; pair < batch->rows * PT_CPU_PANEL; pair += VECTOR_DOUBLES) {
            if (pair % PT_CPU_PANEL >= batch->columns) continue;
            const double *row = batch->row_panel + pair / PT_CPU_PANEL;
            const double *columns = batch->column_panel + pair % PT_CPU_PANEL;
            if (partners)
                multiply_strip(row, columns, chunk, count, partners + (chunk - start), sums, pair);
            else
                multiply_strip(row, columns, chunk, count, NULL, sums, pair);
        }
    }
}

PT_SHARED pt_batch batch_at(const pt_rmsd_tile *tile, int64_t row, int64_t column) {
    const pt_block *block = &tile->block;
    const int64_t panel_doubles = pt_panel_doubles(&tile->plan, PT_CPU_PANEL);
    const int64_t squares_at = pt_panel_squares_at(&tile->plan, PT_CPU_PANEL);
    pt_batch batch = {.row_panel = (const double *)block->row_slab + row / PT_CPU_PANEL * panel_doubles,
                      .column_panel = (const double *)block->column_slab + column / PT_CPU_PANEL * panel_doubles,
                      .rows = pt_min(PT_CPU_PANEL, block->rows - row),
                      .columns = pt_min(PT_CPU_PANEL, block->columns - column)};
    for (int r = 0; r < PT_CPU_PANEL; r++)
        for (int c = 0; c < PT_CPU_PANEL; c++)
            batch.squares[r * PT_CPU_PANEL + c] = batch.row_panel[squares_at + r] + batch.column_panel[squares_at + c];
    return batch;
}

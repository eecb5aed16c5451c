/* The CPU's fast RMSD measure: its slab layout, and the code that is compiled for each instruction set. */
#pragma once

#include "kernels/cpu/rmsd.h"
#include "kernels/rmsd/fast.h"

/* A panel's deviations are [slot][axis][frame], in the accurate plan's slots, and its terms are [term][frame]. Products
 * are summed a chunk of slots at a time, which keeps both the error and the use of the first-level cache small. */
enum { PT_CPU_FAST_PANEL = 16, PT_CPU_FAST_CHUNK = 72 };

typedef struct {
    const float *deviations, *terms;
} pt_cpu_fast_slab;

typedef struct {
    pt_rmsd_tile accurate;
    pt_fast_plan plan;
    pt_cpu_fast_slab rows, columns;
} pt_cpu_fast_tile;

/* Computes the entries of the panel of rows that starts at `row` against the panel that starts at `column`. Returns
 * whether the accurate measure alone would have been faster. */
typedef bool pt_cpu_fast_panels(const pt_cpu_fast_tile *tile, int64_t row, int64_t column);
pt_cpu_fast_panels pt_cpu_fast_panels_portable, pt_cpu_fast_panels_avx2, pt_cpu_fast_panels_avx512;

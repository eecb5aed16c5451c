/* The CPU's RMSD measure: its slab layout, and the code that is compiled for each instruction set. */
#pragma once

#include "kernels/rmsd/groups/measure.h"

/* A panel is [slot][axis][frame], so one vector holds the same coordinate of several frames. */
enum { PT_CPU_PANEL = 8 };

static inline pt_steps pt_cpu_panel_steps(void) { return pt_steps_even(3 * PT_CPU_PANEL, PT_CPU_PANEL); }

/* Computes the entries of the panel of rows that starts at `row` against the panel that starts at `column`. */
typedef void pt_cpu_rmsd_panels(const pt_rmsd_tile *tile, int64_t row, int64_t column);
pt_cpu_rmsd_panels pt_cpu_rmsd_panels_portable, pt_cpu_rmsd_panels_avx2, pt_cpu_rmsd_panels_avx512;

typedef void pt_cpu_group_panels(const pt_group_tile *tile, int64_t row, int64_t column);
pt_cpu_group_panels pt_cpu_group_panels_portable, pt_cpu_group_panels_avx2, pt_cpu_group_panels_avx512;

void pt_cpu_rmsd_prepare(const pt_measure *base, const void *records, int64_t count, void *slab);

/* A thread takes a square of this many frames a side, so each frame that it fetches from memory serves many pairs. */
enum { PT_CPU_PATCH = 8 * PT_CPU_PANEL };

/* `self` is a pt_rmsd_tile. */
void pt_cpu_rmsd_patch(const void *self, int64_t top, int64_t left);

void pt_cpu_for_each_patch(const pt_device *device, const pt_block *block,
                           void (*compute_patch)(const void *self, int64_t top, int64_t left), const void *self);

pt_status pt_cpu_measure_fast_rmsd(pt_device *device, const pt_rmsd_spec *spec, pt_measure **out, pt_error *err);
pt_status pt_cpu_measure_groups(pt_device *device, const pt_rmsd_spec *spec, pt_measure **out, pt_error *err);

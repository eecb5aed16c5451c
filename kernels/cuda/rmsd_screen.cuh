/* Selecting from the GPU's fast RMSD with no tile in memory. See select.h. */
#pragma once

#include "kernels/select.h"

/* Of the block's scratch. */
size_t pt_cuda_screen_bytes(const pt_measure *fast, int64_t rows, int64_t columns);

void pt_cuda_screen_nearest(const pt_measure *fast, const pt_block *block, const pt_shortlists *of_rows,
                            const pt_shortlists *of_columns, int64_t *found);
void pt_cuda_screen_within(const pt_measure *fast, const pt_block *block, const pt_counting *counting, int64_t *found);

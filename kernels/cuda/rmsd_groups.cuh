/* What the two halves of the GPU's RMSD over groups of equivalent atoms share. */
#pragma once

#include "kernels/cuda/device.cuh"
#include "kernels/rmsd/groups/measure.h"

/* A tile is done a patch at a time, to bound its scratch. */
struct pt_group_patch {
    static constexpr int MOST_SIDE = 1024, STEP = 32;
    int64_t top, left;
    int rows, columns;   /* multiples of STEP, so they may pass the tile's edges */
    double *covariances; /* [pt_covariance][9][rows][columns] */

    __device__ double &at(pt_covariance which, int entry, int row, int column) const {
        return covariances[((which * 9 + entry) * rows + row) * columns + column];
    }
};

/* Fills in the covariances of the pairs that are wanted. */
void pt_cuda_covary_patch(pt_cuda_device *gpu, const pt_rmsd_tile &tile, pt_group_patch patch);

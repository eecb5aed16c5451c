/* One frame in any layout, and its preparation, by one thread or by a block of GPU threads. */
#pragma once

#include "kernels/rmsd/plan.h"
#include "kernels/rmsd/rotation.h"

/* The threads that share a loop over slots: one, or all the whole warps of a block. */
typedef struct {
    int lane, lanes;
} pt_threads;

PT_SHARED pt_threads pt_one_thread(void) {
    const pt_threads threads = {0, 1};
    return threads;
}

PT_SHARED void pt_threads_barrier(pt_threads threads) {
#ifdef __CUDA_ARCH__
    if (threads.lanes > 1) __syncthreads();
#endif
    (void)threads;
}

/* Leaves every thread with the same sums of up to 9 values, added in a fixed order. */
PT_SHARED void pt_threads_sum(pt_threads threads, double *values, int count) {
#ifdef __CUDA_ARCH__
    if (threads.lanes == 1) return;
    __shared__ double warp_sums[32][9];
    PT_UNROLL
    for (int v = 0; v < count; v++) {
        for (int distance = 16; distance > 0; distance /= 2) values[v] += __shfl_xor_sync(~0u, values[v], distance);
        if (threads.lane % 32 == 0) warp_sums[threads.lane / 32][v] = values[v];
    }
    __syncthreads();
    PT_UNROLL
    for (int v = 0; v < count; v++) {
        values[v] = 0;
        for (int warp = 0; warp < threads.lanes / 32; warp++) values[v] += warp_sums[warp][v];
    }
    __syncthreads();
#endif
    (void)threads, (void)values, (void)count;
}

/* How many entries lie between two groups of PT_SLOT_GROUP points, two points of a group, and two axes of a point. */
typedef struct {
    int64_t group, point, axis;
} pt_steps;

PT_SHARED pt_steps pt_steps_even(int64_t point, int64_t axis) {
    const pt_steps steps = {PT_SLOT_GROUP * point, point, axis};
    return steps;
}

PT_SHARED int64_t pt_steps_to(pt_steps steps, uint32_t point, int axis) {
    const int64_t beyond_even = steps.group - PT_SLOT_GROUP * steps.point;
    return point * steps.point + point / PT_SLOT_GROUP * beyond_even + axis * steps.axis;
}

/* Its points are atoms, or slots once it is prepared. */
typedef struct {
    const double *xyz;
    pt_steps steps;
} pt_slots;

PT_SHARED void pt_slots_get(pt_slots frame, int32_t point, double out[3]) {
    PT_UNROLL
    for (int axis = 0; axis < 3; axis++) out[axis] = frame.xyz[pt_steps_to(frame.steps, point, axis)];
}

/* Fills a frame's slots from its atoms. Returns the sum of squares over the measured slots. */
PT_SHARED double pt_slots_prepare(const pt_rmsd_plan *plan, pt_threads threads, pt_slots atoms, double *slots,
                                  pt_steps steps) {
    /* Summing from a fitted atom keeps the centre accurate far from the origin. */
    double origin[3] = {0, 0, 0}, centre[3] = {0, 0, 0}, xyz[3], squares = 0;
    if (plan->fit != PT_FIT_NONE) {
        pt_slots_get(atoms, plan->atom[plan->fitted.start], origin);
        for (int32_t slot = plan->fitted.start + threads.lane; slot < plan->fitted.end; slot += threads.lanes) {
            pt_slots_get(atoms, plan->atom[slot], xyz);
            const double share = plan->scale[slot] * plan->scale[slot];
            PT_UNROLL
            for (int axis = 0; axis < 3; axis++) centre[axis] += share * (xyz[axis] - origin[axis]);
        }
        pt_threads_sum(threads, centre, 3);
    }
    for (int32_t slot = threads.lane; slot < plan->slots; slot += threads.lanes) {
        pt_slots_get(atoms, plan->atom[slot], xyz);
        const double scale = plan->scale[slot];
        PT_UNROLL
        for (int axis = 0; axis < 3; axis++)
            slots[pt_steps_to(steps, slot, axis)] = xyz[axis] = scale * (xyz[axis] - origin[axis] - centre[axis]);
        if (slot < plan->measured.end) squares += pt_dot3(xyz, xyz);
    }
    pt_threads_sum(threads, &squares, 1);
    return squares;
}

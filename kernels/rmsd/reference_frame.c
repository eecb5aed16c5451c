/* The frame that the fast measure lays all others on: the geometric median of a sample, on its principal axes. */
#include "kernels/rmsd/reference_frame.h"

#include "core/base/memory.h"
#include "kernels/host/host.h"
#include "kernels/rmsd/overlay.h"

#include <stdlib.h>
#include <string.h>

static pt_slots packed(const double *xyz) { return (pt_slots){xyz, pt_steps_even(3, 1)}; }

/* A step of Weiszfeld's method: the mean of the fitted frames, each weighted by the inverse of its distance. Unlike
 * the plain mean, this settles on a structure that most of the frames share. */
static void approach_median(const pt_rmsd_plan *plan, const double *frames, int64_t count, double *median,
                            double *sum) {
    const int64_t width = 3 * plan->slots;
    double total = 0;
    memset(sum, 0, width * sizeof *sum);
    for (const double *frame = frames; frame < frames + count * width; frame += width) {
        const pt_slots_pair pair = {packed(median), packed(frame), 0};
        const pt_overlay lay = pt_overlay_try(plan, pt_one_thread(), &pair, 0);
        const double weight = 1 / (lay.rmsd + 1e-10);
        for (int64_t k = 0; k < width; k++) sum[k] += weight * pt_dot3(lay.rotation + k % 3 * 3, frame + k / 3 * 3);
        total += weight;
    }
    for (int64_t k = 0; k < width; k++) median[k] = sum[k] / total;
}

/* Only then is the spin of a rod about its length held apart from the large terms of the other two axes. */
static void turn_to_principal_axes(double *xyz, int32_t slots) {
    enum { SWEEPS = 8 };
    double moments[4][4] = {{0}}, axes[4][4] = {{1}, {0, 1}, {0, 0, 1}};
    for (const double *r = xyz; r < xyz + 3 * slots; r += 3)
        for (int e = 0; e < 9; e++) moments[e / 3][e % 3] += r[e / 3] * r[e % 3];
    const double negligible = 0x1p-54 * (moments[0][0] + moments[1][1] + moments[2][2]) + 0x1p-500;
    for (int turn = 0; turn < 3 * SWEEPS; turn++) {
        const int p = turn % 3, q = (turn + 1) % 3;
        if (fabs(moments[p][q]) > negligible) pt_jacobi_turn(moments, axes, p, q);
    }
    for (double *r = xyz; r < xyz + 3 * slots; r += 3) {
        const double turned[3] = {pt_dot3(axes[0], r), pt_dot3(axes[1], r), pt_dot3(axes[2], r)};
        memcpy(r, turned, sizeof turned);
    }
}

static int32_t find_root(int32_t *parents, int32_t slot) {
    while (parents[slot] != slot) slot = parents[slot] = parents[parents[slot]];
    return slot;
}

/* Puts all the slots that can trade places at their common centre. */
static void merge_equivalent_slots(const pt_rmsd_plan *plan, double *xyz, pt_error *err) {
    const pt_section *section = &plan->measured;
    int32_t *parents = pt_alloc(2 * plan->slots, sizeof *parents, err);
    if (!parents) return;
    int32_t *sizes = parents + plan->slots;
    for (int32_t slot = 0; slot < plan->slots; slot++) parents[slot] = slot, sizes[slot] = 1;
    for (int32_t p = 0; p < plan->permutation_count; p++) {
        for (int32_t slot = section->moved; slot < section->end; slot++) {
            const int32_t a = find_root(parents, slot), b = find_root(parents, pt_section_partner(section, p, slot));
            if (a == b) continue;
            parents[b] = a;
            sizes[a] += sizes[b];
            for (int k = 0; k < 3; k++) xyz[3 * a + k] += (xyz[3 * b + k] - xyz[3 * a + k]) * sizes[b] / sizes[a];
        }
    }
    for (int32_t slot = section->moved; slot < section->end; slot++)
        memmove(xyz + 3 * slot, xyz + 3 * find_root(parents, slot), sizeof(double[3]));
    free(parents);
}

static void find_median(const pt_rmsd_plan *plan, const pt_rmsd_spec *spec, double *median, pt_error *err) {
    enum { STEPS = 12 };
    const int64_t width = 3 * plan->slots, count = spec->sample_count;
    double *frames = pt_alloc((count + 1) * width, sizeof *frames, err);
    if (!frames) return;
    for (int64_t f = 0; f < count; f++)
        pt_slots_prepare(plan, pt_one_thread(), packed(spec->sample + f * 3 * plan->atoms), frames + f * width,
                         pt_steps_even(3, 1));
    /* A start on one of the frames would stay there. */
    for (int64_t k = 0; k < width; k++) median[k] = frames[k] / 2;
    for (int step = 0; step < STEPS; step++) approach_median(plan, frames, count, median, frames + count * width);
    free(frames);
}

double *pt_reference_frame_create(const pt_rmsd_spec *spec, pt_error *err) {
    pt_device host = {.backend = &pt_cpu_backend, .threads = 1};
    pt_rmsd_plan plan;
    if (pt_rmsd_plan_create(&host, spec, &plan, err)) return NULL;
    double *xyz = pt_alloc(plan.slots, sizeof(double[3]), err);
    if (xyz) find_median(&plan, spec, xyz, err);
    if (xyz && plan.fit != PT_FIT_NONE) turn_to_principal_axes(xyz, plan.slots);
    if (xyz) merge_equivalent_slots(&plan, xyz, err);
    pt_rmsd_plan_release(&plan, &host);
    if (!err->status) return xyz;
    free(xyz);
    return NULL;
}

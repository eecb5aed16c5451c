/* The RMSD as a collective variable: what pairtile.h's pt_variable holds, and what a back end does with it. */
#pragma once

#include "kernels/rmsd/overlay.h"
#include "pairtile.h"

PT_BEGIN_C

enum { PT_POSITIONS, PT_REFERENCE };

/* The pointers are to device memory. */
struct pt_variable {
    pt_device *device;
    pt_rmsd_plan plan;
    double *slots[2];     /* the positions and the reference, prepared */
    double *squares;      /* [2] */
    pt_overlay *overlays; /* room for one for each permutation */
};

/* Device memory. All but `rmsd` may be NULL. */
typedef struct {
    double *rmsd;
    int32_t *best_permutation;
    double *gradients;
} pt_variable_outputs;

typedef struct pt_variable_ops {
    /* Queues the preparation of the reference on the device, and readies whatever `compute` will need. */
    void (*start)(const pt_variable *variable, const double *reference);
    /* Queues its work on the caller's stream instead. */
    pt_status (*compute)(const pt_variable *variable, const double *positions, pt_variable_outputs outputs,
                         void *stream, pt_error *err);
} pt_variable_ops;

extern const pt_variable_ops pt_host_variable, pt_cuda_variable;

/* `xyz` is x…x y…y z…z, and `side` is PT_POSITIONS or PT_REFERENCE. */
PT_SHARED void pt_variable_prepare(const pt_variable *variable, pt_threads threads, const double *xyz, int side) {
    const pt_rmsd_plan *plan = &variable->plan;
    const pt_slots atoms = {xyz, pt_steps_even(1, plan->atoms)};
    const double squares = pt_slots_prepare(plan, threads, atoms, variable->slots[side], pt_steps_even(1, plan->slots));
    if (threads.lane == 0) variable->squares[side] = squares;
}

PT_SHARED pt_slots_pair pt_variable_pair(const pt_variable *variable) {
    const pt_steps steps = pt_steps_even(1, variable->plan.slots);
    const pt_slots_pair pair = {{variable->slots[PT_POSITIONS], steps},
                                {variable->slots[PT_REFERENCE], steps},
                                variable->squares[PT_POSITIONS] + variable->squares[PT_REFERENCE]};
    return pair;
}

PT_SHARED void pt_variable_try(const pt_variable *variable, pt_threads threads, int32_t permutation) {
    const pt_slots_pair pair = pt_variable_pair(variable);
    const pt_overlay lay = pt_overlay_try(&variable->plan, threads, &pair, permutation);
    if (threads.lane == 0) variable->overlays[permutation] = lay;
}

/* Once every permutation has been tried. */
PT_SHARED void pt_variable_conclude(const pt_variable *variable, pt_threads threads, pt_variable_outputs outputs) {
    const pt_rmsd_plan *plan = &variable->plan;
    const pt_slots_pair pair = pt_variable_pair(variable);
    int32_t best = 0;
    double least = variable->overlays[0].rmsd;
    for (int32_t p = 1; p < plan->permutation_count; p++)
        if (pt_overlay_beats(&pair, variable->overlays[p].rmsd, least)) best = p, least = variable->overlays[p].rmsd;
    if (threads.lane == 0) *outputs.rmsd = least;
    if (threads.lane == 0 && outputs.best_permutation) *outputs.best_permutation = best;
    if (!outputs.gradients) return;
    const pt_overlay lay = variable->overlays[best];
    const pt_gradient gradient = {outputs.gradients, PT_FLOAT64, pt_steps_even(1, plan->atoms)};
    pt_overlay_differentiate(plan, threads, &pair, &lay, gradient);
}

PT_END_C

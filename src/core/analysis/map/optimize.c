/* Levenberg–Marquardt over the landmarks' pair factors. The device linearises and solves; the host sees only each
 * trial's cost, and steers the damping. */
#include "core/analysis/map/optimize.h"

#include "core/analysis/map/device_memory.h"
#include "core/base/memory.h"

#include <math.h>
#include <stdlib.h>

enum { MOST_STEPS = 100 };
static const double FIRST_DAMPING = 1e-2, LEAST_DAMPING = 1e-6, MOST_DAMPING = 1e8;
static const double MOST_PRECISION = 1e12; /* for pairs that all but coincide */

typedef struct {
    pt_monitor *monitor;
    pt_device_memory memory;
    pt_graph graph;
    pt_point *xy, *trial;
    double *costs, *costs_on_host;
} optimizer;

static const float *upload_precisions(optimizer *o, const pt_layout_goal *goal, pt_error *err) {
    const int64_t factors = goal->count * goal->count;
    float *precisions = pt_alloc(factors, sizeof *precisions, err);
    if (!precisions) return NULL;
    for (int64_t i = 0; i < factors; i++)
        precisions[i] = (float)fmin(pow(goal->targets[i], -goal->weight_power), MOST_PRECISION);
    const float *uploaded = pt_device_memory_add(&o->memory, precisions, factors * sizeof *precisions, err);
    free(precisions);
    return uploaded;
}

static pt_status set_up(optimizer *o, const pt_layout_goal *goal, const pt_point *xy, pt_error *err) {
    const int64_t g = goal->count;
    pt_device_memory *memory = &o->memory;
    o->graph = (pt_graph){.count = g, .pinned = goal->pinned, .loss = goal->loss};
    o->graph.targets = pt_device_memory_add(memory, goal->targets, g * g * sizeof(double), err);
    o->graph.precisions = upload_precisions(o, goal, err);
    o->graph.jacobians = pt_device_memory_add(memory, NULL, g * g * sizeof(pt_jacobian), err);
    o->graph.normal = pt_device_memory_add(memory, NULL, g * sizeof(pt_normal_rows), err);
    o->graph.solver = pt_device_memory_add(memory, NULL, g * sizeof(pt_solver_rows), err);
    o->graph.moves = pt_device_memory_add(memory, NULL, g * sizeof(pt_point), err);
    o->graph.state = pt_device_memory_add(memory, NULL, sizeof(pt_solver_state), err);
    o->xy = pt_device_memory_add(memory, xy, g * sizeof(pt_point), err);
    o->trial = pt_device_memory_add(memory, NULL, g * sizeof(pt_point), err);
    o->costs = pt_device_memory_add(memory, NULL, g * sizeof(double), err);
    o->costs_on_host = pt_alloc(g, sizeof(double), err);
    return o->costs_on_host ? err->status : PT_ENOMEM;
}

/* F. This is the one place that waits for the device. */
static double cost_at(const optimizer *o, const pt_point *xy, pt_error *err) {
    pt_device *device = o->memory.device;
    device->backend->map->cost(device, &o->graph, xy, o->costs);
    device->backend->copy(device, o->costs_on_host, o->costs, o->graph.count * sizeof(double));
    device->backend->wait(device, err);
    double sum = 0;
    for (int64_t a = 0; a < o->graph.count; a++) sum += o->costs_on_host[a];
    return sum / 2;
}

/* Raises the damping until a trial costs less, and moves there. Returns the cost, unchanged if no trial did. */
static double step(optimizer *o, double cost, double *damping, pt_error *err) {
    pt_device *device = o->memory.device;
    device->backend->map->linearize(device, &o->graph, o->xy);
    for (; *damping <= MOST_DAMPING && !err->status; *damping *= 4) {
        device->backend->map->solve(device, &o->graph, *damping, o->xy, o->trial);
        const double trial_cost = cost_at(o, o->trial, err);
        if (trial_cost < cost) {
            device->backend->copy(device, o->xy, o->trial, o->graph.count * sizeof(pt_point));
            *damping = fmax(*damping / 3, LEAST_DAMPING);
            return trial_cost;
        }
    }
    return cost;
}

static double minimize(optimizer *o, double tolerance, pt_error *err) {
    double cost = cost_at(o, o->xy, err), damping = FIRST_DAMPING;
    pt_progress progress = pt_progress_start(o->monitor, "layout", "steps", 0, MOST_STEPS);
    for (int steps = 1; steps <= MOST_STEPS && !err->status; steps++) {
        const double before = cost;
        cost = step(o, cost, &damping, err);
        if (before - cost <= tolerance * cost) break;
        pt_stop_check(o->monitor, "layout", err);
        pt_progress_update(&progress, steps);
    }
    if (!err->status) pt_progress_finish(&progress, MOST_STEPS);
    return cost;
}

pt_status pt_layout_optimize(const pt_session *session, const pt_layout_goal *goal, pt_point *xy, double *cost,
                             pt_error *err) {
    pt_device *device = session->device;
    optimizer o = {.monitor = session->monitor, .memory = {.device = device}};
    if (!set_up(&o, goal, xy, err)) {
        *cost = minimize(&o, goal->tolerance, err);
        device->backend->copy(device, xy, o.xy, goal->count * sizeof *xy);
        device->backend->wait(device, err);
    }
    pt_device_memory_release(&o.memory);
    free(o.costs_on_host);
    return err->status;
}

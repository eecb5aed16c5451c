/* The map: landmarks are laid out in the plane, and every item is placed among those nearest to it. */
#include "core/analysis/analysis.h"
#include "core/analysis/map/landmarks.h"

#include <inttypes.h>

#define TRAINING_PLACES "/map/xy"
#define TEST_PLACES "/map/test_xy"

pt_status pt_map_check(const pt_problem *problem, const pt_job *job, pt_error *err) {
    const int64_t n = problem->items->count;
    if (n < PT_LEAST_LANDMARKS)
        return pt_fail(err, PT_EJOB, "%s: a map needs at least %d items, and there are %" PRId64 "; remove \"map\"",
                       job->path, PT_LEAST_LANDMARKS, n);
    for (size_t i = 0; i < job->map.pin_count; i++)
        if (job->map.pins[i].item >= n)
            return pt_fail(err, PT_EJOB,
                           "%s: \"map.pins.%zu\" pins item %" PRId64 ", but the items are numbered 0 to %" PRId64,
                           job->path, i, job->map.pins[i].item, n - 1);
    return PT_OK;
}

/* The training items stay exactly where the reused map has them. */
static pt_status take_over_places(const pt_problem *problem, const pt_context *context, pt_error *err) {
    const pt_array *places = context->reused ? pt_datasets_find(context->reused, TRAINING_PLACES) : NULL;
    if (places && pt_array_count(places) == 2 * problem->items->count)
        pt_datasets_put(context->records, TRAINING_PLACES, *places, err);
    return pt_agree(context->team, err);
}

pt_status pt_map_run(const pt_problem *problem, const pt_context *context, pt_error *err) {
    const pt_items *tests = context->job->task == PT_TASK_KERNEL ? problem->others : NULL;
    if (pt_datasets_find(context->records, tests ? TEST_PLACES : TRAINING_PLACES)) return PT_OK;
    pt_landmarks landmarks = {0};
    if (pt_landmarks_obtain(problem, context, &landmarks, err) || take_over_places(problem, context, err)) goto done;
    if (!pt_datasets_find(context->records, TRAINING_PLACES))
        pt_landmarks_project(&landmarks, problem, context, problem->items, TRAINING_PLACES, err);
    if (tests && !err->status) pt_landmarks_project(&landmarks, problem, context, tests, TEST_PLACES, err);
done:
    pt_landmarks_free(&landmarks);
    return err->status;
}

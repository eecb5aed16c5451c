/* Times a whole small call of the C interface on the CPU: a session, and the chi2 kernel of 100 items of 100 bins, with
 * its automatic gamma. Prints the seconds of the first call and the median of the others as JSON. */
#include "core/base/clock.h"
#include "core/base/random.h"
#include "pairtile/core.h"

#include <stdio.h>
#include <stdlib.h>

enum { COUNT = 100, CALLS = 201 };

static float features[COUNT * COUNT], kernel[COUNT * COUNT];

static pt_status compute(pt_error *err) {
    const pt_array rows = {PT_FLOAT32, 2, {COUNT, COUNT}, .data = features};
    const pt_array matrix = {PT_FLOAT32, 2, {COUNT, COUNT}, .data = kernel};
    const pt_channel_options chi2 = {sizeof chi2, .kernel = PT_CHI2};
    const pt_kernel_options options = {sizeof options, &chi2, .channel_count = 1};
    const pt_session_options on_cpu = {sizeof on_cpu, .backend = "cpu"};
    pt_session *session = NULL;
    pt_items *items = NULL;
    pt_problem *problem = NULL;
    if (!pt_session_create(&on_cpu, &session, err)) pt_items_create(session, &rows, PT_FLOAT32, &items, err);
    if (!err->status) pt_kernel_problem_create(items, NULL, &options, &problem, err);
    if (!err->status) pt_matrix_compute(problem, items, items, &matrix, err);
    pt_problem_destroy(problem);
    pt_items_destroy(items);
    pt_session_destroy(session);
    return err->status;
}

static int compare(const void *a, const void *b) {
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

int main(void) {
    pt_random random = {0};
    for (int k = 0; k < COUNT * COUNT; k++) features[k] = (float)pt_random_unit(&random);
    double seconds[CALLS];
    pt_error err = {0};
    for (int call = 0; call < CALLS; call++) {
        const double start_s = pt_now_s();
        if (compute(&err)) return fprintf(stderr, "%s\n", err.message), (int)err.status;
        seconds[call] = pt_now_s() - start_s;
    }
    qsort(seconds + 1, CALLS - 1, sizeof *seconds, compare);
    printf("{\"first_s\": %g, \"median_s\": %g}\n", seconds[0], seconds[CALLS / 2]);
    return 0;
}

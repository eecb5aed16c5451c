/* The chi2 distances of four histograms, and each one's nearest other, straight from an array. */
#include <pairtile/core.h>

#include <stdio.h>

int main(void) {
    float histograms[4][3] = {{1, 0, 3}, {3, 0, 1}, {1, 1, 2}, {4, 0, 0}}, distances[4][4];
    const pt_array rows = {PT_FLOAT32, 2, {4, 3}, .data = histograms},
                   matrix = {PT_FLOAT32, 2, {4, 4}, .data = distances};
    const pt_channel_options chi2 = {sizeof chi2, .kernel = PT_CHI2, .gamma = 1};
    const pt_kernel_options kernel = {sizeof kernel, &chi2, 1, .combine = PT_COMBINE_DISTANCE};
    const pt_neighbor_options search = {sizeof search, .k = 1};

    pt_error err = {0};
    pt_session *session = NULL;
    pt_items *items = NULL;
    pt_problem *problem = NULL;
    pt_neighbors *nearest = NULL;
    if (!pt_session_create(NULL, &session, &err)) pt_items_create(session, &rows, PT_FLOAT32, &items, &err);
    if (!err.status) pt_kernel_problem_create(items, NULL, &kernel, &problem, &err);
    if (!err.status) pt_matrix_compute(problem, items, items, &matrix, &err);
    if (!err.status) pt_neighbors_find(problem, items, items, &search, &nearest, &err);

    for (int i = 0; i < 4 && !err.status; i++) {
        const int j = (int)((const int64_t *)nearest->index.data)[i];
        printf("row %d is nearest to row %d, at %.3f\n", i, j, distances[i][j]);
    }
    if (err.status) fprintf(stderr, "%s\n", err.message);
    pt_neighbors_free(nearest);
    pt_problem_destroy(problem);
    pt_items_destroy(items);
    pt_session_destroy(session);
    return (int)err.status;
}

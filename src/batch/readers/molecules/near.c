#include "batch/readers/molecules/near.h"

#include "core/base/memory.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_SIDE = 64 };

/* Cells wrap around. Without a box that only puts some far points among the near ones. */
static void find_cell(const pt_near_points *near, const pt_point position, int cell[3]) {
    for (int k = 0; k < 3; k++) {
        const double wrapped = fmod(floor(pt_point_dot(near->axes[k], position)), near->sides[k]);
        cell[k] = isfinite(wrapped) ? ((int)wrapped + near->sides[k]) % near->sides[k] : 0;
    }
}

static int cell_number(const pt_near_points *near, const int cell[3], const int steps[3]) {
    int number = 0;
    for (int k = 0; k < 3; k++)
        number = number * near->sides[k] + (cell[k] + steps[k] + near->sides[k]) % near->sides[k];
    return number;
}

static void choose_cells(pt_near_points *near) {
    for (int k = 0; k < 3; k++) {
        const double *reciprocal = near->box.reciprocal[k];
        near->sides[k] = MOST_SIDE;
        near->axes[k][k] = 1 / fmax(near->reach, 1);
        if (!near->box.periodic) continue;
        const double height = 1 / sqrt(pt_point_dot(reciprocal, reciprocal));
        near->sides[k] = (int)fmax(1, fmin(height / near->reach, MOST_SIDE));
        for (int i = 0; i < 3; i++) near->axes[k][i] = near->sides[k] * reciprocal[i];
    }
}

pt_status pt_near_points_sort(pt_near_points *near, const pt_point *points, const bool *chosen, int64_t count,
                              const pt_box *box, double reach, pt_error *err) {
    *near = (pt_near_points){.points = points, .box = *box, .reach = reach};
    choose_cells(near);
    const int cells = near->sides[0] * near->sides[1] * near->sides[2];
    near->first = pt_alloc(cells, sizeof *near->first, err);
    near->next = pt_alloc(count, sizeof *near->next, err);
    if (!near->first || !near->next) return PT_ENOMEM;
    memset(near->first, -1, cells * sizeof *near->first);
    for (int32_t i = 0; i < count; i++) {
        if (!chosen[i]) continue;
        int cell[3];
        find_cell(near, points[i], cell);
        int32_t *first = &near->first[cell_number(near, cell, (int[3]){0})];
        near->next[i] = *first;
        *first = i;
    }
    return PT_OK;
}

void pt_near_points_free(pt_near_points *near) {
    free(near->first);
    free(near->next);
}

bool pt_near_points_visit(const pt_near_points *near, const pt_point position, pt_near_fn *hear, void *self) {
    int cell[3];
    find_cell(near, position, cell);
    for (int neighbor = 0; neighbor < 27; neighbor++) {
        int steps[3] = {neighbor % 3, neighbor / 3 % 3, neighbor / 9};
        if (steps[0] >= near->sides[0] || steps[1] >= near->sides[1] || steps[2] >= near->sides[2]) continue; /* seen */
        for (int k = 0; k < 3; k++) steps[k]--;
        for (int32_t i = near->first[cell_number(near, cell, steps)]; i >= 0; i = near->next[i]) {
            const double distance = pt_box_distance(&near->box, position, near->points[i]);
            if (distance <= near->reach && hear(self, i, distance)) return true;
        }
    }
    return false;
}

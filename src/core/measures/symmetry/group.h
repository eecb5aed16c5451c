/* The group of permutations that a few of them generate. */
#pragma once

#include "core/base/error.h"

/* Permutations of `degree` things, the identity first. */
typedef struct {
    int64_t degree, count;
    int32_t *members; /* [count][degree] */

    size_t capacity;
    int32_t *generators; /* the numbers of the members that were given and were new */
    int generator_count;
    int32_t *slots; /* a hash table of members' numbers, plus 1 */
} pt_group;

/* The group of the identity alone. On failure too, free the group. */
pt_status pt_group_start(pt_group *group, int64_t degree, pt_error *err);

/* Adds a permutation and all the products that it makes. Refuses to pass PT_MAX_PERMUTATIONS. */
pt_status pt_group_extend(pt_group *group, const int32_t *permutation, pt_error *err);
void pt_group_free(pt_group *group);

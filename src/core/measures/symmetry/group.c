/* The group of permutations that a few of them generate. */
#include "core/measures/symmetry/group.h"

#include "core/base/memory.h"
#include "core/base/random.h"
#include "core/base/sizes.h"

#include <stdlib.h>
#include <string.h>

/* A new generator at least doubles the group. */
enum { MOST_GENERATORS = 16, SLOTS = 1 << 15 };
_Static_assert(SLOTS > 2 * PT_MAX_PERMUTATIONS && 1 << (MOST_GENERATORS - 1) > PT_MAX_PERMUTATIONS, "there is room");

static int32_t *member(const pt_group *group, int64_t number) { return group->members + number * group->degree; }

/* Makes room for a candidate, just past the last member. */
static pt_status make_room(pt_group *group, pt_error *err) {
    return pt_grow(&group->members, &group->capacity, (group->count + 1) * group->degree + 1, sizeof(int32_t), err);
}

/* Takes the candidate in, unless it is a member already. */
static pt_status admit(pt_group *group, pt_error *err) {
    const size_t bytes = group->degree * sizeof(int32_t);
    const int32_t *candidate = member(group, group->count);
    uint64_t slot = 0;
    for (int64_t i = 0; i < group->degree; i++)
        slot += pt_random_bits(&(pt_random){(uint64_t)i << 32 | (uint32_t)candidate[i]});
    for (slot %= SLOTS; group->slots[slot]; slot = (slot + 1) % SLOTS)
        if (!memcmp(member(group, group->slots[slot] - 1), candidate, bytes)) return PT_OK;
    if (group->count == PT_MAX_PERMUTATIONS)
        return pt_fail(err, PT_EJOB,
                       "the products of \"symmetry\" make more than %d permutations, which is the limit; list fewer",
                       PT_MAX_PERMUTATIONS);
    group->slots[slot] = (int32_t)++group->count;
    return make_room(group, err);
}

pt_status pt_group_start(pt_group *group, int64_t degree, pt_error *err) {
    *group = (pt_group){.degree = degree,
                        .generators = pt_alloc(MOST_GENERATORS, sizeof(int32_t), err),
                        .slots = pt_alloc(SLOTS, sizeof(int32_t), err)};
    if (!group->slots || make_room(group, err)) return PT_ENOMEM;
    for (int64_t i = 0; i < degree; i++) group->members[i] = (int32_t)i;
    return admit(group, err);
}

pt_status pt_group_extend(pt_group *group, const int32_t *permutation, pt_error *err) {
    const int64_t before = group->count;
    memcpy(member(group, before), permutation, group->degree * sizeof *permutation);
    if (admit(group, err) || group->count == before) return err->status;
    group->generators[group->generator_count++] = (int32_t)before;
    /* A finite set that its generators map into itself is the whole group. */
    for (int64_t number = 0; number < group->count; number++)
        for (int g = 0; g < group->generator_count; g++) {
            const int32_t *first = member(group, number), *second = member(group, group->generators[g]);
            int32_t *product = member(group, group->count);
            for (int64_t i = 0; i < group->degree; i++) product[i] = second[first[i]];
            if (admit(group, err)) return err->status;
        }
    return PT_OK;
}

void pt_group_free(pt_group *group) {
    free(group->members);
    free(group->generators);
    free(group->slots);
    *group = (pt_group){0};
}

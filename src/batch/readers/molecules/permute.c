/* From a job's cycles of topology atoms to the group of permutations of a record. */
#include "batch/readers/molecules/comparison.h"

#include "batch/console/console.h"
#include "core/base/memory.h"
#include "core/measures/symmetry/group.h"

#include <inttypes.h>
#include <stdlib.h>

/* The group is found among the few places of a record that any cycle moves. */
typedef struct {
    const pt_comparison *comparison;
    int32_t *moved, count;
    int32_t *rank_of; /* [record's atoms]: 1 + a place's number among the moved, or 0 */
    bool *fitted;     /* [record's atoms] */
    size_t *last_use; /* [topology's atoms]: 1 + the last permutation that named the atom */
} moves;

static const char *difference_between(const moves *m, int64_t a, int64_t b) {
    const pt_comparison *c = m->comparison;
    const int64_t p = c->places[a], q = c->places[b];
    if ((p >= 0 && p < c->measured) != (q >= 0 && q < c->measured)) return "only one of them is in \"select\"";
    if ((p >= 0 && m->fitted[p]) != (q >= 0 && m->fitted[q])) return "only one of them is in \"fit\"";
    if (p < 0) return NULL;
    const bool alike = c->weights[p] == c->weights[q] && (!c->fit_weights || c->fit_weights[p] == c->fit_weights[q]);
    return alike ? NULL : "their weights differ";
}

static pt_status note_cycle(moves *m, size_t permutation, const pt_integers *cycle, pt_error *err) {
    const pt_scene *scene = m->comparison->scene;
    for (size_t i = 0; i < cycle->count; i++) {
        const int64_t atom = cycle->values[i];
        if (atom < 0 || atom >= scene->topology->count)
            return pt_fail(err, PT_EJOB,
                           "\"symmetry\" names atom %" PRId64 ", but %s has %" PRId64 " atoms, counted from 0", atom,
                           scene->path, scene->topology->count);
        if (m->last_use[atom] == permutation + 1)
            return pt_fail(err, PT_EJOB,
                           "permutation %zu of \"symmetry\" names atom %" PRId64 " twice; its cycles must "
                           "not share atoms",
                           permutation, atom);
        m->last_use[atom] = permutation + 1;
        const char *difference = difference_between(m, cycle->values[0], atom);
        if (difference)
            return pt_fail(err, PT_EJOB,
                           "\"symmetry\" has atoms %" PRId64 " and %" PRId64 " in one cycle, but %s; a cycle "
                           "lies wholly inside or outside each selection, among equal weights",
                           cycle->values[0], atom, difference);
        const int32_t place = m->comparison->places[atom];
        if (place >= 0 && !m->rank_of[place]) m->moved[m->count++] = place, m->rank_of[place] = m->count;
    }
    return PT_OK;
}

static void write_generator(const moves *m, const pt_cycles *permutation, int32_t *generator) {
    const int32_t *places = m->comparison->places;
    for (int32_t i = 0; i < m->count; i++) generator[i] = i;
    for (const pt_integers *cycle = permutation->cycles; cycle < permutation->cycles + permutation->count; cycle++)
        for (size_t i = 0; i < cycle->count && places[cycle->values[0]] >= 0; i++) {
            const int32_t from = places[cycle->values[i]], to = places[cycle->values[(i + 1) % cycle->count]];
            generator[m->rank_of[from] - 1] = m->rank_of[to] - 1;
        }
}

static pt_status spread_over_record(pt_comparison *c, const moves *m, const pt_group *group, pt_error *err) {
    c->permutations = pt_alloc(group->count * c->atoms, sizeof *c->permutations, err);
    if (!c->permutations) return PT_ENOMEM;
    c->permutation_count = group->count;
    for (int64_t p = 0; p < group->count; p++)
        for (int64_t i = 0; i < c->atoms; i++)
            c->permutations[p * c->atoms + i] =
                m->rank_of[i] ? m->moved[group->members[p * m->count + m->rank_of[i] - 1]] : (int32_t)i;
    return PT_OK;
}

static pt_status generate(pt_comparison *c, moves *m, pt_error *err) {
    const pt_job_rmsd *job = c->job;
    for (size_t i = 0; i < c->fitted.count; i++) m->fitted[c->places[c->fitted.values[i]]] = true;
    for (size_t r = 0; r < job->symmetry_count; r++)
        for (size_t i = 0; i < job->symmetry[r].count; i++)
            if (note_cycle(m, r, &job->symmetry[r].cycles[i], err)) return err->status;
    if (m->count == 0) pt_warn("\"symmetry\" moves no selected atom; its numbers are the topology's, counted from 0");

    pt_group group;
    int32_t *generator = pt_alloc(m->count, sizeof *generator, err);
    pt_group_start(&group, m->count, err);
    for (size_t r = 0; generator && r < job->symmetry_count && !err->status; r++) {
        write_generator(m, &job->symmetry[r], generator);
        pt_group_extend(&group, generator, err);
    }
    if (!err->status) spread_over_record(c, m, &group, err);
    pt_group_free(&group);
    free(generator);
    return err->status;
}

pt_status pt_comparison_permute(pt_comparison *comparison, pt_error *err) {
    if (comparison->job->symmetry_count == 0) return PT_OK;
    moves m = {.comparison = comparison,
               .moved = pt_alloc(comparison->atoms, sizeof *m.moved, err),
               .rank_of = pt_alloc(comparison->atoms, sizeof *m.rank_of, err),
               .fitted = pt_alloc(comparison->atoms, sizeof *m.fitted, err),
               .last_use = pt_alloc(comparison->scene->topology->count, sizeof *m.last_use, err)};
    if (!err->status) generate(comparison, &m, err);
    free(m.moved);
    free(m.rank_of);
    free(m.fitted);
    free(m.last_use);
    return err->status;
}

bool *pt_comparison_moved_atoms(const pt_comparison *comparison, pt_error *err) {
    const int64_t atoms = comparison->atoms;
    bool *moved = pt_alloc(atoms, sizeof *moved, err);
    for (int64_t p = 0; moved && !comparison->symmetry && p < comparison->permutation_count; p++)
        for (int64_t i = 0; i < atoms; i++) moved[i] |= comparison->permutations[p * atoms + i] != i;
    return moved;
}

/* Problems on a caller's items. */
#include "core/api/arrays.h"
#include "core/measures/kernel/kernel.h"
#include "core/measures/rmsd.h"
#include "core/measures/symmetry/group.h"

#include <stdlib.h>

static pt_status enter(const pt_array_items *items, const pt_array_items *others, bool of_frames, pt_problem **problem,
                       pt_error *err) {
    PT_TRY(pt_session_enter(items ? items->session : NULL, "items", err));
    PT_TRY(pt_result_clear(problem, "problem", err));
    if (!items || items->are_frames != of_frames)
        return pt_fail(err, PT_EUSAGE, "\"items\" must be %s", of_frames ? "frames x atoms x 3" : "items x features");
    if (!others) return PT_OK;
    if (others == items || others->session != items->session || others->precision != items->precision)
        return pt_fail(err, PT_EUSAGE, "\"others\" must be another set, of the same session and precision");
    if (pt_array_items_sparse_width(others) != pt_array_items_sparse_width(items))
        return pt_fail(err, PT_EUSAGE, "\"others\" have %lld sparse columns, but the items have %lld",
                       (long long)pt_array_items_sparse_width(others), (long long)pt_array_items_sparse_width(items));
    if (others->are_frames != of_frames || others->width != items->width)
        return pt_fail(err, PT_EUSAGE, "\"others\" have %lld %s, but the items have %lld",
                       (long long)others->array.shape[1], others->are_frames ? "atoms" : "features",
                       (long long)items->array.shape[1]);
    return PT_OK;
}

/* The definitions need the extremes only for bounds, which the items' range gives too. Returns false if the real survey
 * is needed: for a gamma, or because a value or a row's length could be out of range. */
static bool survey_roughly(pt_kernel_problem *problem) {
    const pt_array_items *items = (const pt_array_items *)problem->base.items;
    const pt_array_items *others = problem->base.others ? (const pt_array_items *)problem->base.others : items;
    const double x = fmax(items->range.largest, others->range.largest);
    if (!problem->options.by_definition || items->session->on_gpu || items->range.largest < 1e-9 || x > 1e9)
        return false;
    for (size_t c = 0; c < problem->count; c++) {
        const pt_channel *channel = &problem->channels[c];
        pt_channel_facts *facts = &problem->facts[c];
        facts->extremes.of[PT_LARGEST_VALUE].value = x;
        facts->extremes.of[PT_LARGEST_SUM].value = x * (double)channel->bins;
        facts->extremes.of[PT_LARGEST_SQUARE_SUM].value = x * x * (double)channel->bins;
        const double bound = pow(pt_channel_bound(channel, &facts->extremes) + fabs(channel->coef0),
                                 channel->kernel == PT_POLYNOMIAL ? channel->degree : 1);
        if (facts->needs_gamma || pt_kernel_is_ratio(channel->kernel) || !(bound < 1e30)) return false;
    }
    return true;
}

static pt_status survey(pt_kernel_problem *problem, pt_error *err) {
    const pt_items *const sets[] = {problem->base.items, problem->base.others};
    const size_t set_count = problem->base.others ? 2 : 1;
    for (const pt_channel *channel = problem->channels; channel < problem->channels + problem->count; channel++)
        for (size_t s = 0; s < set_count && !pt_kernel_takes_negatives(channel->kernel); s++)
            PT_TRY(pt_array_items_check_signs((const pt_array_items *)sets[s], s ? "others" : "items", channel, err));
    return survey_roughly(problem) ? PT_OK : pt_kernel_survey(problem, err);
}

pt_status pt_kernel_problem_create(const pt_items *items, const pt_items *others, const pt_kernel_options *options,
                                   pt_problem **problem, pt_error *err) {
    const pt_array_items *own = (const pt_array_items *)items;
    PT_TRY(enter(own, (const pt_array_items *)others, false, problem, err));
    pt_kernel_problem *created;
    PT_TRY(pt_kernel_problem_new(own->session, items, others, own->precision, options, &created, err));
    if (survey(created, err))
        pt_problem_destroy(&created->base);
    else
        *problem = &created->base;
    return err->status;
}

/* Only the least RMSD over a whole group is the same in both directions, and a metric. */
static pt_status add_products(pt_rmsd_spec *spec, pt_group *group, pt_error *err) {
    PT_TRY(pt_group_start(group, spec->atoms, err));
    for (int64_t p = 0; p < spec->permutation_count; p++)
        PT_TRY(pt_group_extend(group, spec->permutations + p * spec->atoms, err));
    spec->permutations = group->members;
    spec->permutation_count = group->count;
    return PT_OK;
}

pt_status pt_rmsd_problem_create(const pt_items *items, const pt_items *others, const pt_rmsd_options *options,
                                 pt_problem **problem, pt_error *err) {
    const pt_array_items *own = (const pt_array_items *)items;
    PT_TRY(enter(own, (const pt_array_items *)others, true, problem, err));
    pt_rmsd_options o;
    PT_TRY(pt_options_copy(&o, sizeof o, options, "pt_rmsd_options", err));
    pt_rmsd_spec spec;
    void *arrays = pt_rmsd_spec_create(own->width / 3, &o, &spec, err);
    pt_group group = {0};
    if (arrays && (!o.permutations || !add_products(&spec, &group, err)))
        pt_rmsd_problem_new(own->session, items, others, &spec, problem, err);
    pt_group_free(&group);
    free(arrays);
    return err->status;
}

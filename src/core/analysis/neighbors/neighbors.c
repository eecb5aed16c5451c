/* Neighbours: their options, and the choice of search. */
#include "core/analysis/neighbors/neighbors.h"

#include "core/analysis/neighbors/nearest.h"
#include "core/analysis/neighbors/within.h"
#include "core/base/memory.h"

#include <float.h>
#include <stdio.h>
#include <stdlib.h>

static pt_status read_options(const pt_neighbor_options *given, pt_neighbor_options *o, pt_error *err) {
    PT_TRY(pt_options_copy(o, sizeof *o, given, "pt_neighbor_options", err));
    if (!o->k == (o->cutoff == 0)) return pt_fail(err, PT_EUSAGE, "give either \"k\" or \"cutoff\"");
    return o->k ? pt_option_integer(&o->k, "k", 0, 1, PT_MAX_ITEMS, err)
                : pt_option_real(&o->cutoff, "cutoff", 0, DBL_TRUE_MIN, DBL_MAX, err);
}

pt_status pt_neighbors_plan(const pt_problem *problem, const pt_items *rows, const pt_items *columns,
                            const pt_neighbor_options *options, pt_footprint *footprint, pt_error *err) {
    PT_TRY(pt_problem_check_set(problem, rows, "rows", err));
    PT_TRY(pt_problem_check_set(problem, columns, "columns", err));
    pt_neighbor_options o;
    PT_TRY(read_options(options, &o, err));
    const int64_t choices = columns->count - (rows == columns);
    if (o.k > choices)
        return pt_fail(err, PT_EUSAGE, "\"k\" is %lld, but each %s has only %lld %s%ss to choose from; %s",
                       (long long)o.k, problem->kind->item, (long long)choices, rows == columns ? "other " : "",
                       problem->kind->item, choices ? "lower it" : "ask for no neighbors");
    *footprint = (pt_footprint){{24 * (double)columns->count, 8 * (double)columns->count}, 0}; /* for counting */
    if (o.k) PT_TRY(pt_nearest_plan(problem, rows->count, choices, o.k, footprint, err));
    footprint->work.host_bytes += PT_SELECTOR_BYTES;
    footprint->work.device_bytes += PT_SELECTOR_BYTES;
    return PT_OK;
}

static pt_status search(pt_problem *problem, const pt_items *rows, const pt_items *columns,
                        const pt_neighbor_options *options, pt_neighbors *result, pt_error *err) {
    char label[48];
    snprintf(label, sizeof label, "%s neighbors", rows->name);
    pt_search s = {.problem = problem, .selector = pt_selector_of(problem, rows, columns), .result = result};
    read_options(options, &s.options, err);
    const pt_demand demand = s.options.k ? PT_SEARCH_DEMAND : (pt_demand){.cutoff = s.options.cutoff};
    if (!pt_fast_open(problem, rows, columns, demand, &s.fast, err)) {
        s.pass = pt_fast_pass(problem, s.fast, pt_items_view(rows), pt_items_view(columns), rows == columns);
        s.pass.label = label;
        (s.options.k ? pt_search_nearest : pt_search_within)(&s, err);
    }
    pt_fast_close(problem, s.fast);
    pt_selector_free(&s.selector);
    return pt_agree(problem->session->team, err);
}

pt_status pt_neighbors_find(pt_problem *problem, const pt_items *rows, const pt_items *columns,
                            const pt_neighbor_options *options, pt_neighbors **neighbors, pt_error *err) {
    PT_TRY(pt_problem_enter(problem, err));
    PT_TRY(pt_result_clear(neighbors, "neighbors", err));
    pt_footprint footprint;
    PT_TRY(pt_neighbors_plan(problem, rows, columns, options, &footprint, err));
    PT_TRY(pt_problem_prepare_metric(problem, err));
    pt_session_take(problem->session, footprint.work, "the neighbor lists");
    pt_neighbors *result = pt_alloc(1, sizeof *result, err);
    if (pt_agree(problem->session->team, err) || search(problem, rows, columns, options, result, err))
        pt_neighbors_free(result);
    else
        *neighbors = result;
    pt_session_give(problem->session, footprint.work);
    return err->status;
}

void pt_neighbors_free(pt_neighbors *neighbors) {
    if (!neighbors) return;
    pt_array_free(&neighbors->index);
    pt_array_free(&neighbors->distance);
    pt_array_free(&neighbors->indptr);
    free(neighbors);
}

/* What all kinds of problem share. */
#include "core/measures/problem.h"

pt_problem pt_problem_of(const pt_problem_kind *kind, pt_session *session, const pt_items *items,
                         const pt_items *others, pt_type precision) {
    return (pt_problem){.kind = kind,
                        .session = session,
                        .items = items,
                        .others = others,
                        .precision = precision,
                        .cpu_slab_bytes = (double)items->record_bytes,
                        .tile = pt_plan_default_tile(items->count, items->count, items->record_bytes)};
}

/* What a failed step has left must not pass for prepared. */
static pt_status prepare(pt_problem *problem, pt_status (*step)(pt_problem *, pt_error *), pt_error *err) {
    step(problem, err);
    if (pt_agree(problem->session->team, err)) pt_problem_unprepare(problem);
    return err->status;
}

pt_status pt_problem_prepare_entries(pt_problem *problem, pt_error *err) {
    return problem->measure ? PT_OK : prepare(problem, problem->kind->prepare_entries, err);
}

pt_status pt_problem_prepare_metric(pt_problem *problem, pt_error *err) {
    return problem->metric.measure ? PT_OK : prepare(problem, problem->kind->prepare_metric, err);
}

void pt_problem_unprepare(pt_problem *problem) {
    if (problem->session->engine) pt_engine_forget(problem->session->engine);
    pt_measure_destroy(problem->measure);
    pt_measure_destroy(problem->metric.measure);
    problem->measure = problem->metric.measure = NULL;
}

void pt_problem_destroy(pt_problem *problem) {
    if (!problem) return;
    pt_problem_unprepare(problem);
    problem->kind->destroy(problem);
}

pt_status pt_problem_enter(const pt_problem *problem, pt_error *err) {
    return pt_session_enter(problem ? problem->session : NULL, "problem", err);
}

pt_status pt_problem_check_set(const pt_problem *problem, const pt_items *items, const char *name, pt_error *err) {
    if (items && (items == problem->items || items == problem->others)) return PT_OK;
    return pt_fail(err, PT_EUSAGE, "\"%s\" must be the items or the others that the problem was created with", name);
}

pt_pass pt_metric_pass(const pt_problem *problem, pt_view rows, pt_view columns, bool symmetric) {
    return pt_fast_pass(problem, NULL, rows, columns, symmetric);
}

pt_status pt_fast_open(const pt_problem *problem, const pt_items *rows, const pt_items *columns, pt_demand demand,
                       pt_measure **fast, pt_error *err) {
    *fast = NULL;
    if (!err->status && problem->metric.open_fast && pt_min(rows->count, columns->count) >= PT_FAST_LEAST_ITEMS)
        problem->metric.open_fast(problem, demand, fast, err);
    return pt_agree(problem->session->team, err);
}

void pt_fast_close(const pt_problem *problem, pt_measure *fast) {
    if (fast) pt_engine_forget(problem->session->engine);
    pt_measure_destroy(fast);
}

pt_pass pt_fast_pass(const pt_problem *problem, const pt_measure *fast, pt_view rows, pt_view columns, bool symmetric) {
    const pt_metric *metric = &problem->metric;
    pt_pass pass = {.rows = rows,
                    .columns = columns,
                    .symmetric = symmetric,
                    .measure = fast ? fast : metric->measure,
                    .finish = metric->finish};
    pt_engine_choose_tile(problem->session->engine, &pass, problem->tile_is_fixed ? problem->tile : 0);
    return pass;
}

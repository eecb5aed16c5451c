/* A kernel of feature channels, as a problem: its options, and its steps. */
#include "core/measures/kernel/kernel.h"

#include "core/base/memory.h"
#include "core/measures/kernel/choice.h"
#include "core/measures/kernel/gammas.h"
#include "core/measures/kernel/metric.h"
#include "core/measures/kernel/packing.h"
#include "kernels/cpu/feature_loops.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>

static pt_status create_adjustment(pt_kernel_problem *problem, const pt_feature_spec *definition,
                                   pt_adjustment **adjustment, pt_error *err) {
    pt_adjustment_destroy(*adjustment);
    pt_adjustment_create(&problem->base, definition, problem->options.normalize, adjustment, err);
    return pt_agree(problem->base.session->team, err);
}

static pt_status prepare_entries(pt_problem *base, pt_error *err) {
    pt_kernel_problem *problem = (pt_kernel_problem *)base;
    pt_choice choice;
    pt_choose_measure(problem, PT_FOR_MATRIX, 0, &choice, err);
    base->measure = choice.measure;
    base->finish = (pt_finish){0};
    if (err->status || !(problem->options.normalize || problem->options.center)) return err->status;
    PT_TRY(create_adjustment(problem, &problem->definition, &problem->kernel_adjustment, err));
    base->finish = pt_adjustment_finish(problem->kernel_adjustment);
    if (!problem->options.center) return PT_OK;
    return pt_adjustment_center(problem->kernel_adjustment, &problem->definition, &problem->train_means,
                                problem->centers_test ? &problem->test_means : NULL, err);
}

static pt_status prepare_metric(pt_problem *base, pt_error *err) {
    pt_kernel_problem *problem = (pt_kernel_problem *)base;
    PT_TRY(pt_kernel_metric(problem, &base->metric, err));
    if (problem->metric_definition.combine != PT_COMBINE_SUM) return PT_OK;
    PT_TRY(create_adjustment(problem, &problem->metric_definition, &problem->distance_adjustment, err));
    base->metric.finish = pt_adjustment_finish(problem->distance_adjustment);
    return pt_adjustment_to_distance(problem->distance_adjustment, err);
}

static void destroy(pt_problem *base) {
    pt_kernel_problem *problem = (pt_kernel_problem *)base;
    pt_adjustment_destroy(problem->kernel_adjustment);
    pt_adjustment_destroy(problem->distance_adjustment);
    pt_array_free(&problem->train_means);
    pt_array_free(&problem->test_means);
    for (size_t c = 0; c < problem->count; c++) {
        pt_sparse_unpack(problem, c);
        free(problem->facts[c].name);
    }
    free(problem->sample.records);
    free(problem->facts);
    free(problem->channels);
    free(problem);
}

static const pt_problem_kind kind = {"item", NULL, prepare_entries, prepare_metric, destroy};

pt_kernel_problem *pt_as_kernel_problem(const pt_problem *problem) {
    return problem->kind == &kind ? (pt_kernel_problem *)problem : NULL;
}

static void share_weights(pt_kernel_problem *problem) {
    const pt_channel_facts *facts = problem->facts;
    double largest = 0, total = 0; /* over the largest first, so that the total cannot overflow */
    for (size_t c = 0; c < problem->count; c++) largest = fmax(largest, facts[c].weight);
    for (size_t c = 0; c < problem->count; c++) total += facts[c].weight / largest;
    for (size_t c = 0; c < problem->count; c++) problem->channels[c].share = facts[c].weight / largest / total;
}

void pt_kernel_set_weights(pt_kernel_problem *problem, const double *weights) {
    for (size_t c = 0; c < problem->count; c++) problem->facts[c].weight = weights[c];
    share_weights(problem);
    pt_kernel_changed(problem);
}

void pt_kernel_changed(pt_kernel_problem *problem) {
    pt_problem_unprepare(&problem->base);
    pt_array_free(&problem->train_means);
    pt_array_free(&problem->test_means);
}

/* ---- Options ---- */

/* Where some of the items' columns lie. */
typedef struct {
    int64_t offset;              /* in a record, counted in values */
    const pt_sparse_set *sparse; /* or NULL */
    size_t part;
    int64_t first, rest; /* the columns of that part before them, and from them on */
} column_place;

static int64_t width_of(const pt_items *items, pt_type precision) {
    int64_t width = items->parts ? 0 : (int64_t)(items->record_bytes / pt_real_bytes(precision));
    for (size_t p = 0; p < items->part_count && items->parts; p++) width += items->parts[p].columns;
    return width;
}

static column_place place_of(const pt_items *items, pt_type precision, int64_t column) {
    if (!items->parts) return (column_place){.offset = column, .rest = width_of(items, precision) - column};
    column_place place = {.first = column};
    for (; place.first >= items->parts[place.part].columns; place.first -= items->parts[place.part++].columns)
        place.offset += (int64_t)(pt_item_part_bytes(&items->parts[place.part], precision) / pt_real_bytes(precision));
    place.sparse = items->parts[place.part].sparse;
    place.rest = items->parts[place.part].columns - place.first;
    if (!place.sparse) place.offset += place.first;
    return place;
}

static pt_status add_channel(pt_kernel_problem *problem, const void *given, pt_error *err) {
    const pt_problem *base = &problem->base;
    const int64_t width = width_of(base->items, base->precision);
    pt_channel_options o;
    PT_TRY(pt_options_copy(&o, sizeof o, given, "pt_channel_options", err));
    if ((unsigned)o.kernel >= PT_KERNELS) return pt_fail(err, PT_EUSAGE, "\"kernel\" is %d, which is none", o.kernel);
    int64_t degree = o.degree;
    PT_TRY(pt_option_integer(&o.first_column, "first_column", 0, 0, width - 1, err));
    const column_place place = place_of(base->items, base->precision, o.first_column);
    const int64_t most = place.sparse ? place.rest : pt_min(place.rest, PT_MAX_WIDTH);
    if (!o.columns) o.columns = width - o.first_column;
    PT_TRY(pt_option_integer(&o.columns, "columns", most, 1, most, err));
    PT_TRY(pt_option_integer(&degree, "degree", 3, 1, 1000, err));
    PT_TRY(pt_option_real(&o.weight, "weight", 1, 0, 1e300, err));
    if (o.gamma != 0) PT_TRY(pt_option_real(&o.gamma, "gamma", 0, DBL_TRUE_MIN, DBL_MAX, err));
    if (!isfinite(o.coef0)) return pt_fail(err, PT_EUSAGE, "\"coef0\" is %g; it must be finite", o.coef0);

    const size_t c = problem->count++;
    const bool has_gamma = pt_kernel_has_gamma(o.kernel);
    problem->channels[c] = (pt_channel){.kernel = o.kernel,
                                        .offset = place.offset,
                                        .bins = o.columns,
                                        .gamma = has_gamma && o.gamma > 0 ? o.gamma : 1,
                                        .coef0 = o.kernel == PT_POLYNOMIAL ? o.coef0 : 0,
                                        .degree = (int)degree};
    problem->facts[c] = (pt_channel_facts){.name = o.name ? pt_format(err, "%s", o.name) : pt_format(err, "%zu", c),
                                           .weight = o.weight,
                                           .needs_gamma = has_gamma && o.gamma == 0,
                                           .trained_bins = o.columns};
    if (place.sparse) {
        problem->facts[c].sparse = (pt_sparse_channel){
            {place.sparse, base->others ? base->others->parts[place.part].sparse : NULL}, .first_column = place.first};
        problem->channels[c].sparse = &problem->facts[c].sparse;
    }
    return err->status;
}

static pt_status add_channels(pt_kernel_problem *problem, pt_error *err) {
    pt_kernel_options *o = &problem->options;
    PT_TRY(pt_require(o->channels, "channels", err));
    PT_TRY(pt_option_integer(&o->channel_count, "channel_count", 0, 1, PT_MAX_CHANNELS, err));
    problem->channels = pt_alloc(o->channel_count, sizeof *problem->channels, err);
    problem->facts = pt_alloc(o->channel_count, sizeof *problem->facts, err);
    if (!problem->channels || !problem->facts) return PT_ENOMEM;
    bool weighted = false;
    for (int64_t c = 0; c < o->channel_count; c++) {
        PT_TRY(add_channel(problem, (const char *)o->channels + c * o->channels->size, err));
        weighted |= problem->facts[c].weight > 0;
    }
    o->channels = NULL;
    return weighted ? PT_OK : pt_fail(err, PT_EUSAGE, "every \"weight\" is 0; give one channel a weight above 0");
}

static pt_status settle_options(pt_kernel_problem *problem, pt_error *err) {
    pt_kernel_options *o = &problem->options;
    const pt_type precision = problem->base.precision;
    bool has_distances = true, are_exponential = true;
    for (size_t c = 0; c < problem->count; c++) {
        has_distances &= pt_kernel_has_distance(problem->channels[c].kernel);
        are_exponential &= pt_kernel_is_exponential(problem->channels[c].kernel);
    }
    if (!o->combine) o->combine = are_exponential ? PT_COMBINE_PRODUCT : PT_COMBINE_SUM;
    if ((unsigned)o->combine > PT_COMBINE_DISTANCE || (o->combine != PT_COMBINE_SUM && !has_distances))
        return pt_fail(err, PT_EUSAGE,
                       "\"combine\" must be a sum, or if every kernel has a distance, a product or that");
    if (o->combine == PT_COMBINE_DISTANCE && (o->normalize || o->center))
        return pt_fail(err, PT_EUSAGE, "\"normalize\" and \"center\" do not apply to distances");
    PT_TRY(pt_option_real(&o->gamma_scale, "gamma_scale", 1, DBL_TRUE_MIN, DBL_MAX, err));
    return pt_option_real(&o->tolerance, "tolerance", precision == PT_FLOAT64 ? 1e-12 : 1e-5,
                          2 * pt_real_roundoff(precision), 0.5, err);
}

static void define_metric(pt_kernel_problem *problem) {
    const pt_kernel kernel = problem->channels->kernel;
    problem->metric_definition = problem->distance_definition;
    problem->metric_definition.empty_rows_match = true;
    problem->in_usual_unit = problem->count == 1 && pt_kernel_is(kernel, PT_WITH_USUAL_UNIT) &&
                             (problem->facts->needs_gamma || !pt_kernel_has_gamma(kernel));
    if (!problem->in_usual_unit) return;
    problem->metric_definition = pt_channel_alone(problem, 0, PT_COMBINE_DISTANCE, &problem->plain_channel);
    if (problem->options.combine == PT_COMBINE_DISTANCE) problem->facts->needs_gamma = false;
}

static void define(pt_kernel_problem *problem) {
    const pt_type precision = problem->base.precision;
    share_weights(problem);
    problem->definition = problem->distance_definition =
        (pt_feature_spec){.channels = problem->channels,
                          .count = problem->count,
                          .combine = problem->options.combine,
                          .record_bytes = problem->base.items->record_bytes,
                          .records = precision,
                          .work = precision,
                          .values = precision};
    if (problem->options.combine == PT_COMBINE_PRODUCT) problem->distance_definition.combine = PT_COMBINE_DISTANCE;
    define_metric(problem);

    problem->base.cpu_slab_bytes = 0;
    for (size_t c = 0; c < problem->count; c++) {
        pt_channel likely = problem->channels[c];
        if (likely.sparse) {
            const double length = (double)likely.sparse->sets[0]->nonzeros / (double)problem->base.items->count;
            problem->base.cpu_slab_bytes += 32 * (length + 1);
            continue;
        }
        likely.op = pt_method_serves(PT_GEMM, likely.kernel) ? PT_OP_DOT : PT_OP_CHI2;
        const pt_panel_layout layout = pt_panel_layout_of(&likely, precision);
        problem->base.cpu_slab_bytes += (double)layout.panel_bytes / (double)layout.panel_items + sizeof(double);
    }
}

static pt_status read_options(pt_kernel_problem *problem, const pt_kernel_options *options, pt_error *err) {
    PT_TRY(pt_options_copy(&problem->options, sizeof problem->options, options, "pt_kernel_options", err));
    PT_TRY(add_channels(problem, err));
    return settle_options(problem, err);
}

pt_status pt_kernel_problem_new(pt_session *session, const pt_items *train, const pt_items *test, pt_type precision,
                                const pt_kernel_options *options, pt_kernel_problem **problem, pt_error *err) {
    pt_kernel_problem *created = pt_alloc(1, sizeof *created, err);
    if (!created) return PT_ENOMEM;
    created->base = pt_problem_of(&kind, session, train, test, precision);
    created->centers_test = test != NULL;
    if (read_options(created, options, err)) {
        destroy(&created->base);
        return err->status;
    }
    define(created);
    *problem = created;
    return PT_OK;
}

static pt_status find_extremes(pt_kernel_problem *problem, pt_error *err) {
    pt_extremes *train = pt_alloc(2 * problem->count, sizeof *train, err);
    if (!pt_agree(problem->base.session->team, err) && train &&
        !pt_find_extremes(&problem->base, &problem->definition, train, train + problem->count, err)) {
        for (size_t c = 0; c < problem->count; c++) {
            problem->facts[c].train_extremes = train[c];
            problem->facts[c].extremes = train[problem->count + c];
        }
    }
    free(train);
    return err->status;
}

pt_status pt_kernel_survey(pt_kernel_problem *problem, pt_error *err) {
    PT_TRY_TOGETHER(problem->base.session->team, pt_item_sample_draw(&problem->sample, &problem->base, err));
    PT_TRY(find_extremes(problem, err));
    PT_TRY(pt_check_magnitudes(problem, err));
    for (size_t c = 0; c < problem->count && problem->base.session->device->backend->feature_methods; c++)
        if (problem->channels[c].sparse) PT_TRY_TOGETHER(problem->base.session->team, pt_sparse_pack(problem, c, err));
    return pt_settle_gammas(problem, err);
}

pt_status pt_kernel_problem_channels(const pt_problem *problem, double *gammas, double *weights, pt_error *err) {
    PT_TRY(pt_problem_enter(problem, err));
    const pt_kernel_problem *kernel = pt_as_kernel_problem(problem);
    if (!kernel) return pt_fail(err, PT_EUSAGE, "\"problem\" is no kernel problem, and has no channels");
    for (size_t c = 0; c < kernel->count; c++) {
        if (gammas) gammas[c] = pt_kernel_has_gamma(kernel->channels[c].kernel) ? kernel->channels[c].gamma : 0;
        if (weights) weights[c] = kernel->facts[c].weight;
    }
    return PT_OK;
}

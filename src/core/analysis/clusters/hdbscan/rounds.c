/* Borůvka's rounds, for the edges of the tree that the neighbour lists leave in doubt. A round has two passes, whose
 * rows are only items in doubt.
 *
 * 1. The wide pass finds each row's nearest outsider by the tiles' values. That gives one edge to measure, and raises
 *    the row's bound to within the tiles' error of it. Most rows are then out of doubt for several rounds.
 * 2. The narrow pass takes the few rows that are still in doubt, and measures every edge of theirs that might precede
 *    their component's way out.
 *
 * Every component but one is then joined to another, so their number halves at least. */
#include "core/analysis/clusters/hdbscan/rounds.h"

#include "core/analysis/clusters/outsiders.h"
#include "core/base/memory.h"
#include "core/engine/resumable.h"

#include <stdlib.h>
#include <string.h>

typedef struct {
    pt_clustering *clustering;
    pt_forest *forest;
    int32_t *partners; /* [items]: each one's nearest outsider when it was last a wide pass's row, or else itself */

    /* A pass's rows are the start of its columns. The rows, and then the rest, are each grouped by component. */
    int64_t *order, row_count, column_count;
    int64_t *tallies; /* [items], by component */
    pt_measure *fast; /* may be NULL. Both passes need only lower bounds from it. */
    pt_pass pass;

    pt_outsiders outsiders; /* of the wide pass */
    double *by_row;         /* [items]: the wide pass's exact distances, or the narrow pass's limits in a tile */
} rounds;

/* ---- Choosing the rows ---- */

/* Once its partner has joined its component, an item needs the wide pass again. */
static bool is_row(const rounds *r, int64_t item, bool narrow) {
    const int32_t *components = r->forest->components;
    return pt_forest_in_doubt(r->forest, item) && (components[r->partners[item]] != components[item]) == narrow;
}

/* One component needs no rows, as the others will reach it. */
static int32_t costliest_component(const rounds *r) {
    const pt_forest *forest = r->forest;
    memset(r->tallies, 0, forest->items * sizeof *r->tallies);
    int32_t costliest = forest->components[0];
    for (int64_t item = 0; item < forest->items; item++) {
        const int32_t component = forest->components[item];
        r->tallies[component] += is_row(r, item, false);
        if (r->tallies[component] > r->tallies[costliest]) costliest = component;
    }
    return costliest;
}

/* An item with no edge for its bound is a copy, and has no edge left to find. */
static bool is_listed(const rounds *r, int64_t item, bool narrow, int32_t spared, bool as_row) {
    return pt_edge_exists(r->forest->bounds[item]) &&
           (r->forest->components[item] != spared && is_row(r, item, narrow)) == as_row;
}

/* Appends the rows or the rest to the order, by a counting sort. */
static void list_by_component(rounds *r, bool narrow, int32_t spared, bool as_rows) {
    const pt_forest *forest = r->forest;
    int64_t *ends = memset(r->tallies, 0, forest->items * sizeof *r->tallies);
    for (int64_t item = 0; item < forest->items; item++)
        ends[forest->components[item]] += is_listed(r, item, narrow, spared, as_rows);
    for (int64_t component = 0; component < forest->items; component++)
        ends[component] = r->column_count += ends[component];
    for (int64_t item = forest->items - 1; item >= 0; item--)
        if (is_listed(r, item, narrow, spared, as_rows)) r->order[--ends[forest->components[item]]] = item;
}

/* The choice depends on saved state alone, so a resumed pass has the same tiles. */
static void choose_rows(rounds *r, bool narrow) {
    const int32_t spared = narrow ? -1 : costliest_component(r);
    r->column_count = 0;
    list_by_component(r, narrow, spared, true);
    r->row_count = r->column_count;
    list_by_component(r, narrow, spared, false);
}

static pt_tile_place place_of(const rounds *r, int64_t number) {
    const pt_grid grid = pt_pass_grid(&r->pass);
    return pt_grid_place(&grid, number);
}

static int32_t component_at(const rounds *r, int64_t place) { return r->forest->components[r->order[place]]; }

static bool spans_components(void *self, int64_t number) {
    const rounds *r = self;
    const pt_tile_place at = place_of(r, number);
    const int64_t last_column = at.column_first + at.columns - 1;
    const int32_t first = component_at(r, at.row_first);
    return (at.column_first < r->row_count && last_column >= r->row_count) ||
           component_at(r, at.row_first + at.rows - 1) != first || component_at(r, at.column_first) != first ||
           component_at(r, last_column) != first;
}

/* `state` is what the sink's `checkpoint` merges, as 64-bit words. */
static pt_status run_pass(rounds *r, const char *label, const pt_sink *sink, void *state, size_t bytes, pt_error *err) {
    const pt_clustering *c = r->clustering;
    r->pass = pt_fast_pass(c->problem, r->fast, pt_view_select(c->items, r->order, r->row_count),
                           pt_view_select(c->items, r->order, r->column_count), false);
    r->pass.label = label;
    pt_checkpoint checkpoint;
    pt_checkpoint_open(&checkpoint, c->session, "clusters/pass/");
    pt_checkpoint_bind(&checkpoint, "found", PT_UINT64, state, (int64_t)(bytes / sizeof(uint64_t)));
    pt_engine_forget(c->session->engine);
    if (!pt_engine_run_resumably(&checkpoint, &r->pass, sink, err)) sink->checkpoint(r, err);
    pt_checkpoint_close(&checkpoint);
    return err->status;
}

/* ---- 1. The wide pass ---- */

/* A tile serves its columns too, so those below the diagonal would add nothing. */
static bool is_wanted_once(void *self, int64_t number) {
    const pt_tile_place at = place_of(self, number);
    return at.column_first + at.columns > at.row_first && spans_components(self, number);
}

static pt_status keep_outsiders(void *self, const pt_tile *tile, pt_error *err) {
    pt_outsiders_add_tile(&((rounds *)self)->outsiders, tile, 0);
    return err->status;
}

static pt_status merge_outsiders(void *self, pt_error *err) {
    return pt_outsiders_merge(&((rounds *)self)->outsiders, err);
}

static pt_status find_outsiders(rounds *r, pt_error *err) {
    pt_outsiders *outsiders = &r->outsiders;
    for (int64_t place = 0; place < r->column_count; place++) {
        outsiders->groups[place] = component_at(r, place);
        outsiders->floors[place] = (float)fabs(r->forest->cores[r->order[place]]);
    }
    pt_outsiders_upload(outsiders);
    const pt_sink sink = {.self = r, .wanted = is_wanted_once, .reduce = keep_outsiders, .checkpoint = merge_outsiders};
    return run_pass(r, "spanning tree", &sink, outsiders->found, r->row_count * sizeof *outsiders->found, err);
}

static int64_t outsider_of(const rounds *r, int64_t row) { return r->order[pt_outsiders_nearest(&r->outsiders, row)]; }

static void measure_outsider(void *self, pt_exact_thread *thread, int64_t row) {
    const rounds *r = self;
    r->by_row[row] = pt_exact_distance(thread, r->order[row], outsider_of(r, row));
}

static pt_status offer_outsiders(rounds *r, pt_error *err) {
    const pt_clustering *c = r->clustering;
    PT_TRY(pt_exact_share_out(&c->selector.pairing, "exact distances", r->row_count, measure_outsider, r, err));
    pt_team_gather_shares(c->session->team, r->by_row, r->row_count, sizeof *r->by_row);
    for (int64_t row = 0; row < r->row_count; row++) {
        const int64_t item = r->order[row];
        r->partners[item] = (int32_t)outsider_of(r, row);
        r->forest->offers[item] = pt_forest_edge(r->forest, item, r->partners[item], r->by_row[row]);
        pt_forest_raise_bound(r->forest, item, (pt_edge){.weight = pt_outsiders_bound(&r->outsiders, row)});
    }
    return PT_OK;
}

static pt_status search_widely(rounds *r, pt_error *err) {
    pt_outsiders_create(&r->outsiders, r->clustering->problem, r->column_count, err);
    if (!pt_agree(r->clustering->session->team, err) && !find_outsiders(r, err)) offer_outsiders(r, err);
    pt_outsiders_free(&r->outsiders);
    return err->status;
}

/* ---- 2. The narrow pass. Its offers are by row, and each starts as the way out that it has to beat. ---- */

static pt_status offer_candidates(void *self, pt_candidates found, pt_error *err) {
    const rounds *r = self;
    const pt_forest *forest = r->forest;
    const pt_tile *tile = found.tile;
    pt_edge *offers = forest->offers + tile->place.row_first;
    int64_t kept = 0;
    for (const pt_candidate *entry = found.entries; entry < found.entries + found.count; entry++) {
        const int64_t a = pt_view_item(&tile->rows, entry->row), b = pt_view_item(&tile->columns, entry->column);
        if (forest->components[a] == forest->components[b]) continue;
        const pt_edge at_best = pt_forest_edge(forest, a, b, pt_exact_at_least(r->clustering->metric, entry->value));
        if (pt_edge_precedes(at_best, offers[entry->row])) found.entries[kept++] = *entry;
    }
    found.count = kept;
    PT_TRY(pt_candidates_refine(&r->clustering->selector, found, 0, err));
    for (const pt_candidate *entry = found.entries; entry < found.entries + found.count; entry++) {
        const int64_t a = pt_view_item(&tile->rows, entry->row), b = pt_view_item(&tile->columns, entry->column);
        const pt_edge edge = pt_forest_edge(forest, a, b, entry->value);
        if (pt_edge_precedes(edge, offers[entry->row])) offers[entry->row] = edge;
    }
    return PT_OK;
}

static pt_status offer_tile(void *self, const pt_tile *tile, pt_error *err) {
    const rounds *r = self;
    for (int64_t i = 0; i < tile->place.rows; i++)
        r->by_row[i] = pt_fast_at_most(r->clustering->metric, r->forest->offers[tile->place.row_first + i].weight);
    return pt_select_candidates(&r->clustering->selector, tile, (pt_band){.row_highs = r->by_row}, offer_candidates,
                                self, err);
}

static void keep_lighter(const void *from, void *to, size_t bytes) {
    if (pt_edge_precedes(*(const pt_edge *)from, *(pt_edge *)to)) memcpy(to, from, bytes);
}

static pt_status merge_offers(void *self, pt_error *err) {
    const rounds *r = self;
    pt_team_merge(r->clustering->session->team, r->forest->offers, r->row_count, sizeof(pt_edge), keep_lighter);
    return err->status;
}

static pt_status search_narrowly(rounds *r, pt_error *err) {
    pt_edge *offers = r->forest->offers;
    for (int64_t row = 0; row < r->row_count; row++) offers[row] = pt_forest_way_out(r->forest, r->order[row]);
    const pt_sink sink = {.self = r, .wanted = spans_components, .reduce = offer_tile, .checkpoint = merge_offers};
    PT_TRY(run_pass(r, "near ties", &sink, offers, r->row_count * sizeof *offers, err));
    for (int64_t row = 0; row < r->row_count; row++) pt_forest_raise_bound(r->forest, r->order[row], offers[row]);
    return PT_OK;
}

/* ---- The whole ---- */

static pt_status run_rounds(rounds *r, pt_error *err) {
    enum { ITEMS_WORTH_A_NOTE = 100000 }; /* passes that are each too short to show progress then add up */
    pt_forest *forest = r->forest;
    pt_session *session = r->clustering->session;
    uint8_t narrow = false;
    for (int32_t item = 0; item < forest->items; item++) r->partners[item] = item;
    pt_checkpoint checkpoint;
    pt_checkpoint_open(&checkpoint, session, "clusters/round/");
    pt_checkpoint_bind(&checkpoint, "partner", PT_INT32, r->partners, forest->items);
    pt_checkpoint_bind(&checkpoint, "is_narrow", PT_UINT8, &narrow, 1);
    while (forest->component_count > 1) {
        if (!narrow && forest->items >= ITEMS_WORTH_A_NOTE)
            pt_tell(session->monitor, PT_NOTE, "spanning tree: %lld parts to join", (long long)forest->component_count);
        choose_rows(r, narrow);
        if (r->row_count && (narrow ? search_narrowly : search_widely)(r, err)) break;
        narrow = !narrow;
        pt_forest_update(forest);
        if (pt_engine_pause(session->engine, NULL, NULL, err)) break;
    }
    pt_checkpoint_close(&checkpoint);
    return err->status;
}

pt_status pt_complete_forest(pt_clustering *clustering, pt_forest *forest, pt_error *err) {
    rounds r = {.clustering = clustering,
                .forest = forest,
                .partners = pt_alloc(forest->items, sizeof *r.partners, err),
                .order = pt_alloc(forest->items, sizeof *r.order, err),
                .tallies = pt_alloc(forest->items, sizeof *r.tallies, err),
                .by_row = pt_alloc(forest->items, sizeof *r.by_row, err)};
    const pt_problem *problem = clustering->problem;
    if (!pt_fast_open(problem, problem->items, problem->items, PT_SEARCH_DEMAND, &r.fast, err)) run_rounds(&r, err);
    pt_fast_close(problem, r.fast);
    free(r.partners);
    free(r.order);
    free(r.tallies);
    free(r.by_row);
    return err->status;
}

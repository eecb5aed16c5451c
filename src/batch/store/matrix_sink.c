/* The sink that stores a matrix: it cuts the engine's tiles into stored ones, sums them up and writes them. */
#include "batch/store/matrix_sink.h"

#include "batch/store/checksum.h"
#include "core/base/memory.h"

#include <stdlib.h>

/* One array of an engine's tile, and where it goes: a plane, or the mirror of the values. */
typedef struct {
    pt_plane plane;
    bool mirror;
    const pt_stored *stored;
    size_t index;  /* of `stored` in the output */
    int64_t width; /* stored columns for each of the pass's */
    uint64_t *ledger;
    uint64_t *checksums; /* of the tiles that this rank has computed, which may not be written yet */
} route;

typedef struct {
    pt_tile_file *file;
    pt_grid grid;
    route routes[PT_PLANES + 1];
    size_t route_count;
} matrix_sink;

/* A tile on the diagonal is its own mirror, and so has no region for one. */
static pt_region region_of(const route *r, pt_tile_place place) {
    if (!r->mirror)
        return (pt_region){place.row_first, place.column_first * r->width, place.rows, place.columns * r->width};
    return place.diagonal ? (pt_region){0}
                          : (pt_region){place.column_first, place.row_first, place.columns, place.rows};
}

static const void *values_of(const route *r, const pt_tile *tile) {
    return r->mirror ? tile->mirror : tile->planes[r->plane];
}

/* The stored tiles that make up a region. */
static int64_t count_within(const pt_stored *stored, pt_region region) {
    return pt_ceil_div(region.rows, stored->tile_rows) * pt_ceil_div(region.columns, stored->tile_columns);
}

static int64_t number_within(const pt_stored *stored, pt_region region, int64_t i) {
    const int64_t across = pt_ceil_div(region.columns, stored->tile_columns);
    return (region.row / stored->tile_rows + i / across) * pt_stored_across(stored) +
           region.column / stored->tile_columns + i % across;
}

static bool is_stored(const route *r, pt_tile_place place) {
    const pt_region region = region_of(r, place);
    for (int64_t i = 0; i < count_within(r->stored, region); i++)
        if (!r->ledger[number_within(r->stored, region, i)]) return false;
    return true;
}

/* Copies a place's entries to the ledger, or strikes them if there are no `checksums`. */
static void enter(const route *r, pt_tile_place place, const uint64_t *checksums) {
    const pt_region region = region_of(r, place);
    for (int64_t i = 0; i < count_within(r->stored, region); i++) {
        const int64_t number = number_within(r->stored, region, i);
        r->ledger[number] = checksums ? checksums[number] : 0;
    }
}

/* A tile that lacks any part is written again whole. Its other parts are struck, as another back end may change them.
 */
static bool wanted(void *self, int64_t number) {
    const matrix_sink *sink = self;
    const pt_tile_place place = pt_grid_place(&sink->grid, number);
    bool whole = true;
    for (size_t i = 0; i < sink->route_count; i++) whole = whole && is_stored(&sink->routes[i], place);
    for (size_t i = 0; i < sink->route_count && !whole; i++) enter(&sink->routes[i], place, NULL);
    return !whole;
}

static void digest(void *self, const pt_tile *tile) {
    const matrix_sink *sink = self;
    for (const route *r = sink->routes; r < sink->routes + sink->route_count; r++) {
        const pt_region region = region_of(r, tile->place);
        const size_t entry_bytes = pt_type_bytes(r->stored->type);
        for (int64_t i = 0; i < count_within(r->stored, region); i++) {
            const int64_t number = number_within(r->stored, region, i);
            const pt_region part = pt_stored_tile(r->stored, number);
            const int64_t first = (part.row - region.row) * region.columns + part.column - region.column;
            pt_tile_checksum checksum;
            pt_tile_checksum_start(&checksum, number);
            pt_tile_checksum_add(&checksum, (const char *)values_of(r, tile) + first * entry_bytes, part.rows,
                                 part.columns * entry_bytes, region.columns * entry_bytes);
            r->checksums[number] = pt_tile_checksum_end(&checksum);
        }
    }
}

static pt_status take(void *self, const pt_tile *tile, pt_error *err) {
    const matrix_sink *sink = self;
    for (const route *r = sink->routes; r < sink->routes + sink->route_count; r++) {
        if (pt_tile_file_write(sink->file, r->index, tile ? region_of(r, tile->place) : (pt_region){0},
                               sink->grid.tile_rows, pt_min(sink->grid.tile_columns * r->width, r->stored->columns),
                               tile ? values_of(r, tile) : NULL, err))
            break;
        if (tile) enter(r, tile->place, r->checksums);
    }
    return err->status;
}

static pt_status checkpoint(void *self, pt_error *err) {
    const matrix_sink *sink = self;
    return pt_tile_file_commit(sink->file, err);
}

static void add_route(matrix_sink *sink, const pt_output *output, const pt_stored *stored, pt_plane plane, bool mirror,
                      pt_error *err) {
    const size_t index = stored - output->stored;
    sink->routes[sink->route_count++] = (route){.plane = plane,
                                                .mirror = mirror,
                                                .stored = stored,
                                                .index = index,
                                                .width = stored->columns / sink->grid.columns,
                                                .ledger = pt_tile_file_ledger(sink->file, index),
                                                .checksums = pt_alloc(stored->tiles, sizeof(uint64_t), err)};
}

pt_status pt_matrix_store(const pt_team *team, pt_engine *engine, const pt_pass *pass, const pt_output *output,
                          pt_destinations destinations, pt_tile_file *file, pt_error *err) {
    matrix_sink self = {.file = file, .grid = pt_pass_grid(pass)};
    for (pt_plane plane = 0; plane < PT_PLANES; plane++)
        if (destinations.of[plane]) add_route(&self, output, destinations.of[plane], plane, false, err);
    if (pass->symmetric && destinations.of[PT_VALUES])
        add_route(&self, output, destinations.of[PT_VALUES], PT_VALUES, true, err);

    const pt_sink sink = {.self = &self, .wanted = wanted, .digest = digest, .take = take, .checkpoint = checkpoint};
    if (!pt_agree(team, err)) pt_engine_run(engine, pass, &sink, err);
    for (size_t i = 0; i < self.route_count; i++) free(self.routes[i].checksums);
    return err->status;
}

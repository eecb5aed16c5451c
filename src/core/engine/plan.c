/* Which tiles a matrix has, and which rank computes each.
 *
 * Ranks work in step, a tile each a round, so tiles of one cost should come together. The cheap ones, on the diagonal
 * and the ragged edges, go first and are dealt in turn. The rest all cost the same, and are cut into one unbroken
 * stretch a rank of a path on which each tile shares a slab with the one before. */
#include "core/engine/plan.h"

pt_tile_place pt_grid_place(const pt_grid *grid, int64_t number) {
    const int64_t i = number / pt_grid_across(grid), j = number % pt_grid_across(grid);
    pt_tile_place place = {.row_first = i * grid->tile_rows,
                           .column_first = j * grid->tile_columns,
                           .diagonal = grid->symmetric && i == j};
    place.rows = pt_min(grid->tile_rows, grid->rows - place.row_first);
    place.columns = pt_min(grid->tile_columns, grid->columns - place.column_first);
    return place;
}

int64_t pt_grid_tiles(const pt_grid *grid) {
    const int64_t down = pt_grid_down(grid);
    return grid->symmetric ? down * (down + 1) / 2 : down * pt_grid_across(grid);
}

double pt_tile_place_pairs(pt_tile_place place) {
    return (double)place.rows * (place.diagonal ? (double)(place.rows + 1) / 2 : (double)place.columns);
}

typedef struct {
    const pt_dealer *dealer;
    int ranks;
    int64_t border_tiles, inner_tiles, inner_dealt;
    int turn; /* whose stretch is being dealt, counting from the rank after the last to get a border tile */
} deal;

typedef void (*visitor)(deal *d, int64_t number);

static void visit_if_wanted(deal *d, int64_t number, visitor visit) {
    if (!d->dealer->wanted || d->dealer->wanted(d->dealer->self, number)) visit(d, number);
}

static void walk_border(const pt_grid *grid, deal *d, visitor visit) {
    const int64_t down = pt_grid_down(grid), across = pt_grid_across(grid);
    for (int64_t j = 0; j < across; j++) visit_if_wanted(d, (grid->symmetric ? j : down - 1) * across + j, visit);
    for (int64_t i = down - 2; i >= 0; i--) visit_if_wanted(d, i * across + across - 1, visit);
}

static void walk_inside(const pt_grid *grid, deal *d, visitor visit) {
    const int64_t across = pt_grid_across(grid), end_row = pt_grid_down(grid) - 1, end_column = across - 1;
    for (int64_t top = 0; top < end_row; top += PT_BAND) {
        const int64_t bottom = pt_min(top + PT_BAND, end_row), left = grid->symmetric ? top + 1 : 0;
        for (int64_t step = 0; step < end_column - left; step++) {
            const int64_t j = top / PT_BAND % 2 ? end_column - 1 - step : left + step;
            for (int64_t k = 0; k < bottom - top; k++) {
                const int64_t i = step % 2 ? bottom - 1 - k : top + k;
                if (!grid->symmetric || i < j) visit_if_wanted(d, i * across + j, visit);
            }
        }
    }
}

static void give_border(deal *d, int64_t number) {
    d->dealer->give(d->dealer->self, (int)(d->border_tiles++ % d->ranks), number);
}

static void count_inner(deal *d, int64_t number) {
    (void)number;
    d->inner_tiles++;
}

static void give_inner(deal *d, int64_t number) {
    while (d->inner_dealt >= pt_share_start(d->inner_tiles, d->turn + 1, d->ranks)) d->turn++;
    d->inner_dealt++;
    d->dealer->give(d->dealer->self, (int)((d->border_tiles + d->turn) % d->ranks), number);
}

void pt_plan_deal(const pt_grid *grid, int ranks, const pt_dealer *dealer) {
    if (grid->rows == 0 || grid->columns == 0) return;
    deal d = {.dealer = dealer, .ranks = ranks};
    walk_border(grid, &d, give_border);
    walk_inside(grid, &d, count_inner);
    walk_inside(grid, &d, give_inner);
}

int64_t pt_plan_default_tile(int64_t rows, int64_t columns, size_t record_bytes) {
    /* 2048² fills a GPU and is a 16 MiB write. Smaller problems take less, to have tiles for more ranks. */
    const int64_t longest = pt_max(1, pt_max(rows, columns));
    int64_t side = longest > 16384 ? 2048 : 1024;
    side = pt_min(side, pt_max(1, (int64_t)(256 * PT_MIB / pt_max(1, (int64_t)record_bytes))));
    while (side < PT_MAX_TILE && (double)pt_ceil_div(rows, side) * pt_ceil_div(columns, side) > PT_MAX_STORED_TILES)
        side = pt_min(side + side / 16 + 1, PT_MAX_TILE);
    /* Equal tiles, as an edge chunk takes a whole chunk's room in the file. */
    return pt_ceil_div(longest, pt_ceil_div(longest, side));
}

int64_t pt_plan_batched_side(int64_t rows, int64_t columns, int64_t tile) {
    enum { ENOUGH_TILES_A_SIDE = 32, EFFICIENT_SIDE = 256 };
    const int64_t batch = pt_min(pt_ceil_div(pt_max(rows, columns), tile * ENOUGH_TILES_A_SIDE), EFFICIENT_SIDE / tile);
    return tile * pt_max(1, batch);
}

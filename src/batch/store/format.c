/* The geometry of a stored dataset. */
#include "batch/store/format.h"

#include <string.h>

pt_stored pt_stored_of(const char *name, pt_array array, int64_t tile_rows, int64_t tile_columns) {
    pt_stored stored = {.name = name, .type = array.type, .axes = array.axes, .rows = array.shape[0]};
    memcpy(stored.shape, array.shape, sizeof stored.shape);
    stored.columns = array.shape[1] * (array.axes == 3 ? array.shape[2] : 1);
    stored.tile_rows = pt_min(tile_rows, stored.rows);
    stored.tile_columns = array.axes == 3 ? stored.columns : pt_min(tile_columns, stored.columns);
    stored.tiles = pt_ceil_div(stored.rows, stored.tile_rows) * pt_stored_across(&stored);
    return stored;
}

pt_region pt_stored_tile(const pt_stored *stored, int64_t number) {
    const int64_t across = pt_stored_across(stored);
    const int64_t row = number / across * stored->tile_rows, column = number % across * stored->tile_columns;
    return (pt_region){row, column, pt_min(stored->tile_rows, stored->rows - row),
                       pt_min(stored->tile_columns, stored->columns - column)};
}

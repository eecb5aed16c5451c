/* A sparse matrix as a table. Most layouts cannot be read by rows, so opening one brings all its values into memory. */
#include "batch/readers/tables/triplets.h"
#include "core/base/memory.h"

static pt_status read_triplets(pt_table *table, pt_triplets *triplets, pt_error *err) {
    if (table->format == PT_FORMAT_HDF5) return pt_hdf5_read_sparse(table, triplets, err);
    PT_TRY((table->format == PT_FORMAT_NPZ ? pt_npz_read : pt_matrix_market_read)(table, triplets, err));
    if (table->shard->transpose == PT_YES) pt_triplets_transpose(triplets);
    return PT_OK;
}

static pt_status open_matrix(pt_table *table, pt_error *err) {
    if (table->use == PT_AS_LIST)
        return pt_fail(err, PT_EDATA,
                       "%s is a sparse matrix, which can only hold features; save this list as .npy or text",
                       table->name);
    if (table->shard->id)
        return pt_fail(err, PT_EJOB, "%s is a sparse matrix, to which \"id\" does not apply; give it with the labels",
                       table->name);
    pt_triplets triplets = {.name = table->name};
    if (!read_triplets(table, &triplets, err)) pt_triplets_to_rows(&triplets, &table->matrix, err);
    table->survey.rows = triplets.shape[0];
    table->survey.columns = triplets.shape[1];
    table->survey.nonzeros = table->matrix.nonzeros;
    pt_triplets_free(&triplets);
    return err->status ? err->status : pt_table_pick(table, err);
}

static pt_status read_entries(pt_cursor *cursor, int64_t row, pt_entries *entries, pt_error *err) {
    const pt_sparse_set *matrix = &cursor->table->matrix;
    const int64_t first = matrix->starts[row];
    entries->count = matrix->starts[row + 1] - first;
    PT_TRY(pt_grow(&entries->at, &entries->capacity, entries->count, sizeof *entries->at, err));
    for (int64_t k = 0; k < entries->count; k++)
        entries->at[k] = (pt_sparse_entry){matrix->indices[first + k], ((const double *)matrix->values)[first + k]};
    return PT_OK;
}

const pt_table_ops pt_matrix_table = {.open = open_matrix, .read_entries = read_entries};

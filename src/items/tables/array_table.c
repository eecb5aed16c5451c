/* A .npy or HDF5 array of one or two axes as a table. */
#include "base/memory.h"
#include "items/tables/table.h"

static pt_status open_array(pt_table *table, pt_error *err) {
    const pt_array_file *array = &table->array;
    if (pt_array_file_open(&table->array, table->shard, err)) return err->status;
    table->name = array->name;
    table->identity.dataset = array->address;
    table->compressed = array->offset < 0;
    table->survey.rows = array->shape[0];
    table->survey.columns = array->row_elements;
    if (array->axes > 2)
        return pt_fail(err, PT_EDATA, "%s has %d axes (3-D or more); reshape it to two dimensions, items by bins",
                       table->name, array->axes);
    if (table->use == PT_AS_FEATURES && !pt_element_is_number(array->element))
        return pt_fail(err, PT_EDATA, "%s holds strings; features must be numbers", table->name);
    if (table->use == PT_AS_FEATURES && array->from_matlab && table->shard->transpose == PT_UNSAID)
        table->warning = pt_format(err,
                                   "%s was saved by MATLAB, so its %lld columns there are read as the items; set "
                                   "\"transpose\" to true if its rows are the items, and else to false",
                                   table->name, (long long)table->survey.rows);
    return pt_table_pick(table, err);
}

static pt_status read_row(pt_cursor *cursor, int64_t row, double *values, pt_error *err) {
    return pt_array_file_read(&cursor->table->array, &cursor->array, row, 1, values, err);
}

static char *read_cell(pt_cursor *cursor, int64_t row, int64_t column, pt_error *err) {
    return pt_array_file_text(&cursor->table->array, &cursor->array, row, column, err);
}

const pt_table_ops pt_array_table = {.open = open_array, .read = read_row, .cell = read_cell};

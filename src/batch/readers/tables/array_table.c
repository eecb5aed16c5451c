/* A .npy or HDF5 array of one or two axes as a table. */
#include "batch/readers/tables/hdf5_conventions.h"
#include "batch/readers/tables/number.h"

#include <limits.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static bool has_neighbour(const char *path, const char *name) {
    char other[PATH_MAX];
    snprintf(other, sizeof other, "%.*s%s", (int)(basename(path) - path), path, name);
    return !access(other, F_OK);
}

static pt_status check_npy(pt_table *table, pt_error *err) {
    const pt_array_file *array = &table->array;
    if (array->axes == 1 && !strcmp(basename(array->path), "data.npy") && has_neighbour(array->path, "format.npy") &&
        has_neighbour(array->path, "shape.npy"))
        return pt_fail(err, PT_EDATA,
                       "%s holds only the nonzero values of a SciPy sparse matrix; give the whole .npz file",
                       table->name);
    struct stat facts;
    if (!stat(array->path, &facts) &&
        facts.st_size > array->offset + array->shape[0] * array->row_elements * (off_t)array->element.bytes)
        return pt_table_warn(table, err,
                             " goes on after its array of %lld rows, as when several are saved to one file, and the "
                             "rest is not read; save each to a file of its own, and list those",
                             (long long)array->shape[0]);
    return PT_OK;
}

static pt_status open_array(pt_table *table, pt_error *err) {
    const pt_array_file *array = &table->array;
    if (pt_array_file_open(&table->array, table->shard, err)) return err->status;
    table->name = array->name;
    table->identity.dataset = array->address;
    table->compressed = array->offset < 0;
    table->survey.rows = array->shape[0];
    table->survey.columns = array->row_elements;
    if (array->axes == 3 && array->shape[2] == 3)
        return pt_fail(err, PT_EDATA,
                       "%s has 3 axes, the last of length 3. If it is a trajectory, give it to an \"rmsd\" job; "
                       "otherwise reshape it to two dimensions, items by bins",
                       table->name);
    if (array->axes > 2)
        return pt_fail(err, PT_EDATA, "%s has %d axes (3-D or more); reshape it to two dimensions, items by bins",
                       table->name, array->axes);
    if (table->use == PT_AS_FEATURES && !pt_element_is_number(array->element))
        return pt_fail(err, PT_EDATA, "%s holds strings; features must be numbers", table->name);
    if ((table->format == PT_FORMAT_HDF5 ? pt_hdf5_read_conventions : check_npy)(table, err)) return err->status;
    return pt_table_pick(table, err);
}

static bool is_packed(const pt_table *table) {
    return table->packing.scaled || table->packing.has_range || table->packing.fill_count;
}

static bool is_missing(const pt_packing *packing, double stored) {
    for (int i = 0; i < packing->fill_count; i++)
        if (stored == packing->fills[i]) return true;
    return packing->has_range && (stored < packing->range[0] || stored > packing->range[1]);
}

static pt_status unpack(const pt_cursor *cursor, int64_t row, int64_t column, double *value, pt_error *err) {
    const pt_table *table = cursor->table;
    const pt_packing *packing = &table->packing;
    if (is_missing(packing, *value)) {
        if (!table->may_have_gaps && !pt_table_is_categorical(table, column))
            return pt_fail(err, PT_EDATA, "%s is %g, which marks a missing value there; %s",
                           pt_cursor_place(cursor, row, column).text, *value,
                           table->use == PT_AS_FEATURES ? PT_MISSING_ADVICE : "fill it in, or drop the row");
        *value = NAN;
    }
    if (packing->scaled) *value = (*value + (*value < 0) * packing->wrap) * packing->scale + packing->offset;
    return PT_OK;
}

static pt_status read_row(pt_cursor *cursor, int64_t row, double *values, pt_error *err) {
    return pt_array_file_read(&cursor->table->array, &cursor->array, row, 1, values, err);
}

static pt_status unpack_row(const pt_cursor *cursor, int64_t row, double *picked, pt_error *err) {
    const pt_table *table = cursor->table;
    for (int64_t k = 0; is_packed(table) && k < table->width && !err->status; k++)
        unpack(cursor, row, pt_table_column(table, k), &picked[k], err);
    return err->status;
}

static char *read_cell(pt_cursor *cursor, int64_t row, int64_t column, pt_error *err) {
    const pt_table *table = cursor->table;
    char *text = pt_array_file_text(&table->array, &cursor->array, row, column, err);
    double value;
    if (!text || !is_packed(table) || !pt_number_is(text, '.', &value)) return text;
    if (!unpack(cursor, row, column, &value, err) && !table->packing.scaled) return text;
    free(text);
    return err->status ? NULL
                       : pt_element_text((pt_element){.kind = PT_ELEMENT_FLOAT, .bytes = sizeof value}, &value, err);
}

const pt_table_ops pt_array_table = {.open = open_array, .read = read_row, .unpack = unpack_row, .cell = read_cell};

/* One file of a source as rows and columns: what all formats have in common. */
#include "batch/readers/tables/table.h"

#include "batch/readers/tables/format.h"
#include "core/base/memory.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

static pt_status check_encoding_keys(const pt_table *table, pt_error *err) {
    const char *key = table->shard->categorical.count ? "categorical" : table->shard->missing ? "missing" : NULL;
    if (!key || (table->use == PT_AS_FEATURES && !pt_table_is_sparse(table))) return PT_OK;
    return pt_fail(err, PT_EJOB, "%s: \"%s\" applies only to a channel's dense features; leave it out", table->name,
                   key);
}

static const pt_table_ops *ops_of(const pt_table *table) {
    if (table->format == PT_FORMAT_NPZ || table->format == PT_FORMAT_MTX || table->array.name) return &pt_matrix_table;
    if (table->format == PT_FORMAT_LIBSVM) return &pt_libsvm_table;
    return pt_format_is_array(table->format) ? &pt_array_table : &pt_csv_table;
}

static pt_status open_table(pt_table *table, pt_error *err) {
    table->name = table->shard->file;
    table->id_column = PT_NO_COLUMN;
    table->survey.decimal = '.';
    table->may_have_gaps = table->shard->missing;
    PT_TRY(pt_format_detect(table->shard, &table->format, err));
    if (table->format == PT_FORMAT_HDF5) PT_TRY(pt_hdf5_find_sparse(&table->array, table->shard, err));
    if (table->array.name) table->name = table->array.name;
    struct stat facts = {0};
    stat(table->shard->file, &facts);
    table->identity.device = facts.st_dev;
    table->identity.inode = facts.st_ino;
    table->ops = ops_of(table);
    PT_TRY(check_encoding_keys(table, err));
    return table->ops->open(table, err);
}

pt_status pt_table_open(pt_table *table, const pt_shard *shard, pt_table_use use, int64_t memory_bytes, pt_error *err) {
    *table = (pt_table){.shard = shard, .use = use, .memory_bytes = memory_bytes};
    return open_table(table, err);
}

pt_status pt_table_leave_out(pt_table *table, int64_t column, pt_error *err) {
    pt_integers left_out = table->left_out;
    if (pt_grow(&left_out.values, &(size_t){left_out.count}, left_out.count + 1, sizeof column, err))
        return err->status;
    left_out.values[left_out.count++] = column;
    const pt_table fresh = {
        .shard = table->shard, .use = table->use, .memory_bytes = table->memory_bytes, .left_out = left_out};
    table->left_out.values = NULL;
    pt_table_close(table);
    *table = fresh;
    return open_table(table, err);
}

pt_status pt_table_survey(pt_table *table, pt_error *err) {
    if (table->ops->survey && table->ops->survey(table, err)) return err->status;
    if (table->survey.rows == 0)
        return pt_fail(err, PT_EDATA, "%s has no rows%s; give a file with one item a row", table->name,
                       table->header_line ? " below its header" : "");
    if (table->survey.rows > PT_MAX_ITEMS)
        return pt_fail(err, PT_EDATA, "%s has %lld rows; the limit is %d items", table->name,
                       (long long)table->survey.rows, PT_MAX_ITEMS);
    return PT_OK;
}

void pt_table_close(pt_table *table) {
    for (int64_t column = 0; table->names && column < table->survey.columns; column++) free(table->names[column]);
    free(table->names);
    free(table->warning);
    free(table->marks);
    free(table->picked);
    free(table->bins_by_column);
    pt_sparse_set_free(&table->matrix);
    free(table->categorical);
    free(table->left_out.values);
    pt_array_file_close(&table->array);
    *table = (pt_table){0};
}

pt_status pt_table_warn(pt_table *table, pt_error *err, const char *format, ...) {
    char sentence[sizeof err->message];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(sentence, sizeof sentence, format, arguments);
    va_end(arguments);
    char *earlier = table->warning;
    table->warning = pt_format(err, "%s%s%s%s", earlier ? earlier : "", earlier ? ". " : "", table->name, sentence);
    free(earlier);
    return err->status;
}

pt_status pt_table_allow_gaps(pt_table *table, pt_error *err) {
    table->may_have_gaps = true;
    if (table->survey.blank_line)
        pt_table_warn(
            table, err,
            ": line %lld has only empty cells, and is skipped like all such lines; if it is an item, write NA "
            "in them, and else delete it",
            (long long)table->survey.blank_line);
    if (table->has_empty_edge && !table->names)
        pt_table_warn(
            table, err,
            " has an empty column at its edge, which is skipped; if its values are missing, write NA for them "
            "or give the file a header, and else delete it");
    return err->status;
}

static double *read_sparse_row(pt_cursor *cursor, int64_t row, pt_error *err) {
    const int64_t width = pt_table_bins(cursor->table);
    if (!cursor->values) cursor->values = pt_alloc_buffer(width * sizeof(double), err);
    const pt_entries *bins = cursor->values ? pt_cursor_read_entries(cursor, row, err) : NULL;
    if (!bins) return NULL;
    memset(cursor->values, 0, width * sizeof(double));
    for (int64_t k = 0; k < bins->count; k++) cursor->values[bins->at[k].index] = bins->at[k].value;
    return cursor->values;
}

double *pt_cursor_read(pt_cursor *cursor, int64_t row, pt_error *err) {
    const pt_table *table = cursor->table;
    if (pt_table_is_sparse(table)) return read_sparse_row(cursor, row, err);
    if (!cursor->values)
        cursor->values =
            pt_alloc_buffer((table->survey.columns + (table->picked ? table->width : 0)) * sizeof(double), err);
    if (!cursor->values || table->ops->read(cursor, row, cursor->values, err)) return NULL;
    double *picked = cursor->values + (table->picked ? table->survey.columns : 0);
    for (int64_t k = 0; table->picked && k < table->width; k++) picked[k] = cursor->values[table->picked[k]];
    return table->ops->unpack && table->ops->unpack(cursor, row, picked, err) ? NULL : picked;
}

void pt_cursor_close(pt_cursor *cursor) {
    pt_array_cursor_close(&cursor->array);
    pt_lines_close(&cursor->lines);
    free(cursor->cells.text);
    free(cursor->values);
    free(cursor->stored.at);
    free(cursor->bins.at);
    free(cursor->nonzeros);
    *cursor = (pt_cursor){0};
}

pt_place pt_cursor_place(const pt_cursor *cursor, int64_t row, int64_t column) {
    const pt_table *table = cursor->table;
    char number[32] = "", alias[96] = "", line[128] = "";
    if (column != PT_NO_COLUMN) {
        snprintf(number, sizeof number, ", column %lld", (long long)column);
        if (table->names) snprintf(alias, sizeof alias, "\"%.60s\" on ", table->names[column]);
        if (table->format == PT_FORMAT_LIBSVM)
            snprintf(alias, sizeof alias, "index %lld on ", (long long)column + !table->survey.zero_based);
    }
    if (cursor->line.text) snprintf(line, sizeof line, "; %sline %lld", alias, (long long)cursor->line.position.number);
    pt_place place;
    snprintf(place.text, sizeof place.text, "%.400s: row %lld%s (from 0%s)", table->name, (long long)row, number, line);
    return place;
}

pt_place pt_table_column_name(const pt_table *table, int64_t column) {
    const char *name = table->names ? table->names[column] : "";
    pt_place place;
    snprintf(place.text, sizeof place.text, "column %lld (from 0%s%.60s%s)", (long long)column, *name ? "; \"" : "",
             name, *name ? "\"" : "");
    return place;
}

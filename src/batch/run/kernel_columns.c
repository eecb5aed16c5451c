/* /features/N: which columns channel number N was read from, and what was learnt from them. */
#include "batch/run/kernel_columns.h"

#include "core/base/memory.h"

#include <stdio.h>
#include <stdlib.h>

pt_channel_path pt_features_path(size_t channel, const char *name) {
    pt_channel_path path;
    snprintf(path.text, sizeof path.text, "/features/%zu/%s", channel, name);
    return path;
}

static void put(pt_datasets *datasets, size_t channel, const char *name, pt_array array, pt_error *err) {
    if (array.data) pt_datasets_put(datasets, pt_features_path(channel, name).text, array, err);
}

static void put_integer(pt_datasets *datasets, size_t channel, const char *name, int64_t value, pt_error *err) {
    put(datasets, channel, name, (pt_array){.type = PT_INT64, .data = &value}, err);
}

pt_status pt_put_encodings(const pt_features *features, pt_datasets *datasets, pt_error *err) {
    for (size_t c = 0; c < features->tables->channel_count; c++) {
        put(datasets, c, "category", features->encodings[c].category, err);
        put(datasets, c, "fill", features->encodings[c].fill, err);
        put(datasets, c, "mean", features->encodings[c].mean, err);
        put(datasets, c, "scale", features->encodings[c].scale, err);
    }
    return err->status;
}

static void put_names(const pt_table *table, size_t c, pt_datasets *datasets, pt_error *err) {
    char **names = pt_alloc(table->width, sizeof *names, err);
    for (int64_t k = 0; names && k < table->width; k++) names[k] = table->names[pt_table_column(table, k)];
    put(datasets, c, "name", pt_vector_of(PT_STRING, table->width, names), err);
    free(names);
}

static void put_layout(const pt_table *table, size_t c, pt_datasets *datasets, pt_error *err) {
    if (table->format == PT_FORMAT_LIBSVM) {
        put_integer(datasets, c, "file_columns", table->training_columns.count, err);
        put_integer(datasets, c, "first_index", table->training_columns.first + !table->survey.zero_based, err);
        if (table->says_zero_based)
            put_integer(datasets, c, "declared_first_index", table->says_zero_based == PT_NO, err);
        return;
    }
    put_integer(datasets, c, "file_columns", table->survey.columns, err);
    put(datasets, c, "column", pt_vector_of(PT_INT64, table->width, table->picked), err);
    if (table->names) put_names(table, c, datasets, err);
}

pt_status pt_put_layouts(const pt_features *features, bool all, pt_datasets *datasets, pt_error *err) {
    for (size_t c = 0; c < features->tables->channel_count; c++) {
        const pt_encoding *encoding = &features->encodings[c];
        if (all || encoding->category.data || encoding->fill.data || encoding->scale.data)
            put_layout(features->tables->stacks[c][PT_TRAIN_SET].tables, c, datasets, err);
    }
    return err->status;
}

/* Reads a source in every way that a job can, and checks what must hold for any input. */
#pragma once

#include "batch/console/console.h"
#include "batch/readers/tables/bins.h"
#include "batch/readers/tables/encoding.h"
#include "batch/readers/tables/list.h"
#include "tests/fuzz/fuzz.h"

#include <math.h>
#include <string.h>

enum { MOST_VALUES = 1 << 14 }; /* a short sparse file can stand for far more, which only slows the search */

static inline void check_failure(const pt_error *err) {
    if (err->status && err->status != PT_EDATA && err->status != PT_EJOB && err->status != PT_ENOINPUT) abort();
    if (err->status && !strstr(err->message, "/proc/self/fd/")) abort();
}

/* A row is finite, and the same whether it is reached in order or by a jump back. */
static inline void read_rows(const pt_table *table, pt_job_channel channel, pt_error *err) {
    static float bins[MOST_VALUES], again[MOST_VALUES];
    const int64_t rows = table->survey.rows, width = table->width;
    if (rows * width > MOST_VALUES) return;
    pt_cursor cursor = {.table = table};
    for (int64_t row = 0; row < rows && !err->status; row++)
        pt_bins_read(&cursor, row, &channel, PT_FLOAT32, bins + row * width, err);
    for (int64_t i = 0; i < rows * width && !err->status; i++)
        if (!isfinite(bins[i])) abort();
    if (!err->status && (pt_bins_read(&cursor, rows / 2, &channel, PT_FLOAT32, again, err) ||
                         memcmp(again, bins + rows / 2 * width, width * sizeof *bins) != 0))
        abort();
    pt_cursor_close(&cursor);
}

/* The sparse form of a row is its dense form's values that are not 0. */
static inline void compare_forms(const pt_table *table, pt_job_channel channel, pt_error *err) {
    static float dense[MOST_VALUES];
    pt_cursor cursor = {.table = table};
    for (int64_t row = 0; row < table->survey.rows && !pt_bins_read(&cursor, row, &channel, PT_FLOAT32, dense, err);
         row++) {
        const pt_entries *bins = pt_bins_read_sparse(&cursor, row, &channel, PT_FLOAT32, err);
        for (int64_t k = 0; k < bins->count; k++) dense[bins->at[k].index] -= (float)bins->at[k].value;
        for (int64_t k = 0; k < table->width; k++)
            if (dense[k] != 0) abort();
    }
    pt_cursor_close(&cursor);
}

static inline void read_features(pt_stack *stack, pt_error *err) {
    const pt_job_channel channel = {.kernel = PT_RBF, .scale = stack->rows % 3, .standardize = stack->rows % 2};
    if (stack->rows * stack->tables->survey.columns > MOST_VALUES) return;
    pt_log_set_level(PT_LOG_NOTHING);
    pt_encoding encoding = {0};
    if (!pt_categories_learn(stack, 1, &encoding, err) && !pt_moments_prepare(stack, &channel, &encoding, err) &&
        !pt_moments_learn(stack, &encoding, err) && !pt_moments_warn_of_spread(stack, &channel, err) &&
        !pt_categories_warn_of_unseen(stack, err))
        read_rows(stack->tables, channel, err);
    if (!err->status && pt_table_is_sparse(stack->tables)) compare_forms(stack->tables, channel, err);
    pt_encoding_free(&encoding);
}

static inline void read_list(const pt_stack *stack, pt_list_kind kind, int64_t count, pt_error *err) {
    pt_list list;
    pt_array array = {0};
    if (!pt_list_read(stack, kind, &list, err) && !pt_list_to_array(&list, list.type, &array, err) &&
        list.count != count)
        abort();
    pt_array_free(&array);
    free(list.text);
}

static inline void read_source(pt_shard shard) {
    const pt_source source = {.shards = &shard, .count = 1};
    for (pt_table_use use = PT_AS_FEATURES; use <= PT_AS_LIST; use++) {
        pt_error err = {0};
        pt_stack stack;
        int64_t count;
        if (!pt_stack_prepare(&stack, &source, use, 0, &err)) {
            if (use == PT_AS_FEATURES)
                read_features(&stack, &err);
            else if (!pt_list_count(&stack, &count, &err))
                read_list(&stack, shard.id ? PT_LIST_IDS : PT_LIST_LABELS, count, &err);
        }
        check_failure(&err);
        pt_stack_close(&stack);
    }
}

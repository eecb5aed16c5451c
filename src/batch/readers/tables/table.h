/* One file of a source as rows and columns, whatever its format.
 *
 * pt_table_open() reads its first bytes, and pt_table_survey() passes over text once, to count its rows and mark where
 * they lie. After that it keeps no file open, and any thread can read any rows through a cursor of its own. */
#pragma once

#include "batch/readers/tables/array_file.h"
#include "batch/readers/tables/cells.h"
#include "core/base/sizes.h"
#include "core/base/sparse_set.h"

enum { PT_NO_COLUMN = -1 };

#define PT_MISSING_ADVICE "fill in the missing value, drop the row, or give the source \"missing\": \"mean\""

/* A list is one value an item: labels or indices. */
typedef enum { PT_AS_FEATURES, PT_AS_LIST } pt_table_use;

/* Plain data, so that one rank can find it out for all. */
typedef struct {
    int64_t rows, columns, mark_count;
    char decimal;
    /* Lines of delimited text, or 0. */
    int64_t gap_line;            /* the first that is skipped between rows */
    int64_t blank_line;          /* the first with a row's delimiters and nothing else */
    int64_t commented_line;      /* the first comment among the rows that has as many cells as they do */
    int64_t summary_line;        /* a last row such as "Mean" */
    int64_t nonzeros;            /* sparse formats: the values that are stored */
    int64_t numbered_rows;       /* LIBSVM: how many rows have a whole number at the index 0 that is above the last */
    bool zero_based, unlabelled; /* LIBSVM: some row has the index 0; some row has no label */
} pt_survey;

/* Consecutive columns or bins. */
typedef struct {
    int64_t first, count;
} pt_stretch;

typedef struct {
    pt_position position;
    int64_t row;
} pt_mark;

/* How an array's stored numbers stand for its values. A value is stored × scale + offset, unless it is missing. */
enum { PT_MOST_FILL_VALUES = 8 };
typedef struct {
    bool scaled;
    double scale, offset;
    double wrap; /* added first to a negative number, if the integers are unsigned in truth */
    bool has_range;
    double range[2]; /* a stored number outside it is missing */
    int fill_count;
    double fills[PT_MOST_FILL_VALUES]; /* what is stored for a missing value */
} pt_packing;

typedef struct {
    const pt_shard *shard;
    const char *name; /* for messages */
    struct {
        uint64_t device, inode, dataset;
    } identity; /* the same under any path to it */
    pt_table_use use;
    int64_t memory_bytes; /* the job's budget, or 0 */
    pt_watcher watcher;   /* optional, while it is surveyed */
    pt_file_format format;
    const struct pt_table_ops *ops;
    bool compressed; /* so that it is fast only when read in order */
    pt_survey survey;
    char *warning; /* or NULL */

    pt_integers left_out; /* columns that are no features, though `columns` covers them */

    /* Set by pt_table_pick(). */
    bool listed; /* `columns` names each of them, and has no slice */
    int64_t width, id_column;
    int64_t *picked;               /* [width], or NULL for every column in order */
    int64_t first_picked;          /* without `picked`, in a sparse table that is too wide for that */
    int32_t *bins_by_column;       /* with `picked`, in a sparse table: its bins, in the order of their columns */
    int64_t bin_shift, added_bins; /* a view of a sparse table may move its bins, and have more or fewer of them */
    pt_stretch training_bins;      /* the picked columns that a job without test files would have too */
    bool *categorical;             /* [survey.columns], or NULL for none */
    bool may_have_gaps;            /* a missing value is read as NaN */

    const struct pt_encoding *encoding; /* optional: turns the picked values into bins */

    char **names; /* [survey.columns], or NULL */

    /* Arrays. */
    pt_array_file array;
    pt_packing packing;
    uint64_t legend; /* a hash of the categories that its numbers stand for, or 0 */

    pt_sparse_set matrix; /* a sparse matrix's rows, as it stores them */

    /* Text. */
    pt_position start; /* of the first row */
    pt_mark *marks;    /* [survey.mark_count] */

    /* LIBSVM. */
    pt_answer says_zero_based;   /* in a comment */
    pt_stretch training_columns; /* those that the channel's training files span; `columns` counts among these */

    /* Delimited text. */
    char delimiter;
    int64_t margin;      /* empty columns on the left, which are not counted */
    bool has_empty_edge; /* there are such columns on either side */
    int64_t header_line; /* or 0 */
    bool named;          /* the header has a name that `columns` or `id` gives */
    int doubtful_rows;   /* atop a list of words: only the number of items can show them to be a title and a header */
    int dropped_rows;    /* those of them that were; they still count among survey.rows */
} pt_table;

/* A source's tables, one below the other. */
typedef struct {
    pt_table *tables;
    size_t count; /* 0: the source was not given */

    /* Set by pt_stacks_settle(). */
    int64_t rows, width;

    /* If its channel is held sparse: its rows as bins, from this one on, once they are loaded. */
    pt_sparse_set *sparse;
    int64_t first_sparse_row;
} pt_stack;

#define PT_EACH_TABLE(table, stacks, stack_count)                                                                      \
    for (const pt_stack *stack_ = (stacks); stack_ < (stacks) + (stack_count); stack_++)                               \
        for (pt_table * (table) = stack_->tables; (table) && (table) < stack_->tables + stack_->count; (table)++)

/* Some of a row's values, by ascending index. */
typedef struct {
    pt_sparse_entry *at;
    int64_t count;
    size_t capacity;
} pt_entries;

/* It starts as {.table = TABLE}, and serves either for rows or for cells. */
typedef struct {
    const pt_table *table;
    pt_array_cursor array;
    pt_lines lines;
    pt_line line; /* the last row read */
    int64_t next_row;
    pt_cells cells;
    double *values; /* every column, then the picked ones */
    pt_entries stored, bins;
    double *nonzeros; /* room for the values of `bins` alone */
    size_t nonzero_capacity;
} pt_cursor;

typedef struct pt_table_ops {
    pt_status (*open)(pt_table *table, pt_error *err);
    pt_status (*survey)(pt_table *table, pt_error *err); /* NULL if `open` finds out all */
    pt_status (*review)(pt_table *table, pt_error *err); /* optional: warns of what the survey found, on any rank */

    /* Fills at least the picked ones of survey.columns values. */
    pt_status (*read)(pt_cursor *cursor, int64_t row, double *values, pt_error *err);

    /* A sparse table has this instead, which gives the values that a row stores, by their columns. */
    pt_status (*read_entries)(pt_cursor *cursor, int64_t row, pt_entries *entries, pt_error *err);

    /* Optional. Turns the picked ones, as they are stored, into what they stand for. */
    pt_status (*unpack)(const pt_cursor *cursor, int64_t row, double *picked, pt_error *err);

    /* A cell's text, which the caller frees. A LIBSVM file has one such column: its labels. */
    char *(*cell)(pt_cursor *cursor, int64_t row, int64_t column, pt_error *err);
} pt_table_ops;

extern const pt_table_ops pt_array_table, pt_csv_table, pt_libsvm_table, pt_matrix_table;

static inline bool pt_table_is_sparse(const pt_table *table) { return table->ops->read_entries; }

/* The shard must outlive the table. On failure too, close the table. */
pt_status pt_table_open(pt_table *table, const pt_shard *shard, pt_table_use use, int64_t memory_bytes, pt_error *err);
pt_status pt_table_survey(pt_table *table, pt_error *err);
void pt_table_close(pt_table *table);

/* Adds a sentence to the table's warning, after its name. */
__attribute__((format(printf, 3, 4))) pt_status pt_table_warn(pt_table *table, pt_error *err, const char *format, ...);

/* After the survey. Has missing values read as NaN, and warns of skipped cells that could be such values too. */
pt_status pt_table_allow_gaps(pt_table *table, pt_error *err);

/* Applies the keys that name columns. Opening does that, but for a sparse file, whose width depends on others. */
pt_status pt_table_pick(pt_table *table, pt_error *err);

/* After a change to the picked columns of a sparse table. */
pt_status pt_table_order_bins(pt_table *table, pt_error *err);

/* Before the survey. Opens the table again without one of its picked columns. */
pt_status pt_table_leave_out(pt_table *table, int64_t column, pt_error *err);

/* The file's column for a picked one. */
static inline int64_t pt_table_column(const pt_table *table, int64_t k) {
    return table->picked ? table->picked[k] : table->first_picked + k;
}

static inline int64_t pt_table_bins(const pt_table *table) { return table->width + table->added_bins; }

static inline bool pt_table_is_categorical(const pt_table *table, int64_t column) {
    return table->categorical && table->categorical[column];
}

/* A row's picked values, which the caller may change and the next row replaces. NULL on failure. */
double *pt_cursor_read(pt_cursor *cursor, int64_t row, pt_error *err);

/* The same for those that are not 0, each with its bin. */
pt_entries *pt_cursor_read_entries(pt_cursor *cursor, int64_t row, pt_error *err);

void pt_cursor_close(pt_cursor *cursor);

/* Names the last row read, and one of the file's columns unless that is PT_NO_COLUMN, for a message. */
typedef struct {
    char text[640];
} pt_place;
pt_place pt_cursor_place(const pt_cursor *cursor, int64_t row, int64_t column);

/* 'column 3 (from 0; "NAME")', for a message. */
pt_place pt_table_column_name(const pt_table *table, int64_t column);

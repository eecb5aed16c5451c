/* What is read from a delimited table as features, but looks like something else. */
#include "batch/readers/tables/csv_sample.h"

#include <ctype.h>
#include <math.h>
#include <string.h>
#include <strings.h>

enum { FEWEST_ROWS = 3, FEWEST_TIME_STEPS = 5 };

typedef struct {
    bool counts;   /* up by one from row to row */
    bool whole;    /* has only integers */
    bool all_zero; /* an empty bin, which says nothing */
} column_traits;

bool pt_name_suggests_no_feature(const char *name) {
    static const char *const names[] = {"label",  "labels", "class", "classes",  "target",     "category",
                                        "id",     "index",  "idx",   "row",      "row_id",     "sample_id",
                                        "sample", "name",   "file",  "filename", "Unnamed: 0", ""};
    for (size_t i = 0; i < PT_COUNT_OF(names); i++)
        if (!strcasecmp(name, names[i])) return true;
    return false;
}

bool pt_name_suggests_key(const char *name) {
    const size_t length = strlen(name);
    if (length > 2 && !strcasecmp(name + length - 2, "id"))
        return strchr("_ .-", name[length - 3]) ||
               (name[length - 2] == 'I' && islower((unsigned char)name[length - 3]));
    return !strncmp(name, "Unnamed: 0", strlen("Unnamed: 0")) || !strcmp(name, "...1");
}

static column_traits study(const pt_sample *sample, int first_data, int64_t cell) {
    column_traits traits = {true, true, true};
    double previous = NAN;
    for (int i = first_data; i < sample->count; i++) {
        double value;
        if (!pt_sample_number(pt_sample_cell(&sample->rows[i], cell), &value)) return (column_traits){0};
        traits.whole &= value == floor(value);
        traits.counts &= i == first_data ? traits.whole : value == previous + 1;
        traits.all_zero &= value == 0;
        previous = value;
    }
    return traits;
}

/* Whether the column rises in equal steps, but for the digits that printing drops. */
static bool rises_evenly(const pt_sample *sample, int first_data, int64_t cell) {
    double previous = NAN, step = NAN;
    for (int i = first_data; i < sample->count; i++) {
        double value;
        if (!pt_sample_number(pt_sample_cell(&sample->rows[i], cell), &value)) return false;
        if (i == first_data + 1) step = value - previous;
        if (i > first_data && !(fabs(value - previous - step) < 1e-3 * step)) return false;
        previous = value;
    }
    return sample->count - first_data > FEWEST_TIME_STEPS;
}

/* Labels are the only integers in a table of fractions. */
static bool is_only_whole_column(const pt_sample *sample, int first_data, const pt_table *table, int64_t column) {
    bool fractions = false;
    for (int64_t k = 0; k < table->width; k++) {
        const int64_t other = pt_table_column(table, k);
        const column_traits traits = study(sample, first_data, table->margin + other);
        if ((traits.whole && !traits.all_zero) != (other == column)) return false;
        fractions |= !traits.whole;
    }
    return fractions;
}

static const char *suspicion(const pt_sample *sample, int first_data, const pt_table *table, int64_t column) {
    const bool at_edge = column == 0 || column == table->survey.columns - 1;
    const bool enough_rows = sample->count - first_data >= FEWEST_ROWS;
    if (table->names &&
        (pt_name_suggests_no_feature(table->names[column]) || pt_name_suggests_key(table->names[column])))
        return "a row number, an id or a label";
    if (!at_edge || !enough_rows || table->shard->columns.count) return NULL;
    if (study(sample, first_data, table->margin + column).counts) return "a row number";
    if (column == 0 && rises_evenly(sample, first_data, table->margin) &&
        !rises_evenly(sample, first_data, table->margin + 1))
        return "a time";
    return is_only_whole_column(sample, first_data, table, column) ? "a label" : NULL;
}

/* pandas heads one or two columns "0" or "0,1", which is too likely an item to refuse. It writes reals with a mark. */
static bool has_short_numbered_header(const pt_sample *sample, int first_data, const pt_table *table) {
    if (table->names || table->shard->header || table->survey.columns > 2 || sample->count - first_data <= FEWEST_ROWS)
        return false;
    for (int i = first_data; i < sample->count; i++)
        for (int64_t column = 0; column < table->survey.columns; column++) {
            const char *cell = pt_sample_cell(&sample->rows[i], table->margin + column);
            if (i == first_data ? strcmp(cell, column ? "1" : "0") != 0 : !strpbrk(cell, ".,e")) return false;
        }
    return true;
}

/* A slice that leaves columns out may still have missed one. Names, and a slice of all, are taken at their word. */
static bool is_declared(const pt_table *table) {
    const size_t names = table->shard->columns.count;
    return (names > 1 && table->listed) ||
           (names > 0 && table->width + (table->id_column != PT_NO_COLUMN) == table->survey.columns);
}

pt_status pt_sample_suspect(const pt_sample *sample, int first_data, pt_table *table, pt_error *err) {
    if (table->use != PT_AS_FEATURES) return PT_OK;
    if (has_short_numbered_header(sample, first_data, table))
        return pt_table_warn(table, err,
                             ": line %lld looks like the numbers of its columns, but is read as an item; "
                             "set \"header\" to true or false",
                             (long long)table->start.number);
    if (is_declared(table) || table->width < 2) return PT_OK;
    for (int64_t k = 0; k < table->width; k++) {
        const int64_t column = pt_table_column(table, k);
        const char *likeness =
            pt_table_is_categorical(table, column) ? NULL : suspicion(sample, first_data, table, column);
        if (likeness)
            return pt_table_warn(
                table, err,
                ": %s looks like %s, but is read as a feature; name it "
                "as \"id\" or \"categorical\", \"exclude\" it, or choose the features with \"columns\"",
                pt_table_column_name(table, column).text, likeness);
    }
    return PT_OK;
}

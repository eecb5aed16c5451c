/* A column that the job names as its labels, weights, folds or ids is no feature, in whichever channel reads the same
 * file. */
#include "batch/console/console.h"
#include "batch/readers/feature_tables.h"

#include <string.h>
#include <strings.h>

enum { MOST_NOTES = 8 };

static bool has_columns(const pt_table *table) { return table->format != PT_FORMAT_LIBSVM; }

static bool same_table(const pt_table *a, const pt_table *b) {
    return !memcmp(&a->identity, &b->identity, sizeof a->identity) && a->array.column_major == b->array.column_major;
}

static bool is_picked(const pt_table *table, int64_t column) {
    for (int64_t k = 0; k < table->width; k++)
        if (pt_table_column(table, k) == column) return true;
    return false;
}

/* A column that `columns` lists, or that is the only one, is taken at its word. */
static pt_status leave_out(pt_table *table, int64_t column, const char *role, int *notes, pt_error *err) {
    if (!is_picked(table, column)) return PT_OK;
    const pt_place name = pt_table_column_name(table, column);
    if (table->listed || table->width == 1)
        return pt_table_warn(table, err,
                             ": %s holds the %s, and is also read as a feature; leave it out of the channel", name.text,
                             role);
    if ((*notes)++ < MOST_NOTES)
        pt_note("%s: %s holds the %s, so it is left out of the features", table->name, name.text, role);
    return pt_table_leave_out(table, column, err);
}

static void leave_out_everywhere(pt_feature_tables *tables, const pt_table *owner, int64_t column, const char *role,
                                 int *notes, pt_error *err) {
    const int64_t cell = owner->margin + column;
    for (size_t c = 0; c < tables->channel_count; c++)
        PT_EACH_TABLE (table, tables->stacks[c], PT_SET_COUNT) {
            if (!err->status && has_columns(table) && same_table(table, owner))
                leave_out(table, cell - table->margin, role, notes, err);
        }
}

/* By its name, or else by its place in a table of as many columns. */
static int64_t find_counterpart(const pt_table *table, const pt_table *model, int64_t column) {
    for (int64_t k = 0; table->names && model->names && k < table->survey.columns; k++)
        if (!strcasecmp(table->names[k], model->names[column])) return k;
    return table->survey.columns == model->survey.columns && !(table->names && model->names) ? column : PT_NO_COLUMN;
}

/* A test file may have the column too, though the job names it only in the training file. */
static void leave_out_alike(pt_stack *stacks, int *notes, pt_error *err) {
    const pt_table *model = NULL;
    PT_EACH_TABLE (table, stacks, PT_SET_COUNT) {
        if (table->left_out.count && (!model || table->width < model->width)) model = table;
    }
    for (size_t i = 0; model && i < model->left_out.count; i++)
        PT_EACH_TABLE (table, stacks, PT_SET_COUNT) {
            if (!err->status && has_columns(table) && table->width > model->width)
                leave_out(table, find_counterpart(table, model, model->left_out.values[i]),
                          "labels or ids in the channel's other files", notes, err);
        }
}

pt_status pt_feature_tables_leave_out_labels(pt_feature_tables *tables, pt_error *err) {
    int notes = 0;
    for (size_t pair = 0; pair < pt_pair_count(tables); pair++)
        PT_EACH_TABLE (owner, tables->stacks[pair], PT_SET_COUNT) {
            if (owner->id_column != PT_NO_COLUMN)
                leave_out_everywhere(tables, owner, owner->id_column, "ids", &notes, err);
            if (owner->use == PT_AS_LIST && has_columns(owner) && owner->width == 1)
                leave_out_everywhere(tables, owner, pt_table_column(owner, 0),
                                     pt_list_name(pair - tables->channel_count), &notes, err);
        }
    for (size_t c = 0; c < tables->channel_count; c++) leave_out_alike(tables->stacks[c], &notes, err);
    return err->status;
}

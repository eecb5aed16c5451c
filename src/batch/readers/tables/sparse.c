/* A sparse file does not say how wide it is, nor, if its first bin is always empty, where its indices start. Both
 * follow from all of a channel's files. Until then, a table's survey holds its largest index and whether it has a 0. */
#include "batch/readers/tables/sparse.h"

/* What some of a channel's files show. */
typedef struct {
    int64_t dense_width;         /* 0 if all are LIBSVM files */
    int64_t largest_beside_zero; /* the largest index in the files that have a 0 */
    bool has_zero, says_zero, says_one;
} evidence;

static bool is_libsvm(const pt_table *table) { return table->format == PT_FORMAT_LIBSVM; }
static bool says_one(const pt_table *table) { return table->says_zero_based == PT_NO && !table->survey.zero_based; }

static evidence gather(const pt_stack *stacks, size_t count) {
    evidence found = {0};
    PT_EACH_TABLE (table, stacks, count) {
        if (!is_libsvm(table)) found.dense_width = table->width;
        if (table->survey.zero_based)
            found.largest_beside_zero = pt_max(found.largest_beside_zero, table->survey.columns);
        found.has_zero |= table->survey.zero_based;
        found.says_zero |= table->says_zero_based == PT_YES;
        found.says_one |= says_one(table);
    }
    return found;
}

/* Whether some file's columns lie where they do, whatever the other files hold. */
static bool is_anchored(evidence found) { return found.dense_width || found.says_one; }

static pt_status warn_of_base(pt_table *table, evidence all, bool zero_based, bool shifted, pt_error *err) {
    if (table->use != PT_AS_FEATURES) return PT_OK;
    if (shifted && table->survey.zero_based && pt_shard_picks_columns(table->shard))
        return pt_table_warn(table, err,
                             " has the index 0, which no training file has, so \"columns\" counts from index 1");
    if (table->survey.zero_based || table->says_zero_based) return PT_OK;
    if (zero_based && all.has_zero && table->survey.columns == all.largest_beside_zero + 1)
        return pt_table_warn(table, err,
                             " has no index 0 and ends one index later than the channel's files that have it, but is "
                             "read as counting from 0 too; if it counts from 1, write all of them in one way");
    if (!zero_based && table->survey.columns < all.dense_width)
        return pt_table_warn(table, err,
                             " has neither the index 0 nor %lld, so its index 1 is taken to be the first column of the "
                             "channel's dense files; if it counts from 0, write it counting from 1",
                             (long long)all.dense_width);
    return PT_OK;
}

pt_status pt_sparse_settle(pt_stack *stacks, size_t count, pt_error *err) {
    const evidence training = gather(stacks, 1), all = gather(stacks, count);
    /* An empty first bin is left out, unless it takes a place that something else counts. */
    const bool first_bin_counts = is_anchored(all) || (stacks->count && pt_shard_picks_columns(stacks->tables->shard));
    const bool training_zero = training.has_zero || (training.says_zero && first_bin_counts);
    const bool any_zero = all.has_zero || (all.says_zero && first_bin_counts);
    const bool shifted = any_zero && !training_zero && !is_anchored(training);

    int64_t columns = all.dense_width, training_end = training.dense_width;
    for (size_t i = 0; i < count; i++)
        PT_EACH_TABLE (table, &stacks[i], 1) {
            if (!is_libsvm(table)) continue;
            const bool zero_based = (i == 0 ? training_zero || shifted : any_zero) && !says_one(table);
            if (warn_of_base(table, all, zero_based, shifted, err)) return err->status;
            table->survey.zero_based = zero_based;
            columns = pt_max(columns, table->survey.columns + zero_based);
            if (i == 0) training_end = pt_max(training_end, table->survey.columns + zero_based);
        }
    PT_EACH_TABLE (table, stacks, count) {
        if (!is_libsvm(table) && table->use == PT_AS_FEATURES && !training.dense_width && table->width > training_end)
            pt_table_warn(
                table, err,
                " has %lld columns, but the training files use only %lld; if one holds labels or ids, leave it "
                "out with \"exclude\"",
                (long long)table->width, (long long)training_end);
        if (!is_libsvm(table)) continue;
        const bool is_list = table->use == PT_AS_LIST;
        table->survey.columns = is_list ? 1 : columns;
        table->training_columns = is_list ? (pt_stretch){0, 1} : (pt_stretch){shifted, training_end - shifted};
        if (pt_table_pick(table, err)) return err->status;
    }
    return PT_OK;
}

/* Finding, in a new table, the columns that a channel was trained on. Names decide if both tables have them. Otherwise
 * the new one must be laid out as the training file was, or hold the channel's columns and nothing else. */
#include "batch/cli/predict/columns.h"

#include "core/base/memory.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

static int64_t trained_column(const pt_saved_channel *channel, int64_t bin) {
    return channel->columns ? channel->columns[bin] : bin;
}

/* A column of categories has several bins in a row. */
static bool starts_column(const pt_saved_channel *channel, int64_t bin) {
    return bin == 0 || trained_column(channel, bin) != trained_column(channel, bin - 1);
}

static int64_t count_columns(const pt_saved_channel *channel) {
    if (!channel->columns) return channel->bins;
    int64_t count = 0;
    for (int64_t k = 0; k < channel->bins; k++) count += starts_column(channel, k);
    return count;
}

static bool keeps_order(const pt_saved_channel *channel) {
    for (int64_t k = 1; channel->columns && k < channel->bins; k++)
        if (trained_column(channel, k) < trained_column(channel, k - 1)) return false;
    return true;
}

static bool is_laid_out_alike(const pt_table *table, const pt_saved_channel *channel) {
    if (table->survey.columns != channel->file_columns) return false;
    if (!channel->columns && !channel->names) return table->id_column == PT_NO_COLUMN;
    for (int64_t k = 0; k < channel->bins; k++) {
        const int64_t column = trained_column(channel, k);
        if (column == table->id_column) return false;
        if (table->names && channel->names && strcmp(table->names[column], channel->names[k]) != 0) return false;
    }
    return true;
}

/* Takes the training file's columns if the table is `alike`, and else those that it has picked, in their order. */
static pt_status pick_by_position(pt_table *table, const pt_saved_channel *channel, bool alike, pt_error *err) {
    if (!channel->columns && !table->picked) return PT_OK;
    int64_t *picked = pt_alloc(channel->bins, sizeof *picked, err);
    if (!picked) return PT_ENOMEM;
    for (int64_t k = 0, taken = 0; k < channel->bins; k++) {
        taken += starts_column(channel, k);
        picked[k] = alike ? trained_column(channel, k) : pt_table_column(table, taken - 1);
    }
    free(table->picked);
    table->picked = picked;
    table->width = channel->bins;
    return pt_table_is_sparse(table) ? pt_table_order_bins(table, err) : PT_OK;
}

/* The first of the channel's names that the picked columns lack, or NULL. A name such as "3" is taken for a number if
 * no column has it, and one column could stand in for both "a" and "A". `owners` has room for each column's name. */
static const char *find_lacking(const pt_table *table, const pt_saved_channel *channel, const char **owners) {
    for (int64_t k = 0; k < channel->bins; k++) {
        const char *name = channel->names[k];
        if (k == table->width || !table->names) return name;
        const int64_t column = pt_table_column(table, k);
        if (strcasecmp(table->names[column], name) != 0) return name;
        if (owners[column] && strcmp(owners[column], name) != 0)
            return strcmp(table->names[column], name) != 0 ? name : owners[column];
        owners[column] = name;
    }
    return NULL;
}

static pt_status pick_by_name(pt_table *table, pt_shard *shard, const pt_saved_channel *channel, pt_error *err) {
    pt_table_close(table);
    shard->columns = (pt_strings){channel->names, channel->bins};
    PT_TRY(pt_table_open(table, shard, PT_AS_FEATURES, 0, err));
    const char **owners = pt_alloc(table->survey.columns, sizeof *owners, err);
    const char *lacking = owners ? find_lacking(table, channel, owners) : NULL;
    free(owners);
    if (!lacking) return err->status;
    return pt_fail(err, PT_EDATA, "%s has no feature \"%.60s\", which the model was trained on; add that column",
                   table->name, lacking);
}

static pt_status refuse_width(const pt_table *table, const pt_saved_channel *channel, pt_error *err) {
    return pt_fail(
        err, PT_EDATA,
        "%s has %lld columns, but the model took %lld from a file of %lld; lay it out as that file was%s, or "
        "choose them with {\"file\": ..., \"columns\": ...}",
        table->name, (long long)table->width, (long long)count_columns(channel), (long long)channel->file_columns,
        channel->names ? ", give it a header" : "");
}

/* A new table need not have the ids. R and pandas write theirs under an empty name. */
static int64_t find_ids(const pt_table *table, const char *id, bool alike) {
    for (int64_t column = 0; table->names && column < table->survey.columns; column++)
        if (!strcasecmp(table->names[column], id)) return column;
    char *end;
    const int64_t number = strtoll(id, &end, 10), column = number < 0 ? number + table->survey.columns : number;
    if (*end || column < 0 || column >= table->survey.columns) return PT_NO_COLUMN;
    return alike || (table->names && !*table->names[column]) ? column : PT_NO_COLUMN;
}

static pt_status mark_categories(pt_table *table, const pt_saved_channel *channel, pt_error *err) {
    free(table->categorical);
    table->categorical = channel->encoding.category.data ? pt_alloc(table->survey.columns, sizeof(bool), err) : NULL;
    for (int64_t k = 0; table->categorical && k < channel->bins; k++)
        table->categorical[pt_table_column(table, k)] = pt_bin_is_category(&channel->encoding, k);
    return err->status;
}

pt_status pt_open_like_training(pt_table *table, pt_shard *shard, const pt_saved_channel *channel, const char *id,
                                bool shared, pt_error *err) {
    static const char *all = ":"; /* which, unlike no `columns`, draws no warning of a label among them */
    const bool chosen = pt_shard_picks_columns(shard);
    if (!chosen) shard->columns = (pt_strings){&all, 1};
    pt_error unread = {0}; /* the names may yet show where the header is */
    const bool opened = !pt_table_open(table, shard, PT_AS_FEATURES, 0, &unread);
    const bool alike = opened && !chosen && is_laid_out_alike(table, channel);
    if (!chosen && !alike && channel->names && (!opened || table->names))
        PT_TRY(pick_by_name(table, shard, channel, err));
    else if (!opened)
        return (*err = unread).status;
    else if (alike || (!shared && table->width == count_columns(channel) && (chosen || keeps_order(channel))))
        PT_TRY(pick_by_position(table, channel, alike, err));
    else
        return refuse_width(table, channel, err);
    if (id && !shard->id) table->id_column = find_ids(table, id, alike);
    return mark_categories(table, channel, err);
}

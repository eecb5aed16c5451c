/* Decoding a kernel job's channels into records, on all of a rank's threads. */
#include "batch/readers/feature_sparse.h"
#include "batch/readers/tables/bins.h"
#include "core/base/memory.h"

#include <stdlib.h>
#include <sys/resource.h>

enum { VALUES_WORTH_A_THREAD = 1 << 16 };

typedef struct {
    const pt_job_channel *settings;
    const pt_stack *stack;
    size_t offset;   /* of its bins in a record */
    bool compressed; /* so that one thread reads it, in order */
    bool stays_open; /* from block to block, in `cursor` */
    pt_cursor cursor;
} channel_reader;

typedef struct {
    channel_reader *channels;
    int channel_count, threads;
    pt_type precision;
    size_t record_bytes;
} record_decoder;

/* Consecutive items, and where their records go. */
typedef struct {
    int64_t first, end;
    char *records;
} item_run;

/* Returns the item that failed, if one did. */
static int64_t decode_run(const record_decoder *decoder, const channel_reader *channel, pt_cursor *cursor, item_run run,
                          pt_error *err) {
    char *bins = run.records + channel->offset;
    int64_t item = run.first, table_start = 0;
    for (; channel->stack->sparse && item < run.end; item++, bins += decoder->record_bytes)
        *(pt_sparse_handle *)bins =
            pt_sparse_handle_of(channel->stack->sparse, item - channel->stack->first_sparse_row);
    for (const pt_table *table = channel->stack->tables; item < run.end; table_start += table++->survey.rows) {
        const int64_t end = pt_min(run.end, table_start + table->survey.rows);
        if (item >= end) continue;
        if (cursor->table != table) pt_cursor_close(cursor);
        cursor->table = table;
        if (!channel->stays_open) cursor->array.stop = end - table_start;
        for (; item < end; item++, bins += decoder->record_bytes)
            if (pt_bins_read(cursor, item - table_start, channel->settings, decoder->precision, bins, err)) return item;
    }
    return item;
}

static int64_t count_parts(const record_decoder *decoder, const channel_reader *channel, int64_t count) {
    if (channel->compressed || channel->stack->sparse) return 1;
    return pt_min(pt_min(decoder->threads, count), pt_ceil_div(count * channel->stack->width, VALUES_WORTH_A_THREAD));
}

/* Of several faults, that of the first item and then the first channel is reported, whichever thread met it. */
static pt_status decode_records(void *self, int64_t first, int64_t count, void *records, pt_error *err) {
    const record_decoder *decoder = self;
    int64_t first_fault = INT64_MAX;
#pragma omp parallel for collapse(2) schedule(dynamic) num_threads(decoder->threads)
    for (int part = 0; part < decoder->threads; part++)
        for (int c = 0; c < decoder->channel_count; c++) {
            channel_reader *channel = &decoder->channels[c];
            const int64_t parts = count_parts(decoder, channel, count);
            if (part >= parts) continue;
            const int64_t start = pt_share_start(count, part, parts), end = pt_share_start(count, part + 1, parts);
            const item_run run = {first + start, first + end, (char *)records + start * decoder->record_bytes};
            pt_cursor own = {0};
            pt_error failure = {0};
            const int64_t item =
                decode_run(decoder, channel, channel->stays_open ? &channel->cursor : &own, run, &failure);
            pt_cursor_close(&own);
#pragma omp critical
            if (failure.status && item * decoder->channel_count + c < first_fault) {
                first_fault = item * decoder->channel_count + c;
                *err = failure;
            }
        }
    return err->status;
}

/* Only compressed files stay open, as finding their place again is slow, and they leave half of the descriptors. */
static pt_status open_decoder(record_decoder *decoder, const pt_feature_tables *tables, pt_item_set set,
                              const pt_job *job, int threads, pt_error *err) {
    *decoder = (record_decoder){.channels = pt_alloc(tables->channel_count, sizeof(channel_reader), err),
                                .threads = threads,
                                .precision = job->precision};
    if (!decoder->channels) return PT_ENOMEM;
    decoder->channel_count = (int)tables->channel_count;
    struct rlimit descriptors = {0};
    getrlimit(RLIMIT_NOFILE, &descriptors);
    rlim_t open_count = 0;
    for (int c = 0; c < decoder->channel_count; c++) {
        channel_reader *channel = &decoder->channels[c];
        *channel = (channel_reader){
            .settings = &job->kernel.channels[c], .stack = &tables->stacks[c][set], .offset = decoder->record_bytes};
        for (size_t i = 0; i < channel->stack->count; i++) channel->compressed |= channel->stack->tables[i].compressed;
        channel->stays_open = channel->compressed && open_count++ < descriptors.rlim_cur / 2;
        decoder->record_bytes +=
            pt_item_part_bytes(&(pt_item_part){channel->stack->width, channel->stack->sparse}, decoder->precision);
    }
    return PT_OK;
}

static void close_decoder(record_decoder *decoder) {
    for (int c = 0; c < decoder->channel_count; c++) pt_cursor_close(&decoder->channels[c].cursor);
    free(decoder->channels);
}

pt_status pt_feature_decoder_open(pt_decoder *decoder, const pt_feature_tables *tables, pt_item_set set,
                                  const pt_job *job, int threads, pt_error *err) {
    *decoder = (pt_decoder){.self = pt_alloc(1, sizeof(record_decoder), err), .decode = decode_records};
    return decoder->self ? open_decoder(decoder->self, tables, set, job, threads, err) : PT_ENOMEM;
}

void pt_feature_decoder_close(pt_decoder *decoder) {
    if (decoder->self) close_decoder(decoder->self);
    free(decoder->self);
}

/* Collective. Adds the rows' hashes to `hash`. */
static pt_status load_sparse_rows(const pt_feature_tables *tables, pt_item_set set, const pt_job *job,
                                  const pt_team *team, int threads, uint64_t *hash, pt_error *err) {
    for (size_t c = 0; c < tables->channel_count; c++) {
        const pt_stack *stack = &tables->stacks[c][set];
        if (!stack->sparse) continue;
        PT_TRY(pt_sparse_set_load(stack->sparse, (pt_source_rows){stack, &job->kernel.channels[c], 0, stack->rows},
                                  team, threads, err));
        *hash += (2 * c + 1) * pt_sparse_set_hash(stack);
    }
    return PT_OK;
}

pt_status pt_features_load_records(pt_features *features, pt_item_set set, const pt_job *job, const pt_team *team,
                                   pt_space *space, pt_error *err) {
    pt_items *items = set == PT_TRAIN_SET ? &features->train : &features->test;
    uint64_t sparse_hash = 0;
    PT_TRY(load_sparse_rows(features->tables, set, job, team, space->threads, &sparse_hash, err));
    pt_decoder decoder;
    pt_feature_decoder_open(&decoder, features->tables, set, job, space->threads, err);
    if (!pt_agree(team, err)) pt_items_load(items, team, space, decoder, err);
    pt_feature_decoder_close(&decoder);
    items->hash += sparse_hash;
    return err->status;
}

pt_status pt_feature_tables_hash(const pt_feature_tables *tables, pt_item_set set, const pt_job *job, int threads,
                                 pt_items *items, pt_error *err) {
    PT_TRY(load_sparse_rows(tables, set, job, &pt_serial_team, threads, &items->hash, err));
    record_decoder decoder;
    if (!open_decoder(&decoder, tables, set, job, threads, err)) {
        items->record_bytes = decoder.record_bytes;
        pt_items_hash(items, threads, (pt_decoder){.self = &decoder, .decode = decode_records}, err);
    }
    close_decoder(&decoder);
    return err->status;
}

/* Counting the rows of a kernel job's tables, a table a rank, in a way that can be stopped.
 *
 * Counting saves nothing, so a time limit that always cut it short would let no run get further. A run that it stops
 * leaves the empty file OUTPUT.counting, and the run that finds this file counts to the end. */
#include "batch/console/console.h"
#include "batch/readers/feature_tables.h"
#include "core/base/memory.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { BYTES_BETWEEN_POLLS = 16 << 20 };

typedef struct {
    const pt_team *team;
    bool heeds_time_limit; /* on this rank */
    bool out_of_time;      /* on any */
    size_t bytes;          /* read since the last poll */
} counter;

/* Collective. A rank that is `busy` counting fails if any rank is told to stop. Returns whether any is busy. */
static bool poll_ranks(counter *self, bool busy, pt_error *err) {
    enum { BUSY, SIGNALLED, LATE, FLAGS };
    const bool signalled = pt_console.stop_requested;
    int any[FLAGS] = {busy, signalled, !signalled && self->heeds_time_limit && pt_stop_due(&pt_console)};
    pt_team_reduce(self->team, any, FLAGS, PT_INT32, PT_MAX);
    self->out_of_time = any[LATE];
    if (busy && (any[SIGNALLED] || any[LATE]))
        pt_error_set(err, PT_STOPPED, "stopped while counting the rows of its inputs; run the job again to resume it");
    return any[BUSY];
}

static pt_status hear_block(void *context, size_t bytes, pt_error *err) {
    counter *self = context;
    self->bytes += bytes;
    if (self->bytes < BYTES_BETWEEN_POLLS) return PT_OK;
    self->bytes = 0;
    poll_ranks(self, true, err);
    return err->status;
}

/* Collective. Rank r surveys table r of the batch, and tells the others. */
static pt_status survey_batch(pt_table **batch, int count, counter *self, pt_error *err) {
    const pt_team *team = self->team;
    if (team->rank < count) {
        pt_table *table = batch[team->rank];
        table->watcher = (pt_watcher){hear_block, self};
        pt_table_survey(table, err);
        table->watcher = (pt_watcher){0};
    }
    while (poll_ranks(self, false, err)) continue;
    if (pt_agree(team, err)) return err->status;
    for (int rank = 0; rank < count; rank++) {
        pt_table *table = batch[rank];
        pt_team_broadcast(team, rank, &table->survey, sizeof table->survey);
        if (rank != team->rank) table->marks = pt_alloc(table->survey.mark_count, sizeof(pt_mark), err);
    }
    if (pt_agree(team, err)) return err->status;
    for (int rank = 0; rank < count; rank++)
        pt_team_broadcast(team, rank, batch[rank]->marks, batch[rank]->survey.mark_count * sizeof(pt_mark));
    return PT_OK;
}

static void survey_tables(pt_feature_tables *tables, counter *self, pt_error *err) {
    pt_table **batch = pt_alloc(self->team->size, sizeof(pt_table *), err);
    int count = 0;
    pt_agree(self->team, err);
    for (size_t pair = 0; pair < pt_pair_count(tables); pair++)
        PT_EACH_TABLE (table, tables->stacks[pair], PT_SET_COUNT) {
            if (!err->status) batch[count++] = table;
            if (count == self->team->size) survey_batch(batch, count, self, err), count = 0;
        }
    if (!err->status) survey_batch(batch, count, self, err);
    free(batch);
}

static void leave_marker(const char *marker, pt_error *err) {
    FILE *file = fopen(marker, "we");
    if (file && !fclose(file)) return;
    *err = (pt_error){0}; /* this outranks the stop */
    pt_error_set(err, PT_ECREATE, "%s: cannot create it: %s; fix that, or change \"output\"", marker, strerror(errno));
}

pt_status pt_feature_tables_count(pt_feature_tables *tables, const char *output, const pt_team *team, pt_error *err) {
    char *marker = team->rank == 0 && output ? pt_format(err, "%s.counting", output) : NULL;
    counter self = {.team = team, .heeds_time_limit = marker && access(marker, F_OK)};
    survey_tables(tables, &self, err);
    const bool stopped = err->status == PT_STOPPED;
    if (marker && stopped && self.out_of_time) leave_marker(marker, err);
    if (marker && !stopped && !self.heeds_time_limit) unlink(marker);
    free(marker);
    return pt_agree(team, err);
}

/* Exact distances between items, on all of a rank's threads. */
#include "core/analysis/exact/exact.h"

#include "core/base/memory.h"

#include <stdlib.h>
#include <string.h>

/* Fetches the two records and compares their bytes. After a failure they count as equal. */
static int fetch(pt_exact_thread *thread, int64_t row_item, int64_t column_item, const void *records[2]) {
    const pt_pairing *pairing = thread->pairing;
    const size_t bytes = pairing->rows->record_bytes;
    records[0] = pt_items_record(pairing->rows, row_item, thread->records, &thread->failure);
    records[1] = pt_items_record(pairing->columns, column_item, thread->records + bytes, &thread->failure);
    return records[0] && records[1] ? memcmp(records[0], records[1], bytes) : 0;
}

void pt_exact_prefetch(const pt_exact_thread *thread, int64_t column_item) {
    enum { LINE_BYTES = 64, MOST_BYTES = 8 << 10 }; /* by then the processor has noticed the stream */
    const pt_items *items = thread->pairing->columns;
    for (size_t at = 0; items->memory && at < items->record_bytes && at < MOST_BYTES; at += LINE_BYTES)
        __builtin_prefetch(items->memory + column_item * items->record_bytes + at, 0, 2);
}

bool pt_exact_copies(pt_exact_thread *thread, int64_t row_item, int64_t column_item) {
    return fetch(thread, row_item, column_item, (const void *[2]){0}) == 0;
}

double pt_exact_distance(pt_exact_thread *thread, int64_t row_item, int64_t column_item) {
    const pt_pairing *pairing = thread->pairing;
    const void *records[2];
    const int order = fetch(thread, row_item, column_item, records);
    if (order == 0) return 0;
    /* Swapping the records can change the last bit. Were they ordered by index, two copies of one item on either side
     * of a third would not tie. */
    const bool swap = order > 0 && pairing->rows == pairing->columns;
    return pairing->metric->exact(pairing->metric->self, records[swap], records[!swap]);
}

pt_status pt_exact_for_each(const pt_pairing *pairing, int64_t first, int64_t end, pt_exact_step step, void *self,
                            pt_error *err) {
    enum { CHUNKS = 512 };
    if (first == end) return err->status;
#pragma omp parallel num_threads(pairing->session->device->threads) if (end - first > 1)
    {
        pt_exact_thread thread = {.pairing = pairing};
        thread.records = pt_alloc_buffer(2 * pairing->rows->record_bytes, &thread.failure);
#pragma omp for schedule(dynamic, pt_ceil_div(end - first, CHUNKS)) nowait
        for (int64_t i = first; i < end; i++)
            if (!thread.failure.status) step(self, &thread, i);
        free(thread.records);
        if (thread.failure.status) {
#pragma omp critical
            *err = thread.failure;
        }
    }
    return err->status;
}

typedef struct {
    const char *label;
    pt_exact_step step;
    void *self;
} stoppable;

static void step_unless_stopped(void *self, pt_exact_thread *thread, int64_t i) {
    const stoppable *s = self;
    if (!pt_stop_check(thread->pairing->session->monitor, s->label, &thread->failure)) s->step(s->self, thread, i);
}

pt_status pt_exact_share_out(const pt_pairing *pairing, const char *label, int64_t count, pt_exact_step step,
                             void *self, pt_error *err) {
    enum { BLOCK = 4096 };
    const pt_team *team = pairing->session->team;
    const int64_t start = pt_share_start(count, team->rank, team->size);
    const int64_t end = pt_share_start(count, team->rank + 1, team->size);
    pt_progress progress = pt_progress_start(pairing->session->monitor, label, "items", 0, (double)count);
    for (int64_t first = start; first < end && !err->status; first += BLOCK) {
        pt_progress_update(&progress, (double)count * (double)(first - start) / (double)(end - start));
        pt_exact_for_each(pairing, first, pt_min(first + BLOCK, end), step_unless_stopped,
                          &(stoppable){label, step, self}, err);
    }
    if (!pt_agree(team, err)) pt_progress_finish(&progress, (double)count);
    return err->status;
}

void pt_warn_of_small_cutoff(const pt_problem *problem, double cutoff) {
    const char *unit = problem->kind->unit;
    pt_tell(problem->session->monitor, PT_WARNING, "every %s is alone within the \"cutoff\", which is %g%s%s; %s",
            problem->kind->item, cutoff, unit ? " " : "", unit ? unit : "",
            unit ? "one in nm must be multiplied by 10" : "raise it");
}

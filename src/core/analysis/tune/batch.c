/* Random batches of training items, for `tune`. */
#include "core/analysis/tune/batch.h"

#include "core/base/memory.h"
#include "core/base/random.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { SLAB_BYTES = 16 << 20, EFFICIENT_SIDE = 256 };

/* ---- Classes ---- */

/* Returns how many classes there are. `order` is room for an index an item. */
static int64_t number_classes(const pt_array *labels, int64_t *order, int32_t *class_of_item) {
    const int64_t items = pt_array_count(labels);
    pt_array_order(labels, order);
    int32_t last = 0;
    for (int64_t i = 0; i < items; i++) {
        last += i > 0 && pt_array_compare(labels, order[i - 1], labels, order[i]) != 0;
        class_of_item[order[i]] = last;
    }
    return last + 1;
}

static bool has_fractions(const pt_array *labels) {
    for (int64_t i = 0; labels->type != PT_STRING && i < pt_array_count(labels); i++)
        if (pt_array_number(labels, i) != floor(pt_array_number(labels, i))) return true;
    return false;
}

pt_status pt_minibatch_create(pt_minibatch *batch, const pt_problem *problem, const pt_array *labels, int64_t seed,
                              pt_error *err) {
    const pt_items *items = problem->items;
    *batch = (pt_minibatch){.problem = problem,
                            .items = items,
                            .seed = seed,
                            .class_of_item = pt_alloc(items->count, sizeof(int32_t), err),
                            .members = pt_alloc(items->count, sizeof(int64_t), err),
                            .class_of_member = pt_alloc(items->count, sizeof(int32_t), err)};
    if (!batch->class_of_item || !batch->members || !batch->class_of_member) return PT_ENOMEM;

    const int64_t classes = number_classes(labels, batch->members, batch->class_of_item);
    if (classes < 2)
        return pt_fail(err, PT_EDATA, "\"tune\" needs 2 or more classes, and the training labels are all equal");
    if (classes == items->count || (classes * classes > items->count && has_fractions(labels)))
        return pt_fail(err, PT_EDATA,
                       "\"tune\" needs classes, and the %lld training labels take %lld different values; group "
                       "them into classes, or leave out \"tune\"",
                       (long long)items->count, (long long)classes);
    return PT_OK;
}

void pt_minibatch_free(pt_minibatch *batch) {
    free(batch->class_of_item);
    free(batch->members);
    free(batch->class_of_member);
    *batch = (pt_minibatch){0};
}

/* ---- Drawing ---- */

/* Floyd's sampling, into a sorted list: a number that is drawn again gives way to the largest allowed so far. */
static void draw_members(pt_minibatch *batch, pt_random *random) {
    int64_t *members = batch->members;
    for (int64_t count = 0; count < batch->size; count++) {
        const int64_t largest = batch->items->count - batch->size + count, item = pt_random_below(random, largest + 1);
        int64_t place = count;
        while (place > 0 && members[place - 1] > item) place--;
        if (place > 0 && members[place - 1] == item) {
            members[count] = largest;
        } else {
            memmove(members + place + 1, members + place, (count - place) * sizeof *members);
            members[place] = item;
        }
    }
}

/* Only the classes that occur in the batch are numbered, so there are never more of them than members. */
static void classify_members(pt_minibatch *batch) {
    int32_t count = 0;
    for (int64_t i = 0; i < batch->size; i++) {
        int64_t first = 0;
        while (batch->class_of_item[batch->members[first]] != batch->class_of_item[batch->members[i]]) first++;
        batch->class_of_member[i] = first < i ? batch->class_of_member[first] : count++;
    }
    batch->classes = (pt_classes){batch->class_of_member, count};
}

void pt_minibatch_draw(pt_minibatch *batch, int64_t size, int64_t number) {
    pt_random random = {(uint64_t)batch->seed};
    random.state = pt_random_bits(&random) + number;
    random.state = pt_random_bits(&random);
    batch->size = size;
    draw_members(batch, &random);
    classify_members(batch);
}

/* ---- Measuring ---- */

typedef struct {
    pt_device *device;
    pt_dense matrix;
} collector;

static pt_status collect(void *self, const pt_tile *tile, pt_error *err) {
    (void)err;
    const collector *c = self;
    const pt_tile_place place = tile->place;
    const size_t bytes = pt_real_bytes(tile->precision), row_bytes = place.columns * bytes;
    char *corner = (char *)c->matrix.values + (place.row_first * c->matrix.columns + place.column_first) * bytes;
    c->device->backend->copy_rows(c->device, corner, c->matrix.columns * bytes, tile->planes[PT_VALUES], row_bytes,
                                  row_bytes, place.rows);
    return PT_OK;
}

pt_status pt_minibatch_measure(const pt_minibatch *batch, const pt_measure *measure, pt_dense matrix, pt_error *err) {
    const pt_session *session = batch->problem->session;
    pt_view members = pt_view_select(pt_items_view(batch->items), batch->members, batch->size);
    members.transient = true;

    /* The problem's tile, or more where that is cheap. The budgets have no say, so that they cannot change the last
     * bits.
     */
    const int64_t cheap_side = pt_min(EFFICIENT_SIDE, (int64_t)(SLAB_BYTES / measure->record_bytes));
    const int64_t side = pt_min(batch->size, pt_max(batch->problem->tile, cheap_side));
    const pt_pass pass = {.rows = members,
                          .columns = members,
                          .symmetric = true,
                          .tile_rows = side,
                          .tile_columns = side,
                          .measure = measure,
                          .local = true};
    const pt_sink sink = {.self = &(collector){session->device, matrix}, .reduce = collect};
    if (!pt_engine_run(session->engine, &pass, &sink, err) && side < batch->size)
        session->device->backend->symmetrize(session->device, matrix.precision, matrix.values, batch->size);
    return err->status;
}

/* The kernel's rows among the samples. */
#include "core/analysis/svm/rows.h"

#include "core/base/memory.h"
#include "core/engine/resident.h"
#include "core/measures/kernel/kernel.h"

#include <stdlib.h>

enum { SEGMENTS = 8 };

/* ---- Computing ---- */

typedef struct {
    pt_svm_rows *rows;
    pt_grid grid;
    float *to;
    int64_t stride;
    const char *step;
} destination;

static pt_status store_tile(void *self, const pt_tile *tile, pt_error *err) {
    const destination *d = self;
    pt_device *device = d->rows->session->device;
    const pt_tile_place at = tile->place;
    device->backend->svm->store(device, tile->planes[PT_VALUES], tile->precision, at.rows, at.columns,
                                d->to + at.row_first * d->stride + at.column_first, d->stride);
    return d->step ? pt_stop_check(d->rows->session->monitor, d->step, err) : PT_OK;
}

static bool reaches_diagonal(void *self, int64_t number) {
    const pt_tile_place at = pt_grid_place(&((const destination *)self)->grid, number);
    return at.row_first < at.column_first + at.columns;
}

/* No pass here is symmetric, as the diagonal of one has values of its own, which a cached row would not have. */
static pt_pass pass_over(const pt_svm_rows *rows, pt_view row_items, pt_view column_items) {
    pt_pass pass = rows->pass;
    pass.rows = row_items;
    pass.columns = column_items;
    pt_engine_choose_tile(rows->session->engine, &pass, 0);
    return pass;
}

static pt_view samples_view(const pt_svm_rows *rows, int64_t first, int64_t end) {
    return pt_view_select(rows->pass.rows, rows->samples->items + first, end - first);
}

static pt_view transient_view(const pt_svm_rows *rows, const int64_t *items, int64_t count) {
    return (pt_view){rows->pass.rows.items, items, .count = count, .transient = true};
}

/* Whether K(j, i) has the bits of K(i, j). In sums of minima and of harmonic means, a CPU passes over the empty
 * bins of item i alone, and so groups the terms differently for the two. A caller's own matrix may be anything. */
static bool is_symmetric(const pt_problem *problem) {
    const pt_kernel_problem *kernel = pt_as_kernel_problem(problem);
    for (size_t c = 0; kernel && !problem->session->on_gpu && c < kernel->count; c++) {
        const pt_kernel kind = kernel->channels[c].kernel;
        if (kind == PT_CHI2 || kind == PT_INTERSECTION || kind == PT_TANIMOTO) return false;
    }
    return kernel != NULL;
}

/* CPUs share the tiles, but a GPU computes one as fast as it could fetch it. */
static pt_status compute_matrix(pt_svm_rows *rows, bool mirrored, pt_error *err) {
    pt_session *session = rows->session;
    const int64_t count = rows->samples->count;
    pt_pass pass = rows->pass;
    pass.rows = pass.columns = samples_view(rows, 0, count);
    pass.label = "kernel";
    pass.local = session->on_gpu || session->team->size == 1;
    pass.symmetric = true; /* only for the sake of square tiles; small ones waste less along the diagonal */
    pt_engine_choose_tile(session->engine, &pass, 0);
    pass.symmetric = false;
    pass.tile_rows = pass.tile_columns = pt_min(pass.tile_rows, session->on_gpu ? 4096 : 512);
    if (!pass.local) memset(rows->memory.memory, 0, rows->memory.bytes);
    destination d = {rows, pt_pass_grid(&pass), rows->memory.memory, count, "SVM's kernel"};
    const pt_sink sink = {.self = &d, .wanted = mirrored ? reaches_diagonal : NULL, .reduce = store_tile};
    PT_TRY_TOGETHER(session->team, pt_engine_run(session->engine, &pass, &sink, err));
    if (!pass.local) pt_team_reduce(session->team, d.to, count * count, PT_INT32, PT_OR);
    if (mirrored) session->device->backend->symmetrize(session->device, PT_FLOAT32, d.to, count);
    return PT_OK;
}

pt_status pt_svm_rows_block(pt_svm_rows *rows, const int64_t *items, int64_t count, float *block, int64_t stride,
                            pt_error *err) {
    const pt_pass pass = pass_over(rows, transient_view(rows, items, count), transient_view(rows, items, count));
    destination d = {rows, .to = block, .stride = stride};
    return pt_engine_run(rows->session->engine, &pass, &(pt_sink){.self = &d, .reduce = store_tile}, err);
}

/* ---- Opening ---- */

pt_need pt_svm_rows_need(const pt_problem *problem, int64_t samples, int64_t problems, double room, bool *whole) {
    const pt_session *session = problem->session;
    const double count = (double)samples, matrix = count * count * sizeof(float);
    const double engine = 1.1 * count * problem->cpu_slab_bytes + (session->on_gpu ? 2048 : 64) * (double)PT_MIB;
    /* A lone problem reads only its support vectors' rows, which repays the cache once it is large. */
    *whole = matrix <= fmax(room - fmin(engine, room / 4), 4 * PT_MIB) && (problems > 1 || samples <= 8192);
    if (*whole) return (pt_need){.device_bytes = matrix};
    const double places = count * PT_MOST_BANDS * sizeof(int64_t);
    room -= fmin(engine, room / 2) + (session->on_gpu ? 0 : places);
    const double least = SEGMENTS * (count + 1) * sizeof(float),
                 most = matrix / session->team->size * (1 + 2.0 / SEGMENTS);
    return (pt_need){places, fmax(least, fmin(room, most))};
}

static void choose_bands(pt_svm_rows *rows) {
    const pt_svm_samples *s = rows->samples;
    for (int64_t c = 1; c <= s->classes; c++) {
        const int64_t end = pt_svm_class_start(s, c), width = end - rows->band_starts[rows->bands];
        if (width > 0 && (end == s->count || width * PT_MOST_BANDS >= s->count)) rows->band_starts[++rows->bands] = end;
    }
}

pt_status pt_svm_rows_open(pt_svm_rows *rows, const pt_problem *problem, const pt_svm_samples *samples, pt_pass pass,
                           int64_t problems, pt_error *err) {
    pt_session *session = problem->session;
    *rows = (pt_svm_rows){session, samples, pass, .sums = {session->device, .type = PT_FLOAT32}};
    rows->pass.rows = pt_items_view(problem->items);
    PT_TRY_TOGETHER(session->team, pt_engine_keep_records(session->engine, problem->items, err));
    double room = pt_pool_left(pt_device_pool(session));
    pt_team_reduce(session->team, &room, 1, PT_FLOAT64, PT_MIN);
    rows->taken = pt_svm_rows_need(problem, samples->count, problems, room, &rows->whole);
    pt_session_take(session, rows->taken, "the SVM's kernel rows");
    PT_TRY_TOGETHER(session->team,
                    pt_buffer_reserve(&rows->memory, session->device, (size_t)rows->taken.device_bytes, err));
    if (rows->whole) {
        rows->band_starts[++rows->bands] = samples->count;
        return compute_matrix(rows, is_symmetric(problem), err);
    }
    choose_bands(rows);
    rows->segment_floats = (int64_t)(rows->memory.bytes / sizeof(float) / SEGMENTS);
    rows->places = pt_alloc(rows->bands * samples->count, sizeof *rows->places, err);
    if (rows->places) memset(rows->places, -1, rows->bands * samples->count * sizeof *rows->places);
    return pt_agree(session->team, err);
}

void pt_svm_rows_close(pt_svm_rows *rows) {
    if (!rows->session) return;
    pt_sums_free(&rows->sums);
    pt_buffer_release(&rows->memory, rows->session->device);
    pt_engine_drop_records(rows->session->engine);
    pt_session_give(rows->session, rows->taken);
    free(rows->places);
    free(rows->missing);
    *rows = (pt_svm_rows){0};
}

/* ---- Adding ---- */

static pt_svm_run band_run(const pt_svm_rows *rows, int band) {
    const pt_team *team = rows->whole ? &pt_serial_team : rows->session->team;
    const int64_t first = rows->band_starts[band], count = rows->band_starts[band + 1] - first;
    return (pt_svm_run){first, count, first + pt_share_start(count, team->rank, team->size),
                        first + pt_share_start(count, team->rank + 1, team->size)};
}

pt_svm_run pt_svm_rows_run(const pt_svm_rows *rows, int64_t first, int64_t end) {
    int band = 0;
    while (band + 1 < rows->bands && rows->band_starts[band + 1] <= first) band++;
    const pt_svm_run own = band_run(rows, band);
    const int64_t own_first = pt_min(pt_max(first, own.own_first), end);
    return (pt_svm_run){first, end - first, own_first, pt_max(own_first, pt_min(end, own.own_end))};
}

/* One band's part of a call. */
typedef struct {
    pt_svm_rows *rows;
    pt_svm_run run;
    int64_t width, *places;
    const char *step;
    const pt_svm_slot *listed; /* the terms whose rows are the last in the list, if they are all there */
} band_work;

static float *row_at(const pt_svm_rows *rows, int64_t place) {
    return (float *)rows->memory.memory + place % (SEGMENTS * rows->segment_floats);
}

/* Computes the missing rows, and adds up what is listed. */
static pt_status flush(band_work *band, pt_error *err) {
    pt_svm_rows *rows = band->rows;
    const int64_t missing = (int64_t)rows->missing_count;
    rows->missing_count = 0;
    band->listed = NULL;
    if (missing) {
        const pt_pass pass = pass_over(rows, transient_view(rows, rows->missing, missing),
                                       samples_view(rows, band->run.own_first, band->run.own_end));
        destination d = {rows, .to = row_at(rows, rows->next_place - missing * band->width), .stride = band->width,
                         .step = band->step};
        PT_TRY(pt_engine_run(rows->session->engine, &pass, &(pt_sink){.self = &d, .reduce = store_tile}, err));
    }
    PT_TRY(pt_sums_flush(&rows->sums, err));
    return band->step ? pt_stop_check(rows->session->monitor, band->step, err) : PT_OK;
}

/* A sample's row, which may be yet to be computed. NULL if it is missing and the present segment is full. */
static const float *find_row(const band_work *band, int64_t sample) {
    pt_svm_rows *rows = band->rows;
    if (rows->whole) return (const float *)rows->memory.memory + sample * band->width;
    const int64_t segment = rows->next_place / rows->segment_floats;
    if (band->places[sample] < pt_max(0, segment - (SEGMENTS - 1)) * rows->segment_floats) {
        if (rows->next_place + band->width >= (segment + 1) * rows->segment_floats) return NULL;
        band->places[sample] = rows->next_place;
        rows->next_place += band->width;
        rows->missing[rows->missing_count++] = rows->samples->items[sample];
    }
    return row_at(rows, band->places[sample]);
}

/* Lists the sum of an update's run over the list's last terms. */
static pt_status list_sum(const band_work *band, const pt_svm_update *update, int64_t terms, pt_error *err) {
    pt_sums *sums = &band->rows->sums;
    const pt_svm_run run = update->run;
    return pt_sums_append(sums,
                          (pt_svm_sum){update->to + run.own_first - run.first, run.own_first - band->run.own_first,
                                       run.own_end - run.own_first, (int64_t)sums->term_count - terms, terms,
                                       update->decay},
                          err);
}

static pt_status list_update(band_work *band, const pt_svm_update *update, pt_error *err) {
    pt_svm_rows *rows = band->rows;
    pt_sums *sums = &rows->sums;
    if (update->terms == band->listed) return list_sum(band, update, update->count, err);
    if (pt_sums_is_long(sums)) PT_TRY(flush(band, err));
    PT_TRY(pt_sums_reserve(sums, update->count, err));
    if (!rows->whole)
        PT_TRY(pt_grow(&rows->missing, &rows->missing_capacity, rows->missing_count + update->count, sizeof(int64_t),
                       err));
    band->listed = update->terms;
    int64_t first = 0; /* of the terms that no sum has yet */
    for (int64_t t = 0; t < update->count; t++) {
        const float *row = find_row(band, update->terms[t].index);
        if (!row) { /* the next segment has the oldest rows, which the listed sums may still need */
            PT_TRY(list_sum(band, update, t - first, err));
            PT_TRY(flush(band, err));
            first = t;
            rows->next_place = (rows->next_place / rows->segment_floats + 1) * rows->segment_floats;
            row = find_row(band, update->terms[t].index);
        }
        sums->terms[sums->term_count++] = (pt_svm_term){row, update->terms[t].value};
    }
    return list_sum(band, update, update->count - first, err);
}

pt_status pt_svm_rows_add(pt_svm_rows *rows, const pt_svm_update *updates, int64_t count, const char *step,
                          pt_error *err) {
    for (int b = 0; b < rows->bands; b++) {
        band_work band = {rows, band_run(rows, b), .step = step};
        band.width = band.run.own_end - band.run.own_first;
        band.places = rows->whole ? NULL : rows->places + b * rows->samples->count;
        for (const pt_svm_update *update = updates; update < updates + count; update++) {
            const pt_svm_run run = update->run;
            const bool in_band = run.first >= band.run.first && run.first < band.run.first + band.run.count;
            if (in_band && update->count && run.own_first < run.own_end) PT_TRY(list_update(&band, update, err));
        }
        PT_TRY(flush(&band, err));
    }
    return PT_OK;
}

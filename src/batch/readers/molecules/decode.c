/* Turning frames into records: taking their atoms, making molecules whole and checking them. */
#include "batch/readers/molecules/frames.h"

#include "batch/console/console.h"
#include "core/base/memory.h"
#include "core/base/sizes.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

/* Below NetCDF's fill value, and low enough for the eighth powers that the fit takes. */
static const double farthest_angstrom = 1e12;

/* Atoms are in a line if none is further from it than this share of their length; that covers a PDB file's rounding. */
static const double line_width = 1e-3;

static const double least_move_angstrom = 1e-3; /* no box is this small, and no rounding this large */

/* A thread's own state. */
typedef struct pt_frame_worker {
    pt_frame_reader *reader;
    pt_point *whole;
    pt_findings findings;
    pt_error failure;
} worker;

typedef struct {
    const char *path;
    int64_t number;
} frame_name;

static frame_name name_of(const pt_frames *frames, int64_t row) {
    int64_t index;
    const pt_trajectory *trajectory = &pt_frames_locate(frames, row, &index)->trajectory;
    return (frame_name){trajectory->path, pt_contents_place(&trajectory->contents, index).number};
}

pt_status pt_frames_prepare(pt_frames *frames, pt_record_recipe recipe, int threads, pt_error *err) {
    pt_frames_finish(frames);
    /* Text gets one thread. More would queue for the lock that chemfiles takes for every atom, and each would unpack a
     * gzipped file from its start. */
    for (size_t i = 0; i < frames->part_count; i++)
        if (frames->parts[i].trajectory.format->next_frame) threads = 1;
    frames->workers = pt_alloc(threads, sizeof *frames->workers, err);
    if (!frames->workers) return PT_ENOMEM;
    frames->recipe = recipe;
    frames->threads = threads;
    frames->findings = (pt_findings){PT_NO_ROW, PT_NO_ROW};
    for (int i = 0; i < threads; i++) frames->workers[i].findings = frames->findings;
    for (pt_system *system = frames->systems; system < frames->systems + frames->system_count; system++) {
        system->atoms = pt_system_partners(system, recipe.atoms, recipe.count, err);
        if (!system->atoms) return PT_ENOMEM;
        PT_TRY(pt_unwrapping_plan(&system->unwrapping, system->scene.topology, pt_system_partner(system, recipe.anchor),
                                  system->atoms, recipe.count, err));
        frames->longest_walk = pt_max(frames->longest_walk, system->unwrapping.step_count);
    }
    return PT_OK;
}

void pt_frames_finish(pt_frames *frames) {
    for (int i = 0; i < frames->threads; i++) {
        pt_frame_reader_close(&frames->workers[i].reader);
        free(frames->workers[i].whole);
    }
    free(frames->workers);
    for (pt_system *system = frames->systems; system < frames->systems + frames->system_count; system++) {
        pt_unwrapping_free(&system->unwrapping);
        free(system->atoms);
        system->atoms = NULL;
    }
    frames->workers = NULL, frames->threads = 0;
}

/* Whether unwrapping moved the record's atoms by different amounts. */
static bool looks_split(const pt_frames *frames, const pt_system *system, const pt_point *record,
                        const pt_point *whole) {
    pt_point first_move, move;
    for (int64_t i = 0; i < frames->recipe.count; i++) {
        pt_point_subtract(whole[system->unwrapping.step_of[system->atoms[i]]], record[i], move);
        if (i == 0) memcpy(first_move, move, sizeof move);
        pt_point_subtract(move, first_move, move);
        if (pt_point_dot(move, move) > least_move_angstrom * least_move_angstrom) return true;
    }
    return false;
}

static pt_status unwrap_record(const pt_frames *frames, const pt_system *system, worker *self, int64_t row,
                               const pt_frame *frame, pt_point *record, pt_error *err) {
    const pt_record_recipe *recipe = &frames->recipe;
    if (!frame->box.periodic) self->findings.without_box = pt_min(self->findings.without_box, row);
    if (!frame->box.periodic || (recipe->imaging == PT_AS_STORED && self->findings.split < row)) return PT_OK;
    if (!self->whole) self->whole = pt_alloc_buffer(frames->longest_walk * sizeof(pt_point), err);
    if (!self->whole) return PT_ENOMEM;
    pt_unwrap(&system->unwrapping, &frame->box, recipe->imaging != PT_WHOLE, frame->positions, self->whole);
    if (recipe->imaging != PT_AS_STORED)
        for (int64_t i = 0; i < recipe->count; i++)
            memcpy(record[i], self->whole[system->unwrapping.step_of[system->atoms[i]]], sizeof(pt_point));
    else if (looks_split(frames, system, (const pt_point *)record, (const pt_point *)self->whole))
        self->findings.split = row;
    return PT_OK;
}

static bool is_usable(double coordinate) { return fabs(coordinate) <= farthest_angstrom; }

static pt_status check_numbers(const pt_frames *frames, const pt_system *system, int64_t row, const double *values,
                               pt_error *err) {
    const int64_t count = 3 * frames->recipe.count;
    double faults = 0; /* a real, so that the loop vectorises */
#pragma omp simd reduction(+ : faults)
    for (int64_t i = 0; i < count; i++) faults += is_usable(values[i]) ? 0.0 : 1.0;
    if (faults == 0) return PT_OK;
    int64_t i = 0;
    while (is_usable(values[i])) i++;
    const frame_name name = name_of(frames, row);
    return pt_fail(err, PT_EDATA,
                   "%s: frame %" PRId64 ", atom %" PRId64 " has the coordinate %g, but positions must be finite and "
                   "within %g angstrom; leave that frame out with \"frames\"",
                   name.path, name.number, system->atoms[i / 3], values[i], farthest_angstrom);
}

static bool is_blank(const pt_frame *frame, int64_t atoms) {
    for (int64_t i = 0; i < atoms; i++)
        if (pt_point_dot(frame->positions[i], frame->positions[i]) != 0) return false;
    return atoms > 1;
}

/* The line runs from the first fitted atom to the one farthest from it. */
static bool lies_in_a_line(const pt_record_recipe *recipe, const pt_point *record) {
    const double *weights = recipe->fit_weights;
    int64_t first = 0;
    while (weights[first] == 0) first++;
    pt_point axis = {0}, arm, normal;
    for (int64_t i = first; i < recipe->count; i++) {
        pt_point_subtract(record[i], record[first], arm);
        if (weights[i] > 0 && pt_point_dot(arm, arm) > pt_point_dot(axis, axis)) memcpy(axis, arm, sizeof arm);
    }
    const double least_area = line_width * pt_point_dot(axis, axis);
    for (int64_t i = first; i < recipe->count; i++) {
        pt_point_subtract(record[i], record[first], arm);
        pt_point_cross(arm, axis, normal);
        if (weights[i] > 0 && pt_point_dot(normal, normal) > least_area * least_area) return false;
    }
    return true;
}

static pt_status fail_in_frame(const pt_frames *frames, int64_t row, const char *fault, pt_error *err) {
    const frame_name name = name_of(frames, row);
    return pt_fail(err, PT_EDATA, "%s: in frame %" PRId64 ", %s", name.path, name.number, fault);
}

static pt_status decode_row(const pt_frames *frames, worker *self, int64_t row, pt_point *record, pt_error *err) {
    const pt_record_recipe *recipe = &frames->recipe;
    int64_t index;
    const pt_frames_part *part = pt_frames_locate(frames, row, &index);
    const pt_trajectory *trajectory = &part->trajectory;
    const pt_system *system = part->system;
    pt_frame frame;
    if (pt_trajectory_read_start(trajectory, &self->reader, index, system->unwrapping.end, &frame, err))
        return err->status;
    if (trajectory->format->can_be_sparse && is_blank(&frame, trajectory->contents.atoms))
        return fail_in_frame(frames, row,
                             "every position is zero, so it was never written; leave it out with \"frames\"", err);
    for (int64_t i = 0; i < recipe->count; i++) memcpy(record[i], frame.positions[system->atoms[i]], sizeof(pt_point));
    if (unwrap_record(frames, system, self, row, &frame, record, err) ||
        check_numbers(frames, system, row, *record, err))
        return err->status;
    if (recipe->fit_weights && lies_in_a_line(recipe, (const pt_point *)record))
        return fail_in_frame(frames, row, "the atoms of \"fit\" lie in a line, which fixes no rotation; fit on others",
                             err);
    return PT_OK;
}

/* Rows that a negative step takes are visited from the last, so that the file is still read forwards. */
static void decode_rows(const pt_frames *frames, worker *self, int64_t first, int64_t end, pt_point *records) {
    const bool backwards = pt_frames_locate(frames, first, &(int64_t){0})->range.step < 0;
    for (int64_t i = 0; i < end - first && !self->failure.status; i++) {
        const int64_t at = backwards ? end - first - 1 - i : i;
        decode_row(frames, self, first + at, records + at * frames->recipe.count, &self->failure);
    }
}

pt_status pt_frames_decode(void *self, int64_t first, int64_t count, void *records, pt_error *err) {
    enum { LEAST_THREAD_ATOMS = 1 << 14 }; /* less is not worth opening the file again */
    pt_frames *frames = self;
    const int threads = (int)pt_min(frames->threads, pt_ceil_div(count * frames->atoms, LEAST_THREAD_ATOMS));
#pragma omp parallel for num_threads(threads) schedule(static, 1)
    for (int i = 0; i < threads; i++) {
        const int64_t start = pt_share_start(count, i, threads), end = pt_share_start(count, i + 1, threads);
        decode_rows(frames, &frames->workers[i], first + start, first + end,
                    (pt_point *)records + start * frames->recipe.count);
    }
    for (const worker *done = frames->workers; done < frames->workers + threads; done++) {
        if (done->failure.status) pt_error_set(err, done->failure.status, "%s", done->failure.message);
        frames->findings.split = pt_min(frames->findings.split, done->findings.split);
        frames->findings.without_box = pt_min(frames->findings.without_box, done->findings.without_box);
    }
    return err->status;
}

void pt_frames_warn(const pt_frames *frames, const pt_team *team) {
    int64_t rows[] = {frames->findings.split, frames->findings.without_box};
    pt_team_reduce(team, rows, PT_COUNT_OF(rows), PT_INT64, PT_MIN);
    if (rows[0] != PT_NO_ROW)
        pt_warn("%s: the selected atoms look split by the periodic box, first in frame %" PRId64
                "; set \"whole\" to true to make them whole",
                name_of(frames, rows[0]).path, name_of(frames, rows[0]).number);
    if (frames->recipe.imaging != PT_AS_STORED && rows[1] != PT_NO_ROW)
        pt_warn("%s: frame %" PRId64 " has no periodic box, so \"whole\" leaves it, and any like it, as it is",
                name_of(frames, rows[1]).path, name_of(frames, rows[1]).number);
}

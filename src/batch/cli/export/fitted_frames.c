/* The frames that an rmsd result was made from, read again. */
#include "batch/cli/export/fitted_frames.h"

#include "batch/console/console.h"
#include "batch/job/parse.h"
#include "batch/run/running.h"
#include "batch/store/checksum.h"
#include "core/base/memory.h"
#include "kernels/rmsd/rotation.h"

#include <libgen.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* Returns whether the job's inputs are all there, when its relative paths start from `folder`. */
static bool parse_job(pt_fitted_frames *frames, const char *folder, pt_error *err) {
    const char *text = pt_datasets_text(&frames->attributes, "/@job");
    char *path = pt_format(err, "%s/job", folder ? folder : ".");
    pt_job_free(&frames->job);
    if (path) pt_job_parse(path, text ? text : "", text ? strlen(text) : 0, NULL, &frames->job, err);
    free(path);
    for (size_t i = 0; i < frames->job.inputs.count; i++)
        if (access(frames->job.inputs.values[i], F_OK)) return false;
    return true;
}

/* The inputs are where the job found them, or else have moved along with the result. */
pt_status pt_fitted_frames_open(pt_fitted_frames *frames, const pt_result_file *file, pt_error *err) {
    *frames = (pt_fitted_frames){.path = file->path};
    PT_TRY(pt_result_file_datasets(file, "/@", &frames->attributes, err));
    const char *folder = pt_datasets_text(&frames->attributes, PT_JOB_FOLDER);
    if (!parse_job(frames, folder, err) && !parse_job(frames, dirname(strdupa(frames->path)), err))
        parse_job(frames, folder, err);
    if (err->status) return err->status;
    if (frames->job.task != PT_TASK_RMSD)
        return pt_fail(err, PT_EUSAGE,
                       "%s is of a kernel job, whose items are no structures; export `populations` or `clusters`",
                       frames->path);
    /* Only "match" lets the reference decide which atoms are compared. */
    if (frames->job.rmsd.match == PT_MATCH_ORDER) frames->job.rmsd.reference = (pt_job_frames){0};
    return pt_comparison_open(&frames->comparison, &frames->job.rmsd, NULL, err);
}

void pt_fitted_frames_close(pt_fitted_frames *frames) {
    pt_comparison_free(&frames->comparison);
    pt_job_free(&frames->job);
    pt_datasets_free(&frames->attributes);
    free(frames->shown.values);
    free(frames->atoms);
    free(frames->target);
    free(frames->current);
}

static pt_status check_unchanged(pt_fitted_frames *frames, pt_error *err) {
    pt_frames *rows = &frames->comparison.rows;
    pt_items items = pt_comparison_items(&frames->comparison, rows);
    const int threads = 1;
    if (pt_comparison_prepare(&frames->comparison, rows, threads, err) ||
        pt_items_hash(&items, threads, (pt_decoder){rows, pt_frames_decode}, err))
        return err->status;
    const char *hash = pt_datasets_text(&frames->attributes, PT_ITEMS_HASH);
    if (hash && !strcmp(hash, pt_hex_of(pt_items_identity(&items)).text)) return PT_OK;
    return pt_fail(err, PT_EDATA,
                   "%s: the frames have changed since %s was made from them; run its job again with "
                   "--overwrite",
                   rows->parts[0].trajectory.path, frames->path);
}

/* The models carry the topology's names, also for atoms that the job did not check. They are written in any case. */
static pt_status check_names(const pt_fitted_frames *frames, pt_error *err) {
    const pt_frames *rows = &frames->comparison.rows;
    bool *any_order = pt_alloc(frames->shown.count, sizeof *any_order, err);
    if (!any_order) return PT_ENOMEM;
    memset(any_order, true, frames->shown.count * sizeof *any_order);
    pt_frames_check_names(rows, frames->shown.values, (int64_t)frames->shown.count, any_order, err);
    free(any_order);
    return err->status;
}

static pt_status keep_shared(pt_fitted_frames *frames, pt_error *err) {
    const pt_frames *rows = &frames->comparison.rows;
    const size_t selected = frames->shown.count;
    for (size_t i = 0; i < rows->system_count; i++) pt_system_keep_paired(&rows->systems[i], &frames->shown);
    if (frames->shown.count == 0)
        return pt_fail(err, PT_EDATA,
                       "no atom of --select has a partner in every trajectory; select some that the job compared");
    if (frames->shown.count < selected)
        pt_warn("%zu of the %zu atoms have no partner in some trajectory, and are left out",
                selected - frames->shown.count, selected);
    return PT_OK;
}

pt_status pt_fitted_frames_prepare(pt_fitted_frames *frames, const char *select, pt_error *err) {
    PT_TRY(check_unchanged(frames, err));
    pt_frames *rows = &frames->comparison.rows;
    if (pt_select(&(pt_selection){.text = select}, "--select", frames->comparison.scene, &frames->shown, err))
        return err->status;
    PT_TRY(keep_shared(frames, err));
    const int64_t fitted = frames->comparison.atoms, count = fitted + (int64_t)frames->shown.count;
    frames->atoms = pt_alloc(count, sizeof *frames->atoms, err);
    frames->target = pt_alloc(count, sizeof *frames->target, err);
    frames->current = pt_alloc(count, sizeof *frames->current, err);
    if (err->status) return err->status;
    memcpy(frames->atoms, frames->comparison.record, fitted * sizeof *frames->atoms);
    memcpy(frames->atoms + fitted, frames->shown.values, frames->shown.count * sizeof *frames->atoms);
    if (check_names(frames, err)) return err->status;
    const pt_record_recipe recipe = {.atoms = frames->atoms,
                                     .count = count,
                                     .anchor = frames->comparison.anchor,
                                     .imaging = frames->job.rmsd.whole ? PT_WHOLE_AND_GATHERED : PT_WHOLE};
    return pt_frames_prepare(rows, recipe, 1, err);
}

static void find_centroid(const pt_rmsd_spec *spec, pt_point *points, pt_point centroid) {
    double sums[3] = {0}, total = 0;
    for (int64_t i = 0; i < spec->atoms; i++) {
        total += spec->fit_weights[i];
        for (int k = 0; k < 3; k++) sums[k] += spec->fit_weights[i] * points[i][k];
    }
    for (int k = 0; k < 3; k++) centroid[k] = sums[k] / total;
}

/* Moves `count` points so that the fitted ones lie best on the target's, under the permutation that the RMSD chose. */
static void superpose(const pt_rmsd_spec *spec, pt_point *target, pt_point *points, int64_t count) {
    pt_point to, from, a, b;
    double rotation[9];
    find_centroid(spec, target, to);
    find_centroid(spec, points, from);
    pt_rmsd_pair_rotation(spec, *target, *points, rotation);
    for (int64_t i = 0; i < count; i++) {
        pt_point_subtract(points[i], from, b);
        pt_apply3(rotation, b, a);
        for (int k = 0; k < 3; k++) points[i][k] = a[k] + to[k];
    }
}

const pt_point *pt_fitted_frames_read(pt_fitted_frames *frames, int64_t item, pt_error *err) {
    pt_frames *source = &frames->comparison.rows;
    if (item < 0 || item >= source->count)
        pt_error_set(err, PT_EDATA, "%s names a frame that its job lacks; check it with `pairtile verify`",
                     frames->path);
    if (err->status || pt_frames_decode(source, item, 1, frames->current, err)) return NULL;
    const pt_rmsd_spec spec = pt_comparison_spec(&frames->comparison);
    if (frames->has_target && spec.fit_weights) superpose(&spec, frames->target, frames->current, source->recipe.count);
    return (const pt_point *)frames->current + spec.atoms;
}

pt_status pt_fitted_frames_aim(pt_fitted_frames *frames, int64_t item, pt_error *err) {
    if (!pt_fitted_frames_read(frames, item, err)) return err->status;
    memcpy(frames->target, frames->current, frames->comparison.atoms * sizeof *frames->target);
    frames->has_target = true;
    return PT_OK;
}

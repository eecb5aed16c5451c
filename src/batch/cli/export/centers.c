/* pairtile export FILE centers: the clusters' centres, each fitted onto the first, as the models of a PDB file. */
#include "batch/cli/export/kinds.h"
#include "batch/cli/out_file.h"
#include "batch/job/parse.h"
#include "batch/readers/molecules/comparison.h"
#include "batch/readers/molecules/formats/known.h"
#include "batch/readers/molecules/formats/pdb_writer.h"
#include "batch/run/running.h"
#include "batch/store/checksum.h"
#include "core/base/memory.h"
#include "kernels/rmsd/rotation.h"

#include <inttypes.h>
#include <libgen.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

typedef struct {
    const char *path;
    pt_datasets records;
    const int64_t *centers;
    int64_t count;
    pt_job job;
    pt_comparison comparison;

    /* A structure is the job's record, for the fit, and then the atoms to write. */
    pt_integers shown;
    int64_t *atoms;
    pt_point *first, *current;
} centers_export;

static pt_status read_result(centers_export *e, const pt_result_file *file, pt_error *err) {
    PT_TRY(pt_result_file_datasets(file, "/@", &e->records, err));
    PT_TRY(pt_result_file_datasets(file, "/clusters/center", &e->records, err));
    const pt_array *centers = pt_datasets_find(&e->records, "/clusters/center");
    if (!centers || centers->type != PT_INT64)
        return pt_fail(err, PT_EUSAGE, "%s has no clusters; run its job with \"clusters\"", e->path);
    e->centers = centers->data, e->count = pt_array_count(centers);
    return err->status;
}

/* Returns whether the job's inputs are all there, when its relative paths start from `folder`. */
static bool parse_job(centers_export *e, const char *folder, pt_error *err) {
    const char *text = pt_datasets_text(&e->records, "/@job");
    char *path = pt_format(err, "%s/job", folder ? folder : ".");
    pt_job_free(&e->job);
    if (path) pt_job_parse(path, text ? text : "", text ? strlen(text) : 0, NULL, &e->job, err);
    free(path);
    for (size_t i = 0; i < e->job.inputs.count; i++)
        if (access(e->job.inputs.values[i], F_OK)) return false;
    return true;
}

/* The inputs are where the job found them, or else have moved along with the result. */
static pt_status open_job(centers_export *e, pt_error *err) {
    const char *folder = pt_datasets_text(&e->records, PT_JOB_FOLDER);
    if (!parse_job(e, folder, err) && !parse_job(e, dirname(strdupa(e->path)), err)) parse_job(e, folder, err);
    if (err->status) return err->status;
    if (e->job.task != PT_TASK_RMSD)
        return pt_fail(err, PT_EUSAGE, "%s is of a kernel job, whose centers are no structures; see /clusters/center",
                       e->path);
    e->job.rmsd.reference = (pt_job_frames){0};
    return pt_comparison_open(&e->comparison, &e->job.rmsd, NULL, err);
}

static pt_status check_unchanged(centers_export *e, pt_error *err) {
    pt_side *rows = &e->comparison.rows;
    pt_items items = pt_comparison_items(&e->comparison, rows);
    const int threads = 1;
    if (pt_comparison_prepare(&e->comparison, rows, threads, err) ||
        pt_items_hash(&items, threads, (pt_decoder){&rows->frames, pt_frames_decode}, err))
        return err->status;
    const char *hash = pt_datasets_text(&e->records, PT_ITEMS_HASH);
    bool same = hash && !strcmp(hash, pt_hex_of(pt_items_identity(&items)).text);
    for (int64_t i = 0; i < e->count; i++) same &= e->centers[i] >= 0 && e->centers[i] < items.count;
    if (same) return PT_OK;
    return pt_fail(err, PT_EDATA,
                   "%s: the frames have changed since %s was made from them; run its job again with "
                   "--overwrite",
                   rows->frames.parts[0].trajectory.path, e->path);
}

/* The models carry the topology's names, also for atoms that the job did not check. They are written in any case. */
static pt_status check_names(const centers_export *e, pt_error *err) {
    const pt_side *rows = &e->comparison.rows;
    bool *any_order = pt_alloc(e->shown.count, sizeof *any_order, err);
    if (!any_order) return PT_ENOMEM;
    memset(any_order, true, e->shown.count * sizeof *any_order);
    pt_frames_check_names(&rows->frames, rows->scene.topology, e->shown.values, (int64_t)e->shown.count, any_order,
                          err);
    free(any_order);
    return err->status;
}

static pt_status choose_atoms(centers_export *e, const char *select, pt_error *err) {
    pt_side *rows = &e->comparison.rows;
    if (pt_select(&(pt_selection){.text = select}, "--select", &rows->scene, &e->shown, err)) return err->status;
    const int64_t fitted = e->comparison.atoms, count = fitted + (int64_t)e->shown.count;
    e->atoms = pt_alloc(count, sizeof *e->atoms, err);
    e->first = pt_alloc(count, sizeof *e->first, err);
    e->current = pt_alloc(count, sizeof *e->current, err);
    if (err->status) return err->status;
    memcpy(e->atoms, rows->atoms, fitted * sizeof *e->atoms);
    memcpy(e->atoms + fitted, e->shown.values, e->shown.count * sizeof *e->atoms);
    if (check_names(e, err)) return err->status;
    const pt_record_recipe recipe = {.atoms = e->atoms,
                                     .count = count,
                                     .anchor = rows->anchor,
                                     .imaging = e->job.rmsd.whole ? PT_WHOLE_AND_GATHERED : PT_WHOLE};
    return pt_frames_prepare(&rows->frames, rows->scene.topology, recipe, 1, err);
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
    int32_t best = 0;
    if (spec->permutations && spec->refit) pt_rmsd_pair(spec, *target, *points, &best, NULL);
    pt_point to, from, a, b;
    find_centroid(spec, target, to);
    find_centroid(spec, points, from);
    double covariance[9] = {0}, rotation[9];
    for (int64_t i = 0; i < spec->atoms; i++) {
        pt_point_subtract(target[i], to, a);
        pt_point_subtract(points[best ? spec->permutations[best * spec->atoms + i] : i], from, b);
        for (int e = 0; e < 9; e++) covariance[e] += spec->fit_weights[i] * a[e / 3] * b[e % 3];
    }
    pt_rotation_by_jacobi(covariance, rotation);
    for (int64_t i = 0; i < count; i++) {
        pt_point_subtract(points[i], from, b);
        pt_apply3(rotation, b, a);
        for (int k = 0; k < 3; k++) points[i][k] = a[k] + to[k];
    }
}

static void write_models(centers_export *e, FILE *out, pt_error *err) {
    pt_side *rows = &e->comparison.rows;
    const pt_rmsd_spec spec = pt_comparison_spec(&e->comparison);
    for (int64_t cluster = 0, index; cluster < e->count && !err->status; cluster++) {
        pt_point *structure = cluster ? e->current : e->first;
        if (pt_frames_decode(&rows->frames, e->centers[cluster], 1, structure, err)) return;
        if (cluster > 0 && spec.fit_weights) superpose(&spec, e->first, structure, rows->frames.recipe.count);
        const pt_frames_part *part = pt_frames_locate(&rows->frames, e->centers[cluster], &index);
        fprintf(out, "REMARK     CLUSTER %" PRId64 ": FRAME %" PRId64 " OF TRAJECTORY %td\n", cluster,
                pt_contents_place(&part->trajectory.contents, index).number, part - rows->frames.parts);
        pt_pdb_write_model(out, cluster + 1, rows->scene.topology, &e->shown, (const pt_point *)structure + spec.atoms,
                           err);
    }
    fputs("END\n", out);
}

pt_status pt_export_centers(const pt_export_request *request, pt_error *err) {
    const char *result_path = request->file->path, *out_path = request->out;
    const char *select = pt_option_value(request->arguments, "--select");
    centers_export e = {.path = result_path};
    pt_out_file out = {0};
    const pt_molecular_format *format = pt_molecular_format_of(out_path);
    if (format && (strcmp(format->name, "PDB") != 0 || !strcasecmp(strrchr(out_path, '.'), ".gz")))
        return pt_fail(err, PT_EUSAGE, "%s: centers are written as a plain PDB file; end its name in .pdb", out_path);
    if (read_result(&e, request->file, err) || open_job(&e, err)) goto done;
    for (size_t i = 0; i < e.job.inputs.count; i++) pt_out_file_spare(out_path, e.job.inputs.values[i], err);
    if (!err->status && !pt_out_file_open(&out, out_path, result_path, err) && !check_unchanged(&e, err) &&
        !choose_atoms(&e, select, err))
        write_models(&e, out.stream, err);
done:
    pt_out_file_close(&out, err);
    pt_comparison_free(&e.comparison);
    pt_job_free(&e.job);
    pt_datasets_free(&e.records);
    free(e.shown.values);
    free(e.atoms);
    free(e.first);
    free(e.current);
    return err->status;
}

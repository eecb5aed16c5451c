/* Exporting frames of a clustered trajectory: the clusters' centres, their medoids, or one cluster's members. */
#include "batch/cli/export/fitted_frames.h"
#include "batch/cli/export/kinds.h"
#include "batch/cli/export/trajectory_writers.h"
#include "batch/cli/out_file.h"
#include "batch/readers/molecules/formats/known.h"
#include "batch/readers/molecules/formats/pdb_writer.h"
#include "pairtile/clusters.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

typedef enum { PDB, DCD, XTC } file_format;

typedef struct {
    const pt_export_request *request;
    file_format format;
    pt_datasets datasets;
    const int64_t *labels, *leaders; /* the centres or the medoids */
    int64_t item_count, cluster_count;
    const double *times; /* NULL if no frame has one */
    pt_fitted_frames frames;
    pt_out_file out;
} exporter;

/* A name with no suffix, such as that of the standard output, gets PDB. */
static pt_status choose_format(exporter *e, pt_error *err) {
    static const char *const suffixes[] = {[PDB] = ".pdb", [DCD] = ".dcd", [XTC] = ".xtc"};
    const char *out = e->request->out, *suffix = strrchr(basename(out), '.');
    for (e->format = PDB; suffix && e->format <= XTC; e->format++)
        if (!strcasecmp(suffix, suffixes[e->format])) return PT_OK;
    e->format = PDB;
    if (!pt_molecular_format_of(out)) return PT_OK;
    return pt_fail(err, PT_EUSAGE, "%s: %s are not written in that format; end its name in .pdb, .dcd or .xtc", out,
                   e->request->what);
}

static pt_status read_clusters(exporter *e, const char *leaders_path, pt_error *err) {
    const pt_result_file *file = e->request->file;
    const char *const paths[] = {"/clusters/label", leaders_path, "/time"};
    for (size_t i = 0; i < PT_COUNT_OF(paths); i++) PT_TRY(pt_result_file_datasets(file, paths[i], &e->datasets, err));
    const pt_array *labels = pt_datasets_find(&e->datasets, paths[0]),
                   *leaders = pt_datasets_find(&e->datasets, paths[1]);
    if (!labels || !leaders || labels->type != PT_INT64 || leaders->type != PT_INT64)
        return pt_fail(err, PT_EUSAGE, "%s has no clusters; run its job with \"clusters\"", file->path);
    e->labels = labels->data;
    e->item_count = pt_array_count(labels);
    e->leaders = leaders->data;
    e->cluster_count = pt_array_count(leaders);
    e->times = pt_datasets_data(&e->datasets, "/time", PT_FLOAT64, e->item_count);
    return PT_OK;
}

static pt_status need_clusters(const exporter *e, pt_error *err) {
    if (e->cluster_count) return PT_OK;
    return pt_fail(err, PT_EUSAGE, "%s has no clusters, as all its items are noise; lower \"min_cluster_size\"",
                   e->request->file->path);
}

/* The first cluster's leader, or else the first frame, stays where it is and is the target of the fit. */
static pt_status start_output(exporter *e, int64_t frame_count, pt_error *err) {
    const pt_export_request *request = e->request;
    PT_TRY(pt_fitted_frames_open(&e->frames, request->file, err));
    const pt_job *job = &e->frames.job;
    for (size_t i = 0; i < job->inputs.count; i++) PT_TRY(pt_out_file_spare(request->out, job->inputs.values[i], err));
    PT_TRY(pt_out_file_open(&e->out, request->out, request->file->path, err));
    PT_TRY(pt_fitted_frames_prepare(&e->frames, pt_option_value(request->arguments, "--select"), err));
    if (e->format == DCD) pt_dcd_write_header(e->out.stream, frame_count, (int64_t)e->frames.shown.count);
    return pt_fitted_frames_aim(&e->frames, e->cluster_count ? e->leaders[0] : 0, err);
}

/* `place` counts the frames that are written. */
static pt_status write_frame(exporter *e, int64_t place, int64_t cluster, int64_t item, pt_error *err) {
    const pt_point *positions = pt_fitted_frames_read(&e->frames, item, err);
    if (!positions) return err->status;
    const pt_frames *rows = &e->frames.comparison.rows;
    int64_t index;
    const pt_frames_part *part = pt_frames_locate(rows, item, &index);
    const int64_t number = pt_contents_place(&part->trajectory.contents, index).number;
    const int64_t atoms = (int64_t)e->frames.shown.count;
    const bool has_time = e->times && item < e->item_count && isfinite(e->times[item]);
    FILE *out = e->out.stream;
    switch (e->format) {
    case PDB:
        fprintf(out, "REMARK     CLUSTER %" PRId64 ": FRAME %" PRId64 " OF TRAJECTORY %td\n", cluster, number,
                part - rows->parts);
        return pt_pdb_write_model(out, place + 1, e->frames.comparison.scene->topology, &e->frames.shown, positions,
                                  err);
    case DCD: pt_dcd_write_frame(out, positions, atoms); return PT_OK;
    default: return pt_xtc_write_frame(out, positions, atoms, number, has_time ? e->times[item] : (double)number, err);
    }
}

static pt_status write_leaders(exporter *e, pt_error *err) {
    PT_TRY(need_clusters(e, err));
    PT_TRY(start_output(e, e->cluster_count, err));
    for (int64_t cluster = 0; cluster < e->cluster_count; cluster++)
        PT_TRY(write_frame(e, cluster, cluster, e->leaders[cluster], err));
    return PT_OK;
}

/* They are fitted onto their medoid as it lies among the exported medoids, so that the two files overlay. */
static pt_status write_members(exporter *e, pt_error *err) {
    const char *text = pt_option_value(e->request->arguments, "--cluster");
    char *end = NULL;
    const int64_t cluster = text ? strtoll(text, &end, 10) : 0;
    if (cluster != PT_NOISE) PT_TRY(need_clusters(e, err));
    int64_t count = 0;
    for (int64_t item = 0; item < e->item_count; item++) count += e->labels[item] == cluster;
    if (!text || end == text || *end || !count || cluster < PT_NOISE || cluster >= e->cluster_count)
        return pt_fail(err, PT_EUSAGE, "%s has clusters 0 to %" PRId64 "; name one of them with --cluster",
                       e->request->file->path, e->cluster_count - 1);
    PT_TRY(start_output(e, count, err));
    if (cluster > 0) PT_TRY(pt_fitted_frames_aim(&e->frames, e->leaders[cluster], err));
    for (int64_t item = 0, place = 0; item < e->item_count; item++)
        if (e->labels[item] == cluster) PT_TRY(write_frame(e, place++, cluster, item, err));
    return PT_OK;
}

static pt_status export_frames(const pt_export_request *request, const char *leaders_path,
                               pt_status (*write)(exporter *e, pt_error *err), pt_error *err) {
    exporter e = {.request = request};
    if (!choose_format(&e, err) && !read_clusters(&e, leaders_path, err) && !write(&e, err) && e.format == PDB)
        fputs("END\n", e.out.stream);
    pt_fitted_frames_close(&e.frames);
    pt_datasets_free(&e.datasets);
    return pt_out_file_close(&e.out, err);
}

pt_status pt_export_centers(const pt_export_request *request, pt_error *err) {
    return export_frames(request, "/clusters/center", write_leaders, err);
}

pt_status pt_export_medoids(const pt_export_request *request, pt_error *err) {
    return export_frames(request, "/clusters/medoid", write_leaders, err);
}

pt_status pt_export_members(const pt_export_request *request, pt_error *err) {
    return export_frames(request, "/clusters/medoid", write_members, err);
}

/* What `pairtile info` says of a trajectory or a topology. */
#include "batch/readers/describe.h"

#include "batch/readers/molecules/formats/known.h"
#include "batch/readers/molecules/trajectory.h"
#include "batch/readers/tables/format.h"
#include "core/base/sizes.h"

#include <math.h>
#include <stddef.h>
#include <string.h>

enum { MOST_NAMES = 60 };

static bool is_hdf5(const char *path) {
    pt_file_format format;
    return !pt_format_detect(&(pt_shard){.file = path}, &format, &(pt_error){0}) && format == PT_FORMAT_HDF5;
}

bool pt_is_molecular_file(const char *path) {
    const pt_molecular_format *format = pt_molecular_format_of(path);
    if (format && format->scan == pt_netcdf_scan && is_hdf5(path)) return false; /* netCDF-4 holds tables */
    return format ? strcmp(format->name, "array") != 0 : pt_check_not_foreign(path, &(pt_error){0}) != PT_OK;
}

/* The files hold single precision, whose noise would only distract. */
static double rounded(double value) { return round(value * 1e5) / 1e5; }

static void describe_box(const pt_box *box, cJSON *facts) {
    if (!box->periodic) {
        cJSON_AddStringToObject(facts, "box", "none");
        return;
    }
    double lengths[3], angles[3];
    for (int i = 0; i < 3; i++) {
        const double *a = box->vectors[(i + 1) % 3], *b = box->vectors[(i + 2) % 3];
        lengths[i] = rounded(sqrt(pt_point_dot(box->vectors[i], box->vectors[i])));
        angles[i] = rounded(acos(pt_point_dot(a, b) / sqrt(pt_point_dot(a, a) * pt_point_dot(b, b))) * 180 / M_PI);
    }
    cJSON_AddItemToObject(facts, "box", cJSON_CreateDoubleArray(lengths, 3));
    cJSON_AddItemToObject(facts, "box_angles", cJSON_CreateDoubleArray(angles, 3));
}

static void describe_times(const pt_contents *contents, cJSON *facts) {
    const double first_ps = pt_contents_place(contents, 0).time_ps;
    const double last_ps = pt_contents_place(contents, contents->frames - 1).time_ps;
    if (!isfinite(first_ps) || !isfinite(last_ps)) return;
    cJSON_AddNumberToObject(facts, "first_time_ps", rounded(first_ps));
    cJSON_AddNumberToObject(facts, "last_time_ps", rounded(last_ps));
    if (contents->frames > 1)
        cJSON_AddNumberToObject(facts, "timestep_ps", rounded((last_ps - first_ps) / (double)(contents->frames - 1)));
}

static pt_status describe_trajectory(const char *path, cJSON *facts, pt_error *err) {
    pt_trajectory trajectory;
    pt_frame_reader *reader = NULL;
    pt_frame frame;
    if (!pt_trajectory_scan(&trajectory, path, NULL, err) &&
        !pt_trajectory_read(&trajectory, &reader, 0, &frame, err)) {
        const pt_contents *contents = &trajectory.contents;
        cJSON_AddNumberToObject(facts, "frames", (double)contents->frames);
        cJSON_AddNumberToObject(facts, "atoms", (double)contents->atoms);
        if (contents->doubt[0]) cJSON_AddStringToObject(facts, "warning", contents->doubt);
        if (contents->cut) cJSON_AddTrueToObject(facts, "truncated");
        if (contents->without_positions)
            cJSON_AddNumberToObject(facts, "frames_without_positions", (double)contents->without_positions);
        describe_box(&frame.box, facts);
        describe_times(contents, facts);
    }
    pt_frame_reader_close(&reader);
    pt_trajectory_free(&trajectory);
    return err->status;
}

/* The distinct values of the label that lies at `offset` in a pt_atom, as they first appear. */
static void list_names(const pt_topology *topology, size_t offset, const char *key, cJSON *facts) {
    const char *names[MOST_NAMES + 1];
    int count = 0;
    for (int64_t i = 0; i < topology->count && count <= MOST_NAMES; i++) {
        const char *name = (const char *)&topology->atoms[i] + offset;
        int seen = 0;
        while (seen < count && strcmp(names[seen], name) != 0) seen++;
        if (seen == count && *name) names[count++] = name;
    }
    if (count > MOST_NAMES) names[MOST_NAMES] = "...";
    if (count > 0) cJSON_AddItemToObject(facts, key, cJSON_CreateStringArray(names, count));
}

static pt_status describe_topology(const char *path, cJSON *facts, pt_error *err) {
    pt_topology topology;
    if (!pt_topology_read(path, &topology, err)) {
        int64_t unknown_masses = 0;
        for (int64_t i = 0; i < topology.count; i++) unknown_masses += isnan(topology.atoms[i].mass) != 0;
        if (!cJSON_HasObjectItem(facts, "atoms")) cJSON_AddNumberToObject(facts, "atoms", (double)topology.count);
        cJSON_AddNumberToObject(facts, "residues", (double)topology.residues);
        cJSON_AddNumberToObject(facts, "bonds", (double)topology.bond_count);
        cJSON_AddNumberToObject(facts, "unknown_masses", (double)unknown_masses);
        list_names(&topology, offsetof(pt_atom, chain), "chains", facts);
        list_names(&topology, offsetof(pt_atom, segment), "segments", facts);
        list_names(&topology, offsetof(pt_atom, residue), "residue_names", facts);
        list_names(&topology, offsetof(pt_atom, name), "atom_names", facts);
    }
    pt_topology_free(&topology);
    return err->status;
}

pt_status pt_molecular_file_describe(const char *path, cJSON *facts, pt_error *err) {
    const pt_molecular_format *format = pt_molecular_format_of(path);
    if (!format) return describe_trajectory(path, facts, err); /* which refuses it */
    cJSON_AddStringToObject(facts, "format", format->name);
    if (pt_format_has_frames(format) && describe_trajectory(path, facts, err)) return err->status;
    return format->read_topology ? describe_topology(path, facts, err) : PT_OK;
}

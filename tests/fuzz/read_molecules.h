/* Reading a molecular file as a job does, and aborting on what should never come of it. */
#pragma once

#include "batch/readers/molecules/formats/known.h"
#include "batch/readers/molecules/trajectory.h"
#include "tests/fuzz/fuzz.h"

#include <string.h>

static inline void check_status(pt_status status, const pt_error *err) {
    if (status != err->status || (status && status != PT_EDATA)) abort();
}

/* Backwards, so that the reader must seek. Every frame that the scanner has found must be there. */
static inline void read_frames(const char *path, const pt_molecular_format *format) {
    pt_error err = {0};
    pt_trajectory trajectory = {.path = path, .format = format, .contents.told = {4, {90, 90, 90}}};
    pt_frame_reader *reader = NULL;
    check_status(pt_contents_scan(path, format, &trajectory.contents, &err), &err);
    for (int64_t i = trajectory.contents.frames - 1; i >= 0 && !err.status; i--) {
        check_status(pt_trajectory_read(&trajectory, &reader, i, &(pt_frame){0}, &err), &err);
        if (strstr(err.message, "changed while it was read")) abort();
    }
    pt_frame_reader_close(&reader);
    pt_trajectory_free(&trajectory);
}

/* Frees the topology. */
static inline void check_topology(pt_status status, pt_topology *topology, const pt_error *err) {
    check_status(status, err);
    if (!status) pt_topology_complete(topology);
    for (size_t i = 0; i < topology->bond_count; i++)
        if (topology->bonds[i][0] >= topology->count || topology->bonds[i][1] >= topology->count) abort();
    pt_topology_free(topology);
}

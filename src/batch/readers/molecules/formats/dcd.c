/* DCD files. The count of frames in the header is often wrong, so the file's size gives it. chemfiles is not used: it
 * takes some cells for angles that are none, and then fails on the frame. */
#include "batch/readers/molecules/formats/bytes.h"
#include "batch/readers/molecules/formats/dcd_cell.h"
#include "batch/readers/molecules/formats/format.h"
#include "core/base/memory.h"
#include "core/base/sizes.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* The file is Fortran records, each between two markers that give its length. The first is "CORD" and these words. */
enum { FIRST_STEP = 1, STEPS_A_FRAME = 2, FIXED_ATOMS = 8, DELTA = 9, HAS_CELL = 10, HAS_FOURTH_AXIS = 11 };
enum { CHARMM_VERSION = 19, WORDS = 20, HEADER_BYTES = 4 + 4 * WORDS, CELL_BYTES = 6 * 8, TITLE_BYTES = 1024 };

static const double akma_time_ps = 0.04888821;

/* The time step should be in CHARMM's unit. Those of LAMMPS and CP2K are in their own, and VMD, MDTraj and cpptraj
 * store a constant. These are from their titles. */
static const char *const timeless_writers[] = {"LAMMPS", "BY CP2K", "Created by DCD plugin", "Cpptraj"};
static const float placeholder_steps[] = {1, 0.001F}; /* the same constants, under a title that the user chose */

static bool find_encoding(pt_bytes *bytes, pt_dcd_layout *layout) {
    for (int trial = 0; trial < 4; trial++) {
        layout->marker_bytes = trial < 2 ? 4 : 8;
        layout->little_endian = bytes->little_endian = trial % 2;
        bytes->at = 0;
        const uint64_t length = pt_bytes_unsigned(bytes, layout->marker_bytes);
        const unsigned char *magic = pt_bytes_take(bytes, 4);
        if (magic && length == HEADER_BYTES && !memcmp(magic, "CORD", 4)) return true;
    }
    return false;
}

static void set_times(pt_contents *contents, double delta, const uint64_t words[WORDS], const char *title) {
    if (!isfinite(delta) || delta == placeholder_steps[0] || delta == placeholder_steps[1]) return;
    for (size_t i = 0; i < PT_COUNT_OF(timeless_writers); i++)
        if (strcasestr(title, timeless_writers[i]) && !strstr(title, "BY NAMD")) return; /* whose title has a path */
    contents->start_ps = delta * akma_time_ps * (double)words[FIRST_STEP];
    contents->step_ps = delta * akma_time_ps * (double)words[STEPS_A_FRAME];
    /* MDAnalysis leaves three blank lines, after the four bytes that count them. */
    const bool by_mdanalysis = strlen(title) == 4 + 3 * 80 && strspn(title + 4, " ") == 3 * 80;
    contents->doubts_times = by_mdanalysis && fabs(contents->step_ps - 1) < 1e-5;
    if (contents->doubts_times)
        snprintf(contents->doubt, sizeof contents->doubt,
                 "its frames are 1 ps apart, which MDAnalysis writes unless it is told otherwise; give a \"timestep\" "
                 "if the times matter");
}

/* Older versions of MDAnalysis mark a title of three lines as one of two. */
static uint64_t read_title_length(pt_bytes *bytes, int marker_bytes) {
    enum { TWO_LINES = 4 + 2 * 80, THREE_LINES = 4 + 3 * 80 };
    const uint64_t length = pt_bytes_unsigned(bytes, marker_bytes);
    pt_bytes ahead = *bytes;
    if (length != TWO_LINES || pt_bytes_unsigned(&ahead, 4) != 3) return length;
    pt_bytes_take(&ahead, THREE_LINES - 4);
    return pt_bytes_unsigned(&ahead, marker_bytes) == TWO_LINES ? THREE_LINES : length;
}

/* The lines of a title may end in zero bytes. */
static void read_title(pt_bytes *bytes, int marker_bytes, char title[TITLE_BYTES]) {
    const uint64_t length = read_title_length(bytes, marker_bytes);
    const unsigned char *stored = pt_bytes_take(bytes, length);
    for (uint64_t i = 0; stored && i < length && i + 1 < TITLE_BYTES; i++)
        title[i] = (char)(stored[i] ? stored[i] : ' ');
    pt_bytes_take(bytes, marker_bytes);
}

static void read_header(pt_bytes *bytes, pt_contents *contents) {
    pt_dcd_layout *layout = &contents->layout.dcd;
    pt_bytes at_delta = *bytes;
    uint64_t words[WORDS];
    for (int i = 0; i < WORDS; i++) words[i] = pt_bytes_unsigned(bytes, 4);
    pt_bytes_take(bytes, layout->marker_bytes);
    layout->version = words[CHARMM_VERSION];
    layout->fixed_atoms = words[FIXED_ATOMS];
    layout->has_cell = layout->version && words[HAS_CELL];
    layout->has_fourth_axis = layout->version && words[HAS_FOURTH_AXIS] == 1;
    pt_bytes_take(&at_delta, 4 * DELTA);
    const double delta = pt_bytes_real(&at_delta, layout->version ? 4 : 8);

    char title[TITLE_BYTES] = "";
    read_title(bytes, layout->marker_bytes, title);
    set_times(contents, delta, words, title);
}

static uint64_t frame_bytes(const pt_dcd_layout *layout, uint64_t atoms) {
    const uint64_t markers = 2 * layout->marker_bytes, axes = layout->has_fourth_axis ? 4 : 3;
    return (layout->has_cell ? markers + CELL_BYTES : 0) + axes * (markers + 4 * atoms);
}

static pt_status walk(pt_bytes *bytes, pt_contents *contents, pt_error *err) {
    pt_dcd_layout *layout = &contents->layout.dcd;
    if (!find_encoding(bytes, layout))
        return pt_fail(err, PT_EDATA, "%s: this does not start as a DCD file of coordinates does; check its format",
                       bytes->path);
    read_header(bytes, contents);
    const uint64_t count_bytes = pt_bytes_unsigned(bytes, layout->marker_bytes);
    const uint64_t atoms = pt_bytes_unsigned(bytes, 4), fixed = layout->fixed_atoms;
    if (!pt_bytes_take(bytes, layout->marker_bytes)) return PT_OK;
    if (count_bytes != 4 || fixed > atoms)
        return pt_fail(err, PT_EDATA,
                       "%s: the lengths in its DCD header do not add up; it is damaged, or its writer was faulty, so "
                       "write it again",
                       bytes->path);

    /* Fixed atoms are stored in the first frame only, after a list of the others. */
    layout->free_list_start = bytes->at + layout->marker_bytes;
    if (fixed) pt_bytes_take(bytes, 2 * layout->marker_bytes + 4 * (atoms - fixed));
    layout->frames_start = bytes->at;
    if (!pt_bytes_take(bytes, frame_bytes(layout, atoms))) return PT_OK;
    const uint64_t rest = bytes->size - bytes->at, later_bytes = frame_bytes(layout, atoms - fixed);
    contents->atoms = (int64_t)atoms;
    contents->frames = (int64_t)(1 + rest / later_bytes);
    contents->cut = rest % later_bytes != 0;
    return PT_OK;
}

pt_status pt_dcd_scan(const char *path, pt_contents *contents, pt_error *err) {
    return pt_bytes_walk(path, walk, contents, err);
}

/* ---- Frames ---- */

/* Returns whether the record's markers are those of `count` reals. */
static bool read_record(pt_bytes *bytes, int marker_bytes, int width, uint64_t count, double *values, int stride) {
    const uint64_t opening = pt_bytes_unsigned(bytes, marker_bytes);
    pt_bytes_reals(bytes, width, count, values, stride);
    return opening == width * count && pt_bytes_unsigned(bytes, marker_bytes) == opening;
}

/* Reads the atoms that a frame stores: all of them in the first, and the free ones in the others. */
static pt_status read_stored(pt_binary_file *file, const pt_contents *contents, int64_t frame, pt_point *positions,
                             pt_box *box, pt_error *err) {
    const pt_dcd_layout *layout = &contents->layout.dcd;
    const uint64_t atoms = contents->atoms - (frame ? layout->fixed_atoms : 0), size = frame_bytes(layout, atoms);
    const uint64_t start = frame ? frame_bytes(layout, contents->atoms) + (frame - 1) * size : 0;
    pt_bytes bytes = pt_binary_file_read(file, layout->frames_start + start, size, err);
    bytes.little_endian = layout->little_endian;
    double cell[6] = {0};
    bool sound = !layout->has_cell || read_record(&bytes, layout->marker_bytes, 8, 6, cell, 1);
    for (int k = 0; k < 3; k++) sound &= read_record(&bytes, layout->marker_bytes, 4, atoms, *positions + k, 3);
    *box = layout->has_cell ? pt_dcd_cell(cell, layout->version) : (pt_box){0};
    if (!sound)
        pt_error_set(err, PT_EDATA,
                     "%s: the lengths in frame %" PRId64 " do not add up; the file is damaged there, or several were "
                     "joined with their headers, so list those as \"trajectories\" or take fewer \"frames\"",
                     file->path, frame);
    return err->status;
}

static pt_status place_free_atoms(pt_binary_file *file, const pt_contents *contents, const pt_point *free_positions,
                                  pt_point *positions, pt_error *err) {
    const pt_dcd_layout *layout = &contents->layout.dcd;
    const uint64_t count = contents->atoms - layout->fixed_atoms;
    pt_bytes list = pt_binary_file_read(file, layout->free_list_start, 4 * count, err);
    list.little_endian = layout->little_endian;
    for (uint64_t i = 0; i < count; i++) {
        const uint64_t atom = pt_bytes_unsigned(&list, 4) - 1;
        if (atom >= (uint64_t)contents->atoms)
            return pt_fail(err, PT_EDATA, "%s: its list of free atoms is damaged; write the file again", file->path);
        memcpy(positions[atom], free_positions[i], sizeof *positions);
    }
    return PT_OK;
}

pt_status pt_dcd_read(pt_binary_file *file, const pt_contents *contents, int64_t frame, pt_frame_buffer *to,
                      pt_error *err) {
    if (frame == 0 || contents->layout.dcd.fixed_atoms == 0)
        return read_stored(file, contents, frame, to->positions, &to->box, err);
    pt_point *free_positions = pt_alloc(contents->atoms, sizeof *free_positions, err);
    if (free_positions && !read_stored(file, contents, 0, to->positions, &to->box, err) &&
        !read_stored(file, contents, frame, free_positions, &to->box, err))
        place_free_atoms(file, contents, (const pt_point *)free_positions, to->positions, err);
    free(free_positions);
    return err->status;
}

/* The molecular file formats. chemfiles decodes the frames; the functions here first find where the whole ones lie,
 * because it counts cut and empty frames too, and read the atoms' labels where it garbles them. */
#pragma once

#include "items/molecules/box.h"
#include "items/molecules/topology.h"
#include "items/tables/lines.h"

/* A frame that has positions. */
typedef struct {
    int64_t number; /* among all the frames of its file */
    int64_t offset; /* in a text file, after decompression */
    double time_ps; /* NaN if the file does not say */
} pt_frame_place;

/* What a trajectory holds. Start it as {0}. */
typedef struct {
    int64_t atoms;
    int64_t frames;            /* whole ones with positions */
    int64_t without_positions; /* frames of velocities or forces alone */
    bool cut;                  /* the file ends inside a frame */

    pt_frame_place *places; /* [frames]; NULL if frame k has the number k and the time start_ps + k × step_ps */
    size_t capacity;
    double start_ps, step_ps; /* a step of 0: no times */
} pt_contents;

struct pt_text_frame;

typedef struct pt_molecular_format {
    const char *name;     /* chemfiles' name too, if it decodes the frames */
    const char *suffixes; /* separated by blanks */

    /* A trajectory has one of these two, and a topology the third. */
    pt_status (*scan)(const char *path, pt_contents *contents, pt_error *err);
    pt_status (*next_frame)(pt_lines *lines, struct pt_text_frame *frame, pt_error *err);
    pt_status (*read_topology)(pt_topology *topology, pt_error *err);

    /* Takes chemfiles' place for a text frame. A coordinate that is no number becomes NaN. */
    void (*decode)(const struct pt_text_frame *frame, pt_point *positions, pt_box *box);

    bool array;         /* plain coordinates, which chemfiles does not read */
    bool can_be_sparse; /* a frame that was never written reads as zeros */
} pt_molecular_format;

/* By the suffix, in any letter case and before any ".gz" or ":/dataset". NULL if there is none of that suffix. */
const pt_molecular_format *pt_molecular_format_of(const char *path);

static inline bool pt_format_has_frames(const pt_molecular_format *format) {
    return format->scan || format->next_frame;
}

/* Refuses a file without a whole frame. On failure too, free the places. */
pt_status pt_contents_scan(const char *path, const pt_molecular_format *format, pt_contents *contents, pt_error *err);
pt_frame_place pt_contents_place(const pt_contents *contents, int64_t frame);

/* For the scanners: adds the file's next frame, which must have as many atoms as the others. */
pt_status pt_contents_add(pt_contents *contents, const char *path, int64_t atoms, int64_t offset, double time_ps,
                          pt_error *err);
pt_status pt_check_atom_count(const char *path, int64_t atoms, pt_error *err);
pt_status pt_fail_to_open(const char *path, pt_error *err); /* from errno */

pt_status pt_dcd_scan(const char *path, pt_contents *contents, pt_error *err);
pt_status pt_xtc_scan(const char *path, pt_contents *contents, pt_error *err);
pt_status pt_trr_scan(const char *path, pt_contents *contents, pt_error *err);
pt_status pt_netcdf_scan(const char *path, pt_contents *contents, pt_error *err);
pt_status pt_tpr_scan(const char *path, pt_contents *contents, pt_error *err);
pt_status pt_coordinate_array_scan(const char *path, pt_contents *contents, pt_error *err);

pt_status pt_pdb_next_frame(pt_lines *lines, struct pt_text_frame *frame, pt_error *err);
pt_status pt_gro_next_frame(pt_lines *lines, struct pt_text_frame *frame, pt_error *err);
pt_status pt_xyz_next_frame(pt_lines *lines, struct pt_text_frame *frame, pt_error *err);
void pt_gro_decode(const struct pt_text_frame *frame, pt_point *positions, pt_box *box);

pt_status pt_pdb_read_topology(pt_topology *topology, pt_error *err);
pt_status pt_gro_read_topology(pt_topology *topology, pt_error *err);
pt_status pt_xyz_read_topology(pt_topology *topology, pt_error *err);
pt_status pt_psf_read_topology(pt_topology *topology, pt_error *err);
pt_status pt_prmtop_read_topology(pt_topology *topology, pt_error *err);
pt_status pt_tpr_read_topology(pt_topology *topology, pt_error *err);

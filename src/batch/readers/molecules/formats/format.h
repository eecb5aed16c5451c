/* The molecular file formats. Each has a scanner, which finds where the whole frames lie. chemfiles decodes those of
 * the formats that it reads correctly. */
#pragma once

#include "batch/readers/molecules/box.h"
#include "batch/readers/molecules/formats/bytes.h"
#include "batch/readers/molecules/formats/netcdf_header.h"
#include "batch/readers/molecules/topology.h"
#include "batch/readers/tables/lines.h"

/* A frame that has positions. */
typedef struct {
    int64_t number; /* among all the frames of its file */
    int64_t offset; /* in bytes, after decompression, if the reader needs it */
    double time_ps; /* NaN if the file does not say */
    uint64_t names; /* a hash of its atoms' names, in a text file */
} pt_frame_place;

/* Where the frames of a DCD file lie, and how they are written. */
typedef struct {
    bool little_endian, has_cell, has_fourth_axis;
    int marker_bytes;
    uint64_t version; /* of CHARMM; 0 for X-PLOR */
    uint64_t fixed_atoms, free_list_start, frames_start;
} pt_dcd_layout;

/* What the topology tells a format that does not say it. Zeros are unknown. */
typedef struct {
    int64_t atoms;
    double box_degrees[3];
} pt_system_outline;

/* What a trajectory holds. Start it as {0}, with `told`. */
typedef struct {
    pt_system_outline told;

    int64_t atoms;
    int64_t frames;            /* whole ones with positions */
    int64_t without_positions; /* frames of velocities or forces alone */
    bool cut;                  /* the file ends inside a frame */

    pt_frame_place *places; /* [frames]; NULL if frame k has the number k and the time start_ps + k × step_ps */
    size_t capacity;
    double start_ps, step_ps; /* a step of 0: no times */
    pt_box *boxes;            /* [frames], for an array that has them; else NULL */

    char doubt[256];   /* a guess to warn of; else empty */
    bool doubts_times; /* it is about them alone */
    union {
        pt_dcd_layout dcd;
        pt_netcdf_header netcdf;
        int64_t xtc_end; /* of the last whole frame */
        struct {
            int real_bytes;
            pt_box box;
        } tpr;
        struct {
            double scale, offset; /* a coordinate is offset + scale × what is stored, in Å */
            char dataset[256];    /* if the scanner chose it; else empty */
        } array;
    } layout;
} pt_contents;

/* Where a frame is read to. */
typedef struct {
    int64_t atoms;       /* how many of the first are wanted */
    pt_point *positions; /* with room for all the file's atoms */
    pt_box box;
} pt_frame_buffer;

typedef pt_status pt_scan_fn(const char *path, pt_contents *contents, pt_error *err);
typedef pt_status pt_frame_read_fn(pt_binary_file *file, const pt_contents *contents, int64_t frame,
                                   pt_frame_buffer *to, pt_error *err);

struct pt_text_frame;
typedef pt_status pt_next_frame_fn(pt_lines *lines, struct pt_text_frame *frame, pt_error *err);

/* Returns NULL, or what is wrong. */
typedef const char *pt_decode_fn(const struct pt_text_frame *frame, pt_point *positions, pt_box *box);

/* Adds a frame's atoms, and may read on in `rest` for their bonds unless that is NULL. */
typedef pt_status pt_label_fn(pt_topology *topology, const struct pt_text_frame *frame, pt_lines *rest, pt_error *err);

typedef pt_status pt_topology_read_fn(pt_topology *topology, pt_error *err);

typedef struct pt_molecular_format {
    const char *name; /* chemfiles' name too, if it decodes the frames */

    /* A binary trajectory. Without `read`, chemfiles reads its frames. */
    pt_scan_fn *scan;
    pt_frame_read_fn *read;

    /* A text trajectory. */
    pt_next_frame_fn *next_frame;
    pt_decode_fn *decode;
    pt_label_fn *label;

    pt_topology_read_fn *read_topology; /* NULL if it does not name its atoms */

    bool unit_assumed;  /* a file need not declare its unit */
    bool count_assumed; /* it does not declare its count of atoms */
    bool array;         /* plain coordinates, which chemfiles does not read */
    bool can_be_sparse; /* a frame that was never written reads as zeros */
} pt_molecular_format;

typedef struct {
    char text[16];
} pt_suffix;

/* What follows a path's last dot, before any ".gz". */
pt_suffix pt_suffix_of(const char *path);

/* Refuses a file with the suffix of a molecular format that is not read, and says how to convert it. */
pt_status pt_check_not_foreign(const char *path, pt_error *err);

static inline bool pt_format_has_frames(const pt_molecular_format *format) {
    return format->scan || format->next_frame;
}

pt_frame_place pt_contents_place(const pt_contents *contents, int64_t frame);

/* For the scanners: adds the file's next frame, which must have as many atoms as the others, and numbers it. */
pt_status pt_contents_add(pt_contents *contents, const char *path, int64_t atoms, pt_frame_place place, pt_error *err);

pt_status pt_fail_in_frame(const char *path, int64_t number, const char *fault, pt_error *err);

/* Maps the file and has `walk` fill the contents. */
pt_status pt_bytes_walk(const char *path, pt_status (*walk)(pt_bytes *, pt_contents *, pt_error *),
                        pt_contents *contents, pt_error *err);

pt_scan_fn pt_dcd_scan, pt_xtc_scan, pt_trr_scan, pt_netcdf_scan, pt_tpr_scan;
pt_scan_fn pt_coordinate_array_scan, pt_h5md_scan, pt_mdtraj_scan;
pt_frame_read_fn pt_dcd_read, pt_xtc_read, pt_netcdf_read, pt_tpr_read;

/* Steps over the positions of an XTC frame, and returns whether their header makes sense. */
bool pt_xtc_skip_positions(pt_bytes *bytes, uint64_t atoms);

pt_next_frame_fn pt_pdb_next_frame, pt_gro_next_frame, pt_xyz_next_frame, pt_mmcif_next_frame, pt_sdf_next_frame;
pt_next_frame_fn pt_mol2_next_frame, pt_amber_restart_next_frame, pt_mdcrd_next_frame, pt_lammps_next_frame;
pt_decode_fn pt_pdb_decode, pt_gro_decode, pt_xyz_decode, pt_listed_decode;
pt_label_fn pt_pdb_label, pt_gro_label, pt_xyz_label, pt_listed_label;

pt_topology_read_fn pt_psf_read_topology, pt_prmtop_read_topology, pt_tpr_read_topology, pt_mdtraj_read_topology;

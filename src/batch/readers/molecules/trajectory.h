/* One trajectory file of any format, and a reader of its frames. */
#pragma once

#include "batch/readers/molecules/box.h"
#include "batch/readers/molecules/formats/format.h"

typedef struct {
    const char *path;
    const pt_molecular_format *format;
    pt_contents contents;
} pt_trajectory;

/* Finds the file's format and its frames. `topology` may be NULL, but some formats need it. On failure too, free the
 * trajectory. */
pt_status pt_trajectory_scan(pt_trajectory *trajectory, const char *path, const pt_topology *topology, pt_error *err);
void pt_trajectory_free(pt_trajectory *trajectory);

typedef struct {
    const pt_point *positions; /* in Å; the reader's next call replaces them */
    pt_box box;
} pt_frame;

/* It serves one thread, and keeps the last trajectory that it read open. Start it as NULL. */
typedef struct pt_frame_reader pt_frame_reader;

/* `index` counts the frames of the contents. Ascending ones are fastest. */
pt_status pt_trajectory_read(const pt_trajectory *trajectory, pt_frame_reader **reader, int64_t index, pt_frame *frame,
                             pt_error *err);

/* The same, but only the positions of the first `atoms` atoms are sure to be read. */
pt_status pt_trajectory_read_start(const pt_trajectory *trajectory, pt_frame_reader **reader, int64_t index,
                                   int64_t atoms, pt_frame *frame, pt_error *err);

/* The atoms as one frame names them, for a format that does. On failure too, free the topology. */
pt_status pt_trajectory_read_names(const pt_trajectory *trajectory, pt_frame_reader **reader, int64_t index,
                                   pt_topology *topology, pt_error *err);

void pt_frame_reader_close(pt_frame_reader **reader);

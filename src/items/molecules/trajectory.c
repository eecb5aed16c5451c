/* One trajectory file of any format, and a reader of its frames. */
#include "items/molecules/trajectory.h"

#include "base/memory.h"
#include "items/molecules/formats/chemfiles.h"
#include "items/molecules/formats/coordinate_array.h"
#include "items/molecules/formats/text.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

struct pt_frame_reader {
    const pt_trajectory *trajectory;

    pt_point *positions; /* unless chemfiles holds them */

    pt_array_file array;
    pt_array_cursor cursor;

    CHFL_FRAME *frame;
    CHFL_TRAJECTORY *binary;

    pt_lines lines;
    pt_text_frame text;
    pt_box first_box; /* a PDB file may give one box for all its models */
};

pt_status pt_trajectory_scan(pt_trajectory *trajectory, const char *path, pt_error *err) {
    *trajectory = (pt_trajectory){.path = path, .format = pt_molecular_format_of(path)};
    if (trajectory->format && pt_format_has_frames(trajectory->format))
        return pt_contents_scan(path, trajectory->format, &trajectory->contents, err);
    if (trajectory->format)
        return pt_fail(err, PT_EDATA, "%s: a %s file has no frames; give it as the \"topology\" of a trajectory", path,
                       trajectory->format->name);
    return pt_fail(
        err, PT_EDATA,
        "%s: cannot tell its format; a trajectory ends in .dcd, .xtc, .trr, .nc, .pdb, .gro, .xyz, .npy or .h5", path);
}

void pt_trajectory_free(pt_trajectory *trajectory) {
    free(trajectory->contents.places);
    *trajectory = (pt_trajectory){0};
}

static pt_status fail_in_chemfiles(const pt_trajectory *trajectory, int64_t index, pt_error *err) {
    return pt_fail(err, PT_EDATA,
                   "%s: cannot read frame %" PRId64 " (%s); mend the file, or leave that frame out with "
                   "\"frames\"",
                   trajectory->path, pt_contents_place(&trajectory->contents, index).number, chfl_last_error());
}

static pt_status fail_as_changed(const pt_trajectory *trajectory, pt_error *err) {
    return pt_fail(err, PT_EDATA, "%s: the file changed while it was read; run the job again", trajectory->path);
}

static pt_box box_of(CHFL_FRAME *frame) {
    CHFL_CELL *cell = chfl_cell_from_frame(frame);
    chfl_vector3d columns[3] = {0};
    chfl_cell_matrix(cell, columns);
    chfl_free(cell);
    pt_point vectors[3];
    for (int i = 0; i < 3; i++)
        for (int k = 0; k < 3; k++) vectors[i][k] = columns[k][i];
    return pt_box_from_vectors(vectors[0], vectors[1], vectors[2]);
}

static pt_status decode(pt_frame_reader *reader, CHFL_TRAJECTORY *source, int64_t step, int64_t index, pt_frame *frame,
                        pt_error *err) {
    chfl_vector3d *positions;
    uint64_t atoms;
    if (!source || chfl_trajectory_read_step(source, step, reader->frame) ||
        chfl_frame_positions(reader->frame, &positions, &atoms))
        return fail_in_chemfiles(reader->trajectory, index, err);
    if ((int64_t)atoms != reader->trajectory->contents.atoms) return fail_as_changed(reader->trajectory, err);
    *frame = (pt_frame){.positions = (const pt_point *)positions, .box = box_of(reader->frame)};
    return PT_OK;
}

static pt_status read_text(pt_frame_reader *reader, int64_t index, pt_frame *frame, pt_error *err) {
    const pt_trajectory *trajectory = reader->trajectory;
    const int64_t offset = pt_contents_place(&trajectory->contents, index).offset;
    if (pt_text_frame_read(&reader->lines, trajectory->format, offset, &reader->text, err)) return err->status;
    if (reader->text.cut || reader->text.atoms != trajectory->contents.atoms) return fail_as_changed(trajectory, err);
    if (trajectory->format->decode) {
        trajectory->format->decode(&reader->text, reader->positions, &frame->box);
        frame->positions = (const pt_point *)reader->positions;
        return PT_OK;
    }
    CHFL_TRAJECTORY *source =
        chfl_trajectory_memory_reader(reader->text.text, reader->text.bytes, trajectory->format->name);
    if (!decode(reader, source, 0, index, frame, err) && !frame->box.periodic) frame->box = reader->first_box;
    chfl_trajectory_close(source);
    return err->status;
}

/* With a topology of its own, chemfiles does not take a global lock for every atom of every frame. */
static void open_binary(pt_frame_reader *reader) {
    reader->binary = chfl_trajectory_with_format(reader->trajectory->path, 'r', reader->trajectory->format->name);
    if (!reader->binary) return;
    CHFL_TOPOLOGY *blank = chfl_topology();
    chfl_topology_resize(blank, reader->trajectory->contents.atoms);
    chfl_trajectory_set_topology(reader->binary, blank);
    chfl_free(blank);
}

static pt_status read_binary(pt_frame_reader *reader, int64_t index, pt_frame *frame, pt_error *err) {
    const pt_trajectory *trajectory = reader->trajectory;
    if (!reader->binary) open_binary(reader);
    decode(reader, reader->binary, pt_contents_place(&trajectory->contents, index).number, index, frame, err);
    /* chemfiles cannot read the frame of a TPR file twice. */
    if (trajectory->contents.frames == 1) chfl_trajectory_close(reader->binary), reader->binary = NULL;
    return err->status;
}

static pt_status read_array(pt_frame_reader *reader, int64_t index, pt_frame *frame, pt_error *err) {
    double *values = *reader->positions;
    if (pt_array_file_read(&reader->array, &reader->cursor, index, 1, values, err)) return err->status;
    const double scale = pt_coordinate_array_angstroms(&reader->array);
    if (scale != 1)
        for (int64_t i = 0; i < reader->array.row_elements; i++) values[i] *= scale;
    *frame = (pt_frame){.positions = (const pt_point *)reader->positions};
    return PT_OK;
}

static pt_status open_array(pt_frame_reader *reader, pt_error *err) {
    const pt_trajectory *trajectory = reader->trajectory;
    if (pt_coordinate_array_open(&reader->array, trajectory->path, err)) return err->status;
    if (reader->array.shape[0] < trajectory->contents.frames || reader->array.shape[1] != trajectory->contents.atoms)
        return fail_as_changed(trajectory, err);
    return PT_OK;
}

static pt_status open_reader(pt_frame_reader *reader, const pt_trajectory *trajectory, pt_error *err) {
    reader->trajectory = trajectory;
    if (trajectory->format->array || trajectory->format->decode) {
        reader->positions = pt_alloc_buffer(trajectory->contents.atoms * sizeof(pt_point), err);
        if (!reader->positions) return PT_ENOMEM;
    }
    if (trajectory->format->array) return open_array(reader, err);
    pt_chemfiles_silence();
    reader->frame = chfl_frame();
    if (!trajectory->format->next_frame || pt_lines_open(&reader->lines, trajectory->path, false, err))
        return err->status;
    pt_frame first = {0};
    if (!read_text(reader, 0, &first, &(pt_error){0})) reader->first_box = first.box;
    return PT_OK;
}

pt_status pt_trajectory_read(const pt_trajectory *trajectory, pt_frame_reader **reader, int64_t index, pt_frame *frame,
                             pt_error *err) {
    if (!*reader || (*reader)->trajectory != trajectory) {
        pt_frame_reader_close(reader);
        *reader = pt_alloc(1, sizeof **reader, err);
        if (!*reader) return PT_ENOMEM;
        if (open_reader(*reader, trajectory, err)) {
            pt_frame_reader_close(reader);
            return err->status;
        }
    }
    if (trajectory->format->array) return read_array(*reader, index, frame, err);
    return (trajectory->format->next_frame ? read_text : read_binary)(*reader, index, frame, err);
}

void pt_frame_reader_close(pt_frame_reader **reader) {
    pt_frame_reader *open = *reader;
    if (!open) return;
    pt_array_cursor_close(&open->cursor);
    pt_array_file_close(&open->array);
    free(open->positions);
    chfl_free(open->frame);
    chfl_trajectory_close(open->binary);
    pt_lines_close(&open->lines);
    free(open->text.text);
    free(open);
    *reader = NULL;
}

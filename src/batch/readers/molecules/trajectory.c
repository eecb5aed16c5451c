/* One trajectory file of any format, and a reader of its frames. */
#include "batch/readers/molecules/trajectory.h"

#include "batch/readers/molecules/formats/bytes.h"
#include "batch/readers/molecules/formats/chemfiles.h"
#include "batch/readers/molecules/formats/coordinate_array.h"
#include "batch/readers/molecules/formats/known.h"
#include "batch/readers/molecules/formats/text.h"
#include "batch/readers/molecules/formats/units.h"
#include "core/base/memory.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

/* A format uses one group of these. */
struct pt_frame_reader {
    const pt_trajectory *trajectory;
    pt_point *positions; /* unless chemfiles holds them */

    pt_array_file array;
    pt_array_cursor cursor;

    pt_binary_file file;

    CHFL_FRAME *frame;
    CHFL_TRAJECTORY *source;

    pt_lines lines;
    pt_text_frame text;
    pt_box first_box; /* a PDB file may give one box for all its models */
};

pt_status pt_trajectory_scan(pt_trajectory *trajectory, const char *path, const pt_topology *topology, pt_error *err) {
    *trajectory = (pt_trajectory){.path = path, .format = pt_molecular_format_of(path)};
    if (topology) {
        trajectory->contents.told.atoms = topology->count;
        memcpy(trajectory->contents.told.box_degrees, topology->box_degrees, sizeof topology->box_degrees);
    }
    if (trajectory->format && pt_format_has_frames(trajectory->format))
        return pt_contents_scan(path, trajectory->format, &trajectory->contents, err);
    if (trajectory->format)
        return pt_fail(err, PT_EDATA, "%s: a %s file has no frames; give it as the \"topology\" of a trajectory", path,
                       trajectory->format->name);
    if (pt_check_not_foreign(path, err)) return err->status;
    return pt_fail(err, PT_EDATA,
                   "%s: cannot tell its format; a trajectory ends in .dcd, .xtc, .trr, .nc, .mdcrd, .rst7, .pdb, .cif, "
                   ".gro, .sdf, .mol2, .xyz, .lammpstrj, .npy, .h5 or .h5md",
                   path);
}

void pt_trajectory_free(pt_trajectory *trajectory) {
    free(trajectory->contents.places);
    free(trajectory->contents.boxes);
    *trajectory = (pt_trajectory){0};
}

static pt_status fail_in_frame(const pt_trajectory *trajectory, int64_t index, const char *fault, pt_error *err) {
    return pt_fail_in_frame(trajectory->path, pt_contents_place(&trajectory->contents, index).number, fault, err);
}

/* ---- Text ---- */

static pt_status fetch_text(pt_frame_reader *reader, int64_t index, pt_error *err) {
    const pt_trajectory *trajectory = reader->trajectory;
    const pt_frame_place place = pt_contents_place(&trajectory->contents, index);
    const pt_text_frame *text = &reader->text;
    if (pt_text_frame_read(&reader->lines, trajectory->format, place.offset, &reader->text, err)) return err->status;
    if (text->cut || text->atoms != trajectory->contents.atoms || text->names != place.names)
        return pt_fail_as_changed(trajectory->path, err);
    return PT_OK;
}

static pt_status read_text(pt_frame_reader *reader, int64_t index, pt_box *box, pt_error *err) {
    if (fetch_text(reader, index, err)) return err->status;
    const char *fault = reader->trajectory->format->decode(&reader->text, reader->positions, box);
    if (fault) return fail_in_frame(reader->trajectory, index, fault, err);
    if (!box->periodic && reader->text.shares_box) *box = reader->first_box;
    return PT_OK;
}

static pt_status open_text(pt_frame_reader *reader, pt_error *err) {
    if (pt_lines_open(&reader->lines, reader->trajectory->path, false, err)) return err->status;
    reader->text.told = reader->trajectory->contents.told;
    pt_box box = {0};
    if (!read_text(reader, 0, &box, &(pt_error){0})) reader->first_box = box;
    return PT_OK;
}

/* ---- Binary formats that chemfiles reads ---- */

/* With a topology of its own, chemfiles does not take a global lock for every atom of every frame. */
static void open_in_chemfiles(pt_frame_reader *reader) {
    pt_chemfiles_silence();
    if (!reader->frame) reader->frame = chfl_frame();
    reader->source = chfl_trajectory_with_format(reader->trajectory->path, 'r', reader->trajectory->format->name);
    if (!reader->source) return;
    CHFL_TOPOLOGY *blank = chfl_topology();
    chfl_topology_resize(blank, reader->trajectory->contents.atoms);
    chfl_trajectory_set_topology(reader->source, blank);
    chfl_free(blank);
}

static pt_status read_with_chemfiles(pt_frame_reader *reader, int64_t index, pt_frame *frame, pt_error *err) {
    const pt_trajectory *trajectory = reader->trajectory;
    const int64_t step = pt_contents_place(&trajectory->contents, index).number;
    if (!reader->source) open_in_chemfiles(reader);
    chfl_vector3d *positions;
    uint64_t atoms;
    if (!reader->source || chfl_trajectory_read_step(reader->source, step, reader->frame) ||
        chfl_frame_positions(reader->frame, &positions, &atoms))
        return fail_in_frame(trajectory, index, chfl_last_error(), err);
    if ((int64_t)atoms != trajectory->contents.atoms) return pt_fail_as_changed(trajectory->path, err);
    *frame = (pt_frame){.positions = (const pt_point *)positions, .box = pt_chemfiles_box(reader->frame)};
    return PT_OK;
}

/* ---- Arrays ---- */

static pt_status read_array(pt_frame_reader *reader, int64_t index, pt_box *box, pt_error *err) {
    const pt_contents *contents = &reader->trajectory->contents;
    if (pt_array_file_read(&reader->array, &reader->cursor, index, 1, *reader->positions, err)) return err->status;
    pt_rescale(*reader->positions, 3 * contents->atoms, contents->layout.array.scale, contents->layout.array.offset);
    if (contents->boxes) *box = contents->boxes[index];
    return PT_OK;
}

static pt_status open_array(pt_frame_reader *reader, pt_error *err) {
    const pt_trajectory *trajectory = reader->trajectory;
    const char *path = trajectory->path, *chosen = trajectory->contents.layout.array.dataset;
    char *source = *chosen ? pt_format(err, "%s:%s", pt_shard_from_text(strdupa(path)).file, chosen) : NULL;
    if (!err->status) pt_coordinate_array_open(&reader->array, source ? source : path, err);
    free(source);
    if (err->status) return err->status;
    if (reader->array.shape[0] < trajectory->contents.frames || reader->array.shape[1] != trajectory->contents.atoms)
        return pt_fail_as_changed(trajectory->path, err);
    return PT_OK;
}

/* ---- Any format ---- */

static pt_status open_reader(pt_frame_reader *reader, const pt_trajectory *trajectory, pt_error *err) {
    const pt_molecular_format *format = trajectory->format;
    reader->trajectory = trajectory;
    if (!format->array && !format->decode && !format->read) return PT_OK;
    reader->positions = pt_alloc_buffer(trajectory->contents.atoms * sizeof(pt_point), err);
    if (!reader->positions) return PT_ENOMEM;
    if (format->read) return pt_binary_file_open(&reader->file, trajectory->path, err);
    return format->array ? open_array(reader, err) : open_text(reader, err);
}

static pt_status turn_to(const pt_trajectory *trajectory, pt_frame_reader **reader, pt_error *err) {
    if (*reader && (*reader)->trajectory == trajectory) return PT_OK;
    pt_frame_reader_close(reader);
    *reader = pt_alloc(1, sizeof **reader, err);
    if (!*reader) return PT_ENOMEM;
    const pt_status status = open_reader(*reader, trajectory, err);
    if (status) pt_frame_reader_close(reader);
    return status;
}

pt_status pt_trajectory_read(const pt_trajectory *trajectory, pt_frame_reader **reader, int64_t index, pt_frame *frame,
                             pt_error *err) {
    return pt_trajectory_read_start(trajectory, reader, index, trajectory->contents.atoms, frame, err);
}

pt_status pt_trajectory_read_start(const pt_trajectory *trajectory, pt_frame_reader **reader, int64_t index,
                                   int64_t atoms, pt_frame *frame, pt_error *err) {
    if (turn_to(trajectory, reader, err)) return err->status;
    pt_frame_reader *open = *reader;
    const pt_molecular_format *format = trajectory->format;
    *frame = (pt_frame){.positions = (const pt_point *)open->positions};
    if (format->array) return read_array(open, index, &frame->box, err);
    if (format->decode) return read_text(open, index, &frame->box, err);
    if (!format->read) return read_with_chemfiles(open, index, frame, err);
    pt_frame_buffer to = {.atoms = atoms, .positions = open->positions};
    format->read(&open->file, &trajectory->contents, index, &to, err);
    frame->box = to.box;
    return err->status;
}

pt_status pt_trajectory_read_names(const pt_trajectory *trajectory, pt_frame_reader **reader, int64_t index,
                                   pt_topology *topology, pt_error *err) {
    if (!trajectory->format->label) return pt_topology_read(trajectory->path, topology, err);
    *topology = (pt_topology){.path = trajectory->path, .has_residues = true};
    if (turn_to(trajectory, reader, err) || fetch_text(*reader, index, err) ||
        trajectory->format->label(topology, &(*reader)->text, NULL, err))
        return err->status;
    pt_topology_complete(topology);
    return PT_OK;
}

void pt_frame_reader_close(pt_frame_reader **reader) {
    pt_frame_reader *open = *reader;
    if (!open) return;
    free(open->positions);
    pt_array_cursor_close(&open->cursor);
    pt_array_file_close(&open->array);
    pt_binary_file_close(&open->file);
    chfl_free(open->frame);
    chfl_trajectory_close(open->source);
    pt_lines_close(&open->lines);
    pt_text_frame_free(&open->text);
    free(open);
    *reader = NULL;
}

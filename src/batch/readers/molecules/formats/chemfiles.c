/* What the users of chemfiles share. */
#include "batch/readers/molecules/formats/chemfiles.h"

#include <math.h>
#include <threads.h>

static void ignore(const char *message) { (void)message; }
static void install(void) { chfl_set_warning_callback(ignore); }

void pt_chemfiles_silence(void) {
    static once_flag once = ONCE_FLAG_INIT;
    call_once(&once, install);
}

double pt_chemfiles_element_mass(const char *symbol) {
    pt_chemfiles_silence();
    CHFL_ATOM *atom = chfl_atom(symbol);
    double mass = 0;
    chfl_atom_mass(atom, &mass);
    chfl_free(atom);
    return mass > 0 ? mass : NAN;
}

CHFL_FRAME *pt_chemfiles_parse(const char *text, size_t bytes, const char *format, int64_t count,
                               pt_point **positions) {
    pt_chemfiles_silence();
    CHFL_FRAME *frame = chfl_frame();
    CHFL_TRAJECTORY *source = chfl_trajectory_memory_reader(text, bytes, format);
    uint64_t found = 0;
    if (source && !chfl_trajectory_read_step(source, 0, frame)) chfl_frame_positions(frame, positions, &found);
    chfl_trajectory_close(source);
    if ((int64_t)found == count) return frame;
    chfl_free(frame);
    return NULL;
}

/* Frees the cell, which may be NULL. */
static pt_box take_box(CHFL_CELL *cell) {
    chfl_vector3d columns[3] = {0};
    if (cell) chfl_cell_matrix(cell, columns);
    chfl_free(cell);
    pt_point vectors[3];
    for (int i = 0; i < 3; i++)
        for (int k = 0; k < 3; k++) vectors[i][k] = columns[k][i];
    return pt_box_from_vectors(vectors[0], vectors[1], vectors[2]);
}

pt_box pt_chemfiles_box(CHFL_FRAME *frame) { return take_box(chfl_cell_from_frame(frame)); }

pt_box pt_box_from_angles(const double lengths[3], const double degrees[3]) {
    pt_chemfiles_silence();
    return take_box(chfl_cell(lengths, degrees));
}

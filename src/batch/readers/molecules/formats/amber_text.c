/* Amber's coordinates as text: restart files, and mdcrd trajectories. Both have numbers in fixed columns, and start a
 * new line for each frame and each box. */
#include "batch/readers/molecules/formats/chemfiles.h"
#include "batch/readers/molecules/formats/listed.h"
#include "core/base/sizes.h"

#include <math.h>
#include <string.h>

typedef struct {
    int width, per_line;
    const char *advice;
} number_columns;

static const number_columns restart_columns = {12, 6, "check the count of atoms in line 2"};
static const number_columns mdcrd_columns = {8, 10, "give the topology of exactly the atoms that were saved"};

enum { LONGEST_LINE = 10, CELL_NUMBERS = 6, LEAST_ATOMS_FOR_BOX = 3 /* the line of fewer looks like a box */ };

/* Returns how many the line has, or −1 if they do not fill their columns. One that overflows, as stars, is NaN. */
static int read_numbers(const pt_line *line, number_columns columns, double values[LONGEST_LINE]) {
    const pt_span text = pt_span_of(line);
    const size_t length = text.length ? text.text + text.length - line->text : 0;
    const int64_t count = (int64_t)length / columns.width;
    if (length % columns.width != 0 || count > columns.per_line) return -1;
    for (int i = 0; i < count; i++) {
        const pt_span field = pt_span_columns((pt_span){line->text, length}, i * columns.width, columns.width);
        if (field.length > 0 && *field.text == '*')
            values[i] = NAN;
        else if (!pt_span_real(field, &values[i]))
            return -1;
    }
    return (int)count;
}

static pt_status read_positions(pt_lines *lines, number_columns columns, int64_t atoms, pt_text_frame *frame,
                                pt_error *err) {
    pt_line line;
    for (int64_t done = 0; done < 3 * atoms && pt_next_in_frame(lines, &line, frame, err);) {
        double values[LONGEST_LINE];
        const int count = read_numbers(&line, columns, values);
        const int64_t expected = pt_min(columns.per_line, 3 * atoms - done);
        frame->cut = count < expected && pt_line_is_unfinished(lines, &line);
        if (count != expected && !frame->cut)
            return pt_fail(err, PT_EDATA,
                           "%s: for %lld atoms, line %lld should have %lld numbers of %d columns each; %s", lines->path,
                           (long long)atoms, (long long)line.position.number, (long long)expected, columns.width,
                           columns.advice);
        for (int i = 0; i < count; i++, done++) {
            if (done % 3 == 0 && !pt_listed_add(frame, lines->path, err)) return err->status;
            frame->listed[done / 3].position[done % 3] = values[i];
        }
    }
    return err->status;
}

/* Without its own angles, a box takes the topology's. There is none if those are unknown too. */
static bool read_box(const pt_line *line, number_columns columns, pt_text_frame *frame) {
    double cell[LONGEST_LINE];
    int count = read_numbers(line, columns, cell);
    pt_span rest = pt_span_of(line);
    if (count < 0 && pt_span_reals(&rest, 3, cell) && rest.length == 0) count = 3; /* MDTraj adds blanks */
    if (count != 3 && count != CELL_NUMBERS) return false;
    const double *degrees = count == CELL_NUMBERS ? cell + 3 : frame->told.box_degrees;
    if (degrees[0] > 0) frame->box = pt_box_from_angles(cell, degrees);
    return true;
}

/* The positions may be followed by as many velocities, and then by a box. */
pt_status pt_amber_restart_next_frame(pt_lines *lines, pt_text_frame *frame, pt_error *err) {
    pt_text_frame_clear(frame);
    pt_line line;
    if (!pt_lines_next(lines, &line, err) || !pt_next_in_frame(lines, &line, frame, err)) return err->status;
    pt_span rest = pt_span_of(&line);
    int64_t atoms;
    if (!pt_span_integer(pt_span_word(&rest), &atoms) || atoms < 1)
        return pt_fail_at_line(lines, &line, "the count of atoms", frame, err);
    if (!pt_span_reals(&rest, 1, &frame->time_ps)) frame->time_ps = NAN;
    PT_TRY(pt_check_atom_count(lines->path, atoms, err));
    PT_TRY(read_positions(lines, restart_columns, atoms, frame, err));
    const int64_t velocity_lines = pt_ceil_div(3 * atoms, restart_columns.per_line);
    int64_t more = 0;
    while (pt_next_with_text(lines, &line, err)) {
        frame->box = (pt_box){0};
        more++;
        if (more == velocity_lines + 1 || (more == 1 && atoms >= LEAST_ATOMS_FOR_BOX))
            read_box(&line, restart_columns, frame);
    }
    if (more <= 1 || more == velocity_lines || more == velocity_lines + 1) return err->status;
    return pt_fail(err, PT_EDATA,
                   "%s: the %lld lines after the positions are not velocities and a box; the file is cut "
                   "short, or has several frames, which need a file each",
                   lines->path, (long long)more);
}

pt_status pt_mdcrd_next_frame(pt_lines *lines, pt_text_frame *frame, pt_error *err) {
    pt_text_frame_clear(frame);
    const int64_t atoms = frame->told.atoms;
    if (atoms < LEAST_ATOMS_FOR_BOX)
        return pt_fail(err, PT_EDATA,
                       "%s is an Amber trajectory in text, which does not say how many atoms it has; it is read in a "
                       "job with a \"topology\" of three or more",
                       lines->path);
    pt_line line;
    if (lines->next.offset == 0 && !pt_lines_next(lines, &line, err)) return err->status; /* the title */
    if (!pt_next_with_text(lines, &line, err)) return err->status;
    if (!strstr(line.text, "REMD") && !strstr(line.text, "RXSGLD")) pt_lines_put_back(lines, &line);
    PT_TRY(read_positions(lines, mdcrd_columns, atoms, frame, err));
    if (!pt_next_with_text(lines, &line, err) || read_box(&line, mdcrd_columns, frame)) return err->status;
    pt_lines_put_back(lines, &line);
    return PT_OK;
}

/* Cutting a text trajectory into frames, and reading the columns and words of its lines. */
#pragma once

#include "batch/readers/molecules/formats/atom_ids.h"
#include "batch/readers/molecules/formats/format.h"

typedef struct {
    int64_t id; /* the file's number for it */
    pt_point position;
    pt_atom atom;
} pt_listed_atom;

/* What the start of a file declares for all its frames. */
typedef struct {
    int columns, places[16]; /* of mmCIF's table, and where those that are read lie in it, from 1 */
    pt_box box;
    double unit_angstrom, unit_ps;
} pt_text_heading;

/* One frame, as the lines that its decoder is to see or as a list of atoms. Start it as {0}, with `told`, and read the
 * file's first frame into it before any other. */
typedef struct pt_text_frame {
    char *text; /* each line ends in LF, and a zero byte follows the last */
    size_t bytes, capacity;
    int64_t atoms; /* 0 after the file's last frame */
    double time_ps;
    bool cut;             /* the file ends inside it */
    bool open_ended;      /* only the end of the file ends it, so it is cut if it has too few atoms */
    bool shares_box;      /* if it has no box, that of the first frame holds */
    bool from_experiment; /* so its box is a crystal's cell */
    uint64_t names;       /* a hash of its atoms' and residues' names */

    pt_atom_ids ids;
    bool keeps_ids;    /* every frame must have the same ones */
    const char *doubt; /* a guess to warn of, or NULL */

    pt_listed_atom *listed;
    size_t listed_capacity;
    pt_topology graph; /* no atoms, but the list's bonds and its flags */
    pt_box box;

    pt_system_outline told;
    pt_text_heading heading;

    /* Only XYZ has these. */
    double unit_angstrom;
    bool open_axes[3], lacks_position;
} pt_text_frame;

pt_status pt_text_scan(const char *path, const pt_molecular_format *format, pt_contents *contents, pt_error *err);
pt_status pt_text_read_topology(const pt_molecular_format *format, pt_topology *topology, pt_error *err);

/* Reads the frame that starts at `offset`. */
pt_status pt_text_frame_read(pt_lines *lines, const pt_molecular_format *format, int64_t offset, pt_text_frame *frame,
                             pt_error *err);

void pt_text_frame_clear(pt_text_frame *frame);
void pt_text_frame_free(pt_text_frame *frame);
pt_status pt_text_frame_add(pt_text_frame *frame, const char *line, size_t length, pt_error *err);

/* Whether the line that was just read is the file's last and has no line end. */
bool pt_line_is_unfinished(const pt_lines *lines, const pt_line *line);

/* The time that GROMACS puts in a title, as "t= 12.5", which a unit may follow; else NaN. */
double pt_title_time_ps(const char *title);

/* A stretch of a line. */
typedef struct {
    const char *text;
    size_t length;
} pt_span;

/* Adds a word and a blank to the frame's unfinished last line. */
pt_status pt_text_frame_add_word(pt_text_frame *frame, pt_span word, pt_error *err);
void pt_text_frame_hash_names(pt_text_frame *frame, pt_span names);

/* A line without the blanks around it. */
pt_span pt_span_of(const pt_line *line);

/* The line that starts at `text`, without its line end. */
pt_span pt_span_line(const char *text);

/* Up to `width` characters from `column` on, counted from 0, without the blanks around them. */
pt_span pt_span_columns(pt_span line, size_t column, size_t width);

/* Takes the next word off the front of `rest`. It is empty if there is none. */
pt_span pt_span_word(pt_span *rest);

/* Whether all of the span is one such number. */
bool pt_span_integer(pt_span span, int64_t *value);
bool pt_span_real(pt_span span, double *value);

#define PT_LABEL_FROM(label, span) pt_span_copy(span, label, sizeof(label))
static inline void pt_span_copy(pt_span span, char *label, size_t bytes) {
    pt_label_set(label, bytes, span.text, span.length);
}

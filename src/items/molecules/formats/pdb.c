/* PDB files: their models, with one location an atom, and their atoms' labels. chemfiles keeps every alternate
 * location, drops a last model that has no END, and cuts residue names such as TIP3 to three letters. */
#include "base/memory.h"
#include "items/molecules/formats/text.h"

#include <ctype.h>
#include <search.h>
#include <stdlib.h>
#include <string.h>

/* Columns of an ATOM record, from 0. */
enum { SERIAL = 6, NAME = 12, LOCATION = 16, RESIDUE = 17, CHAIN = 21, NUMBER = 22, INSERTION = 26 };
enum { POSITION_END = 54, SEGMENT = 72, ELEMENT = 76 };

static bool starts(const char *line, const char *record) { return !strncmp(line, record, strlen(record)); }

/* A serial number of six digits runs into the record's name. */
static bool is_atom(const char *line) {
    return starts(line, "HETATM") || (starts(line, "ATOM") && (line[4] == ' ' || isdigit((unsigned char)line[4])));
}

/* ---- Alternate locations ---- */

static int compare_residues(const void *a, const void *b) {
    return memcmp((const char *)a + CHAIN, (const char *)b + CHAIN, INSERTION + 1 - CHAIN);
}

static int compare_atoms(const void *a, const void *b) {
    const int order = compare_residues(a, b);
    return order ? order : memcmp((const char *)a + NAME, (const char *)b + NAME, LOCATION - NAME);
}

/* Trees of the first line of each atom and of each residue. */
typedef struct {
    void *atoms, *residues;
} first_lines;

static void keep_line(void *line) { (void)line; }

/* A later location of the same atom, or an atom of another kind of residue in the same place. */
static bool is_alternate(const first_lines *firsts, const char *line) {
    if (line[LOCATION] == ' ') return false;
    char *const *atom = tfind(line, &firsts->atoms, compare_atoms);
    char *const *residue = tfind(line, &firsts->residues, compare_residues);
    if (atom) return (*atom)[LOCATION] != line[LOCATION];
    return residue && (*residue)[LOCATION] != ' ' && (*residue)[LOCATION] != line[LOCATION] &&
           memcmp(*residue + RESIDUE, line + RESIDUE, CHAIN - RESIDUE) != 0;
}

static pt_status drop_alternates(pt_text_frame *frame, pt_error *err) {
    first_lines firsts = {0};
    char *kept = frame->text;
    for (const char *line = frame->text, *next; *line && !err->status; line = next) {
        next = strchr(line, '\n') + 1;
        if (is_atom(line) && is_alternate(&firsts, line)) {
            frame->atoms--;
            continue;
        }
        memmove(kept, line, next - line);
        if (is_atom(kept) &&
            !(tsearch(kept, &firsts.atoms, compare_atoms) && tsearch(kept, &firsts.residues, compare_residues)))
            pt_error_set(err, PT_ENOMEM, "out of memory sorting out a PDB file's alternate locations");
        kept += next - line;
    }
    *kept = '\0';
    frame->bytes = kept - frame->text;
    tdestroy(firsts.atoms, keep_line);
    tdestroy(firsts.residues, keep_line);
    return err->status;
}

/* ---- Models ---- */

/* Writers that have no box leave zeros, on which chemfiles fails. */
static bool is_box(const pt_line *line) {
    double angle;
    return starts(line->text, "CRYST1") && line->length >= POSITION_END &&
           pt_span_real(pt_span_columns((pt_span){line->text, line->length}, 33, 7), &angle) && angle > 0;
}

/* An atom's line that an editor has indented or given other blanks. Skipping it would lose the atom. */
static bool is_displaced_atom(const pt_line *line) {
    const char *text = line->text + strspn(line->text, " \t");
    return line->length >= POSITION_END && (starts(text, "ATOM") || starts(text, "HETATM"));
}

static pt_status add_atom(const pt_lines *lines, const pt_line *line, pt_text_frame *frame, pt_error *err) {
    if (line->length >= POSITION_END) {
        if (line->text[0] == 'A') memset(line->text + 4, ' ', 2);
        frame->atoms++;
        return pt_text_frame_add(frame, line->text, line->length, err);
    }
    frame->cut = pt_line_is_unfinished(lines, line);
    if (frame->cut) return PT_OK;
    return pt_fail(err, PT_EDATA, "%s: line %lld is too short for an atom, whose position fills columns 31 to 54",
                   lines->path, (long long)line->position.number);
}

pt_status pt_pdb_next_frame(pt_lines *lines, pt_text_frame *frame, pt_error *err) {
    const bool first = lines->next.offset == 0;
    bool opened = false, closed = false, has_alternates = false;
    pt_text_frame_clear(frame);
    for (pt_line line; !closed && !err->status && pt_lines_next(lines, &line, err);) {
        if (is_atom(line.text)) {
            add_atom(lines, &line, frame, err);
            has_alternates |= line.length > LOCATION && line.text[LOCATION] != ' ';
        } else if (is_displaced_atom(&line)) {
            pt_error_set(err, PT_EDATA,
                         "%s: line %lld is an atom out of its columns; it must start with ATOM or HETATM, and be "
                         "spaced with plain blanks",
                         lines->path, (long long)line.position.number);
        } else if (starts(line.text, "END") || starts(line.text, "MODEL")) {
            closed = frame->atoms > 0;
            opened = line.text[0] == 'M';
        } else if (starts(line.text, "TITLE") && frame->atoms == 0) {
            frame->time_ps = pt_title_time_ps(line.text);
        } else if (frame->bytes == 0 && is_box(&line)) {
            pt_text_frame_add(frame, line.text, POSITION_END, err);
        } else if (starts(line.text, "CONECT") || starts(line.text, "TER")) {
            /* Kept for the topology, but as remarks: chemfiles fails on serial numbers that it cannot follow. */
            if (!pt_text_frame_add(frame, "REMARK ", 7, err)) frame->bytes--;
            pt_text_frame_add(frame, line.text, line.length, err);
        }
    }
    frame->open_ended = !closed && frame->atoms > 0;
    frame->cut |= first && opened && !closed;
    return has_alternates && !err->status ? drop_alternates(frame, err) : err->status;
}

/* ---- Labels and bonds ---- */

/* Past 9999, numbers go on in base 36 from A000 (hybrid-36). */
static int64_t number_at(pt_span line, size_t column, size_t width) {
    char text[8];
    PT_LABEL_FROM(text, pt_span_columns(line, column, width));
    if (!isupper((unsigned char)text[0])) return strtol(text, NULL, 10);
    return strtol(text, NULL, 36) - (width == 4 ? 10 * 36 * 36 * 36 - 10000 : 10 * 36 * 36 * 36 * 36 - 100000);
}

static void label_atom(pt_atom *atom, pt_span line) {
    PT_LABEL_FROM(atom->name, pt_span_columns(line, NAME, LOCATION - NAME));
    PT_LABEL_FROM(atom->residue, pt_span_columns(line, RESIDUE, CHAIN - RESIDUE));
    PT_LABEL_FROM(atom->segment, pt_span_columns(line, SEGMENT, ELEMENT - SEGMENT));
    PT_LABEL_FROM(atom->element, pt_span_columns(line, ELEMENT, 2));
    const bool fifth_digit = isdigit((unsigned char)line.text[INSERTION]) && line.text[NUMBER] != ' ';
    atom->residue_number = (int32_t)number_at(line, NUMBER, INSERTION - NUMBER + fifth_digit);
    if (line.text[CHAIN] != ' ') atom->chain = line.text[CHAIN];
    if (line.text[INSERTION] != ' ' && !fifth_digit) atom->insertion = line.text[INSERTION];
}

typedef struct {
    int64_t serial, atom;
} serial_entry;

static int compare_serials(const void *a, const void *b) {
    const int64_t first = ((const serial_entry *)a)->serial, second = ((const serial_entry *)b)->serial;
    return (first > second) - (first < second);
}

static void add_bonds(pt_topology *topology, const serial_entry *serials, pt_span line, pt_error *err) {
    const serial_entry *ends[5] = {0};
    for (size_t i = 0; i < 5 && pt_span_columns(line, SERIAL + 5 * i, 5).length > 0; i++) {
        const serial_entry key = {.serial = number_at(line, SERIAL + 5 * i, 5)};
        ends[i] = bsearch(&key, serials, topology->count, sizeof key, compare_serials);
        if (ends[0] && ends[i]) pt_topology_add_bond(topology, ends[0]->atom, ends[i]->atom, err);
    }
}

/* CONECT records may follow the last model. They are of no use if serial numbers repeat. */
static void read_bonds(pt_topology *topology, serial_entry *serials, const pt_text_frame *frame, pt_lines *lines,
                       pt_error *err) {
    qsort(serials, topology->count, sizeof *serials, compare_serials);
    for (int64_t i = 1; i < topology->count; i++)
        if (serials[i].serial == serials[i - 1].serial) return;
    for (const char *line = frame->text; *line; line = strchr(line, '\n') + 1)
        if (starts(line, "REMARK CONECT")) add_bonds(topology, serials, pt_span_line(line + strlen("REMARK ")), err);
    if (topology->bond_count > 0) return;
    for (pt_line line; !err->status && pt_lines_next(lines, &line, err);)
        if (starts(line.text, "CONECT")) add_bonds(topology, serials, (pt_span){line.text, line.length}, err);
}

static pt_status label(pt_topology *topology, const pt_text_frame *frame, pt_lines *lines, pt_error *err) {
    serial_entry *serials = pt_alloc(frame->atoms, sizeof *serials, err);
    if (!serials) return PT_ENOMEM;
    bool after_end_of_chain = false;
    for (const char *line = frame->text; *line; line = strchr(line, '\n') + 1) {
        after_end_of_chain |= starts(line, "REMARK TER");
        if (!is_atom(line)) continue;
        pt_atom *atom = pt_topology_add_atom(topology, err);
        if (!atom) break;
        label_atom(atom, pt_span_line(line));
        atom->starts_chain = after_end_of_chain;
        after_end_of_chain = false;
        serials[topology->count - 1] = (serial_entry){number_at(pt_span_line(line), SERIAL, 5), topology->count - 1};
    }
    if (!err->status) read_bonds(topology, serials, frame, lines, err);
    free(serials);
    return err->status;
}

pt_status pt_pdb_read_topology(pt_topology *topology, pt_error *err) {
    return pt_text_read_topology(topology, pt_pdb_next_frame, label, err);
}

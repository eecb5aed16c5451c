/* The atoms and bonds of a PSF file, in any of its widths. chemfiles crashes on one that has no bond section, and
 * cannot read one that is gzipped. */
#include "items/molecules/formats/text.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

static pt_status fail_at(const pt_lines *lines, const pt_line *line, const char *expected, pt_error *err) {
    return pt_fail(err, PT_EDATA, "%s: line %lld should give %s; the file is cut short or damaged, so write it again",
                   lines->path, (long long)line->position.number, expected);
}

/* Goes to a line such as "3341 !NATOM", and returns its count; −1 if there is none. */
static int64_t find_section(pt_lines *lines, const char *name, pt_error *err) {
    for (pt_line line; pt_lines_next(lines, &line, err);) {
        const char *mark = strstr(line.text, name);
        int64_t count;
        if (mark && pt_span_integer(pt_span_columns(pt_span_line(line.text), 0, mark - line.text), &count))
            return count;
    }
    return -1;
}

static bool starts_as_number(pt_span word) {
    return word.length > 0 && (isdigit((unsigned char)word.text[0]) || word.text[0] == '-');
}

/* Its words are a serial number, the segment (perhaps blank), the residue's number and name, and the atom's name, type,
 * charge and mass. */
static bool parse_atom(pt_span line, pt_atom *atom) {
    if (!pt_span_integer(pt_span_word(&line), &(int64_t){0})) return false;
    pt_span ahead = line;
    pt_span_word(&ahead);
    if (starts_as_number(pt_span_word(&ahead))) PT_LABEL_FROM(atom->segment, pt_span_word(&line));
    char number[16], *end;
    PT_LABEL_FROM(number, pt_span_word(&line));
    atom->residue_number = (int32_t)strtol(number, &end, 10);
    atom->insertion = *end;
    PT_LABEL_FROM(atom->residue, pt_span_word(&line));
    PT_LABEL_FROM(atom->name, pt_span_word(&line));
    PT_LABEL_FROM(atom->type, pt_span_word(&line));
    return end > number && pt_span_real(pt_span_word(&line), &(double){0}) &&
           pt_span_real(pt_span_word(&line), &atom->mass) && atom->mass >= 0;
}

static pt_status read_atoms(pt_lines *lines, pt_topology *topology, pt_error *err) {
    const int64_t count = find_section(lines, "!NATOM", err);
    while (topology->count < count && !err->status) {
        pt_line line = {.position = lines->next};
        pt_atom *atom = pt_topology_add_atom(topology, err);
        if (atom && !(pt_lines_next(lines, &line, err) && parse_atom(pt_span_line(line.text), atom)))
            fail_at(lines, &line, "an atom's number, segment, residue, name, type, charge and mass", err);
    }
    return err->status;
}

static pt_status read_bonds(pt_lines *lines, pt_topology *topology, pt_error *err) {
    pt_line line = {0};
    pt_span rest = {0};
    for (int64_t left = find_section(lines, "!NBOND", err); left > 0 && !err->status; left--) {
        if (rest.length == 0) {
            line.position = lines->next;
            if (pt_lines_next(lines, &line, err)) rest = pt_span_columns(pt_span_line(line.text), 0, line.length);
        }
        int64_t a, b;
        if (rest.length == 0 || !pt_span_integer(pt_span_word(&rest), &a) || !pt_span_integer(pt_span_word(&rest), &b))
            return fail_at(lines, &line, "pairs of bonded atoms", err);
        pt_topology_add_bond(topology, a - 1, b - 1, err);
    }
    return err->status;
}

pt_status pt_psf_read_topology(pt_topology *topology, pt_error *err) {
    pt_lines lines;
    if (!pt_lines_open(&lines, topology->path, false, err) && !read_atoms(&lines, topology, err))
        read_bonds(&lines, topology, err);
    pt_lines_close(&lines);
    return err->status;
}

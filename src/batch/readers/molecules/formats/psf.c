/* The atoms and bonds of a PSF file, in any of its widths. chemfiles crashes on one that has no bond section, and
 * cannot read one that is gzipped. */
#include "batch/readers/molecules/formats/format.h"
#include "batch/readers/molecules/formats/residue_numbers.h"

#include <ctype.h>
#include <string.h>

static pt_status fail_at(const pt_lines *lines, const pt_line *line, const char *expected, pt_error *err) {
    return pt_fail(err, PT_EDATA, "%s: line %lld should give %s; the file is cut short or damaged, so write it again",
                   lines->path, (long long)line->position.number, expected);
}

/* Goes to a line such as "3341 !NATOM", and returns its count; −1 if there is none. */
static int64_t find_section(pt_lines *lines, const char *name, pt_error *err) {
    for (pt_line line; pt_lines_next(lines, &line, err);) {
        const char *mark = strcasestr(line.text, name);
        int64_t count;
        if (mark && pt_span_integer(pt_span_columns(pt_span_line(line.text), 0, mark - line.text), &count))
            return count;
    }
    return -1;
}

static bool starts_as_number(pt_span word) {
    return word.length > 0 && (isdigit((unsigned char)word.text[0]) || word.text[0] == '-');
}

static bool is_decimal_fraction(pt_span word) {
    return memchr(word.text, '.', word.length) && pt_span_real(word, &(double){0});
}

/* The words of an atom's line. Only the segment may be blank. */
enum { SERIAL, SEGMENT, NUMBER, RESIDUE, NAME, TYPE, CHARGE, MASS, WORDS };

/* Then every later word comes a place early. Names may start with digits and numbers with letters, so the charge and
 * the mass are the surest signs. */
static bool lacks_segment(const pt_span words[WORDS]) {
    if (is_decimal_fraction(words[TYPE])) return true;
    return starts_as_number(words[SEGMENT]) && !starts_as_number(words[NUMBER]) && !is_decimal_fraction(words[MASS]);
}

/* Fills the topology's last atom. */
static bool parse_atom(pt_span line, pt_numbering *numbering, pt_topology *topology) {
    pt_atom *atom = &topology->atoms[topology->count - 1];
    pt_span words[WORDS];
    for (int i = 0; i < WORDS; i++) words[i] = pt_span_word(&line);
    if (lacks_segment(words)) {
        memmove(&words[NUMBER], &words[SEGMENT], (MASS - SEGMENT) * sizeof *words);
        words[SEGMENT].length = 0;
    }
    PT_LABEL_FROM(atom->segment, words[SEGMENT]);
    PT_LABEL_FROM(atom->residue, words[RESIDUE]);
    PT_LABEL_FROM(atom->name, words[NAME]);
    PT_LABEL_FROM(atom->type, words[TYPE]);
    if (!pt_numbering_ends_in_digit(numbering, words[NUMBER], topology))
        atom->insertion = words[NUMBER].text[--words[NUMBER].length];
    pt_number_residue(numbering, words[NUMBER], topology);
    return pt_span_integer(words[SERIAL], &(int64_t){0}) && pt_span_real(words[CHARGE], &(double){0}) &&
           pt_span_real(words[MASS], &atom->mass) && atom->mass >= 0;
}

static pt_status read_atoms(pt_lines *lines, pt_topology *topology, pt_error *err) {
    const int64_t count = find_section(lines, "!NATOM", err);
    pt_numbering numbering = {.width = 4};
    while (topology->count < count && !err->status) {
        pt_line line = {.position = lines->next};
        if (!pt_topology_add_atom(topology, err)) break;
        if (!pt_lines_next(lines, &line, err) || !parse_atom(pt_span_of(&line), &numbering, topology))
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

/* Tripos MOL2 files. Each molecule is a frame. */
#include "batch/readers/molecules/chemistry.h"
#include "batch/readers/molecules/formats/chemfiles.h"
#include "batch/readers/molecules/formats/listed.h"

#include <ctype.h>
#include <string.h>

typedef enum { OTHER, MOLECULE, ATOMS, BONDS, CELL, NO_HEADING } section;

typedef struct {
    int64_t atoms, bonds; /* as declared */
    int64_t bonds_read;
} counts;

static section section_of(const pt_line *line) {
    static const char *const headings[] = {
        [MOLECULE] = "@<TRIPOS>MOLECULE", "@<TRIPOS>ATOM", "@<TRIPOS>BOND", "@<TRIPOS>CRYSIN"};
    pt_span rest = pt_span_of(line);
    if (rest.length == 0 || *rest.text != '@') return NO_HEADING;
    for (section known = MOLECULE; known < NO_HEADING; known++)
        if (pt_span_skip(&rest, headings[known])) return known;
    return OTHER;
}

/* SYBYL's types, such as C.ar and Cl, start with the element, and so do GAFF's, such as ca and cl. Those of protein
 * force fields, such as CA and OS, only seem to. */
static void set_element(pt_atom *atom) {
    const char *type = atom->type;
    size_t length = strcspn(type, ".");
    if (islower((unsigned char)type[0]))
        length = pt_is_one_of(type, "cl br") ? 2 : strchr("chnospfi", type[0]) != NULL;
    else if (length > 2 || (length == 2 && !type[2] && !islower((unsigned char)type[1])))
        length = 0;
    PT_LABEL_SET(atom->element, type, length);
}

/* An amino acid is often named with its number in the structure, as in ALA12. */
static void set_residue(pt_atom *atom, int64_t number, pt_span name) {
    char stem[4];
    int64_t own;
    PT_LABEL_FROM(stem, name);
    const bool numbered = pt_is_amino_acid_name(stem) && pt_span_integer(pt_span_columns(name, 3, name.length), &own);
    PT_LABEL_FROM(atom->residue, numbered ? pt_span_line(stem) : name);
    atom->residue_number = (int32_t)(numbered ? own : number);
}

static bool read_atom(pt_span rest, const char *path, pt_text_frame *frame, pt_error *err) {
    pt_listed_atom *added = pt_listed_add(frame, path, err);
    if (!added || !pt_span_integer(pt_span_word(&rest), &added->id)) return false;
    PT_LABEL_FROM(added->atom.name, pt_span_word(&rest));
    if (!pt_span_reals(&rest, 3, added->position)) return false;
    PT_LABEL_FROM(added->atom.type, pt_span_word(&rest));
    set_element(&added->atom);
    int64_t number;
    if (!pt_span_integer(pt_span_word(&rest), &number)) number = 1;
    set_residue(&added->atom, number, pt_span_word(&rest));
    return added->atom.type[0] && (frame->atoms == 1 || added->id > added[-1].id);
}

static bool read_bond(pt_span rest, pt_text_frame *frame, pt_error *err) {
    pt_span words[3]; /* its number and its atoms */
    for (int i = 0; i < 3; i++) words[i] = pt_span_word(&rest);
    if (pt_span_skip(&rest, "nc")) return true; /* not connected */
    return rest.length > 0 && pt_listed_bond(frame, words[1], words[2], err);
}

static bool read_cell(pt_span rest, pt_text_frame *frame) {
    double cell[6];
    if (!pt_span_reals(&rest, 6, cell)) return false;
    frame->box = pt_box_from_angles(cell, cell + 3);
    return true;
}

/* Returns whether there is another molecule. The line with its name may be blank. */
static bool start_molecule(pt_lines *lines, counts *declared, pt_text_frame *frame, pt_error *err) {
    pt_line line;
    do
        if (!pt_lines_next(lines, &line, err)) return false;
    while (section_of(&line) != MOLECULE);
    for (int i = 0; i < 2; i++)
        if (!pt_next_in_frame(lines, &line, frame, err)) return false;
    pt_span rest = pt_span_of(&line);
    if (!pt_span_integer(pt_span_word(&rest), &declared->atoms) || declared->atoms < 1)
        pt_fail_at_line(lines, &line, "the counts of atoms and bonds, after the molecule's name", frame, err);
    if (!pt_span_integer(pt_span_word(&rest), &declared->bonds)) declared->bonds = 0;
    return !frame->cut && !err->status;
}

/* Returns NULL, or what the line should have given. */
static const char *read_line(section current, pt_span text, const char *path, pt_text_frame *frame, pt_error *err) {
    if (current == ATOMS && !read_atom(text, path, frame, err))
        return "an atom's rising number, name, position and type";
    if (current == BONDS && !read_bond(text, frame, err)) return "a bond's number, atoms and type";
    return current == CELL && !read_cell(text, frame) ? "the cell's lengths and angles" : NULL;
}

pt_status pt_mol2_next_frame(pt_lines *lines, pt_text_frame *frame, pt_error *err) {
    pt_text_frame_clear(frame);
    frame->graph.has_residues = frame->graph.is_ligand_file = true;
    counts count = {0};
    if (!start_molecule(lines, &count, frame, err)) return err->status;
    section current = OTHER;
    pt_line line;
    while (current != MOLECULE && !frame->cut && !err->status && pt_next_with_text(lines, &line, err)) {
        const pt_span text = pt_span_of(&line);
        if (section_of(&line) != NO_HEADING) current = section_of(&line);
        if (*text.text == '@' || *text.text == '#') continue;
        const char *expected = read_line(current, text, lines->path, frame, err);
        if (expected) pt_fail_at_line(lines, &line, expected, frame, err);
        count.bonds_read += current == BONDS;
    }
    const bool incomplete = frame->atoms < count.atoms || count.bonds_read < count.bonds;
    frame->cut |= incomplete && current != MOLECULE;
    if (!frame->cut && (incomplete || frame->atoms > count.atoms))
        return pt_fail(err, PT_EDATA,
                       "%s: the molecule before line %lld declares %lld atoms and %lld bonds, but lists %lld and %lld; "
                       "write the file again",
                       lines->path, (long long)lines->next.number, (long long)count.atoms, (long long)count.bonds,
                       (long long)frame->atoms, (long long)count.bonds_read);
    if (current == MOLECULE) pt_lines_put_back(lines, &line);
    pt_listed_hash_names(frame);
    return err->status;
}

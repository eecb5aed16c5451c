/* Cutting a PDB file into its models, with one location an atom. chemfiles keeps every alternate location, and drops a
 * last model that has no END. */
#include "batch/readers/molecules/formats/pdb.h"

#include "batch/readers/molecules/chemistry.h"
#include "batch/readers/molecules/formats/chemfiles.h"

#include <search.h>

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

/* Whether the line's first word is one of these. A prefix will not do: AutoDock has ENDROOT and ENDBRANCH. */
static bool is_record(const pt_line *line, const char *names) {
    const char *text = line->text + strspn(line->text, " \t");
    size_t length = 0;
    while (isalpha((unsigned char)text[length]) || text[length] == '_') length++;
    char name[16];
    PT_LABEL_SET(name, text, length);
    return pt_is_one_of(name, names);
}

/* An atom's line that an editor has indented or given other blanks or letters. Skipping it would lose the atom. */
static bool is_displaced_atom(const pt_line *line) {
    int points = 0;
    for (const char *at = line->text; (at = strchr(at, '.')); at++) points++;
    return points >= 3 && is_record(line, "ATOM HETATM");
}

/* Some writers indent a name of four characters as they do the shorter ones, so that HD11 and HD12 look like two
 * locations of HD1. A true location has only a part of the occupancy. */
static void unindent_long_name(pt_line *line) {
    char *text = line->text;
    double occupancy = 1;
    if (text[NAME] != ' ' || text[LOCATION - 1] == ' ' || !isdigit((unsigned char)text[LOCATION])) return;
    pt_span_real(pt_span_columns((pt_span){text, line->length}, OCCUPANCY, 6), &occupancy);
    if (occupancy > 0 && occupancy < 1) return;
    memmove(text + NAME, text + NAME + 1, LOCATION - NAME);
    text[LOCATION] = ' ';
}

static pt_status add_atom(const pt_lines *lines, pt_line *line, pt_text_frame *frame, pt_error *err) {
    if (line->length >= POSITION_END) {
        if (line->text[0] == 'A') memset(line->text + 4, ' ', 2);
        unindent_long_name(line);
        pt_text_frame_hash_names(frame, (pt_span){line->text + NAME, CHAIN - NAME});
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
    frame->shares_box = true;
    for (pt_line line; !closed && !err->status && pt_lines_next(lines, &line, err);) {
        if (is_atom(line.text)) {
            add_atom(lines, &line, frame, err);
            has_alternates |= line.length > LOCATION && line.text[LOCATION] != ' ';
        } else if (is_displaced_atom(&line)) {
            pt_error_set(err, PT_EDATA,
                         "%s: line %lld is an atom out of its columns; it must start with ATOM or HETATM, and be "
                         "spaced with plain blanks",
                         lines->path, (long long)line.position.number);
        } else if (is_record(&line, "END ENDMDL ENDMODEL MODEL")) {
            closed = frame->atoms > 0;
            opened = is_record(&line, "MODEL");
        } else if (starts(line.text, "TITLE") && frame->atoms == 0) {
            frame->time_ps = pt_title_time_ps(line.text);
        } else if (starts(line.text, "EXPDTA")) {
            frame->from_experiment = true;
        } else if (frame->bytes == 0 && is_box(&line)) {
            pt_text_frame_add(frame, line.text, POSITION_END, err);
        } else if (is_record(&line, "CONECT TER")) {
            /* Kept for the topology, but as remarks: chemfiles fails on serial numbers that it cannot follow. */
            pt_text_frame_add_word(frame, (pt_span){"REMARK", 6}, err);
            pt_text_frame_add(frame, line.text, line.length, err);
        }
    }
    frame->open_ended = !closed && frame->atoms > 0;
    frame->cut |= first && opened && !closed;
    return has_alternates && !err->status ? drop_alternates(frame, err) : err->status;
}

const char *pt_pdb_decode(const pt_text_frame *frame, pt_point *positions, pt_box *box) {
    pt_point *points;
    CHFL_FRAME *parsed = pt_chemfiles_parse(frame->text, frame->bytes, "PDB", frame->atoms, &points);
    if (!parsed) return chfl_last_error();
    memcpy(positions, points, frame->atoms * sizeof *positions);
    *box = pt_chemfiles_box(parsed);
    if (frame->from_experiment) pt_box_make_crystal_cell(box);
    chfl_free(parsed);
    return NULL;
}

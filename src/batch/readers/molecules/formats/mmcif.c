/* PDBx/mmCIF structures: the table _atom_site, whose models are frames, and the cell. Chains and residue numbers are
 * the authors', as in the entry's PDB file. */
#include "batch/readers/molecules/formats/chemfiles.h"
#include "batch/readers/molecules/formats/listed.h"
#include "core/base/sizes.h"

#include <string.h>
#include <strings.h>

/* Each of the authors' columns is followed by the archive's own, which stands in for it. */
// clang-format off
typedef enum {
    X, Y, Z, NAME, OWN_NAME, RESIDUE, OWN_RESIDUE, CHAIN, OWN_CHAIN, NUMBER, OWN_NUMBER,
    INSERTION, ELEMENT, LOCATION, MODEL, COLUMNS
} column;
static const char *const column_names[COLUMNS] = {
    "Cartn_x", "Cartn_y", "Cartn_z", "auth_atom_id", "label_atom_id", "auth_comp_id", "label_comp_id",
    "auth_asym_id", "label_asym_id", "auth_seq_id", "label_seq_id",
    "pdbx_PDB_ins_code", "type_symbol", "label_alt_id", "pdbx_PDB_model_num"};
// clang-format on
_Static_assert(COLUMNS <= PT_COUNT_OF(((pt_text_heading *)0)->places), "the heading has room");

static const char *const cell_names[6] = {"_cell.length_a",    "_cell.length_b",   "_cell.length_c",
                                          "_cell.angle_alpha", "_cell.angle_beta", "_cell.angle_gamma"};
static const char table[] = "_atom_site.";

enum { VALUE_BYTES = 32, FARTHEST_LOCATION = 512 /* in atoms, from the first location of the same atom */ };

/* A value that is unknown or does not apply is empty. */
typedef struct {
    char values[COLUMNS][VALUE_BYTES];
} row;

static bool starts(pt_span text, const char *start) {
    return text.length >= strlen(start) && !strncasecmp(text.text, start, strlen(start));
}

/* Takes the next value off a line, if there is one. A quote closes only before a blank, so O5' needs no escape. */
static bool take_value(pt_span *rest, pt_span *value) {
    *value = pt_span_word(rest);
    if (value->length == 0 || *value->text == '#') return false;
    const char quote = *value->text;
    if (quote == '"' || quote == '\'') {
        while (rest->length > 0 && (rest->text == value->text + 1 || rest->text[-1] != quote)) pt_span_word(rest);
        *value = (pt_span){value->text + 1, pt_max(0, rest->text - value->text - 2)};
    } else if (value->length == 1 && (quote == '.' || quote == '?')) {
        value->length = 0;
    }
    return true;
}

/* Gets the next line that is not blank, a comment, or part of a text between semicolons. */
static bool next_line(pt_lines *lines, pt_line *line, pt_error *err) {
    for (bool in_text = false; pt_next_with_text(lines, line, err);) {
        if (line->text[0] == ';')
            in_text = !in_text;
        else if (!in_text && *pt_span_of(line).text != '#')
            return true;
    }
    return false;
}

static bool ends_table(pt_span text) { return starts(text, "_") || starts(text, "loop_") || starts(text, "data_"); }

/* ---- What precedes the atoms ---- */

static void note_column(pt_span text, pt_text_heading *heading) {
    text = pt_span_columns(text, strlen(table), text.length);
    heading->columns++;
    for (column c = 0; c < COLUMNS; c++)
        if (pt_span_skip(&text, column_names[c])) heading->places[c] = heading->columns;
}

static pt_status read_heading(pt_lines *lines, pt_text_heading *heading, pt_error *err) {
    *heading = (pt_text_heading){0};
    double cell[6] = {0};
    bool from_experiment = false;
    for (pt_line line; next_line(lines, &line, err);) {
        pt_span text = pt_span_of(&line);
        if (starts(text, table)) {
            note_column(text, heading);
        } else if (heading->columns > 0) {
            pt_lines_put_back(lines, &line);
            break;
        }
        from_experiment |= starts(text, "_exptl.");
        for (int i = 0; i < 6; i++)
            if (pt_span_skip(&text, cell_names[i]) && !pt_span_reals(&text, 1, &cell[i])) cell[i] = 0;
    }
    if (cell[3] > 0) heading->box = pt_box_from_angles(cell, cell + 3);
    if (from_experiment) pt_box_make_crystal_cell(&heading->box);
    if (heading->places[X] && heading->places[Y] && heading->places[Z]) return err->status;
    return pt_fail(
        err, PT_EDATA,
        "%s: has no table with _atom_site.Cartn_x, so it is cut short or no mmCIF structure; convert a small "
        "molecule's CIF file with `obabel FILE -O OUT.sdf`",
        lines->path);
}

/* ---- Atoms ---- */

/* A row starts on a line of its own, and may run on. Returns whether it has the table's number of values. */
static bool read_row(pt_lines *lines, pt_line *line, pt_text_frame *frame, row *r, pt_error *err) {
    const pt_text_heading *heading = &frame->heading;
    *r = (row){0};
    pt_span rest = pt_span_of(line), value;
    for (int place = 1; place <= heading->columns; place++) {
        while (!take_value(&rest, &value)) {
            frame->cut = !next_line(lines, line, err);
            if (frame->cut || ends_table(rest = pt_span_of(line))) return false;
        }
        for (column c = 0; c < COLUMNS; c++)
            if (heading->places[c] == place) PT_LABEL_FROM(r->values[c], value);
    }
    return !take_value(&rest, &value);
}

static pt_span either(const row *r, column authors) {
    return pt_span_line(r->values[authors + !r->values[authors][0]]);
}

static bool fill_atom(const row *r, pt_listed_atom *added) {
    pt_atom *atom = &added->atom;
    PT_LABEL_FROM(atom->name, either(r, NAME));
    PT_LABEL_FROM(atom->residue, either(r, RESIDUE));
    PT_LABEL_FROM(atom->chain, either(r, CHAIN));
    PT_LABEL_FROM(atom->element, pt_span_line(r->values[ELEMENT]));
    atom->insertion = r->values[INSERTION][0];
    int64_t number = 0;
    bool valid = either(r, NUMBER).length == 0 || pt_span_integer(either(r, NUMBER), &number);
    atom->residue_number = (int32_t)number;
    for (int k = 0; k < 3; k++) valid &= pt_span_real(pt_span_line(r->values[X + k]), &added->position[k]);
    return valid;
}

/* Whether the last atom is a later location of one before it, or belongs to another kind of residue in its place. */
static bool is_alternate(const pt_text_frame *frame) {
    const pt_atom *atom = &frame->listed[frame->atoms - 1].atom;
    for (int64_t i = frame->atoms - 2; i >= pt_max(0, frame->atoms - FARTHEST_LOCATION); i--) {
        const pt_atom *earlier = &frame->listed[i].atom;
        const bool same_place = earlier->residue_number == atom->residue_number &&
                                earlier->insertion == atom->insertion && pt_atoms_share_chain(earlier, atom);
        if (same_place && (!strcmp(earlier->name, atom->name) || strcmp(earlier->residue, atom->residue) != 0))
            return true;
        if (earlier->starts_chain) break;
    }
    return false;
}

/* The archive gives every molecule a chain of its own. */
static bool add_atom(const row *r, const row *before, const char *path, pt_text_frame *frame, pt_error *err) {
    pt_listed_atom *added = pt_listed_add(frame, path, err);
    if (!added || !fill_atom(r, added)) return false;
    added->atom.starts_chain = strcmp(r->values[OWN_CHAIN], before->values[OWN_CHAIN]) != 0;
    if (r->values[LOCATION][0] && !added->atom.starts_chain && is_alternate(frame)) frame->atoms--;
    return true;
}

static pt_status check_rest(pt_lines *lines, pt_error *err) {
    for (pt_line line; next_line(lines, &line, err);)
        if (starts(pt_span_of(&line), table))
            return pt_fail(err, PT_EDATA, "%s: line %lld starts a second structure; save each in a file of its own",
                           lines->path, (long long)line.position.number);
    return err->status;
}

pt_status pt_mmcif_next_frame(pt_lines *lines, pt_text_frame *frame, pt_error *err) {
    pt_text_frame_clear(frame);
    if (lines->next.offset == 0) PT_TRY(read_heading(lines, &frame->heading, err));
    frame->graph.has_residues = frame->open_ended = true;
    frame->box = frame->heading.box;
    row before = {0}, current;
    for (pt_line line; frame->open_ended && next_line(lines, &line, err); before = current) {
        const pt_position start = line.position;
        if (ends_table(pt_span_of(&line))) {
            frame->open_ended = false;
            check_rest(lines, err);
            break;
        }
        if (!read_row(lines, &line, frame, &current, err))
            return frame->cut ? err->status : pt_fail_at_line(lines, &line, "a value for each column", frame, err);
        if (frame->atoms > 0 && strcmp(current.values[MODEL], before.values[MODEL]) != 0) {
            frame->open_ended = false;
            if (line.position.offset == start.offset)
                pt_lines_put_back(lines, &line);
            else
                pt_lines_seek(lines, start, err);
        } else if (!add_atom(&current, &before, lines->path, frame, err)) {
            return pt_fail_at_line(lines, &line, "an atom's residue number and position", frame, err);
        }
    }
    frame->open_ended &= frame->atoms > 0;
    pt_listed_hash_names(frame);
    return err->status;
}

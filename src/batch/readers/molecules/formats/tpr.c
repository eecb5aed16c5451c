/* The parts of a TPR file, from its header to its positions. The settings of the run follow, and are not read. */
#include "batch/readers/molecules/formats/tpr.h"

#include "batch/readers/molecules/elements.h"
#include "batch/readers/molecules/formats/text.h"
#include "core/base/memory.h"
#include "core/base/sizes.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* The versions of the format in which its layout changed. */
enum {
    OLDEST_VERSION = 58, /* GROMACS 4.0 */
    BORN_RADII_SINCE = 60,
    NO_STEP_SINCE = 62,
    RESIDUE_NUMBERS_SINCE = 63,
    CMAP_SINCE = 65,
    ONE_THERMOSTAT_VALUE_SINCE = 69,
    LAMBDA_STATE_SINCE = 79,
    TAG_SINCE = 81,
    JOINTS_SINCE = 103,
    NO_IMPLICIT_SOLVENT_SINCE = 113,
    PACKED_SINCE = 119,
    EXCLUDED_GROUP_SINCE = 120,
    NO_ATOM_TYPES_SINCE = 128
};

/* GROMACS raises a second number, the generation, when older programs can no longer read the topology. */
enum { PACKED_GENERATION = 27, NEWEST_GENERATION = 29 /* GROMACS 2026 */ };
enum { KINDS_OF_GROUP = 10 };

static const double nanometer_angstrom = 10;

struct pt_tpr_symbol {
    pt_span text;
};

static int64_t word(pt_tpr *tpr) { return (int64_t)pt_bytes_word(&tpr->bytes); }
static void skip(pt_tpr *tpr, int64_t words, int64_t reals) {
    pt_bytes_take(&tpr->bytes, 4 * words + tpr->real_bytes * reals);
}
static int small_bytes(const pt_tpr *tpr, int bytes) { return tpr->packed ? bytes : 4; }

static pt_span read_text(pt_tpr *tpr) {
    word(tpr); /* the high half of the length, or the length with a zero byte */
    const int64_t length = word(tpr);
    const char *text = (const char *)pt_bytes_take(&tpr->bytes, tpr->packed ? length : pt_round_up(length, 4));
    return text ? (pt_span){text, length} : (pt_span){"", 0};
}

static pt_span read_symbol(pt_tpr *tpr) {
    const int64_t number = word(tpr);
    tpr->bytes.overrun |= number >= tpr->symbol_count;
    return tpr->bytes.overrun ? (pt_span){"", 0} : tpr->symbols[number].text;
}

/* ---- The header and the box ---- */

static pt_status read_header(pt_tpr *tpr, pt_error *err) {
    const char *path = tpr->bytes.path;
    char program[48];
    PT_LABEL_FROM(program, read_text(tpr));
    tpr->real_bytes = (int)pt_min(word(tpr), 9);
    if (strncmp(program, "VERSION ", 8) != 0 || (tpr->real_bytes != 4 && tpr->real_bytes != 8))
        return pt_fail(err, PT_EDATA, "%s: this is no TPR file; give the one that `gmx grompp` wrote", path);
    tpr->version = word(tpr);
    const int64_t generation = word(tpr);
    if (!tpr->bytes.overrun && (tpr->version < OLDEST_VERSION || generation > NEWEST_GENERATION))
        return pt_fail(err, PT_EDATA,
                       "%s is from GROMACS %s, and pairtile reads those of 4.0 to 2026; `gmx editconf` makes a GRO "
                       "file of it",
                       path, program + 8);
    if (tpr->version >= TAG_SINCE) read_text(tpr);
    tpr->atoms = pt_tpr_count(tpr, 3 * tpr->real_bytes);
    const int64_t thermostats = word(tpr);
    if (tpr->version < NO_STEP_SINCE) skip(tpr, 1, 1);
    skip(tpr, tpr->version >= LAMBDA_STATE_SINCE, 1);

    enum { SETTINGS, TOPOLOGY, POSITIONS, VELOCITIES, FORCES, BOX, PARTS };
    bool has[PARTS];
    for (int part = 0; part < PARTS; part++) has[part] = word(tpr);
    tpr->bytes.overrun |= !has[TOPOLOGY] || !has[POSITIONS];
    tpr->packed = tpr->version >= PACKED_SINCE && generation >= PACKED_GENERATION;
    if (tpr->packed) skip(tpr, 2, 0); /* the size of the rest */

    for (int i = 0; i < 3 && has[BOX]; i++) pt_bytes_reals(&tpr->bytes, tpr->real_bytes, 3, tpr->box[i], 1);
    if (has[BOX]) skip(tpr, 0, 2 * 9); /* its shape and its velocity */
    skip(tpr, 0, thermostats * (tpr->version < ONE_THERMOSTAT_VALUE_SINCE ? 2 : 1));
    return pt_check_atom_count(path, tpr->atoms, err);
}

/* ---- The kinds of molecule ---- */

/* Until the residues are read, an atom's residue number is its residue's place among them. */
static void read_atom(pt_tpr *tpr, pt_span molecule, pt_atom *atom) {
    PT_LABEL_FROM(atom->segment, molecule);
    atom->mass = pt_bytes_real(&tpr->bytes, tpr->real_bytes);
    tpr->bytes.overrun |= !(atom->mass >= 0);
    skip(tpr, 1, 3); /* with the two types, this is all that precedes the residue */
    pt_bytes_take(&tpr->bytes, 2 * small_bytes(tpr, 2));
    atom->residue_number = (int32_t)word(tpr);
    const char *element = pt_element_symbol(word(tpr));
    PT_LABEL_SET(atom->element, element, strlen(element));
}

static void read_residues(pt_tpr *tpr, int64_t count, pt_topology *kind) {
    const bool numbered = tpr->version >= RESIDUE_NUMBERS_SINCE;
    int64_t next = 0;
    for (int64_t residue = 0; residue < count; residue++) {
        const pt_span name = read_symbol(tpr);
        const int64_t number = numbered ? word(tpr) : residue + 1, first = next;
        const char insertion = numbered ? (char)pt_bytes_unsigned(&tpr->bytes, small_bytes(tpr, 1)) : ' ';
        for (; next < kind->count && kind->atoms[next].residue_number == residue; next++) {
            pt_atom *atom = &kind->atoms[next];
            PT_LABEL_FROM(atom->residue, name);
            atom->residue_number = (int32_t)number;
            atom->insertion = insertion == ' ' ? '\0' : insertion;
            atom->starts_residue = next == first;
        }
    }
    tpr->bytes.overrun |= next < kind->count;
}

static pt_status read_kind(pt_tpr *tpr, pt_topology *kind, pt_error *err) {
    kind->path = tpr->bytes.path;
    const pt_span name = read_symbol(tpr);
    const int64_t atoms = pt_tpr_count(tpr, 4 * tpr->real_bytes), residues = pt_tpr_count(tpr, 4);
    while (kind->count < atoms) {
        pt_atom *atom = pt_topology_add_atom(kind, err);
        if (!atom) return err->status;
        read_atom(tpr, name, atom);
    }
    for (int64_t i = 0; i < atoms; i++) PT_LABEL_FROM(kind->atoms[i].name, read_symbol(tpr));
    skip(tpr, 2 * atoms, 0); /* the names of the two types */
    read_residues(tpr, residues, kind);
    PT_TRY(pt_tpr_read_bonds(tpr, kind, err));
    skip(tpr, word(tpr) + 1, 0); /* charge groups */
    const int64_t excluding = word(tpr);
    skip(tpr, excluding + 1 + word(tpr), 0);
    return PT_OK;
}

/* ---- The system ---- */

static pt_status read_kinds(pt_tpr *tpr, pt_error *err) {
    tpr->symbol_count = pt_tpr_count(tpr, 8);
    tpr->symbols = pt_alloc(tpr->symbol_count, sizeof *tpr->symbols, err);
    if (!tpr->symbols) return PT_ENOMEM;
    for (int64_t i = 0; i < tpr->symbol_count; i++) tpr->symbols[i].text = read_text(tpr);
    read_symbol(tpr); /* the system's name */
    pt_tpr_skip_force_field(tpr);
    const int64_t count = pt_tpr_count(tpr, 256);
    tpr->kinds = pt_alloc(count, sizeof *tpr->kinds, err);
    if (!tpr->kinds) return PT_ENOMEM;
    while (tpr->kind_count < count) PT_TRY(read_kind(tpr, &tpr->kinds[tpr->kind_count++], err));
    return PT_OK;
}

/* The counts of atoms, which the file gives thrice, show whether all that came before was read in step. */
static pt_status read_blocks(pt_tpr *tpr, pt_error *err) {
    tpr->block_count = pt_tpr_count(tpr, 20);
    tpr->blocks = pt_alloc(tpr->block_count, sizeof *tpr->blocks, err);
    if (!tpr->blocks) return PT_ENOMEM;
    int64_t total = 0;
    for (pt_tpr_block *block = tpr->blocks; block < tpr->blocks + tpr->block_count; block++) {
        block->kind = word(tpr);
        block->molecules = word(tpr);
        const int64_t atoms = word(tpr);
        tpr->bytes.overrun |= block->kind >= tpr->kind_count || atoms != tpr->kinds[block->kind].count || !atoms;
        if (tpr->bytes.overrun) return PT_OK;
        total = pt_min(total + block->molecules * atoms, tpr->atoms + 1);
        for (int state = 0; state < 2; state++) skip(tpr, 0, 3 * word(tpr)); /* the restraints' positions */
    }
    tpr->bytes.overrun |= total != tpr->atoms || word(tpr) != total;
    tpr->joints = (pt_topology){.path = tpr->bytes.path, .count = total};
    const bool joined = tpr->version >= JOINTS_SINCE && pt_bytes_unsigned(&tpr->bytes, small_bytes(tpr, 1));
    return joined ? pt_tpr_read_bonds(tpr, &tpr->joints, err) : PT_OK;
}

static void skip_to_positions(pt_tpr *tpr) {
    if (tpr->version < NO_ATOM_TYPES_SINCE) {
        const int64_t types = word(tpr), radii = tpr->version >= BORN_RADII_SINCE ? 5 : 3;
        skip(tpr, types, tpr->version < NO_IMPLICIT_SOLVENT_SINCE ? radii * types : 0);
    }
    if (tpr->version >= CMAP_SINCE) {
        const int64_t grids = word(tpr), side = pt_min(word(tpr), INT16_MAX);
        for (int64_t i = 0; i < grids && side > 0 && !tpr->bytes.overrun; i++) skip(tpr, 0, 4 * side * side);
    }
    for (int list = 0; list <= KINDS_OF_GROUP; list++) skip(tpr, word(tpr), 0); /* the groups, then their names */
    for (int kind = 0; kind < KINDS_OF_GROUP; kind++) pt_bytes_take(&tpr->bytes, word(tpr) * small_bytes(tpr, 1));
    if (tpr->version < EXCLUDED_GROUP_SINCE) return;
    tpr->bytes.overrun |= word(tpr) != 0; /* the high half of a count */
    skip(tpr, word(tpr), 0);
}

/* Leaves the bytes at the positions. On failure too, close the file. */
static pt_status open_tpr(pt_tpr *tpr, const char *path, pt_error *err) {
    *tpr = (pt_tpr){0};
    PT_TRY(pt_bytes_map(&tpr->bytes, path, err));
    PT_TRY(read_header(tpr, err));
    PT_TRY(read_kinds(tpr, err));
    PT_TRY(read_blocks(tpr, err));
    skip_to_positions(tpr);
    if (!tpr->bytes.overrun && tpr->bytes.size - tpr->bytes.at >= (uint64_t)(3 * tpr->atoms * tpr->real_bytes))
        return PT_OK;
    return pt_fail(err, PT_EDATA,
                   "%s: cannot read this TPR file, which is cut short, damaged or from a test release of GROMACS; copy "
                   "it again, or make a GRO file of it with `gmx editconf`",
                   path);
}

static void close_tpr(pt_tpr *tpr) {
    for (int64_t i = 0; i < tpr->kind_count; i++) pt_topology_free(&tpr->kinds[i]);
    pt_topology_free(&tpr->joints);
    free(tpr->kinds);
    free(tpr->blocks);
    free(tpr->symbols);
    pt_bytes_unmap(&tpr->bytes);
}

pt_status pt_tpr_read_topology(pt_topology *topology, pt_error *err) {
    pt_tpr tpr;
    if (!open_tpr(&tpr, topology->path, err)) pt_tpr_expand(&tpr, topology, err);
    close_tpr(&tpr);
    return err->status;
}

pt_status pt_tpr_scan(const char *path, pt_contents *contents, pt_error *err) {
    pt_tpr tpr;
    if (!open_tpr(&tpr, path, err)) {
        for (int i = 0; i < 3; i++)
            for (int k = 0; k < 3; k++) tpr.box[i][k] *= nanometer_angstrom;
        contents->layout.tpr.box = pt_box_from_vectors(tpr.box[0], tpr.box[1], tpr.box[2]);
        contents->layout.tpr.real_bytes = tpr.real_bytes;
        pt_contents_add(contents, path, tpr.atoms, (pt_frame_place){.offset = (int64_t)tpr.bytes.at, .time_ps = NAN},
                        err);
    }
    close_tpr(&tpr);
    return err->status;
}

pt_status pt_tpr_read(pt_binary_file *file, const pt_contents *contents, int64_t frame, pt_frame_buffer *to,
                      pt_error *err) {
    const int real_bytes = contents->layout.tpr.real_bytes;
    pt_bytes bytes = pt_binary_file_read(file, contents->places[frame].offset, 3 * to->atoms * real_bytes, err);
    for (int64_t i = 0; i < to->atoms; i++)
        for (int k = 0; k < 3; k++) to->positions[i][k] = nanometer_angstrom * pt_bytes_real(&bytes, real_bytes);
    to->box = contents->layout.tpr.box;
    return err->status;
}

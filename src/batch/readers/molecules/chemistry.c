/* What the names of residues say. */
#include "batch/readers/molecules/chemistry.h"

#include "core/base/sizes.h"

#include <ctype.h>
#include <string.h>
#include <strings.h>

/* Each row has the names of one residue, in the protonation states of the common force fields. The last two are caps.
 */
static const char *const amino_acids[] = {"ALA",
                                          "ARG ARGN",
                                          "ASN",
                                          "ASP ASH ASPH ASPP",
                                          "CYS CYX CYM CYS1 CYS2 CYSH",
                                          "GLN",
                                          "GLU GLH GLUH GLUP",
                                          "GLY",
                                          "HIS HSD HSE HSP HID HIE HIP HISA HISB HISD HISE HISH HIS1 HIS2",
                                          "ILE",
                                          "LEU",
                                          "LYS LYN LYSH LSN",
                                          "MET MSE",
                                          "PHE",
                                          "PRO HYP",
                                          "SER",
                                          "THR",
                                          "TRP",
                                          "TYR",
                                          "VAL",
                                          "ACE",
                                          "NME NMA NHE NH2"};

/* CHARMM's names do not tell DNA from RNA. Amber's have a 5 or a 3 at the ends of a strand. */
static const char *const nucleotides[] = {"A A5 A3 DA DA5 DA3 RA RA5 RA3 ADE", "C C5 C3 DC DC5 DC3 RC RC5 RC3 CYT",
                                          "G G5 G3 DG DG5 DG3 RG RG5 RG3 GUA", "T DT DT5 DT3 THY",
                                          "U U5 U3 DU RU RU5 RU3 URA"};

/* W is a bead of coarse water, and no tungsten. */
static const char waters[] =
    "HOH DOD WAT SOL H2O TIP TIP3 TIP4 TIP5 TIP3P TIP4P TIP5P TP3 TP4 TP5 T3P T4P T4E T5P HO4 HO5 "
    "SPC SPCE OPC OPC3 SWM4 SWM6 W";

static const struct {
    const char *name, *element;
} charmm_ions[] = {{"SOD", "Na"}, {"POT", "K"},  {"CLA", "Cl"}, {"CAL", "Ca"},
                   {"CES", "Cs"}, {"LIT", "Li"}, {"RUB", "Rb"}, {"BAR", "Ba"}};

bool pt_is_one_of(const char *word, const char *list) {
    const size_t length = strlen(word);
    for (size_t span; *list; list += span + (list[span] == ' ')) {
        span = strcspn(list, " ");
        if (span == length && !strncasecmp(word, list, length)) return true;
    }
    return false;
}

static const char *row_of(const char *name, const char *const *rows, size_t count) {
    for (size_t i = 0; i < count; i++)
        if (pt_is_one_of(name, rows[i])) return rows[i];
    return NULL;
}

static const char *amino_acid_row(const char *name) {
    const char *row = row_of(name, amino_acids, PT_COUNT_OF(amino_acids));
    const bool terminal = strlen(name) == 4 && strchr("NC", name[0]); /* Amber's NALA and CALA */
    return row || !terminal ? row : row_of(name + 1, amino_acids, PT_COUNT_OF(amino_acids));
}

bool pt_is_amino_acid_name(const char *residue) { return amino_acid_row(residue); }

const char *pt_residue_synonyms(const char *name) {
    if (pt_is_one_of(name, waters)) return waters;
    return amino_acid_row(name) ? amino_acid_row(name) : row_of(name, nucleotides, PT_COUNT_OF(nucleotides));
}

bool pt_residue_names_conflict(const char *a, const char *b) {
    const char *first = pt_residue_synonyms(a), *second = pt_residue_synonyms(b);
    return first && second && first != second;
}

int64_t pt_find_atom(const pt_topology *topology, int64_t first, int64_t end, const char *names) {
    for (int64_t i = first; i < end; i++)
        if (pt_is_one_of(topology->atoms[i].name, names)) return i;
    return -1;
}

static bool has_atom(const pt_topology *topology, int64_t first, int64_t end, const char *names) {
    return pt_find_atom(topology, first, end, names) >= 0;
}

size_t pt_name_letters(const char *name, char letters[8]) {
    name += strspn(name, "0123456789");
    const size_t count = strspn(name, "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz");
    pt_label_set(letters, 8, name, count);
    return count;
}

const char *pt_charmm_ion_element(const char *name) {
    for (size_t i = 0; i < PT_COUNT_OF(charmm_ions); i++)
        if (!strcasecmp(name, charmm_ions[i].name)) return charmm_ions[i].element;
    return NULL;
}

/* An ion is alone in a residue that is named after it. */
static bool is_ion(const pt_atom *atom) {
    char name[8], residue[8];
    const size_t count = pt_name_letters(atom->name, name);
    pt_name_letters(atom->residue, residue);
    const char *element = pt_charmm_ion_element(name);
    if (element && !strcasecmp(element, residue)) return true;
    return (count == 1 || count == 2 || element) && (!strcasecmp(name, residue) || !strcmp(residue, "ION"));
}

pt_residue_kind pt_residue_kind_of(const pt_topology *topology, int64_t first, int64_t end) {
    const pt_atom *atom = &topology->atoms[first];
    if (pt_is_one_of(atom->residue, waters)) return PT_WATER;
    if (pt_is_amino_acid_name(atom->residue)) return PT_AMINO_ACID;
    if (end == first + 1) return is_ion(atom) ? PT_ION : PT_OTHER_RESIDUE;
    const bool peptide = has_atom(topology, first, end, "N") && has_atom(topology, first, end, "CA") &&
                         has_atom(topology, first, end, "C");
    return peptide ? PT_AMINO_ACID : PT_OTHER_RESIDUE;
}

bool pt_atom_is_backbone(const pt_atom *atom) { return atom->protein && pt_is_one_of(atom->name, "N CA C O"); }

/* ---- Atoms' names ---- */

typedef struct {
    const char *standard, *aliases;
    const char *residue; /* NULL for any; "" for any but a modified one, whose side chain may have the name */
} alias;

/* Each list ends in an empty row. */
static const alias protein_aliases[] = {{"O", "OT1 OC2", NULL}, {"O", "O1", ""},        {"OXT", "OT2 OC1", NULL},
                                        {"OXT", "O2", ""},      {"H", "HN", NULL},      {"H1", "HT1", NULL},
                                        {"H2", "HT2", NULL},    {"H3", "HT3", NULL},    {"CD1", "CD", "ILE"},
                                        {"HD11", "HD1", "ILE"}, {"HD12", "HD2", "ILE"}, {"HD13", "HD3", "ILE"},
                                        {"HG", "HG1", "SER"},   {"HG", "HG1", "CYS"},   {0}};
static const alias nucleic_aliases[] = {{"OP1", "O1P", NULL},
                                        {"OP2", "O2P", NULL},
                                        {"C7", "C5M", NULL},
                                        {"H5'", "H5'1", NULL},
                                        {"H5''", "H5'2", NULL},
                                        {"H2'", "H2'1", NULL},
                                        {"H2''", "H2'2", NULL},
                                        {"HO2'", "HO'2", NULL},
                                        {"HO5'", "H5T", NULL},
                                        {"HO3'", "H3T", NULL},
                                        {0}};
static const alias water_aliases[] = {{"O", "OW OH2", NULL}, {"H1", "HW1", NULL}, {"H2", "HW2", NULL}, {0}};

static bool applies(const alias *row, const char *residue) {
    if (!row->residue) return true;
    return *row->residue ? amino_acid_row(row->residue) == amino_acid_row(residue) : pt_is_amino_acid_name(residue);
}

/* Older files write 1HB for HB1, and C1* for C1'. */
void pt_standard_name(const pt_atom *atom, char name[8]) {
    const size_t length = strlen(atom->name), shift = isdigit((unsigned char)atom->name[0]) != 0;
    for (size_t i = 0; i < length; i++) {
        const char letter = atom->name[(i + shift) % length];
        name[i] = letter == '*' ? '\'' : (char)toupper((unsigned char)letter);
    }
    name[length] = '\0';
    const alias *row = atom->protein   ? protein_aliases
                       : atom->nucleic ? nucleic_aliases
                       : atom->water   ? water_aliases
                                       : NULL;
    for (; row && row->standard; row++)
        if (pt_is_one_of(name, row->aliases) && applies(row, atom->residue)) {
            pt_label_set(name, 8, row->standard, strlen(row->standard));
            return;
        }
}

/* H1 to H3 name the N-terminus's hydrogens, and a modified side chain's too. */
bool pt_atom_is_sidechain(const pt_atom *atom) {
    if (!atom->protein || pt_is_one_of(atom->residue, "ACE NME NMA NHE NH2")) return false;
    char name[8];
    pt_standard_name(atom, name);
    if (pt_is_one_of(name, "H1 H2 H3 HN1 HN2")) return atom->modified_within_chain;
    return !pt_is_one_of(name, "N CA C O OXT H HA HA1 HA2 HA3 HXT MN1 MN2 BB");
}

/* ---- Residues ---- */

/* A modified one is known by its atoms. A phosphate with a third oxygen is no link in a chain: FMN, FAD and AMP have
 * that. */
bool pt_residue_is_nucleotide(const pt_topology *topology, int64_t first, int64_t end) {
    return row_of(topology->atoms[first].residue, nucleotides, PT_COUNT_OF(nucleotides)) ||
           (has_atom(topology, first, end, "P") && has_atom(topology, first, end, "O3' O3*") &&
            has_atom(topology, first, end, "C4' C4*") && !has_atom(topology, first, end, "O3P OP3"));
}

bool pt_residue_is_solvent(const pt_topology *topology, int64_t first, int64_t end) {
    const pt_residue_kind kind = pt_residue_kind_of(topology, first, end);
    return kind == PT_WATER || kind == PT_ION;
}

bool pt_residue_ends_molecule(const pt_topology *topology, int64_t first, int64_t end) {
    const pt_atom *atom = &topology->atoms[first];
    if (atom->nucleic)
        return (pt_residue_synonyms(atom->residue) && strchr(atom->residue, '3')) ||
               has_atom(topology, first, end, "HO3' H3T");
    if (!atom->protein) return pt_residue_is_solvent(topology, first, end);
    char name[8] = "";
    for (int64_t i = first; i < end && strcmp(name, "OXT") != 0; i++) pt_standard_name(&topology->atoms[i], name);
    return !strcmp(name, "OXT") || pt_is_one_of(atom->residue, "NME NMA NHE NH2");
}

bool pt_molecule_starts_at(const pt_topology *topology, int64_t before, int64_t first) {
    const pt_atom *next = &topology->atoms[first];
    return next->starts_chain || !pt_atoms_share_chain(next, next - 1) ||
           pt_residue_ends_molecule(topology, before, first);
}

/* What the names of atoms and residues say. chemfiles takes an atom's name for its element, so that CA is calcium. */
#include "items/molecules/chemistry.h"

#include "base/sizes.h"
#include "items/molecules/formats/chemfiles.h"

#include <ctype.h>
#include <math.h>
#include <string.h>
#include <strings.h>

/* With the protonation states and the caps of the common force fields. */
static const char amino_acids[] =
    "ALA ARG ASN ASP CYS GLN GLU GLY HIS ILE LEU LYS MET PHE PRO SER THR TRP TYR VAL HSD HSE HSP HID HIE HIP HISA HISB "
    "HISD HISE HISH HIS1 HIS2 CYX CYM CYS1 CYS2 CYSH ASH ASPH ASPP GLH GLUH GLUP LYN LYSH LSN ARGN MSE HYP ACE NME NMA "
    "NHE NH2";
/* W is a bead of coarse water, and no tungsten. */
static const char waters[] = "HOH WAT SOL H2O TIP TIP3 TIP4 TIP5 TP3 T3P T4P T5P SPC SPCE OPC W";
static const char water_sites[] = "M MW MW4 OM EP EPW EP1 EP2 LP1 LP2";

/* Elements whose symbols also name carbon, nitrogen, oxygen, sulfur or phosphorus atoms, and some that name nothing
 * else. */
static const char doubtful_symbols[] = "CA CD CL CO CR CS CU NA NI OS PB PD PT SB SE SI SN SR";
static const char certain_symbols[] = "BR FE LI MG MN ZN";

static const struct {
    const char *name, *element;
} charmm_ions[] = {{"SOD", "Na"}, {"POT", "K"},  {"CLA", "Cl"}, {"CAL", "Ca"},
                   {"CES", "Cs"}, {"LIT", "Li"}, {"RUB", "Rb"}, {"BAR", "Ba"}};

static const double deuterium_mass = 2.014, heaviest_hydrogen_mass = 4.5; /* after mass repartitioning */

typedef enum { OTHER, AMINO_ACID, WATER, ION } residue_kind;

/* Masses by symbol, each asked of chemfiles once: 0 until then, and NaN for what is no element. */
typedef struct {
    double masses[26][27];
} periodic_table;

bool pt_is_one_of(const char *word, const char *list) {
    const size_t length = strlen(word);
    for (size_t span; *list; list += span + (list[span] == ' ')) {
        span = strcspn(list, " ");
        if (span == length && !strncasecmp(word, list, length)) return true;
    }
    return false;
}

static bool is_letter(char c) { return (c >= 'A' && c <= 'Z') || (c >= 'a' && c <= 'z'); }
static int lower(char c) { return tolower((unsigned char)c); }

static void set_element(pt_atom *atom, const char *letters, size_t count) {
    const char symbol[3] = {(char)toupper((unsigned char)letters[0]), (char)(count > 1 ? lower(letters[1]) : 0)};
    memcpy(atom->element, symbol, sizeof symbol);
}

static double mass_of(periodic_table *table, const char *symbol) {
    if (!is_letter(symbol[0]) || (symbol[1] && !is_letter(symbol[1]))) return NAN;
    double *mass = &table->masses[lower(symbol[0]) - 'a'][symbol[1] ? lower(symbol[1]) - 'a' : 26];
    if (*mass == 0) *mass = strcasecmp(symbol, "D") ? pt_chemfiles_element_mass(symbol) : deuterium_mass;
    return *mass;
}

static bool has_atom(const pt_topology *topology, int64_t first, int64_t end, const char *names) {
    for (int64_t i = first; i < end; i++)
        if (pt_is_one_of(topology->atoms[i].name, names)) return true;
    return false;
}

/* The letters of a name, after the digit that some hydrogens start with. */
static size_t letters_of(const char *name, char letters[8]) {
    name += strspn(name, "0123456789");
    size_t count = 0;
    for (; is_letter(name[count]); count++) letters[count] = name[count];
    letters[count] = '\0';
    return count;
}

static const char *charmm_ion(const char *name) {
    for (size_t i = 0; i < PT_COUNT_OF(charmm_ions); i++)
        if (!strcasecmp(name, charmm_ions[i].name)) return charmm_ions[i].element;
    return NULL;
}

/* An ion is alone in a residue that is named after it. */
static bool is_ion(const pt_atom *atom) {
    char name[8], residue[8];
    const size_t count = letters_of(atom->name, name);
    letters_of(atom->residue, residue);
    return (count == 1 || count == 2 || charmm_ion(name)) && (!strcasecmp(name, residue) || !strcmp(residue, "ION"));
}

static residue_kind kind_of(const pt_topology *topology, int64_t first, int64_t end) {
    const pt_atom *atom = &topology->atoms[first];
    if (pt_is_one_of(atom->residue, waters)) return WATER;
    const bool terminal = strlen(atom->residue) == 4 && strchr("NC", atom->residue[0]); /* Amber's NALA and CALA */
    if (pt_is_one_of(atom->residue, amino_acids) || (terminal && pt_is_one_of(atom->residue + 1, amino_acids)))
        return AMINO_ACID;
    if (end == first + 1) return is_ion(atom) ? ION : OTHER;
    const bool peptide = has_atom(topology, first, end, "N") && has_atom(topology, first, end, "CA") &&
                         has_atom(topology, first, end, "C");
    return peptide ? AMINO_ACID : OTHER;
}

/* Leaves the element empty if the name could mean two. */
static void name_element(pt_atom *atom, residue_kind kind) {
    char letters[8];
    const size_t count = letters_of(atom->name, letters);
    const bool written_as_symbol = count == 2 && letters[0] < 'a' && letters[1] >= 'a';
    const bool selenium = kind == AMINO_ACID && !strcmp(letters, "SE");
    const bool doubtful = kind == AMINO_ACID ? !strcmp(letters, "CL") || !strcmp(letters, "SC") /* a coarse bead */
                                             : pt_is_one_of(letters, doubtful_symbols);
    if (kind == ION && charmm_ion(letters))
        set_element(atom, charmm_ion(letters), 2);
    else if (kind == ION || selenium || (kind == OTHER && written_as_symbol) || pt_is_one_of(letters, certain_symbols))
        set_element(atom, letters, count);
    else if (count > 0 && !doubtful && strchr(count == 1 ? "HCNOSPBFIK" : "HCNOSP", letters[0]))
        set_element(atom, letters, 1);
}

static void identify(pt_atom *atom, residue_kind kind, periodic_table *table) {
    atom->protein = kind == AMINO_ACID;
    /* Writers that guess from names put calcium in the element column of an alpha carbon. */
    if (isnan(mass_of(table, atom->element)) || (atom->protein && !strcasecmp(atom->element, "CA")))
        atom->element[0] = '\0';
    if (atom->element[0])
        set_element(atom, atom->element, 2);
    else if (kind == WATER && isnan(atom->mass) && pt_is_one_of(atom->name, water_sites))
        atom->mass = 0;
    else if (atom->mass != 0)
        name_element(atom, kind);
    if (isnan(mass_of(table, atom->element))) atom->element[0] = '\0';
    if (isnan(atom->mass)) atom->mass = mass_of(table, atom->element);
    if (!atom->type[0]) memcpy(atom->type, atom->element, sizeof atom->element);
}

void pt_identify_atoms(pt_topology *topology) {
    periodic_table table = {0};
    for (int64_t first = 0, end; first < topology->count; first = end) {
        end = pt_residue_end(topology, first);
        const residue_kind kind = kind_of(topology, first, end);
        for (int64_t i = first; i < end; i++) identify(&topology->atoms[i], kind, &table);
    }
}

bool pt_atom_is_backbone(const pt_atom *atom) { return atom->protein && pt_is_one_of(atom->name, "N CA C O"); }

/* A hydrogen's name leaves no doubt, so an atom of unknown mass is none. */
bool pt_atom_is_heavy(const pt_atom *atom) { return !(atom->mass < heaviest_hydrogen_mass); }

bool pt_residue_is_solvent(const pt_topology *topology, int64_t first, int64_t end) {
    const residue_kind kind = kind_of(topology, first, end);
    return kind == WATER || kind == ION;
}

bool pt_residue_ends_molecule(const pt_topology *topology, int64_t first, int64_t end) {
    const pt_atom *atom = &topology->atoms[first];
    if (!atom->protein) return pt_residue_is_solvent(topology, first, end);
    return pt_is_one_of(atom->residue, "NME NMA NHE NH2") || has_atom(topology, first, end, "OXT OT2 OC2 O2");
}

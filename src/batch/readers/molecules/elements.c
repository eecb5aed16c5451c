/* Atoms' elements and masses. A name alone may mislead: CA is carbon or calcium, and MN1 manganese or a dummy mass. So
 * may a mass, since repartitioning can make a carbon lighter than its hydrogens. */
#include "batch/readers/molecules/elements.h"

#include "batch/readers/molecules/chemistry.h"
#include "batch/readers/molecules/formats/chemfiles.h"
#include "core/base/sizes.h"

#include <ctype.h>
#include <math.h>
#include <string.h>
#include <strings.h>

/* By atomic number. */
static const char symbols[][3] = {"",   "H",  "He", "Li", "Be", "B",  "C",  "N",  "O",  "F",  "Ne", "Na", "Mg", "Al",
                                  "Si", "P",  "S",  "Cl", "Ar", "K",  "Ca", "Sc", "Ti", "V",  "Cr", "Mn", "Fe", "Co",
                                  "Ni", "Cu", "Zn", "Ga", "Ge", "As", "Se", "Br", "Kr", "Rb", "Sr", "Y",  "Zr", "Nb",
                                  "Mo", "Tc", "Ru", "Rh", "Pd", "Ag", "Cd", "In", "Sn", "Sb", "Te", "I",  "Xe", "Cs",
                                  "Ba", "La", "Ce", "Pr", "Nd", "Pm", "Sm", "Eu", "Gd", "Tb", "Dy", "Ho", "Er", "Tm",
                                  "Yb", "Lu", "Hf", "Ta", "W",  "Re", "Os", "Ir", "Pt", "Au", "Hg", "Tl", "Pb", "Bi",
                                  "Po", "At", "Rn", "Fr", "Ra", "Ac", "Th", "Pa", "U",  "Np", "Pu", "Am", "Cm"};

/* Elements whose symbols also name carbon, nitrogen, oxygen, sulfur or phosphorus atoms, and some that name nothing
 * else. */
static const char doubtful_symbols[] = "CA CD CL CO CR CS CU NA NI OS PB PD PT SB SE SI SN SR";
static const char certain_symbols[] = "BR FE LI MG MN ZN";

static const double deuterium_mass = 2.014, mass_tolerance = 0.1;

/* With repartitioning, a hydrogen may weigh 4 or a little more, and a nitrogen as little as 2. */
static const double least_heavy_mass = 1.9, usual_most_hydrogen_mass = 4.5, most_hydrogen_mass = 6.5;
static const double most_first_row_mass = 20; /* of carbon, nitrogen or oxygen, with united hydrogens */

enum { FARTHEST_PARENT = 256 }; /* in the order of the atoms, from a particle that is named after it */

typedef struct {
    const pt_topology *topology;
    bool names_are_symbols;
    double masses[26][27]; /* by symbol, each asked of chemfiles once: 0 until then, and NaN for what is no element */

    /* The residue at hand. */
    int64_t first, end;
    pt_residue_kind kind;
    bool nucleotide;
} context;

const char *pt_element_symbol(int64_t number) {
    return number > 0 && number < (int64_t)PT_COUNT_OF(symbols) ? symbols[number] : "";
}

int32_t pt_element_number(const char *symbol) {
    for (size_t number = 1; number < PT_COUNT_OF(symbols); number++)
        if (!strcmp(symbol, symbols[number])) return (int32_t)number;
    return 0;
}

static bool is_letter(char c) { return (c >= 'A' && c <= 'Z') || (c >= 'a' && c <= 'z'); }
static char lower(char c) { return (char)tolower((unsigned char)c); }
static char upper(char c) { return (char)toupper((unsigned char)c); }

static bool starts_with_one_of(const char *name, const char *capitals) {
    name += strspn(name, "0123456789");
    return *name && strchr(capitals, upper(*name));
}

static void set_element(pt_atom *atom, const char *letters, size_t count) {
    const char symbol[3] = {upper(letters[0]), count > 1 ? lower(letters[1]) : '\0'};
    memcpy(atom->element, symbol, sizeof symbol);
}

static double mass_of(context *c, const char *symbol) {
    if (!is_letter(symbol[0]) || (symbol[1] && (!is_letter(symbol[1]) || symbol[2]))) return NAN;
    double *mass = &c->masses[lower(symbol[0]) - 'a'][symbol[1] ? lower(symbol[1]) - 'a' : 26];
    if (*mass == 0) *mass = strcasecmp(symbol, "D") ? pt_chemfiles_element_mass(symbol) : deuterium_mass;
    return *mass;
}

bool pt_atom_is_hydrogen(const pt_atom *atom) { return pt_is_one_of(atom->element, "H D"); }

/* ---- Particles that only a force field has ---- */

static bool has_parent(const context *c, const pt_atom *atom, const char *name, size_t length) {
    const pt_atom *atoms = c->topology->atoms;
    const int64_t end = pt_min(c->end, atom - atoms + FARTHEST_PARENT);
    for (int64_t i = pt_max(c->first, atom - atoms - FARTHEST_PARENT); i < end; i++)
        if (length > 0 && starts_with_one_of(name, "CNOSP") && !strncmp(atoms[i].name, name, length) &&
            (!atoms[i].name[length] || length >= 3)) /* a PDB file cuts the particle's name to four characters */
            return true;
    return false;
}

/* A lone pair, a water's charge site, a Drude particle (DCA of CA), one of GROMACS's two dummy masses (MN1 and MN2 of
 * N), or an NMR structure's pseudo-atom (MB, QD). */
static bool is_named_as_site(const context *c, const pt_atom *atom) {
    const char *name = atom->name;
    char letters[8];
    pt_name_letters(name, letters);
    if (c->kind == PT_ION || !name[0]) return false;
    if (!strncasecmp(name, "LP", 2) || !strncasecmp(name, "EP", 2) || pt_is_one_of(letters, "MW DU DUM")) return true;
    if (c->kind == PT_WATER && pt_is_one_of(letters, "M OM")) return true;
    if (c->kind == PT_AMINO_ACID && starts_with_one_of(name, "MQ")) return true;
    const size_t length = strlen(name);
    if (name[0] == 'D') return has_parent(c, atom, name + 1, length - 1);
    return name[0] == 'M' && strchr("12", name[length - 1]) && has_parent(c, atom, name + 1, length - 2);
}

/* ---- Elements ---- */

/* Writers that guess from names put calcium in the element column of CA, and mercury in that of HG. Those that guess
 * from repartitioned masses find helium. */
static bool is_bad_guess(const context *c, const pt_atom *atom) {
    if (c->kind == PT_AMINO_ACID && !strcasecmp(atom->element, "He")) return true;
    if (!atom->element[1] || strncasecmp(atom->element, atom->name, 2) != 0) return false;
    if (c->kind == PT_AMINO_ACID && !strcasecmp(atom->element, "CA")) return true;
    const bool standard = c->kind == PT_WATER || pt_is_amino_acid_name(atom->residue) || strchr(atom->name, '\'');
    return standard && starts_with_one_of(atom->name, "HCNOS") && !pt_is_one_of(atom->element, "SE CL");
}

static bool is_doubtful(const context *c, const char *letters) {
    if (c->kind == PT_AMINO_ACID) return pt_is_one_of(letters, "CL SC"); /* SC is a coarse bead */
    const bool alone = c->end == c->first + 1;
    return pt_is_one_of(letters, doubtful_symbols) || !strncasecmp(letters, "CL", 2) ||
           (alone && pt_charmm_ion_element(letters));
}

static bool is_symbol(context *c, const char *letters, size_t count) {
    if (isnan(mass_of(c, letters))) return false;
    if (c->kind == PT_ION || pt_is_one_of(letters, certain_symbols)) return true;
    if (c->kind == PT_AMINO_ACID) return !strcasecmp(letters, "SE");
    if (c->kind == PT_OTHER_RESIDUE && count == 2 && letters[0] < 'a' && letters[1] >= 'a') return true; /* as in Cl1 */
    return c->names_are_symbols && !is_doubtful(c, letters);
}

/* Where the name could mean two elements, only a mass decides. */
static void guess_element(context *c, pt_atom *atom) {
    char letters[8];
    const size_t count = pt_name_letters(atom->name, letters);
    const char pair[3] = {letters[0], count > 1 ? letters[1] : '\0'};
    const bool weighs_as_pair = count > 1 && fabs(mass_of(c, pair) - atom->mass) < mass_tolerance;
    const bool deuterium = (c->kind == PT_AMINO_ACID || c->kind == PT_WATER) && starts_with_one_of(letters, "D");
    if (c->kind == PT_ION && pt_charmm_ion_element(letters))
        set_element(atom, pt_charmm_ion_element(letters), 2);
    else if (weighs_as_pair || is_symbol(c, letters, count))
        set_element(atom, letters, count);
    else if (is_doubtful(c, letters) ? atom->mass < most_first_row_mass && starts_with_one_of(letters, "CNO")
                                     : deuterium || starts_with_one_of(letters, count == 1 ? "HCNOSPBFIK" : "HCNOSP"))
        set_element(atom, letters, 1);
    if (pt_atom_is_hydrogen(atom) ? atom->mass > most_hydrogen_mass : atom->mass < least_heavy_mass)
        atom->element[0] = '\0'; /* the mass belies the name */
}

static bool is_heavy(const pt_atom *atom) {
    if (pt_atom_is_hydrogen(atom)) return false;
    /* Where dummy masses carry a methyl group, its carbon has no mass, and is an atom all the same. */
    if (atom->mass == 0) return atom->protein && atom->element[0] && atom->element[0] == atom->name[0];
    if (atom->element[0]) return true;
    return !(atom->mass < (starts_with_one_of(atom->name, "CNO") ? least_heavy_mass : usual_most_hydrogen_mass));
}

bool pt_atom_may_be_light(const pt_atom *atom) {
    return atom->heavy && isnan(atom->mass) && !starts_with_one_of(atom->name, "BCFNOPS");
}

static void identify(context *c, pt_atom *atom) {
    atom->protein = c->kind == PT_AMINO_ACID;
    atom->water = c->kind == PT_WATER;
    atom->nucleic = c->nucleotide;
    if (isnan(mass_of(c, atom->element)) || is_bad_guess(c, atom)) atom->element[0] = '\0';
    /* A site's element column is often a guess from its name too. In a ligand, MN1 may really be manganese. */
    const bool declared = atom->element[0] && (c->kind == PT_OTHER_RESIDUE || atom->mass > 0);
    const bool site = !declared && is_named_as_site(c, atom);
    if (site)
        atom->element[0] = '\0';
    else if (atom->element[0])
        set_element(atom, atom->element, 2);
    else if (atom->mass != 0)
        guess_element(c, atom);
    if (isnan(atom->mass)) atom->mass = site ? 0 : mass_of(c, atom->element);
    atom->heavy = !site && is_heavy(atom);
    if (!atom->type[0]) memcpy(atom->type, atom->element, sizeof atom->element);
}

void pt_identify_atoms(pt_topology *topology) {
    context c = {.topology = topology, .names_are_symbols = !topology->has_residues};
    /* An XYZ file should have symbols, but VMD writes a protein's names, among which HG is no mercury. */
    for (int64_t i = 0; i < topology->count && c.names_are_symbols; i++)
        c.names_are_symbols =
            !isnan(mass_of(&c, topology->atoms[i].name)) && strcmp(topology->atoms[i].name, "CA") != 0;
    for (int64_t before = 0; c.first < topology->count; before = c.first, c.first = c.end) {
        c.end = pt_residue_end(topology, c.first);
        c.kind = pt_residue_kind_of(topology, c.first, c.end);
        c.nucleotide = c.kind == PT_OTHER_RESIDUE && pt_residue_is_nucleotide(topology, c.first, c.end);
        const bool modified = c.kind == PT_AMINO_ACID && !pt_is_amino_acid_name(topology->atoms[c.first].residue);
        const bool linked =
            modified && c.first && topology->atoms[before].protein && !pt_molecule_starts_at(topology, before, c.first);
        for (int64_t i = c.first; i < c.end; i++) {
            topology->atoms[i].modified_within_chain = linked;
            identify(&c, &topology->atoms[i]);
        }
    }
}

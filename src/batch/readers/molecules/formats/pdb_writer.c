/* Writing structures as the models of a PDB file. chemfiles would cut TIP3 to TIP, and set CA where calcium stands. */
#include "batch/readers/molecules/formats/pdb_writer.h"
#include "batch/readers/molecules/formats/format.h"

#include <ctype.h>
#include <inttypes.h>
#include <string.h>

static const pt_atom unnamed = {.name = "X", .residue = "UNK", .residue_number = 1};

/* Eight columns hold three decimals of the usual coordinates, and fewer of the large ones. */
static bool format_coordinate(double value, char text[9]) {
    for (int decimals = 3; decimals >= 0; decimals--)
        if (snprintf(text, 9, "%8.*f", decimals, value) == 8) return true;
    return false;
}

static void write_atom(FILE *out, int64_t serial, const pt_atom *atom, const char *x, const char *y, const char *z) {
    /* The element's symbol ends in the second of a name's four columns. */
    const bool indented = strlen(atom->name) < 4 && !atom->element[1] && !isdigit((unsigned char)atom->name[0]);
    const char element[3] = {atom->element[0], (char)toupper((unsigned char)atom->element[1])};
    const int32_t number = atom->residue_number < -999 ? atom->residue_number % 1000 : atom->residue_number % 10000;
    fprintf(out, "ATOM  %5d %s%-*.4s %-4.4s%c%4d%c   %s%s%s  1.00  0.00      %-4.4s%2s\n", (int)(serial % 100000),
            indented ? " " : "", 4 - indented, atom->name, atom->residue[0] ? atom->residue : unnamed.residue,
            atom->chain[0] ? atom->chain[0] : ' ', number, atom->insertion ? atom->insertion : ' ', x, y, z,
            atom->segment, element);
}

pt_status pt_pdb_write_model(FILE *out, int64_t model, const pt_topology *topology, const pt_integers *atoms,
                             const pt_point *positions, pt_error *err) {
    fprintf(out, "MODEL %8" PRId64 "\n", model);
    for (size_t i = 0; i < atoms->count; i++) {
        char columns[3][9];
        for (int k = 0; k < 3; k++)
            if (!format_coordinate(positions[i][k], columns[k]))
                return pt_fail(err, PT_EDATA, "atom %" PRId64 " has the coordinate %g, which a PDB file cannot hold",
                               atoms->values[i], positions[i][k]);
        write_atom(out, (int64_t)i + 1, topology->atoms ? &topology->atoms[atoms->values[i]] : &unnamed, columns[0],
                   columns[1], columns[2]);
    }
    fputs("ENDMDL\n", out);
    return PT_OK;
}

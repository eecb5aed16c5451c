/* Molecular formats that are not read, and how to convert each to one that is. */
#include "batch/readers/molecules/chemistry.h"
#include "batch/readers/molecules/formats/format.h"
#include "core/base/sizes.h"

#define OPEN_BABEL "convert it with Open Babel: `obabel FILE -O OUT.pdb`"
#define CPPTRAJ "convert it with `cpptraj -p TOPOLOGY -y FILE -x OUT.nc`"
#define MDANALYSIS "open it with MDAnalysis, and write its frames as DCD and its atoms as PDB"

static const struct {
    const char *suffixes, *kind, *advice;
} foreign_formats[] = {
    {"cml", "a Chemical Markup Language file", OPEN_BABEL},
    {"pqr", "a PQR file", OPEN_BABEL},
    {"mae maegz cms", "a Maestro structure", "export it from Maestro as PDB"},
    {"crd", "a CHARMM coordinate file", CPPTRAJ},
    {"g96", "a GROMOS-96 file", "convert it with `gmx trjconv -f FILE -o OUT.trr`"},
    {"tng", "a TNG trajectory", "convert it with `gmx trjconv -f FILE -o OUT.trr`"},
    {"itp", "part of a GROMACS topology", "give the system's .tpr or .gro file"},
    {"trj trc", "a GROMOS trajectory", MDANALYSIS},
    {"trz", "an IBIsCO or YASP trajectory", MDANALYSIS},
    {"dms", "a Desmond structure", MDANALYSIS},
    {"bcif", "a BinaryCIF structure", "download the entry as .cif"},
    {"cpt", "a GROMACS checkpoint", "convert it with `gmx trjconv -f FILE -o OUT.trr`"},
    {"gsd", "a HOOMD trajectory", MDANALYSIS},
    {"txyz arc", "a Tinker file", MDANALYSIS},
    {"coor namdbin", "a NAMD binary structure", MDANALYSIS},
    {"mmtf", "an MMTF structure", MDANALYSIS},
    {"traj", "an ASE trajectory", "convert it with `ase convert FILE OUT.extxyz`"},
};

pt_status pt_check_not_foreign(const char *path, pt_error *err) {
    const pt_suffix suffix = pt_suffix_of(path);
    for (size_t i = 0; i < PT_COUNT_OF(foreign_formats); i++)
        if (pt_is_one_of(suffix.text, foreign_formats[i].suffixes))
            return pt_fail(err, PT_EDATA, "%s is, by its name, %s, which pairtile does not read; %s", path,
                           foreign_formats[i].kind, foreign_formats[i].advice);
    return PT_OK;
}

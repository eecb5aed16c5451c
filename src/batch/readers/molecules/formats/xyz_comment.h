/* What the comment line of an XYZ frame declares: as extended XYZ, its columns and its cell; and its unit. */
#pragma once

#include "batch/readers/molecules/formats/text.h"

typedef enum { PT_XYZ_POSITION, PT_XYZ_SPECIES, PT_XYZ_NUMBER, PT_XYZ_MASS, PT_XYZ_ID, PT_XYZ_COLUMNS } pt_xyz_column;

typedef struct {
    bool declares_columns;
    int columns[PT_XYZ_COLUMNS]; /* each one's first word in an atom's line, from 0; or −1 */
    bool has_lattice, open[3];   /* `open` marks the cell's vectors along which it does not repeat */
    pt_span lattice[9];          /* in the comment */
    double unit_angstrom;
} pt_xyz_layout;

/* Returns NULL, or what is wrong with the comment. */
const char *pt_xyz_parse_comment(const char *comment, pt_xyz_layout *layout);

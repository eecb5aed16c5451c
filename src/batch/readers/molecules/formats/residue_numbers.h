/* Residue numbers, in the ways that programs write those that outgrow their columns. */
#pragma once

#include "batch/readers/molecules/formats/text.h"

/* How residue 10000 and the next are written in four columns. */
typedef enum {
    PT_PLAIN,       /* no number has overflowed */
    PT_WRAPPED,     /* 0, 1: GROMACS, Amber, MDAnalysis, MDTraj */
    PT_HEXADECIMAL, /* 2710, 2711 … 271a: VMD */
    PT_HYBRID_36,   /* A000 … A00Z, A010: cctbx, Chimera, psfgen */
    PT_SHIFTED_HEX, /* A000 … A00F, A010 … FFFF, 0: OpenMM */
    PT_STARS        /* ****: Fortran */
} pt_overflow_style;

/* A number's meaning depends on those before it. Start this as {.width = COLUMNS}. */
typedef struct {
    int width; /* 4 or 5 */
    pt_overflow_style style;
    char previous[16];
    int64_t residue_start; /* the first atom of the latest number */
} pt_numbering;

/* Numbers the topology's last atom, whose other labels are set. */
void pt_number_residue(pt_numbering *numbering, pt_span field, pt_topology *topology);

/* Whether the last character of a field such as "271a" is a digit of the number, and not an insertion code. */
bool pt_numbering_ends_in_digit(const pt_numbering *numbering, pt_span field, const pt_topology *topology);

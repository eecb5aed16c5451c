/* What the readers of a PDB file's models and of its labels share. */
#pragma once

#include "batch/readers/molecules/formats/text.h"

#include <ctype.h>
#include <string.h>

/* Columns of an ATOM record, from 0. */
enum { SERIAL = 6, NAME = 12, LOCATION = 16, RESIDUE = 17, CHAIN = 21, NUMBER = 22, INSERTION = 26 };
enum { POSITION_END = 54, OCCUPANCY = 54, SEGMENT = 72, ELEMENT = 76 };

static inline bool starts(const char *line, const char *record) { return !strncmp(line, record, strlen(record)); }

/* A serial number of six digits runs into the record's name. */
static inline bool is_atom(const char *line) {
    return starts(line, "HETATM") || (starts(line, "ATOM") && (line[4] == ' ' || isdigit((unsigned char)line[4])));
}

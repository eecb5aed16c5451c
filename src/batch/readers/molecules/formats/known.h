/* The table of molecular formats, and reading a file in whichever it has. */
#pragma once

#include "batch/readers/molecules/formats/format.h"

/* By the suffix, in any letter case, and by the contents where formats share one. NULL if the file is in none. */
const pt_molecular_format *pt_molecular_format_of(const char *path);

/* Refuses a file without a whole frame. On failure too, free the places and boxes. */
pt_status pt_contents_scan(const char *path, const pt_molecular_format *format, pt_contents *contents, pt_error *err);

/* On failure too, free the topology. */
pt_status pt_topology_read(const char *path, pt_topology *topology, pt_error *err);

/* Once all the atoms are added: finds their residues, and what their names imply. */
void pt_topology_complete(pt_topology *topology);

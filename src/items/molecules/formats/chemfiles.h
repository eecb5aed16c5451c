/* What the users of chemfiles share. */
#pragma once

#include "items/molecules/topology.h"

#include <chemfiles.h>

/* Comes before any other call of chemfiles, which would print its warnings, and its errors too, on every rank. */
void pt_chemfiles_silence(void);

/* NaN for what is no element's symbol. */
double pt_chemfiles_element_mass(const char *symbol);

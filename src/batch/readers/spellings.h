/* Words that are probably one, spelt in two ways. */
#pragma once

#include "core/base/error.h"

/* Finds two of the texts that differ, but only in letter case, Unicode form or the blanks at their ends. */
bool pt_find_two_spellings(const char *const *texts, int64_t count, const char *found[2], pt_error *err);

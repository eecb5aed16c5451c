/* Keeping text that came from a user's file valid. */
#pragma once

#include <stdbool.h>

/* Replaces each byte that is not valid UTF-8 with '?', and returns whether there was any. */
bool pt_utf8_mend(char *text);

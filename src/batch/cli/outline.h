/* Printing a JSON object for people: one key a line, and what lies within it indented. */
#pragma once

#include <cjson/cJSON.h>

void pt_print_outline(const cJSON *object);

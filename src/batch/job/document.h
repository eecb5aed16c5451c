/* A job as a JSON document: its text, and what the command line changes in it. */
#pragma once

#include "core/base/error.h"
#include "pairtile.h"

#include <cjson/cJSON.h>

/* ---- syntax.c ---- */

/* Strict JSON, but for a byte-order mark. `text` need not end in a NUL. The caller deletes the document. */
pt_status pt_document_parse(const char *path, const char *text, size_t bytes, cJSON **document, pt_error *err);

/* Text from which every number reads back the same; the caller frees it. The document is fit only for deleting then. */
char *pt_document_print(cJSON *document, pt_error *err);

/* ---- overrides.c ---- */

pt_status pt_document_override(cJSON *document, const pt_run_options *options, pt_error *err);

/* Whether a string came from the command line, so that as a path it starts from the working folder. */
bool pt_is_from_command_line(const cJSON *string);

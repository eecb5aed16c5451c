/* Descriptions of the job file, made from its field tables. */
#pragma once

#include <cjson/cJSON.h>
#include <stdio.h>

/* The JSON Schema, which the caller deletes. */
cJSON *pt_job_schema(void);

/* The manual's page, in Markdown. */
void pt_job_print_manual(FILE *out);

/* The manual's page on the job file, from the field tables. */
#include "batch/job/manual.h"

#include "batch/job/field.h"

#include <ctype.h>
#include <string.h>

static const char introduction[] =
    "<!-- Made by `pairtile schema --markdown` from src/batch/job/keys.c. Change that file, not this one. -->\n"
    "# The job file\n"
    "\n"
    "A job is one JSON object, in a UTF-8 file of up to 16 MiB.\n"
    "\n"
    "```json\n"
    "{\"task\": \"kernel\", \"channels\": [{\"kernel\": \"chi2\", \"train\": \"hog.npy\"}], \"output\": \"k.h5\"}\n"
    "```\n"
    "\n"
    "- A relative path starts from the job file's folder, or from the working folder if it came from the command\n"
    "  line. [commands.md](commands.md) shows how `--set` changes a key.\n"
    "- A key that is unknown, repeated or does not apply is an error, with exit code 78. Any object may also have a\n"
    "  `comment` and a `$schema`, which are ignored.\n"
    "- Keys marked † say where the files lie or how the job runs. A run can be resumed after they have changed, if "
    "the\n"
    "  inputs still hold the same data.\n"
    "- With `reuse`, keys marked ‡ come from the earlier result. A job may repeat their values, but not change them.\n"
    "- `pairtile schema` prints a JSON Schema, for editors. It checks each key and where it applies;\n"
    "  `pairtile run --dry-run` also checks the keys against each other and against the inputs.\n";

static const char table_head[] = "| Key | Value | Default | Meaning |\n|---|---|---|---|\n";

/* The task that a key is for, or "" for any. */
static const char *task_of(const pt_field *field) {
    return field->only.key && !strcmp(field->only.key, "task") ? field->only.values[0] : "";
}

static void print_row(FILE *out, const pt_field *field) {
    pt_phrase forms = pt_forms_phrase(field);
    *forms.text = (char)toupper(*forms.text);
    fprintf(out, "| `%s`%s%s | ", field->key, field->hashing == PT_HASH_VALUE ? "" : " †", field->reused ? " ‡" : "");
    if (field->table)
        fprintf(out, "[An object](#%s)", field->table->name);
    else
        fputs(forms.text, out);
    if (field->preset)
        fprintf(out, " | `%s` | %s", field->preset, field->help);
    else
        fprintf(out, " | %s | %s", field->required ? "required" : field->absent ? field->absent : "none", field->help);
    if (field->only.key && !*task_of(field))
        fprintf(out, " Only where `%s` is %s.", field->only.key, pt_choices_phrase(field->only.values).text);
    fputs(" |\n", out);
}

static void print_rows(FILE *out, const pt_key_table *table, const char *task) {
    fputs(table_head, out);
    for (size_t i = 0; i < table->count; i++)
        if (!strcmp(task_of(&table->fields[i]), task)) print_row(out, &table->fields[i]);
}

void pt_job_print_manual(FILE *out) {
    fprintf(out, "%s\n## Every job\n\n", introduction);
    print_rows(out, &pt_job_table, "");
    for (const char *const *task = pt_job_table.fields->choices; *task; task++) {
        fprintf(out, "\n## `%s` jobs\n\n", *task);
        print_rows(out, &pt_job_table, *task);
    }
    for (const pt_key_table *const *table = pt_key_tables; *table; table++) {
        if (*table == &pt_job_table) continue;
        fprintf(out, "\n## %s\n\n%s\n\n", (*table)->title, (*table)->introduction);
        print_rows(out, *table, "");
    }
}

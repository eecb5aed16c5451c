/* pairtile schema: the keys of a job file, for editors or for people. */
#include "batch/cli/command.h"
#include "batch/job/manual.h"

static pt_status schema(const pt_arguments *arguments, pt_error *err) {
    if (pt_option_value(arguments, "--markdown")) {
        pt_job_print_manual(stdout);
        return PT_OK;
    }
    cJSON *document = pt_job_schema();
    char *text = cJSON_Print(document);
    if (text)
        puts(text);
    else
        pt_error_set(err, PT_ENOMEM, "out of memory printing the schema");
    cJSON_free(text);
    cJSON_Delete(document);
    return err->status;
}

const pt_command pt_schema_command = {
    .name = "schema",
    .summary = "Print the job file's JSON Schema",
    .options = {{.name = "--markdown", .help = "Print the manual's tables of keys instead"}},
    .perform = schema};

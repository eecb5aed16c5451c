/* pairtile info: what a result or an input holds. */
#include "batch/cli/command.h"
#include "batch/cli/info_result.h"
#include "batch/cli/outline.h"
#include "batch/cli/result.h"
#include "batch/readers/describe.h"
#include "core/base/memory.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static pt_status describe(const char *path, cJSON *facts, pt_error *err) {
    const char *suffix = strrchr(path, '.');
    if (suffix && !strcasecmp(suffix, ".json") && !access(path, F_OK))
        return pt_fail(err, PT_EDATA, "%s is no result and no input; check a job with `pairtile run --dry-run`", path);
    cJSON_AddStringToObject(facts, "file", path);
    const bool is_result = pt_is_result_file(path);
    cJSON_AddStringToObject(facts, "kind", is_result ? "result" : "input");
    if (is_result) return pt_result_describe(path, facts, err);
    if (pt_is_molecular_file(path)) return pt_molecular_file_describe(path, facts, err);
    char *copy = pt_format(err, "%s", path);
    if (!copy) return PT_ENOMEM;
    pt_shard_describe(pt_shard_from_text(copy), facts, err);
    free(copy);
    return err->status;
}

static pt_status info(const pt_arguments *arguments, pt_error *err) {
    char *partial = pt_partial_in_place_of(arguments->operands[0], err), *text = NULL;
    cJSON *facts = cJSON_CreateObject();
    if (err->status || describe(partial ? partial : arguments->operands[0], facts, err)) goto done;
    if (!pt_option_value(arguments, "--json")) {
        pt_print_outline(facts);
        goto done;
    }
    text = cJSON_Print(facts);
    if (text)
        puts(text);
    else
        pt_error_set(err, PT_ENOMEM, "out of memory printing what %s holds", arguments->operands[0]);
done:
    cJSON_free(text);
    cJSON_Delete(facts);
    free(partial);
    return err->status;
}

const pt_command pt_info_command = {.name = "info",
                                    .operands = {"FILE"},
                                    .summary = "Show what a result or an input holds",
                                    .details =
                                        "Of a result, complete or partial: its progress, shapes, settings and time by\n"
                                        "stage. Of features or labels, as FILE or FILE:/dataset: how a job would read\n"
                                        "them. Of a trajectory or a topology: its frames, atoms, box and times.\n",
                                    .options = {{.name = "--json", .help = "Print the same as JSON"}},
                                    .perform = info};

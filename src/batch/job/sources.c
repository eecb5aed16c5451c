/* Reading paths, and the sources that are made of them. */
#include "batch/job/document.h"
#include "batch/job/types.h"
#include "core/base/memory.h"
#include "core/base/sizes.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

pt_shard pt_shard_from_text(char *text) {
    char *colon = NULL;
    for (char *next = text; (next = strchr(next, ':')); next++)
        if (next[1] == '/' && next > text) colon = next;
    if (colon) *colon = '\0';
    return (pt_shard){.file = text, .dataset = colon ? colon + 1 : NULL};
}

/* Every relative path in the filled-in job then starts from the job file's folder. */
static pt_status record_as_absolute(pt_reading *reading, cJSON *path) {
    char *folder = getcwd(NULL, 0);
    const char *absolute = folder ? pt_reading_format(reading, "%s/%s", folder, path->valuestring) : NULL;
    free(folder);
    if (absolute) cJSON_SetValuestring(path, absolute);
    return reading->err->status;
}

/* Splits off a ":/dataset" if `shard` is given. Returns NULL on failure. */
static const char *read_path(pt_reading *reading, const pt_field *field, const pt_node *node, pt_shard *shard) {
    const char *text = cJSON_GetStringValue(node->json);
    if (!text || !*text) {
        pt_refuse_form(reading, field, node);
        return NULL;
    }
    const bool typed = pt_is_from_command_line(node->json);
    const char *folder = *text == '/' || typed ? "" : reading->folder;
    char *path = pt_reading_format(reading, "%s%s", folder, text);
    if (!path || (typed && *text != '/' && record_as_absolute(reading, node->json))) return NULL;
    if (shard) *shard = (pt_shard){.file = path, .dataset = pt_shard_from_text(path + strlen(folder)).dataset};
    return path;
}

static pt_status add_input(pt_reading *reading, const char *path) {
    pt_strings *inputs = &reading->job->inputs;
    if (!path || pt_grow(&inputs->values, &reading->input_capacity, inputs->count + 1, sizeof path, reading->err))
        return reading->err->status;
    inputs->values[inputs->count++] = path;
    return PT_OK;
}

static pt_status read_output(pt_reading *reading, const pt_field *field, const pt_node *node, void *to) {
    *(const char **)to = read_path(reading, field, node, NULL);
    return reading->err->status;
}

static pt_status read_input(pt_reading *reading, const pt_field *field, const pt_node *node, void *to) {
    return add_input(reading, *(const char **)to = read_path(reading, field, node, NULL));
}

/* An array of coordinates in an HDF5 file keeps its ":/dataset". */
static pt_status read_trajectory(pt_reading *reading, const pt_field *field, const pt_node *node, void *to) {
    pt_shard shard;
    if (!read_path(reading, field, node, &shard)) return reading->err->status;
    *(const char **)to = shard.dataset ? pt_reading_format(reading, "%s:%s", shard.file, shard.dataset) : shard.file;
    return reading->err->status ? reading->err->status : add_input(reading, shard.file);
}

static pt_status read_shard(pt_reading *reading, const pt_field *field, const pt_node *node, void *to) {
    if (cJSON_IsObject(node->json)) return pt_read_object(reading, &pt_shard_table, node, to);
    return add_input(reading, read_path(reading, field, node, to));
}

static pt_status read_source(pt_reading *reading, const pt_field *field, const pt_node *node, void *to) {
    static const pt_field_type shard_type = {.read = read_shard,
                                             .forms = "\"FILE\", \"FILE:/dataset\" or an object with \"file\""};
    pt_source *source = to;
    source->shards =
        pt_read_list(reading, field, &(pt_field){.type = &shard_type}, node, sizeof(pt_shard), true, &source->count);
    return reading->err->status;
}

static pt_status read_indices(pt_reading *reading, const pt_field *field, const pt_node *node, void *to) {
    static const pt_field item = {.type = &pt_integer_type, .max = PT_MAX_ITEMS - 1};
    pt_job_kernel *kernel = to;
    if (cJSON_IsArray(node->json) && (!node->json->child || cJSON_IsNumber(node->json->child))) {
        pt_integers *items = &kernel->test_columns;
        items->values = pt_read_list(reading, field, &item, node, sizeof(int64_t), false, &items->count);
        return reading->err->status;
    }
    const pt_field source = {.key = "source", .type = &pt_source_type, .hashing = PT_HASH_PRESENCE};
    return pt_read_field(reading, &source, node, &kernel->test_columns_source);
}

#define PATH_SCHEMA PT_JSON({"type": "string", "minLength": 1})

const pt_field_type pt_output_type = {read_output, "a path", PATH_SCHEMA};
const pt_field_type pt_input_type = {read_input, "a path", PATH_SCHEMA};
const pt_field_type pt_trajectory_path_type = {read_trajectory, "a path", PATH_SCHEMA};
const pt_field_type pt_source_type = {
    read_source, "a source: \"FILE\", \"FILE:/dataset\", an object with \"file\", or a list of those",
    PT_JSON({"anyOf": [{"type": "string", "minLength": 1}, {"$ref": "#/$defs/source"},
                       {"type": "array", "minItems": 1,
                        "items": {"anyOf": [{"type": "string", "minLength": 1}, {"$ref": "#/$defs/source"}]}}]})};
const pt_field_type pt_indices_type = {read_indices, "a list of indices from 0, or a source of them",
                                       PT_JSON({"anyOf": [{"type": "array", "minItems": 1, "items": {"type": "integer", "minimum": 0}},
                       {"$ref": "#/$defs/channel/properties/train"}]})};

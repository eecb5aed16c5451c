/* Applying --set and --output to a job's document, before it is checked. */
#include "batch/job/document.h"
#include "core/base/memory.h"

#include <stdlib.h>
#include <string.h>

/* A string has no use for `valueint`, which therefore carries the mark. */
bool pt_is_from_command_line(const cJSON *string) { return string->valueint; }

static void mark_strings(cJSON *value) {
    if (cJSON_IsString(value)) value->valueint = true;
    for (cJSON *child = value->child; child; child = child->next) mark_strings(child);
}

/* NULL if an object has no such key, or a list no such index. */
static cJSON *find_child(const cJSON *parent, const char *key) {
    if (cJSON_IsObject(parent)) return cJSON_GetObjectItemCaseSensitive(parent, key);
    const size_t digits = strspn(key, "0123456789");
    return digits && digits < 9 && !key[digits] ? cJSON_GetArrayItem(parent, atoi(key)) : NULL;
}

/* Takes over `value`. A null removes the key. */
static void put(cJSON *parent, const char *key, cJSON *value) {
    cJSON *old = find_child(parent, key);
    mark_strings(value);
    if (cJSON_IsNull(value)) {
        cJSON_Delete(cJSON_DetachItemViaPointer(parent, old));
        cJSON_Delete(value);
    } else if (cJSON_IsArray(parent)) {
        cJSON_ReplaceItemViaPointer(parent, old, value);
    } else if (old) {
        cJSON_ReplaceItemInObjectCaseSensitive(parent, key, value);
    } else {
        cJSON_AddItemToObject(parent, key, value);
    }
}

/* Walks the dotted `key`, which it cuts up, making the objects on the way that are missing. */
static pt_status set(cJSON *parent, char *key, const char *text, const char *setting, pt_error *err) {
    enum { MOST_PARTS = 8 };
    const char *above = "";
    for (int depth = 0; depth < MOST_PARTS; depth++) {
        const char *part = strsep(&key, ".");
        if (!*part) break;
        if (!cJSON_IsObject(parent) && !cJSON_IsArray(parent))
            return pt_fail(err, PT_EJOB, "--set %s: \"%s\" has no parts in this job; set it whole", setting, above);
        cJSON *child = find_child(parent, part);
        if (!child && cJSON_IsArray(parent))
            return pt_fail(err, PT_EJOB, "--set %s: \"%s\" is a list of %d, counted from 0, and has no \"%s\"", setting,
                           above, cJSON_GetArraySize(parent), part);
        if (!key) {
            cJSON *value = cJSON_ParseWithOpts(text, NULL, true);
            if (!value) value = cJSON_CreateString(text);
            if (!value) return pt_fail(err, PT_ENOMEM, "--set %s: out of memory", setting);
            put(parent, part, value);
            return PT_OK;
        }
        if (!child && !strcmp(text, "null")) return PT_OK;
        parent = child ? child : cJSON_AddObjectToObject(parent, part);
        above = part;
    }
    return pt_fail(err, PT_EUSAGE, "--set %s: the key must be like backend, neighbors.k or channels.0.weight", setting);
}

pt_status pt_document_override(cJSON *document, const pt_run_options *options, pt_error *err) {
    for (size_t i = 0; i < options->set_count && !err->status; i++) {
        const char *setting = options->sets[i], *equals = strchr(setting, '=');
        if (!equals) return pt_fail(err, PT_EUSAGE, "--set %s: write it as KEY=VALUE, such as backend=cpu", setting);
        char *key = pt_format(err, "%.*s", (int)(equals - setting), setting);
        if (key) set(document, key, equals + 1, setting, err);
        free(key);
    }
    if (err->status || !options->output) return err->status;
    cJSON *output = cJSON_CreateString(options->output);
    if (!output) return pt_fail(err, PT_ENOMEM, "--output: out of memory");
    put(document, "output", output);
    return PT_OK;
}

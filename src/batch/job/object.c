/* Reading a JSON object by its field table: every key known, given once and applicable, and the others filled in. */
#include "batch/job/field.h"
#include "core/base/sizes.h"

#include <ctype.h>
#include <string.h>

enum { LONGEST_COMPARED = 32 };

bool pt_key_is_ignored(const char *key) { return !strcmp(key, "comment") || !strcmp(key, "$schema"); }

static const pt_field *find_field(const pt_key_table *table, const char *key) {
    for (size_t i = 0; i < table->count; i++)
        if (!strcmp(table->fields[i].key, key)) return &table->fields[i];
    return NULL;
}

/* The value of the sibling that rules a key out, or NULL if the key applies. */
static const char *ruled_out_by(const pt_field *field, const pt_node *object) {
    const char *value = field->only.key ? cJSON_GetStringValue(pt_node_member(object, field->only.key).json) : NULL;
    for (size_t i = 0; value && field->only.values[i]; i++)
        if (!strcmp(value, field->only.values[i])) return NULL;
    return value;
}

/* Insertions, deletions, changes and swaps of neighbouring letters, whatever their case. */
static int edit_distance(const char *typed, const char *key) {
    const int m = (int)strnlen(typed, LONGEST_COMPARED), n = (int)strnlen(key, LONGEST_COMPARED);
    int d[LONGEST_COMPARED + 1][LONGEST_COMPARED + 1] = {{0}};
    for (int i = 0; i <= m; i++) d[i][0] = i;
    for (int j = 0; j <= n; j++) d[0][j] = j;
    for (int i = 1; i <= m; i++)
        for (int j = 1; j <= n; j++) {
            const int changed = tolower((unsigned char)typed[i - 1]) != key[j - 1];
            d[i][j] = pt_min(pt_min(d[i - 1][j], d[i][j - 1]) + 1, d[i - 1][j - 1] + changed);
            if (i > 1 && j > 1 && typed[i - 1] == key[j - 2] && typed[i - 2] == key[j - 1])
                d[i][j] = pt_min(d[i][j], d[i - 2][j - 2] + 1);
        }
    return d[m][n];
}

/* Two edits count as one where one word begins the other, so that "selection" finds "select". */
static int remoteness(const char *typed, const char *key) {
    const size_t shared = pt_min(strlen(key), strnlen(typed, LONGEST_COMPARED));
    return edit_distance(typed, key) * (shared >= 3 && !strncasecmp(typed, key, shared) ? 1 : 2);
}

static pt_status refuse_unknown(pt_reading *reading, const pt_key_table *table, const pt_node *member) {
    enum { LIKELY_TYPO = 6 };
    const char *nearest = table->fields[0].key;
    int least = INT32_MAX;
    pt_phrase keys = {0};
    for (const pt_field *field = table->fields; field < table->fields + table->count; field++) {
        if (ruled_out_by(field, member->parent)) continue;
        pt_phrase_add(&keys, "%s%s", *keys.text ? ", " : "", field->key);
        const int distance = remoteness(member->json->string, field->key);
        if (distance < least) nearest = field->key, least = distance;
    }
    if (least <= LIKELY_TYPO) return pt_refuse(reading, member, "is an unknown key; did you mean \"%s\"?", nearest);
    return pt_refuse(reading, member, "is an unknown key; the nearest is \"%s\", and those known here are %s", nearest,
                     keys.text);
}

static pt_status check_keys(pt_reading *reading, const pt_key_table *table, const pt_node *node) {
    PT_FOR_EACH_CHILD(member, node) {
        const char *key = member.json->string;
        if (pt_key_is_ignored(key)) continue;
        if (!find_field(table, key)) return refuse_unknown(reading, table, &member);
        if (pt_node_member(node, key).json != member.json)
            return pt_refuse(reading, &member, "is repeated; give each key once");
    }
    return PT_OK;
}

pt_status pt_read_field(pt_reading *reading, const pt_field *field, const pt_node *node, void *object) {
    XXH3_state_t *const hash = reading->hash;
    if (field->hashing != PT_HASH_NOTHING) pt_reading_hash_text(reading, field->key);
    if (field->hashing != PT_HASH_VALUE) reading->hash = NULL;
    field->type->read(reading, field, node, (char *)object + field->offset);
    reading->hash = hash;
    return reading->err->status;
}

/* The default joins the document, unless the reused result will replace it. */
static pt_status read_default(pt_reading *reading, const pt_field *field, const pt_node *node, void *object) {
    if (field->required)
        return pt_refuse(reading, node, "lacks \"%s\"; give it as %s", field->key, pt_forms_phrase(field).text);
    const char *text = field->derive ? field->derive(reading, node) : field->preset;
    if (!text) return reading->err->status;
    const pt_node member = {.json = cJSON_Parse(text), .parent = node};
    if (!cJSON_AddItemToObjectCS(node->json, field->key, member.json))
        return pt_fail(reading->err, PT_ENOMEM, "%s: out of memory", reading->job->path);
    pt_read_field(reading, field, &member, object);
    if (field->reused && reading->reusing) cJSON_Delete(cJSON_DetachItemViaPointer(node->json, member.json));
    return reading->err->status;
}

static pt_status read_member(pt_reading *reading, const pt_field *field, const pt_node *node, void *object) {
    pt_node member = pt_node_member(node, field->key);
    if (field->nullable && cJSON_IsNull(member.json)) {
        cJSON_Delete(cJSON_DetachItemViaPointer(node->json, member.json));
        member.json = NULL;
    }
    const char *obstacle = ruled_out_by(field, node);
    if (!member.json) return obstacle ? PT_OK : read_default(reading, field, node, object);
    if (obstacle)
        return pt_refuse(reading, &member, "does not apply when \"%s\" is \"%s\"; remove it, or make \"%s\" %s",
                         field->only.key, obstacle, field->only.key, pt_choices_phrase(field->only.values).text);
    if (field->reused && reading->reusing) return read_default(reading, field, node, object); /* see reuse.c */
    return pt_read_field(reading, field, &member, object);
}

pt_status pt_read_object(pt_reading *reading, const pt_key_table *table, const pt_node *node, void *object) {
    if (!cJSON_IsObject(node->json)) return pt_refuse_value(reading, node, "an object, in braces");
    if (check_keys(reading, table, node)) return PT_EJOB;
    for (size_t i = 0; i < table->count; i++)
        if (read_member(reading, &table->fields[i], node, object)) return reading->err->status;
    pt_reading_hash_text(reading, "}");
    return table->check ? table->check(reading, node, object) : PT_OK;
}

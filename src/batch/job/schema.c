/* The job file's JSON Schema, from the field tables. */
#include "batch/job/field.h"
#include "batch/job/manual.h"

#include <math.h>

static cJSON *word_list(const char *const *words) {
    int count = 0;
    while (words[count]) count++;
    return cJSON_CreateStringArray(words, count);
}

static cJSON *field_schema(const pt_field *field) {
    cJSON *schema = cJSON_Parse(field->type->schema);
    cJSON_AddStringToObject(schema, "description", field->help);
    if (field->table) {
        pt_phrase reference = {0};
        pt_phrase_add(&reference, "#/$defs/%s", field->table->name);
        cJSON_AddStringToObject(schema, "$ref", reference.text);
    }
    if (field->nullable) {
        const char *const types[] = {cJSON_GetStringValue(cJSON_GetObjectItem(schema, "type")), "null", NULL};
        cJSON_ReplaceItemInObject(schema, "type", word_list(types));
    }
    if (field->choices) cJSON_AddItemToObject(schema, "enum", word_list(field->choices));
    if (field->min < field->max && isfinite(field->min))
        cJSON_AddNumberToObject(schema, field->above_min ? "exclusiveMinimum" : "minimum", field->min);
    if (field->min < field->max && isfinite(field->max)) cJSON_AddNumberToObject(schema, "maximum", field->max);
    if (field->preset) cJSON_AddRawToObject(schema, "default", field->preset);
    return schema;
}

static void require(cJSON *schema, const char *key) {
    cJSON *required = cJSON_GetObjectItem(schema, "required");
    cJSON_AddItemToArray(required ? required : cJSON_AddArrayToObject(schema, "required"), cJSON_CreateString(key));
}

/* If the sibling is absent or has one of the values, the key is allowed, or required. Else it is forbidden. */
static cJSON *condition_schema(const pt_field *field) {
    cJSON *schema = cJSON_CreateObject();
    cJSON *siblings = cJSON_AddObjectToObject(cJSON_AddObjectToObject(schema, "if"), "properties");
    cJSON_AddItemToObject(cJSON_AddObjectToObject(siblings, field->only.key), "enum", word_list(field->only.values));
    if (field->required) require(cJSON_AddObjectToObject(schema, "then"), field->key);
    require(cJSON_AddObjectToObject(cJSON_AddObjectToObject(schema, "else"), "not"), field->key);
    return schema;
}

static void add_table(cJSON *schema, const pt_key_table *table) {
    cJSON_AddStringToObject(schema, "type", "object");
    cJSON_AddFalseToObject(schema, "additionalProperties");
    cJSON *properties = cJSON_AddObjectToObject(schema, "properties"), *rules = cJSON_CreateArray();
    for (const pt_field *field = table->fields; field < table->fields + table->count; field++) {
        cJSON_AddItemToObject(properties, field->key, field_schema(field));
        if (field->only.key)
            cJSON_AddItemToArray(rules, condition_schema(field));
        else if (field->required)
            require(schema, field->key);
    }
    cJSON_AddTrueToObject(properties, "comment");
    cJSON_AddTrueToObject(properties, "$schema");
    if (table->schema) cJSON_AddItemToArray(rules, cJSON_Parse(table->schema));
    if (cJSON_GetArraySize(rules))
        cJSON_AddItemToObject(schema, "allOf", rules);
    else
        cJSON_Delete(rules);
}

cJSON *pt_job_schema(void) {
    cJSON *schema = cJSON_CreateObject();
    cJSON_AddStringToObject(schema, "$schema", "https://json-schema.org/draft/2020-12/schema");
    cJSON_AddStringToObject(schema, "title", "A pairtile job");
    add_table(schema, &pt_job_table);
    cJSON *definitions = cJSON_AddObjectToObject(schema, "$defs");
    for (const pt_key_table *const *table = pt_key_tables; *table; table++)
        if (*table != &pt_job_table) add_table(cJSON_AddObjectToObject(definitions, (*table)->name), *table);
    return schema;
}

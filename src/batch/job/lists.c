/* Reading lists and objects, and the keys of any job whose values are made of them. */
#include "batch/job/types.h"
#include "core/base/memory.h"
#include "core/base/sizes.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_HINTS = 256 };

void *pt_read_list(pt_reading *reading, const pt_field *field, const pt_field *element, const pt_node *node,
                   size_t element_bytes, bool or_one, size_t *count) {
    const bool is_list = cJSON_IsArray(node->json);
    const size_t length = is_list ? (size_t)cJSON_GetArraySize(node->json) : or_one;
    if (!length) {
        pt_refuse_form(reading, field, node);
        return NULL;
    }
    char *values = pt_reading_alloc(reading, length, element_bytes);
    if (!values) return NULL;
    *count = length;
    pt_reading_hash(reading, &(uint64_t){length}, sizeof(uint64_t));
    if (!is_list) return element->type->read(reading, field, node, values) ? NULL : values;
    PT_FOR_EACH_CHILD(child, node) {
        if (element->type->read(reading, element, &child, values + child.index * element_bytes)) return NULL;
    }
    return values;
}

static int compare_integers(const void *a, const void *b) {
    const int64_t x = *(const int64_t *)a, y = *(const int64_t *)b;
    return (x > y) - (x < y);
}

pt_status pt_refuse_repeats(pt_reading *reading, const pt_node *node, const char *noun, const int64_t *values,
                            size_t count, size_t stride) {
    int64_t *sorted = pt_alloc(count, sizeof *sorted, reading->err);
    if (!sorted) return PT_ENOMEM;
    for (size_t i = 0; i < count; i++) memcpy(&sorted[i], (const char *)values + i * stride, sizeof *sorted);
    qsort(sorted, count, sizeof *sorted, compare_integers);
    for (size_t i = 1; i < count && !reading->err->status; i++)
        if (sorted[i] == sorted[i - 1])
            pt_complain(reading, node, "has %s %" PRId64 " twice; list each once", noun, sorted[i]);
    free(sorted);
    return reading->err->status;
}

static pt_status read_object(pt_reading *reading, const pt_field *field, const pt_node *node, void *to) {
    return pt_read_object(reading, field->table, node, to);
}

static pt_status read_section(pt_reading *reading, const pt_field *field, const pt_node *node, void *to) {
    *(bool *)to = true;
    return read_object(reading, field, node, to);
}

/* A number is kept with its sign, so that it is not taken for a header's name such as "0". */
static pt_status read_column(pt_reading *reading, const pt_field *field, const pt_node *node, void *to) {
    const double number = cJSON_GetNumberValue(node->json);
    if (!(fabs(number) <= INT32_MAX && number == floor(number))) return pt_text_type.read(reading, field, node, to);
    *(const char **)to = pt_reading_format(reading, "%+d", (int)number);
    return reading->err->status;
}

static pt_status read_names(pt_reading *reading, const pt_field *field, const pt_node *node, void *to) {
    pt_strings *names = to;
    names->values =
        pt_read_list(reading, field, &(pt_field){.type = &pt_column_type}, node, sizeof(char *), true, &names->count);
    return reading->err->status;
}

/* The names are kept, and hashed, in one order whatever order they came in. */
static pt_status read_store(pt_reading *reading, const pt_field *field, const pt_node *node, void *to) {
    static const char *const matrices[] = {"train", "test", "rmsd", NULL};
    if (!cJSON_IsArray(node->json)) return pt_refuse_form(reading, field, node);
    bool listed[PT_COUNT_OF(matrices)] = {0};
    PT_FOR_EACH_CHILD(child, node) {
        const char *name = cJSON_GetStringValue(child.json);
        size_t i = 0;
        while (matrices[i] && !(name && !strcmp(name, matrices[i]))) i++;
        if (!matrices[i]) return pt_refuse_value(reading, &child, pt_choices_phrase(matrices).text);
        if (listed[i]) return pt_refuse(reading, node, "has \"%s\" twice; list each once", name);
        listed[i] = true;
    }
    pt_strings *store = to;
    store->values = pt_reading_alloc(reading, PT_COUNT_OF(matrices), sizeof *store->values);
    if (!store->values) return PT_ENOMEM;
    for (size_t i = 0; matrices[i]; i++)
        if (listed[i]) store->values[store->count++] = matrices[i];
    pt_reading_hash(reading, listed, sizeof listed);
    return PT_OK;
}

/* Open MPI's limits are the least, and an MPI library aborts on a key or a value past its own. */
static pt_status read_hint(pt_reading *reading, const pt_node *hint, const char *pair[2]) {
    enum { LONGEST_KEY = 35, LONGEST_VALUE = 255 };
    const char *key = hint->json->string, *text = cJSON_GetStringValue(hint->json);
    const double number = cJSON_GetNumberValue(hint->json);
    if (!*key || strlen(key) > LONGEST_KEY)
        return pt_refuse(reading, hint, "is no name of a hint: those have 1 to %d characters", LONGEST_KEY);
    if (pt_node_member(hint->parent, key).json != hint->json)
        return pt_refuse(reading, hint, "is repeated; give each key once");
    if (text ? !*text || strlen(text) > LONGEST_VALUE : !(fabs(number) <= 0x1p53 && number == floor(number)))
        return pt_refuse_value(reading, hint, "a string of 1 to 255 characters, or a whole number");
    pair[0] = pt_reading_format(reading, "%s", key);
    pair[1] = text ? pt_reading_format(reading, "%s", text) : pt_reading_format(reading, "%.0f", number);
    return reading->err->status;
}

static pt_status read_hints(pt_reading *reading, const pt_field *field, const pt_node *node, void *to) {
    if (!cJSON_IsObject(node->json)) return pt_refuse_form(reading, field, node);
    const int count = cJSON_GetArraySize(node->json);
    if (count > MOST_HINTS) return pt_refuse(reading, node, "has %d hints; the limit is %d", count, MOST_HINTS);
    pt_strings *hints = to;
    hints->values = pt_reading_alloc(reading, 2 * count, sizeof *hints->values);
    if (!hints->values) return PT_ENOMEM;
    PT_FOR_EACH_CHILD(hint, node) {
        if (read_hint(reading, &hint, hints->values + hints->count)) return reading->err->status;
        hints->count += 2;
    }
    return PT_OK;
}

static pt_status read_channels(pt_reading *reading, const pt_field *field, const pt_node *node, void *to) {
    const int count = cJSON_IsArray(node->json) ? cJSON_GetArraySize(node->json) : 0;
    if (count > PT_MAX_CHANNELS)
        return pt_refuse(reading, node, "has %d channels; the limit is %d", count, PT_MAX_CHANNELS);
    const pt_field channel = {.type = &pt_object_type, .table = &pt_channel_table};
    pt_job_kernel *kernel = to;
    kernel->channels =
        pt_read_list(reading, field, &channel, node, sizeof *kernel->channels, false, &kernel->channel_count);
    return reading->err->status;
}

static pt_status read_pin(pt_reading *reading, const pt_field *field, const pt_node *node, void *to) {
    static const pt_field item = {.type = &pt_integer_type, .max = PT_MAX_ITEMS - 1};
    static const pt_field coordinate = {.type = &pt_real_type, .min = -INFINITY, .max = INFINITY};
    if (!cJSON_IsArray(node->json) || cJSON_GetArraySize(node->json) != 3) return pt_refuse_form(reading, field, node);
    pt_pin *pin = to;
    void *const parts[] = {&pin->item, &pin->x, &pin->y};
    for (size_t i = 0; i < PT_COUNT_OF(parts); i++) {
        const pt_field *part = i ? &coordinate : &item;
        const pt_node child = {cJSON_GetArrayItem(node->json, (int)i), node, i};
        if (part->type->read(reading, part, &child, parts[i])) return PT_EJOB;
    }
    return PT_OK;
}

static pt_status read_pins(pt_reading *reading, const pt_field *field, const pt_node *node, void *to) {
    static const pt_field_type pin_type = {.read = read_pin, .forms = "[item, x, y]"};
    if (cJSON_IsArray(node->json) && !node->json->child) return PT_OK;
    pt_job_map *map = to;
    map->pins =
        pt_read_list(reading, field, &(pt_field){.type = &pin_type}, node, sizeof *map->pins, false, &map->pin_count);
    if (!map->pins) return reading->err->status;
    return pt_refuse_repeats(reading, node, "item", &map->pins->item, map->pin_count, sizeof *map->pins);
}

const pt_field_type pt_object_type = {read_object, "an object", "{}"};
const pt_field_type pt_section_type = {read_section, "an object", "{}"};
const pt_field_type pt_column_type = {read_column, "a header name, or a column's number from 0",
                                      PT_JSON({"type": ["string", "integer"], "minLength": 1})};
const pt_field_type pt_names_type = {read_names,
                                     "a header name, a number from 0, a slice such as \"1:\", or a list of those",
                                     PT_JSON({"type": ["string", "integer", "array"], "minLength": 1, "minItems": 1,
             "items": {"type": ["string", "integer"], "minLength": 1}})};
const pt_field_type pt_store_type = {
    read_store, "a list of \"train\", \"test\" or \"rmsd\"",
    PT_JSON({"type": "array", "uniqueItems": true, "items": {"enum": ["train", "test", "rmsd"]}})};
const pt_field_type pt_hints_type = {
    read_hints, "an object, such as {\"striping_factor\": \"16\"}",
    PT_JSON({"type": "object", "additionalProperties": {"type": ["string", "integer"], "minLength": 1}})};
const pt_field_type pt_channels_type = {
    read_channels, "a list of 1 to 1024 channels",
    PT_JSON({"type": "array", "minItems": 1, "maxItems": 1024, "items": {"$ref": "#/$defs/channel"}})};
const pt_field_type pt_pins_type = {
    read_pins, "a list of [item, x, y]",
    PT_JSON({"type": "array", "items": {"type": "array", "minItems": 3, "maxItems": 3, "items": {"type": "number"},
                                        "prefixItems": [{"type": "integer", "minimum": 0}]}})};

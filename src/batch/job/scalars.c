/* Reading single values: truth values, numbers, words and sizes. */
#include "batch/job/types.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

/* Past this, a JSON number no longer holds every integer. */
static const double largest_integer = 0x1p53;

static pt_status keep(pt_reading *reading, void *to, const void *value, size_t bytes) {
    memcpy(to, value, bytes);
    pt_reading_hash(reading, value, bytes);
    return PT_OK;
}

static pt_status read_boolean(pt_reading *reading, const pt_field *field, const pt_node *node, void *to) {
    if (!cJSON_IsBool(node->json)) return pt_refuse_form(reading, field, node);
    return keep(reading, to, &(bool){cJSON_IsTrue(node->json)}, sizeof(bool));
}

static pt_status read_answer(pt_reading *reading, const pt_field *field, const pt_node *node, void *to) {
    bool yes = false;
    if (read_boolean(reading, field, node, &yes)) return PT_EJOB;
    *(pt_answer *)to = yes ? PT_YES : PT_NO;
    return PT_OK;
}

static bool is_in_range(const pt_field *field, double value) {
    return isfinite(value) && (field->above_min ? value > field->min : value >= field->min) && value <= field->max;
}

static pt_status read_integer(pt_reading *reading, const pt_field *field, const pt_node *node, void *to) {
    const double value = cJSON_GetNumberValue(node->json);
    if (!is_in_range(field, value) || value != floor(value)) return pt_refuse_form(reading, field, node);
    if (fabs(value) > largest_integer) return pt_refuse_value(reading, node, "no larger than 2^53");
    return keep(reading, to, &(int64_t){(int64_t)value}, sizeof(int64_t));
}

static pt_status read_real(pt_reading *reading, const pt_field *field, const pt_node *node, void *to) {
    const double value = cJSON_GetNumberValue(node->json) + 0.0; /* the sum turns −0 into 0 */
    if (!is_in_range(field, value)) return pt_refuse_form(reading, field, node);
    return keep(reading, to, &value, sizeof value);
}

static pt_status read_text(pt_reading *reading, const pt_field *field, const pt_node *node, void *to) {
    const char *text = cJSON_GetStringValue(node->json);
    if (!text || !*text) return pt_refuse_form(reading, field, node);
    pt_reading_hash_text(reading, text);
    *(const char **)to = pt_reading_format(reading, "%s", text);
    return reading->err->status;
}

/* Returns −1 on failure. */
static int find_choice(pt_reading *reading, const pt_field *field, const pt_node *node) {
    const char *text = cJSON_GetStringValue(node->json);
    for (int i = 0; text && field->choices[i]; i++)
        if (!strcmp(text, field->choices[i])) {
            pt_reading_hash_text(reading, text);
            return i;
        }
    pt_refuse_form(reading, field, node);
    return -1;
}

static pt_status read_choice(pt_reading *reading, const pt_field *field, const pt_node *node, void *to) {
    const int choice = find_choice(reading, field, node);
    if (choice >= 0) memcpy(to, &(int){field->first_choice + choice}, sizeof choice);
    return reading->err->status;
}

static pt_status read_word(pt_reading *reading, const pt_field *field, const pt_node *node, void *to) {
    const int choice = find_choice(reading, field, node);
    if (choice >= 0) *(const char **)to = field->choices[choice];
    return reading->err->status;
}

static pt_status read_character(pt_reading *reading, const pt_field *field, const pt_node *node, void *to) {
    if (field->choices && find_choice(reading, field, node) < 0) return PT_EJOB;
    const char *text = cJSON_GetStringValue(node->json);
    if (!text || strlen(text) != 1 || !isascii(*text) || strchr("\"\r\n", *text))
        return pt_refuse_form(reading, field, node);
    return keep(reading, to, text, 1);
}

/* "8G", "1.5 GiB" or "512mb", in powers of 1024 as Slurm counts them. NaN for anything else. */
static double bytes_from_text(const char *text) {
    static const char units[] = "KMGT";
    char *end;
    double bytes = strtod(text, &end);
    if (!isdigit((unsigned char)*text) || end != text + strspn(text, "0123456789.")) return NAN;
    end += *end == ' ';
    const char *unit = *end ? strchr(units, toupper((unsigned char)*end)) : NULL;
    if (unit) {
        bytes = ldexp(bytes, 10 * (int)(unit - units + 1));
        end += strcasecmp(end + 1, "iB") ? 1 : 2;
    }
    return !*end || !strcasecmp(end, "B") ? bytes : NAN;
}

static pt_status read_bytes(pt_reading *reading, const pt_field *field, const pt_node *node, void *to) {
    const char *text = cJSON_GetStringValue(node->json);
    const double bytes = text ? bytes_from_text(text) : cJSON_GetNumberValue(node->json);
    if (!(bytes >= 1 && bytes <= largest_integer)) return pt_refuse_form(reading, field, node);
    return keep(reading, to, &(int64_t){(int64_t)bytes}, sizeof(int64_t));
}

const pt_field_type pt_boolean_type = {read_boolean, "true or false", PT_JSON({"type": "boolean"})};
const pt_field_type pt_answer_type = {read_answer, "true or false", PT_JSON({"type": "boolean"})};
const pt_field_type pt_integer_type = {read_integer, "a whole number", PT_JSON({"type": "integer"})};
const pt_field_type pt_real_type = {read_real, "a number", PT_JSON({"type": "number"})};
const pt_field_type pt_text_type = {read_text, "a name", PT_JSON({"type": "string", "minLength": 1})};
const pt_field_type pt_choice_type = {read_choice, "a word", PT_JSON({"type": "string"})};
const pt_field_type pt_word_type = {read_word, "a word", PT_JSON({"type": "string"})};
const pt_field_type pt_character_type = {read_character, "one character, such as \";\" or \"\\t\"",
                                         PT_JSON({"type": "string", "pattern": "^[\\t !#-~]$"})};
const pt_field_type pt_bytes_type = {
    read_bytes, "a size, such as \"8G\" or \"512M\"",
    PT_JSON({"type": ["string", "number"], "minimum": 1, "pattern": "^[0-9]+[.]?[0-9]* ?([KMGTkmgt]([Ii]?[Bb])?|[Bb])?$"})};

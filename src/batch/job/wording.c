/* The words in which messages and the manual speak of keys and values. */
#include "batch/job/field.h"

#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

void pt_phrase_add(pt_phrase *phrase, const char *format, ...) {
    const size_t used = strlen(phrase->text);
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(phrase->text + used, sizeof phrase->text - used, format, arguments);
    va_end(arguments);
}

pt_phrase pt_choices_phrase(const char *const *choices) {
    pt_phrase phrase = {0};
    for (size_t i = 0; choices[i]; i++)
        pt_phrase_add(&phrase, "%s\"%s\"", i == 0 ? "" : choices[i + 1] ? ", " : " or ", choices[i]);
    return phrase;
}

pt_phrase pt_forms_phrase(const pt_field *field) {
    if (field->choices) return pt_choices_phrase(field->choices);
    pt_phrase phrase = {0};
    pt_phrase_add(&phrase, "%s", field->type->forms);
    if (field->min == field->max || !isfinite(field->min)) return phrase;
    if (field->above_min)
        pt_phrase_add(&phrase, " above %.15g", field->min);
    else
        pt_phrase_add(&phrase, isfinite(field->max) ? " from %.15g" : ", %.15g or more", field->min);
    if (isfinite(field->max)) pt_phrase_add(&phrase, field->above_min ? ", up to %.15g" : " to %.15g", field->max);
    return phrase;
}

/* Users' text is cut short, and kept to one line. */
static void add_excerpt(pt_phrase *phrase, const char *text) {
    enum { MOST_BYTES = 60 };
    size_t i = 0;
    for (; text[i] && (i < MOST_BYTES || (i < MOST_BYTES + 3 && (text[i] & 0xc0) == 0x80)); i++)
        pt_phrase_add(phrase, (unsigned char)text[i] < ' ' ? "\\u%04x" : "%c", text[i]);
    if (text[i]) pt_phrase_add(phrase, "...");
}

/* Spelt as --set takes it. */
static void add_place(pt_phrase *phrase, const pt_node *node) {
    if (node->parent->parent) {
        add_place(phrase, node->parent);
        pt_phrase_add(phrase, ".");
    }
    if (cJSON_IsArray(node->parent->json))
        pt_phrase_add(phrase, "%zu", node->index);
    else
        add_excerpt(phrase, node->json->string);
}

void pt_complain(pt_reading *reading, const pt_node *node, const char *format, ...) {
    char text[sizeof reading->err->message];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    pt_phrase place = {0};
    if (node->parent) add_place(&place, node);
    const char *quote = node->parent ? "\"" : "";
    pt_error_set(reading->err, PT_EJOB, "%s: %s%s%s %s", reading->job->path, quote,
                 node->parent ? place.text : "the job", quote, text);
}

static pt_phrase value_phrase(const cJSON *value) {
    pt_phrase phrase = {0};
    if (cJSON_IsString(value)) {
        pt_phrase_add(&phrase, "\"");
        add_excerpt(&phrase, value->valuestring);
        pt_phrase_add(&phrase, "\"");
    } else if (cJSON_IsNumber(value)) {
        pt_phrase_add(&phrase, isfinite(value->valuedouble) ? "%.15g" : "too large for float64", value->valuedouble);
    } else if (cJSON_IsArray(value)) {
        pt_phrase_add(&phrase, value->child ? "a list of %d" : "an empty list", cJSON_GetArraySize(value));
    } else {
        pt_phrase_add(&phrase, cJSON_IsObject(value) ? "an object"
                               : cJSON_IsNull(value) ? "null"
                               : cJSON_IsTrue(value) ? "true"
                                                     : "false");
    }
    return phrase;
}

pt_status pt_refuse_value(pt_reading *reading, const pt_node *node, const char *forms) {
    return pt_refuse(reading, node, "is %s; it must be %s", value_phrase(node->json).text, forms);
}

pt_status pt_refuse_form(pt_reading *reading, const pt_field *field, const pt_node *node) {
    return pt_refuse_value(reading, node, pt_forms_phrase(field).text);
}

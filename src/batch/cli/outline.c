/* Printing a JSON object for people. */
#include "batch/cli/outline.h"

#include "core/base/utf8.h"

#include <stdio.h>
#include <string.h>

enum { MOST_SHOWN = 40 /* elements of a list */ };

static bool fits_a_line(const cJSON *value) {
    for (const cJSON *child = value->child; child; child = child->next)
        if (cJSON_IsObject(child) || !fits_a_line(child)) return false;
    return true;
}

/* Quotes show text that would otherwise be invisible, such as a blank or a tab. */
static void print_string(const cJSON *value) {
    const char *text = value->valuestring;
    printf((unsigned char)*text > ' ' ? "%s" : "\"%s\"", pt_escape(text).text);
}

static void print_inline(const cJSON *value, bool nested) {
    if (cJSON_IsString(value)) {
        print_string(value);
    } else if (cJSON_IsNumber(value)) {
        printf(value->valuedouble == value->valueint ? "%.0f" : "%.7g", value->valuedouble);
    } else if (!cJSON_IsArray(value) && !cJSON_IsObject(value)) {
        fputs(cJSON_IsNull(value) ? "unknown" : cJSON_IsTrue(value) ? "yes" : "no", stdout);
    } else if (!value->child) {
        fputs("none", stdout);
    } else {
        const bool is_shape = cJSON_IsArray(value) && value->string && strstr(value->string, "shape");
        const bool bracketed = nested && !is_shape;
        int shown = 0;
        if (bracketed) putchar('[');
        for (const cJSON *child = value->child; child && shown < MOST_SHOWN; child = child->next) {
            if (shown++) fputs(is_shape ? " x " : ", ", stdout);
            if (cJSON_IsObject(value)) printf("%s ", pt_escape(child->string).text);
            print_inline(child, true);
        }
        if (cJSON_GetArraySize(value) > shown) printf(", ... (%d in all)", cJSON_GetArraySize(value));
        if (bracketed) putchar(']');
    }
}

static void print_members(const cJSON *parent, int depth) {
    int index = 0;
    for (const cJSON *member = parent->child; member; member = member->next, index++) {
        if (cJSON_IsArray(parent) && index == MOST_SHOWN) {
            printf("%*s... (%d in all)\n", 2 * depth, "", cJSON_GetArraySize(parent));
            break;
        }
        if (cJSON_IsArray(parent))
            printf("%*s%d:", 2 * depth, "", index);
        else
            printf("%*s%s:", 2 * depth, "", pt_escape(member->string).text);
        if (fits_a_line(member) && (depth > 0 || !cJSON_IsObject(member) || !member->child)) {
            putchar(' ');
            print_inline(member, false);
            putchar('\n');
        } else {
            putchar('\n');
            print_members(member, depth + 1);
        }
    }
}

void pt_print_outline(const cJSON *object) { print_members(object, 0); }

/* From a job's text to a JSON document and back. */
#include "batch/job/document.h"
#include "core/base/memory.h"

#include <ctype.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static pt_status refuse_at(const char *path, const char *text, size_t offset, const char *why, pt_error *err) {
    size_t line = 1, column = 1;
    for (size_t i = 0; i < offset; i++) {
        if (text[i] == '\n')
            line++, column = 1;
        else
            column += (text[i] & 0xc0) != 0x80; /* characters of UTF-8, not bytes */
    }
    return pt_fail(err, PT_EJOB, "%s: line %zu, column %zu: this is not valid JSON: %s", path, line, column, why);
}

static size_t skip_space_back(const char *text, size_t offset) {
    while (offset && isspace((unsigned char)text[offset - 1])) offset--;
    return offset;
}

/* cJSON says only where it stopped, which is one past the fault when it wanted a key. */
static pt_status refuse_syntax(const char *path, const char *text, size_t bytes, size_t offset, pt_error *err) {
    const size_t before_key = offset ? skip_space_back(text, offset - 1) : 0;
    if (before_key && strchr("{,", text[before_key - 1]) && !strchr("\"{[, \t\r\n", text[offset - 1]) &&
        !isdigit((unsigned char)text[offset - 1]))
        offset--;
    const size_t before = skip_space_back(text, offset);
    const char found = text[offset], previous = before ? text[before - 1] : '\0';
    const char *why = "look for a missing comma, colon, quote or bracket";
    if (offset >= skip_space_back(text, bytes))
        why = before ? "the text ends before every bracket and quote is closed" : "the file is empty";
    else if (previous == ',' && (found == '}' || found == ']'))
        why = "remove the comma before this bracket";
    else if (found == '/' || found == '#')
        why = "it has no comments; use a \"comment\" key";
    else if (found == '\\')
        why = "write a backslash as \\\\";
    else if (found == '\'' || isalpha((unsigned char)found) || !isascii(found))
        why = "keys and text go in straight double quotes, and true, false and null in lower case";
    return refuse_at(path, text, offset, why, err);
}

/* cJSON would cut a string short at \u0000. */
static const char *find_escaped_nul(const char *text) {
    for (; (text = strchr(text, '\\')) && text[1]; text += 2)
        if (!strncmp(text, "\\u0000", 6)) return text;
    return NULL;
}

pt_status pt_document_parse(const char *path, const char *text, size_t bytes, cJSON **document, pt_error *err) {
    if (memchr(text, '\0', bytes))
        return pt_fail(err, PT_EJOB, "%s: this is not JSON text; a job file is saved as UTF-8", path);
    if (bytes >= 3 && !memcmp(text, "\xef\xbb\xbf", 3)) text += 3, bytes -= 3;
    char *copy = pt_format(err, "%.*s", (int)bytes, text);
    if (!copy) return PT_ENOMEM;
    const char *end = copy, *nul = find_escaped_nul(copy);
    *document = cJSON_ParseWithOpts(copy, &end, false);
    const size_t rest = end - copy + (*document ? strspn(end, " \t\r\n") : 0);
    if (!*document)
        refuse_syntax(path, copy, bytes, rest, err);
    else if (rest < bytes)
        refuse_at(path, copy, rest, "there is more text after the job's closing bracket", err);
    else if (nul)
        refuse_at(path, copy, nul - copy, "no name or path may hold \\u0000", err);
    free(copy);
    return err->status;
}

/* cJSON would print a number's first 15 digits if they came within a rounding of it. */
static pt_status spell_numbers(cJSON *value, pt_error *err) {
    for (cJSON *child = value->child; child; child = child->next)
        if (spell_numbers(child, err)) return PT_ENOMEM;
    if (!cJSON_IsNumber(value) || !isfinite(value->valuedouble)) return PT_OK;
    char text[32];
    const bool is_int = value->valuedouble == value->valueint; /* as in long lists of atoms, and far quicker */
    if (is_int) snprintf(text, sizeof text, "%d", value->valueint);
    for (int digits = 15; !is_int && digits <= 17; digits++) {
        snprintf(text, sizeof text, "%.*g", digits, value->valuedouble);
        if (strtod(text, NULL) == value->valuedouble) break;
    }
    value->type ^= cJSON_Number | cJSON_Raw;
    value->valuestring = pt_format(err, "%s", text);
    return err->status;
}

char *pt_document_print(cJSON *document, pt_error *err) {
    char *text = spell_numbers(document, err) ? NULL : cJSON_PrintUnformatted(document);
    if (!text) pt_error_set(err, PT_ENOMEM, "out of memory printing the job");
    return text;
}

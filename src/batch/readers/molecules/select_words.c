/* Rewriting a selection in chemfiles' language, which lacks `protein`, `backbone`, `heavy`, ranges and bare C1'. */
#include "batch/readers/molecules/select.h"

#include "batch/readers/molecules/chemistry.h"
#include "core/base/memory.h"
#include "core/base/sizes.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

enum { LONGEST_SELECTION = 8192 }; /* chemfiles recurses once a word */
enum { WORD_BYTES = 24 };

const char *const pt_property_names[PT_PROPERTIES] = {"protein",   "backbone", "heavy",         "element",
                                                      "chainname", "segname",  "insertion_code"};

typedef enum { ALONE, WITH_LABELS, WITH_NUMBERS, AS_WRITTEN } word_form;

typedef struct {
    const char *spellings;
    word_form form;
    pt_question question; /* PT_QUESTIONS for none */
} keyword;

static const keyword keywords[] = {
    {"protein", ALONE, PT_ASKS_PROTEIN},
    {"backbone", ALONE, PT_ASKS_BACKBONE},
    {"heavy", ALONE, PT_ASKS_HEAVY},
    {"element [element]", WITH_LABELS, PT_ASKS_ELEMENT},
    {"chain chainid [chainid] [chainname]", WITH_LABELS, PT_ASKS_CHAIN},
    {"segid segname [segname]", WITH_LABELS, PT_ASKS_SEGMENT},
    {"icode [insertion_code]", WITH_LABELS, PT_ASKS_INSERTION},
    {"name type", WITH_LABELS, PT_ASKS_NAMES},
    {"resname", WITH_LABELS, PT_ASKS_RESIDUES},
    {"resid", WITH_NUMBERS, PT_ASKS_NUMBERS},
    {"index", WITH_NUMBERS, PT_QUESTIONS},
    {"mass", AS_WRITTEN, PT_ASKS_MASSES},
    {"is_bonded is_angle is_dihedral is_improper", AS_WRITTEN, PT_ASKS_BONDS},
};

static const char operators[] = "and or not";
static const char blanks[] = " \t\r\n";
static const char word_characters[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789_[]";
static const char label_characters[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789_'+-";

static const char *skip_blanks(const char *at) { return at + strspn(at, blanks); }

/* The length of the quoted text at `at`, quotes included; 0 if there is none. */
static int quoted_length(const char *at) {
    const char *close = *at == '"' ? strchr(at + 1, '"') : NULL;
    return close ? (int)(close - at) + 1 : 0;
}

static const keyword *find_keyword(const char *word) {
    for (const keyword *known = keywords; known < keywords + PT_COUNT_OF(keywords); known++)
        if (pt_is_one_of(word, known->spellings)) return known;
    return NULL;
}

/* Each of these rewrites what stands at `at`, and returns where that ends; NULL if it is at fault. */

/* chemfiles would take a word of the language for one more label, and silently lose the condition that it starts. */
static const char *write_labels(FILE *out, const char *at) {
    at = skip_blanks(at);
    if (!strncmp(at, "==", 2) || !strncmp(at, "!=", 2)) fprintf(out, " %.2s", at), at += 2;
    for (bool first = true;; first = false) {
        at = skip_blanks(at);
        const int quoted = quoted_length(at), length = quoted ? quoted : (int)strspn(at, label_characters);
        char word[WORD_BYTES];
        PT_LABEL_SET(word, at, length);
        if (length == 0 || pt_is_one_of(word, operators)) return at;
        if (!first && (find_keyword(word) || pt_is_one_of(word, "to"))) return NULL;
        fprintf(out, quoted ? " %.*s " : " \"%.*s\" ", length, at);
        at += length;
    }
}

/* A number, or a range that includes both its ends: "1 to 29", "1:29" or "1-29". NULL if there is none. */
static const char *parse_range(const char *at, long long *low, long long *high) {
    char *end;
    *low = *high = strtoll(at, &end, 10);
    if (end == at) return NULL;
    at = *end == ':' || *end == '-' ? end + 1 : !strncasecmp(skip_blanks(end), "to", 2) ? skip_blanks(end) + 2 : NULL;
    if (at) *high = strtoll(at, &end, 10);
    return end != at && strchr(" \t\r\n),", *end) ? end : NULL;
}

static const char *write_numbers(FILE *out, const char *word, const char *at) {
    long long low, high;
    if (!parse_range(at, &low, &high)) {
        fputs(word, out);
        return at;
    }
    const char *separator = "(";
    for (const char *end; (end = parse_range(at, &low, &high)); at = end, separator = " or ")
        fprintf(out, "%s(%s >= %lld and %s <= %lld)", separator, word, low, word, high);
    fputc(')', out);
    return at;
}

static const char *write_word(FILE *out, const char *at, bool asks[PT_QUESTIONS], const char **fault) {
    const int length = (int)strspn(at, word_characters);
    char word[WORD_BYTES];
    PT_LABEL_SET(word, at, length);
    for (char *letter = word; *letter; letter++) *letter = (char)tolower((unsigned char)*letter);
    const keyword *known = find_keyword(word);
    if (!known) {
        fprintf(out, "%.*s", length, pt_is_one_of(word, operators) ? word : at);
        *fault = "the only properties are [element], [chainname], [segname] and [insertion_code]";
        return strchr(word, '[') ? NULL : at + length; /* chemfiles would take an unknown property for a blank one */
    }
    if (known->question != PT_QUESTIONS) asks[known->question] = true;
    if (known->form == WITH_NUMBERS) return write_numbers(out, word, at + length);
    if (known->question < PT_PROPERTIES)
        fprintf(out, known->form == ALONE ? "([%s] == yes)" : "[%s]", pt_property_names[known->question]);
    else
        fputs(word, out);
    *fault =
        "a list of names runs into a word of the language; join conditions with `and` or `or`, and list every name";
    return known->form == WITH_LABELS ? write_labels(out, at + length) : at + length;
}

char *pt_selection_translate(const char *text, const char *key, bool asks[PT_QUESTIONS], pt_error *err) {
    if (strlen(text) > LONGEST_SELECTION) {
        pt_error_set(err, PT_EJOB, "%s is longer than %d characters; give a list of indices instead", key,
                     LONGEST_SELECTION);
        return NULL;
    }
    char *translated = NULL;
    size_t bytes;
    FILE *out = open_memstream(&translated, &bytes);
    const char *at = text, *fault = NULL;
    while (out && at && *at) {
        const int length = (int)pt_max(1, quoted_length(at));
        if (strchr(word_characters, *at))
            at = write_word(out, at, asks, &fault);
        else
            fprintf(out, "%.*s", length, at), at += length;
    }
    if (!out || fclose(out)) pt_error_set(err, PT_ENOMEM, "out of memory reading %s", key);
    if (!at) pt_error_set(err, PT_EJOB, "%s is \"%.300s\", but %s", key, text, fault);
    if (!err->status) return translated;
    free(translated);
    return NULL;
}

/* Rewriting a selection in chemfiles' language, which lacks words such as `protein`, ranges, wildcards, `within` and
 * bare C1'. */
#include "batch/readers/molecules/select_terms.h"

#include "batch/readers/molecules/chemistry.h"
#include "batch/readers/tables/number.h"
#include "core/base/memory.h"
#include "core/base/sizes.h"

#include <ctype.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

enum { LONGEST_SELECTION = 8192 }; /* chemfiles recurses once a word */
enum { WORD_BYTES = 24 };

const char *const pt_property_names[PT_PROPERTIES] = {"protein",   "backbone", "sidechain",     "nucleic",
                                                      "water",     "heavy",    "hydrogen",      "element",
                                                      "chainname", "segname",  "insertion_code"};

typedef enum { ALONE, WITH_LABELS, WITH_NUMBERS, WITH_SELECTION, AS_WRITTEN } word_form;

typedef struct {
    const char *spellings;
    word_form form;
    pt_question question; /* PT_QUESTIONS for none */
} keyword;

static const keyword keywords[] = {
    {"protein", ALONE, PT_ASKS_PROTEIN},
    {"backbone", ALONE, PT_ASKS_BACKBONE},
    {"sidechain", ALONE, PT_ASKS_SIDECHAIN},
    {"nucleic", ALONE, PT_ASKS_NUCLEIC},
    {"water", ALONE, PT_ASKS_WATER},
    {"heavy", ALONE, PT_ASKS_HEAVY},
    {"hydrogen", ALONE, PT_ASKS_HYDROGEN},
    {"within", WITH_SELECTION, PT_QUESTIONS},
    {"same", WITH_SELECTION, PT_ASKS_RESIDUES},
    {"element [element]", WITH_LABELS, PT_ASKS_ELEMENT},
    {"chain chainid [chainid] [chainname]", WITH_LABELS, PT_ASKS_CHAIN},
    {"segid segname [segname]", WITH_LABELS, PT_ASKS_SEGMENT},
    {"icode [insertion_code]", WITH_LABELS, PT_ASKS_INSERTION},
    {"name", WITH_LABELS, PT_ASKS_NAMES},
    {"type", WITH_LABELS, PT_ASKS_TYPES},
    {"resname", WITH_LABELS, PT_ASKS_RESIDUES},
    {"resid", WITH_NUMBERS, PT_ASKS_NUMBERS},
    {"index", WITH_NUMBERS, PT_QUESTIONS},
    {"mass", AS_WRITTEN, PT_ASKS_MASSES},
    {"is_bonded is_angle is_dihedral is_improper", AS_WRITTEN, PT_ASKS_BONDS},
};

static const char operators[] = "and or not";
static const char blanks[] = " \t\r\n";
static const char word_characters[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789_[]";
static const char label_characters[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789_'+-*?";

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

static const char *refuse(const pt_query *q, const char *fault) {
    pt_error_set(q->err, PT_EJOB, "%s is \"%.300s\", but %s", q->key, q->text, fault);
    return NULL;
}

static const char too_many_marks[] =
    "that has too many wildcards and `within`s; simplify it, or give a list of indices";

/* Takes over marks, which may be NULL, and writes the term that asks for them. Returns whether there was room. */
static bool write_marks(FILE *out, pt_query *q, bool *marks, bool negated) {
    if (!marks || q->mark_count == PT_MOST_MARKS) {
        free(marks);
        refuse(q, too_many_marks);
        return false;
    }
    fprintf(out, "([mark%d] == %s)", q->mark_count, negated ? "no" : "yes");
    q->marks[q->mark_count++] = marks;
    return true;
}

/* The length of the label at `at`, with any quotes; 0 at the end of a list. */
static int label_length(const char *at) {
    if (quoted_length(at)) return quoted_length(at);
    char word[WORD_BYTES];
    const int length = (int)strspn(at, label_characters);
    PT_LABEL_SET(word, at, length);
    return pt_is_one_of(word, operators) ? 0 : length;
}

static bool *mark_labels(const pt_query *q, pt_question question, const char *at) {
    bool *marks = pt_alloc(q->scene->topology->count, sizeof *marks, q->err);
    for (int length; marks && (length = label_length(at)); at = skip_blanks(at + length)) {
        const bool quoted = *at == '"';
        char label[WORD_BYTES];
        PT_LABEL_SET(label, at + quoted, length - 2 * quoted);
        pt_mark_matches(q->scene->topology, question, label, quoted, marks);
    }
    return marks;
}

/* Each of these rewrites what stands at `at`, and returns where that ends; NULL if it is at fault. */

/* chemfiles would take a word of the language for one more label, and silently lose the condition that it starts. */
static const char *write_labels(FILE *out, pt_query *q, const char *word, pt_question question, const char *at) {
    const char *comparison = skip_blanks(at);
    const int compares = !strncmp(comparison, "==", 2) || !strncmp(comparison, "!=", 2) ? 2 : 0;
    const char *start = skip_blanks(comparison + compares), *end = start;
    bool wild = false;
    for (int length; (length = label_length(end)); end = skip_blanks(end + length)) {
        char label[WORD_BYTES];
        PT_LABEL_SET(label, end, length);
        if (end > start && (find_keyword(label) || pt_is_one_of(label, "to")))
            return refuse(q,
                          "a list of names runs into a word of the language; join conditions with `and` or `or`, and "
                          "list every name");
        wild |= *end != '"' && strpbrk(label, "*?");
    }
    if (wild) return write_marks(out, q, mark_labels(q, question, start), *comparison == '!') ? end : NULL;
    fprintf(out, question < PT_PROPERTIES ? "[%s] %.*s" : "%s %.*s",
            question < PT_PROPERTIES ? pt_property_names[question] : word, compares, comparison);
    for (int length; (length = label_length(start)); start = skip_blanks(start + length))
        fprintf(out, *start == '"' ? " %.*s " : " \"%.*s\" ", length, start);
    return end;
}

static const char *skip_word(const char *at, const char *word) {
    if (!at) return NULL;
    at = skip_blanks(at);
    return strspn(at, word_characters) == strlen(word) && !strncasecmp(at, word, strlen(word)) ? at + strlen(word)
                                                                                               : NULL;
}

/* As in VMD and MDAnalysis, the inner selection runs to the end of the brackets that it stands in. */
static const char *end_of_inner(const char *at) {
    for (int depth = 0; *at && (depth > 0 || !strchr("),", *at)); at += pt_max(1, quoted_length(at)))
        depth += (*at == '(') - (*at == ')');
    return at;
}

static const char *write_inner(FILE *out, pt_query *q, bool within, const char *at) {
    double reach = 0;
    at = within ? skip_word(pt_number_parse(skip_blanks(at), '.', &reach), "of")
                : skip_word(skip_word(at, "residue"), "as");
    if (!at || !isfinite(reach) || reach < 0)
        return refuse(q, "these are written `within 5 of SELECTION`, in angstroms, and `same residue as SELECTION`");
    if (q->depth > PT_MOST_MARKS) return refuse(q, too_many_marks);
    at = skip_blanks(at);
    const char *end = end_of_inner(at);
    char *inner = pt_format(q->err, "%.*s", (int)(end - at), at);
    bool *marks = inner ? pt_query_evaluate(q, inner) : NULL;
    free(inner);
    if (marks && within) pt_mark_within(q->scene, reach, marks, q->err);
    if (marks && !within && q->scene->topology->atoms) pt_mark_whole_residues(q->scene->topology, marks);
    return write_marks(out, q, marks, false) ? end : NULL;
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

static const char *write_numbers(FILE *out, const pt_query *q, const char *word, const char *at) {
    long long low, high;
    if (!parse_range(at, &low, &high)) {
        fputs(word, out);
        return at;
    }
    const char *separator = "(";
    for (const char *end; (end = parse_range(at, &low, &high)); at = end, separator = " or ") {
        if (low > high) return refuse(q, "a range in it runs backwards; put its lower number first");
        fprintf(out, "%s(%s >= %lld and %s <= %lld)", separator, word, low, word, high);
    }
    fputc(')', out);
    return at;
}

static const char *write_word(FILE *out, pt_query *q, const char *at) {
    const int length = (int)strspn(at, word_characters);
    char word[WORD_BYTES];
    PT_LABEL_SET(word, at, length);
    for (char *letter = word; *letter; letter++) *letter = (char)tolower((unsigned char)*letter);
    const keyword *known = find_keyword(word);
    if (!known && strchr(word, '[')) /* chemfiles would take an unknown property for a blank one */
        return refuse(q, "the only properties are [element], [chainname], [segname] and [insertion_code]");
    if (!known) {
        fprintf(out, "%.*s", length, pt_is_one_of(word, operators) ? word : at);
        return at + length;
    }
    if (known->question != PT_QUESTIONS) q->asks[known->question] = true;
    switch (known->form) {
    case WITH_LABELS: return write_labels(out, q, word, known->question, at + length);
    case WITH_NUMBERS: return write_numbers(out, q, word, at + length);
    case WITH_SELECTION: return write_inner(out, q, !strcmp(word, "within"), at + length);
    case ALONE: fprintf(out, "([%s] == yes)", word); break;
    case AS_WRITTEN: fputs(word, out); break;
    }
    return at + length;
}

char *pt_query_translate(pt_query *query, const char *part) {
    pt_error *err = query->err;
    if (strlen(part) > LONGEST_SELECTION) {
        pt_error_set(err, PT_EJOB, "%s is longer than %d characters; give a list of indices instead", query->key,
                     LONGEST_SELECTION);
        return NULL;
    }
    char *translated = NULL;
    size_t bytes;
    FILE *out = open_memstream(&translated, &bytes);
    for (const char *at = part; out && at && *at;) {
        const int length = (int)pt_max(1, quoted_length(at));
        if (strchr(word_characters, *at))
            at = write_word(out, query, at);
        else
            fprintf(out, "%.*s", length, at), at += length;
    }
    if (!out || fclose(out)) pt_error_set(err, PT_ENOMEM, "out of memory reading %s", query->key);
    if (!err->status) return translated;
    free(translated);
    return NULL;
}

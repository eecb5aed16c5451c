/* GROMACS index files: groups of atoms, each under a line such as "[ C-alpha ]", counted from 1. */
#include "batch/readers/molecules/formats/text.h"
#include "batch/readers/molecules/select.h"
#include "core/base/memory.h"
#include "core/base/sizes.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

/* How well a group's name fits. As in GROMACS, letter case counts only where two names differ in nothing else. */
typedef enum { OTHER_NAME, SAME_LETTERS, SAME_NAME } likeness;

typedef struct {
    pt_integers atoms;
    size_t capacity;
    likeness likeness;
} group;

typedef struct {
    const char *path, *wanted;
    group current, best;
    bool in_group, ambiguous;
    char names[400]; /* for a message */
} search;

static likeness compare_name(pt_span name, const char *wanted) {
    if (!wanted) return SAME_NAME;
    if (strlen(wanted) != name.length || strncasecmp(name.text, wanted, name.length) != 0) return OTHER_NAME;
    return strncmp(name.text, wanted, name.length) ? SAME_LETTERS : SAME_NAME;
}

static bool same_atoms(const pt_integers *a, const pt_integers *b) {
    return a->count == b->count && (a->count == 0 || !memcmp(a->values, b->values, a->count * sizeof *a->values));
}

/* `gmx make_ndx` can write a group twice, which is harmless if the copies agree. */
static void end_group(search *s) {
    if (s->current.likeness > s->best.likeness) {
        const group beaten = s->best;
        s->best = s->current, s->current = beaten, s->ambiguous = false;
    } else if (s->current.likeness != OTHER_NAME && s->current.likeness == s->best.likeness) {
        s->ambiguous |= !same_atoms(&s->current.atoms, &s->best.atoms);
    }
    s->current.atoms.count = 0;
}

static pt_status start_group(search *s, const pt_line *line, pt_span text, pt_error *err) {
    if (text.text[text.length - 1] != ']')
        return pt_fail(err, PT_EDATA, "%s: line %lld should be a group's name alone, as in [ C-alpha ]", s->path,
                       (long long)line->position.number);
    end_group(s);
    const pt_span name = pt_span_columns(text, 1, text.length - 2);
    const size_t used = strlen(s->names);
    snprintf(s->names + used, sizeof s->names - used, "%s%.*s", used ? ", " : "", (int)name.length, name.text);
    s->current.likeness = compare_name(name, s->wanted);
    s->in_group = true;
    return PT_OK;
}

static pt_status add_atoms(search *s, const pt_line *line, pt_span text, pt_error *err) {
    pt_integers *atoms = &s->current.atoms;
    for (pt_span word; (word = pt_span_word(&text)).length > 0;) {
        int64_t number;
        if (!pt_span_integer(word, &number) || number < 1 || number > PT_MAX_WIDTH)
            return pt_fail(err, PT_EDATA, "%s: line %lld has \"%.*s\", which is no atom's number; they count from 1",
                           s->path, (long long)line->position.number, (int)pt_min(word.length, 40), word.text);
        if (pt_grow(&atoms->values, &s->current.capacity, atoms->count + 1, sizeof *atoms->values, err))
            return PT_ENOMEM;
        atoms->values[atoms->count++] = number - 1;
    }
    return PT_OK;
}

static void read_groups(search *s, pt_lines *lines, pt_error *err) {
    for (pt_line line; !err->status && pt_lines_next(lines, &line, err);) {
        const pt_span text = pt_span_columns(pt_span_line(line.text), 0, strcspn(line.text, ";"));
        if (text.length > 0 && text.text[0] == '[')
            start_group(s, &line, text, err);
        else if (s->current.likeness != OTHER_NAME)
            add_atoms(s, &line, text, err);
    }
    end_group(s);
}

pt_status pt_index_group_read(const char *path, const char *wanted, pt_integers *atoms, pt_error *err) {
    search s = {.path = path, .wanted = wanted};
    pt_lines lines;
    if (!pt_lines_open(&lines, path, false, err)) read_groups(&s, &lines, err);
    pt_lines_close(&lines);
    free(s.current.atoms.values);
    *atoms = s.best.atoms;
    if (!s.in_group)
        pt_error_set(err, PT_EDATA, "%s: has no groups; give an index file, as `gmx make_ndx` writes", path);
    else if (s.best.likeness == OTHER_NAME)
        pt_error_set(err, PT_EDATA, "%s: has no group \"%.200s\"; its groups are %s", path, wanted, s.names);
    else if (s.ambiguous)
        pt_error_set(err, PT_EDATA,
                     "%s: several of its groups fit, with different atoms; give \"group\" a name that only "
                     "one of these has: %s",
                     path, s.names);
    return err->status;
}

/* What the parts of a selection's evaluation share. */
#pragma once

#include "batch/readers/molecules/scene.h"

/* What a selection asks about. Each of the first ones is a property that chemfiles finds on an atom. */
typedef enum {
    PT_ASKS_PROTEIN,
    PT_ASKS_BACKBONE,
    PT_ASKS_SIDECHAIN,
    PT_ASKS_NUCLEIC,
    PT_ASKS_WATER,
    PT_ASKS_HEAVY,
    PT_ASKS_HYDROGEN,
    PT_ASKS_ELEMENT,
    PT_ASKS_CHAIN,
    PT_ASKS_SEGMENT,
    PT_ASKS_INSERTION,
    PT_PROPERTIES,
    PT_ASKS_NAMES = PT_PROPERTIES,
    PT_ASKS_TYPES,
    PT_ASKS_RESIDUES,
    PT_ASKS_NUMBERS,
    PT_ASKS_MASSES,
    PT_ASKS_BONDS,
    PT_QUESTIONS
} pt_question;

extern const char *const pt_property_names[PT_PROPERTIES];

/* To a question up to PT_ASKS_RESIDUES: a label, or "yes" or "no". It may lie in `room`. */
const char *pt_atom_answer(const pt_atom *atom, pt_question question, char room[2]);

enum { PT_MOST_MARKS = 32 };

typedef struct {
    const char *text, *key; /* the whole selection, and its name, for messages */
    const pt_scene *scene;
    int depth; /* of the part at hand, in `within` and `same residue as` */

    bool asks[PT_QUESTIONS];
    bool *marks[PT_MOST_MARKS]; /* each is the atoms' property [mark0], [mark1] … */
    int mark_count;
    pt_error *err;
} pt_query;

/* Marks the atoms that a part of the query's text takes. The caller frees the marks. NULL on failure. */
bool *pt_query_evaluate(const pt_query *outer, const char *part);

/* Rewrites a part in chemfiles' own language, as text that the caller frees, and notes what it asks about. */
char *pt_query_translate(pt_query *query, const char *part);

/* ---- select_marks.c. Each adds to the atoms that are marked. ---- */

pt_status pt_mark_within(const pt_scene *scene, double reach_angstrom, bool *marks, pt_error *err);
void pt_mark_whole_residues(const pt_topology *topology, bool *marks);
void pt_mark_matches(const pt_topology *topology, pt_question label, const char *pattern, bool literal, bool *marks);

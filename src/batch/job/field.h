/* The field tables: one row a key, from which parsing, defaults, the hash, the schema and the manual all come. */
#pragma once

#include "batch/job/job.h"

#include <cjson/cJSON.h>
#include <xxhash.h>

#define PT_JSON(...) #__VA_ARGS__

typedef struct pt_field pt_field;
typedef struct pt_key_table pt_key_table;

/* A JSON value, and the way to it from the top of the job, for messages. */
typedef struct pt_node {
    cJSON *json;
    const struct pt_node *parent;
    size_t index; /* in its list */
} pt_node;

/* The state of one parse. */
typedef struct {
    pt_job *job;
    const char *folder; /* the job file's, with its last slash, or "" */
    bool reusing;       /* the job has "reuse" */
    XXH3_state_t *hash; /* NULL inside a value that does not count */
    size_t input_capacity;
    pt_error *err;
} pt_reading;

typedef struct {
    pt_status (*read)(pt_reading *reading, const pt_field *field, const pt_node *node, void *to);
    const char *forms;  /* in words: "true or false". A field adds its own range or choices. */
    const char *schema; /* the same as a JSON Schema, which may refer to the tables by name */
} pt_field_type;

/* What the settings hash takes from a key that is given. */
typedef enum {
    PT_HASH_VALUE,
    PT_HASH_PRESENCE, /* the key says where an input lies, and inputs are known by their contents */
    PT_HASH_NOTHING   /* the key changes how the job runs, and not its result */
} pt_hashing;

struct pt_field {
    const char *key;
    const pt_field_type *type;
    size_t offset;

    double min, max;            /* of a number; either may be infinite */
    bool above_min;             /* `min` itself is left out */
    const char *const *choices; /* ended by NULL, in the order of the enum that they stand for */
    int first_choice;           /* the value of the first of them */
    const pt_key_table *table;  /* of an object */

    /* A key that is left out is an error if `required`, and else takes the JSON of `preset` or of `derive`, which sees
     * the rows above its own. `absent` says the same to readers where there is no preset. */
    bool required, nullable;
    const char *preset, *absent;
    const char *(*derive)(pt_reading *reading, const pt_node *object);

    struct {
        const char *key;
        const char *const *values;
    } only;      /* the key applies only where its sibling `key`, an earlier row, has one of these values */
    bool reused; /* with "reuse", the earlier result decides it */
    pt_hashing hashing;
    const char *help;
};

struct pt_key_table {
    const char *name, *title, *introduction;
    const pt_field *fields;
    size_t count;
    /* Optional: the rules that tie keys together, and as many of them as a JSON Schema can say. */
    pt_status (*check)(pt_reading *reading, const pt_node *node, const void *object);
    const char *schema;
};

/* ---- keys.c and the files named like it ---- */

extern const pt_key_table pt_job_table;
extern const pt_key_table pt_channel_table, pt_shard_table, pt_label_table, pt_tune_table, pt_svm_table;
extern const pt_key_table pt_slice_table, pt_group_table, pt_trajectory_table, pt_reference_table;
extern const pt_key_table pt_neighbor_table, pt_cluster_table, pt_map_table;
extern const pt_key_table *const pt_key_tables[]; /* all of them, ended by NULL */

/* ---- object.c ---- */

bool pt_key_is_ignored(const char *key);
pt_status pt_read_object(pt_reading *reading, const pt_key_table *table, const pt_node *node, void *object);
pt_status pt_read_field(pt_reading *reading, const pt_field *field, const pt_node *node, void *object);

/* ---- reading.c ---- */

/* Zeroed memory, and formatted text, that the job owns. */
void *pt_reading_alloc(pt_reading *reading, size_t count, size_t element_bytes);
__attribute__((format(printf, 2, 3))) char *pt_reading_format(pt_reading *reading, const char *format, ...);
void pt_arena_free(struct pt_arena *arena);

void pt_reading_hash(pt_reading *reading, const void *data, size_t bytes);
void pt_reading_hash_text(pt_reading *reading, const char *text);

/* The member of an object; its `json` is NULL if there is none. */
pt_node pt_node_member(const pt_node *object, const char *key);

#define PT_FOR_EACH_CHILD(child_, node)                                                                                \
    for (pt_node child_ = {(node)->json->child, node, 0}; (child_).json;                                               \
         (child_).json = (child_).json->next, (child_).index++)

/* ---- wording.c ---- */

typedef struct {
    char text[400];
} pt_phrase;

__attribute__((format(printf, 2, 3))) void pt_phrase_add(pt_phrase *phrase, const char *format, ...);
pt_phrase pt_choices_phrase(const char *const *choices); /* "a", "b" or "c" */
pt_phrase pt_forms_phrase(const pt_field *field);        /* a whole number from 1 to 16384 */

/* Fails with: FILE: "channels.0.gamma" TEXT. */
__attribute__((format(printf, 3, 4))) void pt_complain(pt_reading *reading, const pt_node *node, const char *format,
                                                       ...);
#define pt_refuse(reading, node, ...) (pt_complain(reading, node, __VA_ARGS__), PT_EJOB)

/* Fails with: FILE: "tile" is "big"; it must be FORMS. */
pt_status pt_refuse_value(pt_reading *reading, const pt_node *node, const char *forms);
pt_status pt_refuse_form(pt_reading *reading, const pt_field *field, const pt_node *node);

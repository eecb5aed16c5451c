/* The types that a key may have. Each comment names what the type writes at the field's offset. */
#pragma once

#include "batch/job/field.h"

/* ---- scalars.c ---- */

extern const pt_field_type pt_boolean_type;   /* bool */
extern const pt_field_type pt_answer_type;    /* pt_answer */
extern const pt_field_type pt_integer_type;   /* int64_t */
extern const pt_field_type pt_real_type;      /* double */
extern const pt_field_type pt_text_type;      /* const char * */
extern const pt_field_type pt_choice_type;    /* an enum */
extern const pt_field_type pt_word_type;      /* const char *, one of the choices */
extern const pt_field_type pt_character_type; /* char */
extern const pt_field_type pt_bytes_type;     /* int64_t */

/* ---- lists.c ---- */

extern const pt_field_type pt_object_type;   /* its table's struct */
extern const pt_field_type pt_section_type;  /* the same, which starts with `bool wanted` */
extern const pt_field_type pt_column_type;   /* const char * */
extern const pt_field_type pt_names_type;    /* pt_strings */
extern const pt_field_type pt_store_type;    /* pt_strings */
extern const pt_field_type pt_hints_type;    /* pt_strings */
extern const pt_field_type pt_channels_type; /* pt_job_kernel */
extern const pt_field_type pt_pins_type;     /* pt_job_map */

/* Reads a list of at least one element, each as `element` describes, into `*count` elements of `element_bytes`.
 * Returns NULL on failure. With `or_one`, a value that is no list is taken as a list of one. */
void *pt_read_list(pt_reading *reading, const pt_field *field, const pt_field *element, const pt_node *node,
                   size_t element_bytes, bool or_one, size_t *count);

/* Refuses a list in which a value comes twice. The values lie `stride` bytes apart. */
pt_status pt_refuse_repeats(pt_reading *reading, const pt_node *node, const char *noun, const int64_t *values,
                            size_t count, size_t stride);

/* ---- sources.c ---- */

extern const pt_field_type pt_output_type;          /* const char * */
extern const pt_field_type pt_input_type;           /* const char * */
extern const pt_field_type pt_trajectory_path_type; /* const char * */
extern const pt_field_type pt_source_type;          /* pt_source */
extern const pt_field_type pt_indices_type;         /* pt_job_kernel */

/* ---- molecules.c ---- */

extern const pt_field_type pt_trajectories_type; /* pt_job_trajectories */
extern const pt_field_type pt_slice_type;        /* pt_frame_choice */
extern const pt_field_type pt_selection_type;    /* pt_selection */
extern const pt_field_type pt_fit_type;          /* pt_job_rmsd */
extern const pt_field_type pt_weights_type;      /* pt_job_rmsd */
extern const pt_field_type pt_symmetry_type;     /* pt_job_rmsd */
extern const pt_field_type pt_reference_type;    /* pt_job_frames */

/* A command of the program. Its row gives the parsing of its arguments and its help. */
#pragma once

#include "core/base/error.h"

typedef struct {
    const char *name;  /* "--output" */
    const char *value; /* what stands for its value in the help, or NULL if it takes none */
    const char *help;
    bool repeats;
} pt_option;

enum { PT_MOST_OPERANDS = 3, PT_MOST_OPTIONS = 8 };

typedef struct pt_arguments pt_arguments;

typedef struct {
    const char *name;
    const char *operands[PT_MOST_OPERANDS]; /* what stands for each in the help; [NAME] is optional, NAME... repeats */
    const char *summary;                    /* one line */
    const char *details;                    /* lines of up to 80 columns, or NULL */
    pt_option options[PT_MOST_OPTIONS];
    bool starts_mpi;
    /* Returns the exit code. What it leaves in `err`, main() prints. */
    pt_status (*perform)(const pt_arguments *arguments, pt_error *err);
} pt_command;

extern const pt_command pt_run_command, pt_predict_command, pt_info_command, pt_export_command, pt_verify_command,
    pt_compare_command, pt_plot_command, pt_doctor_command, pt_schema_command;

extern const pt_command *const pt_commands[]; /* ended by NULL */

/* ---- arguments.c ---- */

struct pt_arguments {
    const pt_command *command;
    const char **operands;
    size_t operand_count;
    struct {
        const char **values; /* "" for an option that takes none */
        size_t count;
    } options[PT_MOST_OPTIONS]; /* in the command's order */
};

/* `words` start with the command's name. Options may come anywhere before "--", as --name VALUE or --name=VALUE.
 * On failure too, free the arguments. */
pt_status pt_arguments_parse(const pt_command *command, int count, char **words, pt_arguments *arguments,
                             pt_error *err);
void pt_arguments_free(pt_arguments *arguments);

/* An option's value, or NULL if it was not given; and all the values of one that repeats. */
const char *pt_option_value(const pt_arguments *arguments, const char *name);
const char *const *pt_option_values(const pt_arguments *arguments, const char *name, size_t *count);

/* These leave the result as it is if the option was not given. `choices` is ended by NULL. */
pt_status pt_option_choice(const pt_arguments *arguments, const char *name, const char *const *choices, int *choice,
                           pt_error *err);
pt_status pt_option_amount(const pt_arguments *arguments, const char *name, double *amount, pt_error *err); /* ≥ 0 */

/* ---- help.c ---- */

void pt_print_help(const pt_command *command); /* NULL: the program's own */
void pt_print_version(void);

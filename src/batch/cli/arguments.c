/* Parsing a command's arguments by its row. */
#include "batch/cli/command.h"
#include "core/base/memory.h"

#include <getopt.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

/* −1 if the command has no option of this name. */
static int find_option(const pt_command *command, const char *name, size_t length) {
    for (int i = 0; i < PT_MOST_OPTIONS && command->options[i].name; i++)
        if (strlen(command->options[i].name) == length && !strncmp(command->options[i].name, name, length)) return i;
    return -1;
}

/* `word` is the option as it was typed. getopt_long() would also take an abbreviation, which a later option could make
 * ambiguous, and the next option as a value. */
static pt_status take_option(pt_arguments *arguments, int count, const char *word, const char *value, pt_error *err) {
    const pt_command *command = arguments->command;
    const int length = (int)strcspn(word, "="), index = find_option(command, word, length);
    if (index < 0)
        return pt_fail(err, PT_EUSAGE, "%s has no option %.*s; see `pairtile %s --help`", command->name, length, word,
                       command->name);
    const pt_option *option = &command->options[index];
    if (!option->value && word[length]) return pt_fail(err, PT_EUSAGE, "%s takes no value", option->name);
    if (option->value && (!*value || (!word[length] && !strncmp(value, "--", 2))))
        return pt_fail(err, PT_EUSAGE, "%s needs a value: %s %s", option->name, option->name, option->value);
    const char ***values = &arguments->options[index].values;
    if (*values && option->value && !option->repeats)
        return pt_fail(err, PT_EUSAGE, "%s is given twice; give it once", option->name);
    if (!*values) *values = pt_alloc(count, sizeof **values, err);
    if (*values) (*values)[arguments->options[index].count++] = value;
    return err->status;
}

static size_t count_named(const pt_command *command) {
    size_t count = 0;
    while (count < PT_MOST_OPERANDS && command->operands[count]) count++;
    return count;
}

static pt_status take_operand(pt_arguments *arguments, const char *word, pt_error *err) {
    const pt_command *command = arguments->command;
    const size_t named = count_named(command);
    if (arguments->operand_count == named && !(named && strstr(command->operands[named - 1], "...")))
        return pt_fail(err, PT_EUSAGE, "\"%s\" is one argument more than %s takes; see `pairtile %s --help`", word,
                       command->name, command->name);
    arguments->operands[arguments->operand_count++] = word;
    return PT_OK;
}

pt_status pt_arguments_parse(const pt_command *command, int count, char **words, pt_arguments *arguments,
                             pt_error *err) {
    enum { OPERAND = 1 };
    *arguments = (pt_arguments){.command = command, .operands = pt_alloc(count, sizeof(char *), err)};
    if (!arguments->operands) return PT_ENOMEM;
    struct option table[PT_MOST_OPTIONS + 1] = {0};
    for (int i = 0; i < PT_MOST_OPTIONS && command->options[i].name; i++)
        table[i] = (struct option){.name = command->options[i].name + 2, .has_arg = command->options[i].value != NULL};
    for (int at = 1, found; (found = getopt_long(count, words, "-:", table, NULL)) >= 0; at = optind)
        PT_TRY(found == OPERAND ? take_operand(arguments, optarg, err)
                                : take_option(arguments, count, words[at], optarg ? optarg : "", err));
    while (optind < count) PT_TRY(take_operand(arguments, words[optind++], err));
    const size_t taken = arguments->operand_count;
    if (taken < count_named(command) && *command->operands[taken] != '[')
        return pt_fail(err, PT_EUSAGE, "%s needs %s; see `pairtile %s --help`", command->name, command->operands[taken],
                       command->name);
    return PT_OK;
}

void pt_arguments_free(pt_arguments *arguments) {
    free(arguments->operands);
    for (int i = 0; i < PT_MOST_OPTIONS; i++) free(arguments->options[i].values);
}

const char *const *pt_option_values(const pt_arguments *arguments, const char *name, size_t *count) {
    const int index = find_option(arguments->command, name, strlen(name));
    *count = index < 0 ? 0 : arguments->options[index].count;
    return *count ? arguments->options[index].values : NULL;
}

const char *pt_option_value(const pt_arguments *arguments, const char *name) {
    const char *const *values = pt_option_values(arguments, name, &(size_t){0});
    return values ? *values : NULL;
}

static pt_status refuse_value(const pt_arguments *arguments, const char *name, const char *forms, pt_error *err) {
    return pt_fail(err, PT_EUSAGE, "%s is \"%s\"; it must be %s", name, pt_option_value(arguments, name), forms);
}

pt_status pt_option_choice(const pt_arguments *arguments, const char *name, const char *const *choices, int *choice,
                           pt_error *err) {
    const char *value = pt_option_value(arguments, name);
    if (!value) return PT_OK;
    for (*choice = 0; choices[*choice]; ++*choice)
        if (!strcasecmp(value, choices[*choice])) return PT_OK;
    const pt_command *command = arguments->command;
    return refuse_value(arguments, name, command->options[find_option(command, name, strlen(name))].value, err);
}

pt_status pt_option_amount(const pt_arguments *arguments, const char *name, double *amount, pt_error *err) {
    const char *value = pt_option_value(arguments, name);
    if (!value) return PT_OK;
    char *end;
    *amount = strtod(value, &end);
    if (*end || !isfinite(*amount) || *amount < 0) return refuse_value(arguments, name, "a number, 0 or more", err);
    return PT_OK;
}

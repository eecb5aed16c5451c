/* The program: finds the command, performs it, and alone prints its error. */
#include "batch/cli/command.h"
#include "batch/cli/launch.h"
#include "batch/readers/tables/hdf5_library.h"

#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>

const pt_command *const pt_commands[] = {
    &pt_run_command,     &pt_predict_command, &pt_info_command,   &pt_export_command, &pt_verify_command,
    &pt_compare_command, &pt_plot_command,    &pt_doctor_command, &pt_schema_command, NULL};

static const pt_command *find_command(const char *name, pt_error *err) {
    for (const pt_command *const *command = pt_commands; *command; command++)
        if (!strcmp(name, (*command)->name)) return *command;
    pt_error_set(err, PT_EUSAGE, "there is no %s \"%s\"; see `pairtile --help`", *name == '-' ? "option" : "command",
                 name);
    return NULL;
}

static bool asks_for_help(int count, char **words) {
    for (int i = 0; i < count && strcmp(words[i], "--") != 0; i++)
        if (!strcmp(words[i], "--help") || !strcmp(words[i], "-h")) return true;
    return false;
}

static pt_status dispatch(int count, char **words, pt_error *err) {
    if (count < 1)
        return pt_fail(err, PT_EUSAGE, "give a command, as in `pairtile run JOB.json`; see `pairtile --help`");
    if (!strcmp(*words, "--version")) {
        pt_print_version();
        return PT_OK;
    }
    const pt_command *command = asks_for_help(1, words) ? NULL : find_command(*words, err);
    if (err->status) return err->status;
    if (!command || asks_for_help(count, words)) {
        pt_print_help(command);
        return PT_OK;
    }
    /* Before the arguments are checked, so that the ranks report a mistake in them once. */
    if (command->starts_mpi && pt_launch_start(err)) return err->status;
    pt_arguments arguments;
    pt_status status = pt_arguments_parse(command, count, words, &arguments, err);
    if (!status) status = command->perform(&arguments, err);
    pt_arguments_free(&arguments);
    return status;
}

int main(int argc, char **argv) {
    signal(SIGXFSZ, SIG_IGN); /* a write past the limit on a file's size then fails like any other */
    pt_hdf5_spare_locks(true);
    pt_error err = {0};
    const pt_status status = dispatch(argc - 1, argv + 1, &err);
    if (fflush(stdout) || ferror(stdout))
        pt_error_set(&err, PT_EIO, "cannot write to the standard output: %s", strerror(errno));
    if (err.status && pt_launch_speaks())
        fprintf(stderr, "pairtile: %s%s\n", err.status == PT_STOPPED ? "" : "error: ", err.message);
    pt_launch_end();
    return (int)(err.status ? err.status : status);
}

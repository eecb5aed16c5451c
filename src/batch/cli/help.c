/* --help and --version. The man page and the completion for bash are made from the help. */
#include "batch/cli/command.h"
#include "core/api/version.h"

#include <cairo.h>
#include <cblas.h>
#include <chemfiles.h>
#include <cjson/cJSON.h>
#include <hdf5.h>
#include <stdio.h>
#include <string.h>
#include <xxhash.h>
#include <zlib.h>

static const char closing_words[] = "\n"
                                    "Exit codes:\n"
                                    "  0   success                 71  out of memory\n"
                                    "  1   a difference or problem 73  cannot create the output\n"
                                    "  64  bad arguments           74  a read or a write failed\n"
                                    "  65  bad data                75  stopped; run again to resume\n"
                                    "  66  an input is missing     78  bad job file\n"
                                    "  69  back end unavailable\n";

static void print_commands(void) {
    puts("Usage: pairtile COMMAND [ARGUMENT]...\n"
         "       pairtile [COMMAND] --help\n"
         "       pairtile --version\n"
         "\n"
         "Pairwise kernel and RMSD matrices, on GPUs and MPI ranks, into one HDF5 file.\n"
         "\n"
         "Commands:");
    for (const pt_command *const *command = pt_commands; *command; command++)
        printf("  %-9s %s\n", (*command)->name, (*command)->summary);
    fputs(closing_words, stdout);
}

void pt_print_help(const pt_command *command) {
    if (!command) {
        print_commands();
        return;
    }
    printf("Usage: pairtile %s", command->name);
    for (int i = 0; i < PT_MOST_OPERANDS && command->operands[i]; i++) printf(" %s", command->operands[i]);
    printf("%s\n\n%s.\n", command->options->name ? " [OPTION]..." : "", command->summary);
    if (command->details) printf("\n%s", command->details);
    if (command->options->name) puts("\nOptions:");
    for (int i = 0; i < PT_MOST_OPTIONS && command->options[i].name; i++) {
        const pt_option *option = &command->options[i];
        printf("  %s%s%s\n      %s.\n", option->name, option->value ? " " : "", option->value ? option->value : "",
               option->help);
    }
}

/* None of these calls starts MPI or CUDA. */
void pt_print_version(void) {
    char mpi[MPI_MAX_LIBRARY_VERSION_STRING];
    MPI_Get_library_version(mpi, &(int){0});
    unsigned major, minor, release;
    H5get_libversion(&major, &minor, &release);
    const unsigned xxhash = XXH_versionNumber();
    printf("pairtile %s\n", pt_version());
    printf("revision: %s\n", pt_revision());
    printf("back ends: %s\n", PT_BUILT_BACKENDS);
    printf("MPI: %.*s\n", (int)strcspn(mpi, ",\n"), mpi);
    printf("HDF5: %u.%u.%u\n", major, minor, release);
    printf("BLAS: %s\n", openblas_get_config());
    printf("chemfiles: %s\n", chfl_version());
    printf("cJSON: %s\n", cJSON_Version());
    printf("xxHash: %u.%u.%u\n", xxhash / 10000, xxhash / 100 % 100, xxhash % 100);
    printf("zlib: %s\n", zlibVersion());
    printf("cairo: %s\n", cairo_version_string());
}

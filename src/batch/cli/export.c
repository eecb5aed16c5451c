/* pairtile export: a part of a result, in the form that another program takes. */
#include "batch/cli/export/kinds.h"
#include "batch/cli/result.h"

#include <string.h>

typedef struct {
    const char *name;
    pt_export_fn *write;
    const char *options[PT_MOST_OPTIONS]; /* those that apply to it */
} export_kind;

/* The last row takes every other name for that of a matrix. */
static const export_kind kinds[] = {
    {.name = "model", .write = pt_export_model},
    {.name = "predictions", .write = pt_export_predictions},
    {.name = "search", .write = pt_export_search},
    {.name = "neighbors", .write = pt_export_neighbors},
    {.name = "clusters", .write = pt_export_clusters},
    {.name = "map", .write = pt_export_map},
    {.name = "populations", .write = pt_export_populations},
    {.name = "series", .write = pt_export_series},
    {.name = "centers", .write = pt_export_centers, .options = {"--select"}},
    {.name = "medoids", .write = pt_export_medoids, .options = {"--select"}},
    {.name = "members", .write = pt_export_members, .options = {"--select", "--cluster"}},
    {.write = pt_export_matrix, .options = {"--format", "--rows", "--columns", "--dtype"}},
};

static const export_kind *find_kind(const char *name) {
    const export_kind *kind = kinds;
    while (kind->name && strcmp(kind->name, name) != 0) kind++;
    return kind;
}

static pt_status check_option(const export_kind *kind, const char *what, const char *option, pt_error *err) {
    for (int i = 0; i < PT_MOST_OPTIONS && kind->options[i]; i++)
        if (!strcmp(kind->options[i], option)) return PT_OK;
    return pt_fail(err, PT_EUSAGE, "%s does not apply to %s; leave it out", option, what);
}

static pt_status perform(const pt_arguments *arguments, pt_error *err) {
    const char *what = arguments->operands[1] + (*arguments->operands[1] == '/');
    const export_kind *kind = find_kind(what);
    for (int i = 0; i < PT_MOST_OPTIONS; i++)
        if (arguments->options[i].count) PT_TRY(check_option(kind, what, arguments->command->options[i].name, err));
    pt_result_file file;
    if (!pt_open_complete_result(arguments->operands[0], &file, err))
        kind->write(&(pt_export_request){&file, what, arguments->operands[2], arguments}, err);
    pt_result_file_close(&file);
    return err->status;
}

const pt_command pt_export_command = {
    .name = "export",
    .operands = {"FILE", "WHAT", "OUT"},
    .summary = "Write a part of a result for LIBSVM, NumPy, SciPy or a spreadsheet",
    .details = "WHAT may be a matrix: train, test, rmsd, best_permutation or gradients. R and C\n"
               "are each a slice, such as 0:100 or ::2, or a file of indices from 0. The columns\n"
               "that a job's test_columns left out are written as zeros.\n"
               "\n"
               "With predictions, search, neighbors, clusters, populations or map, OUT is a CSV\n"
               "table with a header, and with the items' ids, labels or times. So it is with\n"
               "series, which is each frame's RMSD from the job's reference.\n"
               "\n"
               "With model, OUT is the job's SVM as LIBSVM's model for the precomputed kernel.\n"
               "\n"
               "With centers, medoids or members, OUT is a .pdb, .dcd or .xtc file of those\n"
               "frames, made whole and fitted as the job asked. It reads the trajectories.\n"
               "\n"
               "OUT takes its name when it is whole, and - is the standard output.\n",
    .options = {{.name = "--format",
                 .value = "libsvm|npy|csv|condensed",
                 .help = "A matrix's format, if OUT does not end in .libsvm, .svm, .npy or .csv"},
                {.name = "--rows", .value = "R", .help = "Only these rows, in this order"},
                {.name = "--columns", .value = "C", .help = "Only these columns, in this order"},
                {.name = "--dtype", .value = "float32|float64", .help = "The type to write, if not the stored one"},
                {.name = "--select", .value = "S", .help = "The atoms to write of each frame, if not all"},
                {.name = "--cluster", .value = "N", .help = "The cluster whose members to write; -1 is the noise"}},
    .perform = perform};

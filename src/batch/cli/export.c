/* pairtile export: a stored matrix, in the format that another program takes. */
#include "batch/cli/command.h"
#include "batch/cli/export/centers.h"
#include "batch/cli/export/formats.h"
#include "batch/cli/result.h"
#include "batch/console/console.h"

#include <cjson/cJSON.h>
#include <string.h>

enum { LIBSVM, NPY, CSV, CONDENSED };

static const char *const format_names[] = {"libsvm", "npy", "csv", "condensed", NULL};
static pt_status (*const writers[])(pt_export *, pt_error *) = {pt_export_libsvm, pt_export_npy, pt_export_csv,
                                                                pt_export_condensed};

static pt_status choose_format(const pt_arguments *arguments, int *format, pt_error *err) {
    static const char *const suffixes[] = {".libsvm", ".svm", ".npy", ".csv"};
    static const int formats[] = {LIBSVM, LIBSVM, NPY, CSV};
    if (pt_option_value(arguments, "--format"))
        return pt_option_choice(arguments, "--format", format_names, format, err);
    const char *out = arguments->operands[2], *suffix = strrchr(out, '.');
    for (size_t i = 0; suffix && i < PT_COUNT_OF(suffixes); i++)
        if (!strcasecmp(suffix, suffixes[i])) {
            *format = formats[i];
            return PT_OK;
        }
    return pt_fail(err, PT_EUSAGE, "%s does not end in .libsvm, .svm, .npy or .csv; add --format %s", out,
                   "libsvm, npy, csv or condensed");
}

static const pt_stored *find_matrix(const pt_result_file *file, const char *name, pt_error *err) {
    const pt_stored *stored = pt_result_file_find(file, name + (*name == '/'));
    if (stored) return stored;
    char names[PT_MAX_STORED * 32] = "none, as its job's \"store\" was empty";
    for (size_t i = 0, used = 0; i < file->stored_count; i++)
        used += snprintf(names + used, sizeof names - used, "%s%s", i ? ", " : "", file->stored[i].name);
    pt_error_set(err, PT_EUSAGE, "%s has no matrix \"%s\"; it has %s", file->path, name, names);
    return NULL;
}

/* The shape does not tell: as many test items as training items give a square matrix too. */
static pt_status classify(pt_export *export, bool *distances, pt_error *err) {
    const pt_stored *stored = export->view.stored;
    pt_datasets datasets = {0};
    pt_result_file_datasets(export->view.file, "/@job", &datasets, err);
    cJSON *job = cJSON_Parse(pt_datasets_text(&datasets, "/@job"));
    const char *combine = cJSON_GetStringValue(cJSON_GetObjectItem(job, "combine"));
    const bool all_pairs = !strcmp(stored->name, "rmsd") && !cJSON_HasObjectItem(job, "reference");
    export->symmetric = (all_pairs || !strcmp(stored->name, "train")) && stored->rows == stored->columns;
    *distances = !combine || !strcmp(combine, "distance");
    cJSON_Delete(job);
    pt_datasets_free(&datasets);
    return err->status;
}

static pt_status open_view(pt_export *export, const pt_arguments *arguments, int format, pt_error *err) {
    pt_export_view *view = &export->view;
    const char *rows = pt_option_value(arguments, "--rows"), *columns = pt_option_value(arguments, "--columns");
    int wide = view->stored->type != PT_FLOAT32;
    bool distances;
    if (pt_option_choice(arguments, "--dtype", (const char *const[]){"float32", "float64", NULL}, &wide, err) ||
        classify(export, &distances, err))
        return err->status;
    view->precision = wide ? PT_FLOAT64 : PT_FLOAT32;
    export->integers = view->stored->type == PT_INT32 && !pt_option_value(arguments, "--dtype");
    if (format != CONDENSED) return pt_export_view_open(view, rows, columns, err);
    if (!export->symmetric)
        return pt_fail(err, PT_EUSAGE, "%s: /%s is not symmetric, so it has no condensed form; use --format npy",
                       view->file->path, view->stored->name);
    if (!distances)
        pt_warn(
            "%s: /%s is a kernel, and SciPy takes a condensed matrix for distances; \"combine\": \"distance\" gives "
            "those",
            view->file->path, view->stored->name);
    return pt_export_view_open(view, rows ? rows : columns, columns ? columns : rows, err);
}

static pt_status export_matrix(const pt_arguments *arguments, pt_error *err) {
    const char *path = arguments->operands[0];
    pt_result_file file;
    pt_export export = {.view.file = &file};
    int format = NPY;
    if (pt_open_complete_result(path, &file, err)) goto done;
    export.view.stored = find_matrix(&file, arguments->operands[1], err);
    if (export.view.stored && !pt_out_file_open(&export.out, arguments->operands[2], path, err) &&
        !choose_format(arguments, &format, err) && !open_view(&export, arguments, format, err))
        writers[format](&export, err);
done:
    pt_out_file_close(&export.out, err);
    pt_export_view_free(&export.view);
    pt_result_file_close(&file);
    return err->status;
}

static pt_status perform(const pt_arguments *arguments, pt_error *err) {
    const bool centers = !strcmp(arguments->operands[1], "centers");
    for (const pt_option *option = arguments->command->options; option->name; option++)
        if (pt_option_value(arguments, option->name) && centers == (strcmp(option->name, "--select") != 0))
            return pt_fail(err, PT_EUSAGE, "%s does not apply to %s; leave it out", option->name,
                           arguments->operands[1]);
    if (!centers) return export_matrix(arguments, err);
    return pt_export_centers(arguments->operands[0], arguments->operands[2], pt_option_value(arguments, "--select"),
                             err);
}

const pt_command pt_export_command = {
    .name = "export",
    .operands = {"FILE", "MATRIX", "OUT"},
    .summary = "Write a result's matrix for LIBSVM, NumPy, SciPy or a spreadsheet",
    .details = "MATRIX is train, test, rmsd, best_permutation or gradients. OUT takes its name\n"
               "when it is whole, and - is the standard output. R and C are each a slice, such\n"
               "as 0:100 or ::2, or a file of indices from 0. The columns that a job's\n"
               "test_columns left out are written as zeros.\n"
               "With centers in place of MATRIX, OUT is a PDB file with each cluster's center as\n"
               "a model, made whole and fitted as the job asked. It reads the trajectories.\n",
    .options = {{.name = "--format",
                 .value = "libsvm|npy|csv|condensed",
                 .help = "The format, if OUT does not end in .libsvm, .svm, .npy or .csv"},
                {.name = "--rows", .value = "R", .help = "Only these rows, in this order"},
                {.name = "--columns", .value = "C", .help = "Only these columns, in this order"},
                {.name = "--dtype", .value = "float32|float64", .help = "The type to write, if not the stored one"},
                {.name = "--select", .value = "S", .help = "With centers: the atoms to write, if not all"}},
    .perform = perform};

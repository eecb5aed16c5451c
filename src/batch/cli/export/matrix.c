/* Exporting a stored matrix, in the format that another program takes. */
#include "batch/cli/export/formats.h"
#include "batch/cli/export/kinds.h"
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
    const pt_stored *stored = pt_result_file_find(file, name);
    if (stored) return stored;
    char names[PT_MAX_STORED * 32] = "none, as its job's \"store\" was empty";
    for (size_t i = 0, used = 0; i < file->stored_count; i++)
        used += snprintf(names + used, sizeof names - used, "%s%s", i ? ", " : "", file->stored[i].name);
    pt_error_set(err, PT_EUSAGE, "%s has no matrix \"%s\"; it has %s. See `pairtile export --help` for the rest",
                 file->path, name, names);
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

pt_status pt_export_matrix(const pt_export_request *request, pt_error *err) {
    const pt_arguments *arguments = request->arguments;
    const pt_result_file *file = request->file;
    pt_export export = {.view = {.file = file, .stored = find_matrix(file, request->what, err)}};
    int format = NPY;
    if (export.view.stored && !pt_out_file_open(&export.out, request->out, file->path, err) &&
        !choose_format(arguments, &format, err) && !open_view(&export, arguments, format, err))
        writers[format](&export, err);
    pt_out_file_close(&export.out, err);
    pt_export_view_free(&export.view);
    return err->status;
}

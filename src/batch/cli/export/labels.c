/* The labels of a matrix's rows, as the numbers that LIBSVM takes. */
#include "batch/cli/export/labels.h"

#include "batch/cli/export/digits.h"
#include "batch/console/console.h"
#include "core/base/memory.h"
#include "core/base/utf8.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

/* Adds an array's strings to the classes, which stay sorted and distinct. */
static pt_status add_classes(pt_export_labels *labels, const pt_array *array, size_t *capacity, pt_error *err) {
    const size_t added = array && array->type == PT_STRING ? pt_array_count(array) : 0;
    const size_t count = labels->class_count + added;
    if (!added || pt_grow(&labels->classes, capacity, count, sizeof *labels->classes, err)) return err->status;
    const char **classes = labels->classes;
    memcpy(classes + labels->class_count, array->data, added * sizeof *classes);
    qsort(classes, count, sizeof *classes, pt_utf8_compare);
    labels->class_count = 1;
    for (size_t i = 1; i < count; i++)
        if (strcmp(classes[i], classes[labels->class_count - 1]) != 0) classes[labels->class_count++] = classes[i];
    return PT_OK;
}

pt_status pt_export_labels_read(const pt_result_file *file, const pt_stored *stored, pt_export_labels *labels,
                                pt_error *err) {
    *labels = (pt_export_labels){0};
    if (pt_result_file_datasets(file, "/labels/", &labels->datasets, err)) return err->status;
    const pt_array *train = pt_datasets_find(&labels->datasets, "/labels/train");
    const pt_array *test = pt_datasets_find(&labels->datasets, "/labels/test");
    labels->own = strcmp(stored->name, "test") ? train : test;
    if (!labels->own) {
        pt_warn("%s has no labels for /%s, so each line has the label 0; a job's \"labels\" gives them", file->path,
                stored->name);
        return PT_OK;
    }
    if (pt_array_count(labels->own) != stored->rows)
        return pt_fail(err, PT_EDATA, "%s: the labels do not fit /%s; check the file with `pairtile verify`",
                       file->path, stored->name);
    size_t capacity = 0;
    if (add_classes(labels, train, &capacity, err)) return err->status;
    const size_t trained = labels->class_count;
    if (!add_classes(labels, test, &capacity, err) && trained && labels->class_count > trained)
        pt_warn("%s: some test labels are no training labels, so an export of another result may number them all "
                "differently",
                file->path);
    return err->status;
}

pt_status pt_export_labels_of_classes(const pt_result_file *file, const pt_array *classes, pt_export_labels *labels,
                                      pt_error *err) {
    *labels = (pt_export_labels){.own = classes};
    size_t capacity = 0;
    PT_TRY(pt_result_file_datasets(file, "/labels/test", &labels->datasets, err));
    PT_TRY(add_classes(labels, classes, &capacity, err));
    return add_classes(labels, pt_datasets_find(&labels->datasets, "/labels/test"), &capacity, err);
}

void pt_export_labels_free(pt_export_labels *labels) {
    pt_datasets_free(&labels->datasets);
    free(labels->classes);
}

char *pt_put_label(char *to, const pt_export_labels *labels, int64_t row) {
    const pt_array *own = labels->own;
    if (!own) return pt_put_integer(to, 0);
    if (own->type == PT_INT64) return to + snprintf(to, PT_MOST_REAL_BYTES, "%" PRId64, ((int64_t *)own->data)[row]);
    if (own->type != PT_STRING) return pt_put_real(to, pt_array_number(own, row), PT_FLOAT64);
    const char **class =
        bsearch((char **)own->data + row, labels->classes, labels->class_count, sizeof *class, pt_utf8_compare);
    return pt_put_integer(to, class - labels->classes);
}

void pt_export_labels_print(const pt_export_labels *labels, FILE *out) {
    for (size_t i = 0; i < labels->class_count; i++)
        fprintf(out, "label %zu = %s\n", i, pt_escape(labels->classes[i]).text);
}

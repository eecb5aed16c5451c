/* Everything in a result that is no tiled matrix, held in memory. */
#include "batch/store/datasets.h"

#include "core/base/memory.h"

#include <stdlib.h>
#include <string.h>

static pt_dataset *find(const pt_datasets *datasets, const char *path) {
    for (size_t i = 0; i < datasets->count; i++)
        if (!strcmp(datasets->entries[i].path, path)) return &datasets->entries[i];
    return NULL;
}

static pt_dataset *append(pt_datasets *datasets, const char *path, pt_error *err) {
    if (pt_grow(&datasets->entries, &datasets->capacity, datasets->count + 1, sizeof(pt_dataset), err)) return NULL;
    pt_dataset *dataset = &datasets->entries[datasets->count];
    *dataset = (pt_dataset){.path = pt_format(err, "%s", path)};
    if (!dataset->path) return NULL;
    datasets->count++;
    return dataset;
}

pt_status pt_datasets_adopt(pt_datasets *datasets, const char *path, pt_array *array, pt_error *err) {
    pt_dataset *dataset = find(datasets, path);
    if (!dataset) dataset = append(datasets, path, err);
    if (!dataset) {
        pt_array_free(array);
        return PT_ENOMEM;
    }
    pt_array_free(&dataset->array);
    dataset->array = *array;
    *array = (pt_array){0};
    return PT_OK;
}

pt_status pt_datasets_put(pt_datasets *datasets, const char *path, pt_array array, pt_error *err) {
    pt_array copy;
    return pt_array_copy(&array, &copy, err) ? PT_ENOMEM : pt_datasets_adopt(datasets, path, &copy, err);
}

pt_status pt_datasets_put_text(pt_datasets *datasets, const char *path, const char *text, pt_error *err) {
    return pt_datasets_put(datasets, path, (pt_array){.type = PT_STRING, .data = &text}, err);
}

pt_array pt_datasets_take(pt_datasets *datasets, const char *path) {
    pt_dataset *dataset = find(datasets, path);
    if (!dataset) return (pt_array){0};
    const pt_array array = dataset->array;
    free(dataset->path);
    *dataset = datasets->entries[--datasets->count];
    return array;
}

const pt_array *pt_datasets_find(const pt_datasets *datasets, const char *path) {
    const pt_dataset *dataset = find(datasets, path);
    return dataset ? &dataset->array : NULL;
}

const void *pt_datasets_data(const pt_datasets *datasets, const char *path, pt_type type, int64_t count) {
    const pt_array *array = pt_datasets_find(datasets, path);
    return array && array->type == type && pt_array_count(array) == count ? array->data : NULL;
}

const char *pt_datasets_text(const pt_datasets *datasets, const char *path) {
    const char *const *text = pt_datasets_data(datasets, path, PT_STRING, 1);
    return text ? *text : NULL;
}

void pt_datasets_remove(pt_datasets *datasets, const char *prefix) {
    size_t kept = 0;
    for (size_t i = 0; i < datasets->count; i++) {
        pt_dataset *dataset = &datasets->entries[i];
        if (strncmp(dataset->path, prefix, strlen(prefix)) != 0) {
            datasets->entries[kept++] = *dataset;
        } else {
            free(dataset->path);
            pt_array_free(&dataset->array);
        }
    }
    datasets->count = kept;
}

void pt_datasets_free(pt_datasets *datasets) {
    pt_datasets_remove(datasets, "");
    free(datasets->entries);
    *datasets = (pt_datasets){0};
}

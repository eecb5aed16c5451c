/* Everything in a result that is no tiled matrix, held in memory. */
#include "store/records.h"

#include "base/memory.h"

#include <stdlib.h>
#include <string.h>

static pt_record *find(const pt_records *records, const char *path) {
    for (size_t i = 0; i < records->count; i++)
        if (!strcmp(records->entries[i].path, path)) return &records->entries[i];
    return NULL;
}

static pt_record *append(pt_records *records, const char *path, pt_error *err) {
    if (pt_grow(&records->entries, &records->capacity, records->count + 1, sizeof(pt_record), err)) return NULL;
    pt_record *record = &records->entries[records->count];
    *record = (pt_record){.path = pt_format(err, "%s", path)};
    if (!record->path) return NULL;
    records->count++;
    return record;
}

pt_status pt_records_adopt(pt_records *records, const char *path, pt_array *array, pt_error *err) {
    pt_record *record = find(records, path);
    if (!record) record = append(records, path, err);
    if (!record) {
        pt_array_free(array);
        return PT_ENOMEM;
    }
    pt_array_free(&record->array);
    record->array = *array;
    *array = (pt_array){0};
    return PT_OK;
}

pt_status pt_records_put(pt_records *records, const char *path, pt_array array, pt_error *err) {
    pt_array copy;
    return pt_array_copy(&array, &copy, err) ? PT_ENOMEM : pt_records_adopt(records, path, &copy, err);
}

pt_status pt_records_put_text(pt_records *records, const char *path, const char *text, pt_error *err) {
    return pt_records_put(records, path, (pt_array){.type = PT_STRING, .data = &text}, err);
}

const pt_array *pt_records_find(const pt_records *records, const char *path) {
    const pt_record *record = find(records, path);
    return record ? &record->array : NULL;
}

const void *pt_records_data(const pt_records *records, const char *path, pt_type type, int64_t count) {
    const pt_array *array = pt_records_find(records, path);
    return array && array->type == type && pt_array_count(array) == count ? array->data : NULL;
}

const char *pt_records_text(const pt_records *records, const char *path) {
    const char *const *text = pt_records_data(records, path, PT_STRING, 1);
    return text ? *text : NULL;
}

void pt_records_remove(pt_records *records, const char *prefix) {
    size_t kept = 0;
    for (size_t i = 0; i < records->count; i++) {
        pt_record *record = &records->entries[i];
        if (strncmp(record->path, prefix, strlen(prefix)) != 0) {
            records->entries[kept++] = *record;
        } else {
            free(record->path);
            pt_array_free(&record->array);
        }
    }
    records->count = kept;
}

void pt_records_free(pt_records *records) {
    pt_records_remove(records, "");
    free(records->entries);
    *records = (pt_records){0};
}

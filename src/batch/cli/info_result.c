/* What `info` says of a result. No large dataset is read. */
#include "batch/cli/info_result.h"

#include "batch/cli/info_svm.h"
#include "batch/cli/result.h"

#include <math.h>
#include <string.h>

static const char *const type_names[] = {
    [PT_UINT8] = "uint8",     [PT_INT32] = "int32",     [PT_INT64] = "int64",  [PT_UINT64] = "uint64",
    [PT_FLOAT32] = "float32", [PT_FLOAT64] = "float64", [PT_STRING] = "string"};

static bool starts_with(const char *text, const char *start) { return !strncmp(text, start, strlen(start)); }

static cJSON *element_of(const pt_array *array, int64_t i) {
    if (array->type == PT_STRING) return cJSON_CreateString(((char **)array->data)[i]);
    return cJSON_CreateNumber(pt_array_number(array, i));
}

static void add_shape(cJSON *object, const char *key, int axes, const int64_t *shape) {
    cJSON *list = cJSON_AddArrayToObject(object, key);
    for (int axis = 0; axis < axes; axis++) cJSON_AddItemToArray(list, cJSON_CreateNumber((double)shape[axis]));
}

static cJSON *add_dataset(cJSON *datasets, const char *name, pt_type type, int axes, const int64_t *shape) {
    cJSON *dataset = cJSON_AddObjectToObject(datasets, name);
    add_shape(dataset, "shape", axes, shape);
    cJSON_AddStringToObject(dataset, "dtype", type_names[type]);
    return dataset;
}

/* Until its matrices are laid out, a partial file has no tiles, and names the step that it is in. */
static void add_progress(cJSON *facts, const pt_result_file *file, const pt_datasets *datasets) {
    double tiles = 0, done = 0;
    for (size_t i = 0; i < file->stored_count; i++) {
        tiles += (double)file->stored[i].tiles;
        done += (double)file->stored[i].tiles_done;
    }
    const char *step = pt_datasets_text(datasets, PT_STATE "/step");
    cJSON_AddStringToObject(facts, "status", file->complete ? "complete" : "partial");
    cJSON_AddBoolToObject(facts, "complete", file->complete);
    cJSON *progress = cJSON_AddObjectToObject(facts, "progress");
    if (!file->complete) cJSON_AddStringToObject(progress, "step", step ? step : "matrices");
    cJSON_AddNumberToObject(progress, "tiles", tiles);
    cJSON_AddNumberToObject(progress, "tiles_done", done);
    cJSON_AddNumberToObject(progress, "percent", tiles ? (int)(1000 * done / tiles) / 10.0 : 100 * file->complete);
}

static void add_datasets(cJSON *facts, const pt_result_file *file, const pt_datasets *shapes) {
    cJSON *matrices = cJSON_AddObjectToObject(facts, "matrices");
    for (const pt_stored *stored = file->stored; stored < file->stored + file->stored_count; stored++) {
        cJSON *matrix = add_dataset(matrices, stored->name, stored->type, stored->axes, stored->shape);
        add_shape(matrix, "tile_shape", 2, (int64_t[]){stored->tile_rows, stored->tile_columns});
        cJSON_AddNumberToObject(matrix, "tiles", (double)stored->tiles);
        cJSON_AddNumberToObject(matrix, "tiles_done", (double)stored->tiles_done);
    }
    cJSON *datasets = cJSON_AddObjectToObject(facts, "datasets");
    for (const pt_dataset *record = shapes->entries; record < shapes->entries + shapes->count; record++) {
        const char *path = record->path;
        if (strchr(path, '@') || starts_with(path, PT_STATE "/") || starts_with(path, PT_TIMES "/") ||
            starts_with(path, "/channels/"))
            continue;
        add_dataset(datasets, path + 1, record->array.type, record->array.axes, record->array.shape);
    }
}

/* One object a channel, with a key for each dataset of /channels. */
static void add_channels(cJSON *facts, const pt_datasets *datasets) {
    const pt_array *names = pt_datasets_find(datasets, "/channels/name");
    if (!names) return;
    cJSON *channels = cJSON_AddArrayToObject(facts, "channels");
    for (int64_t c = 0; c < pt_array_count(names); c++) {
        cJSON *channel = cJSON_CreateObject();
        cJSON_AddItemToArray(channels, channel);
        cJSON_AddItemToObject(channel, "name", element_of(names, c));
        for (const pt_dataset *record = datasets->entries; record < datasets->entries + datasets->count; record++)
            if (starts_with(record->path, "/channels/") && &record->array != names &&
                pt_array_count(&record->array) == pt_array_count(names))
                cJSON_AddItemToObject(channel, record->path + strlen("/channels/"), element_of(&record->array, c));
    }
}

/* `job` and `inputs` hold JSON of their own. */
static void add_attributes(cJSON *facts, const pt_datasets *datasets) {
    for (const pt_dataset *record = datasets->entries; record < datasets->entries + datasets->count; record++) {
        if (!starts_with(record->path, "/@") || pt_array_count(&record->array) != 1) continue;
        const char *name = record->path + 2, *text = pt_datasets_text(datasets, record->path);
        cJSON *value = text && *text == '{' ? cJSON_Parse(text) : NULL;
        cJSON_AddItemToObject(facts, name, value ? value : element_of(&record->array, 0));
    }
}

static void add_times(cJSON *facts, const pt_datasets *datasets) {
    const pt_array *stages = pt_datasets_find(datasets, PT_TIMES_STAGE);
    const int64_t count = stages && stages->type == PT_STRING ? pt_array_count(stages) : 0;
    const double *seconds = pt_datasets_data(datasets, PT_TIMES_SECONDS, PT_FLOAT64, count);
    cJSON *times = cJSON_AddObjectToObject(facts, "seconds_by_stage");
    for (int64_t i = 0; seconds && i < count; i++)
        cJSON_AddNumberToObject(times, ((char **)stages->data)[i], round(1000 * seconds[i]) / 1000);
}

pt_status pt_result_describe(const char *path, cJSON *facts, pt_error *err) {
    static const char *const small[] = {"/@", "/channels/", PT_TIMES "/", PT_STATE "/step"};
    pt_result_file file;
    pt_datasets shapes = {0}, datasets = {0};
    if (!pt_result_file_open(path, &file, err)) pt_result_file_shapes(&file, "/", &shapes, err);
    for (size_t i = 0; i < PT_COUNT_OF(small) && !err->status; i++)
        pt_result_file_datasets(&file, small[i], &datasets, err);
    if (!err->status) {
        add_progress(facts, &file, &datasets);
        add_datasets(facts, &file, &shapes);
        add_channels(facts, &datasets);
        pt_svm_describe(&file, facts, err);
        add_attributes(facts, &datasets);
        add_times(facts, &datasets);
    }
    pt_datasets_free(&shapes);
    pt_datasets_free(&datasets);
    pt_result_file_close(&file);
    return err->status;
}

/* The attributes of a result: what it was made from, by what, and on what. */
#include "batch/run/provenance.h"

#include "batch/console/console.h"
#include "batch/readers/features.h"
#include "batch/store/checksum.h"
#include "core/api/version.h"
#include "core/base/memory.h"
#include "core/engine/binding.h"

#include <cjson/cJSON.h>
#include <libgen.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static void put_integer(pt_datasets *datasets, const char *path, int64_t value, pt_error *err) {
    pt_datasets_put(datasets, path, (pt_array){.type = PT_INT64, .data = &value}, err);
}

pt_status pt_record_job(pt_running *run, pt_error *err) {
    pt_datasets *datasets = &run->datasets;
    put_integer(datasets, "/@format_version", PT_FORMAT_VERSION, err);
    put_integer(datasets, PT_TILE, run->problem->tile, err);
    pt_datasets_put_text(datasets, "/@job", run->job.json, err);
    char *folder = realpath(dirname(strdupa(run->job.path)), NULL);
    pt_datasets_put_text(datasets, PT_JOB_FOLDER, folder ? folder : ".", err);
    free(folder);
    pt_datasets_put_text(datasets, "/@version", pt_version(), err);
    pt_datasets_put_text(datasets, "/@revision", pt_revision(), err);
    pt_datasets_put_text(datasets, PT_SETTINGS_HASH, pt_hex_of(run->job.settings_hash).text, err);
    return err->status;
}

static pt_status record_sparse_channels(pt_running *run, pt_error *err) {
    const pt_items *items = run->problem->items;
    char marks[PT_MAX_CHANNELS + 1] = "";
    for (size_t c = 0; c < items->part_count; c++) marks[c] = items->parts[c].sparse ? '1' : '0';
    return strchr(marks, '1') ? pt_datasets_put_text(&run->datasets, PT_SPARSE_CHANNELS, marks, err) : err->status;
}

pt_status pt_record_inputs(pt_running *run, pt_error *err) {
    const pt_items *const sets[] = {run->problem->items, run->problem->others};
    cJSON *inputs = cJSON_CreateObject();
    cJSON_AddItemToObject(inputs, "files", cJSON_CreateStringArray(run->job.inputs.values, (int)run->job.inputs.count));
    cJSON *hashes = cJSON_AddObjectToObject(inputs, "hashes");
    for (size_t i = 0; i < PT_COUNT_OF(sets) && sets[i]; i++)
        cJSON_AddStringToObject(hashes, sets[i]->name, pt_hex_of(pt_items_identity(sets[i])).text);
    char *text = cJSON_PrintUnformatted(inputs);
    if (text)
        pt_datasets_put_text(&run->datasets, "/@inputs", text, err);
    else
        pt_error_set(err, PT_ENOMEM, "out of memory listing the job's inputs");
    cJSON_free(text);
    cJSON_Delete(inputs);
    pt_datasets_put_text(&run->datasets, PT_ITEMS_HASH, pt_hex_of(pt_items_identity(sets[0])).text, err);
    return record_sparse_channels(run, err);
}

static uint64_t fingerprint_of(const pt_running *run, uint64_t items, uint64_t others) {
    const char *reused = pt_datasets_text(&run->reused, PT_FINGERPRINT);
    const uint64_t parts[] = {run->job.settings_hash, items, others, run->given_checksum,
                              reused ? XXH3_64bits(reused, strlen(reused)) : 0};
    return XXH3_64bits(parts, sizeof parts);
}

pt_status pt_record_fingerprint(pt_running *run, uint64_t given_checksum, pt_error *err) {
    run->given_checksum = given_checksum;
    const uint64_t fingerprint =
        fingerprint_of(run, pt_items_identity(run->problem->items), pt_items_identity(run->problem->others));
    return pt_datasets_put_text(&run->datasets, PT_FINGERPRINT, pt_hex_of(fingerprint).text, err);
}

bool pt_is_dense_form_of_run(const pt_running *run, const pt_datasets *attributes) {
    const char *theirs = pt_datasets_text(attributes, PT_FINGERPRINT);
    if (!theirs || !pt_datasets_find(&run->datasets, PT_SPARSE_CHANNELS) ||
        pt_datasets_find(attributes, PT_SPARSE_CHANNELS))
        return false;
    pt_error failure = {0};
    const int threads = run->job.threads ? (int)run->job.threads : pt_bind_threads(&pt_serial_team);
    const uint64_t items = pt_features_dense_identity(run->inputs, &run->job, PT_TRAIN_SET, threads, &failure);
    const uint64_t others =
        items ? pt_features_dense_identity(run->inputs, &run->job, PT_TEST_SET, threads, &failure) : 0;
    return !failure.status && !strcmp(theirs, pt_hex_of(fingerprint_of(run, items, others)).text);
}

enum { NAME_BYTES = sizeof(pt_device){0}.name };

static int compare_names(const void *a, const void *b) { return strncmp(a, b, NAME_BYTES); }

/* "2 x NVIDIA A100, 1 x NVIDIA H100": how many ranks have each. Sorts the names. */
static void list_devices(char (*names)[NAME_BYTES], int count, char *list, size_t list_bytes) {
    qsort(names, count, sizeof *names, compare_names);
    size_t used = 0;
    for (int first = 0, end = 0; first < count && used < list_bytes; first = end) {
        while (end < count && !compare_names(names[first], names[end])) end++;
        used += snprintf(list + used, list_bytes - used, "%s%d x %s", used ? ", " : "", end - first, names[first]);
    }
}

pt_status pt_record_devices(pt_running *run, pt_error *err) {
    const pt_team *team = run->team;
    const pt_device *device = run->session.device;
    char(*names)[NAME_BYTES] = pt_alloc(team->size, sizeof *names, err);
    if (!pt_agree(team, err) && names) {
        memcpy(names[team->rank], device->name, NAME_BYTES);
        pt_team_reduce(team, names, team->size * sizeof *names, PT_UINT8, PT_OR);
        char list[1024] = "";
        list_devices(names, team->size, list, sizeof list);
        pt_note("back end %s%s: %s, %d thread%s a rank", device->backend->name,
                strcmp(run->job.backend, "auto") ? "" : " (chosen by auto)", list, device->threads,
                device->threads == 1 ? "" : "s");
        const char *earlier = pt_datasets_text(&run->datasets, "/@backend");
        if (earlier && strcmp(earlier, device->backend->name) != 0)
            pt_warn("%s was begun on the %s back end, so its parts will agree within the tolerance, but not to the bit",
                    run->output.partial, earlier);
        pt_datasets_put_text(&run->datasets, "/@backend", device->backend->name, err);
        pt_datasets_put_text(&run->datasets, "/@devices", list, err);
    }
    free(names);
    return pt_agree(team, err);
}

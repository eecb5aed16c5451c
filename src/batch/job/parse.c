/* From a job file to a checked job. */
#include "batch/job/parse.h"

#include "batch/job/document.h"
#include "batch/job/field.h"
#include "core/base/memory.h"
#include "core/base/sizes.h"
#include "core/base/utf8.h"

#include <errno.h>
#include <locale.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static pt_status check_size(const char *path, size_t bytes, pt_error *err) {
    if (bytes <= PT_MAX_JOB_BYTES) return PT_OK;
    return pt_fail(err, PT_EJOB, "%s: this is past the limit of 16 MiB for a job file; keep data in files of their own",
                   path);
}

/* The file may be a pipe, so its size is not asked for. Pages of the buffer that it does not reach cost nothing. */
pt_status pt_job_read(const char *path, char **text, size_t *bytes, pt_error *err) {
    *text = NULL;
    *bytes = 0;
    FILE *file = fopen(path, "rb");
    if (!file) return pt_fail(err, PT_ENOINPUT, "%s: cannot open the job file: %s", path, strerror(errno));
    *text = pt_alloc(PT_MAX_JOB_BYTES + 1, 1, err);
    if (*text) *bytes = fread(*text, 1, PT_MAX_JOB_BYTES + 1, file);
    if (ferror(file))
        pt_error_set(err, errno == EISDIR ? PT_ENOINPUT : PT_EIO, "%s: cannot read the job file: %s", path,
                     strerror(errno));
    fclose(file);
    check_size(path, *bytes, err);
    if (err->status) {
        free(*text);
        *text = NULL;
        *bytes = 0;
    }
    return err->status;
}

static pt_status read_document(pt_reading *reading, const char *path, cJSON *document) {
    const pt_node root = {.json = document};
    const char *slash = strrchr(path, '/');
    pt_job *job = reading->job;
    job->path = pt_reading_format(reading, "%s", path);
    reading->folder = pt_reading_format(reading, "%.*s", slash ? (int)(slash + 1 - path) : 0, path);
    reading->reusing = pt_node_member(&root, "reuse").json;
    if (reading->err->status || pt_read_object(reading, &pt_job_table, &root, job)) return reading->err->status;
    job->settings_hash = XXH3_64bits_digest(reading->hash);
    job->json = pt_document_print(document, reading->err);
    return reading->err->status;
}

static void sort_and_deduplicate(pt_strings *paths) {
    qsort(paths->values, paths->count, sizeof *paths->values, pt_utf8_compare);
    size_t kept = 0;
    for (size_t i = 0; i < paths->count; i++)
        if (!kept || strcmp(paths->values[i], paths->values[kept - 1]) != 0) paths->values[kept++] = paths->values[i];
    paths->count = kept;
}

pt_status pt_job_parse(const char *path, const char *text, size_t bytes, const pt_run_options *options, pt_job *job,
                       pt_error *err) {
    *job = (pt_job){0};
    cJSON *document = NULL;
    pt_reading reading = {.job = job, .hash = XXH3_createState(), .err = err};
    /* A program that calls the library may have chosen a locale with decimal commas. */
    const locale_t plain = newlocale(LC_ALL_MASK, "C", NULL), callers = uselocale(plain);
    if (!reading.hash || XXH3_64bits_reset(reading.hash)) pt_error_set(err, PT_ENOMEM, "%s: out of memory", path);
    if (err->status || check_size(path, bytes, err) || pt_document_parse(path, text, bytes, &document, err)) goto done;
    if (options && cJSON_IsObject(document) && pt_document_override(document, options, err)) goto done;
    read_document(&reading, path, document);
    if (!err->status) sort_and_deduplicate(&job->inputs);
done:
    uselocale(callers);
    if (plain) freelocale(plain);
    XXH3_freeState(reading.hash);
    cJSON_Delete(document);
    return err->status;
}

void pt_job_free(pt_job *job) {
    free((void *)job->json);
    free(job->inputs.values);
    pt_arena_free(job->arena);
    *job = (pt_job){0};
}

bool pt_job_stores(const pt_job *job, const char *matrix) {
    for (size_t i = 0; i < job->store.count; i++)
        if (!strcmp(job->store.values[i], matrix)) return true;
    return false;
}

bool pt_job_section_has(const char *section, const char *key, size_t key_length) {
    for (const pt_key_table *const *table = pt_key_tables; *table; table++)
        for (size_t i = 0; !strcmp((*table)->name, section) && i < (*table)->count; i++)
            if (strlen((*table)->fields[i].key) == key_length && !strncmp((*table)->fields[i].key, key, key_length))
                return true;
    return false;
}

bool pt_job_may_use_gpu(const pt_job *job) { return !strcmp(job->backend, "auto") || !strcmp(job->backend, "cuda"); }

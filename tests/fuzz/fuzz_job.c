/* Job files, and settings from the command line. An input is a job's text, then any settings, each after a form feed.
 */
#include "batch/job/job.h"
#include "batch/job/parse.h"
#include "tests/fuzz/fuzz.h"

#include <stdlib.h>
#include <string.h>

enum { MOST_SETTINGS = 4 };

/* The filled-in job must itself be a job, and the same one. */
static void check_filled_in(const pt_job *job) {
    pt_error err = {0};
    pt_job again;
    if (pt_job_parse("job.json", job->json, strlen(job->json), NULL, &again, &err)) abort();
    if (again.settings_hash != job->settings_hash || strcmp(again.json, job->json) != 0) abort();
    pt_job_free(&again);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    const uint8_t *end = memchr(data, '\f', size);
    const size_t job_bytes = end ? (size_t)(end - data) : size;
    char *tail = end ? strndup((const char *)end + 1, size - job_bytes - 1) : NULL;
    const char *settings[MOST_SETTINGS];
    pt_run_options options = {.sets = settings};
    for (char *rest = tail; rest && options.set_count < MOST_SETTINGS;)
        settings[options.set_count++] = strsep(&rest, "\f");

    pt_error err = {0};
    pt_job job;
    if (!pt_job_parse("jobs/job.json", (const char *)data, job_bytes, &options, &job, &err)) check_filled_in(&job);
    if (err.status && ((err.status != PT_EJOB && err.status != PT_EUSAGE) || !*err.message)) abort();
    pt_job_free(&job);
    free(tail);
    return 0;
}

/* The keys that `reuse` takes over. A job may still give one, as long as it says what the earlier result has. */
#include "batch/job/field.h"
#include "batch/job/parse.h"

#include <stdio.h>

/* The earlier job has its defaults filled in, so an object needs to agree only in the members that it gives. */
static bool agrees(const cJSON *given, const cJSON *earlier) {
    if (!cJSON_IsObject(given) || !cJSON_IsObject(earlier)) return cJSON_Compare(given, earlier, true);
    for (const cJSON *member = given->child; member; member = member->next)
        if (!pt_key_is_ignored(member->string) &&
            !agrees(member, cJSON_GetObjectItemCaseSensitive(earlier, member->string)))
            return false;
    return true;
}

typedef struct {
    const pt_job *job;
    pt_error *err;
} checker;

/* `used` holds values that agree too: those that the earlier job worked out. */
static void check_object(checker c, const char *place, const pt_key_table *table, const cJSON *given,
                         const cJSON *earlier, const cJSON *used) {
    for (const pt_field *field = table->fields; field < table->fields + table->count; field++) {
        const cJSON *ours = cJSON_GetObjectItemCaseSensitive(given, field->key);
        const cJSON *theirs = cJSON_GetObjectItemCaseSensitive(earlier, field->key);
        const cJSON *worked_out = cJSON_GetObjectItemCaseSensitive(used, field->key);
        if (!field->reused || !ours || agrees(ours, theirs) || agrees(ours, worked_out)) continue;
        char *our_text = cJSON_PrintUnformatted(ours);
        char *their_text = cJSON_PrintUnformatted(worked_out ? worked_out : theirs);
        pt_error_set(c.err, PT_EJOB,
                     "%s: \"%s%s\" is %.200s, but \"reuse\" takes it from %s, which has %.200s; remove it", c.job->path,
                     place, field->key, our_text, c.job->reuse, their_text ? their_text : "none");
        cJSON_free(our_text);
        cJSON_free(their_text);
    }
}

static const cJSON *channel_of(const cJSON *job, size_t c) {
    return cJSON_GetArrayItem(cJSON_GetObjectItemCaseSensitive(job, "channels"), (int)c);
}

pt_status pt_job_check_reused(const pt_job *job, const char *earlier_json, const double *gammas, const double *weights,
                              pt_error *err) {
    const checker c = {job, err};
    cJSON *given = cJSON_Parse(job->json), *earlier = cJSON_Parse(earlier_json);
    check_object(c, "", &pt_job_table, given, earlier, NULL);
    check_object(c, "map.", &pt_map_table, cJSON_GetObjectItemCaseSensitive(given, "map"),
                 cJSON_GetObjectItemCaseSensitive(earlier, "map"), NULL);
    for (size_t i = 0; gammas && weights && i < job->kernel.channel_count; i++) {
        char place[40];
        snprintf(place, sizeof place, "channels.%zu.", i);
        cJSON *used = cJSON_CreateObject();
        cJSON_AddNumberToObject(used, "gamma", gammas[i]);
        cJSON_AddNumberToObject(used, "weight", weights[i]);
        check_object(c, place, &pt_channel_table, channel_of(given, i), channel_of(earlier, i), used);
        cJSON_Delete(used);
    }
    cJSON_Delete(given);
    cJSON_Delete(earlier);
    return err->status;
}

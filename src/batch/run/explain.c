/* Putting the core's errors in a job's terms. */
#include "batch/run/explain.h"

#include "batch/job/job.h"
#include "batch/job/parse.h"

#include <stdio.h>
#include <string.h>

pt_status pt_explain(const char *file, const char *section, pt_error *err) {
    if (err->status != PT_EUSAGE && err->status != PT_EDATA && err->status != PT_ENOMEM) return err->status;
    char text[2 * sizeof err->message], *to = text;
    for (const char *from = err->message; *from && to < text + sizeof err->message; from++) {
        *to++ = *from;
        if (*from == '"' && section && pt_job_section_has(section, from + 1, strcspn(from + 1, "\".")))
            to += sprintf(to, "%s.", section);
    }
    *to = '\0';
    const pt_status status = err->status == PT_EUSAGE ? PT_EJOB : err->status;
    *err = (pt_error){0};
    return pt_fail(err, status, "%s: %s", file, text);
}

/* Whether a kernel job can reuse an earlier result. Test files can widen a sparse channel, and so change both the
 * channel's definition and the training items' hash, without changing the kernel. */
#include "batch/run/kernel_reuse.h"
#include "batch/readers/features.h"

#include <stdlib.h>
#include <string.h>

/* Whether two definitions are the same but for widths that test files can cause. Sets `bins` to the second's. */
static bool same_kernel(const pt_features *features, const char *ours, const char *theirs, int64_t *bins) {
    for (size_t c = 0; strchr(ours, '('); c++) {
        const size_t before_bins = strcspn(ours, "(") + 1;
        if (strncmp(ours, theirs, before_bins) != 0) return false;
        bins[c] = strtoll(theirs + before_bins, NULL, 10);
        if (!pt_features_may_have_bins(features, c, bins[c])) return false;
        ours = strchrnul(ours + before_bins, ' ');
        theirs = strchrnul(theirs + before_bins, ' ');
    }
    return !strcmp(ours, theirs);
}

/* `bins` are those of the reused result. */
static pt_status check_items(const pt_running *run, const pt_features *features, const int64_t *bins, pt_error *err) {
    const char *hash = pt_datasets_text(&run->reused, PT_ITEMS_HASH);
    const uint64_t identity = hash ? strtoull(hash, NULL, 16) : 0;
    if (identity == pt_items_identity(&features->train) ||
        pt_features_have_identity(features, &run->job, bins, identity, run->session.device->threads, err))
        return PT_OK;
    return pt_fail(err, PT_EDATA,
                   "%s: \"reuse\" needs a result on the same training items, read in the same way "
                   "and precision, and this one's are different; give those items, or leave \"reuse\" out",
                   run->job.reuse);
}

pt_status pt_check_reused_kernel(const pt_running *run, const pt_features *features, pt_error *err) {
    const char *ours = pt_datasets_text(&run->datasets, "/channels@definition");
    const char *theirs = pt_datasets_text(&run->reused, "/channels@definition");
    int64_t bins[PT_MAX_CHANNELS];
    const bool same = ours && theirs && same_kernel(features, ours, theirs, bins);
    PT_TRY_TOGETHER(run->team,
                    run->team->rank == 0 ? check_items(run, features, same ? bins : features->bins, err) : PT_OK);
    if (same) return PT_OK;
    return pt_fail(
        err, PT_EJOB,
        "%s: \"reuse\" needs the same kernel, but %s has \"%.300s\" and this job has \"%.300s\"; make them agree",
        run->job.path, run->job.reuse, theirs ? theirs : "none", ours ? ours : "none");
}

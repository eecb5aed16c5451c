/* Whether a kernel job can reuse an earlier result. Test files can widen a sparse channel, and so change both the
 * channel's definition and the training items' hash, without changing the kernel. */
#include "batch/run/kernel_reuse.h"
#include "batch/readers/features.h"

#include <stdlib.h>
#include <string.h>

/* Whether two definitions are the same but for widths that test files can cause. Sets `held` to the second's. */
static bool same_kernel(const pt_features *features, const char *ours, const char *theirs, pt_holding *held) {
    for (size_t c = 0; strchr(ours, '('); c++) {
        const size_t before_bins = strcspn(ours, "(") + 1;
        if (strncmp(ours, theirs, before_bins) != 0) return false;
        held[c].bins = strtoll(theirs + before_bins, NULL, 10);
        if (!pt_features_may_have_bins(features, c, held[c].bins)) return false;
        ours = strchrnul(ours + before_bins, ' ');
        theirs = strchrnul(theirs + before_bins, ' ');
    }
    return !strcmp(ours, theirs);
}

/* `held` is as in the reused result. */
static pt_status check_items(const pt_running *run, const pt_features *features, const pt_holding *held,
                             pt_error *err) {
    const char *hash = pt_datasets_text(&run->reused, PT_ITEMS_HASH);
    const uint64_t identity = hash ? strtoull(hash, NULL, 16) : 0;
    if (identity == pt_items_identity(&features->train) ||
        pt_features_have_identity(features, &run->job, held, identity, run->session.device->threads, err))
        return PT_OK;
    return pt_fail(err, PT_EDATA,
                   "%s: \"reuse\" needs a result on the same training items, read in the same way "
                   "and precision, and this one's are different; give those items, or leave \"reuse\" out",
                   run->job.reuse);
}

pt_status pt_check_reused_kernel(const pt_running *run, const pt_features *features, pt_error *err) {
    const char *ours = pt_datasets_text(&run->datasets, "/channels@definition");
    const char *theirs = pt_datasets_text(&run->reused, "/channels@definition");
    const char *sparse = pt_datasets_text(&run->reused, PT_SPARSE_CHANNELS);
    pt_holding held[PT_MAX_CHANNELS] = {0};
    const bool same = ours && theirs && same_kernel(features, ours, theirs, held);
    for (size_t c = 0; c < features->tables->channel_count; c++) {
        if (!same) held[c].bins = features->bins[c];
        held[c].is_sparse = sparse && c < strlen(sparse) && sparse[c] == '1';
    }
    PT_TRY_TOGETHER(run->team, run->team->rank == 0 ? check_items(run, features, held, err) : PT_OK);
    if (same) return PT_OK;
    return pt_fail(
        err, PT_EJOB,
        "%s: \"reuse\" needs the same kernel, but %s has \"%.300s\" and this job has \"%.300s\"; make them agree",
        run->job.path, run->job.reuse, theirs ? theirs : "none", ours ? ours : "none");
}

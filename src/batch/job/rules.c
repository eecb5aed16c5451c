/* The rules that tie keys together, and the defaults that depend on other keys. */
#include "batch/job/rules.h"

#include "batch/console/console.h"
#include "core/base/sizes.h"
#include "core/base/utf8.h"
#include "kernels/rmsd.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

/* Fails at a member of `node`, which was given or has been filled in. */
#define refuse_key(reading, node, key, ...)                                                                            \
    pt_refuse(reading, (&(pt_node){.json = pt_node_member(node, key).json, .parent = (node)}), __VA_ARGS__)

static const pt_job_channel *channel_without_distance(const pt_job_kernel *kernel) {
    for (size_t c = 0; c < kernel->channel_count; c++)
        if (!pt_kernel_has_distance(kernel->channels[c].kernel)) return &kernel->channels[c];
    return NULL;
}

static bool has_test_items(const pt_job *job) {
    return job->task == PT_TASK_KERNEL && job->kernel.channels->test.count;
}

const char *pt_derive_channel_name(pt_reading *reading, const pt_node *object) {
    return pt_reading_format(reading, "\"channel%zu\"", object->index);
}

const char *pt_derive_combine(pt_reading *reading, const pt_node *object) {
    (void)object;
    const pt_job_kernel *kernel = &reading->job->kernel;
    for (size_t c = 0; c < kernel->channel_count; c++)
        if (!pt_kernel_is_exponential(kernel->channels[c].kernel)) return "\"sum\"";
    return "\"product\"";
}

const char *pt_derive_tolerance(pt_reading *reading, const pt_node *object) {
    (void)object;
    if (reading->job->task == PT_TASK_RMSD) return NULL;
    return reading->job->precision == PT_FLOAT64 ? "1e-12" : "1e-5";
}

static const char *matrices_of(const pt_job *job) {
    if (job->task == PT_TASK_RMSD) return PT_JSON(["rmsd"]);
    return has_test_items(job) ? PT_JSON(["train", "test"]) : PT_JSON(["train"]);
}

const char *pt_derive_store(pt_reading *reading, const pt_node *object) {
    (void)object;
    return reading->job->kernel.svm.wanted ? "[]" : matrices_of(reading->job);
}

pt_status pt_check_shard(pt_reading *reading, const pt_node *node, const void *object) {
    const pt_shard *shard = object;
    if (shard->delimiter && shard->delimiter == shard->decimal)
        return pt_refuse(reading, node, "has '%c' as both its \"delimiter\" and its \"decimal\"; change one",
                         shard->decimal);
    return PT_OK;
}

pt_status pt_check_neighbors(pt_reading *reading, const pt_node *node, const void *object) {
    const pt_job_neighbors *neighbors = object;
    if ((neighbors->k > 0) == (neighbors->cutoff > 0))
        return pt_refuse(reading, node, "has %s; give one of them",
                         neighbors->k ? "both \"k\" and \"cutoff\"" : "neither \"k\" nor \"cutoff\"");
    return PT_OK;
}

pt_status pt_check_map(pt_reading *reading, const pt_node *node, const void *object) {
    const pt_job_map *map = object;
    if (map->k > map->landmarks)
        return refuse_key(reading, node, "k", "is %" PRId64 ", more than the %" PRId64 " \"landmarks\"; lower it",
                          map->k, map->landmarks);
    if ((int64_t)map->pin_count > map->landmarks)
        return refuse_key(reading, node, "pins", "has %zu items, more than the %" PRId64 " \"landmarks\"; raise those",
                          map->pin_count, map->landmarks);
    return PT_OK;
}

static pt_status check_channels(pt_reading *reading, const pt_node *node, const pt_job_kernel *kernel) {
    const char *names[PT_MAX_CHANNELS];
    const pt_job_channel *tested = NULL, *untested = NULL;
    bool weighted = false;
    for (size_t c = 0; c < kernel->channel_count; c++) {
        const pt_job_channel *channel = &kernel->channels[c];
        names[c] = channel->name;
        *(channel->test.count ? &tested : &untested) = channel;
        weighted |= channel->weight > 0;
    }
    qsort(names, kernel->channel_count, sizeof *names, pt_utf8_compare);
    for (size_t c = 1; c < kernel->channel_count; c++)
        if (!strcmp(names[c], names[c - 1]))
            return refuse_key(reading, node, "channels", "has two with the name \"%.60s\"; rename one", names[c]);
    if (tested && untested)
        return refuse_key(reading, node, "channels",
                          "has a \"test\" in \"%.60s\" but none in \"%.60s\"; give it in every channel or in none",
                          tested->name, untested->name);
    if (!weighted) return refuse_key(reading, node, "channels", "all have \"weight\" 0; give one a weight above 0");
    return PT_OK;
}

static pt_status check_combine(pt_reading *reading, const pt_node *node, const pt_job_kernel *kernel) {
    const pt_job_channel *channel = channel_without_distance(kernel);
    if (channel && kernel->combine != PT_COMBINE_SUM)
        return refuse_key(reading, node, "combine",
                          "is \"%s\", which needs distances, and the %s kernel of \"%.60s\" has none; use \"sum\"",
                          kernel->combine == PT_COMBINE_PRODUCT ? "product" : "distance",
                          pt_kernel_name(channel->kernel), channel->name);
    const char *key = kernel->normalize     ? "normalize"
                      : kernel->center      ? "center"
                      : kernel->tune.wanted ? "tune"
                      : kernel->svm.wanted  ? "svm"
                                            : NULL;
    if (key && kernel->combine == PT_COMBINE_DISTANCE)
        return refuse_key(reading, node, key,
                          "does not apply when \"combine\" is \"distance\"; remove it, or use \"product\" or \"sum\"");
    return PT_OK;
}

/* Only a LIBSVM file carries labels of its own. Where the name leaves that open, it is settled on reading. */
static bool may_carry_labels(const pt_shard *shard) {
    static const char *const other_suffixes[] = {".npy", ".h5", ".hdf5", ".mat", ".csv", ".tsv"};
    if (shard->format != PT_FORMAT_AUTO) return shard->format == PT_FORMAT_LIBSVM;
    const char *suffix = strrchr(shard->file, '.');
    for (size_t i = 0; suffix && i < PT_COUNT_OF(other_suffixes); i++)
        if (!strcasecmp(suffix, other_suffixes[i])) return false;
    return !shard->dataset;
}

static bool may_have_labels(const pt_job_kernel *kernel) {
    for (size_t c = 0; c < kernel->channel_count; c++)
        if (may_carry_labels(kernel->channels[c].train.shards)) return true;
    return kernel->train_labels.count;
}

static bool has_automatic_gamma(const pt_job_kernel *kernel) {
    for (const pt_job_channel *channel = kernel->channels; channel < kernel->channels + kernel->channel_count;
         channel++)
        if (channel->gamma == 0 && pt_kernel_has_gamma(channel->kernel)) return true;
    return false;
}

static pt_status check_kernel(pt_reading *reading, const pt_node *node, const pt_job *job) {
    const pt_job_kernel *kernel = &job->kernel;
    if (check_channels(reading, node, kernel) || check_combine(reading, node, kernel)) return PT_EJOB;
    if (kernel->gamma_scale != 1 && !has_automatic_gamma(kernel))
        pt_warn("%s: \"gamma_scale\" changes nothing, as it multiplies only gammas that are not given", job->path);
    if (kernel->tune.wanted && !may_have_labels(kernel))
        return refuse_key(reading, node, "tune",
                          "needs the training items' labels; add \"labels\": {\"train\": SOURCE}");
    if (!has_test_items(job) && (kernel->test_columns.count || kernel->test_columns_source.count))
        return refuse_key(reading, node, "test_columns", "needs test items; give each channel a \"test\"");
    if (!has_test_items(job) && kernel->test_labels.count)
        return refuse_key(reading, node, "labels",
                          "has a \"test\", but the channels have none; remove it, or add theirs");
    if (kernel->tolerance < 2 * pt_real_roundoff(job->precision))
        return refuse_key(reading, node, "tolerance",
                          "is %g, less than the %.1e between neighbouring values; raise it%s", kernel->tolerance,
                          2 * pt_real_roundoff(job->precision),
                          job->precision == PT_FLOAT32 ? ", or set \"precision\" to \"float64\"" : "");
    return PT_OK;
}

static pt_status check_store(pt_reading *reading, const pt_node *node, const pt_job *job) {
    const bool is_rmsd = job->task == PT_TASK_RMSD;
    for (size_t i = 0; i < job->store.count; i++) {
        const char *name = job->store.values[i];
        if (strcmp(name, "test") ? is_rmsd != !strcmp(name, "rmsd") : !has_test_items(job))
            return refuse_key(reading, node, "store", "names \"%s\", which this job lacks; its matrices are %s", name,
                              matrices_of(job));
    }
    return PT_OK;
}

static bool has_own_fit(const pt_job_trajectories *list) {
    for (size_t i = 0; i < list->count; i++)
        if (pt_selection_is_given(&list->values[i].fit)) return true;
    return false;
}

pt_status pt_check_job(pt_reading *reading, const pt_node *node, const void *object) {
    const pt_job *job = object;
    if (job->task == PT_TASK_KERNEL && check_kernel(reading, node, job)) return PT_EJOB;
    if (job->rmsd.fit != PT_JOB_FIT_SELECTION &&
        (has_own_fit(&job->rmsd.frames.trajectories) || has_own_fit(&job->rmsd.reference.trajectories)))
        return refuse_key(reading, node, "fit", "is no selection, though a trajectory has its own; make it one");
    if (job->task == PT_TASK_RMSD && job->kernel.tolerance > 0 && job->kernel.tolerance < PT_RMSD_LEAST_TOLERANCE)
        return refuse_key(reading, node, "tolerance",
                          "is %g, less than the %g angstrom that can be kept; raise or remove it",
                          job->kernel.tolerance, PT_RMSD_LEAST_TOLERANCE);
    if (job->rmsd.gradients && !job->rmsd.reference.trajectories.count)
        return refuse_key(reading, node, "gradients", "needs a \"reference\" of one frame; add one");
    return check_store(reading, node, job);
}

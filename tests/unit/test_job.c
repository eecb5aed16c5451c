/* What a job file turns into: values, defaults, paths and the settings hash. */
#include "batch/job/field.h"
#include "batch/job/parse.h"
#include "core/base/sizes.h"
#include "tests/unit/check.h"

#include <string.h>

#define KERNEL_JOB PT_JSON({"task": "kernel", "output": "k.h5", "channels": [{"kernel": "chi2", "train": "a.npy"}]})
#define RMSD_JOB PT_JSON({"task": "rmsd", "output": "r.h5", "trajectories": "a.dcd"})
#define SETTINGS(...) ((const char *const[]){__VA_ARGS__, NULL})

static pt_job parsed(const char *text, const char *const *settings) {
    pt_run_options options = {.sets = settings};
    while (settings && settings[options.set_count]) options.set_count++;
    pt_job job;
    assert_ok(pt_job_parse("jobs/job.json", text, strlen(text), &options, &job, err));
    return job;
}

static uint64_t hash_of(const char *text, const char *const *settings) {
    pt_job job = parsed(text, settings);
    const uint64_t hash = job.settings_hash;
    pt_job_free(&job);
    return hash;
}

static void a_kernel_job_has_its_defaults(void **state) {
    (void)state;
    pt_job job = parsed(KERNEL_JOB, SETTINGS("map={}", "tune={}", "labels.train=l.npy"));
    const pt_job_channel *channel = job.kernel.channels;
    assert_string_equal(job.backend, "auto");
    assert_true(job.precision == PT_FLOAT32 && job.io == PT_IO_COLLECTIVE && !job.tile && !job.memory_bytes);
    assert_true(job.kernel.combine == PT_COMBINE_PRODUCT && job.kernel.tolerance == 1e-5 &&
                job.kernel.gamma_scale == 1);
    assert_true(channel->weight == 1 && channel->gamma == 0 && channel->scale == PT_SCALE_NONE);
    assert_true(pt_job_stores(&job, "train") && job.store.count == 1);
    const pt_job_tune tune = job.kernel.tune;
    assert_true(tune.wanted && tune.steps == 100 && tune.batch == 256 && tune.rate == 0.05 && tune.penalty == 0.2);
    assert_true(job.map.wanted && job.map.landmarks == 256 && job.map.loss == PT_LOSS_HUBER && job.map.adjust == 1);
    assert_near(job.map.boost, exp(-1), 1e-16);
    assert_true(!job.neighbors.wanted && !job.clusters.wanted);
    pt_job_free(&job);

    job = parsed(KERNEL_JOB, SETTINGS("channels.0.kernel=polynomial", "channels.0.test=t.npy", "precision=float64"));
    assert_true(job.kernel.combine == PT_COMBINE_SUM && job.kernel.tolerance == 1e-12 && pt_job_stores(&job, "test"));
    assert_true(job.kernel.channels->degree == 3 && job.kernel.channels->coef0 == 1);
    pt_job_free(&job);
}

static void kernels_are_in_the_order_of_their_enum(void **state) {
    (void)state;
    for (pt_kernel kernel = PT_CHI2; kernel <= PT_TANIMOTO; kernel++) {
        pt_phrase setting = {0};
        pt_phrase_add(&setting, "channels.0.kernel=%s", pt_kernel_name(kernel));
        pt_job job = parsed(KERNEL_JOB, SETTINGS(setting.text));
        assert_int_equal(job.kernel.channels->kernel, kernel);
        pt_job_free(&job);
    }
}

static void paths_start_from_where_they_were_written(void **state) {
    (void)state;
    pt_job job = parsed(
        PT_JSON({"task": "kernel", "output": "k.h5", "channels": [{"kernel": "rbf", "train": [
                                 "a.h5:/g/x", "/b.npy", {"file": "c:/d.csv", "columns": "1:", "header": false}]}]}),
                              SETTINGS("labels.train=l.h5:/y"));
    const pt_shard *shards = job.kernel.channels->train.shards;
    assert_string_equal(job.output, "jobs/k.h5");
    assert_string_equal(shards[0].dataset, "/g/x");
    assert_true(!shards[1].dataset && !shards[2].dataset && shards[1].header == PT_UNSAID && shards[2].header == PT_NO);
    assert_string_equal(shards[2].columns.values[0], "1:");
    const char *const inputs[] = {"/b.npy", "jobs/a.h5", "jobs/c:/d.csv", "l.h5"};
    assert_int_equal(job.inputs.count, PT_COUNT_OF(inputs));
    for (size_t i = 0; i < PT_COUNT_OF(inputs); i++) assert_string_equal(job.inputs.values[i], inputs[i]);
    pt_job_free(&job);
}

static void an_rmsd_job_has_its_values(void **state) {
    (void)state;
    pt_job job = parsed(RMSD_JOB, SETTINGS("frames.start=-5", "fit=[4, 2, 3]", "symmetry=[[[0, 1]], [[5, 6], [7, 8]]]",
                                           "weights=mass", "reference=r.h5:/xyz"));
    const pt_job_rmsd *rmsd = &job.rmsd;
    const pt_slice frames = rmsd->frames.frames.slice;
    assert_true(frames.has_start && frames.start == -5 && !frames.has_stop && frames.step == 1);
    assert_string_equal(rmsd->frames.select.text, "all");
    assert_true(rmsd->fit == PT_JOB_FIT_SELECTION && rmsd->frames.fit.indices.values[1] == 2 && rmsd->refit);
    assert_true(rmsd->weights == PT_WEIGHTS_MASS && rmsd->symmetry_count == 2);
    assert_int_equal(rmsd->symmetry[1].cycles[1].values[0], 7);
    assert_string_equal(rmsd->reference.trajectories.values[0].path, "r.h5:/xyz");
    assert_string_equal(job.inputs.values[1], "r.h5");
    assert_true(rmsd->reference.frames.slice.step == 1 && !rmsd->reference.select.text);
    pt_job_free(&job);
}

static void sizes_count_in_powers_of_1024(void **state) {
    (void)state;
    const char *const settings[] = {"memory=1536M", "memory=1.5G", "memory=1.5 GiB", "memory=1.5gb",
                                    "memory=1610612736"};
    for (size_t i = 0; i < PT_COUNT_OF(settings); i++) {
        pt_job job = parsed(RMSD_JOB, SETTINGS(settings[i]));
        assert_int_equal(job.memory_bytes, 3 << 29);
        pt_job_free(&job);
    }
}

static void the_hash_ignores_spelling_and_how_the_job_runs(void **state) {
    (void)state;
    assert_int_equal(hash_of(KERNEL_JOB, NULL),
                     hash_of(KERNEL_JOB, SETTINGS("output=o.h5", "backend=cpu", "threads=3", "memory=1G", "comment=x",
                                                  "device_memory=1G", "io=independent", "io_hints.a=1",
                                                  "channels.0.train=[\"b.h5:/x\", {\"file\": \"c.csv\"}]",
                                                  "channels.0.weight=1.0", "combine=product", "store=[\"train\"]")));
    assert_int_equal(hash_of(KERNEL_JOB, SETTINGS("channels.0.test=t.npy")),
                     hash_of(KERNEL_JOB, SETTINGS("store=[\"test\", \"train\"]", "channels.0.test=u.npy")));
    assert_int_equal(hash_of(RMSD_JOB, SETTINGS("reference=a.pdb")),
                     hash_of(RMSD_JOB, SETTINGS("reference.trajectories=b.pdb", "topology=t.psf", "frames.step=1")));
}

static void assert_hashes_differ(const char *text, const char *const *settings) {
    uint64_t hashes[32] = {hash_of(text, NULL)};
    for (size_t i = 0; settings[i]; i++) {
        hashes[i + 1] = hash_of(text, SETTINGS(settings[i]));
        for (size_t j = 0; j <= i; j++)
            if (hashes[j] == hashes[i + 1]) fail_msg("%s leaves a hash that came before", settings[i]);
    }
}

static void the_hash_sees_every_setting(void **state) {
    (void)state;
    assert_hashes_differ(KERNEL_JOB, SETTINGS("tile=8", "tile=9", "precision=float64", "store=[]", "combine=sum",
                                              "channels.0.weight=1.0000000000000002", "channels.0.gamma=1",
                                              "channels.0.scale=l1", "channels.0.kernel=rbf", "channels.0.test=t.npy",
                                              "gamma_scale=2", "normalize=true", "center=true", "tolerance=1e-3",
                                              "labels.train=l.npy", "reuse=old.h5", "neighbors.k=2",
                                              "neighbors.cutoff=2", "map={}", "map.seed=1", "map.pins=[[0, 1, 2]]"));
    assert_hashes_differ(RMSD_JOB,
                         SETTINGS("select=[0, 1, 2]", "select=[1, 0, 2]", "fit=[0, 1, 2]", "fit=false",
                                  "select=protein", "frames.start=1", "frames.stop=1", "timestep=2", "weights=mass",
                                  "weights=[1, 2]", "whole=true", "refit=false", "symmetry=[[[0, 1], [2, 3]]]",
                                  "symmetry=[[[0, 1]], [[2, 3]]]", "symmetry=[[[0, 1, 2, 3]]]", "reference=r.pdb"));
}

static void the_filled_in_job_is_the_same_job(void **state) {
    (void)state;
    const char *const *const cases[] = {SETTINGS("channels.0.gamma=0.30000000000000004", "map={}"),
                                        SETTINGS("reuse=old.h5", "map={}")};
    for (size_t i = 0; i < PT_COUNT_OF(cases); i++) {
        pt_job job = parsed(KERNEL_JOB, cases[i]);
        assert_non_null(strstr(job.json, "\"combine\":\"product\""));
        assert_int_equal(hash_of(job.json, NULL), job.settings_hash);
        pt_job_free(&job);
    }
}

/* The ranges are Python's range(10)[slice]. */
static void slices_are_pythons(void **state) {
    (void)state;
    const struct {
        const char *text;
        int64_t first, step, count;
    } cases[] = {{":", 0, 1, 10},
                 {"1::3", 1, 3, 3},
                 {"-3:", 7, 1, 3},
                 {":-8", 0, 1, 2},
                 {"::-1", 9, -1, 10},
                 {"8:2:-4", 8, -4, 2},
                 {"-99:99", 0, 1, 10},
                 {"99:-99:-9", 9, -9, 2},
                 {"5:5:", 5, 1, 0},
                 {"::99999999999999999999", 0, INT64_MAX, 1},
                 {"::-99999999999999999999", 9, -INT64_MAX, 1}};
    for (size_t i = 0; i < PT_COUNT_OF(cases); i++) {
        pt_slice slice;
        assert_true(pt_slice_parse(cases[i].text, &slice));
        const pt_range range = pt_slice_apply(slice, 10);
        assert_true(range.first == cases[i].first && range.step == cases[i].step && range.count == cases[i].count);
    }
    const char *const others[] = {"", "3", "::0", "1:2:3:", "a:b", "1.5:", "x.h5:/y"};
    for (size_t i = 0; i < PT_COUNT_OF(others); i++) assert_false(pt_slice_parse(others[i], &(pt_slice){0}));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_kernel_job_has_its_defaults),
        cmocka_unit_test(kernels_are_in_the_order_of_their_enum),
        cmocka_unit_test(paths_start_from_where_they_were_written),
        cmocka_unit_test(an_rmsd_job_has_its_values),
        cmocka_unit_test(sizes_count_in_powers_of_1024),
        cmocka_unit_test(the_hash_ignores_spelling_and_how_the_job_runs),
        cmocka_unit_test(the_hash_sees_every_setting),
        cmocka_unit_test(the_filled_in_job_is_the_same_job),
        cmocka_unit_test(slices_are_pythons),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

/* Jobs that are refused, and the words that tell users why. */
#include "batch/job/field.h"
#include "batch/job/parse.h"
#include "core/base/memory.h"
#include "core/base/sizes.h"
#include "tests/unit/check.h"

#include <string.h>

static const char kernel_job[] =
    PT_JSON({"task": "kernel", "output": "k.h5", "channels": [
    {"kernel": "chi2", "train": "a.npy"}, {"kernel": "rbf", "train": "b.npy", "name": "b"}]});
static const char rmsd_job[] = PT_JSON({"task": "rmsd", "output": "r.h5", "trajectories": "a.dcd"});

typedef struct {
    const char *words, *settings[2];
} refusal;

static void assert_refused(const char *text, size_t bytes, refusal r, pt_status status) {
    const pt_run_options options = {.sets = r.settings, .set_count = !!r.settings[0] + !!r.settings[1]};
    pt_error err = {0};
    pt_job job;
    if (pt_job_parse("job.json", text, bytes, &options, &job, &err) != status || !strstr(err.message, r.words))
        fail_msg("status %d and \"%s\", not %d and \"%s\"", err.status, err.message, status, r.words);
    pt_job_free(&job);
}

static void assert_all_refused(const char *text, const refusal *refusals, size_t count) {
    for (size_t i = 0; i < count; i++) assert_refused(text, strlen(text), refusals[i], PT_EJOB);
}

static void kernel_jobs(void **state) {
    (void)state;
    static const refusal refusals[] = {
        {"job.json: \"channels.1.gama\" is an unknown key; did you mean \"gamma\"?", {"channels.1.gama=1"}},
        {"did you mean \"output\"?", {"output=null", "OUPTUT=k.h5"}},
        {"did you mean \"neighbors\"?", {"neighbours.k=1"}},
        {"those known here are k, cutoff", {"neighbors.radius=1"}},
        {"the job lacks \"task\"", {"task=null"}},
        {"\"channels.0\" lacks \"train\"", {"channels.0.train=null"}},
        {"\"channels.0.gamma\" does not apply when \"kernel\" is \"intersection\"",
         {"channels.0.kernel=intersection", "channels.0.gamma=1"}},
        {"\"select\" does not apply when \"task\" is \"kernel\"", {"select=all"}},
        {"\"tile\" is 16385; it must be a whole number from 1 to 16384", {"tile=16385"}},
        {"\"tile\" is 2.5", {"tile=2.5"}},
        {"is too large for float64", {"gamma_scale=1e999"}},
        {"no larger than 2^53", {"map.seed=1e19"}},
        {"it must be \"auto\", \"cuda\", \"cpu\" or \"reference\"", {"backend=gpu"}},
        {"\"channels.0.train.1\" is 3", {"channels.0.train=[\"a.npy\", 3]"}},
        {"such as \"8G\"", {"memory=8X"}},
        {"all have \"weight\" 0", {"channels.0.weight=0", "channels.1.weight=0"}},
        {"two with the name \"b\"", {"channels.0.name=b"}},
        {"has a \"test\" in \"b\" but none in \"channel0\"", {"channels.1.test=t.npy"}},
        {"the linear kernel of \"b\" has none", {"channels.1.kernel=linear", "combine=product"}},
        {"\"normalize\" does not apply when \"combine\" is \"distance\"", {"combine=distance", "normalize=true"}},
        {"\"center\" does not apply", {"combine=distance", "center=true"}},
        {"\"tune\" does not apply", {"combine=distance", "tune={}"}},
        {"\"tune\" needs the training items' labels", {"tune={}"}},
        {"\"test_columns\" needs test items", {"test_columns=[0]"}},
        {"\"labels\" has a \"test\"", {"labels.test=l.npy"}},
        {"names \"test\", which this job lacks", {"store=[\"test\"]"}},
        {"names \"rmsd\", which this job lacks", {"store=[\"rmsd\"]"}},
        {"has \"train\" twice", {"store=[\"train\", \"train\"]"}},
        {"set \"precision\" to \"float64\"", {"tolerance=1e-9"}},
        {"both \"k\" and \"cutoff\"", {"neighbors.k=1", "neighbors.cutoff=1"}},
        {"\"clusters\" lacks \"cutoff\"", {"clusters.method=gromos"}},
        {"more than the 8 \"landmarks\"", {"map.landmarks=8", "map.k=9"}},
        {"has item 1 twice", {"map.pins=[[1, 0, 0], [1, 2, 2]]"}},
        {"as both its", {"labels.train={\"file\": \"l.csv\", \"delimiter\": \",\", \"decimal\": \",\"}"}},
        {"\"io_hints.a\" is repeated", {"io_hints={\"a\": \"1\", \"a\": \"2\"}"}},
        {"\"channels\" is a list of 2, counted from 0", {"channels.2.weight=1"}},
        {"\"output\" has no parts", {"output.file=k.h5"}},
    };
    assert_all_refused(kernel_job, refusals, PT_COUNT_OF(refusals));
}

static void rmsd_jobs(void **state) {
    (void)state;
    static const refusal refusals[] = {
        {"\"channels\" does not apply when \"task\" is \"rmsd\"", {"channels=[]"}},
        {"did you mean \"select\"?", {"selection=all"}},
        {"did you mean \"trajectories\"?", {"trajectory=b.dcd"}},
        {"\"gradients\" needs a \"reference\"", {"gradients=true"}},
        {"\"frames.step\" is 0", {"frames.step=0"}},
        {"\"select\" is an empty list", {"select=[]"}},
        {"\"fit\" has atom 1 twice", {"fit=[1, 2, 1]"}},
        {"\"select\" lacks \"group\"", {"select={\"file\": \"i.ndx\"}"}},
        {"\"weights\" are all 0", {"weights=[0, 0]"}},
        {"\"weights.1\" is -1", {"weights=[1, -1]"}},
        {"\"symmetry.0.0\" is 0; it must be a cycle", {"symmetry=[[0, 1]]"}},
        {"names \"train\", which this job lacks", {"store=[\"train\"]"}},
    };
    assert_all_refused(rmsd_job, refusals, PT_COUNT_OF(refusals));
}

static void malformed_settings_are_usage_errors(void **state) {
    (void)state;
    const char *const settings[] = {"backend", "=cpu", "map..k=4", "a.a.a.a.a.a.a.a.a=1"};
    for (size_t i = 0; i < PT_COUNT_OF(settings); i++)
        assert_refused(rmsd_job, strlen(rmsd_job), (refusal){settings[i], {settings[i]}}, PT_EUSAGE);
}

static void bad_text(void **state) {
    (void)state;
    static const char *const cases[][2] = {
        {"", "the file is empty"},
        {"[]", "the job is an empty list"},
        {"{\"task\": \"rmsd\",\n \"task\": \"rmsd\"}", "\"task\" is repeated"},
        {"{\"a\": 1\r\n  \"b\": 2}", "line 2, column 3: this is not valid JSON: look for a missing comma"},
        {"{\"a\": 1,\n}", "line 2, column 1: this is not valid JSON: remove the comma"},
        {"{\"a\": [1, ]}", "column 11: this is not valid JSON: remove the comma"},
        {"\xef\xbb\xbf{\"é\": True}", "line 1, column 7: this is not valid JSON: keys and text go in"},
        {"{'a': 1}", "column 2: this is not valid JSON: keys and text go in"},
        {"{\n  // why\n}", "line 2, column 3: this is not valid JSON: it has no comments"},
        {"{\"a\": \"C:\\data\"}", "column 10: this is not valid JSON: write a backslash"},
        {"{\"a\": [1, 2]\n", "the text ends before"},
        {"{\"a\": 1}\n}", "line 2, column 1: this is not valid JSON: there is more text"},
        {"{\"output\": \"a\\u0000b\"}", "no name or path may hold"},
    };
    for (size_t i = 0; i < PT_COUNT_OF(cases); i++)
        assert_refused(cases[i][0], strlen(cases[i][0]), (refusal){.words = cases[i][1]}, PT_EJOB);
    assert_refused("\xff\xfe{\0}\0", 6, (refusal){.words = "saved as UTF-8"}, PT_EJOB);
}

static void assert_list_refused(const char *job, const char *key, const char *element, int count, const char *words) {
    char *setting = pt_alloc(strlen(key) + count * (strlen(element) + 1) + 3, 1, &(pt_error){0});
    char *end = stpcpy(stpcpy(setting, key), "=[");
    for (int i = 0; i < count; i++) end = stpcpy(stpcpy(end, element), i + 1 < count ? "," : "]");
    assert_refused(job, strlen(job), (refusal){words, {setting}}, PT_EJOB);
    free(setting);
}

static void limits(void **state) {
    (void)state;
    assert_list_refused(kernel_job, "channels", "{}", 1025, "has 1025 channels; the limit is 1024");
    assert_list_refused(rmsd_job, "symmetry", "[[0, 1]]", 10001, "has 10001 permutations; the limit is 10000");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(kernel_jobs), cmocka_unit_test(rmsd_jobs),
        cmocka_unit_test(bad_text),    cmocka_unit_test(malformed_settings_are_usage_errors),
        cmocka_unit_test(limits),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

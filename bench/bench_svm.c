/* Times the training of a classifier with an rbf kernel, from features in host memory and with the kernel included.
 * Usage: bench_svm BACKEND DEVICE_GIB WIDTH GAMMA C FEATURES CLASSES TEST_FEATURES TEST_CLASSES
 * The files are bare arrays, of float32 and of bytes. A DEVICE_GIB of 0 is the default budget. Prints JSON. */
#include "core/base/clock.h"
#include "pairtile/core.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/stat.h>

static pt_array map_file(const char *path, pt_type type, int64_t width) {
    FILE *file = fopen(path, "rb");
    struct stat status;
    if (!file || fstat(fileno(file), &status)) perror(path), exit(PT_ENOINPUT);
    void *data = mmap(NULL, status.st_size, PROT_READ, MAP_PRIVATE | MAP_POPULATE, fileno(file), 0);
    if (data == MAP_FAILED) perror(path), exit(PT_EIO);
    fclose(file);
    if (type == PT_UINT8) return (pt_array){type, 1, {status.st_size}, .data = data};
    return (pt_array){type, 2, {status.st_size / width / (int64_t)sizeof(float), width}, .data = data};
}

static void check(pt_status status, const pt_error *err) {
    if (status) fprintf(stderr, "%s\n", err->message), exit((int)status);
}

static void show(void *user, pt_severity severity, const char *text) {
    (void)user, (void)severity;
    fprintf(stderr, "%s\n", text);
}

int main(int argc, char **argv) {
    if (argc != 10) return fprintf(stderr, "see the top of bench_svm.c for its arguments\n"), PT_EUSAGE;
    const int64_t width = atoll(argv[3]);
    const double C = atof(argv[5]);
    const pt_array features = map_file(argv[6], PT_FLOAT32, width), classes = map_file(argv[7], PT_UINT8, 1);
    const pt_array test = map_file(argv[8], PT_FLOAT32, width), truth = map_file(argv[9], PT_UINT8, 1);
    const pt_session_options machine = {sizeof machine, argv[1], .device_memory_bytes = atoll(argv[2]) << 30,
                                        .callbacks.message = show};
    const pt_channel_options rbf = {sizeof rbf, PT_RBF, .gamma = atof(argv[4])};
    const pt_kernel_options kernel = {sizeof kernel, &rbf, .channel_count = 1};
    const pt_svm_options options = {sizeof options, .C = {&C, 1}};
    pt_error err;
    pt_session *session;
    pt_items *items, *others;
    pt_problem *problem;
    pt_svm *svm;
    check(pt_session_create(&machine, &session, &err), &err);
    check(pt_items_create(session, &test, PT_FLOAT32, &others, &err), &err);

    const double start_s = pt_now_s();
    check(pt_items_create(session, &features, PT_FLOAT32, &items, &err), &err);
    check(pt_kernel_problem_create(items, others, &kernel, &problem, &err), &err);
    check(pt_svm_train(problem, &classes, &options, &svm, &err), &err);
    const double seconds = pt_now_s() - start_s;

    double *predictions = calloc(test.shape[0], sizeof *predictions), right = 0, steps = 0, gap = 0;
    if (!predictions) return PT_ENOMEM;
    check(pt_svm_predict(problem, &svm->model, others, &(pt_svm_outputs){.prediction = predictions}, &err), &err);
    for (int64_t i = 0; i < test.shape[0]; i++) right += predictions[i] == ((const uint8_t *)truth.data)[i];
    for (int64_t pair = 0; pair < svm->gap.shape[0]; pair++) {
        steps += (double)((const int64_t *)svm->steps.data)[pair];
        if (((const double *)svm->gap.data)[pair] > gap) gap = ((const double *)svm->gap.data)[pair];
    }
    printf("{\"seconds\": %g, \"accuracy\": %g, \"vectors\": %lld, \"steps\": %.0f, \"gap\": %g}\n", seconds,
           right / (double)test.shape[0], (long long)svm->model.support.shape[0], steps, gap);
    free(predictions);
    pt_svm_free(svm);
    pt_problem_destroy(problem);
    pt_items_destroy(others);
    pt_items_destroy(items);
    pt_session_destroy(session);
    return 0;
}

/* The collective variable on a GPU, as a simulation uses it: on its own stream, and replayed from a graph. */
#include "tests/unit/variable_trials.h"

#include <cuda_runtime_api.h>
#include <stdio.h>

#define assert_cuda(result) assert_string_equal(cudaGetErrorName(result), "cudaSuccess")

enum { EXIT_SKIPPED = 77 };

static cudaStream_t stream;
static call *on_gpu;

static void queue(const trial *t) {
    assert_ok(pt_variable_compute(t->variable, on_gpu->positions, &on_gpu->rmsd, &on_gpu->best, on_gpu->gradients,
                                  stream, err));
}

/* Through `graph`, or by plain calls if that is NULL. */
static void run_steps(trial *t, cudaGraphExec_t graph) {
    for (int step = 0; step <= PERMUTATIONS; step++) {
        call c;
        make_step(t, step, &c);
        assert_cuda(cudaMemcpyAsync(on_gpu, &c, sizeof c, cudaMemcpyHostToDevice, stream));
        if (graph)
            assert_cuda(cudaGraphLaunch(graph, stream));
        else
            queue(t);
        assert_cuda(cudaMemcpyAsync(&c, on_gpu, sizeof c, cudaMemcpyDeviceToHost, stream));
        assert_cuda(cudaStreamSynchronize(stream));
        check_step(t, &c);
    }
}

/* A capture in the global mode fails if anything allocates or waits. This one holds the variable's very first call. */
static void a_replayed_graph_follows_the_positions(void **state) {
    (void)state;
    static trial t;
    for (int mix = 0; mix < MIXES; mix++) {
        cudaGraph_t graph;
        cudaGraphExec_t replay;
        start_trial(&t, "cuda", MOST_ATOMS - 7 * mix, mix);
        assert_cuda(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
        queue(&t);
        assert_cuda(cudaStreamEndCapture(stream, &graph));
        assert_cuda(cudaGraphInstantiateWithFlags(&replay, graph, 0));
        run_steps(&t, replay);
        assert_cuda(cudaGraphExecDestroy(replay));
        assert_cuda(cudaGraphDestroy(graph));
        pt_variable_destroy(t.variable);
    }
}

static void plain_calls_agree_with_the_pair(void **state) {
    (void)state;
    static trial t;
    for (int mix = 0; mix < MIXES; mix++) {
        start_trial(&t, "cuda", 11 + mix, mix);
        run_steps(&t, NULL);
        pt_variable_destroy(t.variable);
    }
}

int main(void) {
    cudaError_t result = cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking);
    if (result == cudaSuccess) result = cudaMalloc((void **)&on_gpu, sizeof *on_gpu);
    if (result != cudaSuccess) {
        printf("SKIPPED: %s\n", cudaGetErrorString(result));
        return EXIT_SKIPPED;
    }
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_replayed_graph_follows_the_positions),
        cmocka_unit_test(plain_calls_agree_with_the_pair),
    };
    const int failures = cmocka_run_group_tests(tests, NULL, NULL);
    cudaFree(on_gpu);
    cudaStreamDestroy(stream);
    return failures != 0;
}

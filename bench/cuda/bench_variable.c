/* Times replays of a CUDA graph that holds the collective variable, with gradients and 8 permutations, and prints one
 * line of JSON. Usage: bench_variable ATOMS */
#include "bench/chain.h"
#include "core/base/clock.h"
#include "core/base/memory.h"
#include "kernels/rmsd.h"
#include "pairtile.h"

#include <cuda_runtime_api.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

enum { REPLAYS = 10000 };

typedef struct {
    int64_t atoms;
    double *records, *planes, *weights; /* the positions, then the reference, in both layouts */
    int32_t *permutations;
    pt_variable *variable;
    double *on_gpu; /* the positions, the gradients, the RMSD and the best permutation */
    cudaStream_t stream;
    cudaGraph_t graph;
    cudaGraphExec_t replay;
} bench;

static pt_status check(cudaError_t result, pt_error *err) {
    return result == cudaSuccess ? PT_OK : pt_fail(err, PT_EUNAVAILABLE, "CUDA says: %s", cudaGetErrorString(result));
}

static pt_status create(bench *b, pt_error *err) {
    const int64_t width = 3 * b->atoms;
    b->records = pt_alloc(2 * width, sizeof(double), err);
    b->planes = pt_alloc(2 * width, sizeof(double), err);
    b->weights = pt_alloc(b->atoms, sizeof(double), err);
    b->permutations = pt_alloc(CHAIN_PERMUTATIONS * b->atoms, sizeof(int32_t), err);
    if (!b->records || !b->planes || !b->weights || !b->permutations) return PT_ENOMEM;
    make_chains(b->records, 2, b->atoms);
    make_permutations(b->permutations, b->atoms);
    for (int64_t i = 0; i < b->atoms; i++) b->weights[i] = 1;
    for (int64_t k = 0; k < 2 * width; k++)
        b->planes[k / width * width + k % 3 * b->atoms + k % width / 3] = b->records[k];
    const pt_variable_options options = {.backend = "cuda",
                                         .atoms = b->atoms,
                                         .reference = b->planes + width,
                                         .permutations = b->permutations,
                                         .permutation_count = CHAIN_PERMUTATIONS};
    return pt_variable_create(&options, &b->variable, err);
}

static pt_status capture(bench *b, pt_error *err) {
    const int64_t width = 3 * b->atoms;
    if (check(cudaStreamCreate(&b->stream), err) ||
        check(cudaMalloc((void **)&b->on_gpu, (2 * width + 2) * sizeof(double)), err) ||
        check(cudaMemcpy(b->on_gpu, b->planes, width * sizeof(double), cudaMemcpyHostToDevice), err) ||
        check(cudaStreamBeginCapture(b->stream, cudaStreamCaptureModeGlobal), err))
        return err->status;
    double *gradients = b->on_gpu + width, *rmsd = gradients + width;
    if (pt_variable_compute(b->variable, b->on_gpu, rmsd, (int32_t *)(rmsd + 1), gradients, b->stream, err) ||
        check(cudaStreamEndCapture(b->stream, &b->graph), err))
        return err->status;
    return check(cudaGraphInstantiateWithFlags(&b->replay, b->graph, 0), err);
}

/* Microseconds a replay: queued back to back, or with the host waiting for each. */
static double time_replays(const bench *b, bool wait_for_each, pt_error *err) {
    const double start = pt_now_s();
    for (int r = 1; r <= REPLAYS && !check(cudaGraphLaunch(b->replay, b->stream), err); r++)
        if (wait_for_each || r == REPLAYS) check(cudaStreamSynchronize(b->stream), err);
    return (pt_now_s() - start) / REPLAYS * 1e6;
}

static void report(const bench *b, pt_error *err) {
    const double waited_us = time_replays(b, true, err), queued_us = time_replays(b, false, err);
    double rmsd;
    if (err->status || check(cudaMemcpy(&rmsd, b->on_gpu + 6 * b->atoms, sizeof rmsd, cudaMemcpyDeviceToHost), err))
        return;
    const pt_rmsd_spec spec = {b->atoms, b->weights, b->weights, b->permutations, CHAIN_PERMUTATIONS, .refit = true};
    printf("{\"atoms\": %" PRId64
           ", \"permutations\": %d, \"queued_us\": %.3g, \"waited_us\": %.3g, \"error\": %.2g}\n",
           b->atoms, CHAIN_PERMUTATIONS, queued_us, waited_us,
           fabs(rmsd - pt_rmsd_pair(&spec, b->records, b->records + 3 * b->atoms, NULL, NULL)));
}

int main(int argc, char **argv) {
    bench b = {.atoms = argc > 1 ? strtoll(argv[1], NULL, 10) : 0};
    pt_error err = {0};
    if (b.atoms < CHAIN_LEAST_ATOMS)
        pt_error_set(&err, PT_EUSAGE, "give ATOMS, %d or more", CHAIN_LEAST_ATOMS);
    else if (!create(&b, &err) && !capture(&b, &err))
        report(&b, &err);
    if (err.status) fprintf(stderr, "bench_variable: %s\n", err.message);
    if (b.replay) cudaGraphExecDestroy(b.replay);
    if (b.graph) cudaGraphDestroy(b.graph);
    if (b.stream) cudaStreamDestroy(b.stream);
    cudaFree(b.on_gpu);
    pt_variable_destroy(b.variable);
    free(b.records);
    free(b.planes);
    free(b.weights);
    free(b.permutations);
    return err.status;
}

/* The RMSD as a collective variable on a GPU: one step of a restrained simulation is captured in a CUDA graph and
 * replayed, and the host sees nothing until the end. */
#define PAIRTILE_NO_MPI
#include <pairtile.h>

#include <stdio.h>
#include <stdlib.h>

constexpr int ATOMS = 4, STEPS = 5;

struct simulation {
    double positions[3 * ATOMS], gradients[3 * ATOMS], rmsd; /* x…x y…y z…z */
    int32_t best;
};

/* The restraint's energy is k RMSD² / 2, and its force −k RMSD × the gradient. */
static __global__ void pull(simulation *state, double k) {
    state->positions[threadIdx.x] -= k * state->rmsd * state->gradients[threadIdx.x];
}

static void stop(const char *message, int code) {
    fprintf(stderr, "variable_graph: %s\n", message);
    exit(code);
}

static void check(cudaError_t result) {
    if (result != cudaSuccess) stop(cudaGetErrorString(result), PT_EUNAVAILABLE);
}

int main() {
    /* Atoms 0 and 1 are equivalent, and the molecule starts with them the other way round. */
    const double reference[3 * ATOMS] = {0, 1, 0, 0, 0, 0, 2, 0, 0, 0, 0, 3};
    simulation host = {{1, 0, 0, 0, 0, 0, 2, 1, 0, 0, 0, 4}, {}, 0, 0};
    const int32_t permutations[2 * ATOMS] = {0, 1, 2, 3, 1, 0, 2, 3};
    pt_variable_options options = {};
    options.backend = "cuda";
    options.atoms = ATOMS;
    options.reference = reference;
    options.permutations = permutations;
    options.permutation_count = 2;
    pt_variable *variable;
    pt_error err = {};
    if (pt_variable_create(&options, &variable, &err)) stop(err.message, err.status);

    simulation *state;
    cudaStream_t stream;
    check(cudaStreamCreate(&stream));
    check(cudaMalloc(&state, sizeof *state));
    check(cudaMemcpyAsync(state, &host, sizeof host, cudaMemcpyHostToDevice, stream));

    cudaGraph_t graph;
    cudaGraphExec_t step;
    check(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
    if (pt_variable_compute(variable, state->positions, &state->rmsd, &state->best, state->gradients, stream, &err))
        stop(err.message, err.status);
    pull<<<1, 3 * ATOMS, 0, stream>>>(state, 2);
    check(cudaStreamEndCapture(stream, &graph));
    check(cudaGraphInstantiateWithFlags(&step, graph, 0));

    for (int s = 0; s < STEPS; s++) check(cudaGraphLaunch(step, stream));
    check(cudaMemcpyAsync(&host, state, sizeof host, cudaMemcpyDeviceToHost, stream));
    check(cudaStreamSynchronize(stream));
    printf("step %d: RMSD %.6f, permutation %d\n", STEPS - 1, host.rmsd, host.best);

    check(cudaGraphExecDestroy(step));
    check(cudaGraphDestroy(graph));
    check(cudaStreamDestroy(stream));
    check(cudaFree(state));
    pt_variable_destroy(variable);
}

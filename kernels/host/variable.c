/* The collective variable in host memory, on the calling thread. */
#include "kernels/variable.h"

#include "kernels/host/host.h"

static void start(const pt_variable *variable, const double *reference) {
    pt_variable_prepare(variable, pt_one_thread(), reference, PT_REFERENCE);
}

PT_VECTORIZED static void evaluate(const pt_variable *variable, const double *positions, pt_variable_outputs outputs) {
    pt_variable_prepare(variable, pt_one_thread(), positions, PT_POSITIONS);
    for (int32_t p = 0; p < variable->plan.permutation_count; p++) pt_variable_try(variable, pt_one_thread(), p);
    pt_variable_conclude(variable, pt_one_thread(), outputs);
}

static pt_status compute(const pt_variable *variable, const double *positions, pt_variable_outputs outputs,
                         void *stream, pt_error *err) {
    if (stream)
        return pt_fail(err, PT_EUSAGE, "a variable on the CPU takes no stream; pass NULL, or create it on cuda");
    evaluate(variable, positions, outputs);
    return PT_OK;
}

const pt_variable_ops pt_host_variable = {.start = start, .compute = compute};

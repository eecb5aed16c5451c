/* Finding a back end by name. */
#include "kernels/backends.h"

#include "kernels/host/host.h"

#include <dlfcn.h>
#include <string.h>

static const char cuda_module[] = "libpairtile_cuda.so";

/* The module lies beside the program or the library, or in the lib folder of its prefix: their run paths name both.
 * The driver is tried first, as loading cuBLAS to learn that there is none would cost every CPU job its time. */
static pt_status load_cuda(const pt_backend **backend, pt_error *err) {
    if (!dlopen("libcuda.so.1", RTLD_LAZY))
        return pt_fail(err, PT_EUNAVAILABLE, "this machine has no NVIDIA driver (libcuda.so.1)");
    void *module = dlopen(cuda_module, RTLD_LAZY);
    *backend = module ? dlsym(module, "pt_cuda_backend") : NULL;
    if (!*backend)
        return pt_fail(err, PT_EUNAVAILABLE, "the CUDA module does not load (%s); it is built where nvcc is found",
                       dlerror());
    return PT_OK;
}

pt_status pt_backend_find(const char *name, const pt_backend **backend, pt_error *err) {
    if (!strcmp(name, "cuda")) return load_cuda(backend, err);
    if (!strcmp(name, pt_cpu_backend.name))
        *backend = &pt_cpu_backend;
    else if (!strcmp(name, pt_reference_backend.name))
        *backend = &pt_reference_backend;
    else
        return pt_fail(err, PT_EUSAGE, "there is no back end \"%s\"; use cuda, cpu or reference", name);
    return PT_OK;
}

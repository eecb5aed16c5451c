/* pairtile's public C interface. Define PAIRTILE_NO_MPI to use it without mpi.h, less pt_run(). */
#ifndef PAIRTILE_H
#define PAIRTILE_H

#include "pairtile/status.h"

#ifndef PAIRTILE_NO_MPI
#include <mpi.h>
#endif

#ifdef __cplusplus
extern "C" {
#endif

/* ---- Whole jobs ---- */

/* Start it as {0}. The fields are the flags of `pairtile run`. */
typedef struct {
    const char *output;      /* replaces the job's output, unless NULL */
    const char *const *sets; /* "KEY=VALUE" strings */
    size_t set_count;
    double time_limit_s; /* 0 for none */
    bool overwrite, dry_run, quiet;
} pt_run_options;

/* Call it before MPI starts, so that a failed write ends in an error, not in a crash or a wrong result. For the whole
 * process, it ignores SIGXFSZ, sets OMPI_MCA_fcoll=individual (Open MPI's default can hide a full disk) and turns off
 * OMPI_MCA_sharedfp's components and HDF5_USE_FILE_LOCKING unless those are set, and starts HDF5 without its clean-up
 * at exit (which crashes on a file that could not be closed). */
PT_API void pt_run_prepare(void);

#ifndef PAIRTILE_NO_MPI
/* Runs a job file on the ranks of `comm`. Collective; every rank returns the same status and message. `options` may
 * be NULL. MPI must have been started with MPI_THREAD_FUNNELED or more, and a process runs one job at a time.
 *
 * It installs no signal handler and sets no environment variable; see pt_run_prepare(). If a collective write fails and
 * leaves other ranks waiting inside HDF5, it prints the message and calls MPI_Abort(). */
PT_API pt_status pt_run(MPI_Comm comm, const char *job_path, const pt_run_options *options, pt_error *err);
#endif

/* Asks the running job to save its work and return PT_STOPPED. Safe in a signal handler; one rank is enough. */
PT_API void pt_run_stop(void);

/* ---- RMSD as a collective variable ---- */

/* Coordinates and gradients are laid out x…x y…y z…z: 3 × atoms values. These calls need no MPI. */
typedef struct pt_variable pt_variable;

/* Start it as {0}. The arrays are in host memory, and are copied. */
typedef struct {
    const char *backend; /* "cuda" or "cpu"; NULL is "cpu" */
    int device;          /* the GPU's number, as in cudaSetDevice(); each call makes it the thread's current device */

    int64_t atoms;
    const double *reference;
    const double *weights;     /* [atoms], each 0 or more; NULL is all 1 */
    const double *fit_weights; /* the same, to fit on other atoms than those measured; NULL is `weights` */
    bool no_fit;               /* neither centre nor rotate */

    /* [permutation_count][atoms], the identity first; NULL for none. Under permutation p, atom i is compared with the
     * reference's atom p[i], and the least RMSD is kept. Atoms that trade places must have equal weights. */
    const int32_t *permutations;
    int64_t permutation_count;
    bool no_refit; /* fit once, and then permute */
} pt_variable_options;

/* Allocates all that the variable will need. Leaves `*variable` NULL on failure. */
PT_API pt_status pt_variable_create(const pt_variable_options *options, pt_variable **variable, pt_error *err);

/* Gives the RMSD, the index of the best permutation (ties to the lowest) and d RMSD / d positions (zeros where the RMSD
 * is 0). The last two may be NULL.
 *
 * On "cuda", all four pointers are to device memory and `stream` is a cudaStream_t. The call only queues kernels there:
 * it allocates nothing and waits for nothing, so a CUDA graph can capture it. On "cpu", `stream` is NULL and the
 * results are ready on return. A variable has one workspace, so two evaluations of it must not overlap. */
PT_API pt_status pt_variable_compute(pt_variable *variable, const double *positions, double *rmsd,
                                     int32_t *best_permutation, double *gradients, void *stream, pt_error *err);

/* Its queued work must be done, and graphs that captured it must not be launched again. NULL is fine. */
PT_API void pt_variable_destroy(pt_variable *variable);

#ifdef __cplusplus
}
#endif

#endif

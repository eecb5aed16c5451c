/* Starting and ending this process as a rank of a job. */
#include "batch/cli/launch.h"

#include "core/base/sizes.h"
#include "pairtile.h"

#include <limits.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

static int rank = -1; /* until MPI has started */

static void stop(int signal_number) {
    (void)signal_number;
    pt_run_stop();
}

/* A parent may have left them blocked, and a blocked request to stop would never be seen. */
static void catch_stop_signals(void) {
    static const int signals[] = {SIGUSR1, SIGTERM, SIGINT};
    const struct sigaction action = {.sa_handler = stop, .sa_flags = SA_RESTART};
    sigset_t caught;
    sigemptyset(&caught);
    for (size_t i = 0; i < PT_COUNT_OF(signals); i++) {
        sigaction(signals[i], &action, NULL);
        sigaddset(&caught, signals[i]);
    }
    pthread_sigmask(SIG_UNBLOCK, &caught, NULL);
}

/* How many processes the innermost launcher says that it has started, or 0. */
static int launched_count(void) {
    static const char *const variables[] = {"OMPI_COMM_WORLD_SIZE", "PMI_SIZE", "SLURM_STEP_NUM_TASKS"};
    for (size_t i = 0; i < PT_COUNT_OF(variables); i++) {
        const char *count = getenv(variables[i]);
        if (count) return (int)strtol(count, NULL, 10);
    }
    return 0;
}

/* A Slurm step of one task, such as an interactive shell, may run many commands, but its PMI serves only the first. */
static bool is_alone(void) {
    if (getenv("OMPI_COMM_WORLD_SIZE") || launched_count() > 1) return false;
    return getenv("SLURM_STEP_NUM_TASKS") || (!getenv("PMIX_RANK") && !getenv("PMI_RANK"));
}

/* Starting a daemon and searching for networks would take most of a small job's time. */
static void spare_the_network(void) {
    setenv("OMPI_MCA_ess_singleton_isolated", "1", false);
    setenv("OMPI_MCA_pml", "ob1", false);
    setenv("OMPI_MCA_btl", "self", false);
    setenv("HWLOC_COMPONENTS", "-pci,-linuxio,-opencl,-gl", false);
}

/* Open MPI 4 stumbles over two things in a process that no launcher has started. It takes one in a Slurm step, such as
 * an interactive shell, for a rank whose PMI is broken. And all such processes of a user share one folder, which each
 * removes at its end, perhaps just as another is creating a file in it. */
static void prepare_to_run_alone(void) {
    spare_the_network();
    static const char *const of_the_step[] = {"SLURM_STEP_ID", "PMI_FD", "PMIX_RANK", "PMIX_NAMESPACE"};
    for (size_t i = 0; i < PT_COUNT_OF(of_the_step); i++) unsetenv(of_the_step[i]);
    if (getenv("OMPI_MCA_orte_tmpdir_base")) return;
    char folder[PATH_MAX];
    const char *temporary = getenv("TMPDIR");
    snprintf(folder, sizeof folder, "%s/ompi.%u.pairtile.%d", temporary && *temporary ? temporary : "/tmp", getuid(),
             getpid());
    setenv("OMPI_MCA_orte_top_session_dir", folder, false);
}

void pt_launch_check_world(const pt_monitor *monitor) {
    int size;
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    if (size == 1 && launched_count() > 1)
        pt_tell(
            monitor, PT_WARNING,
            "the launcher started %d tasks, but MPI sees this one alone. Unless each has a job of its own, use this "
            "MPI's own mpirun, or give srun the --mpi that it needs (PAIRTILE_SLURM_MPI in site.sh); "
            "`srun --mpi=list` shows the choices",
            launched_count());
}

pt_status pt_launch_start(pt_error *err) {
    catch_stop_signals();
    pt_run_prepare();
    /* A rank that waits inside a collective write would otherwise spin on the core that computes its next tile. */
    setenv("OMPI_MCA_mpi_yield_when_idle", "1", false);
    if (is_alone()) prepare_to_run_alone();
    int level;
    MPI_Init_thread(NULL, NULL, MPI_THREAD_FUNNELED, &level);
    /* Again, as starting MPI can take them over: hwloc loads OpenCL drivers, whose LLVM swallows SIGUSR1. */
    catch_stop_signals();
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    if (level < MPI_THREAD_FUNNELED)
        return pt_fail(err, PT_EUNAVAILABLE, "this MPI allows no threads; use one that has MPI_THREAD_FUNNELED");
    return PT_OK;
}

bool pt_launch_speaks(void) { return rank <= 0; }

/* A launcher kills every rank once one exits with an error, so none does before the message is out. */
void pt_launch_end(void) {
    if (rank < 0) return;
    MPI_Barrier(MPI_COMM_WORLD);
    MPI_Finalize();
}

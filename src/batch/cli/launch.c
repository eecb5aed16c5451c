/* Starting and ending this process as a rank of a job. */
#include "batch/cli/launch.h"

#include "core/base/sizes.h"
#include "pairtile.h"

#include <signal.h>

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

pt_status pt_launch_start(pt_error *err) {
    catch_stop_signals();
    pt_run_prepare();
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

/* The few things that concern the whole process that runs a job. */
#include "base/stop.h"
#include "pairtile.h"

#include <hdf5.h>
#include <signal.h>
#include <stdlib.h>

void pt_run_prepare(void) {
    signal(SIGXFSZ, SIG_IGN);
    setenv("OMPI_MCA_fcoll", "individual", false);
    /* Shared file pointers go unused. Their files fail on some file systems, and when single-rank runs start together.
     */
    setenv("OMPI_MCA_sharedfp", "^lockedfile,sm", false);
    H5dont_atexit();
    H5open(); /* started after MPI, HDF5 would clean up in MPI_Finalize() instead */
}

void pt_run_stop(void) { pt_stop_request(); }

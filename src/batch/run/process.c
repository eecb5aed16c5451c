/* The few things that concern the whole process that runs a job. */
#include "batch/console/console.h"
#include "batch/readers/tables/hdf5_library.h"
#include "pairtile.h"

#include <hdf5.h>
#include <signal.h>
#include <stdlib.h>

void pt_run_prepare(void) {
    signal(SIGXFSZ, SIG_IGN);
    setenv("OMPI_MCA_fcoll", "individual", false);
    /* Shared file pointers go unused. Their files fail on some file systems, collide when single-rank runs start
     * together, and outlive a kill. Open MPI needs one kind loaded, but never chooses one of negative priority. */
    setenv("OMPI_MCA_sharedfp", "^lockedfile,individual", false);
    setenv("OMPI_MCA_sharedfp_sm_priority", "-1", false);
    pt_hdf5_spare_locks(false);
    H5dont_atexit();
    H5open(); /* started after MPI, HDF5 would clean up in MPI_Finalize() instead */
}

void pt_run_stop(void) { pt_console.stop_requested = true; }

/* Linked into every program of a sanitized build, so that LeakSanitizer reports our leaks and not MPI's. MPI's
 * profiling interface lets these wrap the real calls. */
#include <mpi.h>
#include <sanitizer/asan_interface.h>
#include <sanitizer/lsan_interface.h>

int MPI_Init_thread(int *argc, char ***argv, int required, int *provided) {
    __lsan_disable();
    const int result = PMPI_Init_thread(argc, argv, required, provided);
    __lsan_enable();
    return result;
}

int MPI_Init(int *argc, char ***argv) { return MPI_Init_thread(argc, argv, MPI_THREAD_SINGLE, &(int){0}); }

int MPI_File_open(MPI_Comm comm, const char *filename, int amode, MPI_Info info, MPI_File *fh) {
    __lsan_disable();
    const int result = PMPI_File_open(comm, filename, amode, info, fh);
    __lsan_enable();
    return result;
}

/* Checking here replaces the check at exit, by when MPI has dropped its pointers and unloaded its components. */
int MPI_Finalize(void) {
    __lsan_do_leak_check();
    return PMPI_Finalize();
}

/* What MPI's own threads and its I/O component allocate and lose. */
__attribute__((visibility("default"))) const char *__lsan_default_suppressions(void) {
    return "leak:libpmix\nleak:libevent\nleak:libopen-pal\nleak:libopen-rte\nleak:libmca_common_ompio\nleak:/mca_\n";
}

__attribute__((visibility("default"))) const char *__lsan_default_options(void) { return "print_suppressions=0"; }

/* gcc 12's runtime guesses the size of a library's thread-local block, and at some addresses the check crashes. */
__attribute__((visibility("default"))) const char *__asan_default_options(void) { return "intercept_tls_get_addr=0"; }

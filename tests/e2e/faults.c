/* A library to preload, which makes the writes to one file go wrong in a chosen way.
 *
 * FAULT_FILE is the end of the file's name. After FAULT_AFTER writes to it, on rank FAULT_RANK or else on every rank,
 * FAULT takes effect: "full" fails each write with ENOSPC, "slow" delays each, "page" also zeroes the rest of its first
 * page, as an NFS client with a stale page does, "lost" leaves it out, and a number is a signal to raise once.
 */
#include <ctype.h>
#include <dlfcn.h>
#include <errno.h>
#include <limits.h>
#include <signal.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/uio.h>
#include <unistd.h>

static const char *variable(const char *name) {
    const char *value = getenv(name);
    return value ? value : "";
}

static bool is_target(int descriptor) {
    const char *rank = variable("FAULT_RANK"), *ending = variable("FAULT_FILE");
    char link[64], path[PATH_MAX];
    snprintf(link, sizeof link, "/proc/self/fd/%d", descriptor);
    const ssize_t length = readlink(link, path, sizeof path), ending_length = (ssize_t)strlen(ending);
    return (!*rank || !strcmp(rank, variable("OMPI_COMM_WORLD_RANK"))) && length >= ending_length &&
           !memcmp(path + length - ending_length, ending, ending_length);
}

static bool refused(int descriptor) {
    static long writes;
    const long after = strtol(variable("FAULT_AFTER"), NULL, 10);
    if (!is_target(descriptor) || writes++ < after) return false;
    if (!strcmp(variable("FAULT"), "full")) {
        errno = ENOSPC;
        return true;
    }
    if (!strcmp(variable("FAULT"), "slow"))
        usleep(100000);
    else if (writes == after + 1 && isdigit(*variable("FAULT")))
        raise((int)strtol(variable("FAULT"), NULL, 10));
    return false;
}

/* Like an OpenCL driver that MPI loads as it starts, this library takes SIGUSR1 away from the program. */
int MPI_Init_thread(int *argc, char ***argv, int required, int *provided) {
    int (*const next)(int *, char ***, int, int *) = dlsym(RTLD_NEXT, "MPI_Init_thread");
    const int result = next(argc, argv, required, provided);
    signal(SIGUSR1, SIG_IGN);
    return result;
}

/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): libc's names are reserved ones */
ssize_t pwrite(int descriptor, const void *data, size_t bytes, off_t offset) {
    ssize_t (*const next)(int, const void *, size_t, off_t) = dlsym(RTLD_NEXT, "pwrite");
    static const char zeros[4096];
    if (!strcmp(variable("FAULT"), "lost") && is_target(descriptor))
        return next(descriptor, zeros, 1, offset + (off_t)bytes - 1) + (ssize_t)bytes - 1;
    if (!strcmp(variable("FAULT"), "page") && is_target(descriptor)) {
        usleep(300000); /* so that the other ranks have written */
        next(descriptor, zeros, offset % sizeof zeros, offset - offset % (off_t)sizeof zeros);
    }
    return refused(descriptor) ? -1 : next(descriptor, data, bytes, offset);
}

ssize_t pwrite64(int descriptor, const void *data, size_t bytes, off64_t offset) {
    return pwrite(descriptor, data, bytes, offset);
}

ssize_t writev(int descriptor, const struct iovec *parts, int count) {
    ssize_t (*const next)(int, const struct iovec *, int) = dlsym(RTLD_NEXT, "writev");
    return refused(descriptor) ? -1 : next(descriptor, parts, count);
}

ssize_t pwritev(int descriptor, const struct iovec *parts, int count, off_t offset) {
    ssize_t (*const next)(int, const struct iovec *, int, off_t) = dlsym(RTLD_NEXT, "pwritev");
    return refused(descriptor) ? -1 : next(descriptor, parts, count, offset);
}
/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */

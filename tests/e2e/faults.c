/* A library to preload, which makes the writes to one file go wrong in a chosen way.
 *
 * FAULT_FILE is the end of the file's name. After FAULT_AFTER writes to it, on rank FAULT_RANK or else on every rank,
 * FAULT takes effect: "full" fails each write with ENOSPC, "slow" delays each, "page" also zeroes the rest of its first
 * page, as an NFS client with a stale page does, "lost" leaves it out, and a number is a signal to raise once.
 *
 * Three more are traits of shared file systems, and hold from the start for every file whose path contains FAULT_FILE:
 * "no_fallocate", "no_locks", and "slow_metadata", which delays each open, rename and sync.
 */
#include <ctype.h>
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <signal.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/uio.h>
#include <unistd.h>

static const char *variable(const char *name) {
    const char *value = getenv(name);
    return value ? value : "";
}

static ssize_t find_path(int descriptor, char path[PATH_MAX]) {
    char link[64];
    snprintf(link, sizeof link, "/proc/self/fd/%d", descriptor);
    return readlink(link, path, PATH_MAX - 1);
}

static bool has_trait(int descriptor, const char *trait) {
    char path[PATH_MAX] = "";
    return !strcmp(variable("FAULT"), trait) && find_path(descriptor, path) > 0 && strstr(path, variable("FAULT_FILE"));
}

static int failure(int number) {
    errno = number;
    return -1;
}

static bool is_target(int descriptor) {
    const char *rank = variable("FAULT_RANK"), *ending = variable("FAULT_FILE");
    char path[PATH_MAX];
    const ssize_t length = find_path(descriptor, path), ending_length = (ssize_t)strlen(ending);
    const char *own_rank = variable(getenv("PMI_RANK") ? "PMI_RANK" : "OMPI_COMM_WORLD_RANK");
    return (!*rank || !strcmp(rank, own_rank)) && length >= ending_length &&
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

int fallocate(int descriptor, int mode, off_t offset, off_t bytes) {
    int (*const next)(int, int, off_t, off_t) = dlsym(RTLD_NEXT, "fallocate");
    return has_trait(descriptor, "no_fallocate") ? failure(EOPNOTSUPP) : next(descriptor, mode, offset, bytes);
}

int flock(int descriptor, int operation) {
    int (*const next)(int, int) = dlsym(RTLD_NEXT, "flock");
    return has_trait(descriptor, "no_locks") ? failure(ENOLCK) : next(descriptor, operation);
}

int fcntl(int descriptor, int command, ...) {
    int (*const next)(int, int, ...) = dlsym(RTLD_NEXT, "fcntl");
    va_list rest;
    va_start(rest, command);
    void *argument = va_arg(rest, void *);
    va_end(rest);
    const bool locks = command == F_SETLK || command == F_SETLKW || command == F_GETLK;
    return locks && has_trait(descriptor, "no_locks") ? failure(ENOLCK) : next(descriptor, command, argument);
}

enum { METADATA_DELAY_US = 50000 };

int open(const char *path, int flags, ...) {
    int (*const next)(const char *, int, ...) = dlsym(RTLD_NEXT, "open");
    va_list rest;
    va_start(rest, flags);
    const int descriptor = next(path, flags, va_arg(rest, int));
    va_end(rest);
    if (descriptor >= 0 && has_trait(descriptor, "slow_metadata")) usleep(METADATA_DELAY_US);
    return descriptor;
}

int fsync(int descriptor) {
    int (*const next)(int) = dlsym(RTLD_NEXT, "fsync");
    if (has_trait(descriptor, "slow_metadata")) usleep(METADATA_DELAY_US);
    return next(descriptor);
}

int rename(const char *from, const char *to) {
    int (*const next)(const char *, const char *) = dlsym(RTLD_NEXT, "rename");
    if (!strcmp(variable("FAULT"), "slow_metadata") && strstr(to, variable("FAULT_FILE"))) usleep(METADATA_DELAY_US);
    return next(from, to);
}
/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */

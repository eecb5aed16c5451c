/* The files at a job's output: their names, their lock, and the refusals that come before any work. */
#include "batch/store/output.h"

#include "batch/console/console.h"
#include "batch/store/links.h"
#include "core/base/memory.h"
#include "core/base/units.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <unistd.h>

enum {
    TILE_OVERHEAD_BYTES = 64, /* a ledger entry, and a share of HDF5's index of chunks */
    MAX_NAME_BYTES = 200      /* leaves room for our suffixes, and for those that Open MPI adds to them */
};

static pt_status set_hints(pt_output *output, const char *const *hints, size_t count, pt_error *err) {
    MPI_Info_create(&output->hints);
    MPI_Info_set(output->hints, "romio_ds_write", "disable"); /* data sieving aborts where there are no locks */
    output->hints_were_given = count;
    for (size_t i = 0; i < count; i += 2) {
        const char *key = hints[i], *value = hints[i + 1];
        if (!*key || !*value || strlen(key) >= MPI_MAX_INFO_KEY || strlen(value) >= MPI_MAX_INFO_VAL)
            return pt_fail(err, PT_EJOB, "\"io_hints\": \"%s\": MPI takes keys of 1 to %d bytes and values of 1 to %d",
                           key, MPI_MAX_INFO_KEY - 1, MPI_MAX_INFO_VAL - 1);
        MPI_Info_set(output->hints, key, value);
    }
    return PT_OK;
}

pt_status pt_output_init(pt_output *output, const char *name, const char *const *hints, size_t hint_count,
                         pt_error *err) {
    char *path = pt_follow_links(name, err);
    if (!path) return err->status;
    const char *slash = strrchr(path, '/');
    *output = (pt_output){.path = path, .lock_descriptor = -1, .hints = MPI_INFO_NULL};
    output->partial = pt_format(err, "%s" PT_PARTIAL_SUFFIX, path);
    output->draft = pt_format(err, "%s.draft", path);
    output->lock = pt_format(err, "%s.lock", path);
    output->scratch_prefix = pt_format(err, "%s.scratch", path);
    output->folder = slash ? pt_format(err, "%.*s", (int)(slash - path + 1), path) : pt_format(err, ".");
    return err->status ? err->status : set_hints(output, hints, hint_count, err);
}

void pt_output_free(pt_output *output) {
    if (!output->path) return;
    if (output->lock_descriptor >= 0) {
        unlink(output->lock);
        close(output->lock_descriptor);
    }
    if (output->hints != MPI_INFO_NULL) MPI_Info_free(&output->hints);
    free(output->path);
    free(output->partial);
    free(output->draft);
    free(output->lock);
    free(output->scratch_prefix);
    free(output->folder);
    *output = (pt_output){0};
}

int64_t pt_output_tiles(const pt_output *output) {
    int64_t tiles = 0;
    for (size_t i = 0; i < output->stored_count; i++) tiles += output->stored[i].tiles;
    return tiles;
}

double pt_output_bytes(const pt_output *output) {
    double bytes = 0;
    for (const pt_stored *stored = output->stored; stored < output->stored + output->stored_count; stored++)
        bytes += (double)stored->tiles * (double)(pt_stored_tile_bytes(stored) + TILE_OVERHEAD_BYTES);
    return bytes;
}

pt_mpi_name pt_output_mpi_name(const pt_output *output, const char *path) {
    pt_mpi_name name = {.descriptor = -1};
    if (strchr(basename(path), ':')) {
        name.descriptor = open(path, O_PATH | O_CLOEXEC);
        snprintf(name.text, sizeof name.text, "/proc/self/fd/%d", name.descriptor);
    } else if (strchr(path, ':') || strlen(output->path) > MAX_NAME_BYTES) {
        name.descriptor = open(output->folder, O_PATH | O_CLOEXEC);
        snprintf(name.text, sizeof name.text, "/proc/self/fd/%d/%s", name.descriptor, basename(path));
    } else {
        snprintf(name.text, sizeof name.text, "%s", path);
    }
    return name;
}

pt_status pt_output_check_place(const pt_output *output, pt_error *err) {
    if (strlen(basename(output->path)) > MAX_NAME_BYTES)
        return pt_fail(err, PT_ECREATE, "%s: this name is too long; give \"output\" one of at most %d bytes",
                       output->path, MAX_NAME_BYTES);
    struct stat facts;
    const char *const paths[] = {output->path, output->partial};
    for (size_t i = 0; i < PT_COUNT_OF(paths); i++)
        if (!stat(paths[i], &facts) && !S_ISREG(facts.st_mode))
            return pt_fail(err, PT_ECREATE, "%s is a %s; set \"output\" to the name of a file", paths[i],
                           S_ISDIR(facts.st_mode) ? "folder" : "device or a pipe");
    if (access(output->folder, W_OK | X_OK))
        return pt_fail(err, PT_ECREATE, "%s: cannot write in its folder, %s: %s; create that, or change \"output\"",
                       output->path, output->folder, strerror(errno));
    return PT_OK;
}

static bool is_file(const char *path, const struct stat *file) {
    struct stat facts;
    return !stat(path, &facts) && facts.st_dev == file->st_dev && facts.st_ino == file->st_ino;
}

pt_status pt_output_check_input(const pt_output *output, const char *input, pt_error *err) {
    struct stat facts;
    if (stat(input, &facts)) return PT_OK; /* its reader reports that */
    const char *const paths[] = {output->path, output->partial, output->draft, output->lock};
    for (size_t i = 0; i < PT_COUNT_OF(paths); i++)
        if (is_file(paths[i], &facts))
            return pt_fail(err, PT_ECREATE, "%s: writing it would destroy the job's input %s; change \"output\"",
                           paths[i], input);
    return PT_OK;
}

pt_status pt_output_check_room(const pt_output *output, pt_error *err) {
    const double bytes = pt_output_bytes(output) + output->datasets_bytes;
    struct rlimit limit;
    if (!getrlimit(RLIMIT_FSIZE, &limit) && bytes > (double)limit.rlim_cur)
        return pt_fail(err, PT_ECREATE, "%s needs %s, but the file size limit is %s; raise it with `ulimit -f`",
                       output->path, pt_show_bytes(bytes).text, pt_show_bytes((double)limit.rlim_cur).text);
    struct statvfs disk;
    if (statvfs(output->folder, &disk) || disk.f_blocks == 0) return PT_OK; /* it does not tell */
    const double free_bytes = (double)disk.f_bavail * (double)disk.f_frsize;
    if (bytes > free_bytes)
        return pt_fail(err, PT_ECREATE,
                       "%s needs %s, but its disk has only %s of free space; free some, change \"output\", or "
                       "\"store\" less",
                       output->path, pt_show_bytes(bytes).text, pt_show_bytes(free_bytes).text);
    return PT_OK;
}

/* The lock is on a file of its own: one on the result would hang ROMIO and shut readers out. The kernel drops it when
 * its holder dies. A holder removes the file as it leaves, so a lock counts only if its file still has the name. */
pt_status pt_output_lock(pt_output *output, pt_error *err) {
    while (output->lock_descriptor < 0) {
        const int descriptor = open(output->lock, O_RDWR | O_CREAT | O_CLOEXEC, 0666);
        if (descriptor < 0)
            return pt_fail(err, PT_ECREATE, "%s: cannot create it: %s; fix that, or change \"output\"", output->lock,
                           strerror(errno));
        const int failure = fcntl(descriptor, F_SETLK, &(struct flock){.l_type = F_WRLCK}) ? errno : 0;
        if (failure == EACCES || failure == EAGAIN) {
            close(descriptor);
            return pt_fail(err, PT_ECREATE,
                           "%s: another run is writing it and holds the lock %s; wait for it, or change \"output\"",
                           output->path, output->lock);
        }
        if (failure)
            pt_warn("%s: cannot lock it (%s), so make sure that no other run writes this output", output->lock,
                    strerror(failure));
        struct stat facts;
        if (failure || fstat(descriptor, &facts) || is_file(output->lock, &facts))
            output->lock_descriptor = descriptor;
        else
            close(descriptor);
    }
    unlink(output->draft); /* a killed run may have left one, with its space reserved */
    return PT_OK;
}

pt_status pt_output_publish(const pt_output *output, pt_error *err) {
    if (rename(output->partial, output->path))
        return pt_fail(err, PT_ECREATE, "%s is complete, but cannot be renamed %s: %s", output->partial, output->path,
                       strerror(errno));
    /* If this sync fails, a power cut can at worst undo the renaming, and the next run repeats it. */
    const int folder = open(output->folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (folder >= 0) {
        fsync(folder);
        close(folder);
    }
    return PT_OK;
}

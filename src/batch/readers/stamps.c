/* Noticing an input that changes while it is read. */
#include "batch/readers/stamps.h"

#include "batch/console/console.h"
#include "core/base/memory.h"
#include "core/base/sizes.h"

#include <fcntl.h>
#include <pthread.h>
#include <search.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>
#include <xxhash.h>

enum { TAIL_BYTES = 1 << 16 };

/* All zeros for a file that cannot be opened. */
typedef struct {
    struct stat facts;
    uint64_t tail_hash;
} file_stamp;

typedef struct {
    char *path;
    file_stamp stamp;
} stamped_file;

static struct {
    pthread_mutex_t lock;
    stamped_file *files;
    size_t count, capacity;
    void *paths; /* a search tree, which owns them */
} stamped = {.lock = PTHREAD_MUTEX_INITIALIZER};

/* The tail is the bytes before `end`, or before the file's end if that is negative. The file is opened, as only that
 * makes an NFS client ask its server. */
static file_stamp stamp_of(const char *path, off_t end) {
    file_stamp stamp = {0};
    const bool regular = !stat(path, &stamp.facts) && S_ISREG(stamp.facts.st_mode);
    const int descriptor = regular ? open(path, O_RDONLY | O_CLOEXEC) : -1;
    if (descriptor < 0) return (file_stamp){0};
    fstat(descriptor, &stamp.facts);
    if (end < 0) end = stamp.facts.st_size;
    char tail[TAIL_BYTES];
    const off_t start = pt_max(end / 2, end - TAIL_BYTES); /* not the header, which may count the frames */
    stamp.tail_hash = XXH3_64bits(tail, pt_max(0, pread(descriptor, tail, end - start, start)));
    close(descriptor);
    return stamp;
}

static int compare_paths(const void *a, const void *b) { return strcmp(a, b); }

static pt_status add_stamp(const char *path, pt_error *err) {
    PT_TRY(pt_grow(&stamped.files, &stamped.capacity, stamped.count + 1, sizeof *stamped.files, err));
    char *copy = strdup(path);
    if (!copy || !tsearch(copy, &stamped.paths, compare_paths)) {
        free(copy);
        return pt_fail(err, PT_ENOMEM, "out of memory listing the job's inputs");
    }
    stamped.files[stamped.count++] = (stamped_file){copy, stamp_of(path, -1)};
    return PT_OK;
}

pt_status pt_stamp_file(const char *path, pt_error *err) {
    pthread_mutex_lock(&stamped.lock);
    if (!tfind(path, &stamped.paths, compare_paths)) add_stamp(path, err);
    pthread_mutex_unlock(&stamped.lock);
    return err->status;
}

void pt_stamps_forget(void) {
    tdestroy(stamped.paths, free);
    free(stamped.files);
    stamped.paths = stamped.files = NULL;
    stamped.count = stamped.capacity = 0;
}

/* The time of the last change of status, as programs such as `cp -p` set the time of modification back. */
static bool is_untouched(const struct stat *before, const struct stat *now) {
    return now->st_ino == before->st_ino && now->st_size == before->st_size &&
           now->st_ctim.tv_sec == before->st_ctim.tv_sec && now->st_ctim.tv_nsec == before->st_ctim.tv_nsec;
}

static bool is_appended_to(const file_stamp *before, const file_stamp *now) {
    return now->facts.st_ino == before->facts.st_ino && now->facts.st_size > before->facts.st_size &&
           now->tail_hash == before->tail_hash;
}

pt_status pt_stamps_check(bool may_grow, pt_error *err) {
    for (size_t i = 0; i < stamped.count && err->status != PT_STOPPED; i++) {
        const char *path = stamped.files[i].path;
        const file_stamp *before = &stamped.files[i].stamp;
        const file_stamp now = stamp_of(path, before->facts.st_size);
        if (is_untouched(&before->facts, &now.facts)) continue;
        if (may_grow && is_appended_to(before, &now)) { /* by a simulation that is running */
            if (!err->status) pt_warn("%s is still growing, so its newest frames are left out", path);
            continue;
        }
        *err = (pt_error){0};
        return pt_fail(err, PT_EDATA, "%s changed while it was read; wait until it is written, and run the job again",
                       path);
    }
    return err->status;
}

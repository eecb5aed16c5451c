/* Noticing an input that changes while it is read. */
#include "batch/run/stamps.h"

#include "batch/console/console.h"
#include "core/base/memory.h"
#include "core/base/sizes.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>
#include <xxhash.h>

enum { TAIL_BYTES = 1 << 16 };

/* All zeros for a file that cannot be opened. */
struct pt_stamp {
    struct stat facts;
    uint64_t tail_hash;
};

/* The tail is the bytes before `end`, or before the file's end if that is negative. The file is opened, as only that
 * makes an NFS client ask its server. */
static pt_stamp stamp_of(const char *path, off_t end) {
    pt_stamp stamp = {0};
    const bool regular = !stat(path, &stamp.facts) && S_ISREG(stamp.facts.st_mode);
    const int descriptor = regular ? open(path, O_RDONLY | O_CLOEXEC) : -1;
    if (descriptor < 0) return (pt_stamp){0};
    fstat(descriptor, &stamp.facts);
    if (end < 0) end = stamp.facts.st_size;
    char tail[TAIL_BYTES];
    const off_t start = pt_max(end / 2, end - TAIL_BYTES); /* not the header, which may count the frames */
    stamp.tail_hash = XXH3_64bits(tail, pt_max(0, pread(descriptor, tail, end - start, start)));
    close(descriptor);
    return stamp;
}

pt_stamp *pt_stamps_take(const pt_job *job, pt_error *err) {
    pt_stamp *stamps = pt_alloc(job->inputs.count, sizeof *stamps, err);
    for (size_t i = 0; stamps && i < job->inputs.count; i++) stamps[i] = stamp_of(job->inputs.values[i], -1);
    return stamps;
}

/* The time of the last change of status, as programs such as `cp -p` set the time of modification back. */
static bool is_untouched(const struct stat *before, const struct stat *now) {
    return now->st_ino == before->st_ino && now->st_size == before->st_size &&
           now->st_ctim.tv_sec == before->st_ctim.tv_sec && now->st_ctim.tv_nsec == before->st_ctim.tv_nsec;
}

static bool is_appended_to(const pt_stamp *before, const pt_stamp *now) {
    return now->facts.st_ino == before->facts.st_ino && now->facts.st_size > before->facts.st_size &&
           now->tail_hash == before->tail_hash;
}

pt_status pt_stamps_check(const pt_stamp *stamps, const pt_job *job, pt_error *err) {
    for (size_t i = 0; stamps && i < job->inputs.count && err->status != PT_STOPPED; i++) {
        const char *path = job->inputs.values[i];
        const pt_stamp now = stamp_of(path, stamps[i].facts.st_size);
        if (is_untouched(&stamps[i].facts, &now.facts)) continue;
        if (job->task == PT_TASK_RMSD && is_appended_to(&stamps[i], &now)) { /* by a simulation that is running */
            if (!err->status) pt_warn("%s is still growing, so its newest frames are left out", path);
            continue;
        }
        *err = (pt_error){0};
        return pt_fail(err, PT_EDATA, "%s changed while it was read; wait until it is written, and run the job again",
                       path);
    }
    return err->status;
}

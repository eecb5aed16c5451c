/* A file that takes its name only when it is whole. */
#include "batch/cli/out_file.h"

#include "batch/store/links.h"
#include "core/base/memory.h"
#include "core/base/sizes.h"

#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static const char *_Atomic open_draft;

static void remove_draft_and_die(int signal_number) {
    const char *draft = open_draft;
    if (draft) unlink(draft);
    signal(signal_number, SIG_DFL);
    raise(signal_number);
}

/* A signal that the caller has us ignore, as nohup does, stays ignored. */
static void guard_draft(const char *draft) {
    static const int signals[] = {SIGHUP, SIGINT, SIGTERM};
    open_draft = draft;
    for (size_t i = 0; i < PT_COUNT_OF(signals); i++)
        if (signal(signals[i], remove_draft_and_die) == SIG_IGN) signal(signals[i], SIG_IGN);
}

/* Through a symbolic link, the file that it names is replaced, and the link stays. */
static void open_as_draft(pt_out_file *out, pt_error *err) {
    out->target = pt_follow_links(out->path, err);
    if (out->target) out->draft = pt_format(err, "%s.%d.draft", out->target, (int)getpid());
    if (!out->draft) return;
    out->stream = fopen(out->draft, "wbx");
    if (out->stream) guard_draft(out->draft);
}

pt_status pt_out_file_spare(const char *path, const char *input, pt_error *err) {
    const bool to_stdout = !strcmp(path, "-");
    struct stat old, read;
    if ((to_stdout ? fstat(STDOUT_FILENO, &old) : stat(path, &old)) || stat(input, &read) ||
        old.st_dev != read.st_dev || old.st_ino != read.st_ino)
        return PT_OK;
    return pt_fail(err, PT_ECREATE, "%s is the input %s itself; write to another file",
                   to_stdout ? "the standard output" : path, input);
}

pt_status pt_out_file_open(pt_out_file *out, const char *path, const char *input, pt_error *err) {
    const bool to_stdout = !strcmp(path, "-");
    *out = (pt_out_file){.path = to_stdout ? "the standard output" : path};
    if (pt_out_file_spare(path, input, err)) return err->status;
    struct stat old;
    const bool exists = !(to_stdout ? fstat(STDOUT_FILENO, &old) : stat(path, &old));
    if (to_stdout)
        out->stream = stdout;
    else if (exists && !S_ISREG(old.st_mode))
        out->stream = fopen(path, "wb");
    else
        open_as_draft(out, err);
    if (!out->stream) pt_error_set(err, PT_ECREATE, "%s: cannot create it: %s", path, strerror(errno));
    return err->status;
}

static void fail_writing(const pt_out_file *out, pt_error *err) {
    pt_error_set(err, PT_EIO, "cannot write %s: %s", out->path, strerror(errno));
}

pt_status pt_out_file_write(pt_out_file *out, const void *data, size_t bytes, pt_error *err) {
    if (fwrite(data, 1, bytes, out->stream) != bytes) fail_writing(out, err);
    return err->status;
}

pt_status pt_out_file_close(pt_out_file *out, pt_error *err) {
    if (out->stream) {
        if (fflush(out->stream) || ferror(out->stream)) fail_writing(out, err);
        if (out->stream != stdout && fclose(out->stream)) fail_writing(out, err);
        if (out->draft && !err->status && rename(out->draft, out->target))
            pt_error_set(err, PT_ECREATE, "%s: cannot create it: %s", out->path, strerror(errno));
        if (out->draft && err->status) unlink(out->draft);
    }
    open_draft = NULL;
    free(out->draft);
    free(out->target);
    *out = (pt_out_file){0};
    return err->status;
}

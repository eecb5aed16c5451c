/* Refusing ranks that do not see the same job. A path may lead to a disk of each node's own, and nothing in MPI or HDF5
 * notices: the ranks would blend different inputs, or each leave tiles in a file that the others never see. */
#include "batch/run/sameness.h"

#include "batch/store/checksum.h"
#include "core/base/clock.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

typedef struct {
    char text[MPI_MAX_PROCESSOR_NAME];
} node_name;

static node_name this_node(void) {
    node_name name;
    MPI_Get_processor_name(name.text, &(int){0});
    return name;
}

static uint64_t of_first_rank(const pt_team *team, uint64_t value) {
    pt_team_broadcast(team, 0, &value, sizeof value);
    return value;
}

static uint64_t hash_text(const char *text, uint64_t seed) { return XXH3_64bits_withSeed(text, strlen(text), seed); }

pt_status pt_check_same_options(const pt_running *run, pt_error *err) {
    const pt_job *job = &run->job;
    const uint64_t hash = hash_text(job->json, hash_text(job->path, hash_text(job->output, run->options.dry_run)));
    if (hash != of_first_rank(run->team, hash))
        pt_error_set(err, PT_EUSAGE,
                     "%s: rank %d was given another path or other options than rank 0; give all the same", job->path,
                     run->team->rank);
    return pt_agree(run->team, err);
}

/* A file that cannot be read hashes as an empty one, and its reader says why. */
static uint64_t hash_file(const char *path) {
    FILE *file = fopen(path, "rbe");
    char block[1 << 16];
    uint64_t hash = 0;
    for (size_t bytes = sizeof block; file && bytes == sizeof block;) {
        bytes = fread(block, 1, sizeof block, file);
        hash = XXH3_64bits_withSeed(block, bytes, hash);
    }
    if (file) fclose(file);
    return hash;
}

/* A shared file system shows every node the same inode and date, so only copies have to be read and compared. */
static uint64_t identity_of(const struct stat *facts) {
    const uint64_t parts[] = {facts->st_ino, facts->st_mtim.tv_sec, facts->st_mtim.tv_nsec};
    return XXH3_64bits(parts, sizeof parts);
}

/* One rank of each node looks. */
static pt_status check_input(const pt_team *team, const char *path, pt_error *err) {
    const bool looks = team->node->rank == 0;
    struct stat facts = {0};
    const int failure = looks && stat(path, &facts) ? errno : 0;
    if (of_first_rank(team, failure)) return PT_OK; /* its reader reports that */
    if (failure)
        pt_error_set(err, PT_ENOINPUT, "%s: node %s cannot open it: %s; move it to a folder that all nodes share", path,
                     this_node().text, strerror(failure));
    if (pt_agree(team, err)) return err->status;

    const uint64_t first_size = of_first_rank(team, facts.st_size);
    const uint64_t first_identity = of_first_rank(team, identity_of(&facts));
    bool same = !looks || (uint64_t)facts.st_size == first_size;
    const bool doubtful = looks && same && identity_of(&facts) != first_identity;
    int any_doubtful = doubtful;
    pt_team_reduce(team, &any_doubtful, 1, PT_INT32, PT_MAX);
    if (any_doubtful) {
        const uint64_t hash = doubtful || team->rank == 0 ? hash_file(path) : 0, first_hash = of_first_rank(team, hash);
        same &= !doubtful || hash == first_hash;
    }
    if (!same)
        pt_error_set(err, PT_EDATA,
                     "%s: node %s sees other contents in it than the first node does; copy it there again, or wait "
                     "until it has been written",
                     path, this_node().text);
    return pt_agree(team, err);
}

pt_status pt_check_same_inputs(const pt_running *run, pt_error *err) {
    for (size_t i = 0; pt_spans_nodes(run->team) && i < run->job.inputs.count && !err->status; i++)
        check_input(run->team, run->job.inputs.values[i], err);
    return err->status;
}

static bool holds_mark(const char *path, double mark) {
    const int descriptor = open(path, O_RDONLY | O_CLOEXEC);
    if (descriptor < 0) return false;
    double found;
    const bool holds = read(descriptor, &found, sizeof found) == sizeof found && found == mark;
    close(descriptor);
    return holds;
}

/* The mark is the time, so that a lock file which a killed run left on a node's own disk does not pass. */
pt_status pt_check_same_output(const pt_team *team, const pt_output *output, pt_error *err) {
    if (team->size == 1) return PT_OK;
    double mark = pt_now_s();
    if (team->rank == 0 &&
        (write(output->lock_descriptor, &mark, sizeof mark) != sizeof mark || fsync(output->lock_descriptor)))
        pt_error_set(err, PT_ECREATE, "%s: cannot write it: %s; fix that, or change \"output\"", output->lock,
                     strerror(errno));
    if (pt_agree(team, err)) return err->status;
    pt_team_broadcast(team, 0, &mark, sizeof mark);
    const bool shares = team->rank == 0 || holds_mark(output->lock, mark);
    if (!shares && team->node->rank != 0)
        pt_error_set(err, PT_ECREATE,
                     "%s: rank %d does not share this folder with rank 0; start all ranks in one working folder, or "
                     "give all the same absolute path",
                     output->path, team->rank);
    else if (!shares)
        pt_error_set(err, PT_ECREATE,
                     "%s: node %s does not share this folder with the first node; set \"output\" to a file in a folder "
                     "that all nodes share",
                     output->path, this_node().text);
    return pt_agree(team, err);
}

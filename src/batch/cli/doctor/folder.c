/* Trying a folder, by writing a small result there in the way that a job does. */
#include "batch/cli/doctor/examination.h"
#include "batch/run/sameness.h"
#include "batch/store/tile_file.h"
#include "core/base/clock.h"
#include "core/base/memory.h"
#include "core/base/random.h"
#include "core/base/units.h"

#include <fcntl.h>
#include <stdlib.h>
#include <sys/statvfs.h>
#include <unistd.h>

enum { TILE = 2048, TILES_A_RANK = 4, SLOW_BYTES_A_SECOND = 20 << 20 };

static bool sees_a_lock(const char *path) {
    const int descriptor = open(path, O_RDWR | O_CLOEXEC);
    struct flock lock = {.l_type = F_WRLCK};
    const bool sees = descriptor >= 0 && !fcntl(descriptor, F_GETLK, &lock) && lock.l_type != F_UNLCK;
    if (descriptor >= 0) close(descriptor);
    return sees;
}

/* Rank 0 has asked for the lock, so every other rank should find it taken. */
static void examine_locks(pt_examination *examination, const pt_output *output) {
    const pt_team *team = examination->team;
    const bool refused = team->rank == 0 && fcntl(output->lock_descriptor, F_SETLK, &(struct flock){.l_type = F_WRLCK});
    const bool unseen = team->rank != 0 && !sees_a_lock(output->lock);
    const bool any_refused = pt_team_any(team, refused), any_unseen = pt_team_any(team, unseen);
    if (any_refused || any_unseen)
        pt_problem_found(examination,
                         "locks: %s, so two runs could write one output at once; never start a job twice, or have the "
                         "file system mounted with locks (`flock` on Lustre, and no `nolock` on NFS)",
                         any_refused ? "there are none" : "they do not reach the other hosts");
    else
        pt_finding(examination, "locks: yes");
}

static void examine_space(pt_examination *examination, const pt_output *output) {
    const pt_team *team = examination->team;
    struct statvfs disk;
    if (!statvfs(output->folder, &disk) && disk.f_blocks)
        pt_finding(examination, "free space: %s, or less under a quota",
                   pt_show_bytes((double)disk.f_bavail * (double)disk.f_frsize).text);
    if (pt_team_any(team, team->rank == 0 && fallocate(output->lock_descriptor, 0, 0, PT_MIB)))
        pt_problem_found(examination, "preallocation: no, so a full disk or quota stops a job only once it is reached; "
                                      "compare your quota with the size that `pairtile run --dry-run` prints");
    else
        pt_finding(examination, "preallocation: yes");
}

static pt_status create_result(const pt_team *team, pt_output *output, pt_error *err) {
    const pt_array matrix = pt_matrix_of(PT_FLOAT32, (int64_t)team->size * TILE, TILES_A_RANK * TILE, NULL);
    output->stored[output->stored_count++] = pt_stored_of("train", matrix, TILE, TILE);
    output->collective = true;
    pt_dataset times = {PT_TIMES_SECONDS, pt_vector_of(PT_FLOAT64, 1, &(double){0})};
    if (team->rank == 0 && !pt_output_check_room(output, err))
        pt_output_write_partial(output, &(pt_datasets){.entries = &times, .count = 1}, true, err);
    return pt_agree(team, err);
}

/* The bits are random, so that no file system can compress them. */
static pt_status time_tiles(const pt_team *team, const pt_output *output, double *seconds, pt_error *err) {
    enum { WORDS = TILE * TILE / 2 };
    uint64_t *values = pt_alloc(WORDS, sizeof *values, err);
    pt_random random = {team->rank};
    for (int i = 0; values && i < WORDS; i++) values[i] = pt_random_bits(&random);
    pt_tile_file *file = NULL;
    if (!pt_agree(team, err) && !pt_tile_file_open(team, output, false, &file, err)) {
        const double start_s = pt_now_s();
        for (int64_t i = 0; i < TILES_A_RANK && !err->status; i++) {
            const pt_region tile = pt_stored_tile(output->stored, (int64_t)team->rank * TILES_A_RANK + i);
            pt_tile_file_write(file, 0, tile, TILE, TILE, values, err);
        }
        if (!err->status) pt_tile_file_commit(file, err);
        *seconds = pt_now_s() - start_s;
    }
    free(values);
    return file ? pt_tile_file_close(file, err) : err->status;
}

static pt_status examine_writing(pt_examination *examination, pt_output *output, pt_error *err) {
    double seconds = 0;
    PT_TRY(create_result(examination->team, output, err));
    PT_TRY(time_tiles(examination->team, output, &seconds, err));
    const double bytes = pt_output_bytes(output), rate = bytes / seconds;
    pt_finding(examination, "write rate: %s/s for %s, synced to the disk", pt_show_bytes(rate).text,
               pt_show_bytes(bytes).text);
    if (rate < SLOW_BYTES_A_SECOND)
        pt_finding(examination, "That is slow for a stored matrix. Try a scratch file system, more stripes, or "
                                "\"store\": [].");
    return PT_OK;
}

static pt_status examine_output(pt_examination *examination, pt_output *output, pt_error *err) {
    const pt_team *team = examination->team;
    if (team->rank == 0 && !pt_output_check_place(output, err)) pt_output_lock(output, err);
    PT_TRY(pt_agree(team, err));
    PT_TRY(pt_check_same_output(team, output, err));
    pt_finding(examination, "shared: %s", examination->host_count > 1 ? "yes" : "not tried, as there is one host");
    examine_locks(examination, output);
    examine_space(examination, output);
    examine_writing(examination, output, err);
    if (team->rank == 0) unlink(output->partial);
    return err->status;
}

void pt_examine_folder(pt_examination *examination, const char *folder) {
    pt_finding(examination, "folder: %s", folder);
    pid_t process = getpid();
    pt_team_broadcast(examination->team, 0, &process, sizeof process);
    pt_error failure = {0};
    pt_output output = {0};
    char *path = pt_format(&failure, "%s/pairtile-doctor-%d.h5", folder, (int)process);
    if (path) pt_output_init(&output, path, NULL, 0, &failure);
    if (pt_agree(examination->team, &failure) || !path || examine_output(examination, &output, &failure))
        pt_problem_found(examination, "%s", failure.message);
    pt_output_free(&output);
    free(path);
}

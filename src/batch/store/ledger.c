/* Finding out which tiles of a partial file a resumed run can keep. */
#include "batch/store/ledger.h"

#include "batch/console/console.h"
#include "batch/store/reader.h"

#include <inttypes.h>

static bool same_layout(const pt_stored *a, const pt_stored *b) {
    return a->type == b->type && a->rows == b->rows && a->columns == b->columns && a->tile_rows == b->tile_rows &&
           a->tile_columns == b->tile_columns;
}

/* A signal ends this, but a time limit does not: a run that is given too little time still gets to some new tile. */
static void check_share(const pt_team *team, const pt_result_file *file, const pt_stored *stored, uint64_t *ledger,
                        pt_error *err) {
    pt_progress progress = pt_progress_start(&pt_console, "checking", "tiles", 0, (double)stored->tiles_done);
    int64_t seen = 0;
    for (int64_t tile = 0; tile < stored->tiles && !err->status; tile++) {
        if (!ledger[tile] || seen++ % team->size != team->rank) continue;
        uint64_t checksum;
        if (!pt_result_file_checksum(file, stored, tile, &checksum, err) && checksum != ledger[tile]) ledger[tile] = 0;
        if (pt_console.stop_requested) pt_error_set(err, PT_STOPPED, "stopped while checking the stored tiles");
        pt_progress_update(&progress, (double)seen);
    }
    pt_progress_finish(&progress, (double)seen);
}

static pt_status recover(const pt_team *team, const pt_result_file *file, const pt_stored *planned, uint64_t *ledger,
                         pt_error *err) {
    const pt_stored *stored = pt_result_file_find(file, planned->name);
    if (!stored || !same_layout(stored, planned)) {
        pt_error_set(err, PT_EDATA, "%s: /%s is not as this job lays it out; delete the file, and run the job again",
                     file->path, planned->name);
        return pt_agree(team, err);
    }
    if (!pt_result_file_ledger(file, stored, ledger, err)) check_share(team, file, stored, ledger, err);
    if (pt_agree(team, err)) return err->status;
    pt_team_reduce(team, ledger, stored->tiles, PT_UINT64, PT_AND);

    int64_t kept = 0;
    for (int64_t tile = 0; tile < stored->tiles; tile++) kept += ledger[tile] != 0;
    if (kept < stored->tiles_done)
        pt_warn("%s: %" PRId64 " of the tiles of /%s failed their checksum, and will be computed again", file->path,
                stored->tiles_done - kept, stored->name);
    pt_note("/%s: %" PRId64 " of %" PRId64 " tiles are already done", stored->name, kept, stored->tiles);
    return PT_OK;
}

pt_status pt_ledgers_recover(const pt_team *team, const pt_output *output, uint64_t *ledgers, pt_error *err) {
    pt_result_file file;
    pt_result_file_open(output->partial, &file, err);
    pt_agree(team, err);
    for (size_t i = 0; i < output->stored_count && !err->status; ledgers += output->stored[i++].tiles)
        recover(team, &file, &output->stored[i], ledgers, err);
    pt_result_file_close(&file);
    return err->status;
}

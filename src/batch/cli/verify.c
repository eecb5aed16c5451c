/* pairtile verify: every stored tile, and the datasets, against their checksums. */
#include "batch/cli/command.h"
#include "batch/console/console.h"
#include "batch/store/reader.h"
#include "batch/store/seal.h"
#include "core/base/memory.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

/* Prints the dataset's count of damaged tiles, and describes the first of them in `damage`. */
static pt_status verify_tiles(const pt_result_file *file, const pt_stored *stored, pt_error *damage, pt_error *err) {
    uint64_t *ledger = pt_alloc(stored->tiles, sizeof *ledger, err);
    if (ledger) pt_result_file_ledger(file, stored, ledger, err);
    pt_progress progress = pt_progress_start(&pt_console, stored->name, "tiles", 0, (double)stored->tiles_done);
    int64_t checked = 0, damaged = 0;
    for (int64_t tile = 0; ledger && tile < stored->tiles && !err->status; tile++) {
        uint64_t checksum;
        if (!ledger[tile] || pt_result_file_checksum(file, stored, tile, &checksum, err)) continue;
        pt_progress_update(&progress, (double)++checked);
        if (checksum == ledger[tile]) continue;
        damaged++;
        const pt_region at = pt_stored_tile(stored, tile);
        pt_error_set(damage, PT_EDATA,
                     "%s: the tile of /%s at rows %" PRId64 " to %" PRId64 ", columns %" PRId64 " to %" PRId64
                     " fails its checksum; to compute the damaged tiles again, run the job with this file as its "
                     "OUTPUT" PT_PARTIAL_SUFFIX,
                     file->path, stored->name, at.row, at.row + at.rows - 1, at.column, at.column + at.columns - 1);
    }
    pt_progress_finish(&progress, (double)checked);
    if (!err->status)
        printf("/%s: %" PRId64 " of %" PRId64 " tiles stored, %" PRId64 " damaged\n", stored->name, checked,
               stored->tiles, damaged);
    free(ledger);
    return err->status;
}

static pt_status verify_records(const pt_result_file *file, pt_error *damage, pt_error *err) {
    pt_datasets datasets = {0};
    if (!pt_result_file_datasets(file, "/", &datasets, err) && !pt_result_datasets_intact(&datasets))
        pt_error_set(damage, PT_EDATA,
                     "%s: its records (the attributes, and the datasets that are no matrix) fail their checksum; if "
                     "nobody has edited the file, run its job again with --overwrite",
                     file->path);
    pt_datasets_free(&datasets);
    return err->status;
}

static pt_status verify(const pt_arguments *arguments, pt_error *err) {
    if (pt_seal_check(arguments->operands[0], err)) return err->status;
    pt_result_file file;
    pt_error damage = {0};
    pt_result_file_open(arguments->operands[0], &file, err);
    for (size_t i = 0; i < file.stored_count && !err->status; i++) verify_tiles(&file, &file.stored[i], &damage, err);
    if (!err->status && !verify_records(&file, &damage, err)) *err = damage;
    if (!err->status)
        printf("%s is %s\n", file.path,
               file.complete ? "complete and intact" : "partial; what it holds so far is intact");
    pt_result_file_close(&file);
    return err->status;
}

const pt_command pt_verify_command = {
    .name = "verify",
    .operands = {"FILE"},
    .summary = "Check every stored tile of a result against its checksum",
    .details = "The other datasets and the attributes are checked too. The exit code is 65 if\n"
               "anything is damaged. In a partial file, it checks the tiles that are done.\n",
    .perform = verify};

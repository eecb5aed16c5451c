/* The partial file, open on every rank for its tiles. */
#include "batch/store/tile_file.h"

#include "batch/store/h5.h"
#include "batch/store/ledger.h"
#include "core/base/memory.h"
#include "core/team/mpi.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

enum { TRANSFER_BYTES = 1 << 30 /* MPI counts in int */, PATIENCE_S = 3 };

struct pt_tile_file {
    const pt_team *team;
    const pt_output *output;
    pt_mpi_name name;
    hid_t file, transfer, datasets[PT_MAX_STORED], ledger_datasets[PT_MAX_STORED], times;
    uint64_t *ledgers; /* one after another */
    int descriptor;    /* of the same file, for advice to the kernel */
};

static pt_h5_report writing_report(const pt_tile_file *file, pt_error *err) {
    return (pt_h5_report){file->output->partial, "write it", "fix that, and run the job again to resume it", PT_EIO,
                          err};
}

/* Several ranks may come here, and the one that removes the lock file speaks for all. */
static void abort_job(const pt_tile_file *file, const pt_error *err) {
    if (unlink(file->output->lock)) sleep(PATIENCE_S);
    fprintf(stderr, "pairtile: error: %s\n", err->message);
    MPI_Abort(pt_mpi_comm(file->team), err->status);
}

/* pt_agree(), after a collective call of HDF5's. A rank that failed has left that call early, and the others may wait
 * inside it for ever. If they do not come, the only way out is to end the job. */
static pt_status agree_or_abort(const pt_tile_file *file, pt_error *err) {
    if (!pt_agree_asleep(file->team, PATIENCE_S, err)) abort_job(file, err);
    return err->status;
}

static pt_status open_handles(pt_tile_file *file, pt_error *err) {
    const pt_output *output = file->output;
    const pt_h5_report report = writing_report(file, err);
    const hid_t access = pt_h5_file_access();
    H5Pset_fapl_mpio(access, pt_mpi_comm(file->team), output->hints);
    file->file = pt_h5(&report, H5Fopen(file->name.text, H5F_ACC_RDWR, access));
    H5Pclose(access);
    if (agree_or_abort(file, err)) return err->status;

    for (size_t i = 0; i < output->stored_count; i++) {
        file->datasets[i] = pt_h5(&report, H5Dopen2(file->file, output->stored[i].name, H5P_DEFAULT));
        file->ledger_datasets[i] = pt_h5(&report, pt_h5_open_ledger(file->file, &output->stored[i]));
    }
    file->times = pt_h5(&report, H5Dopen2(file->file, PT_TIMES_SECONDS, H5P_DEFAULT));
    file->transfer = H5Pcreate(H5P_DATASET_XFER);
    H5Pset_dxpl_mpio(file->transfer, output->collective ? H5FD_MPIO_COLLECTIVE : H5FD_MPIO_INDEPENDENT);
    file->descriptor = open(output->partial, O_WRONLY | O_CLOEXEC);
    return agree_or_abort(file, err);
}

pt_status pt_tile_file_open(const pt_team *team, const pt_output *output, bool resumed, pt_tile_file **file,
                            pt_error *err) {
    pt_tile_file *opened = *file = pt_alloc(1, sizeof *opened, err);
    if (!opened) return pt_agree(team, err);
    *opened = (pt_tile_file){
        .team = team, .output = output, .name = pt_output_mpi_name(output, output->partial), .descriptor = -1};
    opened->ledgers = pt_alloc(pt_output_tiles(output), sizeof *opened->ledgers, err);
    if (pt_agree(team, err) || (resumed && pt_ledgers_recover(team, output, opened->ledgers, err))) return err->status;
    return open_handles(opened, err);
}

/* After a failed write the file stays open: closing it writes too, and hangs every rank if that fails on one. */
pt_status pt_tile_file_close(pt_tile_file *file, pt_error *err) {
    if (file->file > 0 && err->status != PT_EIO) {
        for (size_t i = 0; i < file->output->stored_count; i++) {
            H5Dclose(file->datasets[i]);
            H5Dclose(file->ledger_datasets[i]);
        }
        H5Dclose(file->times);
        H5Pclose(file->transfer);
        pt_error closing = {0};
        const pt_h5_report report = writing_report(file, &closing);
        pt_h5(&report, H5Fclose(file->file));
        if (agree_or_abort(file, &closing) && !err->status) *err = closing;
    }
    if (file->descriptor >= 0) close(file->descriptor);
    if (file->name.descriptor >= 0) close(file->name.descriptor);
    free(file->ledgers);
    free(file);
    return err->status;
}

uint64_t *pt_tile_file_ledger(pt_tile_file *file, size_t index) {
    uint64_t *ledger = file->ledgers;
    for (size_t i = 0; i < index; i++) ledger += file->output->stored[i].tiles;
    return ledger;
}

pt_status pt_tile_file_write(pt_tile_file *file, size_t index, pt_region region, int64_t most_rows,
                             int64_t most_columns, const void *values, pt_error *err) {
    const pt_h5_report report = writing_report(file, err);
    const pt_stored *stored = &file->output->stored[index];
    const size_t entry_bytes = pt_type_bytes(stored->type);
    const int64_t step = pt_max(1, TRANSFER_BYTES / (most_columns * entry_bytes));
    for (int64_t row = 0; row < most_rows && !err->status; row += step) {
        const int64_t rows = pt_max(0, pt_min(step, region.rows - row));
        const pt_h5_selection selection =
            pt_h5_select(stored, (pt_region){region.row + row, region.column, rows, region.columns}, stored->type);
        const void *part = rows ? (const char *)values + row * region.columns * entry_bytes : "";
        pt_h5(&report,
              H5Dwrite(file->datasets[index], selection.type, selection.memory, selection.file, file->transfer, part));
        pt_h5_selection_close(selection);
        agree_or_abort(file, err);
    }
    /* Left alone, the kernel lets gigabytes pile up before the disk starts on them. */
    sync_file_range(file->descriptor, 0, 0, SYNC_FILE_RANGE_WRITE);
    return err->status;
}

/* Parallel HDF5 holds no raw data back, so this is H5Fflush() less its metadata, whose failure would hang inside it. */
static pt_status sync_file(const pt_tile_file *file, pt_error *err) {
    const pt_h5_report report = writing_report(file, err);
    void *handle;
    if (pt_h5(&report, H5Fget_vfd_handle(file->file, H5P_DEFAULT, &handle)) >= 0 &&
        MPI_File_sync(*(MPI_File *)handle) != MPI_SUCCESS) {
        if (!errno) errno = EIO;
        pt_h5_report_errno(&report);
    }
    return agree_or_abort(file, err);
}

static void write_whole(const pt_tile_file *file, hid_t dataset, hid_t type, int64_t count, const void *data,
                        pt_error *err) {
    const pt_h5_report report = writing_report(file, err);
    const hid_t memory = pt_h5_space(1, &count);
    pt_h5(&report, H5Dwrite(dataset, type, memory, H5S_ALL, H5P_DEFAULT, data));
    H5Sclose(memory);
}

pt_status pt_tile_file_commit(pt_tile_file *file, pt_error *err) {
    const pt_output *output = file->output;
    if (sync_file(file, err)) return err->status;
    pt_team_reduce(file->team, file->ledgers, pt_output_tiles(output), PT_UINT64, PT_OR);
    for (size_t i = 0; i < output->stored_count && file->team->rank == 0; i++)
        write_whole(file, file->ledger_datasets[i], H5T_NATIVE_UINT64, output->stored[i].tiles,
                    pt_tile_file_ledger(file, i), err);
    return pt_agree(file->team, err);
}

pt_status pt_tile_file_finish(pt_tile_file *file, const double *seconds, int64_t count, pt_error *err) {
    if (file->team->rank == 0) write_whole(file, file->times, H5T_NATIVE_DOUBLE, count, seconds, err);
    return pt_agree(file->team, err) ? err->status : sync_file(file, err);
}

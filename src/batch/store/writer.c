/* Creating a result file. All of its metadata is written here, under another name, so no kill can damage it. */
#include "batch/store/checksum.h"
#include "batch/store/h5.h"
#include "batch/store/output.h"
#include "batch/store/seal.h"
#include "core/base/memory.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { ALIGNED_FROM_BLOCKS = 16 }; /* aligning a smaller tile would waste too much of the disk */

typedef struct {
    hid_t file;
    pt_h5_report report;
    uint64_t checksum; /* of the datasets so far */
    pt_extent *data;   /* where the tiles and the numbers of the other datasets lie */
    size_t data_count, data_capacity;
} writer;

static void leave_unsealed(writer *w, pt_extent extent) {
    if (!pt_grow(&w->data, &w->data_capacity, w->data_count + 1, sizeof extent, w->report.err))
        w->data[w->data_count++] = extent;
}

/* For a dataset that is not tiled. One of strings holds addresses, which count as structure. */
static void close_dataset(writer *w, hid_t dataset, pt_type type) {
    const haddr_t start = H5Dget_offset(dataset);
    if (start != HADDR_UNDEF && type != PT_STRING)
        leave_unsealed(w, (pt_extent){start, start + H5Dget_storage_size(dataset)});
    pt_h5(&w->report, H5Dclose(dataset));
}

/* Creates the groups on the way. Closes `creation`. */
static hid_t create_dataset(const writer *w, const char *path, pt_array array, hid_t creation) {
    const hid_t type = pt_h5_type(array.type), space = pt_h5_space(array.axes, array.shape);
    const hid_t link = H5Pcreate(H5P_LINK_CREATE);
    H5Pset_create_intermediate_group(link, true);
    H5Pset_obj_track_times(creation, false);
    const hid_t dataset = pt_h5(&w->report, H5Dcreate2(w->file, path, type, space, link, creation, H5P_DEFAULT));
    H5Pclose(link);
    H5Pclose(creation);
    H5Sclose(space);
    H5Tclose(type);
    return dataset;
}

static void write_dataset(writer *w, const pt_dataset *record) {
    const hid_t dataset = create_dataset(w, record->path, record->array, H5Pcreate(H5P_DATASET_CREATE));
    const hid_t type = pt_h5_type(record->array.type);
    pt_h5(&w->report, H5Dwrite(dataset, type, H5S_ALL, H5S_ALL, H5P_DEFAULT, record->array.data));
    H5Tclose(type);
    close_dataset(w, dataset, record->array.type);
    w->checksum += pt_dataset_checksum(record);
}

/* An attribute of a dataset that the job does not store is left out. */
static void write_attribute(writer *w, const pt_dataset *record) {
    const char *at = strchr(record->path, '@');
    char *owner_path = pt_format(w->report.err, "%.*s", (int)(at - record->path), record->path);
    const hid_t owner = H5Oopen(w->file, owner_path, H5P_DEFAULT);
    free(owner_path);
    if (owner < 0) return;
    const hid_t type = pt_h5_type(record->array.type), space = pt_h5_space(record->array.axes, record->array.shape);
    const hid_t attribute = pt_h5(&w->report, H5Acreate2(owner, at + 1, type, space, H5P_DEFAULT, H5P_DEFAULT));
    pt_h5(&w->report, H5Awrite(attribute, type, record->array.data));
    H5Aclose(attribute);
    H5Sclose(space);
    H5Tclose(type);
    H5Oclose(owner);
    w->checksum += pt_dataset_checksum(record);
}

static hid_t allocation(bool reserve, H5D_fill_time_t fill) {
    const hid_t creation = H5Pcreate(H5P_DATASET_CREATE);
    H5Pset_alloc_time(creation, reserve ? H5D_ALLOC_TIME_EARLY : H5D_ALLOC_TIME_LATE);
    H5Pset_fill_time(creation, fill);
    return creation;
}

/* One chunk a tile, never filled: by default HDF5 would first write the whole matrix as zeros. Returns where its first
 * tile lies, if that has a place yet. */
static haddr_t create_matrix(const writer *w, const pt_stored *stored, bool reserve) {
    const pt_array array = {
        stored->type, stored->axes, {stored->shape[0], stored->shape[1], stored->shape[2]}, .data = NULL};
    const hsize_t chunk[] = {stored->tile_rows, stored->axes == 3 ? stored->shape[1] : stored->tile_columns,
                             stored->shape[2]};
    const hid_t creation = allocation(reserve, H5D_FILL_TIME_NEVER);
    H5Pset_chunk(creation, stored->axes, chunk);
    const hid_t dataset = create_dataset(w, stored->name, array, creation);
    haddr_t first_tile = HADDR_UNDEF;
    if (reserve)
        pt_h5(&w->report,
              H5Dget_chunk_info_by_coord(dataset, (hsize_t[3]){0}, &(unsigned){0}, &first_tile, &(hsize_t){0}));
    pt_h5(&w->report, H5Dclose(dataset));
    return first_tile;
}

static void create_ledger(writer *w, const pt_stored *stored, bool reserve) {
    char path[64];
    snprintf(path, sizeof path, PT_LEDGER "/%s", stored->name);
    const pt_array ledger =
        pt_matrix_of(PT_UINT64, stored->tiles / pt_stored_across(stored), pt_stored_across(stored), NULL);
    close_dataset(w, create_dataset(w, path, ledger, allocation(reserve, H5D_FILL_TIME_ALLOC)), ledger.type);
}

/* Opening the file anew puts all of this after the tiles. The seal's room counts as part of the file, or HDF5 would cut
 * it off. */
static void write_records(writer *w, const pt_output *output, const pt_datasets *datasets, bool reserve) {
    const hid_t access = pt_h5_file_access();
    w->file = pt_h5(&w->report, H5Fopen(output->draft, H5F_ACC_RDWR, access));
    H5Pclose(access);
    if (w->file < 0) return;
    const pt_dataset *const end = datasets->entries + datasets->count;
    for (const pt_dataset *record = datasets->entries; record < end && !w->report.err->status; record++)
        if (!strchr(record->path, '@')) write_dataset(w, record);
    for (size_t i = 0; i < output->stored_count && !w->report.err->status; i++)
        create_ledger(w, &output->stored[i], reserve);
    for (const pt_dataset *record = datasets->entries; record < end && !w->report.err->status; record++)
        if (strchr(record->path, '@') && strcmp(record->path, PT_RECORDS_CHECKSUM) != 0) write_attribute(w, record);

    const pt_hex checksum = pt_hex_of(w->checksum);
    const char *text = checksum.text;
    write_attribute(w, &(pt_dataset){PT_RECORDS_CHECKSUM, {.type = PT_STRING, .data = &text}});
    pt_h5(&w->report, H5Fincrement_filesize(w->file, pt_seal_bytes(w->data_count)));
    pt_h5(&w->report, H5Fclose(w->file));
}

/* A parallel file system fixes a file's striping when it is created, so MPI creates it, with the user's hints. If MPI
 * cannot, the plain open() that follows gives the cause. */
static void create_with_hints(const pt_output *output) {
    const pt_mpi_name name = pt_output_mpi_name(output, output->draft);
    MPI_File file;
    if (MPI_File_open(MPI_COMM_SELF, name.text, MPI_MODE_CREATE | MPI_MODE_WRONLY, output->hints, &file) == MPI_SUCCESS)
        MPI_File_close(&file);
    if (name.descriptor >= 0) close(name.descriptor);
}

/* Creates the file with nothing but its matrices: first one block for their headers and their indices of chunks, and
 * then the tiles. Large tiles start on the file's preferred block, which on Lustre and GPFS is the stripe. The format
 * is HDF5's oldest: a newer one would leave a killed run's file marked as open. */
static void create_matrices(writer *w, const pt_output *output, int descriptor, blksize_t block_bytes, bool reserve) {
    enum { HEADERS_BYTES = 16384, INDEX_BYTES_A_TILE = 58 };
    const bool tiled = reserve && output->stored_count;
    pt_extent tiles = {.start = HEADERS_BYTES + INDEX_BYTES_A_TILE * pt_output_tiles(output)};
    const hid_t access = pt_h5_file_access();
    H5Pset_alignment(access, ALIGNED_FROM_BLOCKS * block_bytes, block_bytes);
    if (tiled) H5Pset_meta_block_size(access, tiles.start);
    w->file = pt_h5(&w->report, H5Fcreate(output->draft, H5F_ACC_TRUNC, H5P_DEFAULT, access));
    H5Pclose(access);
    if (w->file < 0) return;
    for (size_t i = 0; i < output->stored_count && !w->report.err->status; i++) {
        const haddr_t first_tile = create_matrix(w, &output->stored[i], reserve);
        if (first_tile < tiles.start) tiles.start = first_tile;
    }
    pt_h5(&w->report, H5Fclose(w->file));
    tiles.end = lseek(descriptor, 0, SEEK_END);
    if (tiled) leave_unsealed(w, tiles);
}

/* Open MPI's collective write can hide a full disk, so the space is taken before any tile is written. Where the
 * file system cannot do that, posix_fallocate() would write to every page, so it is left undone. */
static void reserve_space(int descriptor, pt_h5_report report) {
    report.status = PT_ECREATE;
    const off_t bytes = lseek(descriptor, 0, SEEK_END);
    const bool failed = TEMP_FAILURE_RETRY(fallocate(descriptor, 0, 0, bytes));
    if (failed && errno != EOPNOTSUPP && errno != ENOSYS && errno != EINVAL) pt_h5_report_errno(&report);
}

pt_status pt_output_write_partial(const pt_output *output, const pt_datasets *datasets, bool reserve, pt_error *err) {
    writer w = {.report = {output->partial, "write it", "make room, and run the job again", PT_EIO, err}};
    if (reserve && output->hints_were_given) create_with_hints(output);
    const int descriptor = open(output->draft, O_RDWR | O_CREAT | O_CLOEXEC, 0666);
    struct stat facts;
    if (descriptor < 0 || fstat(descriptor, &facts)) {
        w.report.status = PT_ECREATE;
        pt_h5_report_errno(&w.report);
        goto done;
    }
    create_matrices(&w, output, descriptor, facts.st_blksize, reserve);
    if (!err->status) write_records(&w, output, datasets, reserve);
    if (!err->status && !pt_seal_write(descriptor, w.data, w.data_count)) pt_h5_report_errno(&w.report);
    if (reserve && !err->status) reserve_space(descriptor, w.report);
    if (!err->status && (fsync(descriptor) || rename(output->draft, output->partial))) pt_h5_report_errno(&w.report);
done:
    free(w.data);
    if (descriptor >= 0) close(descriptor);
    if (err->status) unlink(output->draft);
    return err->status;
}

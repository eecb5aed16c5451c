/* Opening a result file, and reading its tiled datasets. */
#include "batch/store/reader.h"
#include "batch/store/checksum.h"
#include "batch/store/handles.h"
#include "core/base/memory.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { CHECKED_BYTES_A_READ = 4 << 20, TILES_A_READ = 1024 /* HDF5 allocates kilobytes for each */ };

static const char *const stored_names[] = {"train", "test", "rmsd", "best_permutation", "gradients"};

static hid_t open_to_read(const char *path, const pt_h5_report *report) {
    const hid_t access = pt_h5_file_access();
    const hid_t file = pt_h5(report, H5Fopen(path, H5F_ACC_RDONLY, access));
    H5Pclose(access);
    return file;
}

static bool is_result(hid_t file) { return H5Aexists(file, "format_version") > 0 && H5Aexists(file, "job") > 0; }

bool pt_is_result_file(const char *path) {
    const pt_h5_report unheard = pt_reading_report(path, &(pt_error){0});
    const hid_t file = open_to_read(path, &unheard);
    const bool answer = is_result(file);
    H5Fclose(file);
    return answer;
}

static pt_status check_version(const pt_result_file *file, const pt_h5_report *report) {
    if (!is_result(file->handles->file))
        return pt_fail(report->err, PT_EDATA, "%s: this HDF5 file is not a result of `pairtile run`", file->path);
    pt_datasets datasets = {0};
    pt_result_file_datasets(file, "/@format_version", &datasets, report->err);
    const int64_t *version = pt_datasets_data(&datasets, "/@format_version", PT_INT64, 1);
    if (!version || *version != PT_FORMAT_VERSION)
        pt_error_set(report->err, PT_EDATA,
                     "%s: its format_version is not %d, the one that this pairtile reads; use a newer pairtile",
                     file->path, PT_FORMAT_VERSION);
    pt_datasets_free(&datasets);
    return report->err->status;
}

static bool describe_stored(hid_t dataset, const char *name, pt_stored *stored) {
    pt_array array;
    hsize_t chunk[3];
    const hid_t creation = H5Dget_create_plist(dataset);
    const bool tiled = pt_h5_describe(H5Dget_type(dataset), H5Dget_space(dataset), &array) && array.axes >= 2 &&
                       array.type != PT_STRING && pt_array_count(&array) > 0 &&
                       H5Pget_chunk(creation, 3, chunk) == array.axes;
    H5Pclose(creation);
    if (tiled) *stored = pt_stored_of(name, array, (int64_t)chunk[0], (int64_t)chunk[1]);
    return tiled && stored->tiles <= PT_MAX_STORED_TILES;
}

static pt_status open_stored(pt_result_file *file, const char *name, const pt_h5_report *report) {
    const hid_t dataset = pt_h5(report, H5Dopen2(file->handles->file, name, H5P_DEFAULT));
    if (dataset < 0) return report->status;
    pt_stored *stored = &file->stored[file->stored_count];
    file->handles->datasets[file->stored_count++] = dataset;
    if (!describe_stored(dataset, name, stored))
        return pt_fail(report->err, PT_EDATA, "%s: /%s is not laid out as pairtile wrote it; %s", file->path, name,
                       report->fix);
    uint64_t *ledger = pt_alloc(stored->tiles, sizeof *ledger, report->err);
    if (ledger && !pt_result_file_ledger(file, stored, ledger, report->err))
        for (int64_t tile = 0; tile < stored->tiles; tile++) stored->tiles_done += ledger[tile] != 0;
    free(ledger);
    file->complete &= stored->tiles_done == stored->tiles;
    return report->err->status;
}

pt_status pt_result_file_open(const char *path, pt_result_file *file, pt_error *err) {
    *file = (pt_result_file){.path = path};
    if (access(path, R_OK)) return pt_fail(err, PT_ENOINPUT, "%s: cannot open it: %s", path, strerror(errno));
    file->handles = pt_alloc(1, sizeof *file->handles, err);
    if (!file->handles) return PT_ENOMEM;
    const pt_h5_report report = pt_reading_report(file->path, err);
    const pt_h5_report opening = {path, "open it as a result", "give an undamaged HDF5 file that `pairtile run` wrote",
                                  PT_EDATA, err};
    const hid_t handle = file->handles->file = open_to_read(path, &opening);
    if (handle < 0 || check_version(file, &report)) return err->status;
    file->complete = !pt_h5(&report, H5Lexists(handle, PT_STATE, H5P_DEFAULT));
    for (size_t i = 0; i < PT_COUNT_OF(stored_names) && file->stored_count < PT_MAX_STORED && !err->status; i++)
        if (pt_h5(&report, H5Lexists(handle, stored_names[i], H5P_DEFAULT)) > 0)
            open_stored(file, stored_names[i], &report);
    return err->status;
}

void pt_result_file_close(pt_result_file *file) {
    if (file->handles) {
        for (size_t i = 0; i < file->stored_count; i++) H5Dclose(file->handles->datasets[i]);
        H5Fclose(file->handles->file);
    }
    free(file->handles);
    *file = (pt_result_file){0};
}

const pt_stored *pt_result_file_find(const pt_result_file *file, const char *name) {
    for (size_t i = 0; i < file->stored_count; i++)
        if (!strcmp(file->stored[i].name, name)) return &file->stored[i];
    return NULL;
}

pt_status pt_result_file_ledger(const pt_result_file *file, const pt_stored *stored, uint64_t *ledger, pt_error *err) {
    const pt_h5_report report = pt_reading_report(file->path, err);
    const hid_t dataset = pt_h5(&report, pt_h5_open_ledger(file->handles->file, stored));
    const hid_t memory = pt_h5_space(1, &stored->tiles); /* so that a ledger of another size is refused */
    pt_h5(&report, H5Dread(dataset, H5T_NATIVE_UINT64, memory, H5S_ALL, H5P_DEFAULT, ledger));
    H5Sclose(memory);
    H5Dclose(dataset);
    return err->status;
}

static pt_status read_region(const pt_result_file *file, const pt_stored *stored, pt_region region, pt_type type,
                             void *values, pt_error *err) {
    const pt_h5_report report = pt_reading_report(file->path, err);
    const hid_t dataset = file->handles->datasets[pt_result_file_find(file, stored->name) - file->stored];
    const pt_h5_selection selection = pt_h5_select(stored, region, type);
    pt_h5(&report, H5Dread(dataset, selection.type, selection.memory, selection.file, H5P_DEFAULT, values));
    pt_h5_selection_close(selection);
    return err->status;
}

pt_status pt_result_file_read(const pt_result_file *file, const pt_stored *stored, int64_t first_row, int64_t rows,
                              pt_type precision, void *values, pt_error *err) {
    const int64_t step = pt_ceil_div(TILES_A_READ, pt_stored_across(stored)) * stored->tile_rows;
    const size_t row_bytes = stored->columns * pt_real_bytes(precision);
    for (int64_t row = 0; row < rows && !err->status; row += step)
        read_region(file, stored, (pt_region){first_row + row, 0, pt_min(step, rows - row), stored->columns},
                    precision == PT_FLOAT64 ? PT_FLOAT64 : PT_FLOAT32, (char *)values + row * row_bytes, err);
    return err->status;
}

pt_status pt_result_file_checksum(const pt_result_file *file, const pt_stored *stored, int64_t tile, uint64_t *checksum,
                                  pt_error *err) {
    const pt_region whole = pt_stored_tile(stored, tile);
    const size_t row_bytes = whole.columns * pt_type_bytes(stored->type);
    const int64_t step = pt_min(whole.rows, pt_ceil_div(CHECKED_BYTES_A_READ, row_bytes));
    char *buffer = pt_alloc_buffer(step * row_bytes, err);
    pt_tile_checksum sum;
    pt_tile_checksum_start(&sum, tile);
    for (int64_t row = 0; row < whole.rows && !err->status; row += step) {
        const pt_region part = {whole.row + row, whole.column, pt_min(step, whole.rows - row), whole.columns};
        if (!read_region(file, stored, part, stored->type, buffer, err))
            pt_tile_checksum_add(&sum, buffer, part.rows, row_bytes, row_bytes);
    }
    *checksum = pt_tile_checksum_end(&sum);
    free(buffer);
    return err->status;
}

/* An array in a .npy or HDF5 file, read through a window of rows. */
#include "batch/readers/tables/array_file.h"

#include "batch/readers/tables/format.h"
#include "core/base/memory.h"
#include "core/base/sizes.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    ROW_MAJOR_WINDOW_BYTES = 128 << 10,  /* stays in the L2 cache until it is converted */
    COLUMN_MAJOR_WINDOW_BYTES = 4 << 20, /* costs a read a column */
    LARGEST_WINDOW_BYTES = 64 << 20
};

static void reverse_axes(pt_array_file *file) {
    for (int low = 0, high = file->axes - 1; low < high; low++, high--) {
        const int64_t length = file->shape[low];
        file->shape[low] = file->shape[high];
        file->shape[high] = length;
    }
    file->column_major = !file->column_major;
}

static pt_status check_size(pt_array_file *file, pt_error *err) {
    double row_elements = 1;
    for (int axis = 1; axis < file->axes; axis++) row_elements = row_elements * (double)file->shape[axis];
    const double row_bytes = row_elements * (double)file->element.bytes, bytes = row_bytes * (double)file->shape[0];
    struct stat status;
    if (!(row_bytes < 0x1p53 && bytes < 0x1p53))
        return pt_fail(err, PT_EDATA,
                       "%s: its header claims %lld rows of %.0f values, which no file holds; save it again", file->name,
                       (long long)file->shape[0], row_elements);
    if (file->offset >= 0 && !stat(file->path, &status) && bytes > (double)(status.st_size - file->offset))
        return pt_fail(err, PT_EDATA,
                       "%s is truncated: its header claims %lld rows of %.0f values, or %.0f bytes, but only %lld "
                       "follow; copy or save it again",
                       file->name, (long long)file->shape[0], row_elements, bytes,
                       (long long)(status.st_size - file->offset));
    file->row_elements = (int64_t)row_elements;
    return PT_OK;
}

pt_status pt_array_file_open(pt_array_file *file, const pt_shard *shard, pt_error *err) {
    *file = (pt_array_file){0};
    if (pt_format_detect(shard, &file->format, err)) return err->status;
    if (!pt_format_is_array(file->format))
        return pt_fail(err, PT_EDATA, "%s is neither a .npy nor an HDF5 file; save the array as one", shard->file);
    if ((file->format == PT_FORMAT_NPY ? pt_npy_open : pt_hdf5_open)(file, shard, err)) return err->status;
    if (file->axes == 0)
        return pt_fail(err, PT_EDATA, "%s is a single value; give an array with one item a row", file->name);
    if (shard->transpose == PT_YES && file->axes > 1) reverse_axes(file);
    return check_size(file, err);
}

pt_status pt_hdf5_open_part(pt_array_file *file, const char *path, const char *dataset, pt_error *err) {
    *file = (pt_array_file){.format = PT_FORMAT_HDF5, .is_part = true};
    PT_TRY(pt_hdf5_open(file, &(pt_shard){.file = path, .dataset = dataset}, err));
    return check_size(file, err);
}

void pt_array_file_close(pt_array_file *file) {
    free(file->name);
    free(file->path);
    free(file->dataset);
    *file = (pt_array_file){0};
}

static int64_t window_rows(const pt_array_file *file) {
    const int64_t row_bytes = pt_max(1, file->row_elements * file->element.bytes);
    int64_t rows = pt_max(1, (file->column_major ? COLUMN_MAJOR_WINDOW_BYTES : ROW_MAJOR_WINDOW_BYTES) / row_bytes);
    if (file->offset < 0)
        rows = pt_min(pt_round_up(rows, file->chunk_rows), pt_max(1, LARGEST_WINDOW_BYTES / row_bytes));
    else if (file->column_major)
        rows |= 1; /* a stride of a power of two would map a whole row to one cache set */
    return pt_min(rows, file->shape[0]);
}

static pt_status attach(const pt_array_file *file, pt_array_cursor *cursor, pt_error *err) {
    if (file->offset < 0) {
        if (pt_hdf5_attach(file, &cursor->handle, err)) return err->status;
    } else {
        cursor->handle = open(file->path, O_RDONLY | O_CLOEXEC);
        if (cursor->handle < 0) return pt_fail(err, PT_EIO, "%s: cannot open it: %s", file->name, strerror(errno));
    }
    cursor->file = file;
    cursor->capacity = window_rows(file);
    cursor->window = pt_alloc_buffer(cursor->capacity * file->row_elements * file->element.bytes, err);
    return cursor->window ? PT_OK : PT_ENOMEM;
}

static pt_status read_run(const pt_array_cursor *cursor, int64_t first_element, int64_t count, char *out,
                          pt_error *err) {
    const pt_array_file *file = cursor->file;
    off_t offset = file->offset + first_element * file->element.bytes;
    for (size_t left = count * file->element.bytes; left > 0;) {
        const ssize_t got = pread((int)cursor->handle, out, left, offset);
        if (got <= 0)
            return pt_fail(err, PT_EIO, "%s: cannot read it: %s", file->name,
                           got ? strerror(errno) : "it has become shorter");
        out += got, offset += got, left -= got;
    }
    return PT_OK;
}

static pt_status read_window(const pt_array_cursor *cursor, int64_t first, int64_t count, pt_error *err) {
    const pt_array_file *file = cursor->file;
    if (file->offset < 0) return pt_hdf5_read(file, cursor->handle, first, count, cursor->window, err);
    if (!file->column_major || count == file->shape[0])
        return read_run(cursor, first * file->row_elements, count * file->row_elements, cursor->window, err);
    for (int64_t k = 0; k < file->row_elements; k++)
        if (read_run(cursor, k * file->shape[0] + first, count, cursor->window + k * count * file->element.bytes, err))
            return err->status;
    return PT_OK;
}

static void empty_window(pt_array_cursor *cursor) {
    if (cursor->file->element.kind == PT_ELEMENT_POINTER)
        pt_hdf5_free_strings((char **)cursor->window, cursor->count * cursor->file->row_elements);
    cursor->count = 0;
}

/* Moves the window over a row, if need be, and returns the row's first element. */
static const char *find_row(const pt_array_file *file, pt_array_cursor *cursor, int64_t row, pt_error *err) {
    if (row < cursor->first || row >= cursor->first + cursor->count) {
        if (!cursor->file && attach(file, cursor, err)) return NULL;
        empty_window(cursor);
        int64_t end = pt_min(row + cursor->capacity, cursor->stop > row ? cursor->stop : file->shape[0]);
        if (file->offset < 0) end = pt_min(end, row - row % cursor->capacity + cursor->capacity); /* whole chunks */
        if (read_window(cursor, row, end - row, err)) return NULL;
        cursor->first = row, cursor->count = end - row;
        if (file->element.swapped) pt_elements_swap(file->element, cursor->window, cursor->count * file->row_elements);
    }
    return cursor->window + (row - cursor->first) * (file->column_major ? 1 : file->row_elements) * file->element.bytes;
}

/* Along `axis` the elements lie `stride` apart, and their values `count / shape[axis]` apart. */
static void widen_column_major(const pt_array_file *file, int axis, const char *data, int64_t stride, int64_t count,
                               double *values) {
    if (axis >= file->axes - 1) {
        pt_elements_widen(file->element, data, stride, count, values);
        return;
    }
    const int64_t length = file->shape[axis];
    for (int64_t i = 0; i < length; i++)
        widen_column_major(file, axis + 1, data + i * stride * file->element.bytes, stride * length, count / length,
                           values + i * (count / length));
}

pt_status pt_array_file_read(const pt_array_file *file, pt_array_cursor *cursor, int64_t first, int64_t count,
                             double *values, pt_error *err) {
    if (!pt_element_is_number(file->element))
        return pt_fail(err, PT_EDATA, "%s holds strings; give an array of numbers", file->name);
    for (int64_t row = first; row < first + count && file->row_elements; row++, values += file->row_elements) {
        const char *data = find_row(file, cursor, row, err);
        if (!data) return err->status;
        if (file->column_major)
            widen_column_major(file, 1, data, cursor->count, file->row_elements, values);
        else
            pt_elements_widen(file->element, data, 1, file->row_elements, values);
    }
    return PT_OK;
}

char *pt_array_file_text(const pt_array_file *file, pt_array_cursor *cursor, int64_t row, int64_t column,
                         pt_error *err) {
    const char *data = find_row(file, cursor, row, err);
    if (!data) return NULL;
    const int64_t stride = file->column_major ? cursor->count : 1;
    return pt_element_text(file->element, data + column * stride * file->element.bytes, err);
}

void pt_array_cursor_close(pt_array_cursor *cursor) {
    if (cursor->file) {
        empty_window(cursor);
        if (cursor->file->offset < 0)
            pt_hdf5_detach(cursor->handle);
        else
            close((int)cursor->handle);
    }
    free(cursor->window);
    *cursor = (pt_array_cursor){0};
}

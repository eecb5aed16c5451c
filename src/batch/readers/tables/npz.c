/* What scipy.sparse.save_npz writes: a zip archive of the matrix's format, its shape and its vectors, each a .npy. */
#include "batch/readers/tables/triplets.h"
#include "batch/readers/tables/zip.h"
#include "core/base/memory.h"

#include <stdlib.h>
#include <string.h>

typedef struct {
    const char *path, *name;
    FILE *stream;
    pt_array_file header;
} vector;

static pt_status refuse_damaged(const vector *v, pt_error *err) {
    return pt_fail(err, PT_EDATA, "%s: its \"%s\" is truncated or damaged; copy or save it again", v->path, v->name);
}

static pt_status read_numbers(void *self, int64_t count, double *numbers, pt_error *err) {
    const vector *v = self;
    const pt_element element = v->header.element;
    long double raw[1024]; /* no number that is supported is wider */
    for (int64_t done = 0, run; done < count; done += run) {
        run = pt_min(count - done, PT_COUNT_OF(raw));
        if (fread(raw, element.bytes * run, 1, v->stream) != 1) return refuse_damaged(v, err);
        if (element.swapped) pt_elements_swap(element, raw, run);
        pt_elements_widen(element, raw, 1, run, numbers + done);
    }
    return PT_OK;
}

/* A single value if `axes` is 0. On failure too, close the vector. */
static pt_status open_vector(vector *v, const char *path, const char *name, int axes, pt_error *err) {
    char file_name[16];
    snprintf(file_name, sizeof file_name, "%s.npy", name);
    int64_t bytes;
    *v = (vector){path, name, pt_zip_open_member(path, file_name, &bytes, err), .header.name = (char *)path};
    if (err->status) return err->status;
    if (!v->stream)
        return pt_fail(err, PT_EDATA, "%s has no \"%s\"; save a sparse matrix of two axes with scipy.sparse.save_npz",
                       path, name);
    PT_TRY(pt_npy_read_header(v->stream, &v->header, err));
    const double length = axes ? (double)v->header.shape[0] : 1;
    if (v->header.axes != axes || pt_element_is_number(v->header.element) != axes ||
        length * (double)v->header.element.bytes != (double)(bytes - v->header.offset))
        return refuse_damaged(v, err);
    return PT_OK;
}

static void close_vector(vector *v) {
    if (v->stream) fclose(v->stream);
    v->stream = NULL;
}

static pt_vector_reader reader_of(vector *v) {
    return (pt_vector_reader){v->name, v->header.shape[0], v->header.element.kind == PT_ELEMENT_BOOL, v, read_numbers};
}

/* The caller frees it. */
static char *read_format(const char *path, pt_error *err) {
    vector v;
    uint32_t raw[8];
    char *format = NULL;
    if (!open_vector(&v, path, "format", 0, err)) {
        const pt_element element = v.header.element;
        if (element.bytes > sizeof raw || fread(raw, element.bytes, 1, v.stream) != 1) refuse_damaged(&v, err);
        if (!err->status && element.swapped) pt_elements_swap(element, raw, 1);
        if (!err->status) format = pt_element_text(element, raw, err);
    }
    close_vector(&v);
    return format;
}

static pt_status read_shape(const char *path, pt_triplets *triplets, pt_error *err) {
    vector v;
    double shape[2];
    if (!open_vector(&v, path, "shape", 1, err) && v.header.shape[0] != 2)
        pt_error_set(err, PT_EDATA, "%s is no matrix of two axes; reshape it to items by bins", path);
    if (!err->status && !read_numbers(&v, 2, shape, err)) pt_triplets_set_shape(triplets, shape, err);
    close_vector(&v);
    return err->status;
}

static pt_status read_vectors(const char *path, const char *format, pt_triplets *triplets, pt_error *err) {
    const bool is_coo = !strcmp(format, "coo");
    if (!is_coo && strcmp(format, "csr") != 0 && strcmp(format, "csc") != 0)
        return pt_fail(err, PT_EDATA, "%s is in SciPy's format \"%s\"; save its tocsr()", path, format);
    const char *const names[] = {is_coo ? "row" : "indptr", is_coo ? "col" : "indices", "data"};
    vector v[3] = {0};
    for (size_t i = 0; i < PT_COUNT_OF(v) && !err->status; i++) open_vector(&v[i], path, names[i], 1, err);
    if (!err->status && is_coo)
        pt_triplets_read_coordinates(triplets, reader_of(&v[0]), reader_of(&v[1]), reader_of(&v[2]), err);
    else if (!err->status)
        pt_triplets_read_compressed(triplets, format[2] == 'c', reader_of(&v[0]), reader_of(&v[1]), reader_of(&v[2]),
                                    err);
    for (size_t i = 0; i < PT_COUNT_OF(v); i++) close_vector(&v[i]);
    return err->status;
}

pt_status pt_npz_read(const pt_table *table, pt_triplets *triplets, pt_error *err) {
    const char *path = table->shard->file;
    char *format = read_format(path, err);
    if (format && !read_shape(path, triplets, err)) read_vectors(path, format, triplets, err);
    free(format);
    return err->status;
}

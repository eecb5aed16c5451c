/* Sparse matrices as HDF5 groups. AnnData and 10x Genomics have `data`, `indices` and `indptr`, with the shape in an
 * attribute or a dataset. MATLAB has `data`, `ir` and `jc`, by columns, with the number of rows in an attribute. */
#include "batch/readers/tables/hdf5_conventions.h"
#include "batch/readers/tables/hdf5_storage.h"
#include "batch/readers/tables/triplets.h"
#include "core/base/memory.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* ---- Finding one ---- */

static bool is_sparse_group(hid_t file, const char *path) {
    const hid_t group = H5Gopen2(file, path, H5P_DEFAULT);
    const bool is_sparse = pt_hdf5_has_attribute(group, "MATLAB_sparse") ||
                           (pt_hdf5_has_member(group, "indptr") && pt_hdf5_has_member(group, "indices"));
    pt_hdf5_release(group);
    return is_sparse;
}

typedef struct {
    char name[256];
    int count;
} members;

static herr_t note_member(hid_t group, const char *name, const H5L_info_t *link, void *self) {
    (void)group, (void)link;
    members *found = self;
    if (name[0] != '#')
        found->count++, snprintf(found->name, sizeof found->name, "/%s", name); /* '#' is MATLAB's own */
    return 0;
}

/* With no dataset named, it is the whole file, AnnData's matrix, or the file's one member. */
static const char *choose_group(hid_t file, const pt_shard *shard, members *found) {
    if (shard->dataset) return shard->dataset;
    if (is_sparse_group(file, "/")) return "/";
    if (pt_hdf5_has_member(file, "obs") && pt_hdf5_has_member(file, "var")) return "/X";
    H5Literate(file, H5_INDEX_NAME, H5_ITER_INC, NULL, note_member, found);
    return found->count == 1 ? found->name : "/";
}

pt_status pt_hdf5_find_sparse(pt_array_file *found, const pt_shard *shard, pt_error *err) {
    members top = {0};
    pt_hdf5_enter();
    const hid_t file = pt_hdf5_open_file(shard->file, err);
    const char *group = choose_group(file, shard, &top);
    if (is_sparse_group(file, group)) {
        found->dataset = pt_format(err, "%s", group);
        found->name = pt_format(err, "%s:%s%s", shard->file, *group == '/' ? "" : "/", group);
    }
    pt_hdf5_release(file);
    pt_hdf5_leave();
    return err->status;
}

/* ---- What it declares ---- */

typedef struct {
    bool from_matlab, from_10x, has_shape, has_shape_dataset, is_empty, is_logical, is_written;
    int axis; /* along which it is compressed; −1 if it does not say */
    double shape[2];
    char names[2][1024]; /* datasets that may name its rows and its columns */
} declaration;

static const char *const *vector_names(const declaration *d) {
    static const char *const usual[] = {"indptr", "indices", "data"}, *const matlab[] = {"jc", "ir", "data"};
    return d->from_matlab ? matlab : usual;
}

static void read_group(const pt_hdf5_member *member, declaration *d) {
    const hid_t group = member->object;
    char layout[16];
    if (!*pt_hdf5_text(group, "encoding-type", layout, sizeof layout))
        pt_hdf5_text(group, "h5sparse_format", layout, sizeof layout);
    d->from_matlab = pt_hdf5_numbers(group, "MATLAB_sparse", d->shape, 1) == 1;
    d->from_10x = pt_hdf5_has_member(group, "barcodes");
    d->axis = !strncmp(layout, "csr", 3) ? 0 : !strncmp(layout, "csc", 3) || d->from_matlab || d->from_10x ? 1 : -1;
    d->has_shape = d->from_matlab || pt_hdf5_numbers(group, "shape", d->shape, 2) == 2 ||
                   pt_hdf5_numbers(group, "h5sparse_shape", d->shape, 2) == 2;
    d->has_shape_dataset = pt_hdf5_has_member(group, "shape");
    d->is_empty = d->from_matlab && !pt_hdf5_has_member(group, "ir");
    d->is_logical = pt_hdf5_text_is(group, "MATLAB_class", "logical");
    d->is_written = true;
    for (int i = 0; i < 3; i++) {
        const hid_t dataset = H5Dopen2(group, vector_names(d)[i], H5P_DEFAULT), space = H5Dget_space(dataset);
        if (H5Sget_simple_extent_npoints(space) > 0) d->is_written &= pt_hdf5_is_written(dataset);
        pt_hdf5_release(space), pt_hdf5_release(dataset);
    }
    if (d->from_10x)
        snprintf(d->names[0], sizeof d->names[0], "%s%s/%s", member->group_path, member->name,
                 pt_hdf5_has_member(group, "features") ? "features/id" : "genes");
    pt_hdf5_find_anndata_variables(member, d->names[1], sizeof d->names[1]);
}

static pt_status read_declaration(const pt_table *table, declaration *d, pt_error *err) {
    pt_hdf5_enter();
    const hid_t file = pt_hdf5_open_file(table->shard->file, err);
    const pt_hdf5_member member = pt_hdf5_member_open(file, table->array.dataset);
    read_group(&member, d);
    pt_hdf5_member_close(&member);
    pt_hdf5_release(file);
    pt_hdf5_leave();
    if (!d->has_shape && !d->has_shape_dataset)
        return pt_fail(err, PT_EDATA,
                       "%s does not say its shape; give the group an attribute \"shape\", as AnnData does",
                       table->name);
    if (!d->is_written)
        return pt_fail(err, PT_EDATA,
                       "%s has parts that were never written; check that the program that wrote it finished",
                       table->name);
    return err->status;
}

/* ---- Its vectors ---- */

typedef struct {
    pt_array_file file;
    pt_array_cursor cursor;
    int64_t next;
} vector;

static pt_status read_numbers(void *self, int64_t count, double *numbers, pt_error *err) {
    vector *v = self;
    v->next += count;
    return pt_array_file_read(&v->file, &v->cursor, v->next - count, count, numbers, err);
}

/* On failure too, close the vector. */
static pt_status open_vector(vector *v, const pt_table *table, const char *name, pt_error *err) {
    char *path = pt_format(err, "%s/%s", strcmp(table->array.dataset, "/") ? table->array.dataset : "", name);
    if (!path) return PT_ENOMEM;
    if (!pt_hdf5_open_part(&v->file, table->shard->file, path, err) && v->file.axes != 1)
        pt_error_set(err, PT_EDATA, "%s is damaged: its \"%s\" is no vector; save it again", table->name, name);
    free(path);
    return err->status;
}

static void close_vector(vector *v) {
    pt_array_cursor_close(&v->cursor);
    pt_array_file_close(&v->file);
}

static pt_status read_shape_dataset(const pt_table *table, declaration *d, pt_error *err) {
    vector v = {0};
    if (!open_vector(&v, table, "shape", err) && v.file.shape[0] != 2)
        pt_error_set(err, PT_EDATA, "%s is no matrix of two axes; reshape it to items by bins", table->name);
    if (!err->status) read_numbers(&v, 2, d->shape, err);
    close_vector(&v);
    return err->status;
}

static pt_status read_matrix(const pt_table *table, declaration *d, vector v[3], pt_triplets *triplets, pt_error *err) {
    pt_vector_reader readers[3];
    for (int i = 0; i < 3; i++) {
        if (i == 0 || !d->is_empty) PT_TRY(open_vector(&v[i], table, vector_names(d)[i], err));
        readers[i] =
            (pt_vector_reader){vector_names(d)[i], v[i].file.shape[0],
                               d->is_logical || v[i].file.element.kind == PT_ELEMENT_BOOL, &v[i], read_numbers};
    }
    if (!d->has_shape) PT_TRY(read_shape_dataset(table, d, err));
    if (d->from_matlab) d->shape[1] = (double)readers[0].length - 1;
    PT_TRY(pt_triplets_set_shape(triplets, d->shape, err));
    if (d->axis < 0 && triplets->shape[0] == triplets->shape[1])
        return pt_fail(err, PT_EDATA,
                       "%s is square, and does not say whether it is stored by rows or by columns; give the group an "
                       "attribute \"encoding-type\" of \"csr_matrix\" or \"csc_matrix\"",
                       table->name);
    const int axis = d->axis >= 0 ? d->axis : readers[0].length == triplets->shape[1] + 1;
    return pt_triplets_read_compressed(triplets, axis, readers[0], readers[1], readers[2], err);
}

/* HDF5 shows a dense MATLAB array transposed, so for one of those "transpose": true makes MATLAB's rows the items. It
 * does here too, and a job serves for both X and sparse(X). */
static pt_status orient(pt_table *table, const declaration *d, pt_triplets *triplets, pt_error *err) {
    const pt_answer transpose = table->shard->transpose;
    const bool turned = transpose == (d->from_matlab ? PT_NO : PT_YES);
    if (turned) pt_triplets_transpose(triplets);
    table->survey.columns = triplets->shape[1];
    PT_TRY(pt_hdf5_name_columns(table, d->names[!turned], err));
    if (transpose == PT_UNSAID && d->from_matlab)
        return pt_table_warn(
            table, err,
            " was saved by MATLAB, and its %lld rows there are read as the items; as for a full "
            "matrix, set \"transpose\" to true to confirm that, or to false if its columns are the items",
            (long long)triplets->shape[0]);
    if (transpose == PT_UNSAID && d->from_10x)
        return pt_table_warn(
            table, err,
            " is from 10x Genomics, so its %lld genes are read as the items; set \"transpose\" to true "
            "if its cells are the items, and else to false",
            (long long)triplets->shape[0]);
    return PT_OK;
}

pt_status pt_hdf5_read_sparse(pt_table *table, pt_triplets *triplets, pt_error *err) {
    declaration d = {0};
    vector v[3] = {0};
    if (!read_declaration(table, &d, err)) read_matrix(table, &d, v, triplets, err);
    for (size_t i = 0; i < PT_COUNT_OF(v); i++) close_vector(&v[i]);
    return err->status ? err->status : orient(table, &d, triplets, err);
}

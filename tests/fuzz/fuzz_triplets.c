/* The vectors of a sparse matrix, which an archive's checksum and HDF5's own parser keep other targets from varying. */
#include "batch/readers/tables/triplets.h"
#include "tests/fuzz/fuzz.h"

static pt_status read_bytes(void *self, int64_t count, double *numbers, pt_error *err) {
    const int8_t **next = self;
    for (int64_t k = 0; k < count; k++) numbers[k] = *(*next)++;
    return err->status;
}

/* The input is the layout, the shape, and the lengths of two vectors, and then a byte for each number of all three. */
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    enum { HEAD = 5 };
    if (size < HEAD || size < (size_t)HEAD + data[3] + data[4]) return 0;
    const int64_t lengths[] = {data[3], data[4], (int64_t)size - HEAD - data[3] - data[4]};
    const uint8_t *starts[] = {data + HEAD, data + HEAD + data[3], data + HEAD + data[3] + data[4]};
    pt_vector_reader v[3];
    for (int i = 0; i < 3; i++) v[i] = (pt_vector_reader){"vector", lengths[i], data[0] & 8, &starts[i], read_bytes};
    pt_error err = {0};
    pt_triplets triplets = {"matrix", .shape = {data[1], data[2]}};
    pt_sparse_set rows = {0};
    if (data[0] & 2)
        pt_triplets_read_coordinates(&triplets, v[0], v[1], v[2], &err);
    else
        pt_triplets_read_compressed(&triplets, data[0] & 1, v[0], v[1], v[2], &err);
    if (data[0] & 4) pt_triplets_transpose(&triplets);
    if (!err.status) pt_triplets_to_rows(&triplets, &rows, &err);
    for (int64_t row = 0; !err.status && row < rows.count; row++)
        for (int64_t k = rows.starts[row], previous = -1; k < rows.starts[row + 1]; previous = rows.indices[k++])
            if (rows.indices[k] <= previous || rows.indices[k] >= triplets.shape[1] || ((double *)rows.values)[k] == 0)
                abort();
    pt_sparse_set_free(&rows);
    pt_triplets_free(&triplets);
    return 0;
}

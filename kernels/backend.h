/* The back-end table: everything that the rest of the program may ask of a CPU or a GPU.
 *
 * A device has one queue. Functions that return nothing add work to it, in order, and may return before the work is
 * done; a failure is kept, and reported by the next `wait`. One thread at a time uses a device. */
#pragma once

#include "core/base/error.h"
#include "kernels/measure.h"

PT_BEGIN_C

typedef struct pt_backend pt_backend;
struct pt_feature_spec;
struct pt_rmsd_spec;

/* Each back end may extend this with its own state. */
typedef struct pt_device {
    const pt_backend *backend;
    int threads;       /* CPU threads that it may use */
    size_t free_bytes; /* of a GPU, when it was opened */
    char name[96];
    unsigned char uuid[16]; /* of a GPU */
} pt_device;

struct pt_backend {
    const char *name;
    bool on_host;             /* device memory is ordinary memory, and work is done when its call returns */
    unsigned feature_methods; /* a bit for each pt_method that it has; with none it computes by the definitions */

    /* Opens device number `ordinal` mod the number of devices. */
    pt_status (*open)(int ordinal, int threads, pt_device **device, pt_error *err);
    void (*close)(pt_device *device);

    /* Unzeroed memory on the device, and host memory that it copies to and from fastest. Releasing NULL is fine. */
    void *(*allocate)(pt_device *device, size_t bytes, pt_error *err);
    void (*release)(pt_device *device, void *memory);
    void *(*allocate_pinned)(pt_device *device, size_t bytes, pt_error *err);
    void (*release_pinned)(pt_device *device, void *memory);

    /* Either side may be host memory. A pinned source must stay as it is until the next `wait`; any other may change
     * at once. A host target is ready after that `wait`. */
    void (*copy)(pt_device *device, void *to, const void *from, size_t bytes);
    void (*copy_rows)(pt_device *device, void *to, size_t to_stride, const void *from, size_t from_stride,
                      size_t row_bytes, int64_t rows);
    /* On a GPU only. Copies the listed records, each a multiple of 4 bytes, within the device. The list is the host's,
     * and may change at once. */
    void (*gather)(pt_device *device, void *to, const void *records, size_t record_bytes, const int64_t *list,
                   int64_t count);
    void (*fill)(pt_device *device, void *to, int byte, size_t bytes);
    pt_status (*wait)(pt_device *device, pt_error *err);

    /* out (columns × rows) = the transpose of in (rows × columns). */
    void (*transpose)(pt_device *device, pt_type precision, const void *in, int64_t rows, int64_t columns, void *out);
    /* Copies what lies above the diagonal of a square matrix to below it. */
    void (*symmetrize)(pt_device *device, pt_type precision, void *values, int64_t side);

    /* A measure copies what it needs from its specification. */
    pt_status (*measure_features)(pt_device *device, const struct pt_feature_spec *spec, pt_measure **measure,
                                  pt_error *err);
    pt_status (*measure_rmsd)(pt_device *device, const struct pt_rmsd_spec *spec, pt_measure **measure, pt_error *err);

    const struct pt_dense_ops *dense;        /* dense.h */
    const struct pt_select_ops *select;      /* select.h */
    const struct pt_outsider_ops *outsiders; /* outsiders.h */
    const struct pt_map_ops *map;            /* map.h */
    const struct pt_svm_ops *svm;            /* svm.h */
    const struct pt_variable_ops *variable;  /* variable.h */
};

/* Memory that is allocated when first needed and only ever grows. Start it as {0}, or as {.pinned = true}. */
typedef struct {
    void *memory;
    size_t bytes;
    bool pinned;
} pt_buffer;

/* Growing loses the contents. */
pt_status pt_buffer_reserve(pt_buffer *buffer, pt_device *device, size_t bytes, pt_error *err);
void pt_buffer_release(pt_buffer *buffer, pt_device *device);

PT_END_C

/* A matrix averaged down to at most a cell a pixel. A stored one is streamed, so its size does not matter. */
#pragma once

#include "batch/store/reader.h"

typedef struct {
    int64_t rows, columns; /* of the matrix */
    int64_t down, across;  /* of the cells */
    double *cells;         /* each the mean of a block of entries; the caller frees them, on failure too */
} pt_mosaic;

pt_status pt_mosaic_of_stored(const pt_result_file *file, const pt_stored *stored, pt_mosaic *m, pt_error *err);

/* For a matrix of reals. */
pt_status pt_mosaic_of_array(const pt_array *matrix, pt_mosaic *m, pt_error *err);

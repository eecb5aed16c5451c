/* A sparse matrix on its way from a file, in any layout, to rows in memory. */
#pragma once

#include "batch/readers/tables/table.h"

/* Its values in any order, each with its place. Start it with a name, and on failure too, free it. */
typedef struct {
    const char *name; /* for messages */
    int64_t shape[2];
    bool is_logical; /* so that repeated values do not add up past 1 */
    int64_t count;
    int32_t *places[2]; /* the row and the column of each */
    double *values;
} pt_triplets;

/* A vector in a file, which is read once, in order. */
typedef struct {
    const char *name;
    int64_t length;
    bool is_logical;
    void *self;
    pt_status (*read)(void *self, int64_t count, double *numbers, pt_error *err);
} pt_vector_reader;

/* Refuses a shape that is past the limits, or no pair of whole numbers. */
pt_status pt_triplets_set_shape(pt_triplets *triplets, const double shape[2], pt_error *err);

/* Reads a matrix that is compressed along `axis`: CSR for 0, and CSC for 1. */
pt_status pt_triplets_read_compressed(pt_triplets *triplets, int axis, pt_vector_reader pointers,
                                      pt_vector_reader indices, pt_vector_reader values, pt_error *err);

pt_status pt_triplets_read_coordinates(pt_triplets *triplets, pt_vector_reader rows, pt_vector_reader columns,
                                       pt_vector_reader values, pt_error *err);

void pt_triplets_transpose(pt_triplets *triplets);

/* Makes them a set of float64 rows, with the values of a repeated place added up. On failure too, free the set. */
pt_status pt_triplets_to_rows(pt_triplets *triplets, pt_sparse_set *rows, pt_error *err);

void pt_triplets_free(pt_triplets *triplets);

/* ---- The formats ---- */

pt_status pt_npz_read(const pt_table *table, pt_triplets *triplets, pt_error *err);
pt_status pt_matrix_market_read(const pt_table *table, pt_triplets *triplets, pt_error *err);

/* Of the group that pt_hdf5_find_sparse() found. It may name the table's columns, and warn. */
pt_status pt_hdf5_read_sparse(pt_table *table, pt_triplets *triplets, pt_error *err);

/* A caller's sparse matrix, checked and copied into the core's own form. */
#pragma once

#include "core/base/sparse_set.h"
#include "pairtile/core.h"

/* Checks the shapes, and gives the number of values that it stores. */
pt_status pt_csr_check(const pt_csr *matrix, int64_t *stored, pt_error *err);

/* `rows` has its precision and its tag. On failure too, free them. */
pt_status pt_csr_copy(const pt_csr *matrix, pt_sparse_set *rows, pt_error *err);

/* Items, and the matrix of a problem on them. */
#ifndef PAIRTILE_PROBLEM_H
#define PAIRTILE_PROBLEM_H

#include "pairtile/session.h"

#ifdef __cplusplus
extern "C" {
#endif

/* ---- Items ---- */

typedef struct pt_items pt_items;

/* `array` is items × features, or frames × atoms × 3 in Å, of finite numbers. Features are held in `precision`, which
 * is PT_FLOAT32 or PT_FLOAT64, and frames in PT_FLOAT64. The array must stay as it is while the items live: it is used
 * in place if it already has that type and no gaps. */
PT_API pt_status pt_items_create(pt_session *session, const pt_array *array, pt_type precision, pt_items **items,
                                 pt_error *err);

/* Compressed sparse rows, as in SciPy: a row's indices may come in any order, and the values of a repeated one add up.
 * The three are vectors in host memory, with no strides. `indptr` and `indices` are PT_INT32 or PT_INT64. */
typedef struct {
    int64_t rows, columns; /* each at most 2³¹ − 1 */
    pt_array indptr, indices, data;
} pt_csr;

/* Sparse features, which are copied and never made dense. `dense` may be NULL. If not, it is as `array` above, and its
 * columns come first. A channel takes either dense columns or sparse ones. */
PT_API pt_status pt_items_create_sparse(pt_session *session, const pt_csr *sparse, const pt_array *dense,
                                        pt_type precision, pt_items **items, pt_error *err);

PT_API void pt_items_destroy(pt_items *items);

/* ---- Problems: see kernel.h and rmsd.h ---- */

/* In every call on a problem, `rows` and `columns` are each its items or its others. The distance that its analyses use
 * is the RMSD; Σ wγD / Σ w; or for a sum of kernels, K(x,x) + K(y,y) − 2 K(x,y). */
typedef struct pt_problem pt_problem;

PT_API void pt_problem_destroy(pt_problem *problem);

/* Fills `matrix`, which is rows × columns and of a floating-point type. On a GPU it has the problem's precision. */
PT_API pt_status pt_matrix_compute(pt_problem *problem, const pt_items *rows, const pt_items *columns,
                                   const pt_array *matrix, pt_error *err);

#ifdef __cplusplus
}
#endif

#endif

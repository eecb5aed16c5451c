/* The arithmetic of a sparse channel for one item or one pair, which the CPU and the GPU share (see sparse.h). */
#pragma once

#include "kernels/sparse.h"

PT_SHARED double pt_sparse_expand(pt_kernel kernel, double value) {
    return kernel == PT_HELLINGER ? sqrt(value) : value;
}

/* sum + the term of a column that both rows have. It is symmetric, and adds nothing if one value is 0. */
PT_SHARED double pt_sparse_add(pt_op op, double sum, double x, double y) {
    if (op == PT_OP_HARMONIC) return sum + x * y / (x + y);
    if (op == PT_OP_MIN) {
        const double least = fabs(x) < fabs(y) ? fabs(x) : fabs(y);
        return sum + ((x < 0) == (y < 0) ? least : 0);
    }
#ifdef __CUDA_ARCH__
    return fma(x, y, sum);
#else
    return sum + x * y;
#endif
}

PT_SHARED uint32_t pt_sparse_bucket(const pt_sparse_slab *slab, int64_t panel, int32_t key) {
    uint32_t hash = (uint32_t)key * 0x9e3779b1U;
    hash = (hash ^ hash >> 15) * 0x85ebca6bU;
    return (uint32_t)panel * slab->panel_buckets + (uint32_t)((uint64_t)hash * slab->panel_buckets >> 32);
}

PT_SHARED bool pt_sparse_has_index(const pt_sparse_slab *slab) { return *slab->entries <= slab->capacity; }

/* Enters an item in a slab, and returns how many rare entries it has. */
PT_SHARED int64_t pt_sparse_enter(const pt_sparse_method *method, const char *record, const pt_sparse_slab *slab,
                                  int64_t item) {
    const double floor = 0x1p-20; /* far above what underflow and the dense measure's least value can lose */
    const pt_sparse_handle handle = *(const pt_sparse_handle *)(record + method->handle_at);
    slab->rows[item] = handle.row + (handle.tag == method->packed.first_tag ? 0 : method->packed.first_count);
    const pt_packed_row row = method->packed.rows[slab->rows[item]];
    slab->owns[item] = row.own;
    slab->slacks[item] = pt_sparse_cancels(method->kernel) ? row.rounding / method->accuracy + floor : -INFINITY;
    return row.end - row.rare;
}

/* Where a pair's inner sum starts. */
PT_SHARED double pt_sparse_start(const pt_sparse_method *method, double dense_sum) {
    return dense_sum * (method->kernel == PT_CHI2 ? -0.25 : method->kernel == PT_LAPLACIAN ? -0.5 : 1);
}

/* The inner sum without an index, with the same bits. */
PT_SHARED double pt_sparse_add_shared(const pt_sparse_method *method, double sum, int64_t first, int64_t second) {
    const pt_packed_rows *p = &method->packed;
    const pt_packed_row a = p->rows[first], b = p->rows[second];
    for (int64_t i = a.rare, j = b.rare; i < a.end && j < b.end;) {
        const int32_t a_key = p->keys[i], b_key = p->keys[j];
        if (a_key == b_key)
            sum = pt_sparse_add(method->op, sum, pt_sparse_expand(method->kernel, p->values[i]),
                                pt_sparse_expand(method->kernel, p->values[j]));
        i += a_key <= b_key;
        j += b_key <= a_key;
    }
    return sum;
}

PT_SHARED bool pt_sparse_is_near(const pt_sparse_method *method, double owns, double slacks, double sum) {
    return owns + method->link.cross * sum < slacks;
}

/* A near pair's part of the tile, from the definition's own terms. */
PT_SHARED double pt_sparse_merge(const pt_sparse_method *method, int64_t first, int64_t second) {
    const pt_packed_rows *p = &method->packed;
    const pt_packed_row a = p->rows[first], b = p->rows[second];
    const pt_kernel kernel = method->kernel;
    const pt_kernel of_terms = kernel == PT_EUCLIDEAN ? PT_RBF : kernel == PT_TANIMOTO ? PT_LAPLACIAN : kernel;
    double sum = 0;
    for (int64_t i = a.first, j = b.first; first != second && (i < a.end || j < b.end);) {
        const int32_t a_key = i < a.end ? p->keys[i] : INT32_MAX, b_key = j < b.end ? p->keys[j] : INT32_MAX;
        const double x = a_key <= b_key ? p->values[i++] : 0, y = b_key <= a_key ? p->values[j++] : 0;
        sum += pt_term(of_terms, x, y);
    }
    const bool ratio = pt_kernel_is_ratio(kernel);
    return pt_link_sum(&method->merge_link, kernel, ratio ? a.own : 0, ratio ? b.own : 0, sum);
}

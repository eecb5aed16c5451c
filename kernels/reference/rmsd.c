/* RMSD by its definition, in plain float64: centre, rotate, and sum what is left. */
#include "kernels/rmsd.h"

#include "core/base/memory.h"
#include "kernels/host/host.h"
#include "kernels/rmsd/groups/pair.h"

#include <stdlib.h>
#include <string.h>

typedef struct {
    const double *xyz;
    double centre[3];
} frame;

typedef struct {
    const pt_rmsd_spec *spec;
    frame row, column;
    double weight_sum, fit_weight_sum;
} frame_pair;

/* One way to lay the column's frame on the row's. A NULL permutation is the identity. */
typedef struct {
    const int32_t *measured_as, *fitted_as;
    double covariance[9], rotation[9], rmsd;
} overlay;

static inline void centred(const frame *f, const int32_t *permutation, int64_t atom, double out[3]) {
    const double *xyz = f->xyz + 3 * (permutation ? permutation[atom] : atom);
    for (int axis = 0; axis < 3; axis++) out[axis] = xyz[axis] - f->centre[axis];
}

/* A sum of points. Adding x and y together saves instructions, and changes no bit. */
typedef double two_doubles __attribute__((vector_size(2 * sizeof(double))));
typedef struct {
    two_doubles xy;
    double z;
} point_sum;

static inline void add_point(point_sum *sum, double factor, const double xyz[3]) {
    sum->xy += factor * (two_doubles){xyz[0], xyz[1]};
    sum->z += factor * xyz[2];
}

static inline void divide(point_sum sum, double divisor, double out[3]) {
    out[0] = sum.xy[0] / divisor, out[1] = sum.xy[1] / divisor, out[2] = sum.z / divisor;
}

PT_VECTORIZED static frame_pair centre_pair(const pt_rmsd_spec *spec, const double *row, const double *column) {
    point_sum row_sum = {0}, column_sum = {0};
    double weight_sum = 0, fit_weight_sum = 0;
    for (int64_t i = 0; i < spec->atoms; i++) {
        const double weight = spec->fit_weights ? spec->fit_weights[i] : 0;
        weight_sum += spec->weights[i];
        fit_weight_sum += weight;
        add_point(&row_sum, weight, row + 3 * i);
        add_point(&column_sum, weight, column + 3 * i);
    }
    frame_pair pair = {spec, {.xyz = row}, {.xyz = column}, weight_sum, fit_weight_sum};
    if (spec->fit_weights) {
        divide(row_sum, fit_weight_sum, pair.row.centre);
        divide(column_sum, fit_weight_sum, pair.column.centre);
    }
    return pair;
}

PT_VECTORIZED static void fit(const frame_pair *pair, const int32_t *permutation, overlay *lay) {
    point_sum sums[3] = {0};
    for (int64_t i = 0; i < pair->spec->atoms; i++) {
        double a[3], b[3];
        centred(&pair->row, NULL, i, a);
        centred(&pair->column, permutation, i, b);
        PT_UNROLL
        for (int axis = 0; axis < 3; axis++) add_point(&sums[axis], pair->spec->fit_weights[i] * a[axis], b);
    }
    for (int axis = 0; axis < 3; axis++) divide(sums[axis], pair->fit_weight_sum, lay->covariance + 3 * axis);
    lay->fitted_as = permutation;
    pt_rotation_by_jacobi(lay->covariance, lay->rotation);
}

/* Where the column's atom lands, and how far the row's atom is from there. */
static inline void land(const frame_pair *pair, const overlay *lay, const int32_t *permutation, int64_t atom,
                        double landed[3], double deviation[3]) {
    double a[3], b[3];
    centred(&pair->row, NULL, atom, a);
    centred(&pair->column, permutation, atom, b);
    pt_apply3(lay->rotation, b, landed);
    for (int axis = 0; axis < 3; axis++) deviation[axis] = a[axis] - landed[axis];
}

PT_SHARED double sum_deviations(const frame_pair *pair, const int32_t *permutation, overlay *lay) {
    double sum = 0, squares = 0;
    for (int64_t i = 0; i < pair->spec->atoms; i++) {
        double landed[3], deviation[3];
        land(pair, lay, permutation, i, landed, deviation);
        sum += pair->spec->weights[i] * pt_dot3(deviation, deviation);
        squares += pair->spec->weights[i] * pt_dot3(landed, landed);
    }
    lay->measured_as = permutation;
    lay->rmsd = sqrt(sum / pair->weight_sum);
    return pt_rmsd_noise(2 * squares / pair->weight_sum);
}

/* Sets the overlay's RMSD, and returns its noise. The usual case has its own copy of the loop, which is vectorised.
 * Its sums keep their order, and so their bits. */
PT_VECTORIZED static double measure(const frame_pair *pair, const int32_t *permutation, overlay *lay) {
    return permutation ? sum_deviations(pair, permutation, lay) : sum_deviations(pair, NULL, lay);
}

/* The deviations pull on the fitted atoms too: their sum through the centre, and their torque through the rotation. */
static void differentiate(const frame_pair *pair, const overlay *lay, double *gradient) {
    const pt_rmsd_spec *spec = pair->spec;
    double force[3] = {0}, torque[3] = {0}, spin[3], landed[3], deviation[3], turn[3];
    for (int64_t i = 0; i < spec->atoms; i++) {
        const double factor = spec->weights[i] / pair->weight_sum / lay->rmsd;
        land(pair, lay, lay->measured_as, i, landed, deviation);
        pt_cross3(landed, deviation, turn);
        for (int axis = 0; axis < 3; axis++) {
            gradient[3 * i + axis] = factor * deviation[axis];
            force[axis] += factor * deviation[axis];
            torque[axis] += factor * turn[axis];
        }
    }
    if (!spec->fit_weights) return;
    pt_rotation_spin(lay->covariance, lay->rotation, torque, spin);
    for (int64_t i = 0; i < spec->atoms; i++) {
        land(pair, lay, lay->fitted_as, i, landed, deviation);
        pt_cross3(spin, landed, turn);
        for (int axis = 0; axis < 3; axis++)
            gradient[3 * i + axis] -= spec->fit_weights[i] / pair->fit_weight_sum * (force[axis] + turn[axis]);
    }
}

double pt_rmsd_pair(const pt_rmsd_spec *spec, const double *row, const double *column, int32_t *best_permutation,
                    double *gradient) {
    if (pt_rmsd_is_searched(spec)) return pt_groups_pair(spec, row, column, (double[9]){0});
    const size_t record_bytes = spec->atoms * 3 * sizeof *row;
    const int order = memcmp(row, column, record_bytes);
    if (best_permutation) *best_permutation = 0;
    if (gradient) memset(gradient, 0, record_bytes);
    if (order == 0) return 0;

    /* Taking the records in an order of their own makes the value exactly symmetric, so that duplicates tie. */
    const bool swap = order > 0 && !best_permutation && !gradient;
    const frame_pair pair = centre_pair(spec, swap ? column : row, swap ? row : column);
    overlay lay = {.rotation = {1, 0, 0, 0, 1, 0, 0, 0, 1}};
    if (spec->fit_weights) fit(&pair, NULL, &lay);
    const double noise = measure(&pair, NULL, &lay);
    overlay best = lay;
    for (int32_t p = 1; p < spec->permutation_count; p++) {
        const int32_t *permutation = spec->permutations + p * spec->atoms;
        if (spec->fit_weights && spec->refit) fit(&pair, permutation, &lay);
        measure(&pair, permutation, &lay);
        if (!(lay.rmsd < best.rmsd - noise)) continue;
        best = lay;
        if (best_permutation) *best_permutation = p;
    }
    if (best.rmsd < noise) return 0;
    if (gradient) differentiate(&pair, &best, gradient);
    return best.rmsd;
}

void pt_rmsd_pair_rotation(const pt_rmsd_spec *spec, const double *row, const double *column, double rotation[9]) {
    if (pt_rmsd_is_searched(spec)) {
        pt_groups_pair(spec, row, column, rotation);
        return;
    }
    int32_t best = 0;
    if (spec->permutations && spec->refit) pt_rmsd_pair(spec, row, column, &best, NULL);
    const frame_pair pair = centre_pair(spec, row, column);
    overlay lay = {.rotation = {1, 0, 0, 0, 1, 0, 0, 0, 1}};
    if (spec->fit_weights) fit(&pair, best ? spec->permutations + best * spec->atoms : NULL, &lay);
    memcpy(rotation, lay.rotation, sizeof lay.rotation);
}

/* ---- The measure, whose slabs are the records themselves ---- */

typedef struct {
    pt_measure base;
    pt_rmsd_spec spec;
    void *arrays; /* of the specification */
} reference_rmsd;

static size_t slab_bytes(const pt_measure *base, int64_t count) { return count * base->record_bytes; }

/* One pair's gradient in float64. */
static size_t scratch_bytes(const pt_measure *base, int64_t rows, int64_t columns) {
    (void)rows, (void)columns;
    return base->pair_bytes[PT_GRADIENTS] ? base->record_bytes : 0;
}

static void prepare(const pt_measure *base, const void *records, int64_t count, void *slab) {
    memcpy(slab, records, slab_bytes(base, count));
}

static void compute(const pt_measure *base, const pt_block *block) {
    const pt_rmsd_spec *spec = &((const reference_rmsd *)base)->spec;
    const double *rows = block->row_slab, *columns = block->column_slab;
    const int64_t width = 3 * spec->atoms;
    int32_t *best = spec->best_permutation ? block->planes[PT_BEST_PERMUTATION] : NULL;
    double *gradient = spec->gradients ? block->scratch : NULL;
#pragma omp parallel for num_threads(base->device->threads) schedule(dynamic) if (!gradient)
    for (int64_t i = 0; i < block->rows; i++)
        for (int64_t j = block->diagonal ? i : 0; j < block->columns; j++) {
            const int64_t at = i * block->columns + j;
            const double rmsd =
                pt_rmsd_pair(spec, rows + i * width, columns + j * width, best ? best + at : NULL, gradient);
            pt_real_set(spec->precision, block->planes[PT_VALUES], at, rmsd);
            for (int64_t k = 0; gradient && k < width; k++)
                pt_real_set(spec->precision, block->planes[PT_GRADIENTS], at * width + k, gradient[k]);
        }
}

static void destroy(pt_measure *base) {
    free(((reference_rmsd *)base)->arrays);
    free(base);
}

pt_measure pt_rmsd_measure_sizes(pt_device *device, const pt_rmsd_spec *spec) {
    const size_t real_bytes = pt_real_bytes(spec->precision);
    return (pt_measure){.device = device,
                        .precision = spec->precision,
                        .record_bytes = spec->atoms * 3 * sizeof(double),
                        .pair_bytes = {[PT_VALUES] = real_bytes,
                                       [PT_BEST_PERMUTATION] = spec->best_permutation ? sizeof(int32_t) : 0,
                                       [PT_GRADIENTS] = spec->gradients ? spec->atoms * 3 * real_bytes : 0}};
}

pt_status pt_reference_measure_rmsd(pt_device *device, const pt_rmsd_spec *spec, pt_measure **out, pt_error *err) {
    reference_rmsd *self = pt_alloc(1, sizeof *self, err);
    if (self) self->arrays = pt_rmsd_spec_copy(spec, &self->spec, err);
    if (!self || !self->arrays) {
        free(self);
        return PT_ENOMEM;
    }
    self->base = pt_rmsd_measure_sizes(device, spec);
    self->base.slab_bytes = slab_bytes;
    self->base.scratch_bytes = scratch_bytes;
    self->base.prepare = prepare;
    self->base.compute = compute;
    self->base.destroy = destroy;
    *out = &self->base;
    return PT_OK;
}

/* The sum of each row of a pass's matrix.
 *
 * The device sums each tile's rows in float64. Those sums are then added in fixed point, where addition is exact, so
 * that it cannot matter which rank had which tile, or in which run. */
#include "core/measures/kernel/row_sums.h"

#include "core/base/memory.h"
#include "core/engine/resumable.h"
#include "kernels/dense.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* A sum is DIGITS signed digits in base 2³², each in 64 bits, so 2³¹ terms need no carry and MPI can add them digit by
 * digit. The first digit's unit is 2⁻⁸ of the bound: that resolves 2⁻⁷² of it, and holds entries 2²³ times past it. */
enum { DIGITS = 3, UNIT_BITS = 8 };
static const double BASE = 0x1p32, LARGEST_ENTRY = 0x1p31;

typedef struct {
    pt_session *session;
    int64_t rows;
    int32_t exponent;  /* the first digit's unit is 2 to this power */
    int64_t *digits;   /* [rows][DIGITS]; the ranks' add up to the sums so far */
    pt_buffer device;  /* a tile's row sums, and then its column sums */
    double *tile_sums; /* the same on the host */
    size_t capacity;
} adder;

/* Each of `count` sums has `terms` entries in it. */
static pt_status add(adder *a, int64_t first, int64_t count, const double *sums, int64_t terms, pt_error *err) {
    for (int64_t i = 0; i < count; i++) {
        double rest = ldexp(sums[i], -a->exponent);
        if (!(fabs(rest) < LARGEST_ENTRY * (double)terms))
            return pt_fail(err, PT_EDATA, "a row of the matrix sums to %g, which is out of range; scale the inputs",
                           sums[i]);
        for (int d = 0; d < DIGITS; d++) {
            const int64_t digit = llrint(rest);
            a->digits[(first + i) * DIGITS + d] += digit;
            rest = (rest - (double)digit) * BASE;
        }
    }
    return PT_OK;
}

static double value_of(const adder *a, int64_t row) {
    long double sum = 0;
    for (int d = DIGITS; d-- > 0;) sum = sum / BASE + (long double)a->digits[row * DIGITS + d];
    return ldexp((double)sum, a->exponent);
}

static pt_status reduce(void *self, const pt_tile *tile, pt_error *err) {
    adder *a = self;
    pt_device *device = a->session->device;
    const pt_backend *backend = device->backend;
    const pt_tile_place place = tile->place;
    const int64_t count = place.rows + (tile->mirrored ? place.columns : 0);
    if (pt_buffer_reserve(&a->device, device, count * sizeof(double), err) ||
        pt_grow(&a->tile_sums, &a->capacity, count, sizeof(double), err))
        return err->status;

    const pt_dense values = {tile->planes[PT_VALUES], place.rows, place.columns, tile->precision};
    double *sums = a->device.memory;
    backend->dense->row_sums(device, values, sums);
    if (tile->mirrored) backend->dense->column_sums(device, values, sums + place.rows);
    backend->copy(device, a->tile_sums, sums, count * sizeof *sums);
    if (backend->wait(device, err) || add(a, place.row_first, place.rows, a->tile_sums, place.columns, err))
        return err->status;
    return add(a, place.column_first, count - place.rows, a->tile_sums + place.rows, place.rows, err);
}

static void merge(adder *a) { pt_team_reduce(a->session->team, a->digits, a->rows * DIGITS, PT_INT64, PT_SUM); }

/* After the ranks have held the same digits, so that they count once. */
static void leave_to_first_rank(adder *a) {
    if (a->session->team->rank != 0) memset(a->digits, 0, a->rows * DIGITS * sizeof *a->digits);
}

static pt_status checkpoint(void *self, pt_error *err) {
    adder *a = self;
    merge(a);
    leave_to_first_rank(a);
    return err->status;
}

pt_status pt_row_sums(pt_session *session, const char *prefix, pt_pass pass, double bound, double *sums,
                      pt_error *err) {
    adder a = {.session = session, .rows = pass.rows.count};
    frexp(bound, &a.exponent);
    a.exponent -= UNIT_BITS;
    a.digits = pt_alloc(a.rows * DIGITS, sizeof *a.digits, err);
    pt_checkpoint saved;
    pt_checkpoint_open(&saved, session, prefix);
    pt_checkpoint_bind(&saved, "sums", PT_INT64, a.digits, a.rows * DIGITS);
    pt_checkpoint_bind(&saved, "exponent", PT_INT32, &a.exponent, 1);

    const pt_sink sink = {.self = &a, .reduce = reduce, .checkpoint = checkpoint};
    if (!pt_agree(session->team, err) && a.digits) {
        leave_to_first_rank(&a);
        if (!pt_engine_run_resumably(&saved, &pass, &sink, err)) merge(&a);
        for (int64_t i = 0; i < a.rows; i++) sums[i] = value_of(&a, i);
    }
    pt_checkpoint_close(&saved);
    pt_buffer_release(&a.device, session->device);
    free(a.tile_sums);
    free(a.digits);
    return err->status;
}

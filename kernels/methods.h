/* The ways to compute a feature channel. Each is one descriptor, with the model of its error. */
#pragma once

#include "kernels/features.h"

PT_BEGIN_C

/* With t = γS, the method's t is within absolute + root × √t + relative × |t| of the truth. */
typedef struct {
    double absolute, root, relative;
} pt_error_model;

/* What a model needs to know of a channel's items. */
typedef struct {
    double bound; /* on |t| */
    double least_positive;
    /* For PT_OP_DOT, the longest squared lengths: of an expanded row, of what float16 loses of one, and of the tail
     * that a series leaves out. */
    double row, lost, tail;
} pt_data_extent;

typedef struct {
    const char *name;
    unsigned kernels; /* a bit for each that it serves */
    pt_op op;         /* but the direct method has each kernel's own */
    int most_rank;
    bool uses_float16;
    /* All values are rounded on one scale, of too few bits to keep a short row's own accuracy or float64's. Such a
     * method goes with float32 `work`. */
    bool is_narrow;
    double least_tolerance; /* under which it is not worth a trial */
    bool model_is_bound;    /* and else mostly a statistical estimate, which wants a wider margin */
    pt_error_model (*model)(const pt_channel *channel, pt_type work, const pt_data_extent *extent);
} pt_method_descriptor;

extern const pt_method_descriptor pt_methods[PT_METHODS];
extern const pt_method pt_methods_by_speed[PT_METHODS]; /* the fastest first */

static inline bool pt_method_serves(pt_method method, pt_kernel kernel) {
    return pt_kernel_is(kernel, pt_methods[method].kernels);
}

/* No value of the channel is larger in size than `largest`, which is 0 or within 10^±250 (10^±120 where S is
 * quadratic). For PT_FIXED_POINT, no item's Σ |x| is. */
void pt_channel_set_method(pt_channel *channel, pt_method method, pt_type work, double largest);

PT_END_C

/* cmocka, with assertions for reals and statuses. */
#pragma once

#include "core/base/error.h"

#include <math.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>

#include <cmocka.h>

/* Unlike cmocka's assert_float_equal, this fails on NaN. */
#define assert_near(got, want, tolerance)                                                                              \
    do {                                                                                                               \
        const double got_ = (got), want_ = (want), tolerance_ = (tolerance);                                           \
        if (!(fabs(got_ - want_) <= tolerance_))                                                                       \
            fail_msg("%s is %.17g, not %.17g within %g", #got, got_, want_, tolerance_);                               \
    } while (0)

/* `call` reports through a pt_error * named err, which this provides. */
#define assert_ok(call)                                                                                                \
    do {                                                                                                               \
        pt_error failure_ = {0}, *err = &failure_;                                                                     \
        if ((call) != PT_OK) {                                                                                         \
            fail_msg("%s", err->message);                                                                              \
            abort(); /* not reached; static analysis does not know that */                                             \
        }                                                                                                              \
    } while (0)

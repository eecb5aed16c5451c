/* The table LOOPS of feature_loops.h's functions in both precisions, in the vectors that it is compiled for. */
#include "kernels/cpu/feature_loops.h"

#include <string.h>
#include <tgmath.h>

#if defined(__AVX512F__)
#define VECTOR_BYTES 64
#define INTRINSIC(name) _mm512_##name
#elif defined(__AVX2__)
#define VECTOR_BYTES 32
#define INTRINSIC(name) _mm256_##name
#else
#define VECTOR_BYTES 16
#endif
#ifdef INTRINSIC
#include <immintrin.h>
#endif

enum { DOT_ROWS = 4 };

/* exp(−t) for t ≥ 0, to 2 units in the last place, and 0 where that would be subnormal. Unlike expf() it vectorises:
 * with n the whole number nearest −t / ln 2, it is 2^n times the Taylor series of exp(−t − n ln 2). */
PT_SHARED float decay_of_float(float t) {
    const int32_t in_range = -(int32_t)(t < 87); /* a mask, as GCC would turn a choice into a branch */
    union {
        float value;
        int32_t bits;
    } kept = {t}, power;
    kept.bits &= in_range;
    const float x = -kept.value;
    const int32_t n = (int32_t)(x * 1.44269504f - 0.5f);
    const float r = x - (float)n * 0.693359375f + (float)n * 2.12194440e-4f; /* ln 2, as a short part and the rest */
    const float series =
        1 +
        r * (1 + r * (1.f / 2 + r * (1.f / 6 + r * (1.f / 24 + r * (1.f / 120 + r * (1.f / 720 + r * (1.f / 5040)))))));
    power.bits = ((n + 127) << 23) & in_range;
    return series * power.value;
}

#define REAL float
#define NAMED(name) name##32
#define OF_REALS(name) INTRINSIC(name##_ps)
#define DECAY(t) decay_of_float(t)
#include "kernels/cpu/feature_loops.inc"

#define REAL double
#define NAMED(name) name##64
#define OF_REALS(name) INTRINSIC(name##_pd)
#define DECAY(t) exp(-(t))
#include "kernels/cpu/feature_loops.inc" /* NOLINT(readability-duplicate-include) */

const pt_feature_loops LOOPS[2] = {{prepare32, compute32, decay32, add32}, {prepare64, compute64, decay64, add64}};

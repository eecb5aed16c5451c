/* Seeded random numbers that are the same on every machine (Steele, Lea and Flood's SplitMix64). */
#pragma once

#include <stdint.h>

typedef struct {
    uint64_t state; /* start it as the seed */
} pt_random;

static inline uint64_t pt_random_bits(pt_random *random) {
    uint64_t z = random->state += 0x9e3779b97f4a7c15U;
    z = (z ^ (z >> 30)) * 0xbf58476d1ce4e5b9U;
    z = (z ^ (z >> 27)) * 0x94d049bb133111ebU;
    return z ^ (z >> 31);
}

/* Uniform on [0, 1). */
static inline double pt_random_unit(pt_random *random) { return (double)(pt_random_bits(random) >> 11) * 0x1p-53; }

/* Uniform on 0 … count − 1. */
static inline int64_t pt_random_below(pt_random *random, int64_t count) {
    return (int64_t)(pt_random_bits(random) % (uint64_t)count);
}

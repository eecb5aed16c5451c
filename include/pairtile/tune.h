/* Learning the weights of a kernel's channels. */
#ifndef PAIRTILE_TUNE_H
#define PAIRTILE_TUNE_H

#include "pairtile/problem.h"

#ifdef __cplusplus
extern "C" {
#endif

/* docs/svm.md explains these. */
typedef struct {
    size_t size;
    int64_t steps;  /* 100 */
    int64_t batch;  /* 256 */
    double rate;    /* 0.05 */
    double penalty; /* 0.2 */
    int64_t seed;
} pt_tune_options;

typedef struct {
    pt_array weight, score; /* one a channel */
    pt_array alignment;     /* one a step */
} pt_tuning;

/* Learns a kernel problem's weights from a label for each of its items, and gives the problem those weights. */
PT_API pt_status pt_tune(pt_problem *problem, const pt_array *labels, const pt_tune_options *options,
                         pt_tuning **tuning, pt_error *err);
PT_API void pt_tuning_free(pt_tuning *tuning);

#ifdef __cplusplus
}
#endif

#endif

/* The one owner of a budget of memory: the host's, or a GPU's.
 *
 * Whatever is large takes its bytes from the pool before it allocates them, and gives them back afterwards. The cache
 * of slabs lives on the rest, and shrinks to make room. */
#pragma once

#include "core/base/monitor.h"

typedef struct {
    const char *option; /* that sets the budget */
    double budget_bytes, taken_bytes;
    double grace_bytes; /* it may be overdrawn by this much without a word */
    bool warned;
} pt_pool;

static inline double pt_pool_left(const pt_pool *pool) {
    return pool->budget_bytes > pool->taken_bytes ? pool->budget_bytes - pool->taken_bytes : 0;
}

/* Warns, once, if `bytes` more would overdraw the pool. Work that could be done is never refused half way. */
void pt_pool_warn_if_short(pt_pool *pool, double bytes, const char *what, const pt_monitor *monitor);

/* Refuses work that is larger than the whole budget, unless it is small beside what a program takes to start. `fix`
 * says what else would help than a larger budget. */
pt_status pt_pool_check(const pt_pool *pool, double bytes, const char *what, const char *fix, pt_error *err);

/* Bytes on the host and on the device. On a CPU back end, both are host memory. */
typedef struct {
    double host_bytes, device_bytes;
} pt_need;

/* What a computation takes from the pools while it runs, its result included, and what the result then keeps. */
typedef struct {
    pt_need work;
    double result_bytes;
} pt_footprint;

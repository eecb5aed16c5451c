/* A thread that runs one function at a time while its owner does something else. */
#pragma once

#include "core/base/error.h"

typedef struct pt_worker pt_worker;

pt_status pt_worker_create(pt_worker **worker, pt_error *err);
void pt_worker_start(pt_worker *worker, void (*function)(void *), void *argument);
void pt_worker_wait(pt_worker *worker); /* once for each start */
void pt_worker_destroy(pt_worker *worker);

/* A task turns a job's inputs into a problem of the core's, and its matrices. */
#pragma once

#include "batch/run/running.h"

/* The steps of a task, in order. Each is collective, and returns the same status on every rank. */
typedef struct {
    /* Reads the inputs' shapes, which is all that a dry run needs, and creates the problem. */
    pt_status (*open)(pt_running *run, pt_error *err);
    /* Decodes the items, and adds what the result repeats from the inputs to `given`, the same on every rank. These
     * datasets are part of the job's fingerprint, so they hold no paths. */
    pt_status (*load)(pt_running *run, pt_space *space, pt_datasets *given, pt_error *err);
    /* Optional. Settles what the problem learns from its items, unless the datasets or the reused result hold it. */
    pt_status (*survey)(pt_running *run, pt_error *err);
    /* Prepares the problem's entries, and puts what that finds among the datasets. */
    pt_status (*prepare)(pt_running *run, pt_error *err);
    /* Not collective. Frees the inputs, after a failure too. */
    void (*close)(void *inputs);
} pt_task;

extern const pt_task pt_kernel_task, pt_rmsd_task;

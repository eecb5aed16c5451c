/* Arrays, and the session that holds a device. core.h has the rules that every call follows. */
#ifndef PAIRTILE_SESSION_H
#define PAIRTILE_SESSION_H

#include "pairtile/status.h"

#ifdef __cplusplus
extern "C" {
#endif

/* Asks for 0 where an option's default is something else. */
#define PT_ZERO (-1)

/* ---- Arrays ---- */

typedef enum { PT_UINT8, PT_INT32, PT_INT64, PT_UINT64, PT_FLOAT32, PT_FLOAT64, PT_STRING /* char * */ } pt_type;

typedef struct {
    pt_type type;
    int axes; /* up to 3; 0 for a scalar */
    int64_t shape[3];
    void *data;             /* NULL: no array */
    const int64_t *strides; /* in bytes, one an axis; NULL for row-major with no gaps, as in every result */
    bool on_gpu;            /* in the memory of the session's GPU, whose work on it is done; it must have no gaps */
} pt_array;

/* ---- Sessions ---- */

typedef struct pt_session pt_session;

typedef enum { PT_NOTE, PT_WARNING } pt_severity;

typedef struct {
    const char *label, *unit; /* "clusters", "items" */
    double done, total;
    double rate;        /* units a second */
    const char *detail; /* or "" */
    bool finished;
} pt_progress_report;

/* Each is optional, and is called only from the thread that called pairtile. */
typedef struct {
    void *user;
    void (*message)(void *user, pt_severity severity, const char *text);
    void (*progress)(void *user, const pt_progress_report *report); /* a few times a second, in long work */
    bool (*stop)(void *user);                                       /* true ends the call with PT_STOPPED */
} pt_callbacks;

typedef struct {
    size_t size;
    const char *backend;        /* "cuda", "cpu", "reference" or "auto", the default, which takes a GPU if it can */
    int device;                 /* the GPU's number */
    int threads;                /* by default, as many as the process has CPUs */
    size_t memory_bytes;        /* the budget for work in host memory; by default 60% of the machine's */
    size_t device_memory_bytes; /* the same on the GPU; by default 90% of what is free */
    pt_callbacks callbacks;
} pt_session_options;

PT_API pt_status pt_session_create(const pt_session_options *options, pt_session **session, pt_error *err);
PT_API void pt_session_destroy(pt_session *session);
PT_API const char *pt_session_backend(const pt_session *session);

#ifdef __cplusplus
}
#endif

#endif

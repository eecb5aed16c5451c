/* A thread that runs one function at a time. It persists, so that its OpenMP team does too. */
#include "core/base/worker.h"

#include "core/base/memory.h"

#include <errno.h>
#include <pthread.h>
#include <semaphore.h>
#include <stdlib.h>
#include <string.h>

struct pt_worker {
    pthread_t thread;
    sem_t started, finished;
    void (*function)(void *); /* NULL ends the thread */
    void *argument;
};

static void await(sem_t *semaphore) {
    while (sem_wait(semaphore) && errno == EINTR) continue;
}

static void *serve(void *self) {
    pt_worker *worker = self;
    for (await(&worker->started); worker->function; await(&worker->started)) {
        worker->function(worker->argument);
        sem_post(&worker->finished);
    }
    return NULL;
}

pt_status pt_worker_create(pt_worker **worker, pt_error *err) {
    pt_worker *created = pt_alloc(1, sizeof *created, err);
    if (!created) return PT_ENOMEM;
    sem_init(&created->started, 0, 0);
    sem_init(&created->finished, 0, 0);
    const int failure = pthread_create(&created->thread, NULL, serve, created);
    if (failure) {
        free(created);
        return pt_fail(err, PT_ENOMEM, "cannot start a thread: %s; check `ulimit -u`", strerror(failure));
    }
    *worker = created;
    return PT_OK;
}

void pt_worker_start(pt_worker *worker, void (*function)(void *), void *argument) {
    worker->function = function;
    worker->argument = argument;
    sem_post(&worker->started);
}

void pt_worker_wait(pt_worker *worker) { await(&worker->finished); }

void pt_worker_destroy(pt_worker *worker) {
    if (!worker) return;
    pt_worker_start(worker, NULL, NULL);
    pthread_join(worker->thread, NULL);
    free(worker);
}

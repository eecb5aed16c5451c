/* Calling OpenBLAS on one thread. */
#include "kernels/host/blas.h"

#include <pthread.h>

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static int callers, own_threads;

void pt_blas_enter(void) {
    pthread_mutex_lock(&lock);
    if (callers++ == 0) {
        own_threads = openblas_get_num_threads();
        openblas_set_num_threads(1);
    }
    pthread_mutex_unlock(&lock);
}

void pt_blas_leave(void) {
    pthread_mutex_lock(&lock);
    if (--callers == 0) openblas_set_num_threads(own_threads);
    pthread_mutex_unlock(&lock);
}

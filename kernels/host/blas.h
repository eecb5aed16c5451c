/* Calling OpenBLAS. Its results change with its thread count, which belongs to the whole process. */
#pragma once

#include <cblas.h>

/* Between these two it works on one thread. The last caller to leave puts the process's own setting back. */
void pt_blas_enter(void);
void pt_blas_leave(void);

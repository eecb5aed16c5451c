/* Lets one header serve both C and CUDA. */
#pragma once

#ifdef __cplusplus
#define PT_BEGIN_C extern "C" {
#define PT_END_C }
#else
#define PT_BEGIN_C
#define PT_END_C
#endif

/* Arithmetic that the CPU and the GPU share. */
#ifdef __CUDACC__
#define PT_SHARED static __host__ __device__ __forceinline__
#else
#define PT_SHARED static inline __attribute__((always_inline))
#endif

/* Unrolls the short loop that follows, so that the arrays it indexes can stay in registers. */
#if defined(__CUDA_ARCH__)
#define PT_UNROLL _Pragma("unroll")
#elif defined(__CUDACC__)
#define PT_UNROLL
#else
#define PT_UNROLL _Pragma("GCC unroll 16")
#endif

# Arithmetic on memory: nothing here knows of MPI, HDF5 or JSON.
add_compile_definitions(PAIRTILE_NO_MPI)
file(GLOB_RECURSE kernel_sources CONFIGURE_DEPENDS *.c)
pairtile_layer(kernels "${kernel_sources}" pt_base pt_blas ${CMAKE_DL_LIBS})

# The CPU's inner loops may fuse a multiplication with an addition. The reference loops may not, and so give the same
# bits on every machine. A file named for an instruction set is compiled for it, and is called only where it runs.
file(GLOB reference_sources CONFIGURE_DEPENDS reference/*.c)
set_property(SOURCE ${reference_sources} APPEND PROPERTY COMPILE_OPTIONS -ffp-contract=off)
file(GLOB cpu_sources CONFIGURE_DEPENDS cpu/*.c)
file(GLOB avx2_sources CONFIGURE_DEPENDS cpu/*_avx2.c)
file(GLOB avx512_sources CONFIGURE_DEPENDS cpu/*_avx512.c)
set_property(SOURCE ${cpu_sources} APPEND PROPERTY COMPILE_OPTIONS -ffp-contract=fast)
if(CMAKE_C_COMPILER_ID STREQUAL GNU AND CMAKE_C_COMPILER_VERSION VERSION_LESS 12) # misreads a store to a vector's lane
  set_property(SOURCE cpu/feature_loops_portable.c APPEND PROPERTY COMPILE_OPTIONS -Wno-maybe-uninitialized)
endif()
if(CMAKE_SYSTEM_PROCESSOR STREQUAL x86_64)
  set_property(SOURCE ${avx2_sources} APPEND PROPERTY COMPILE_OPTIONS -mavx2 -mfma)
  set_property(SOURCE ${avx512_sources} APPEND PROPERTY COMPILE_OPTIONS
               -mavx512f -mavx512dq -mavx512vl -mfma -mprefer-vector-width=512)
endif()

# A module, so that only a run that uses it pays for cuBLAS, and the program starts on nodes without CUDA.
if(PAIRTILE_CUDA)
  file(GLOB cuda_sources CONFIGURE_DEPENDS cuda/*.cu)
  set_property(SOURCE cuda/rmsd.cu cuda/rmsd_fast.cu cuda/rmsd_groups.cu
               APPEND PROPERTY COMPILE_OPTIONS --fmad=false) # see pt_fused()
  add_library(pairtile_cuda MODULE ${cuda_sources})
  target_link_libraries(pairtile_cuda PRIVATE pt_kernels pt_warnings CUDA::cublas CUDA::cublasLt)
  target_compile_options(pairtile_cuda PRIVATE --extended-lambda -Xcompiler=-Wno-missing-field-initializers)
  target_link_options(pairtile_cuda PRIVATE LINKER:--no-undefined LINKER:--as-needed)
  set_target_properties(pairtile_cuda PROPERTIES CUDA_STANDARD 17 CUDA_VISIBILITY_PRESET hidden
                        LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
endif()

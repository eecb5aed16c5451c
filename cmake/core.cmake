# The core: the arithmetic, and all that works on arrays. It needs OpenMP and OpenBLAS, and CUDA if there is any.
find_package(Threads REQUIRED)
find_package(Iconv REQUIRED) # the C library has it, but a conda or Spack prefix may put another first
find_package(OpenMP REQUIRED COMPONENTS C)
add_library(pt_blas INTERFACE)
if(SKBUILD)
  include(cmake/wheel_blas.cmake)
else()
  find_package(PkgConfig REQUIRED)
  pkg_check_modules(openblas REQUIRED IMPORTED_TARGET openblas)
  target_link_libraries(pt_blas INTERFACE PkgConfig::openblas)
endif()

if(PAIRTILE_CUDA)
  include(CheckLanguage)
  check_language(CUDA)
  find_program(nvcc nvcc PATHS ENV PATH NO_DEFAULT_PATH NO_CACHE)
  if(CMAKE_CUDA_COMPILER)
    if(NOT DEFINED CMAKE_CUDA_ARCHITECTURES)
      set(CMAKE_CUDA_ARCHITECTURES 80-real 90)
      set(default_architectures ON)
    endif()
    enable_language(CXX CUDA)
    find_package(CUDAToolkit REQUIRED)
    if(default_architectures AND CUDAToolkit_VERSION VERSION_GREATER_EQUAL 12.8)
      list(APPEND CMAKE_CUDA_ARCHITECTURES 100-real)
    endif()
  elseif(nvcc)
    unset(CMAKE_CUDA_COMPILER CACHE) # so that the next try checks again
    message(FATAL_ERROR "${nvcc} cannot compile a program, most likely because the C++ compiler is too new for it. "
                        "Set CUDAHOSTCXX to one that it supports, or build with -DPAIRTILE_CUDA=OFF.")
  else()
    message(STATUS "No nvcc: building without the CUDA back end")
    set(PAIRTILE_CUDA OFF)
  endif()
endif()

file(GLOB base_sources CONFIGURE_DEPENDS src/core/base/*.c)
pairtile_layer(base "${base_sources}" m Threads::Threads ${Iconv_LIBRARIES} OpenMP::OpenMP_C)
add_subdirectory(kernels)

file(GLOB_RECURSE core_sources CONFIGURE_DEPENDS src/core/*.c)
list(REMOVE_ITEM core_sources ${base_sources} ${PROJECT_SOURCE_DIR}/src/core/team/mpi.c)
pairtile_layer(core "${core_sources}" pt_kernels)
add_custom_target(revision BYPRODUCTS generated/pairtile_build.h
  COMMAND ${CMAKE_COMMAND} -DSOURCE=${PROJECT_SOURCE_DIR} -DVERSION=${PROJECT_VERSION}
          -DHEADER=${PROJECT_BINARY_DIR}/generated/pairtile_build.h -P ${PROJECT_SOURCE_DIR}/cmake/revision.cmake)
add_dependencies(pt_core revision)
target_include_directories(pt_core PRIVATE ${PROJECT_BINARY_DIR}/generated)

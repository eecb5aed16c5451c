cmake_minimum_required(VERSION 3.22)
project(pairtile VERSION 1.0.0 LANGUAGES C CXX
        DESCRIPTION "Pairwise kernel and RMSD matrices on GPUs and MPI ranks")

option(PAIRTILE_CUDA "Build the CUDA back end if nvcc is found" ON)
option(PAIRTILE_TESTS "Build the tests and the benchmarks" ON)
option(PAIRTILE_WERROR "Treat compiler warnings in the source as errors" OFF)
option(PAIRTILE_SANITIZE "Build with AddressSanitizer and UBSan" OFF)
option(PAIRTILE_FUZZ "Build the libFuzzer targets, with clang; see tests/fuzz/run.sh" OFF)

include(GNUInstallDirs)
include(cmake/compiler.cmake)
include(cmake/dependencies.cmake)

# One static library a folder. Each names what it may use, so the folders depend on each other in one direction.
pairtile_layer(base src/core/base m Threads::Threads)
add_subdirectory(kernels)
pairtile_layer(job src/batch/job pt_base PkgConfig::cjson PkgConfig::xxhash)
pairtile_layer(team src/core/team pt_base MPI::MPI_C)
pairtile_layer(engine src/core/engine pt_team pt_kernels)
pairtile_layer(items src/batch/readers pt_engine pt_job pt_hdf5 chemfiles ZLIB::ZLIB ${CSV_LIBRARY}
               FastFloat::fast_float PkgConfig::utf8proc)
pairtile_layer(store src/batch/store pt_engine pt_hdf5 PkgConfig::xxhash)
pairtile_layer(tasks src/core/measures pt_items pt_store)
pairtile_layer(analysis src/core/analysis pt_tasks)
pairtile_layer(run src/batch/run pt_analysis)
add_custom_target(revision BYPRODUCTS generated/pairtile_build.h
  COMMAND ${CMAKE_COMMAND} -DSOURCE=${PROJECT_SOURCE_DIR} -DVERSION=${PROJECT_VERSION}
          -DHEADER=${PROJECT_BINARY_DIR}/generated/pairtile_build.h -P ${PROJECT_SOURCE_DIR}/cmake/revision.cmake)
add_dependencies(pt_run revision)
target_include_directories(pt_run PRIVATE ${PROJECT_BINARY_DIR}/generated)
target_compile_definitions(pt_base PRIVATE PAIRTILE_NO_MPI)
set_property(TARGET pt_job APPEND PROPERTY COMPILE_DEFINITIONS PAIRTILE_NO_MPI)

file(GLOB_RECURSE cli_sources CONFIGURE_DEPENDS src/batch/cli/*.c src/batch/cli/*.cpp)
add_executable(pairtile ${cli_sources})
target_link_libraries(pairtile PRIVATE pt_run pt_warnings PkgConfig::cairo)
set(backends "cpu, reference")
if(PAIRTILE_CUDA)
  string(PREPEND backends "cuda (CUDA ${CUDAToolkit_VERSION_MAJOR}.${CUDAToolkit_VERSION_MINOR}), ")
endif()
set_property(SOURCE src/batch/cli/help.c PROPERTY COMPILE_DEFINITIONS PT_BUILT_BACKENDS="${backends}")

include(cmake/install.cmake)
add_subdirectory(examples)

if(PAIRTILE_SANITIZE)
  target_sources(pt_run INTERFACE tests/leak_check.c)
  target_sources(run_jobs PRIVATE tests/leak_check.c)
endif()

if(PAIRTILE_TESTS)
  enable_testing()
  add_subdirectory(tests)
  add_subdirectory(bench)
endif()
if(PAIRTILE_FUZZ)
  add_subdirectory(tests/fuzz)
endif()

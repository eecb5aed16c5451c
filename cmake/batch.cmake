# The batch program, and its libraries, all from the system. scripts/setup.sh installs them on Debian and Ubuntu.
enable_language(CXX)
find_package(MPI REQUIRED COMPONENTS C)
find_package(ZLIB REQUIRED)
find_package(chemfiles 0.10 REQUIRED)
find_package(FastFloat REQUIRED)
find_library(CSV_LIBRARY csv REQUIRED)
find_package(Python3 COMPONENTS Interpreter) # only the end-to-end tests use it

pkg_check_modules(cjson REQUIRED IMPORTED_TARGET libcjson)
pkg_check_modules(xxhash REQUIRED IMPORTED_TARGET libxxhash)
pkg_check_modules(utf8proc REQUIRED IMPORTED_TARGET libutf8proc)
pkg_check_modules(cairo REQUIRED IMPORTED_TARGET cairo fontconfig)

set(HDF5_PREFER_PARALLEL ON)
find_package(HDF5 1.10.7 REQUIRED COMPONENTS C)
# CMake's own HDF5_IS_PARALLEL is false for HDF5 2.
include(CheckSymbolExists)
set(CMAKE_REQUIRED_INCLUDES ${HDF5_INCLUDE_DIRS})
check_symbol_exists(H5_HAVE_PARALLEL H5pubconf.h hdf5_has_mpi)
if(NOT hdf5_has_mpi)
  unset(hdf5_has_mpi CACHE)
  message(FATAL_ERROR "This HDF5 has no MPI support. Install libhdf5-openmpi-dev, or set HDF5_ROOT to a parallel one.")
endif()
add_library(pt_hdf5 INTERFACE)
target_link_libraries(pt_hdf5 INTERFACE HDF5::HDF5 MPI::MPI_C)

file(GLOB_RECURSE batch_sources CONFIGURE_DEPENDS src/batch/*.c src/batch/*.cpp)
list(FILTER batch_sources EXCLUDE REGEX /src/batch/cli/)
pairtile_layer(batch "${batch_sources};src/core/team/mpi.c" pt_core pt_hdf5 chemfiles ZLIB::ZLIB ${CSV_LIBRARY}
               FastFloat::fast_float PkgConfig::cjson PkgConfig::utf8proc PkgConfig::xxhash)
target_compile_definitions(pt_batch PUBLIC OMPI_SKIP_MPICXX MPICH_SKIP_MPICXX)
if(PAIRTILE_SANITIZE)
  target_sources(pt_batch INTERFACE tests/leak_check.c)
endif()

file(GLOB_RECURSE cli_sources CONFIGURE_DEPENDS src/batch/cli/*.c src/batch/cli/*.cpp)
add_executable(pairtile ${cli_sources})
target_link_libraries(pairtile PRIVATE pt_batch pt_warnings PkgConfig::cairo)
set(backends "cpu, reference")
if(PAIRTILE_CUDA)
  string(PREPEND backends "cuda (CUDA ${CUDAToolkit_VERSION_MAJOR}.${CUDAToolkit_VERSION_MINOR}), ")
endif()
set_property(SOURCE src/batch/cli/help.c PROPERTY COMPILE_DEFINITIONS PT_BUILT_BACKENDS="${backends}")

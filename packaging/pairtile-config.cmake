# find_package(pairtile) gives the target pairtile::pairtile. It brings MPI along if the C or the C++ one is found, and
# otherwise declares only the functions that need none.
if(NOT TARGET pairtile::pairtile)
  include(${CMAKE_CURRENT_LIST_DIR}/pairtile-targets.cmake)
  find_package(MPI QUIET)
  if(TARGET MPI::MPI_CXX)
    target_link_libraries(pairtile::pairtile INTERFACE MPI::MPI_CXX)
  elseif(TARGET MPI::MPI_C)
    target_link_libraries(pairtile::pairtile INTERFACE MPI::MPI_C)
  else()
    target_compile_definitions(pairtile::pairtile INTERFACE PAIRTILE_NO_MPI)
  endif()
endif()

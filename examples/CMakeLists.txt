# The examples see what any other program would: the public headers and a shared library.
set_property(DIRECTORY PROPERTY INCLUDE_DIRECTORIES ${PROJECT_SOURCE_DIR}/include)

add_executable(nearest_rows nearest_rows.c)
target_link_libraries(nearest_rows PRIVATE libpairtile_core pt_warnings)
if(NOT PAIRTILE_BATCH)
  return()
endif()

add_executable(variable_host variable_host.c)
target_link_libraries(variable_host PRIVATE libpairtile pt_warnings)

add_executable(run_jobs run_jobs.c)
target_link_libraries(run_jobs PRIVATE libpairtile pt_warnings MPI::MPI_C)
if(PAIRTILE_SANITIZE)
  target_sources(run_jobs PRIVATE ../tests/leak_check.c)
endif()

if(PAIRTILE_CUDA)
  add_executable(variable_graph variable_graph.cu)
  target_link_libraries(variable_graph PRIVATE libpairtile pt_warnings)
endif()

# Each bench_*.c times one piece of arithmetic alone. The Python scripts here run them beside the peers.
file(GLOB bench_sources CONFIGURE_DEPENDS bench_*.c)
foreach(source ${bench_sources})
  get_filename_component(name ${source} NAME_WE)
  add_executable(${name} ${source})
  target_link_libraries(${name} PRIVATE pt_batch pt_warnings)
endforeach()

if(PAIRTILE_CUDA)
  add_executable(bench_variable cuda/bench_variable.c)
  target_link_libraries(bench_variable PRIVATE pt_batch pt_warnings CUDA::cudart_static)
endif()

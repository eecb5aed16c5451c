# Each fuzz_*.c is a libFuzzer target, which run.sh builds and runs. Coverage is taken in the layer that parses.
target_compile_options(pt_batch PRIVATE -fsanitize=fuzzer-no-link)

file(GLOB fuzz_sources CONFIGURE_DEPENDS fuzz_*.c)
foreach(source ${fuzz_sources})
  get_filename_component(name ${source} NAME_WE)
  add_executable(${name} ${source})
  target_link_libraries(${name} PRIVATE pt_batch)
  target_link_options(${name} PRIVATE -fsanitize=fuzzer)
endforeach()

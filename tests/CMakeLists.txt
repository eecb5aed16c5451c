# Each unit/test_*.c is a cmocka program. Those that use unit/backends.h run once on each back end.
pkg_check_modules(cmocka REQUIRED IMPORTED_TARGET cmocka)

file(GLOB unit_sources CONFIGURE_DEPENDS unit/test_*.c)
foreach(source ${unit_sources})
  get_filename_component(name ${source} NAME_WE)
  add_executable(${name} ${source})
  target_link_libraries(${name} PRIVATE pt_batch PkgConfig::cmocka)
  file(STRINGS ${source} uses_backends REGEX "backends\\.h")
  if(uses_backends)
    foreach(backend reference cpu cuda)
      add_test(NAME ${name}.${backend} COMMAND ${name} ${backend})
      set_tests_properties(${name}.${backend} PROPERTIES SKIP_RETURN_CODE 77 LABELS unit)
    endforeach()
    foreach(isa portable avx2)
      add_test(NAME ${name}.cpu.${isa} COMMAND ${name} cpu)
      set_tests_properties(${name}.cpu.${isa} PROPERTIES ENVIRONMENT PAIRTILE_ISA=${isa} SKIP_RETURN_CODE 77
                           LABELS unit)
    endforeach()
  else()
    add_test(NAME ${name} COMMAND ${name})
    set_tests_properties(${name} PROPERTIES LABELS unit)
  endif()
endforeach()
set_tests_properties(test_store PROPERTIES ENVIRONMENT
                     LSAN_OPTIONS=suppressions=${CMAKE_CURRENT_SOURCE_DIR}/unit/test_store.supp)

# This one calls CUDA itself, as a simulation would.
if(PAIRTILE_CUDA)
  add_executable(test_variable_graph cuda/test_variable_graph.c)
  target_link_libraries(test_variable_graph PRIVATE pt_batch PkgConfig::cmocka CUDA::cudart_static)
  add_test(NAME test_variable_graph.cuda COMMAND test_variable_graph)
  set_tests_properties(test_variable_graph.cuda PROPERTIES SKIP_RETURN_CODE 77 LABELS unit)
endif()

# Each e2e/test_*.py runs the program as its users do.
file(GLOB e2e_sources CONFIGURE_DEPENDS e2e/test_*.py)
foreach(source ${e2e_sources})
  get_filename_component(name ${source} NAME_WE)
  add_test(NAME e2e.${name} COMMAND ${Python3_EXECUTABLE} -m pytest -q ${source} WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
  set_tests_properties(e2e.${name} PROPERTIES ENVIRONMENT PAIRTILE=${PROJECT_BINARY_DIR}/pairtile LABELS e2e)
endforeach()

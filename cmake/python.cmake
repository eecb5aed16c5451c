# The Python package's compiled parts: the core as one shared library, and the public headers as cffi reads them.
pairtile_shared_library(pairtile_core pt_core ${core_headers})
target_link_options(libpairtile_core PRIVATE LINKER:--no-undefined)
set_target_properties(libpairtile_core PROPERTIES INSTALL_RPATH $ORIGIN) # where the CUDA module lies
install(TARGETS libpairtile_core DESTINATION pairtile)
if(PAIRTILE_CUDA)
  set_target_properties(pairtile_cuda PROPERTIES INSTALL_RPATH ${CUDAToolkit_LIBRARY_DIR})
  install(TARGETS pairtile_cuda DESTINATION pairtile)
endif()

set(declarations ${PROJECT_BINARY_DIR}/_declarations.py)
list(TRANSFORM core_headers PREPEND include/ OUTPUT_VARIABLE header_paths)
add_custom_command(OUTPUT ${declarations} DEPENDS python/declare.py ${header_paths}
  COMMAND Python::Interpreter ${PROJECT_SOURCE_DIR}/python/declare.py ${declarations})
add_custom_target(declarations ALL DEPENDS ${declarations})
install(FILES ${declarations} DESTINATION pairtile)

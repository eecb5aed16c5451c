# The core's shared library, and what other projects' builds need to find it.
include(CMakePackageConfigHelpers)
set(packaging ${PROJECT_SOURCE_DIR}/packaging)
set(staged ${PROJECT_BINARY_DIR}/packaging)

# Makes libNAME, which takes from a layer what the public headers' functions need, and exports those functions alone.
function(pairtile_shared_library name layer)
  set(functions)
  foreach(header ${ARGN})
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS include/${header})
    file(READ include/${header} declarations)
    string(REGEX MATCHALL "\nPT_API [^(]+" declared "${declarations}")
    list(APPEND functions ${declared})
  endforeach()
  list(TRANSFORM functions REPLACE ".*[ *]" "")
  list(TRANSFORM functions PREPEND LINKER:--undefined= OUTPUT_VARIABLE wanted)
  file(CONFIGURE OUTPUT ${staged}/${name}.map CONTENT "{ global: ${functions}; local: *; };\n")

  add_library(lib${name} SHARED $<TARGET_OBJECTS:${layer}>)
  target_link_libraries(lib${name} PRIVATE ${layer})
  target_link_options(lib${name} PRIVATE ${wanted} LINKER:--version-script=${staged}/${name}.map LINKER:--as-needed)
  target_include_directories(lib${name} INTERFACE $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
  # Run paths lead to the CUDA module, wherever the prefix is moved, and to the libraries that the build used.
  set_target_properties(lib${name} PROPERTIES OUTPUT_NAME ${name} EXPORT_NAME ${name} LINK_DEPENDS ${staged}/${name}.map
                        VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR} LINKER_LANGUAGE C
                        INSTALL_RPATH_USE_LINK_PATH ON)
  set_property(TARGET lib${name} APPEND PROPERTY INSTALL_RPATH $ORIGIN)
  install(TARGETS lib${name} EXPORT pairtile)

  file(RELATIVE_PATH lib_to_include ${CMAKE_INSTALL_FULL_LIBDIR} ${CMAKE_INSTALL_FULL_INCLUDEDIR})
  configure_file(${packaging}/pairtile.pc.in ${staged}/${name}.pc @ONLY)
  install(FILES ${staged}/${name}.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
endfunction()

file(GLOB core_headers CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR}/include include/pairtile/*.h)
pairtile_shared_library(pairtile_core pt_core ${core_headers})
install(DIRECTORY include/pairtile TYPE INCLUDE)
if(PAIRTILE_CUDA)
  set_target_properties(pairtile_cuda PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)
  install(TARGETS pairtile_cuda DESTINATION ${CMAKE_INSTALL_LIBDIR})
endif()

set(cmake_dir ${CMAKE_INSTALL_LIBDIR}/cmake/pairtile)
write_basic_package_version_file(${staged}/pairtile-config-version.cmake COMPATIBILITY SameMajorVersion)
install(EXPORT pairtile NAMESPACE pairtile:: FILE pairtile-targets.cmake DESTINATION ${cmake_dir})
install(FILES ${packaging}/pairtile-config.cmake ${staged}/pairtile-config-version.cmake DESTINATION ${cmake_dir})

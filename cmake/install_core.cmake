# The core's shared library, and what other projects' builds need to find it.
include(CMakePackageConfigHelpers)
set(packaging ${PROJECT_SOURCE_DIR}/packaging)

# Makes libNAME as pairtile_shared_library() does, and installs it for CMake and pkg-config.
function(pairtile_installed_library name)
  pairtile_shared_library(${name} ${ARGN})
  target_include_directories(lib${name} INTERFACE $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
  # Run paths lead to the CUDA module, wherever the prefix is moved, and to the libraries that the build used.
  set_target_properties(lib${name} PROPERTIES EXPORT_NAME ${name} INSTALL_RPATH_USE_LINK_PATH ON
                        VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR})
  set_property(TARGET lib${name} APPEND PROPERTY INSTALL_RPATH $ORIGIN)
  install(TARGETS lib${name} EXPORT pairtile)

  file(RELATIVE_PATH lib_to_include ${CMAKE_INSTALL_FULL_LIBDIR} ${CMAKE_INSTALL_FULL_INCLUDEDIR})
  configure_file(${packaging}/pairtile.pc.in ${staged}/${name}.pc @ONLY)
  install(FILES ${staged}/${name}.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
endfunction()

pairtile_installed_library(pairtile_core pt_core ${core_headers})
install(DIRECTORY include/pairtile TYPE INCLUDE)
if(PAIRTILE_CUDA)
  set_target_properties(pairtile_cuda PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)
  install(TARGETS pairtile_cuda DESTINATION ${CMAKE_INSTALL_LIBDIR})
endif()

set(cmake_dir ${CMAKE_INSTALL_LIBDIR}/cmake/pairtile)
write_basic_package_version_file(${staged}/pairtile-config-version.cmake COMPATIBILITY SameMajorVersion)
install(EXPORT pairtile NAMESPACE pairtile:: FILE pairtile-targets.cmake DESTINATION ${cmake_dir})
install(FILES ${packaging}/pairtile-config.cmake ${staged}/pairtile-config-version.cmake DESTINATION ${cmake_dir})

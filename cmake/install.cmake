# The shared library, what `cmake --install` installs, and the Debian package that CPack makes of it.
include(CMakePackageConfigHelpers)
set(packaging ${PROJECT_SOURCE_DIR}/packaging)
set(staged ${PROJECT_BINARY_DIR}/packaging)
set(data_dir ${CMAKE_INSTALL_DATADIR}/pairtile)

# The library takes what the header's functions need from the layers, and exports those functions alone.
set(header ${PROJECT_SOURCE_DIR}/include/pairtile.h)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${header})
file(READ ${header} declarations)
string(REGEX MATCHALL "\nPT_API [^(]+" functions "${declarations}")
list(TRANSFORM functions REPLACE ".*[ *]" "")
list(TRANSFORM functions PREPEND LINKER:--undefined= OUTPUT_VARIABLE wanted)
file(CONFIGURE OUTPUT ${staged}/exports.map CONTENT "{ global: ${functions}; local: *; };\n")

add_library(libpairtile SHARED $<TARGET_OBJECTS:pt_run>)
target_link_libraries(libpairtile PRIVATE pt_run)
target_link_options(libpairtile PRIVATE ${wanted} LINKER:--version-script=${staged}/exports.map LINKER:--as-needed)
target_include_directories(libpairtile INTERFACE $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
set_target_properties(libpairtile PROPERTIES OUTPUT_NAME pairtile EXPORT_NAME pairtile LINK_DEPENDS ${staged}/exports.map
                      VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR} LINKER_LANGUAGE CXX)

# Run paths lead to the CUDA module, wherever the prefix is moved, and to the MPI and HDF5 that the build used.
file(RELATIVE_PATH bin_to_lib ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR})
set_property(TARGET pairtile APPEND PROPERTY INSTALL_RPATH $ORIGIN/${bin_to_lib})
set_property(TARGET libpairtile APPEND PROPERTY INSTALL_RPATH $ORIGIN)
set_target_properties(pairtile libpairtile PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)
install(TARGETS pairtile)
install(TARGETS libpairtile EXPORT pairtile)
install(FILES ${header} TYPE INCLUDE)
if(PAIRTILE_CUDA)
  set_target_properties(pairtile_cuda PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)
  install(TARGETS pairtile_cuda DESTINATION ${CMAKE_INSTALL_LIBDIR})
endif()

# For other projects' builds.
set(cmake_dir ${CMAKE_INSTALL_LIBDIR}/cmake/pairtile)
write_basic_package_version_file(${staged}/pairtile-config-version.cmake COMPATIBILITY SameMajorVersion)
install(EXPORT pairtile NAMESPACE pairtile:: FILE pairtile-targets.cmake DESTINATION ${cmake_dir})
install(FILES ${packaging}/pairtile-config.cmake ${staged}/pairtile-config-version.cmake DESTINATION ${cmake_dir})
file(RELATIVE_PATH lib_to_include ${CMAKE_INSTALL_FULL_LIBDIR} ${CMAKE_INSTALL_FULL_INCLUDEDIR})
configure_file(${packaging}/pairtile.pc.in ${staged}/pairtile.pc @ONLY)
install(FILES ${staged}/pairtile.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)

# The program describes itself.
add_custom_command(OUTPUT ${staged}/pairtile.1 ${staged}/job.schema.json DEPENDS pairtile ${packaging}/make_man_page.sh
  COMMAND ${packaging}/make_man_page.sh $<TARGET_FILE:pairtile> > ${staged}/pairtile.1
  COMMAND pairtile schema > ${staged}/job.schema.json)
add_custom_target(descriptions ALL DEPENDS ${staged}/pairtile.1 ${staged}/job.schema.json)
install(FILES ${staged}/pairtile.1 DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
install(FILES ${staged}/job.schema.json DESTINATION ${data_dir})
install(FILES ${packaging}/completion.bash RENAME pairtile
        DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions)

# The example jobs come with the scripts that make their inputs and use their results.
install(DIRECTORY configs slurm DESTINATION ${data_dir} USE_SOURCE_PERMISSIONS)
install(DIRECTORY scripts DESTINATION ${data_dir} USE_SOURCE_PERMISSIONS
        FILES_MATCHING PATTERN *.py PATTERN requirements.txt PATTERN __pycache__ EXCLUDE)
install(DIRECTORY docs/ TYPE DOC)
install(FILES LICENSE TYPE DOC)

# Sites copy a module file elsewhere, so it names its prefix, which is known only when installing.
install(CODE "
  set(PROJECT_VERSION ${PROJECT_VERSION})
  set(library_dir ${CMAKE_INSTALL_LIBDIR})
  get_filename_component(prefix \"\${CMAKE_INSTALL_PREFIX}\" ABSOLUTE)
  configure_file(\"${packaging}/modulefile.in\" \"${staged}/modulefile\" @ONLY)")
install(FILES ${staged}/modulefile RENAME ${PROJECT_VERSION} DESTINATION ${data_dir}/modulefiles/pairtile)

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_CONTACT "The pairtile developers" CACHE STRING "The maintainer that the Debian package names")
set(CPACK_PACKAGE_DESCRIPTION "Computes multi-channel kernel matrices for SVMs and all-pairs RMSD of trajectories,
with their neighbours, clusters and maps, into one HDF5 file.")
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION science)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS ON) # which also has dpkg run ldconfig
# Open MPI starts a helper from openmpi-bin even for one rank, and `plot` needs a font.
set(CPACK_DEBIAN_PACKAGE_DEPENDS "openmpi-bin, fonts-dejavu-core" CACHE STRING "What the package needs but libraries")
set(CPACK_DEBIAN_PACKAGE_SUGGESTS libopenmpi-dev)
include(CPack)

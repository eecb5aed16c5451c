# The whole shared library, the program and all that comes with it, and the Debian package that CPack makes of them.
set(data_dir ${CMAKE_INSTALL_DATADIR}/pairtile)

pairtile_installed_library(pairtile pt_batch ${core_headers} pairtile.h)
set_target_properties(libpairtile PROPERTIES LINKER_LANGUAGE CXX)
install(FILES include/pairtile.h TYPE INCLUDE)

file(RELATIVE_PATH bin_to_lib ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR})
set_property(TARGET pairtile APPEND PROPERTY INSTALL_RPATH $ORIGIN/${bin_to_lib})
set_target_properties(pairtile PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)
install(TARGETS pairtile)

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
        FILES_MATCHING PATTERN *.py PATTERN requirements.txt PATTERN __pycache__ EXCLUDE
        PATTERN check_includes.py EXCLUDE)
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

# Run at every build, with SOURCE, VERSION and HEADER set. The header is touched only when its text changes.
set(revision "")
if(EXISTS ${SOURCE}/.git)
  execute_process(COMMAND git describe --always --dirty --abbrev=12 --exclude=* WORKING_DIRECTORY ${SOURCE}
                  OUTPUT_VARIABLE revision OUTPUT_STRIP_TRAILING_WHITESPACE ERROR_QUIET)
endif()
if(revision STREQUAL "")
  set(revision unknown)
endif()
file(CONFIGURE OUTPUT ${HEADER} CONTENT
     "#define PT_BUILD_VERSION \"${VERSION}\"\n#define PT_BUILD_REVISION \"${revision}\"\n")

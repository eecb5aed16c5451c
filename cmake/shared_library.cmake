# Shared libraries that export the public headers' functions.
set(staged ${PROJECT_BINARY_DIR}/packaging)
file(GLOB core_headers CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR}/include include/pairtile/*.h)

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
  set_target_properties(lib${name} PROPERTIES OUTPUT_NAME ${name} LINK_DEPENDS ${staged}/${name}.map LINKER_LANGUAGE C)
endfunction()

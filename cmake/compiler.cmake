# Language standards, warnings and sanitizers.
if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()
set(CMAKE_C_STANDARD 11)
set(CMAKE_C_EXTENSIONS OFF)
set(CMAKE_CXX_STANDARD 17)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_C_VISIBILITY_PRESET hidden)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_BUILD_RPATH $ORIGIN $ORIGIN/..) # where the CUDA module lies

add_compile_definitions(_GNU_SOURCE)
include_directories(${PROJECT_SOURCE_DIR} ${PROJECT_SOURCE_DIR}/src ${PROJECT_SOURCE_DIR}/include)

# These two let loops with roots and comparisons vectorise. Unlike -ffast-math, they change no result.
add_compile_options("$<$<COMPILE_LANGUAGE:C>:-fno-math-errno;-fno-trapping-math>")

add_library(pt_warnings INTERFACE)
target_compile_options(pt_warnings INTERFACE
  "$<$<COMPILE_LANGUAGE:C>:-Wall;-Wextra;-Wshadow;-Wstrict-prototypes;-Wmissing-prototypes;-Wvla>"
  "$<$<COMPILE_LANGUAGE:CXX>:-Wall;-Wextra;-Wshadow>"
  "$<$<COMPILE_LANGUAGE:CUDA>:-Xcompiler=-Wall,-Wextra>")
# `omp simd` only permits vectors, but clang warns of each such loop that it leaves as it is.
target_compile_options(pt_warnings INTERFACE $<$<COMPILE_LANG_AND_ID:C,Clang>:-Wno-pass-failed>)
if(PAIRTILE_WERROR)
  target_compile_options(pt_warnings INTERFACE
    "$<$<COMPILE_LANGUAGE:C,CXX>:-Werror>" "$<$<COMPILE_LANGUAGE:CUDA>:-Werror=all-warnings>")
endif()

if(PAIRTILE_SANITIZE)
  add_compile_options(-fsanitize=address,undefined -fno-sanitize-recover=all -fno-omit-frame-pointer -g)
  add_link_options(-fsanitize=address,undefined)
  set(PAIRTILE_CUDA OFF)
endif()

# Makes the static library pt_NAME. The other arguments are what it may use.
function(pairtile_layer name sources)
  add_library(pt_${name} STATIC ${sources})
  target_link_libraries(pt_${name} PUBLIC ${ARGN} PRIVATE pt_warnings)
endfunction()

# The Python package's OpenBLAS, from the scipy-openblas32 wheel. NumPy has another, whose threads are thus left alone.
find_package(Python REQUIRED COMPONENTS Interpreter)
execute_process(COMMAND ${Python_EXECUTABLE} -c "import scipy_openblas32 as blas; print(blas.__path__[0])"
                OUTPUT_VARIABLE blas_dir OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)

# Its functions' names have a prefix, which a cblas.h of our own adds.
set(renames "")
file(READ ${blas_dir}/include/cblas.h blas_header)
string(REGEX MATCHALL "scipy_(cblas|openblas)_[a-z0-9_]+" blas_functions "${blas_header}")
foreach(function ${blas_functions} scipy_dsyevr_)
  string(REPLACE scipy_ "" plain ${function})
  string(APPEND renames "#define ${plain} ${function}\n")
endforeach()
file(CONFIGURE OUTPUT blas/cblas.h CONTENT "#include_next <cblas.h>\n${renames}")

target_include_directories(pt_blas SYSTEM INTERFACE ${PROJECT_BINARY_DIR}/blas ${blas_dir}/include)
target_link_libraries(pt_blas INTERFACE ${blas_dir}/lib/libscipy_openblas.so)

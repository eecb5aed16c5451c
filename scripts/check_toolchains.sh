#!/usr/bin/env bash
# Builds pairtile with the compilers and libraries that clusters have, with warnings as errors, and runs the tests.
# Usage: check_toolchains.sh [oldest|gcc|clang|arm [CTEST OPTION]...]. Without a name, it checks all four.
# It needs Debian 12 on x86-64, `setup.sh --toolchains`, and micromamba to fetch from conda-forge.
set -euo pipefail
# shellcheck source=scripts/paths.sh
source "$(dirname "$0")/paths.sh"

if (($# == 0)); then
    for name in oldest gcc clang arm; do "$0" "$name"; done
    exit
fi
name=$1
ctest_options=("${@:2}")
prefix=$cache/toolchains/$name
folder=$root/build-$name
options=(-DPAIRTILE_WERROR=ON '-DCMAKE_'{C,CXX}'_FLAGS_RELEASE=-O1 -DNDEBUG')
cuda=(cuda-nvcc-impl cuda-cudart-dev libcublas-dev)
with_cuda=(-DCMAKE_CUDA_COMPILER="$prefix/bin/nvcc" -DCMAKE_CUDA_ARCHITECTURES=90-real)

fetch_from_conda() {
    [[ -d $prefix/conda-meta ]] || micromamba create --yes --prefix "$prefix" --override-channels -c conda-forge "$@"
    export PATH=$prefix/bin:$PATH
}

# conda-forge's compilers bring a C library of their own, but the smaller libraries are Debian's.
use_system_libraries() {
    local multiarch=x86_64-linux-gnu
    export CFLAGS="--sysroot=/ -B/usr/lib/$multiarch -idirafter /usr/include/$multiarch"
    export CXXFLAGS=$CFLAGS
    export LDFLAGS="-Wl,-rpath,$prefix/lib -Wl,-rpath-link,$prefix/lib:/usr/lib/$multiarch -L/usr/lib/$multiarch"
    options+=(-DHDF5_ROOT="$prefix" -DCMAKE_LIBRARY_ARCHITECTURE="$multiarch")
}

build_and_test() {
    "$root/scripts/build.sh" "$folder" "${options[@]}" "$@"
    "$root/scripts/run_tests.sh" "$folder" "${ctest_options[@]}"
}

# Unpacks Debian's packages for Arm into the prefix, and leaves the system's own lists of packages alone.
fetch_for_arm() {
    [[ -d $prefix/usr ]] && return
    local apt=(apt-get -qq -o APT::Architecture=arm64 -o APT::Architectures=arm64 -o APT::Sandbox::User="$(id -un)"
        -o Dir::State::Lists="$prefix/lists" -o Dir::State::Status=/dev/null -o Dir::Cache="$prefix")
    mkdir -p "$prefix/lists"
    "${apt[@]}" update
    (cd "$prefix" && "${apt[@]}" download "$@")
    for package in "$prefix"/*.deb; do dpkg-deb --extract "$package" "$prefix"; done
}

# The core alone, and under emulation those unit tests that need no more.
check_arm() {
    local libraries=$prefix/usr/lib/aarch64-linux-gnu source program
    export CC=aarch64-linux-gnu-gcc LDFLAGS=-Wl,--disable-new-dtags,-rpath,$libraries:$libraries/openblas-pthread
    export PKG_CONFIG_SYSROOT_DIR=$prefix PKG_CONFIG_LIBDIR=$libraries/pkgconfig:$libraries/openblas-pthread/pkgconfig
    "$root/scripts/build.sh" "$folder" "${options[@]}" --no-warn-unused-cli -DCMAKE_SYSTEM_NAME=Linux \
        -DCMAKE_SYSTEM_PROCESSOR=aarch64 -DPAIRTILE_BATCH=OFF -DPAIRTILE_CUDA=OFF
    read -ra flags < <(pkg-config --cflags --libs cmocka openblas)
    grep -LE '#include ("batch/|"pairtile\.h|.*variable_trials|<mpi\.h)' "$root"/tests/unit/test_*.c | while read -r source; do
        program=$folder/$(basename "$source" .c)
        $CC -std=c11 -O1 -fopenmp -D_GNU_SOURCE -I"$root"{,/src,/include} "$source" -o "$program" "$LDFLAGS" \
            "$folder"/{libpt_core.a,kernels/libpt_kernels.a,libpt_base.a} "${flags[@]}" -lm
        qemu-aarch64 -L /usr/aarch64-linux-gnu "$program" cpu || (($? == 77)) # it skipped all its tests
    done
}

case $name in
oldest) # with Debian's Open MPI 4.1 and HDF5 1.10
    fetch_from_conda cmake=3.22 cuda-version=12.4 "${cuda[@]}"
    CC=gcc-11 CXX=g++-11 CUDAHOSTCXX=g++-11 build_and_test "${with_cuda[@]}"
    ;;
gcc) # which no nvcc accepts yet
    fetch_from_conda gcc=16 gxx=16 cmake=4 openmpi=5 'hdf5=2.*=mpi_openmpi*'
    use_system_libraries
    CC=gcc CXX=g++ build_and_test -DPAIRTILE_CUDA=OFF
    ;;
clang)
    fetch_from_conda clang=23 clangxx=23 llvm-openmp cmake=4 mpich=5 'hdf5=1.14.*=mpi_mpich*' cuda-version=13 "${cuda[@]}"
    use_system_libraries
    CC=clang CXX=clang++ CUDAHOSTCXX=/usr/bin/g++ build_and_test "${with_cuda[@]}"
    ;;
arm)
    fetch_for_arm libopenblas0-pthread libopenblas-pthread-dev libgfortran5 libcmocka0 libcmocka-dev
    check_arm
    ;;
*)
    echo "usage: check_toolchains.sh [oldest|gcc|clang|arm [CTEST OPTION]...]" >&2
    exit 64
    ;;
esac

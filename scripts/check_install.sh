#!/usr/bin/env bash
# Installs a finished build into a new prefix, and uses it as an outsider would, with the build folder moved away.
# Usage: check_install.sh [BUILD FOLDER], or check_install.sh --installed PREFIX to check what is already there.
set -euo pipefail
# shellcheck source=scripts/paths.sh
source "$(dirname "$0")/paths.sh"
export OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1 OMPI_MCA_rmaps_base_oversubscribe=1

fail() {
    echo "check_install.sh: $*" >&2
    exit 1
}

install_and_hide_build() {
    cmake --install "$build" --prefix "$work/first" >/dev/null
    mv "$work/first" "$prefix" # a prefix can be moved
    mv -T "$build" "$hidden"
}

clean_up() {
    [[ -z $hidden || ! -d $hidden ]] || mv -T "$hidden" "$build"
    rm -rf "$work"
}

# Arguments: a result, its matrix, and the value that entry (0, 1) must have.
check_entry() {
    local got
    got=$(pairtile export "$1" "$2" - --format csv --rows 0:1 --columns 1:2)
    awk -v got="$got" -v want="$3" 'BEGIN { exit !(got > want - 1e-5 && got < want + 1e-5) }' ||
        fail "$1 has $got where $3 belongs"
}

# The chi2 kernel is exp(-2 / (10/9)), and bonds of 1 and 2 Å have an RMSD of 0.5.
check_jobs() {
    printf '1,0,0\n0,1,0\n0.5,0.5,0\n' >rows.csv
    echo '{"task": "kernel", "channels": [{"kernel": "chi2", "train": "rows.csv"}], "output": "kernel.h5"}' >kernel.json
    mpirun -n 2 pairtile run kernel.json --quiet
    check_entry kernel.h5 train 0.1652989
    printf '2\n\nC 0 0 0\nC %d 0 0\n' 1 2 >bonds.xyz
    echo '{"task": "rmsd", "trajectories": "bonds.xyz", "output": "rmsd.h5"}' >rmsd.json
    pairtile run rmsd.json --quiet
    check_entry rmsd.h5 rmsd 0.5
}

# Arguments: a library, and its headers.
check_exports() {
    diff <(nm --dynamic --defined-only --format=just-symbols "$libdir/$1" | sort) \
        <(sed -n 's/^PT_API [^(]*[ *]\([a-z_]*\)(.*/\1/p' "${@:2}" | sort) ||
        fail "$1 does not export just the functions of its headers"
}

check_core() {
    check_exports libpairtile_core.so "$prefix"/include/pairtile/*.h
    ! ldd "$libdir/libpairtile_core.so" | grep -E 'mpi|hdf5|cjson|chemfiles|cairo' || fail "the core needs those"
    local flags
    read -ra flags < <(PKG_CONFIG_PATH=$libdir/pkgconfig pkg-config --cflags --libs pairtile_core)
    cc "$root/examples/nearest_rows.c" -o nearest_rows "${flags[@]}" -Wl,-rpath,"$libdir"
    # 0/2 + 1/1 + 1/5
    [[ $(./nearest_rows) == "row 0 is nearest to row 2, at 1.200"* ]] || fail "examples/nearest_rows.c is wrong"
}

check_library() {
    check_exports libpairtile.so "$prefix"/include/pairtile.h "$prefix"/include/pairtile/*.h
    cp -r "$root/tests/install" client
    cmake -S client -B client/build -G Ninja -DCMAKE_PREFIX_PATH="$prefix" >/dev/null
    cmake --build client/build >/dev/null
    client/build/client kernel.json output=by_cmake.h5
    check_entry by_cmake.h5 train 0.1652989
    local flags
    read -ra flags < <(PKG_CONFIG_PATH=$libdir/pkgconfig pkg-config --cflags --libs pairtile)
    mpicc client/client.c -o client/client "${flags[@]}" -Wl,-rpath,"$libdir"
    client/client rmsd.json output=by_pkg_config.h5
    check_entry by_pkg_config.h5 rmsd 0.5
}

# pairtile looks for its module only where there is a driver, so an empty library stands in for one.
check_cuda_module() {
    if [[ ! -e $libdir/libpairtile_cuda.so ]]; then
        echo "check_install.sh: skipped the CUDA module, which this build lacks" >&2
        return
    fi
    mkdir driver
    cc -shared -x c /dev/null -o driver/libcuda.so.1
    local command
    for command in "pairtile run kernel.json --overwrite --set" "client/client kernel.json output=cuda.h5"; do
        # shellcheck disable=SC2086
        LD_LIBRARY_PATH=$PWD/driver LD_DEBUG=libs $command backend=cuda &>loading.log || true
        grep -q "calling init: .*/libpairtile_cuda.so" loading.log || fail "$command did not load the CUDA module"
    done
}

check_files() {
    local share=$prefix/share file
    for file in pairtile/{configs/fashion_mnist.json,slurm/gpu_nodes.sbatch} doc/pairtile/job-file.md; do
        [[ -s $share/$file ]] || fail "$share/$file is missing"
    done
    pairtile schema | cmp - "$share/pairtile/job.schema.json"
    grep -q '^\.SS "pairtile export' "$share/man/man1/pairtile.1" || fail "the man page lacks a command"
    # shellcheck source=packaging/completion.bash
    source "$share/bash-completion/completions/pairtile"
    COMP_WORDS=(pairtile export --format c) COMP_CWORD=3
    _pairtile pairtile c --format
    [[ ${COMPREPLY[*]} == "csv condensed" ]] || fail "--format c is completed as: ${COMPREPLY[*]}"
}

work=$(mktemp -d)
hidden=
trap clean_up EXIT
if [[ ${1:-} == --installed ]]; then
    prefix=$(realpath "${2:?name the prefix}")
else
    build=$(realpath "${1:-$root/build}")
    hidden=$build.hidden-$$ prefix=$work/prefix
    install_and_hide_build
fi
libdir=$(dirname "$(find "$prefix"/lib*/ -maxdepth 2 -name libpairtile.so -print -quit)")
PATH=$prefix/bin:$PATH
mkdir "$work/elsewhere"
cd "$work/elsewhere"

check_jobs
check_core
check_library
check_cuda_module
check_files
echo "check_install.sh: $(pairtile --version | sed -n 1p) works as installed"

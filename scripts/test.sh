#!/usr/bin/env bash
# Installs, builds, and runs the linters and all the tests: as built for use, once installed, and under sanitizers.
# Usage: test.sh [CTEST OPTION]..., such as -R kernels. With options, it runs only those tests, on the first build.
set -euo pipefail
# shellcheck source=scripts/paths.sh
source "$(dirname "$0")/paths.sh"
cd "$root"

scripts/setup.sh --tests
scripts/build.sh build -DPAIRTILE_TESTS=ON -DPAIRTILE_WERROR=ON "$quick_gpus"
scripts/run_tests.sh build "$@"
(($# == 0)) || exit 0

scripts/lint.sh
# gcc 11 is the oldest compiler that is supported. check_toolchains.sh tries it and others in full.
CC=gcc-11 CXX=g++-11 scripts/build.sh build-gcc11 -DPAIRTILE_WERROR=ON -DPAIRTILE_CUDA=OFF -DCMAKE_{C,CXX}_FLAGS_RELEASE=-O0
scripts/check_install.sh build
scripts/check_python.sh
scripts/build.sh build-sanitized -DPAIRTILE_SANITIZE=ON -DCMAKE_C_FLAGS_RELEASE=-O1
scripts/run_tests.sh build-sanitized

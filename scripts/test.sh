#!/usr/bin/env bash
# Installs, builds, and runs the linters and all the tests: as built for use, once installed, and under sanitizers.
# Usage: test.sh [CTEST OPTION]..., such as -R kernels. With options, it runs only those tests, on the first build.
set -euo pipefail
# shellcheck source=scripts/paths.sh
source "$(dirname "$0")/paths.sh"
cd "$root"

# CTest shows a passing test's output to nobody, so the end-to-end cases that were skipped are counted from its log.
run_tests() {
    ctest --test-dir "$1" --output-on-failure --parallel "$(nproc)" --no-tests=error "${@:2}"
    sed -n 's/^SKIPPED \[\([0-9]*\)\] [^ ]* \(.*\)/\1 \2/p' "$1/Testing/Temporary/LastTest.log" |
        awk '{ count = $1; $1 = ""; skipped[$0] += count } END { for (why in skipped) print "skipped", skipped[why] ":" why }'
}

scripts/setup.sh --tests
scripts/build.sh build -DPAIRTILE_TESTS=ON -DPAIRTILE_WERROR=ON "$quick_gpus"
run_tests build "$@"
(($# == 0)) || exit 0

scripts/lint.sh
scripts/check_install.sh build
scripts/check_python.sh
scripts/build.sh build-sanitized -DPAIRTILE_SANITIZE=ON -DCMAKE_C_FLAGS_RELEASE=-O1
run_tests build-sanitized

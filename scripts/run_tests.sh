#!/usr/bin/env bash
# Runs the tests of one build. Usage: run_tests.sh FOLDER [CTEST OPTION]...
set -euo pipefail

folder=${1:?usage: run_tests.sh FOLDER [CTEST OPTION]...}
ctest --test-dir "$folder" --output-on-failure --parallel "$(nproc)" --no-tests=error "${@:2}"

# CTest shows a passing test's output to nobody, so the end-to-end cases that were skipped are counted from its log.
sed -n 's/^SKIPPED \[\([0-9]*\)\] [^ ]* \(.*\)/\1 \2/p' "$folder/Testing/Temporary/LastTest.log" |
    awk '{ count = $1; $1 = ""; skipped[$0] += count } END { for (why in skipped) print "skipped", skipped[why] ":" why }'

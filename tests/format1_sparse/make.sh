#!/usr/bin/env bash
# Made the results in this folder with release 1.0.0, which held every channel dense: see
# e2e/test_sparse_jobs.py. They are never made again. Usage: make.sh PROGRAM
set -euo pipefail
program=$(realpath "$1")
cd "$(dirname "$0")"
rm -f ./*.h5

for _ in 1 2; do "$program" run job.json --quiet --time-limit 0.001 2>/dev/null || (($? == 75)); done
cp result.h5.partial stopped.h5
"$program" run job.json --quiet
mv result.h5 complete.h5

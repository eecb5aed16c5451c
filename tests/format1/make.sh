#!/usr/bin/env bash
# Made the results in this folder, which every later release must open, verify and resume: see e2e/test_format1.py.
# Once a release has shipped them, they are never made again. Usage: make.sh PROGRAM
set -euo pipefail
program=$(realpath "$1")
cd "$(dirname "$0")"
rm -f ./*.h5 ./*.h5.partial

# Each of these runs stops after one tile, so the copies catch every phase of a partial file.
for task in kernel rmsd; do
    stops=0
    until "$program" run "$task.json" --quiet --time-limit 0.001 2>/dev/null; do
        (($? == 75))
        stops=$((stops + 1))
        ((stops % 5 != 2)) || cp "$task.h5.partial" "$task.stop$stops.h5"
    done
done

#!/usr/bin/env bash
# Builds tests/fuzz/fuzz_NAME.c with clang under ASan and UBSan, and runs it from the seeds in tests/fuzz/seeds/NAME.
# Usage: run.sh NAME [SECONDS [LIBFUZZER OPTION]...]. The corpus and any failing input are kept in build-fuzz/NAME.
set -euo pipefail
# shellcheck source=scripts/paths.sh
source "$(dirname "$0")/../../scripts/paths.sh"

name=${1:?name a target, such as npy}
folder=$root/build-fuzz
cmake -S "$root" -B "$folder" -G Ninja --log-level=WARNING -DCMAKE_PREFIX_PATH="$chemfiles" \
    -DCMAKE_C_COMPILER=clang -DCMAKE_CXX_COMPILER=clang++ -DCMAKE_BUILD_TYPE=Fuzz -DCMAKE_C_FLAGS=-O1 \
    -DPAIRTILE_SANITIZE=ON -DPAIRTILE_FUZZ=ON -DPAIRTILE_TESTS=OFF
cmake --build "$folder" --target "fuzz_$name"

mkdir -p "$folder/$name/corpus"
"$folder/tests/fuzz/fuzz_$name" -max_total_time="${2:-600}" -timeout=20 -artifact_prefix="$folder/$name/" \
    -print_final_stats=1 "${@:3}" "$folder/$name/corpus" "$root/tests/fuzz/seeds/$name"

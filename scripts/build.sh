#!/usr/bin/env bash
# Configures and builds pairtile, after setup.sh. Usage: build.sh [FOLDER [CMAKE OPTION]...]; FOLDER is build by default.
set -euo pipefail
# shellcheck source=scripts/paths.sh
source "$(dirname "$0")/paths.sh"

folder=${1:-$root/build}
cmake -S "$root" -B "$folder" -G Ninja --log-level=WARNING -DCMAKE_PREFIX_PATH="$chemfiles" \
    -DPython3_EXECUTABLE="$python" "${@:2}"
cmake --build "$folder" --parallel "$(nproc)"

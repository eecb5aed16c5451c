#!/usr/bin/env bash
# Checks the format, the lint and the types of all the code. It needs setup.sh --tests and a configured build/.
set -euo pipefail
# shellcheck source=scripts/paths.sh
source "$(dirname "$0")/paths.sh"
cd "$root"

# Lists the files whose paths match an extended regular expression, outside the folders that the scripts write to.
files() {
    find . -regextype posix-extended -regex '\./(\.git|build[^/]*|demo|data)' -prune -o -regex "$1" -type f -print
}

files '.*\.(c|cpp|h|inc|cu|cuh)' | xargs clang-format --dry-run --Werror
files '.*\.(sh|sbatch|bash|ci/run)' | xargs shellcheck --external-sources
"$python" scripts/check_includes.py
"$venv/bin/ruff" check --quiet
"$venv/bin/ruff" format --quiet --check
"$venv/bin/mypy" --no-error-summary

# Files that the build leaves out take the flags of their nearest neighbour, but CUDA's headers may not be there.
left_out='^$'
[[ -e build/libpairtile_cuda.so ]] || left_out=/cuda/
files '.*\.(c|cpp)' | grep -v "$left_out" | xargs -n 4 -P "$(nproc)" clang-tidy -p build --quiet 2>&1 |
    sed '/warnings\? generated/d'
echo "lint.sh: all clean"

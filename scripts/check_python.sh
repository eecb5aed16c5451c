#!/usr/bin/env bash
# Builds the Python package's wheel, and tests it from outside the checkout, in two fresh environments: one with the
# oldest NumPy, SciPy, h5py and scikit-learn that it supports, and one with the newest. It needs build/pairtile.
set -euo pipefail
# shellcheck source=scripts/paths.sh
source "$(dirname "$0")/paths.sh"
export PAIRTILE=${PAIRTILE:-$root/build/pairtile} PIP_QUIET=1 PIP_DISABLE_PIP_VERSION_CHECK=1

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"

# Arguments: the environment's name, and what pip is to install besides the wheel.
test_in() {
    "$python" -m venv "$1"
    "$1/bin/pip" install --no-compile pairtile-*.whl matplotlib pandas pytest "${@:2}"
    "$1/bin/python" -c 'import pairtile, sklearn; print("scikit-learn", sklearn.__version__, "on", *pairtile.backends())'
    "$1/bin/python" -m pytest --quiet -p no:cacheprovider "$root/python/tests"
}

cuda=OFF # it takes minutes to build, and only a GPU can test it
[[ ! -e /dev/nvidiactl ]] || cuda=ON
"$python" -m pip wheel --no-deps --config-settings=cmake.define.PAIRTILE_CUDA=$cuda "$root"
test_in oldest --constraint "$root/tests/requirements.txt" MDAnalysis mdtraj
test_in newest

#!/usr/bin/env bash
# Installs what pairtile needs on Debian or Ubuntu: system packages, chemfiles and a Python environment.
# Usage: setup.sh [--tests|--toolchains]. With --tests it adds the linters, gcc 11, the peers and Slurm; with
# --toolchains also a compiler and an emulator for Arm. It skips what is already there.
set -euo pipefail
# shellcheck source=scripts/paths.sh
source "$(dirname "$0")/paths.sh"

packages=(build-essential ca-certificates cmake curl git ninja-build pkg-config python3-venv
    libopenmpi-dev openmpi-bin libhdf5-openmpi-dev libcjson-dev libcmocka-dev libopenblas-dev libxxhash-dev
    zlib1g-dev libcsv-dev libfast-float-dev libutf8proc-dev libcairo2-dev fonts-dejavu-core dataset-fashion-mnist)
requirements=scripts/requirements.txt
if [[ ${1:-} == --tests || ${1:-} == --toolchains ]]; then
    packages+=(clang clang-format clang-tidy libclang-rt-dev libomp-dev python3-dev shellcheck
        g++-11 hdf5-tools iproute2 libsvm-tools locales time slurm-wlm munge)
    requirements=tests/requirements.txt
fi
[[ ${1:-} != --toolchains ]] || packages+=(gcc-aarch64-linux-gnu libc6-dev-arm64-cross qemu-user)

missing=()
for package in "${packages[@]}"; do
    [[ $(dpkg-query --show --showformat='${db:Status-Status}' "$package" 2>/dev/null) == installed ]] ||
        missing+=("$package")
done
if ((${#missing[@]})); then
    as_root=()
    ((EUID == 0)) || as_root=(sudo)
    echo "Installing ${missing[*]}" >&2
    "${as_root[@]}" apt-get update -qq
    "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -qq --no-install-recommends "${missing[@]}" >/dev/null
fi

"$root/scripts/build_chemfiles.sh" "$chemfiles" &
[[ -x $python ]] || /usr/bin/python3 -m venv "$venv"
"$python" -m pip install --quiet --disable-pip-version-check --requirement "$root/$requirements"
wait $!

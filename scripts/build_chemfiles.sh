#!/usr/bin/env bash
# Builds the chemfiles library, which Debian 12 does not package, from its makers' source release.
# Usage: build_chemfiles.sh PREFIX. It does nothing if PREFIX already holds the library.
set -euo pipefail

prefix=${1:?usage: build_chemfiles.sh PREFIX}
release=chemfiles-0.10.4
url=https://files.pythonhosted.org/packages/c2/51/35538663b6384add778945735478da66b7c3095649654325d001922f30f8/$release.tar.gz
sha256=f9e5ece3fcc8b63fdc2708d4ecc2ba5862ae2ab6790447bffc10c1b34ef2f445

[[ -f $prefix/lib/libchemfiles.a ]] && exit 0

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
echo "Building $release into $prefix (once; it takes a minute or two)" >&2
curl --fail --silent --show-error --location --retry 3 --output "$work/source.tar.gz" "$url"
sha256sum --check --quiet <<<"$sha256  $work/source.tar.gz"
tar -xzf "$work/source.tar.gz" -C "$work"

# Most of the time would go on compiling the same templates for each file, so all but a few, whose private names clash,
# are compiled as one.
cat >>"$work/$release/lib/CMakeLists.txt" <<'CMAKE'
set_target_properties(chemfiles_objects PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
set_source_files_properties(src/files/GzFile.cpp src/formats/Molfile.cpp src/formats/PDB.cpp src/formats/TPR.cpp
  src/formats/XTC.cpp src/selections/parser.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
CMAKE

# Static, so that an installed pairtile needs nothing from this prefix. GEMMI and the parts in C serve formats and
# compressions that pairtile does not read.
cmake -S "$work/$release/lib" -B "$work/build" -G Ninja -Wno-dev --log-level=ERROR -DCMAKE_POLICY_VERSION_MINIMUM=3.5 \
    --no-warn-unused-cli -DCMAKE_BUILD_TYPE=Release -DCMAKE_INSTALL_PREFIX="$prefix" \
    -DCMAKE_CXX_FLAGS_RELEASE="-O2 -DNDEBUG -w" -DCMAKE_C_FLAGS_RELEASE="-O0 -DNDEBUG" \
    -DBUILD_SHARED_LIBS=OFF -DCMAKE_POSITION_INDEPENDENT_CODE=ON -DCHFL_SYSTEM_ZLIB=ON -DCHFL_DISABLE_GEMMI=ON >/dev/null
cmake --build "$work/build" --parallel "$(nproc)" >"$work/log" || { cat "$work/log" >&2 && exit 1; }
cmake --install "$work/build" >/dev/null

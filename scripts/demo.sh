#!/usr/bin/env bash
# From nothing to a trained SVM: installs, builds, and runs configs/fashion_mnist.json on 2 ranks, all under demo/.
# Usage: demo.sh [TRAINING IMAGES [TEST IMAGES]]; 5000 and 2000 by default.
set -euo pipefail
# shellcheck source=scripts/paths.sh
source "$(dirname "$0")/paths.sh"

"$root/scripts/setup.sh"
"$root/scripts/build.sh" "$root/build" -DPAIRTILE_TESTS=OFF "$quick_gpus"

# The job's paths start from its own folder, so a copy of it reads this subset and leaves data/ alone.
cd "$root"
mkdir -p demo/configs
cp configs/fashion_mnist.json demo/configs/
"$python" scripts/fashion_mnist.py demo/data/fashion-mnist --train "${1:-5000}" --test "${2:-2000}"

# These flags let the ranks start in a container, as root, and on a single core.
mpirun -n 2 --allow-run-as-root --oversubscribe --bind-to none \
    build/pairtile run demo/configs/fashion_mnist.json --overwrite

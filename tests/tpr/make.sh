#!/usr/bin/env bash
# Makes system.tpr from the two files beside it. It needs GROMACS 2022, whose files chemfiles 0.10 reads.
set -euo pipefail
cd "$(dirname "$0")"
trap 'rm -f defaults.mdp mdout.mdp' EXIT
rm -f system.tpr
touch defaults.mdp
gmx -quiet grompp -f defaults.mdp -c system.gro -p system.top -o system.tpr -maxwarn 5

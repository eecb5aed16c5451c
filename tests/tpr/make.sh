#!/usr/bin/env bash
# Makes a TPR file from the two files of a name, with the GROMACS on the PATH. Usage: make.sh NAME [OUT.tpr].
# system.tpr and mixed.tpr are from GROMACS 2022, and each chains-YEAR.tpr from that of its year.
set -euo pipefail
cd "$(dirname "$0")"
trap 'rm -f defaults.mdp mdout.mdp' EXIT
touch defaults.mdp
gmx -quiet -nobackup grompp -f defaults.mdp -c "$1.gro" -r "$1.gro" -p "$1.top" -o "${2:-$1.tpr}" -maxwarn 5

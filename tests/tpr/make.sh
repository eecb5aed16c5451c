#!/usr/bin/env bash
# Makes each TPR file from the two files of its name. It needs GROMACS 2022, whose files chemfiles 0.10 reads.
set -euo pipefail
cd "$(dirname "$0")"
trap 'rm -f defaults.mdp mdout.mdp' EXIT
touch defaults.mdp
for name in system mixed; do
    gmx -quiet -nobackup grompp -f defaults.mdp -c $name.gro -r $name.gro -p $name.top -o $name.tpr -maxwarn 5
done

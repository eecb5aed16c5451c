#!/usr/bin/env bash
# Prints the man page, which is the program's own help in roff. Usage: make_man_page.sh PROGRAM
set -euo pipefail
program=${1:?usage: make_man_page.sh PROGRAM}

escaped_help() { "$program" "$@" --help | sed -e 's/\\/\\e/g' -e 's/-/\\-/g' -e "s/^[.']/\\\\\&&/"; }

cat <<ROFF
.TH PAIRTILE 1 "" "$("$program" --version | sed -n 1p)" "User Commands"
.SH NAME
pairtile \- pairwise kernel and RMSD matrices on GPUs and MPI ranks
.SH SYNOPSIS
.B pairtile
.IR COMMAND " [" ARGUMENT ]...
.br
.B pairtile
.RI [ COMMAND ]
.B \-\-help
.br
.B pairtile \-\-version
.SH DESCRIPTION
A JSON job file names the inputs and what to compute from them: kernel matrices for SVMs or all-pairs RMSD, and
neighbours, clusters or a map. The result is one HDF5 file. Only
.B run
and
.B doctor
start MPI.
.SH COMMANDS
ROFF
for command in $("$program" --help | sed -n 's/^  \([a-z]\+\) .*/\1/p'); do
    escaped_help "$command" |
        sed -e 's/^Usage: \(.*\)/.SS "\1"/' -e '/^Options:$/d' -e '2d' -e 's/^$/.PP/' \
            -e 's/^  \(\\-\\-[^ ]*\)\(.*\)/.TP\n\\fB\1\\fI\2\\fR/' -e 's/^ \+//'
done
printf '.SH EXIT STATUS\n.nf\n'
escaped_help | sed '1,/^Exit codes:$/d'
cat <<ROFF
.fi
.SH FILES
Under the prefix, share/doc/pairtile holds the manual, and share/pairtile holds the job file's schema, example jobs
and Slurm scripts.
ROFF

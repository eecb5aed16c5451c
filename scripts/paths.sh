# shellcheck shell=bash disable=SC2034
# Where the scripts keep things. Sourced by them; set PAIRTILE_CACHE to move what they download and build once.
root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
cache=${PAIRTILE_CACHE:-${XDG_CACHE_HOME:-$HOME/.cache}/pairtile}
chemfiles=$cache/chemfiles-0.10.4
venv=$cache/venv
python=$venv/bin/python

# For builds that are not to be installed. GPUs after the H100 then compile the kernels when they first load them.
quick_gpus='-DCMAKE_CUDA_ARCHITECTURES=80-real;90'

#!/usr/bin/env bash
# Installs the Python package from a git URL, deletes the tree, and runs the example on what is left.
# shellcheck source=tests/support/script.sh
. "$(dirname "$0")/../support/script.sh"

top=$(cd "$(dirname "$0")/../.." && pwd)
[[ -e $top/.git ]] || { echo "skipped: the sources are not a git repository" && exit 77; }
unset MAKEFLAGS MAKELEVEL PYTHONPATH
cd "$scratch"

git clone --quiet --no-hardlinks "$top" clone
cp clone/examples/navier_stokes.py .
"${PYTHON:-python3}" -m venv env
expect 0 'Successfully installed mpi4py-[^ ]+ numpy-[^ ]+ wefft-[^ ]+$' \
    env MPICC="$CC" CFLAGS=-O0 env/bin/pip install --no-compile "git+file://$scratch/clone"
rm -rf clone

expect 0 '^t = 0.10: energy 0.12495311751[678]$' on 2 env/bin/python navier_stokes.py numpy 48 0.1
expect 0 '/_core\.pyi' find env -path '*/wefft/*' '(' -name '*.pyi' -o -name py.typed ')'
also '/py\.typed'
expect 0 'libOpenCL' ldd env/lib/*/site-packages/wefft/_core.*.so
lacks 'fftw|wefft|not found'

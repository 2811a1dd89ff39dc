#!/usr/bin/env bash
# One rank of the Python package's tests, in the environment that "make check-python" has made.
# Arguments go to pytest, in place of the choice of all tests but those of gradients.
set -euo pipefail
top=$(realpath "$(dirname "$0")/../..")
[[ $# != 0 ]] || set -- --ignore-glob="$top/tests/python/*_gradients.py" "$top/tests/python"

# XLA's compiler would otherwise take most of the time. It still fuses and reorders.
export XLA_FLAGS="--xla_backend_optimization_level=0 ${XLA_FLAGS:-}"
export STAND_IN_GPUS=2
exec "${TEST_PYTHON:-tests/python-env/bin/python}" -m mpi4py -m pytest -q \
    --tb=short --color=no -rs -c "$top/pyproject.toml" "$@"

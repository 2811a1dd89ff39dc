#!/usr/bin/env bash
# One rank of the Python package's tests, in the environment that "make check-python" has made.
# Arguments go to pytest, in place of the choice of all tests but those of gradients.
set -euo pipefail
top=$(realpath "$(dirname "$0")/../..")
[[ $# != 0 ]] || set -- --ignore-glob="$top/tests/python/*_gradients.py" "$top/tests/python"

export STAND_IN_GPUS=2
exec "${TEST_PYTHON:-tests/python-env/bin/python}" -B -m mpi4py -m pytest -q \
    --tb=short --color=no -rs -c "$top/pyproject.toml" "$@"

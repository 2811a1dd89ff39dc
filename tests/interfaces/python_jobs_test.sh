#!/usr/bin/env bash
# Whole Python jobs: the examples, a restart, and the ways in which a job can end. None may hang.
# shellcheck source=tests/support/script.sh
. "$(dirname "$0")/../support/script.sh"

top=$(cd "$(dirname "$0")/../.." && pwd)
python=${TEST_PYTHON:-$PWD/tests/python-env/bin/python}
MPIRUN="timeout 300 $MPIRUN"
cd "$scratch"

expect 0 '^t = 0.10: energy 0.12495311751[678]$' \
    on 3 "$python" -m mpi4py "$top/examples/navier_stokes.py" numpy 48 0.1
expect 0 'PNG' head -c 4 navier_stokes.png
expect 0 ': correct$' on 3 "$python" -m mpi4py "$top/examples/particle_mesh.py" numpy 32
expect 0 'PNG' head -c 4 particle_mesh.png
if "$python" -c 'import torch' 2>/dev/null; then
    expect 0 ': correct$' on 2 "$python" -m mpi4py "$top/examples/neural_operator.py"
    expect 0 'PNG' head -c 4 neural_operator.png
fi

# JAX's processes listen on sockets, so several get a network of their own.
flow=("$python" -m mpi4py "$top/examples/inverse_flow.py" 48 40)
read -ra launcher <<<"$MPIRUN"
isolated=(unshare --map-root-user --net --uts sh -c 'ip link set lo up && hostname localhost && "$@"' -)
if "${isolated[@]}" true 2>/dev/null; then
    flow=("${isolated[@]}" "${launcher[@]}" -n 2 "${flow[@]}")
fi
expect 0 ': correct$' "${flow[@]}"
expect 0 'PNG' head -c 4 inverse_flow.png

for job in '1 single.py' '3 ranks.py' '3 device.py numpy' '3 fused.py' '3 recipes.py'; do
    read -r ranks program argument <<<"$job"
    expect 0 '^correct$' on "$ranks" "$python" -m mpi4py "$top/examples/tutorial/$program" ${argument:+"$argument"}
    cat "$scratch/output" >>"$scratch/printed"
done
shows '^(u|rank) ' text "$scratch/printed" "$top/doc/tutorial.md"

# A run that is saved on 4 ranks goes on with 3.
restart() {
    expect 0 "$2" on "$1" "$python" -m mpi4py -c "
import numpy as np, wefft
plan = wefft.Plan((14, 9, 10), kind='r2c', order='transposed', norm='backward', halo=1, grid=$3)
def run(u_hat):
    for _ in range(5):
        u = plan.input.fill_halo(plan.backward(u_hat))
        u_hat = plan.forward(np.sin(u + np.roll(u, (1, 1, -1), (0, 1, 2))))
    return u_hat
start = np.random.default_rng(1).random(plan.input.global_shape)
halfway = run(plan.forward(plan.input.scatter(start)))
$4"
}
restart 4 '^saved$' '(2, 2)' 'plan.output.save("run.npy", halfway); print("saved\n", end="")'
restart 3 '^True$' None '
ends = [plan.output.gather(run(u_hat)) for u_hat in (halfway, plan.output.load("run.npy"))]
if plan.comm.rank == 0:
    print(abs(ends[0] - ends[1]).max() < 1e-13 * abs(ends[0]).max())'

# job STATUS PATTERN CODE: on 2 ranks, once a plan has run.
job() {
    expect "$1" "$2" on 2 "$python" -m mpi4py -c "
import gc, sys, wefft
from mpi4py import MPI
rank = MPI.COMM_WORLD.rank
plan = wefft.Plan((8, 8))
plan.forward(plan.input.zeros())
$3"
}

job 0 'left open' 'print("left open")'
WEFFT_PROFILE=1 job 0 '^1 512 512 True$' '
p = plan.profile()
if rank == 0:
    print(p.executions, p.bytes_sent.own, p.bytes_sent.most, 0 < p.pass_seconds.least <= p.seconds.own)'
job 1 'WEFFT_PROFILE=1' 'plan.profile()'
job 0 '^sum 1$' '
if rank == 0:
    del plan
    gc.collect()
total = MPI.COMM_WORLD.allreduce(rank)
print(f"sum {total}\n", end="")'
job 0 'MPI is not running' '
MPI.Finalize()
try:
    plan.forward(plan.input.zeros())
except RuntimeError as error:
    print(error)
plan.close()'
job 1 'ZeroDivisionError' '
with plan:
    plan.forward(plan.input.zeros() + 1 / rank)'
expect 1 'ValueError: rank 1: the array has the shape' on 2 "$python" -c '
import wefft
with wefft.Plan((8, 8)) as plan:
    plan.forward(plan.input.zeros()[plan.comm.rank :])'

# With no OpenCL driver, plans for NumPy arrays run under CUDA, and each rank takes its own GPU.
if command -v g++ >/dev/null; then
    mkdir no-drivers
    on_two_gpus=(env -u WEFFT_DEVICE -u OCL_ICD_FILENAMES OCL_ICD_VENDORS="$PWD/no-drivers"
        STAND_IN_GPUS=2 LD_LIBRARY_PATH="$STAND_IN" WEFFT_NVRTC="$STAND_IN/libnvrtc.so.12" "$python")
    expect 0 '^\[0, 1\] \[0, 1\] \[0, 1\]$' on 2 "${on_two_gpus[@]}" -c '
import wefft
from mpi4py import MPI
contexts = wefft.Context(), wefft.Context(MPI.COMM_SELF)
found = [MPI.COMM_WORLD.gather(n) for n in (*(c._gpu for c in contexts), wefft.local_rank())]
if found[0]:
    print(*found)'
    lacks 'idle'
    expect 0 '2 ranks share 1 of 2 GPUs' on 2 env PYTHONPATH="$top/tests/python" "${on_two_gpus[@]}" -Bc '
import fake_cupy, wefft
wefft.Context(), wefft.Context()'
    [[ $(grep -c idle "$scratch/output") == 1 ]] || fail "the warning was not given just once"
fi

expect 0 '^\(2, 8\)$' env MPI4PY_RC_INITIALIZE=0 "$python" -c '
import wefft
print(wefft.Problem((8, 8)).box("input", ranks=4).shape)'
expect 1 'wefft.*NoDeviceError' env WEFFT_DEVICE=9:9 "$python" -c 'import wefft; wefft.Plan(8)'

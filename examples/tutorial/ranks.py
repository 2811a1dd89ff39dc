"""The Poisson equation on any number of ranks.
Usage: mpirun -n 3 python -m mpi4py ranks.py [RANKS_ALONG_AXIS_1]"""

import sys

import numpy as np
from mpi4py import MPI

import wefft

n, across = (12, 10, 8), int([*sys.argv, "1"][1])
plan = wefft.Plan(n, kind="r2c", order="transposed", grid=(-1, across), norm="backward")
x, y, z = (2 * np.pi * i / length for i, length in zip(plan.input.indices, n, strict=True))
exact = np.sin(x) * np.cos(2 * y) * np.sin(3 * z)

f_hat = plan.forward(-14 * exact)
k2 = sum(k**2 for k in plan.output.wavenumbers)
f_hat *= (k2 > 0) / -np.maximum(k2, 1)
u = plan.backward(f_hat)

error = plan.input.gather(u - exact)  # the whole array on rank 0, and None elsewhere
if error is not None:
    for rank in range(MPI.COMM_WORLD.size):
        points, modes = plan.input.of(rank), plan.output.of(rank)
        print(f"rank {rank}: u {points.shape}, f_hat {modes.shape} with strides {modes.stride}")
    print("correct" if abs(error).max() < 1e-14 else "WRONG")

"""The Poisson equation, with its arrays on a GPU.
Usage: mpirun -n 3 python -m mpi4py device.py [cupy|numpy]"""

import importlib
import sys

import wefft

xp = importlib.import_module([*sys.argv, "cupy"][1])
if xp.__name__ == "cupy":  # a GPU for each rank of the node
    xp.cuda.Device(wefft.local_rank() % xp.cuda.runtime.getDeviceCount()).use()

n = (12, 10, 8)
plan = wefft.Plan(n, kind="r2c", order="transposed", norm="backward", like=xp)
x, y, z = (2 * xp.pi * i / length for i, length in zip(plan.input.indices, n, strict=True))
exact = xp.sin(x) * xp.cos(2 * y) * xp.sin(3 * z)

f_hat = plan.forward(plan.input.array(-14 * exact))
k2 = sum(k**2 for k in plan.output.wavenumbers)
f_hat *= (k2 > 0) / -xp.maximum(k2, 1)
u = plan.backward(f_hat)

error = plan.input.gather(u - exact)
if error is not None:
    print("correct" if abs(error).max() < 1e-14 else "WRONG")

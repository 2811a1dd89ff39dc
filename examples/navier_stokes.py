"""The Taylor-Green vortex at Re = 1600, by RK4 and the 3/2 rule, on NumPy's arrays or CuPy's.
Usage: mpirun -n 2 python -m mpi4py navier_stokes.py [numpy|cupy [SIDE [END_TIME]]]"""

import importlib.util
import sys
from typing import Any

from mpi4py import MPI

import wefft

library, side, end = [*sys.argv[1:], *["numpy", "48", "2"][len(sys.argv) - 1 :]]
xp, n, nu, world = importlib.import_module(library), int(side), 1 / 1600, MPI.COMM_WORLD
if library == "cupy":  # a GPU for each rank of the node
    gpus = xp.cuda.runtime.getDeviceCount()
    xp.cuda.Device(wefft.local_rank() % gpus).use()

CROSS = """void product(const wefft_access *at, const wefft_real *in, wefft_real *out) {
    for (int i = 0; i < 3; i++)
        out[i] = in[(i + 1) % 3] * in[3 + (i + 2) % 3] - in[(i + 2) % 3] * in[3 + (i + 1) % 3];
}"""
problem: Any = {"kind": "r2c", "order": "transposed", "modes": 2 * n // 3, "norm": "forward"}
fft = wefft.Plan((n, n, n), batch=3, like=xp, **problem)
cross = wefft.Operator((n, n, n), CROSS, "product", inputs=6, outputs=3, like=xp, **problem)
k = xp.stack(xp.broadcast_arrays(*fft.output.wavenumbers))
k2, fields, dt = (k * k).sum(0), cross.input.empty(), 0.48 / n


def slope(u_hat: Any) -> Any:
    fields[:3] = u_hat
    fields[3:] = 1j * (k[[1, 2, 0]] * u_hat[[2, 0, 1]] - k[[2, 0, 1]] * u_hat[[1, 2, 0]])
    term = cross(fields)  # u x omega, whose grid values never reach memory
    return term - k * (k * term).sum(0) / xp.maximum(k2, 1) - nu * k2 * u_hat


x, y, z = (2 * xp.pi / n * index for index in fft.input.indices)
u = fft.input.zeros()
u[0], u[1] = xp.sin(x) * xp.cos(y) * xp.cos(z), -xp.cos(x) * xp.sin(y) * xp.cos(z)
u_hat = fft.forward(u)
for step in range(1, round(float(end) / dt) + 1):
    slopes = [slope(u_hat)]
    for ahead in (dt / 2, dt / 2, dt):
        slopes.append(slope(u_hat + ahead * slopes[-1]))
    u_hat += dt / 6 * (slopes[0] + 2 * slopes[1] + 2 * slopes[2] + slopes[3])
    if step % 10 == 0:
        energy = world.reduce(float((fft.backward(u_hat, out=u) ** 2).sum()) / (2 * n**3))
        if world.rank == 0:
            print(f"t = {step * dt:.2f}: energy {energy:.12f}", flush=True)

whole = fft.input.gather(fft.backward(u_hat))
if whole is not None and importlib.util.find_spec("matplotlib"):
    from matplotlib import pyplot

    pyplot.colorbar(pyplot.contourf(whole[1, 0].T, 40, cmap="RdBu_r"), label="v at x = 0")
    pyplot.savefig("navier_stokes.png")
elif whole is not None:
    print("With matplotlib, this would draw navier_stokes.png")

"""The recipes of the manual. Each checks itself."""

from typing import Any

import numpy as np
from mpi4py import MPI

import wefft

comm, random = MPI.COMM_WORLD, np.random.default_rng(1)

# ---- A large 1D transform ----
n = 3600
whole: Any = random.normal(size=n) + 0j

line = wefft.Plan(n, order="transposed", norm="backward")
spectrum = line.forward(whole[line.input.slices])
(k,) = line.output.wavenumbers  # of each element, in whatever order it lies
spectrum *= np.exp(-((k / 100) ** 2))
smooth = line.backward(spectrum)

wanted = np.fft.ifft(np.fft.fft(whole) * np.exp(-((np.fft.fftfreq(n, 1 / n) / 100) ** 2)))
assert np.allclose(smooth, wanted[line.input.slices])

# ---- Parseval's sum, and a power spectrum ----
n = 32
whole = random.normal(size=(n, n, n))

plan = wefft.Plan((n, n, n), kind="r2c", order="transposed", norm="forward")
u_hat = plan.forward(whole[plan.input.slices])
power = plan.output.weights * abs(u_hat) ** 2
mean_square = comm.allreduce(power.sum())  # the mean of u**2 over the grid

kx, ky, kz = plan.output.wavenumbers
shell = np.rint(np.sqrt(kx**2 + ky**2 + kz**2)).astype(int)
shells = comm.allreduce(np.bincount(shell.ravel(), power.ravel(), minlength=n))

assert np.allclose([mean_square, shells.sum()], (whole**2).mean())

# ---- Derivatives ----
length = 5.0
x, y, z = (length * i / n for i in plan.input.indices)
u = plan.input.array(np.sin(2 * np.pi * x / length))
u_hat = plan.forward(u)

scale = 2 * np.pi / length  # from wavenumbers to radians per unit of length
du_dx = plan.backward(plan.output.array(1j * scale * kx * (kx != n / 2) * u_hat))
laplacian = plan.backward(plan.output.array(-(scale**2) * (kx**2 + ky**2 + kz**2) * u_hat))

assert np.allclose(du_dx, scale * np.cos(scale * x))
assert np.allclose(laplacian, -(scale**2) * u)

# ---- A stencil beside a transform ----
plan = wefft.Plan((n, n, n), kind="r2c", order="transposed", norm="forward", halo=1)
u = plan.input.array(whole[plan.input.slices])  # of the shape count + 2 on each axis
plan.input.fill_halo(u)
difference = plan.input.array(u[2:, 1:-1, 1:-1] - u[:-2, 1:-1, 1:-1])
difference_hat = plan.forward(difference)

wanted = 2j * np.sin(2 * np.pi * kx / n) * plan.forward(u)
assert np.allclose(difference_hat, wanted)

# ---- A checkpoint ----
plan.input.save("u.npy", u)
u = plan.input.load("u.npy")  # in this job, or in one with other ranks
plan.input.fill_halo(u)  # ghost cells are not saved

assert (u[plan.input.interior] == whole[plan.input.slices]).all()
if comm.rank == 0:
    print("correct")

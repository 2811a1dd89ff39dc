"""Matter clusters under its own gravity in an expanding universe, on NumPy's arrays or CuPy's.
Usage: mpirun -n 2 python -m mpi4py particle_mesh.py [numpy|cupy [SIDE]]"""

import importlib.util
import itertools
import sys
from collections.abc import Iterator
from typing import Any

import numpy as np
from mpi4py import MPI

import wefft

library, side = [*sys.argv[1:], *["numpy", "64"][len(sys.argv) - 1 :]]
xp, n, world = importlib.import_module(library), int(side), MPI.COMM_WORLD
on_host = getattr(xp, "asnumpy", np.asarray)
if library == "cupy":  # a GPU for each rank of the node
    xp.cuda.Device(wefft.local_rank() % xp.cuda.runtime.getDeviceCount()).use()

# A particle reaches one cell beyond its own, and the difference of the potential one more.
plan = wefft.Plan((n, n, n), kind="r2c", order="transposed", norm="forward", halo=2, like=xp)
mesh, modes = plan.input, plan.output
k = xp.stack(xp.broadcast_arrays(*modes.wavenumbers))
k2 = (k * k).sum(0)
inverse_laplacian = -((n / 2 / np.pi) ** 2) * (k2 > 0) / xp.maximum(k2, 1)


def corners(x: Any) -> Iterator[tuple[Any, Any]]:
    """The eight cells of each particle's cloud, as indices of this rank's array, with shares."""
    cell = xp.floor(x).astype(int)
    for corner in map(xp.array, itertools.product((0, 1), repeat=3)):
        index = cell + corner - xp.array(mesh.start) + xp.array(mesh.halo)
        yield tuple(index.T), (1 - abs(x - cell - corner)).prod(1)


def density(x: Any) -> Any:
    rho = mesh.zeros()
    for index, share in corners(x):
        xp.add.at(rho, index, share)
    return mesh.add_halo(rho)


def force(rho_hat: Any, x: Any) -> Any:
    phi = mesh.fill_halo(plan.backward(modes.array(inverse_laplacian * rho_hat)))
    slopes = xp.stack([(xp.roll(phi, 1, d) - xp.roll(phi, -1, d)) / 2 for d in range(3)], -1)
    return sum(slopes[index] * share[:, None] for index, share in corners(x))


def migrate(x: Any, p: Any) -> tuple[Any, Any]:
    """Each particle goes to the rank that owns its cell."""
    x = x % n % n  # once may round up to n
    owners, both = mesh.owner(xp.floor(x).astype(int)), xp.hstack([x, p])
    parts = world.alltoall([on_host(both[owners == rank]) for rank in range(world.size)])
    both = xp.asarray(np.concatenate(parts))
    return both[:, :3], both[:, 3:]


def power_spectrum(rho_hat: Any) -> Any:
    """The variance in each shell of wavenumbers."""
    shell = on_host(xp.rint(xp.sqrt(k2))).astype(int).ravel()
    return world.allreduce(
        np.bincount(shell, on_host(modes.weights * abs(rho_hat) ** 2).ravel(), n)
    )


# One particle in each cell, moved by Zel'dovich's approximation. `a` is the size of the universe.
noise = np.random.default_rng(1).normal(size=(n, n, n)) if world.rank == 0 else None
seed = plan.forward(mesh.scatter(noise)) * 12 * xp.exp(-k2 * (5 / n) ** 2)
sizes = np.geomspace(0.02, 1, 21)
x = xp.stack(xp.broadcast_arrays(*mesh.indices), -1).reshape(-1, 3) + 0.5
shift = force(seed, x)
x, p = migrate(x + sizes[0] * shift, sizes[0] ** 1.5 * shift)

spectra = []
for step, a in enumerate(sizes):  # leapfrog, with kicks from midpoint to midpoint
    rho = density(x)
    rho_hat = plan.forward(rho)
    spectra.append(power_spectrum(rho_hat))
    if step + 1 < len(sizes):
        before, after = np.sqrt(a * sizes[max(step - 1, 0)]), np.sqrt(a * sizes[step + 1])
        p = p + (after**1.5 - before**1.5) / a * force(rho_hat, x)
        x, p = migrate(x + (sizes[step + 1] - a) / after**1.5 * p, p)

# Mass and momentum are kept, Parseval's theorem holds, and the longest waves grow as `a` does.
mass, square = (world.allreduce(float((rho**power).sum())) / n**3 for power in (1, 2))
momentum = abs(world.allreduce(on_host(p.sum(0)))).max() / n**3
growth = np.sqrt(spectra[-1][1] / spectra[0][1]) * sizes[0]
errors = abs(mass - 1), momentum, abs(spectra[-1].sum() / square - 1)
correct = max(errors) < 1e-12 and abs(growth - 1) < 0.15
if world.rank == 0:
    print(
        f"{plan.context.device_name}: variance {square - 1:.6f}, errors {max(errors):.0e}, ", end=""
    )
    print(f"growth {growth:.2f} of linear theory's: {'correct' if correct else 'WRONG'}")

whole = mesh.gather(rho)
if whole is not None and importlib.util.find_spec("matplotlib"):
    from matplotlib import pyplot

    _, (left, right) = pyplot.subplots(1, 2, figsize=(9, 4), layout="constrained")
    left.imshow(np.log1p(whole[: n // 8].mean(0)), cmap="magma")
    left.set(title="Density of a slice", xticks=[], yticks=[])
    for a, spectrum in list(zip(sizes, spectra, strict=True))[::10]:
        right.loglog(range(1, n // 2), spectrum[1 : n // 2], label=f"a = {a:.2f}")
    right.set(title="Power spectrum", xlabel="wavenumber", ylabel="variance in a shell")
    right.legend()
    pyplot.savefig("particle_mesh.png")
sys.exit(not correct)

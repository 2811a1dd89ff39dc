"""Recovers the start of a 2D flow from its end, by gradient descent through its solver, in JAX.
Usage: mpirun -n 2 python -m mpi4py inverse_flow.py [SIDE [ITERATIONS]]"""

import importlib.util
import sys
from typing import Any

import jax
import numpy as np
from mpi4py import MPI

import wefft.jax

n, iterations = map(int, [*sys.argv[1:], *["96", "60"][len(sys.argv) - 1 :]])
world, nu, dt, steps = MPI.COMM_WORLD, 1e-3, 0.04, 25
if world.size > 1:  # one process and one device for each rank
    jax.distributed.initialize(cluster_detection_method="mpi4py")
mesh = jax.make_mesh((world.size,), ("rows",))

# The fields are u, v and the two derivatives of the vorticity.
ADVECTION = """
void advect(const wefft_access *at, const wefft_real *in, wefft_real *out) {
    *out = in[0] * in[2] + in[1] * in[3];
}
void advect_vjp(const wefft_access *at, const wefft_real *in, const wefft_real *out_bar,
                wefft_real *in_bar) {
    for (int i = 0; i < 4; i++) in_bar[i] = *out_bar * in[(i + 2) % 4];
}"""
problem: Any = {"kind": "r2c", "order": "transposed", "modes": 2 * n // 3, "norm": "forward"}
fft = wefft.jax.Plan((n, n), mesh=mesh, **problem)
advect = wefft.jax.Operator(
    (n, n), ADVECTION, "advect", vjp="advect_vjp", inputs=4, mesh=mesh, **problem
)
kx, ky = np.broadcast_arrays(*fft.output.wavenumbers)
k2 = kx**2 + ky**2
to_fields = 1j * np.stack([ky / k2.clip(1), -kx / k2.clip(1), kx, ky])


def slope(w_hat: Any) -> Any:
    return -advect(to_fields * w_hat) - nu * k2 * w_hat


def step(w_hat: Any, _: None) -> tuple[Any, None]:
    """Runge and Kutta's of third order, after Shu and Osher."""
    first = w_hat + dt * slope(w_hat)
    second = (3 * w_hat + first + dt * slope(first)) / 4
    return (w_hat + 2 * (second + dt * slope(second))) / 3, None


def evolve(vorticity: Any) -> Any:
    return fft.backward(jax.lax.scan(step, fft.forward(vorticity), length=steps)[0])


def descend(guess: Any, end: Any) -> tuple[Any, Any]:
    misfit, gradient = jax.value_and_grad(lambda w: ((evolve(w) - end) ** 2).sum())(guess)
    return guess - 0.2 * gradient, misfit / (end**2).sum()


noise = fft.input.array(np.random.default_rng(1).normal(size=(n, n)))
start = fft.backward(fft.forward(noise) * (n / 80 * k2 * np.exp(-k2 / 12)))
end, guess, compiled = jax.jit(evolve)(start), fft.input.zeros(), jax.jit(descend)
for iteration in range(iterations):
    guess, misfit = compiled(guess, end)
    if iteration % 10 == 0 and world.rank == 0:
        print(f"iteration {iteration}: misfit {float(misfit):.2e}", flush=True)

error = float(((guess - start) ** 2).sum() / (start**2).sum()) ** 0.5
fields = {"The true start": start, "The end": end, "The recovered start": guess}
wholes = {title: fft.input.gather(field) for title, field in fields.items()}
if world.rank == 0:
    verdict = "correct" if error < 0.01 else "WRONG"
    print(f"{fft.context.device_name}: the start is off by {error:.1e}: {verdict}")
if world.rank == 0 and importlib.util.find_spec("matplotlib"):
    from matplotlib import pyplot

    _, panels = pyplot.subplots(1, 3, figsize=(10, 3.6), layout="constrained")
    for panel, (title, whole) in zip(panels, wholes.items(), strict=True):
        panel.imshow(whole, cmap="RdBu_r", vmin=-3, vmax=3)
        panel.set(title=title, xticks=[], yticks=[])
    pyplot.savefig("inverse_flow.png")
sys.exit(not error < 0.01)

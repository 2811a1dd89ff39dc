"""Times a jitted round trip of real doubles on JAX's sharded arrays, beside jaxDecomp's.

    mpirun -n 2 python -m mpi4py bench/python_jaxdecomp.py [--side 192]

jaxDecomp has only complex transforms. It takes both of its layouts of slabs, and the faster counts.
"""

import argparse
import statistics
from typing import Any

import jax
import jaxdecomp
import numpy as np
from mpi4py import MPI

import wefft.jax

WORLD = MPI.COMM_WORLD


def timed(call: Any, array: Any) -> float:
    WORLD.Barrier()
    start = MPI.Wtime()
    call(array).block_until_ready()
    return float(WORLD.allreduce(MPI.Wtime() - start, MPI.MAX))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--side", type=int, default=192)
    shape = (parser.parse_args().side,) * 3
    jax.config.update("jax_enable_x64", True)
    jax.distributed.initialize(cluster_detection_method="mpi4py")
    devices, whole = np.array(jax.devices()), np.random.default_rng(1).normal(size=shape)

    mesh = jax.sharding.Mesh(devices, "x")
    plan = wefft.jax.Plan(shape, mesh=mesh, kind="r2c", order="transposed", norm="backward")
    trips = {"wefft": (jax.jit(lambda u: plan.backward(plan.forward(u))), plan.input.array(whole))}
    for grid in ((WORLD.size, 1), (1, WORLD.size)):
        sharding = jax.NamedSharding(
            jax.sharding.Mesh(devices.reshape(grid), ("x", "y")), jax.P("x", "y")
        )
        trips[f"jaxDecomp on {grid}"] = (
            jax.jit(lambda u: jaxdecomp.pifft3d(jaxdecomp.pfft3d(u)).real),
            jax.make_array_from_callback(shape, sharding, lambda index: whole[index]),
        )

    errors = [float(abs(call(array) - array).max()) for call, array in trips.values()]
    rounds = [[timed(*trip) for trip in trips.values()] for _ in range(15)]
    medians = [1e3 * statistics.median(times) for times in zip(*rounds, strict=True)]
    if WORLD.rank == 0:
        print(f"real {shape[0]}^3 there and back, {WORLD.size} ranks on {plan.context.device_name}")
        for name, median, error in zip(trips, medians, errors, strict=True):
            print(f"{name:22}{median:8.1f} ms, error {error:.0e}")
        print(f"wefft is {min(medians[1:]) / medians[0]:.2f} times as fast")
    if not max(errors) < 1e-13:
        raise SystemExit("WRONG")


if __name__ == "__main__":
    main()

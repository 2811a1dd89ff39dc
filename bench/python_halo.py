"""Times a fill of ghost cells, beside CuPy's slices sent through a CUDA-aware MPI.

    mpirun -n 4 python -m mpi4py bench/python_halo.py [--side 512] [--width 2]

The slices go axis by axis, so that edges and corners travel with the faces.
"""

import argparse
import statistics
from collections.abc import Callable
from typing import Any

import cupy
from mpi4py import MPI

import wefft

WORLD = MPI.COMM_WORLD


def fill_by_slices(u: Any, width: int, cart: MPI.Cartcomm) -> None:
    for axis in (2, 1, 0):
        along = cupy.moveaxis(u, axis, 0)
        faces = along[width : 2 * width], along[-2 * width : -width]
        ghosts = along[-width:], along[:width]
        if cart.dims[axis] == 1:
            ghosts[0][...], ghosts[1][...] = faces
            continue
        sent = [cupy.ascontiguousarray(face) for face in faces]  # no copy on axis 0
        received = [g if g.flags.c_contiguous else cupy.empty(g.shape) for g in ghosts]
        cupy.cuda.get_current_stream().synchronize()
        peers = cart.Shift(axis, 1)
        MPI.Request.Waitall(
            [cart.Irecv(received[i], peers[1 - i], i) for i in (0, 1)]
            + [cart.Isend(sent[i], peers[i], i) for i in (0, 1)]
        )
        for ghost, values in zip(ghosts, received, strict=True):
            if values is not ghost:
                ghost[...] = values


def timed(call: Callable[[], object], burst: int = 10) -> float:
    WORLD.Barrier()
    start = MPI.Wtime()
    for _ in range(burst):
        call()
    cupy.cuda.Device().synchronize()
    return float(WORLD.allreduce(MPI.Wtime() - start, MPI.MAX)) / burst


def compare(side: int, width: int, grid: tuple[int, int]) -> None:
    with wefft.Plan((side,) * 3, kind="r2c", halo=width, grid=grid, like=cupy) as plan:
        cart = WORLD.Create_cart((*grid, 1), [True] * 3)
        ours = plan.input.array(cupy.random.default_rng(WORLD.rank).random(plan.input.count))
        theirs = ours.copy()
        calls = (lambda: plan.input.fill_halo(ours), lambda: fill_by_slices(theirs, width, cart))
        rounds = [[timed(call) for call in calls] for _ in range(10)]
        fill, slices = (1e3 * statistics.median(times) for times in zip(*rounds[1:], strict=True))
        if not WORLD.allreduce(bool((ours == theirs).all()), MPI.LAND):
            raise SystemExit("WRONG")
        if WORLD.rank == 0:
            print(f"{plan.context.device_name}, {side}^3 doubles on {grid[0]} x {grid[1]} ranks:")
            print(
                f"  wefft {fill:.3f} ms ({plan.context.way(WORLD.size - 1)}), slices {slices:.3f}"
            )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--side", type=int, default=512)
    parser.add_argument("--width", type=int, default=2)
    arguments = parser.parse_args()
    cupy.cuda.Device(wefft.local_rank() % cupy.cuda.runtime.getDeviceCount()).use()
    rows, columns = MPI.Compute_dims(WORLD.size, 2)
    for grid in dict.fromkeys([(WORLD.size, 1), (rows, columns)]):
        compare(arguments.side, arguments.width, grid)


if __name__ == "__main__":
    main()

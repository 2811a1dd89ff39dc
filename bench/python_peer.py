"""Times a real forward and a backward transform of NumPy's arrays, beside mpi4py-fft's.

    mpirun -n 2 python -m mpi4py bench/python_peer.py [--side 256]

Both take slabs, leave the spectrum transposed, scale the forward transform, and work on arrays of
their own making. mpi4py-fft plans with FFTW_MEASURE, with and without `collapse`, and the faster
counts. All take turns, so they meet the same noise.
"""

import argparse
import statistics
from collections.abc import Callable

import mpi4py_fft
import numpy as np
from mpi4py import MPI

import wefft

WORLD = MPI.COMM_WORLD


def timed(call: Callable[[], object]) -> float:
    WORLD.Barrier()
    start = MPI.Wtime()
    call()
    return float(WORLD.allreduce(MPI.Wtime() - start, MPI.MAX))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--side", type=int, default=256)
    parser.add_argument("--repeats", type=int, default=15)
    arguments = parser.parse_args()
    shape = (arguments.side,) * 3

    peer, collapsed = (
        mpi4py_fft.PFFT(WORLD, shape, dtype=float, grid=(-1,), collapse=collapse)
        for collapse in (False, True)
    )
    with wefft.Plan(shape, kind="r2c", order="transposed", norm="forward") as plan:
        if not WORLD.allreduce(peer.shape(True) == plan.output.shape, MPI.LAND):
            raise SystemExit("the two deal out this side differently; take a multiple of the ranks")
        values = np.random.default_rng(WORLD.rank).uniform(-1, 1, plan.input.shape)
        u, u_hat = plan.input.array(values), plan.output.empty()
        peer.forward.input_array[...] = collapsed.forward.input_array[...] = values
        expected = peer.forward()
        differences = [plan.forward(u, u_hat) - expected, expected]
        error, size = (WORLD.allreduce(float(np.vdot(z, z).real)) for z in differences)

        # Given no arrays, mpi4py-fft copies nothing in or out.
        calls: dict[str, Callable[[], object]] = {
            "wefft": lambda: plan.backward(plan.forward(u, u_hat), u),
            "mpi4py-fft": lambda: (peer.forward(), peer.backward()),
            "collapsed": lambda: (collapsed.forward(), collapsed.backward()),
        }
        peer.backward()
        rounds = [[timed(call) for call in calls.values()] for _ in range(arguments.repeats + 1)]
        device = plan.context.device_name

    if WORLD.rank == 0:
        print(f"real {arguments.side}^3 there and back, {WORLD.size} ranks on {device}")
        medians = []
        for name, times in zip(calls, zip(*rounds[1:], strict=True), strict=True):
            medians.append(statistics.median(times))
            print(f"{name:12}{1e3 * medians[-1]:8.1f} ms (at best {1e3 * min(times):.1f})")
        print(f"wefft is {min(medians[1:]) / medians[0]:.2f} times as fast")
        print(f"the spectra differ by {(error / size) ** 0.5:.1e}")
    if (error / size) ** 0.5 > 2e-15:
        raise SystemExit("WRONG")


if __name__ == "__main__":
    main()

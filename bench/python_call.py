"""Times a real forward transform from Python, on the GPU arrays of CuPy and of PyTorch.

It times as `wefft bench` does, so the two can be compared:
    wefft bench 512x512x512 --kind r2c --runtime cuda --json >c.json
    python bench/python_call.py --beside c.json
"""

import argparse
import importlib
import json
import math
import statistics
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np

import wefft


def timed(plan: wefft.Plan, call: Callable[[], object], burst: int) -> tuple[float, float]:
    """The seconds for each call of a burst: until the device is done, and on the host alone."""
    plan.context.finish()
    start = time.perf_counter()
    for _ in range(burst):
        call()
    returned = time.perf_counter()
    plan.context.finish()
    return (time.perf_counter() - start) / burst, (returned - start) / burst


def measure(plan: wefft.Plan, call: Callable[[], object]) -> tuple[float, float]:
    call()
    first, _ = timed(plan, call, 1)
    burst = math.ceil(5e-3 / first)
    runs = [timed(plan, call, burst) for _ in range(max(5, min(200, int(1 / (first * burst)))))]
    return statistics.median(run[0] for run in runs), statistics.median(run[1] for run in runs)


def bench(library: str, n: int, c_seconds: float | None) -> bool:
    xp: Any = importlib.import_module(library)
    with wefft.Plan((n, n, n), kind="r2c", like=xp) as plan:
        u = plan.input.array(np.random.default_rng(1).uniform(-1, 1, plan.input.shape))
        out = plan.output.empty()
        print(f"{library}, real {n}^3 on {plan.context.device_name} ({plan.context.runtime})")
        for name, call in (
            ("into out", lambda: plan.forward(u, out)),
            ("into a new array", lambda: plan.forward(u)),
        ):
            seconds, on_host = measure(plan, call)
            ratio = f", {seconds / c_seconds:.3f} times C's" if c_seconds else ""
            print(f"  {name:17}{1e3 * seconds:.3f} ms{ratio}; {1e6 * on_host:.0f} us on the host")

        expected = xp.fft.rfftn(u)
        error = max(
            math.sqrt(float((abs(result - expected) ** 2).sum() / (abs(expected) ** 2).sum()))
            for result in (out, plan.forward(u))
        )
    correct = error < 2e-15  # each of the two may be off by 1e-15
    print(f"  differs from {library}.fft by {error:.1e}: {'correct' if correct else 'WRONG'}")
    return correct


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("libraries", nargs="*", default=["cupy", "torch"])
    parser.add_argument("--side", type=int, default=512)
    parser.add_argument("--beside", type=Path, help="the output of wefft bench --json")
    arguments = parser.parse_args()
    c_seconds = None
    if arguments.beside:
        from_c = json.loads(arguments.beside.read_text())
        c_seconds = from_c["seconds"]
        print(f"C on {from_c['device']} ({from_c['runtime']}): {1e3 * c_seconds:.3f} ms")
    results = [bench(library, arguments.side, c_seconds) for library in arguments.libraries]
    sys.exit(0 if all(results) else 1)


if __name__ == "__main__":
    main()

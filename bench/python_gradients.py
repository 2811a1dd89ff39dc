"""Times the value and the gradient of a loss on one device, beside the framework's own FFT.

    python bench/python_gradients.py torch|jax trip [--side 512]
    python bench/python_gradients.py jax product --side 256

"trip" is a real transform there and back. "product" is u x omega with the 2/3 rule, from the kept
modes of six fields to those of three. Both are in double precision. The two take turns.
"""

import argparse
import functools
import statistics
import time
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

import wefft

CROSS = """
void cross(const wefft_real *a, const wefft_real *b, wefft_real *c) {
    c[0] = a[1] * b[2] - a[2] * b[1];
    c[1] = a[2] * b[0] - a[0] * b[2];
    c[2] = a[0] * b[1] - a[1] * b[0];
}
void product(const wefft_access *at, const wefft_real *in, wefft_real *out) {
    cross(in, in + 3, out);
}
void product_vjp(const wefft_access *at, const wefft_real *in, const wefft_real *out_bar,
                 wefft_real *in_bar) {
    cross(in + 3, out_bar, in_bar);
    cross(out_bar, in, in_bar + 3);
}"""
REAL: Any = {"kind": "r2c", "order": "transposed"}


class Contest(NamedTuple):
    calls: list[Callable[[], Any]]  # wefft's and the framework's; each gives a value and a gradient
    wait: Callable[[Any], Any]
    device: str
    peak_bytes: Callable[[], int] = lambda: 0  # of the framework's allocator
    workspace_bytes: Callable[[], int] = lambda: 0


def in_torch(n: int) -> Contest:
    import torch

    plan = wefft.Plan((n, n, n), norm="backward", like=torch, **REAL)
    u = plan.input.empty().normal_().requires_grad_()

    def run(there: Any, back: Any) -> Any:
        loss = (back(there(u)) ** 2).sum()
        return loss.detach(), *torch.autograd.grad(loss, u)

    pairs = (plan.forward, plan.backward), (torch.fft.rfftn, torch.fft.irfftn)
    calls: list[Any] = [functools.partial(run, *pair) for pair in pairs]
    return Contest(calls, lambda result: result[0].item(), plan.context.device_name)


def product_by_jnp(fields: Any, n: int) -> Any:
    import jax.numpy as jnp

    half = fields.shape[-1]
    kept = np.r_[:half, n - half + 1 : n]
    for axis in (1, 2):
        low, high = jnp.split(fields, [half], axis)
        gap = jnp.zeros((*low.shape[:axis], n - len(kept), *low.shape[axis + 1 :]), low.dtype)
        fields = jnp.concatenate([low, gap, high], axis)
    grid = jnp.fft.irfftn(fields, (n, n, n), norm="forward")
    modes = jnp.fft.rfftn(jnp.cross(grid[:3], grid[3:], axis=0), (n, n, n), norm="forward")
    return modes[..., :half][:, kept][:, :, kept]


def in_jax(n: int, case: str) -> Contest:
    import jax
    import jax.numpy as jnp

    from wefft import jax as sharded

    jax.config.update("jax_enable_x64", True)
    mesh = jax.sharding.Mesh(jax.devices()[:1], "x")
    plan: Any
    if case == "trip":
        plan = sharded.Plan((n, n, n), mesh=mesh, norm="backward", **REAL)
        maps = lambda u: plan.backward(plan.forward(u)), lambda u: jnp.fft.irfftn(jnp.fft.rfftn(u))
        u = jax.random.normal(jax.random.key(1), plan.input.shape)
    else:
        problem = {"mesh": mesh, "modes": 2 * n // 3 | 1, "norm": "forward", **REAL}
        fields: Any = {"inputs": 6, "outputs": 3, "vjp": "product_vjp"}
        plan = sharded.Operator((n, n, n), CROSS, "product", **fields, **problem)
        maps = plan, functools.partial(product_by_jnp, n=n)
        random = np.random.default_rng(1)
        with wefft.Plan((n, n, n), modes=problem["modes"], norm="ortho", **REAL) as fft:
            u = plan.input.array([fft.forward(random.normal(size=(n, n, n))) for _ in range(6)])

    def loss(through: Any, u: Any) -> Any:
        result = through(u)
        return (result.real**2 + result.imag**2).sum()

    compiled = [jax.jit(jax.value_and_grad(functools.partial(loss, through))) for through in maps]
    return Contest(
        [functools.partial(call, u) for call in compiled],
        jax.block_until_ready,
        plan.context.device_name,
        lambda: (jax.devices()[0].memory_stats() or {}).get("peak_bytes_in_use", 0),
        lambda: plan.workspace_bytes,
    )


def milliseconds(contest: Contest, call: Callable[[], Any], burst: int = 5) -> float:
    start = time.perf_counter()
    for _ in range(burst - 1):
        call()
    contest.wait(call())
    return 1e3 * (time.perf_counter() - start) / burst


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("framework", choices=("torch", "jax"))
    parser.add_argument("case", choices=("trip", "product"))
    parser.add_argument("--side", type=int, default=512)
    arguments = parser.parse_args()
    n, framework, case = arguments.side, arguments.framework, arguments.case
    if (framework, case) == ("torch", "product"):
        parser.error("the product is measured in JAX")
    contest = in_torch(n) if framework == "torch" else in_jax(n, case)

    peaks = []  # the allocator knows only its peak so far, so the smaller comes first
    for call in contest.calls:
        contest.wait(call())
        peaks.append(contest.peak_bytes())
    peaks[0] += contest.workspace_bytes()
    pairs = zip(*(call() for call in contest.calls), strict=True)
    error = max(float((abs(a - b) ** 2).sum() / (abs(b) ** 2).sum()) ** 0.5 for a, b in pairs)
    rounds = [[milliseconds(contest, call) for call in contest.calls] for _ in range(7)]
    ours, theirs = map(statistics.median, zip(*rounds, strict=True))

    print(f"{contest.device}, {case} on {n}^3 in {framework}: the results differ by {error:.0e}")
    print(f"  wefft {ours:.2f} ms, its own FFT {theirs:.2f} ms: {theirs / ours:.2f} times as fast")
    if peaks[1]:
        print(f"  peak memory {peaks[0] / 2**30:.2f} GiB and {peaks[1] / 2**30:.2f} GiB")
    if not error < 1e-13:
        raise SystemExit("WRONG")


if __name__ == "__main__":
    main()

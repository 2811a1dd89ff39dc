"""A Fourier neural operator learns a smoothing with a nonlinear source, in PyTorch.
Usage: mpirun -n 2 python -m mpi4py neural_operator.py [cpu|cuda [STEPS]]"""

import importlib.util
import sys
from typing import Any

import numpy as np
import torch
from mpi4py import MPI

import wefft

place, steps = [*sys.argv[1:], *["cpu", "150"][len(sys.argv) - 1 :]]
n, samples, channels, world = 64, 16, 8, MPI.COMM_WORLD
if place == "cuda":  # a GPU for each rank of the node
    torch.cuda.set_device(wefft.local_rank() % torch.cuda.device_count())
device, random = torch.device(place), np.random.default_rng(1)

# Only the kept modes are ever computed or sent.
problem: Any = {"kind": "r2c", "order": "transposed", "modes": 17, "norm": "forward", "dtype": "f"}
data = wefft.Plan((n, n), batch=samples, like=device, **problem)
layer = wefft.Plan((n, n), batch=(samples, channels), like=device, **problem)
k2: Any = sum(k**2 for k in data.output.wavenumbers)


def draw_problems() -> tuple[Any, Any]:
    """Smooth fields f, and the u for which u - laplacian(u) / 8 = f + f^2."""
    noise = data.input.array(random.normal(size=data.input.global_shape)[data.input.slices])
    f = data.backward(data.output.array(12 * data.forward(noise) * torch.exp(-k2 / 16)))
    return f, data.backward(data.output.array(data.forward(f + f**2) / (1 + k2 / 8)))


def parameter(*shape: int) -> Any:
    return torch.tensor(
        random.normal(size=shape), dtype=torch.float32, device=device
    ).requires_grad_()


# All ranks have the weights that act at a point. Each has the spectral weights of its own modes.
lift, bias, skip, project = (parameter(channels, 1, 1) for _ in range(4))
spectral = torch.zeros((channels, channels, *k2.shape), dtype=torch.complex64, device=device)
spectral.requires_grad_()


def model(f: Any) -> Any:
    v = torch.nn.functional.gelu(lift * f[:, None] + bias)
    mixed = layer.backward(torch.einsum("sixy,ioxy->soxy", layer.forward(v), spectral))
    return (project * (mixed + 0.1 * skip * v)).sum(1)


optimizer, losses = torch.optim.Adam([lift, bias, skip, project, spectral], lr=0.01), []
for step in range(int(steps)):
    f, u = draw_problems()
    guess = model(f)
    loss = ((guess - u) ** 2).sum() / (samples * n * n)  # this rank's term of the mean
    optimizer.zero_grad()
    loss.backward()
    for shared in (lift, bias, skip, project):
        shared.grad.copy_(world.allreduce(shared.grad.cpu()))
    optimizer.step()
    losses.append(world.allreduce(loss.item()))
    if step % 30 == 0 and world.rank == 0:
        print(f"step {step}: loss {losses[-1]:.2e}", flush=True)

correct = losses[-1] < losses[0] / 100
fields = {"f": f, "u": u, "The layer's u": guess.detach()}
wholes = {title: data.input.gather(field) for title, field in fields.items()}
if world.rank == 0:
    verdict = "correct" if correct else "WRONG"
    print(
        f"{layer.context.device_name}: the loss fell {losses[0] / losses[-1]:.0f} times: {verdict}"
    )
if world.rank == 0 and importlib.util.find_spec("matplotlib"):
    from matplotlib import pyplot

    _, panels = pyplot.subplots(1, 4, figsize=(12, 3.2), layout="constrained")
    for panel, (title, whole) in zip(panels, wholes.items(), strict=False):
        panel.imshow(np.asarray(whole)[0], cmap="RdBu_r", vmin=-2, vmax=2)
        panel.set(title=title, xticks=[], yticks=[])
    panels[3].semilogy(losses)
    panels[3].set(title="Loss", xlabel="step")
    pyplot.savefig("neural_operator.png")
sys.exit(not correct)

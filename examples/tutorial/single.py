"""The Poisson equation on one rank."""

import numpy as np

import wefft

n = (12, 10, 8)
plan = wefft.Plan(n, kind="r2c", norm="backward")
x, y, z = (2 * np.pi * i / length for i, length in zip(plan.input.indices, n, strict=True))
exact = np.sin(x) * np.cos(2 * y) * np.sin(3 * z)

f_hat = plan.forward(-14 * exact)
k2 = sum(k**2 for k in plan.output.wavenumbers)
f_hat *= (k2 > 0) / -np.maximum(k2, 1)
u = plan.backward(f_hat)

print(f"u {u.shape} {u.dtype}, f_hat {f_hat.shape} {f_hat.dtype}")
print("correct" if np.allclose(u, exact, rtol=0, atol=1e-14) else "WRONG")

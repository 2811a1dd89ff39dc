"""The Poisson equation as one operator, with the Green's function in a table."""

import numpy as np
from mpi4py import MPI

import wefft

n = (12, 10, 8)
source = """
void solve(const wefft_access *at, const wefft_complex *in, wefft_complex *out,
           const wefft_real *green)
{ *out = *green * *in; }"""
poisson = wefft.Operator(
    n, source, "solve", side="output", tables="real", kind="r2c", norm="backward"
)
k2 = sum(k**2 for k in poisson.table.wavenumbers)
green = poisson.tables[0].array((k2 > 0) / -np.maximum(k2, 1))

x, y, z = (2 * np.pi * i / length for i, length in zip(poisson.input.indices, n, strict=True))
exact = np.sin(x) * np.cos(2 * y) * np.sin(3 * z)
u = poisson(-14 * exact, tables=[green])

tables = MPI.COMM_WORLD.gather(f"{poisson.table.shape} from {poisson.table.start}")
error = poisson.output.gather(u - exact)
if error is not None:
    for rank, table in enumerate(tables or ()):
        print(f"rank {rank}: table {table}")
    print("correct" if abs(error).max() < 1e-14 else "WRONG")

"""Problems for the tests of gradients, in PyTorch and in JAX."""

import numpy as np

from checks import WORLD

R2R = ("r2hc", "hc2r", "dht", *(f"d{sort}t{kind}" for sort in "cs" for kind in range(1, 5)))
GRID = (2, 2) if WORLD.size == 4 else None


def draw_fourier(seed):
    """What the frameworks' own FFTs can do too."""
    pick = np.random.default_rng(seed)
    n = tuple(pick.integers(2, 12, pick.integers(2, 4)).tolist())
    return n, {
        "kind": str(pick.choice(["c2c", "r2c"])),
        "order": str(pick.choice(["natural", "transposed"])),
        "norm": str(pick.choice(["backward", "ortho", "forward"])),
        "batch": [None, 2][pick.integers(2)],
        "grid": GRID if len(n) == 3 else None,
    }


def transform(xp, x, n, keywords, forward):
    """A half spectrum goes back as wefft's does, whether or not it is Hermitian."""
    axes, norm = tuple(range(-len(n), 0)), keywords["norm"]
    if keywords["kind"] == "c2c":
        return (xp.fft.fftn if forward else xp.fft.ifftn)(x, n, axes, norm)
    if forward:
        return xp.fft.rfftn(x, n, axes, norm)
    lines = xp.fft.ifftn(x, n[:-1], axes[:-1], norm)
    kept = np.array([2 * i % n[-1] != 0 for i in range(x.shape[-1])], float).tolist()
    imag = lines.imag * (
        lines.imag.new_tensor(kept) if hasattr(x, "new_tensor") else np.array(kept)
    )
    return xp.fft.irfft(lines.real + 1j * imag, n[-1], -1, norm)


def draw_problem(seed, in_place=False):
    """Any kind of axis, with modes, points, scales, twiddles and halos."""
    pick = np.random.default_rng(seed)
    kind = ("r2c", "r2r", "c2c", "r2c", "transpose")[seed % 5]
    n = pick.integers(2, 14, 2 if kind == "transpose" else pick.integers(1, 4)).tolist()
    keywords = {"kind": kind, "forward_scale": 0.3, "backward_scale": -2, "in_place": in_place}
    keywords |= {"halo": pick.integers(0, 3, len(n)), "batch": [None, (2, 3)][pick.integers(2)]}
    keywords |= {"tuple": [None, None, 2][pick.integers(3)], "grid": GRID if len(n) == 3 else None}
    if kind == "transpose":
        return n, keywords | {"twiddle": True}
    sorts = [str(pick.choice(["default", "r2r", "skip"])) for _ in n[1:]] + ["default"]
    is_r2r = [sort == "r2r" or (sort, kind) == ("default", "r2r") for sort in sorts]
    keywords |= {"axis": sorts, "r2r": [str(pick.choice(R2R)) if r else None for r in is_r2r]}
    for name in ("modes", "points"):
        counts = [int(pick.integers(1, length + 1)) for length in n]
        keywords[name] = [
            count if sort != "skip" and pick.integers(3) == 0 else None
            for count, sort in zip(counts, sorts, strict=True)
        ]
    if len(n) > 1 or kind == "c2c":
        keywords["order"] = str(pick.choice(["natural", "transposed"]))
    return n, keywords


PRODUCT = """
void f(const wefft_access *at, const wefft_real *in, wefft_real *out)
{
    *out = at->values[0] * in[0] * in[1] * in[1];
}
void f_vjp(const wefft_access *at, const wefft_real *in, const wefft_real *out_bar,
           wefft_real *in_bar)
{
    in_bar[0] = at->values[0] * *out_bar * in[1] * in[1];
    in_bar[1] = at->values[0] * *out_bar * 2 * in[0] * in[1];
}"""
FILTER = """
void f(const wefft_access *at, const wefft_complex *in, wefft_complex *out, const wefft_real *gain)
{
    out[0] = *in * (in->x * gain[0]);
    out[1] = *in * (at->values[0] * gain[1] * at->wavenumber[0]);
}
void f_vjp(const wefft_access *at, const wefft_complex *in, const wefft_complex *out_bar,
           wefft_complex *in_bar, const wefft_real *gain)
{
    *in_bar = out_bar[0] * (in->x * gain[0]) +
              out_bar[1] * (at->values[0] * gain[1] * at->wavenumber[0]);
    in_bar->x += gain[0] * (out_bar[0].x * in->x + out_bar[0].y * in->y);
}"""
ON_GRID = {"inputs": 2, "norm": "ortho", "grid": GRID}
IN_SPECTRUM = {"side": "output", "outputs": 2, "tables": "real", "components": 2, "norm": "ortho"}
OPERATORS = {
    "product": ((7, 6, 9), PRODUCT, {"kind": "r2c", "order": "transposed", "modes": 5, **ON_GRID}),
    "batch": ((5, 6, 8), PRODUCT, {"kind": "r2c", "batch": (2, 2), "outputs": 1, **ON_GRID}),
    "cosines": ((5, 6, 4), PRODUCT, {"kind": "r2r", "r2r": ("dct1", "dst2", "r2hc"), **ON_GRID}),
    "filter": ((6, 5, 8), FILTER, {"kind": "r2c", "halo": 1, "batch": 2, **IN_SPECTRUM}),
    "mixed": (
        (5, 4, 6),
        FILTER,
        {"axis": ("r2r", "r2r", None), "r2r": ("dct3", "hc2r", None), "tuple": 2, **IN_SPECTRUM},
    ),
}

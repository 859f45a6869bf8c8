"""Which channels form a pair: (2i, 2i + 1) when "interleaved", (i, i + d/2) when "half"."""

from __future__ import annotations

import numpy as np
from numpy.typing import ArrayLike

from ._arguments import Array, count, one_of, real_array


def rotary_width(d: int, rotary_dim: int | None, name: str = "x") -> int:
    """How many of the d channels are paired up."""
    if rotary_dim is None:
        if d % 2:
            raise ValueError(
                f"{name} has odd width {d}, but channels turn in pairs. "
                f"Pass rotary_dim={d - 1} to leave the last channel as it is"
            )
        return d
    if count("rotary_dim", rotary_dim, minimum=0) % 2 or rotary_dim > d:
        raise ValueError(f"rotary_dim must be even and at most the width {d}, got {rotary_dim}")
    return int(rotary_dim)


def pair_channels(layout: str, width: int) -> tuple[slice, slice]:
    """The channels that hold the first and the second members of all the pairs."""
    if one_of("layout", layout, "interleaved", "half") == "interleaved":
        return slice(0, width, 2), slice(1, width, 2)
    return slice(0, width // 2), slice(width // 2, width)


def convert_layout(
    x: ArrayLike, source: str, target: str, *, rotary_dim: int | None = None
) -> Array:
    """Reorder the channels of x, (..., d), so that its pairs lie where `target` expects them.

    >>> convert_layout([0, 1, 2, 3, 4, 5], "interleaved", "half")
    array([0, 2, 4, 1, 3, 5])
    """
    width = rotary_width(real_array("x", x, min_axes=1).shape[-1], rotary_dim)
    old_first, old_second = pair_channels(one_of("source", source, "interleaved", "half"), width)
    first, second = pair_channels(one_of("target", target, "interleaved", "half"), width)
    x = np.asarray(x)
    out = x.copy()
    out[..., first], out[..., second] = x[..., old_first], x[..., old_second]
    return out


def convert_projection(
    weight: ArrayLike, n_heads: int, source: str, target: str, *, rotary_dim: int | None = None
) -> Array:
    """Reorder a Q or K weight, (n_heads · d, d_in), or bias, within each head.

    >>> convert_projection(np.arange(8), 2, "interleaved", "half")
    array([0, 2, 1, 3, 4, 6, 5, 7])
    """
    shape = real_array("weight", weight, min_axes=1).shape
    if len(shape) > 2:
        raise ValueError(
            f"weight must be a matrix, (n_heads · d, d_in), or a bias; got shape {shape}"
        )
    if shape[0] % count("n_heads", n_heads):
        raise ValueError(f"n_heads={n_heads} does not divide the rows of weight, shape {shape}")
    d = shape[0] // n_heads
    rotary_dim = rotary_width(d, rotary_dim, "each head of weight")
    rows = np.arange(shape[0]).reshape(n_heads, d)
    return np.asarray(weight)[convert_layout(rows, source, target, rotary_dim=rotary_dim).ravel()]

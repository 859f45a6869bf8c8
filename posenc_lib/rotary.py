"""RoPE: read each pair of channels as a complex number, and turn it by one multiplication."""

from __future__ import annotations

import numpy as np
from numpy.typing import ArrayLike

from . import sinusoids
from ._arguments import Array, finite_float64, positive, real_array, token_positions
from ._turning import multiply_pairs, phasors
from .layouts import pair_channels, rotary_width


def rope(
    x: ArrayLike,
    positions: ArrayLike | None = None,
    *,
    base: float = 10000.0,
    layout: str = "interleaved",
    rotary_dim: int | None = None,
    frequencies: ArrayLike | None = None,
    attention_factor: float = 1.0,
) -> Array:
    """Turn pair i of the token at position p by p ω_i: (a + ib) → (a + ib) · exp(i p ω_i).

    x is (..., L, d), and the result has its shape and floating dtype. positions default to
    0..L-1, and are a scalar, (L,), or have x.ndim - 1 axes that broadcast. Only the first
    rotary_dim channels turn. For a scaled RoPE, `frequencies` (one per pair) replaces those of
    `base`, and `attention_factor` multiplies the turned channels.

    >>> rope([[1, 2, 3, 4]], [1]).round(4)
    array([[-1.1426,  1.9221,  2.9599,  4.0298]])
    >>> rope([[1, 2, 3, 4]], [1], layout="half").round(4)
    array([[-1.9841,  1.9599,  2.4624,  4.0198]])
    """
    x = real_array("x", x, min_axes=2)
    width = rotary_width(x.shape[-1], rotary_dim)
    first, second = pair_channels(layout, width)
    p, omega = token_positions(positions, x.shape), _omega(width, base, frequencies)
    factor = positive("attention_factor", attention_factor)
    turns = phasors(p, omega, factor, like=x)  # factor · exp(i p ω)
    return multiply_pairs(x, first, second, turns)


def _omega(width: int, base: float, frequencies: ArrayLike | None) -> Array:
    if frequencies is None:
        return sinusoids.frequencies(width, base=base) if width else np.empty(0)
    omega = finite_float64("frequencies", frequencies)
    if omega.shape != (width // 2,):
        raise ValueError(f"frequencies needs shape ({width // 2},), one a pair; got {omega.shape}")
    return omega

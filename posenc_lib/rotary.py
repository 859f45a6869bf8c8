"""RoPE: read each pair of channels as a complex number, and turn it by one multiplication."""

from __future__ import annotations

import numpy as np
from numpy.typing import ArrayLike

from . import sinusoids
from ._arguments import Array, finite_float64, positive, real_array, token_positions
from .layouts import pair_channels, rotary_width

CACHED_PAIRS = 2**17  # about as many complex numbers as stay in the processor's cache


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
    omega = _omega(width, base, frequencies)
    turns = _phasors(
        token_positions(positions, x.shape), omega, np.result_type(x.dtype, np.complex64)
    )
    if positive("attention_factor", attention_factor) != 1:
        turns *= attention_factor

    out = np.empty(x.shape, x.dtype)
    out[..., width:] = x[..., width:]
    if layout == "interleaved" and x.dtype == turns.real.dtype and x.strides[-1] == x.itemsize:
        # Interleaved floats already are complex numbers in memory, so nothing is copied.
        pairs, turned = x[..., :width].view(turns.dtype), out[..., :width].view(turns.dtype)
        np.multiply(pairs, turns, out=turned)
    else:
        _turn(x, np.broadcast_to(turns, (*x.shape[:-1], width // 2)), out, first, second)
    return out


def _phasors(positions: Array, omega: Array, dtype: np.dtype) -> Array:
    """exp(i p ω). Whole turns are dropped in float64, so that what is left survives rounding."""
    cycles = positions[..., None] * (omega / (2 * np.pi))
    cycles -= np.rint(cycles)
    angles = np.multiply(cycles, 2 * np.pi, dtype=np.finfo(dtype).dtype)
    del cycles
    turns = np.empty(angles.shape, dtype)
    np.cos(angles, out=turns.real)
    np.sin(angles, out=turns.imag)
    return turns


def _turn(x: Array, turns: Array, out: Array, first: slice, second: slice) -> None:
    """Gather the pairs, multiply, and put them back, in pieces that stay in the cache."""
    if turns.size > CACHED_PAIRS and x.ndim > 1:
        step = CACHED_PAIRS * len(x) // turns.size
        for start in range(0, len(x), step or 1):
            piece = slice(start, start + step) if step else start
            _turn(x[piece], turns[piece], out[piece], first, second)
        return
    pairs = np.empty(turns.shape, turns.dtype)
    pairs.real, pairs.imag = x[..., first], x[..., second]
    pairs *= turns
    out[..., first], out[..., second] = pairs.real, pairs.imag


def _omega(width: int, base: float, frequencies: ArrayLike | None) -> Array:
    if frequencies is None:
        return sinusoids.frequencies(width, base=base) if width else np.empty(0)
    omega = finite_float64("frequencies", frequencies)
    if omega.shape != (width // 2,):
        raise ValueError(f"frequencies needs shape ({width // 2},), one a pair; got {omega.shape}")
    return omega

"""Positions as phasors. One complex channel does the work of a pair of real ones."""

import numpy as np
from numpy.typing import ArrayLike

from .._arguments import Array, count, finite_float64, token_positions
from ..sinusoids import frequencies
from ._arguments import complex_array


def sinusoidal(positions: ArrayLike, n_channels: int, *, base: float = 10000.0) -> Array:
    """exp(i p ω_c) with ω_c = base^(-c / n_channels), of shape (*positions.shape, n_channels).

    The real table of width 2 · n_channels holds the imaginary parts in its even columns (sines)
    and the real parts in its odd columns (cosines).

    >>> sinusoidal(1, 2).round(4)
    array([0.5403+0.8415j, 1.    +0.01j  ])
    """
    omega = frequencies(2 * count("n_channels", n_channels), base=base)
    return np.exp(1j * finite_float64("positions", positions)[..., None] * omega)


def rope(z: ArrayLike, positions: ArrayLike | None = None, *, base: float = 10000.0) -> Array:
    """z · exp(i p ω_c): the interleaved RoPE of x, where z_c = x[2c] + i x[2c + 1].

    z is (..., L, n_channels), and the result has its shape and precision. positions default to
    0..L-1, and are a scalar, (L,), or have z.ndim - 1 axes that broadcast.

    >>> rope([[1 + 2j, 3 + 4j]], [1]).round(4)
    array([[-1.1426+1.9221j,  2.9599+4.0298j]])
    """
    z = complex_array("z", z, min_axes=2)
    turns = sinusoidal(token_positions(positions, z.shape), z.shape[-1], base=base)
    return z * turns.astype(z.dtype)

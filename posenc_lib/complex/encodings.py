"""Positions as phasors. One complex channel does the work of a pair of real ones."""

from __future__ import annotations

import numpy as np
from numpy.typing import ArrayLike

from .._arguments import Array, count, finite_float64, positive, token_positions
from ..sinusoids import frequencies
from ._arguments import complex_array, with_width
from .module import Module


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


class _PositionalEncoding(Module):
    def __init__(self, dim: int, base: float = 10000.0) -> None:
        self.dim, self.base = count("dim", dim), positive("base", base)

    def _with_phasors(self, input: ArrayLike, offset: int) -> tuple[Array, Array]:
        z = with_width("input", input, self.dim, min_axes=2)
        positions = count("offset", offset, minimum=0) + np.arange(z.shape[-2])
        return z, sinusoidal(positions, self.dim, base=self.base).astype(z.dtype)


class SinusoidalPositionalEncoding(_PositionalEncoding):
    """z + exp(i p ω_c), for z of shape (..., L, dim) and p = offset + row.

    >>> SinusoidalPositionalEncoding(1)([[10], [10]]).round(4)
    array([[11.    +0.j    ],
           [10.5403+0.8415j]])
    """

    def forward(self, input: ArrayLike, offset: int = 0) -> Array:
        z, phasors = self._with_phasors(input, offset)
        return z + phasors


class RotaryEmbedding(_PositionalEncoding):
    """z · exp(i p ω_c), for z of shape (..., L, dim) and p = offset + row.

    >>> RotaryEmbedding(1)([[10]], offset=1).round(3)
    array([[5.403+8.415j]])
    """

    def forward(self, input: ArrayLike, offset: int = 0) -> Array:
        z, phasors = self._with_phasors(input, offset)
        return z * phasors

    def rotate_q_k(self, q: ArrayLike, k: ArrayLike, offset: int = 0) -> tuple[Array, Array]:
        """Turn the queries and the keys, both counted from the same position."""
        return self(q, offset), self(k, offset)

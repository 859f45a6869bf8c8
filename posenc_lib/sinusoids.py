"""The sinusoidal encoding: one clock per pair of channels, each slower than the last."""

from __future__ import annotations

import numpy as np
from numpy.typing import ArrayLike

from ._arguments import Array, count, finite_float64, number, one_of, positive, real_array


def frequencies(d_model: int, *, base: float = 10000.0) -> Array:
    """ω_i = base^(-2i / d_model) in radians per position, one per pair: (ceil(d_model / 2),).

    >>> frequencies(4)
    array([1.  , 0.01])
    """
    d_model = count("d_model", d_model)
    return positive("base", base) ** (-np.arange(0, d_model, 2) / d_model)


def sinusoidal(
    positions: ArrayLike, d_model: int, *, base: float = 10000.0, layout: str = "interleaved"
) -> Array:
    """PE(p, 2i) = sin(p ω_i) and PE(p, 2i + 1) = cos(p ω_i), of shape (*positions.shape, d_model).

    An odd width ends on a sine. Layout "half" puts all the sines before all the cosines.

    >>> sinusoidal([0, 1], 4).round(4)
    array([[0.    , 1.    , 0.    , 1.    ],
           [0.8415, 0.5403, 0.01  , 1.    ]])
    """
    one_of("layout", layout, "interleaved", "half")
    angles = finite_float64("positions", positions)[..., None] * frequencies(d_model, base=base)
    sines, cosines = np.sin(angles), np.cos(angles[..., : d_model // 2])
    if layout == "half":
        return np.concatenate([sines, cosines], axis=-1)
    encoding = np.empty((*angles.shape[:-1], d_model))
    encoding[..., 0::2], encoding[..., 1::2] = sines, cosines
    return encoding


def shift_matrix(k: float, d_model: int, *, base: float = 10000.0) -> Array:
    """The block-diagonal M, (d_model, d_model), with M @ PE(p) = PE(p + k) for every p.

    >>> np.allclose(shift_matrix(3, 8) @ sinusoidal(5, 8), sinusoidal(8, 8))
    True
    """
    angles = number("k", k) * frequencies(d_model, base=base)
    if d_model % 2:
        raise ValueError(f"d_model must be even, as a lone sine cannot be shifted; got {d_model}")
    matrix = np.zeros((d_model, d_model))
    for i, (cos, sin) in enumerate(zip(np.cos(angles), np.sin(angles), strict=True)):
        matrix[2 * i : 2 * i + 2, 2 * i : 2 * i + 2] = [[cos, sin], [-sin, cos]]
    return matrix


def add_positions(
    x: ArrayLike, *, offset: int = 0, base: float = 10000.0, scale: float = 1.0
) -> Array:
    """x + scale · PE(offset + row), for x of shape (..., L, d).

    >>> add_positions(np.zeros((1, 2, 2))).round(4)
    array([[[0.    , 1.    ],
            [0.8415, 0.5403]]])
    """
    x = real_array("x", x, min_axes=2)
    length, d_model = x.shape[-2:]
    if d_model == 0:
        raise ValueError(f"x needs at least one channel, got shape {x.shape}")
    positions = count("offset", offset, minimum=0) + np.arange(length)
    encoding = number("scale", scale) * sinusoidal(positions, d_model, base=base)
    return x + encoding.astype(x.dtype)

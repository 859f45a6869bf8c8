"""Rounding to bfloat16, the 16-bit float that large models run in and that NumPy lacks."""

from __future__ import annotations

import numpy as np
from numpy.typing import ArrayLike

from ._arguments import Array, real_array

SIGNIFICANT_BITS = 8
SMALLEST_STEP = -133  # as a power of two: the spacing of the subnormal numbers
OVERFLOW = 2.0**128


def round_to_bfloat16(x: ArrayLike) -> Array:
    """The nearest number with 8 significant bits, ties to even, as a float64 of x's shape.

    >>> round_to_bfloat16([255, 256, 257, 258, 259])
    array([255., 256., 256., 258., 260.])
    """
    x = real_array("x", x).astype(np.float64)
    _, exponent = np.frexp(x)  # 2^(exponent - 1) <= |x| < 2^exponent
    step = 2.0 ** np.maximum(exponent - SIGNIFICANT_BITS, SMALLEST_STEP)
    with np.errstate(over="ignore"):
        rounded = np.rint(x / step) * step
    return rounded * np.where(np.abs(rounded) >= OVERFLOW, np.inf, 1.0)

"""Argument checks for complex arrays."""

import numpy as np
from numpy.typing import ArrayLike

from .._arguments import Array


def complex_array(name: str, value: ArrayLike, min_axes: int = 0) -> Array:
    """A complex array: single precision stays single, and integers become complex128."""
    try:
        array = np.asarray(value)
    except ValueError as error:
        raise ValueError(f"{name} must be rectangular, got rows of unequal length") from error
    if array.dtype.kind not in "iufc":
        raise TypeError(f"{name} must hold numbers, got dtype {array.dtype}")
    if array.ndim < min_axes:
        raise ValueError(f"{name} needs at least {min_axes} axes, got shape {array.shape}")
    if array.dtype.kind in "iu":
        return array.astype(np.complex128)
    return array.astype(np.result_type(array.dtype, np.complex64), copy=False)

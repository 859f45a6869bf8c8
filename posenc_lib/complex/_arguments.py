"""Argument checks for complex arrays."""

from numbers import Real

import numpy as np
from numpy.typing import ArrayLike

from .._arguments import Array, count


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


def with_width(name: str, value: ArrayLike, width: int, min_axes: int = 1) -> Array:
    """A complex array whose last axis has this many channels."""
    array = complex_array(name, value, min_axes)
    if array.shape[-1] != width:
        raise ValueError(f"{name} has shape {array.shape}, but its last axis must be {width} long")
    return array


def sequences(name: str, value: ArrayLike, width: int, batch_first: bool = True) -> Array:
    """A complex batch of sequences, returned as (batch, length, width) from either layout."""
    array = complex_array(name, value)
    if array.ndim != 3 or array.shape[-1] != width:
        axes = "batch, length" if batch_first else "length, batch"
        raise ValueError(f"{name} has shape {array.shape}, but needs ({axes}, {width})")
    return array if batch_first else array.swapaxes(0, 1)


def head_width(name: str, width: int, nhead: int) -> int:
    if count(name, width) % count("nhead", nhead):
        raise ValueError(
            f"nhead={nhead} does not divide {name}={width}, so (batch, length, {width}) "
            f"cannot be split into (batch, {nhead}, length, {width / nhead:g})"
        )
    return width // nhead


def unused_dropout(name: str, rate: float) -> None:
    """Dropout does nothing at inference. A bad rate is often an argument in the wrong place."""
    if isinstance(rate, bool) or not isinstance(rate, Real):
        raise TypeError(f"{name} must be a number from 0 to 1, got {rate!r}")
    if not 0 <= float(rate) <= 1:
        raise ValueError(f"{name} must be from 0 to 1, got {rate}")

"""Argument checks, kept apart so that the other modules read like their formulas."""

from numbers import Integral, Real
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

Array = NDArray[Any]


def count(name: str, value: int, minimum: int = 1) -> int:
    if isinstance(value, bool) or not isinstance(value, Integral):
        raise TypeError(f"{name} must be an integer, got {value!r}")
    if value < minimum:
        raise ValueError(f"{name} must be at least {minimum}, got {value}")
    return int(value)


def positive(name: str, value: float) -> float:
    if isinstance(value, bool) or not isinstance(value, Real):
        raise TypeError(f"{name} must be a real number, got {value!r}")
    if not 0 < float(value) < np.inf:
        raise ValueError(f"{name} must be positive and finite, got {value}")
    return float(value)


def one_of(name: str, value: str, *options: str) -> str:
    if value not in options:
        raise ValueError(f"{name} must be {' or '.join(map(repr, options))}, got {value!r}")
    return value


def rectangular(name: str, value: ArrayLike) -> Array:
    try:
        return np.asarray(value)
    except ValueError as error:
        raise ValueError(f"{name} must be rectangular, got rows of unequal length") from error


def real_array(name: str, value: ArrayLike, min_axes: int = 0) -> Array:
    """A floating array: floats keep their dtype, and integers become float64."""
    array = rectangular(name, value)
    if array.dtype.kind not in "iuf":
        raise TypeError(f"{name} must hold real numbers, got dtype {array.dtype}")
    if array.ndim < min_axes:
        raise ValueError(f"{name} needs at least {min_axes} axes, got shape {array.shape}")
    return array if array.dtype.kind == "f" else array.astype(np.float64)


def finite_float64(name: str, value: ArrayLike) -> Array:
    array = real_array(name, value).astype(np.float64, copy=False)
    if not np.isfinite(array).all():
        raise ValueError(f"{name} must be finite, got {array[~np.isfinite(array)][0]}")
    return array


def number(name: str, value: float) -> float:
    array = finite_float64(name, value)
    if array.ndim:
        raise ValueError(f"{name} must be one number, got shape {array.shape}")
    return float(array)


def broadcasts_to(shape: tuple[int, ...], target: tuple[int, ...]) -> bool:
    sizes = zip(reversed(shape), reversed(target), strict=False)
    return len(shape) <= len(target) and all(size in (1, wanted) for size, wanted in sizes)


def token_positions(positions: ArrayLike | None, shape: tuple[int, ...]) -> Array:
    """Float64 positions for the tokens of an x of this shape, (..., L, d)."""
    if positions is None:
        return np.arange(shape[-2], dtype=np.float64)
    array = finite_float64("positions", positions)
    tokens = shape[:-1]
    # Right-aligned, a (B, L) array would be read as (H, L) whenever B == H.
    if array.ndim not in (0, 1, len(tokens)) or not broadcasts_to(array.shape, tokens):
        raise ValueError(
            f"positions has shape {array.shape}, but x of shape {shape} needs a scalar, shape "
            f"({tokens[-1]},), or {len(tokens)} axes that broadcast to {tokens}. "
            "Give a shared axis length 1, as in positions[:, None, :] for heads"
        )
    return array

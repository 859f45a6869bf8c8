"""The fast path of `rope`. Nothing here changes the formula: it only saves time and memory."""

import numpy as np

from ._arguments import Array

CACHED_PAIRS = 2**17  # about as many complex numbers as stay in the processor's cache


def phasors(positions: Array, omega: Array, length: float, like: Array) -> Array:
    """length · exp(i p ω), as precise as `like`. Whole turns are dropped before the rounding."""
    cycles = positions[..., None] * (omega / (2 * np.pi))
    cycles -= np.rint(cycles)
    dtype = np.result_type(like.dtype, np.complex64)
    angles = np.multiply(cycles, 2 * np.pi, dtype=np.finfo(dtype).dtype)
    del cycles
    turns = np.empty(angles.shape, dtype)
    np.cos(angles, out=turns.real)
    np.sin(angles, out=turns.imag)
    return turns if length == 1 else np.multiply(turns, length, out=turns)


def multiply_pairs(x: Array, first: slice, second: slice, turns: Array) -> Array:
    """A copy of x with each pair, x[..., first] + i x[..., second], multiplied by `turns`."""
    width = 2 * turns.shape[-1]
    out = np.empty(x.shape, x.dtype)
    out[..., width:] = x[..., width:]
    if first.step == 2 and x.dtype == turns.real.dtype and x.strides[-1] == x.itemsize:
        # Interleaved floats already are complex numbers in memory, so nothing is copied.
        pairs, turned = x[..., :width].view(turns.dtype), out[..., :width].view(turns.dtype)
        np.multiply(pairs, turns, out=turned)
    else:
        _in_pieces(x, np.broadcast_to(turns, (*x.shape[:-1], width // 2)), out, first, second)
    return out


def _in_pieces(x: Array, turns: Array, out: Array, first: slice, second: slice) -> None:
    """Gather the pairs, multiply, and put them back, in pieces that stay in the cache."""
    if turns.size > CACHED_PAIRS and x.ndim > 1:
        step = CACHED_PAIRS * len(x) // turns.size
        for start in range(0, len(x), step or 1):
            piece = slice(start, start + step) if step else start
            _in_pieces(x[piece], turns[piece], out[piece], first, second)
        return
    pairs = np.empty(turns.shape, turns.dtype)
    pairs.real, pairs.imag = x[..., first], x[..., second]
    pairs *= turns
    out[..., first], out[..., second] = pairs.real, pairs.imag

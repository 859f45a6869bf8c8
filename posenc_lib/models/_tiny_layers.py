"""The tiny model's layers in plain NumPy, with the gradients that `autograd` needs for them."""

import numpy as np
from autograd.extend import defvjp, primitive

from .._arguments import Array
from ..dot_product import softmax
from ..rotary import rope


@primitive
def rotate(x: Array, frequencies: Array | None, attention_factor: float, sign: int = 1) -> Array:
    positions = sign * np.arange(x.shape[-2])
    return rope(x, positions, frequencies=frequencies, attention_factor=attention_factor)


@primitive
def rms_norm(x: Array) -> Array:
    return x / _rms(x)


@primitive
def log_softmax(x: Array) -> Array:
    shifted = x - x.max(axis=-1, keepdims=True)
    return shifted - np.log(np.exp(shifted).sum(axis=-1, keepdims=True))


def _rms(x: Array) -> Array:
    return np.sqrt(_dot(x, x) / x.shape[-1] + 1e-6)


def _dot(a: Array, b: Array) -> Array:
    return np.einsum("...i,...i", a, b)[..., None]


attention_weights = primitive(softmax)

# Each rule maps (result, *arguments) to a function from the result's gradient g to x's.
defvjp(rotate, lambda y, x, *settings: lambda g: rotate(g, *settings, sign=-1))
defvjp(rms_norm, lambda y, x: lambda g: (g - y * _dot(g, y) / x.shape[-1]) / _rms(x))
defvjp(attention_weights, lambda y, x: lambda g: y * (g - _dot(g, y)))
defvjp(log_softmax, lambda y, x: lambda g: g - np.exp(y) * g.sum(axis=-1, keepdims=True))

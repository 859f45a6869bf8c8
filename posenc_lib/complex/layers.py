"""The layers that work on one token at a time. Each computes in the precision of its input."""

from __future__ import annotations

import math
from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike

from .._arguments import Array, count, positive
from ._arguments import complex_array, with_width
from .module import Module, Seed

_erf = np.vectorize(math.erf, otypes=[float])


class Linear(Module):
    """x Wᵀ + b, from (..., in_features) to (..., out_features). Nothing is conjugated.

    >>> layer = Linear(2, 1, bias=False)
    >>> layer.load_state_dict({"weight": [[1j, 2]]})
    >>> layer([1j, 1])
    array([1.+0.j])
    """

    def __init__(
        self, in_features: int, out_features: int, bias: bool = True, *, seed: Seed = None
    ) -> None:
        self.in_features = count("in_features", in_features)
        self.out_features = count("out_features", out_features)
        self._has_bias = bias
        self._random = np.random.default_rng(seed).spawn(1)[0]  # a stream no other layer shares
        self.reset_parameters()

    def reset_parameters(self) -> None:
        """Draw new weights, with both parts uniform within ±1 / √in_features."""
        self.weight = self._draw(self.out_features, self.in_features)
        self.bias = self._draw(self.out_features) if self._has_bias else None

    def forward(self, input: ArrayLike) -> Array:
        x = with_width("input", input, self.in_features)
        y = x @ self.weight.astype(x.dtype, copy=False).T
        return y if self.bias is None else y + self.bias.astype(x.dtype)

    def _draw(self, *shape: int) -> Array:
        real, imag = self._random.uniform(-1, 1, (2, *shape)) / self.in_features**0.5
        return (real + 1j * imag).astype(np.complex64)


class CGELU(Module):
    """f(Re z) + i f(Im z), with the exact GELU f(x) = x (1 + erf(x / √2)) / 2.

    >>> CGELU()([1 - 1j]).round(4)
    array([0.8413-0.1587j])
    """

    def forward(self, input: ArrayLike) -> Array:
        z = complex_array("input", input)
        real, imag = (x * (1 + _erf(x / 2**0.5)) / 2 for x in (z.real, z.imag))
        return np.asarray(real + 1j * imag, z.dtype)


class CReLU(Module):
    """max(Re z, 0) + i max(Im z, 0).

    >>> CReLU()([1 - 1j])
    array([1.+0.j])
    """

    def forward(self, input: ArrayLike) -> Array:
        z = complex_array("input", input)
        return np.maximum(z.real, 0) + 1j * np.maximum(z.imag, 0)


class LayerNorm(Module):
    """Whiten each token: its real and imaginary parts get mean 0, variance 1 and no correlation.

    The statistics are taken over the trailing `normalized_shape` axes. Then each feature's
    (real, imaginary) pair is multiplied by a 2 × 2 `weight`, at first I / √2, and `bias` is added.

    >>> LayerNorm(4, elementwise_affine=False)([7 + 2j, 7 - 2j, 1 + 2j, 1 - 2j]).round(3)
    array([ 1.+1.j,  1.-1.j, -1.+1.j, -1.-1.j])
    """

    def __init__(
        self,
        normalized_shape: int | Sequence[int],
        *,
        eps: float = 1e-5,
        elementwise_affine: bool = True,
    ) -> None:
        sizes = np.atleast_1d(normalized_shape).tolist()
        shape = self.normalized_shape = tuple(count("normalized_shape", n) for n in sizes)
        self.eps = positive("eps", eps)
        self.elementwise_affine = elementwise_affine
        if elementwise_affine:
            self.weight = np.multiply.outer(np.eye(2) / 2**0.5, np.ones(shape))
            self.bias = np.zeros((2, *shape))

    def forward(self, input: ArrayLike) -> Array:
        z = complex_array("input", input)
        shape = self.normalized_shape
        if z.shape[-len(shape) :] != shape:
            raise ValueError(f"input has shape {z.shape}, but must end in {shape}")
        u, w = _whiten(z.astype(np.complex128), tuple(range(-len(shape), 0)), self.eps)
        if self.elementwise_affine:
            u, w = (g[0] * u + g[1] * w + b for g, b in zip(self.weight, self.bias, strict=True))
        return (u + 1j * w).astype(z.dtype)


def _whiten(z: Array, axes: tuple[int, ...], eps: float) -> tuple[Array, Array]:
    """C^(-1/2) (u, w), for the centred parts u and w and their covariance C = [[a, b], [b, d]]."""
    u, w = (part - part.mean(axes, keepdims=True) for part in (z.real, z.imag))
    uu, ww, b = (product.mean(axes, keepdims=True) for product in (u * u, w * w, u * w))
    a, d = uu + eps, ww + eps
    # s² = a d - b², written so that rounding cannot take it to 0 when u and w are collinear.
    s = np.sqrt(np.maximum(uu * ww - b * b, 0) + eps * (uu + ww + eps))
    t = np.sqrt(a + d + 2 * s)
    return ((d + s) * u - b * w) / (s * t), ((a + s) * w - b * u) / (s * t)

"""Three softmaxes for complex scores. Each masks the real numbers that it exponentiates."""

from __future__ import annotations

import numpy as np
from numpy.typing import ArrayLike

from .._arguments import Array, count, one_of
from ..dot_product import softmax
from ..masks import additive_mask
from ._arguments import complex_array
from .module import Module

SMALLEST_MODULUS = 1e-12  # dividing by no less than this gives z = 0 the direction 0, not NaN


class _SoftMax(Module):
    def __init__(self, dim: int | None = None, *, fully_masked: str = "nan") -> None:
        self.dim = -1 if dim is None else count("dim", dim, minimum=-64)
        self.fully_masked = one_of("fully_masked", fully_masked, "nan", "zero")

    def _sigma(self, logits: Array, mask: ArrayLike | None) -> Array:
        """The real softmax of logits + mask, along self.dim."""
        if mask is not None:
            mask = np.broadcast_to(additive_mask(mask, logits.shape), logits.shape)
            mask = mask.swapaxes(self.dim, -1)
        weights = softmax(logits.swapaxes(self.dim, -1), mask=mask, fully_masked=self.fully_masked)
        return weights.swapaxes(self.dim, -1)


class CVSoftMax(_SoftMax):
    """The split softmax, σ(Re z + M) + i σ(Im z + M). A row sums to 1 + i.

    >>> CVSoftMax()([1 + 2j, 1 + 2j, 9j], [False, False, True])
    array([0.5+0.5j, 0.5+0.5j, 0. +0.j ])
    """

    def forward(self, input: ArrayLike, mask: ArrayLike | None = None) -> Array:
        z = complex_array("input", input, min_axes=1)
        return self._sigma(z.real, mask) + 1j * self._sigma(z.imag, mask)


class PhaseSoftMax(_SoftMax):
    """σ(|z| + M) · z / |z|: each weight keeps its score's phase, and is 0 where z is 0.

    >>> PhaseSoftMax()([2, 2j, 9], [False, False, True])
    array([0.5+0.j , 0. +0.5j, 0. +0.j ])
    """

    def forward(self, input: ArrayLike, mask: ArrayLike | None = None) -> Array:
        z = complex_array("input", input, min_axes=1)
        sizes = self._sigma(np.abs(z), mask)
        with np.errstate(invalid="ignore"):
            weights = sizes * (z / np.maximum(np.abs(z), SMALLEST_MODULUS))
        return np.where(sizes == 0, 0, weights)  # a blocked key gets 0 even if its score is NaN


class MagSoftMax(_SoftMax):
    """σ(|z| + M): real weights that sum to 1 and ignore the phase.

    >>> MagSoftMax()([2, 2j, 9], [False, False, True])
    array([0.5, 0.5, 0. ])
    """

    def forward(self, input: ArrayLike, mask: ArrayLike | None = None) -> Array:
        return self._sigma(np.abs(complex_array("input", input, min_axes=1)), mask)

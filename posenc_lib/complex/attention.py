"""One head of complex attention: weights made from Q Kᴴ, then weights @ V."""

from __future__ import annotations

from collections.abc import Callable
from inspect import Parameter, signature
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from .._arguments import Array, one_of, positive
from ..dot_product import check_attention_shapes, softmax
from ..masks import additive_mask
from ._arguments import complex_array, unused_dropout
from .module import Module
from .softmaxes import CVSoftMax


class _Attention(Module):
    _weights: Callable[[Array, Array, Array | None], Array]

    def __init__(self, temperature: float, attn_dropout: float, fully_masked: str) -> None:
        unused_dropout("attn_dropout", attn_dropout)
        self.temperature = positive("temperature", temperature)
        self.fully_masked = one_of("fully_masked", fully_masked, "nan", "zero")

    def forward(
        self, q: ArrayLike, k: ArrayLike, v: ArrayLike, attn_mask: ArrayLike | None = None
    ) -> Array:
        """(..., Lq, dv), from q (..., Lq, d), k (..., Lk, d) and v (..., Lk, dv)."""
        q, k, v = complex_array("q", q, 2), complex_array("k", k, 2), complex_array("v", v, 2)
        check_attention_shapes(q, k, v)
        return self.weights(q, k, attn_mask) @ v

    def weights(self, q: ArrayLike, k: ArrayLike, attn_mask: ArrayLike | None = None) -> Array:
        """The matrix that multiplies the values, (..., Lq, Lk)."""
        q, k = complex_array("q", q, 2), complex_array("k", k, 2)
        check_attention_shapes(q, k, k)
        if attn_mask is None:
            return self._weights(q, k, None)
        shape = (*np.broadcast_shapes(q.shape[:-2], k.shape[:-2]), q.shape[-2], k.shape[-2])
        mask = np.broadcast_to(additive_mask(attn_mask, shape, "attn_mask"), shape)
        weights = self._weights(q, k, mask)
        if self.fully_masked == "zero":  # done here, so that it holds for a custom softmax too
            return np.where((mask == -np.inf).all(axis=-1, keepdims=True), 0, weights)
        return weights


class ScaledDotProductAttention(_Attention):
    """SoftMaxClass(S, M) @ V for S = Q Kᴴ / temperature; σ(Re S + M) @ V if softmax_on="real".

    A custom SoftMaxClass is a function of (scores, mask), or a class whose instances are. It
    gets M as floats, with -inf for a blocked key.

    >>> ScaledDotProductAttention(1.0)([[1j]], [[2]], [[10]])
    array([[10.+10.j]])
    >>> ScaledDotProductAttention(1.0, softmax_on="real")([[1j]], [[2]], [[10]])
    array([[10.+0.j]])
    """

    def __init__(
        self,
        temperature: float,
        attn_dropout: float = 0.1,
        SoftMaxClass: Callable[..., Any] = CVSoftMax,
        softmax_on: str = "complex",
        *,
        fully_masked: str = "nan",
    ) -> None:
        super().__init__(temperature, attn_dropout, fully_masked)
        self.softmax_on = one_of("softmax_on", softmax_on, "complex", "real")
        self.softmax = _make_softmax(SoftMaxClass) if softmax_on == "complex" else softmax

    def _weights(self, q: Array, k: Array, mask: Array | None) -> Array:
        scores = q @ k.conj().swapaxes(-1, -2) / self.temperature
        if self.softmax_on == "real":
            return softmax(scores.real, mask=mask)
        return _call_softmax(self.softmax, scores, mask)


class HolographicAttention(_Attention):
    """Keys out of phase with the query count for less, and each value is turned by that phase.

    With s = Q Kᴴ and φ = arg s, the weights are σ(ℓ + M) · exp(iφ), where
    ℓ = Re s / (‖q‖ ‖k‖ + eps) · exp(-α |φ|) / temperature. The stored weight `alpha` is a in
    α = ln(1 + exp(a)), which keeps α positive.

    >>> HolographicAttention(1.0)([[1j]], [[2]], [[10]]).round(4)
    array([[0.+10.j]])
    """

    def __init__(
        self,
        temperature: float,
        attn_dropout: float = 0.1,
        alpha_init: float = 1.0,
        eps: float = 1e-6,
        *,
        fully_masked: str = "nan",
    ) -> None:
        super().__init__(temperature, attn_dropout, fully_masked)
        self.eps = positive("eps", eps)
        alpha = positive("alpha_init", alpha_init)
        self.alpha = np.array(alpha + np.log(-np.expm1(-alpha)))  # ln(exp(α) - 1), never overflows

    def _weights(self, q: Array, k: Array, mask: Array | None) -> Array:
        s = q @ k.conj().swapaxes(-1, -2)
        phase = np.where(s == 0, 0, np.angle(s))  # the angle of -0.0 would be π
        norms = np.linalg.norm(q, axis=-1)[..., None] * np.linalg.norm(k, axis=-1)[..., None, :]
        alpha = float(np.logaddexp(0, self.alpha))
        logits = s.real / (norms + self.eps) * np.exp(-alpha * np.abs(phase)) / self.temperature
        sizes = softmax(logits, mask=mask)
        return np.where(sizes == 0, 0, sizes * np.exp(1j * phase))


def _make_softmax(kind: Callable[..., Any]) -> Callable[..., Any]:
    if not callable(kind):
        raise TypeError(f"SoftMaxClass must be a class such as PhaseSoftMax, got {kind!r}")
    if not isinstance(kind, type):
        return kind
    return kind(dim=-1) if "dim" in signature(kind).parameters else kind()


def _call_softmax(function: Callable[..., Any], scores: Array, mask: Array | None) -> Array:
    """Call any softmax with the mask if it takes one, and keep the scores' precision."""
    name = getattr(function, "__name__", type(function).__name__)
    parameters = list(signature(getattr(function, "forward", function)).parameters.values())
    bias = np.broadcast_to(0.0, scores.shape) if mask is None else mask
    if any(p.name == "mask" and p.kind != p.POSITIONAL_ONLY for p in parameters):
        weights = function(scores, mask=bias)
    elif any(_could_be_mask(p, index) for index, p in enumerate(parameters)):
        weights = function(scores, bias)
    elif mask is None:
        weights = function(scores)
    else:
        raise TypeError(
            f"{name} takes no mask, so it cannot be used with one. Give it the parameters "
            "(scores, mask), and add mask to the real numbers that it exponentiates"
        )
    if np.shape(weights) != scores.shape:
        raise ValueError(f"{name} gave shape {np.shape(weights)} for scores of {scores.shape}")
    return np.asarray(weights, scores.dtype if np.iscomplexobj(weights) else scores.real.dtype)


def _could_be_mask(parameter: Parameter, index: int) -> bool:
    """A second parameter by any name, but not an option such as axis=-1."""
    if parameter.kind in (Parameter.KEYWORD_ONLY, Parameter.VAR_KEYWORD):
        return False
    return index == 1 and (parameter.default is None or parameter.default is Parameter.empty)

"""Softmax and scaled dot-product attention."""

from __future__ import annotations

import numpy as np
from numpy.typing import ArrayLike

from ._arguments import Array, one_of, real_array
from .masks import additive_mask


def softmax(
    scores: ArrayLike, *, mask: ArrayLike | None = None, fully_masked: str = "nan"
) -> Array:
    """exp(s) / sum(exp(s)) along the last axis, for s = scores + mask.

    A blocked entry gets exactly 0. A row with every entry blocked is NaN, or 0 with
    fully_masked="zero".

    >>> softmax([1000.0, 1000.0, 7.0], mask=[False, False, True])
    array([0.5, 0.5, 0. ])
    """
    one_of("fully_masked", fully_masked, "nan", "zero")
    scores = real_array("scores", scores, min_axes=1)
    logits = scores
    with np.errstate(invalid="ignore", over="ignore"):
        if mask is not None:
            bias = additive_mask(mask, scores.shape)
            logits = np.where(bias == -np.inf, bias, scores + bias)  # blocks NaN scores too
        peak = logits.max(axis=-1, keepdims=True, initial=-np.inf)
        weights = np.exp(logits - peak)  # the shift cancels in the ratio, and exp cannot overflow
        weights /= weights.sum(axis=-1, keepdims=True)
    if fully_masked == "zero":
        weights = np.where(peak == -np.inf, 0, weights)
    return weights.astype(scores.dtype, copy=False)


def attention(
    q: ArrayLike,
    k: ArrayLike,
    v: ArrayLike,
    *,
    mask: ArrayLike | None = None,
    fully_masked: str = "nan",
) -> tuple[Array, Array]:
    """(weights @ v, weights), where weights = softmax(q kᵀ / √d + mask).

    q is (..., Lq, d), k is (..., Lk, d) and v is (..., Lk, dv). The output is (..., Lq, dv) and
    the weights are (..., Lq, Lk). In a bool mask True is blocked; a float mask is added.

    >>> output, weights = attention([[0.0]], [[1.0], [2.0]], [[10.0], [20.0]])
    >>> output
    array([[15.]])
    """
    q, k, v = real_array("q", q, 2), real_array("k", k, 2), real_array("v", v, 2)
    check_attention_shapes(q, k, v)
    scores = q @ k.swapaxes(-1, -2) / q.shape[-1] ** 0.5
    weights = softmax(scores, mask=mask, fully_masked=fully_masked)
    return weights @ v, weights


def check_attention_shapes(q: Array, k: Array, v: Array) -> None:
    """Refuse anything but q (..., Lq, d), k (..., Lk, d) and v (..., Lk, dv)."""
    came = f"got q {q.shape}, k {k.shape} and v {v.shape}"
    if q.shape[-1] != k.shape[-1] or k.shape[-2] != v.shape[-2]:
        raise ValueError(f"q and k need the same width, and k and v the same length; {came}")
    if q.shape[-1] == 0:
        raise ValueError(f"q and k need at least one channel; {came}")
    try:
        np.broadcast_shapes(q.shape[:-2], k.shape[:-2], v.shape[:-2])
    except ValueError:
        raise ValueError(f"the leading axes of q, k and v must broadcast; {came}") from None

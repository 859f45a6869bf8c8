"""Several heads of complex attention side by side."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from .._arguments import Array, count, one_of
from ..masks import combine_masks
from ._arguments import sequences, unused_dropout
from .attention import HolographicAttention, ScaledDotProductAttention
from .encodings import RotaryEmbedding
from .layers import LayerNorm, Linear
from .module import Module, Seed
from .softmaxes import CVSoftMax


class MultiheadAttention(Module):
    """Project, split into heads, attend, join and project again, giving P.

    The result is layer_norm(P + q), or P alone with residual_norm=False. `rotary` turns each
    head's queries and keys, never its values. `attention` is "scaled_dot_product" or
    "holographic".

    >>> x = np.ones((2, 5, 8))
    >>> MultiheadAttention(n_heads=2, d_model=8, d_k=3, d_v=4)(x, x, x).shape
    (2, 5, 8)
    """

    def __init__(
        self,
        n_heads: int,
        d_model: int,
        d_k: int,
        d_v: int,
        dropout: float = 0.1,
        SoftMaxClass: Callable[..., Any] = CVSoftMax,
        softmax_on: str = "complex",
        rotary: RotaryEmbedding | None = None,
        attention: str = "scaled_dot_product",
        residual_norm: bool = True,
        *,
        fully_masked: str = "nan",
        seed: Seed = None,
    ) -> None:
        self.n_heads, self.d_model = count("n_heads", n_heads), count("d_model", d_model)
        self.d_k, self.d_v = count("d_k", d_k), count("d_v", d_v)
        unused_dropout("dropout", dropout)
        one_of("softmax_on", softmax_on, "complex", "real")
        if rotary is not None and not isinstance(rotary, RotaryEmbedding):
            raise TypeError(f"rotary must be RotaryEmbedding({d_k}) or None, got {rotary!r}")
        if rotary is not None and rotary.dim != d_k:
            raise ValueError(f"rotary has dim={rotary.dim}, but each head is {d_k} channels wide")
        self.rotary = rotary

        random = np.random.default_rng(seed)
        self.w_q = Linear(d_model, n_heads * d_k, bias=False, seed=random)
        self.w_k = Linear(d_model, n_heads * d_k, bias=False, seed=random)
        self.w_v = Linear(d_model, n_heads * d_v, bias=False, seed=random)
        self.fc = Linear(n_heads * d_v, d_model, bias=False, seed=random)
        self.attention = (
            HolographicAttention(d_k**0.5, fully_masked=fully_masked)
            if one_of("attention", attention, "scaled_dot_product", "holographic") == "holographic"
            else ScaledDotProductAttention(
                d_k**0.5, dropout, SoftMaxClass, softmax_on, fully_masked=fully_masked
            )
        )
        self.layer_norm = LayerNorm(d_model, eps=1e-6) if residual_norm else None

    def forward(
        self,
        q: ArrayLike,
        k: ArrayLike,
        v: ArrayLike,
        attn_mask: ArrayLike | None = None,
        key_padding_mask: ArrayLike | None = None,
    ) -> Array:
        """(B, Lq, d_model), from q of that shape and k and v of shape (B, Lk, d_model).

        attn_mask broadcasts to (B, n_heads, Lq, Lk), and key_padding_mask is (B, Lk).
        """
        q = sequences("q", q, self.d_model)
        k = sequences("k", k, self.d_model)
        v = sequences("v", v, self.d_model)
        if len(q) != len(k) or k.shape != v.shape:
            raise ValueError(
                "q, k and v need the same batch size, and k and v the same length; "
                f"got q {q.shape}, k {k.shape} and v {v.shape}"
            )
        batch, length, _ = q.shape
        mask = None
        if attn_mask is not None or key_padding_mask is not None:
            shape = (batch, self.n_heads, length, k.shape[1])
            mask = combine_masks(attn_mask, key_padding_mask, shape)

        queries, keys, values = map(self._split, (self.w_q(q), self.w_k(k), self.w_v(v)))
        if self.rotary is not None:
            queries, keys = self.rotary.rotate_q_k(queries, keys)
        heads = self.attention(queries, keys, values, mask)
        projected = self.fc(heads.swapaxes(1, 2).reshape(batch, length, self.n_heads * self.d_v))
        return projected if self.layer_norm is None else self.layer_norm(projected + q)

    def _split(self, x: Array) -> Array:
        """(B, L, H · d) to (B, H, L, d): each head takes d neighbouring channels."""
        batch, length, width = x.shape
        return x.reshape(batch, length, self.n_heads, width // self.n_heads).swapaxes(1, 2)

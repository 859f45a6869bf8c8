"""The pre-norm layer of a vision transformer: x + f(norm(x))."""

from __future__ import annotations

import numpy as np
from numpy.typing import ArrayLike

from .._arguments import Array, count, positive
from ._arguments import head_width, sequences
from .encodings import RotaryEmbedding
from .layers import CGELU, LayerNorm, Linear
from .module import Module, Seed
from .multihead import MultiheadAttention


class ViTLayer(Module):
    """x ← x + attn(norm1(x)), then x ← x + fc2(gelu(fc1(norm(x)))), for x of shape (B, L, dim).

    >>> ViTLayer(dim=8, nhead=2, mlp_dim=16)(np.ones((3, 5, 8))).shape
    (3, 5, 8)
    """

    def __init__(
        self,
        dim: int,
        nhead: int,
        mlp_dim: int,
        dropout: float = 0.0,
        layer_norm_eps: float = 1e-5,
        softmax_on: str = "complex",
        rotary: RotaryEmbedding | None = None,
        *,
        seed: Seed = None,
    ) -> None:
        d_head, random = head_width("dim", dim, nhead), np.random.default_rng(seed)
        self.norm1 = LayerNorm(dim, eps=positive("layer_norm_eps", layer_norm_eps))
        self.attn = MultiheadAttention(
            nhead,
            dim,
            d_head,
            d_head,
            dropout,
            softmax_on=softmax_on,
            rotary=rotary,
            residual_norm=False,
            seed=random,
        )
        self.ffn = _PreNormFeedForward(dim, count("mlp_dim", mlp_dim), layer_norm_eps, random)

    def forward(self, x: ArrayLike) -> Array:
        x = sequences("x", x, self.attn.d_model)
        normed = self.norm1(x)
        return self.ffn(x + self.attn(normed, normed, normed))


class _PreNormFeedForward(Module):
    def __init__(self, width: int, hidden: int, eps: float, seed: Seed) -> None:
        self.norm = LayerNorm(width, eps=eps)
        self.fc1 = Linear(width, hidden, seed=seed)
        self.activation = CGELU()
        self.fc2 = Linear(hidden, width, seed=seed)

    def forward(self, x: Array) -> Array:
        return x + self.fc2(self.activation(self.fc1(self.norm(x))))

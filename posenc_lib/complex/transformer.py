"""The post-norm transformer, norm(x + f(x)). It has no embedding and no positional encoding."""

from __future__ import annotations

from copy import deepcopy
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from .._arguments import Array, count, one_of, positive
from ..masks import additive_mask, causal_mask, combine_masks
from ._arguments import head_width, sequences
from .layers import CGELU, CReLU, LayerNorm, Linear
from .module import Module, Seed
from .multihead import MultiheadAttention

Mask = ArrayLike | None
ACTIVATIONS = {"gelu": CGELU, "relu": CReLU}


class _PostNormFeedForward(Module):
    def __init__(self, width: int, hidden: int, activation: str, eps: float, seed: Seed) -> None:
        self.linear1 = Linear(width, count("dim_feedforward", hidden), seed=seed)
        self.activation = ACTIVATIONS[one_of("activation", activation, *ACTIVATIONS)]()
        self.linear2 = Linear(hidden, width, seed=seed)
        self.norm = LayerNorm(width, eps=positive("layer_norm_eps", eps))

    def forward(self, x: Array) -> Array:
        return self.norm(x + self.linear2(self.activation(self.linear1(x))))


class _Layer(Module):
    _reads_memory: bool

    def __init__(
        self,
        d_model: int,
        nhead: int,
        dim_feedforward: int = 2048,
        dropout: float = 0.1,
        activation: str = "gelu",
        layer_norm_eps: float = 1e-5,
        batch_first: bool = False,
        softmax_on: str = "complex",
        *,
        fully_masked: str = "nan",
        seed: Seed = None,
    ) -> None:
        d_head, random = head_width("d_model", d_model, nhead), np.random.default_rng(seed)
        self.d_model, self.nhead, self.batch_first = d_model, nhead, batch_first
        sizes = (nhead, d_model, d_head, d_head, dropout)
        options: Any = {"softmax_on": softmax_on, "fully_masked": fully_masked, "seed": random}
        self.self_attn = MultiheadAttention(*sizes, **options)
        if self._reads_memory:
            self.cross_attn = MultiheadAttention(*sizes, **options)
        self.ffn = _PostNormFeedForward(
            d_model, dim_feedforward, activation, layer_norm_eps, random
        )

    def _mask(self, name: str, mask: Mask, padding: Mask, queries: Array, keys: Array) -> Array:
        """Both masks as one. An error names the caller's own argument, such as tgt_mask."""
        shape = (len(queries), self.nhead, queries.shape[1], keys.shape[1])
        mask = additive_mask(mask, shape, f"{name}_mask")
        try:
            return combine_masks(mask, padding, shape)
        except ValueError as error:
            raise ValueError(f"{name}_{error} (batch_first={self.batch_first})") from None


class TransformerEncoderLayer(_Layer):
    """Self-attention, then a feed-forward block. src is (S, B, D), or (B, S, D) if batch_first."""

    _reads_memory = False

    def forward(
        self, src: ArrayLike, src_mask: Mask = None, src_key_padding_mask: Mask = None
    ) -> Array:
        x = sequences("src", src, self.d_model, self.batch_first)
        x = self.self_attn(x, x, x, self._mask("src", src_mask, src_key_padding_mask, x, x))
        x = self.ffn(x)
        return x if self.batch_first else x.swapaxes(0, 1)


class TransformerDecoderLayer(_Layer):
    """Self-attention, attention to the encoder's output (the memory), then a feed-forward block."""

    _reads_memory = True

    def forward(
        self,
        tgt: ArrayLike,
        memory: ArrayLike,
        tgt_mask: Mask = None,
        memory_mask: Mask = None,
        tgt_key_padding_mask: Mask = None,
        memory_key_padding_mask: Mask = None,
    ) -> Array:
        y = sequences("tgt", tgt, self.d_model, self.batch_first)
        m = sequences("memory", memory, self.d_model, self.batch_first)
        if len(y) != len(m):
            raise ValueError(
                f"tgt {np.shape(tgt)} and the source {np.shape(memory)} need the same batch size, "
                f"which is axis {0 if self.batch_first else 1} with batch_first={self.batch_first}"
            )
        y = self.self_attn(y, y, y, self._mask("tgt", tgt_mask, tgt_key_padding_mask, y, y))
        y = self.cross_attn(
            y, m, m, self._mask("memory", memory_mask, memory_key_padding_mask, y, m)
        )
        y = self.ffn(y)
        return y if self.batch_first else y.swapaxes(0, 1)


class TransformerEncoder(Module):
    """num_layers encoder layers in turn, then `norm` if one is given.

    The first is a copy of encoder_layer. The others have its settings and weights of their own.
    """

    def __init__(
        self, encoder_layer: TransformerEncoderLayer, num_layers: int, norm: Module | None = None
    ) -> None:
        self.layers, self.norm = _stack(encoder_layer, num_layers), norm

    def forward(
        self, src: ArrayLike, mask: Mask = None, src_key_padding_mask: Mask = None
    ) -> Array:
        x = src
        for layer in self.layers:
            x = layer(x, mask, src_key_padding_mask)
        return np.asarray(x) if self.norm is None else self.norm(x)


class TransformerDecoder(Module):
    """num_layers decoder layers in turn, made as in TransformerEncoder. All read one memory."""

    def __init__(
        self, decoder_layer: TransformerDecoderLayer, num_layers: int, norm: Module | None = None
    ) -> None:
        self.layers, self.norm = _stack(decoder_layer, num_layers), norm

    def forward(
        self,
        tgt: ArrayLike,
        memory: ArrayLike,
        tgt_mask: Mask = None,
        memory_mask: Mask = None,
        tgt_key_padding_mask: Mask = None,
        memory_key_padding_mask: Mask = None,
    ) -> Array:
        y = tgt
        for layer in self.layers:
            y = layer(
                y, memory, tgt_mask, memory_mask, tgt_key_padding_mask, memory_key_padding_mask
            )
        return np.asarray(y) if self.norm is None else self.norm(y)


class Transformer(Module):
    """decoder(tgt, encoder(src)). Arrays are (length, batch, d_model) unless batch_first.

    For source length S and target length L, the masks are src (S, S), tgt (L, L) and memory
    (L, S), and the padding masks are (B, S), (B, L) and (B, S) in either layout.

    >>> model = Transformer(8, 2, 1, 1, dim_feedforward=16, batch_first=True)
    >>> src, tgt = np.ones((2, 10, 8)), np.ones((2, 6, 8))
    >>> model(src, tgt, tgt_mask=model.generate_square_subsequent_mask(6)).shape
    (2, 6, 8)
    """

    def __init__(
        self,
        d_model: int = 512,
        nhead: int = 8,
        num_encoder_layers: int = 6,
        num_decoder_layers: int = 6,
        dim_feedforward: int = 2048,
        dropout: float = 0.1,
        activation: str = "gelu",
        layer_norm_eps: float = 1e-5,
        batch_first: bool = False,
        softmax_on: str = "complex",
        *,
        fully_masked: str = "nan",
        seed: Seed = None,
    ) -> None:
        self.d_model, self.nhead, self.batch_first = d_model, nhead, batch_first
        settings: dict[str, Any] = {
            "dim_feedforward": dim_feedforward,
            "dropout": dropout,
            "activation": activation,
            "layer_norm_eps": layer_norm_eps,
            "batch_first": batch_first,
            "softmax_on": softmax_on,
            "fully_masked": fully_masked,
            "seed": np.random.default_rng(seed),
        }
        self.encoder = TransformerEncoder(
            TransformerEncoderLayer(d_model, nhead, **settings),
            count("num_encoder_layers", num_encoder_layers),
        )
        self.decoder = TransformerDecoder(
            TransformerDecoderLayer(d_model, nhead, **settings),
            count("num_decoder_layers", num_decoder_layers),
        )

    def forward(
        self,
        src: ArrayLike,
        tgt: ArrayLike,
        src_mask: Mask = None,
        tgt_mask: Mask = None,
        memory_mask: Mask = None,
        src_key_padding_mask: Mask = None,
        tgt_key_padding_mask: Mask = None,
        memory_key_padding_mask: Mask = None,
    ) -> Array:
        memory = self.encoder(src, src_mask, src_key_padding_mask)
        return self.decoder(
            tgt, memory, tgt_mask, memory_mask, tgt_key_padding_mask, memory_key_padding_mask
        )

    @staticmethod
    def generate_square_subsequent_mask(sz: int) -> Array:
        """The causal mask as floats, (sz, sz).

        >>> Transformer.generate_square_subsequent_mask(2)
        array([[  0., -inf],
               [  0.,   0.]])
        """
        return additive_mask(causal_mask(count("sz", sz, minimum=0)), (sz, sz))


def _stack(layer: Module, num_layers: int) -> list[Module]:
    layers = [deepcopy(layer)]
    for _ in range(count("num_layers", num_layers) - 1):
        layers.append(deepcopy(layers[-1]))
        for _name, module in layers[-1].named_modules():
            if isinstance(module, Linear):
                module.reset_parameters()
    return layers

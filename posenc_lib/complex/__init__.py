"""Complex-valued encodings, attention and transformers, for inference.

The classes keep the names, arguments and defaults of complextorch. Widths count complex channels.
"""

from .attention import HolographicAttention, ScaledDotProductAttention
from .encodings import RotaryEmbedding, SinusoidalPositionalEncoding, rope, sinusoidal
from .layers import CGELU, CReLU, LayerNorm, Linear
from .module import Module
from .multihead import MultiheadAttention
from .softmaxes import CVSoftMax, MagSoftMax, PhaseSoftMax
from .transformer import (
    Transformer,
    TransformerDecoder,
    TransformerDecoderLayer,
    TransformerEncoder,
    TransformerEncoderLayer,
)
from .vit import ViTLayer

__all__ = [
    "CGELU",
    "CReLU",
    "CVSoftMax",
    "HolographicAttention",
    "LayerNorm",
    "Linear",
    "MagSoftMax",
    "Module",
    "MultiheadAttention",
    "PhaseSoftMax",
    "RotaryEmbedding",
    "ScaledDotProductAttention",
    "SinusoidalPositionalEncoding",
    "Transformer",
    "TransformerDecoder",
    "TransformerDecoderLayer",
    "TransformerEncoder",
    "TransformerEncoderLayer",
    "ViTLayer",
    "rope",
    "sinusoidal",
]

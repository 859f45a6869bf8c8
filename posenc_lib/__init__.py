"""Positional encodings and attention in plain NumPy, written to be read.

`posenc_lib.plots` and `posenc_lib.models` are loaded when first used.
"""

from importlib import import_module
from types import ModuleType

from . import complex
from .alibi import alibi_bias, alibi_slopes
from .dot_product import attention, softmax
from .layouts import convert_layout, convert_projection
from .learned import hybrid, learned_table, lookup, table_gradient
from .masks import additive_mask, causal_mask, combine_masks
from .precision import round_to_bfloat16
from .rotary import rope
from .scaling import (
    dynamic_ntk_frequencies,
    linear_frequencies,
    llama3_frequencies,
    yarn_attention_factor,
    yarn_frequencies,
)
from .sinusoids import add_positions, frequencies, shift_matrix, sinusoidal

__all__ = [
    "add_positions",
    "additive_mask",
    "alibi_bias",
    "alibi_slopes",
    "attention",
    "causal_mask",
    "combine_masks",
    "complex",
    "convert_layout",
    "convert_projection",
    "dynamic_ntk_frequencies",
    "frequencies",
    "hybrid",
    "learned_table",
    "linear_frequencies",
    "llama3_frequencies",
    "lookup",
    "rope",
    "round_to_bfloat16",
    "shift_matrix",
    "sinusoidal",
    "softmax",
    "table_gradient",
    "yarn_attention_factor",
    "yarn_frequencies",
]


def __getattr__(name: str) -> ModuleType:
    if name in ("plots", "models"):
        return import_module(f"{__name__}.{name}")
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")

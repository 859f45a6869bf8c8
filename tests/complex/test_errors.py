"""Bad input gets an error that names the argument and gives the shapes."""

import re

import numpy as np
import pytest

from posenc_lib import complex as cx

from .helpers import head, multihead, transformer

SRC, TGT = np.ones((3, 5, 6)), np.ones((3, 4, 6))


def run(**masks):
    return transformer()(SRC, TGT, **masks)


MASKS = {
    "src_mask": (5, 5),
    "tgt_mask": (4, 4),
    "memory_mask": (4, 5),
    "src_key_padding_mask": (3, 5),
    "tgt_key_padding_mask": (3, 4),
    "memory_key_padding_mask": (3, 5),
}


@pytest.mark.parametrize("name", MASKS)
def test_each_of_the_six_masks_is_named(name):
    with pytest.raises(ValueError, match=rf"^{name} .*{re.escape(str(MASKS[name]))}.*int"):
        run(**{name: np.zeros(MASKS[name], int)})
    with pytest.raises(ValueError, match=rf"^{name} has shape \(7, 2\).*\(3, "):
        run(**{name: np.zeros((7, 2), bool)})


BAD_VALUES = {
    "nhead=4 does not divide d_model=6, so (batch, length, 6)": lambda: cx.Transformer(6, 4),
    "nhead=4 does not divide dim=6": lambda: cx.ViTLayer(6, 4, 8),
    "axis 1 with batch_first=False": lambda: transformer(batch_first=False)(SRC, TGT),
    "src has shape (5, 6), but needs (batch, length, 6)": lambda: transformer()(SRC[0], TGT),
    "tgt_mask has shape (6, 4, 4)": lambda: run(tgt_mask=np.zeros((6, 4, 4))),
    "got q (1, 4, 6), k (3, 5, 6)": lambda: multihead("split")(TGT[:1], SRC, SRC),
    "k (3, 5, 6) and v (3, 4, 6)": lambda: head("phase")(TGT, SRC, TGT),
    "attn_mask of shape (5,) has dtype complex": lambda: head("real")(TGT, SRC, SRC, [0j] * 5),
    "mask of shape (2,) has dtype int": lambda: cx.CVSoftMax()([1, 2], [0, 1]),
    "rotary has dim=6": lambda: multihead("split", rotary=cx.RotaryEmbedding(6)),
    "last axis must be 4": lambda: cx.RotaryEmbedding(4)(SRC),
    "offset must be at least 0": lambda: cx.RotaryEmbedding(6)(SRC, -1),
    "must end in (4, 6)": lambda: cx.LayerNorm((4, 6))(SRC),
    "activation must be 'gelu' or 'relu'": lambda: transformer(activation="tanh"),
    "fully_masked must be": lambda: transformer(fully_masked="zeros"),
    "dropout must be from 0 to 1": lambda: transformer(dropout=2),
    "missing ['bias'], unexpected ['b']": lambda: cx.Linear(1, 1).load_state_dict(
        {"weight": [[1]], "b": [1]}
    ),
    "gave shape () for scores of (3, 5, 5)": lambda: cx.ScaledDotProductAttention(
        1, SoftMaxClass=lambda scores: None
    )(SRC, SRC, SRC),
}
BAD_TYPES = {
    "attn_dropout must be a number": lambda: cx.ScaledDotProductAttention(1, cx.PhaseSoftMax),
    "SoftMaxClass must be a class": lambda: cx.ScaledDotProductAttention(1, SoftMaxClass="phase"),
    "rotary must be RotaryEmbedding(4)": lambda: multihead("split", rotary=True),
    "z must hold numbers": lambda: cx.rope([["a"]]),
    "alpha must hold real numbers": lambda: head("holographic").load_state_dict({"alpha": 1j}),
}


@pytest.mark.parametrize("message", BAD_VALUES | BAD_TYPES)
def test_bad_input(message):
    with pytest.raises(
        ValueError if message in BAD_VALUES else TypeError, match=re.escape(message)
    ):
        (BAD_VALUES | BAD_TYPES)[message]()

"""What holds through the whole model."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal

import posenc_lib
from posenc_lib import complex as cx

from .helpers import VARIANTS, multihead, normal, seeds, transformer

modes = st.sampled_from(["complex", "real"])
CAUSAL = cx.Transformer.generate_square_subsequent_mask(4)


def batch(seed):
    random = np.random.default_rng(seed)
    return random, normal(random, 3, 5, 6), normal(random, 3, 4, 6)


def test_the_documented_example():
    random = np.random.default_rng(0)
    src, tgt = normal(random, 2, 10, 32), normal(random, 2, 6, 32)
    model = posenc_lib.complex.Transformer(
        d_model=32,
        nhead=4,
        num_encoder_layers=2,
        num_decoder_layers=2,
        dim_feedforward=64,
        batch_first=True,
    )
    out = model(src, tgt, tgt_mask=model.generate_square_subsequent_mask(6))
    assert out.shape == (2, 6, 32)
    assert_allclose(np.mean(np.abs(out) ** 2, axis=-1), 1, atol=1e-3)


@given(seeds, modes, st.integers(1, 3))
def test_the_future_changes_nothing_earlier(seed, mode, now):
    random, src, tgt = batch(seed)
    model, other = transformer(softmax_on=mode, seed=seed), tgt.copy()
    other[:, now:] = 100 * normal(random, 3, 4 - now, 6)
    before, after = (model(src, y, tgt_mask=CAUSAL) for y in (tgt, other))
    assert np.isfinite(before).all()
    assert_array_equal(before[:, :now], after[:, :now])
    assert not np.allclose(model(src, tgt)[:, :now], model(src, other)[:, :now])


@given(seeds, modes)
def test_padding_anywhere_equals_running_each_sequence_alone(seed, mode):
    random, src, tgt = batch(seed)
    src_pad, tgt_pad = (
        random.permuted([np.arange(n) < i for i in (0, 1, 3)], axis=1) for n in (5, 4)
    )
    src[src_pad], tgt[tgt_pad] = 1e3 * normal(random, 2, 4, 6)
    model = transformer(softmax_on=mode, fully_masked="zero", seed=seed)
    out = model(src, tgt, None, CAUSAL, None, src_pad, tgt_pad, src_pad)
    assert np.isfinite(out).all()
    for row in range(3):
        x, y = src[row, ~src_pad[row]], tgt[row, ~tgt_pad[row]]
        alone = model([x], [y], tgt_mask=posenc_lib.causal_mask(len(y)))
        assert_allclose(out[row, ~tgt_pad[row]], alone[0], atol=1e-9)


@given(seeds, modes)
def test_the_two_layouts_agree(seed, mode):
    random, src, tgt = batch(seed)
    masks = [random.normal(size=s) for s in [(5, 5), (4, 4), (4, 5), (3, 5), (3, 4), (3, 5)]]
    default = cx.Transformer(6, 2, 2, 2, 7, softmax_on=mode, seed=0)
    out = default(src.swapaxes(0, 1), tgt.swapaxes(0, 1), *masks)
    expected = transformer(softmax_on=mode)(src, tgt, *masks)
    assert_allclose(out.swapaxes(0, 1), expected, atol=1e-10, equal_nan=False)


@given(seeds, modes, st.sampled_from(["gelu", "relu"]), st.sampled_from([1e-6, 1, 1e4, 1e8]))
def test_complex64_stays_complex64_and_finite(seed, mode, activation, scale):
    _, src, tgt = batch(seed)
    src, tgt = (scale * src).astype(np.complex64), (scale * tgt).astype(np.complex64)
    model = transformer(softmax_on=mode, activation=activation)
    model.load_state_dict({name: w * np.ones(1) for name, w in model.state_dict().items()})
    outputs = [
        model(src, tgt, tgt_mask=CAUSAL),
        cx.ViTLayer(6, 2, 7, softmax_on=mode, rotary=cx.RotaryEmbedding(3), seed=0)(src),
        *(multihead(variant)(tgt, tgt, tgt, CAUSAL) for variant in VARIANTS),
    ]
    for out in outputs:
        assert out.dtype == np.complex64 and np.isfinite(out).all()


def test_a_seed_fixes_the_weights_and_no_two_layers_share_them():
    weights = transformer(seed=1).state_dict()
    firsts = [w.flat[0] for w in weights.values() if np.iscomplexobj(w)]
    assert len(set(firsts)) == len(firsts) == 2 * 8 + 2 * 12
    for name, again in transformer(seed=1).state_dict().items():
        assert_array_equal(again, weights[name])
    name = "decoder.layers.1.cross_attn.fc.weight"
    for seed in (2, None):
        assert not np.allclose(transformer(seed=seed).state_dict()[name], weights[name])


def test_stacks_start_with_the_given_layer_and_end_with_the_given_norm():
    _, src, tgt = batch(0)
    norm = cx.LayerNorm(6, elementwise_affine=False)
    layer = cx.TransformerEncoderLayer(6, 2, 7, batch_first=True, seed=0)
    assert_allclose(cx.TransformerEncoder(layer, 1, norm)(src), norm(layer(src)))
    layer = cx.TransformerDecoderLayer(6, 2, 7, batch_first=True, seed=0)
    assert_allclose(cx.TransformerDecoder(layer, 1, norm)(tgt, src), norm(layer(tgt, src)))


def test_weights_travel_as_copies(tmp_path):
    _, src, tgt = batch(0)
    first, second = transformer(seed=1), transformer(seed=2)
    weights = first.state_dict()
    np.savez(tmp_path / "weights.npz", **weights)
    second.load_state_dict(weights)
    for array in weights.values():
        array[...] = 0
    assert_array_equal(first(src, tgt), second(src, tgt))
    third = transformer(seed=3)
    with np.load(tmp_path / "weights.npz") as saved:
        third.load_state_dict(saved)
    assert_array_equal(first(src, tgt), third(src, tgt))
    assert first(src, tgt).any()


def test_a_refused_state_dict_changes_nothing():
    layer = cx.Linear(2, 3, seed=0)
    before = layer.weight.copy()
    with pytest.raises(ValueError, match=r"bias has shape \(2,\), but needs \(3,\)"):
        layer.load_state_dict({"weight": np.zeros((3, 2)), "bias": np.zeros(2)})
    assert_array_equal(layer.weight, before)

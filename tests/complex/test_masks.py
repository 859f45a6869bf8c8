"""A mask means the same in every kind of attention."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal

import posenc_lib
from posenc_lib import complex as cx

from .helpers import SOFTMAXES, VARIANTS, head, multihead, normal, seeds

some_blocked = st.lists(st.booleans(), min_size=1, max_size=6).filter(lambda row: not all(row))
every_variant = pytest.mark.parametrize("variant", VARIANTS)


@every_variant
@given(seeds, some_blocked, st.booleans())
def test_masking_a_key_equals_deleting_it(variant, seed, blocked, as_float):
    random, blocked = np.random.default_rng(seed), np.array(blocked)
    q, k, v = (normal(random, 2, length, 6) for length in (3, len(blocked), len(blocked)))
    mask = np.where(blocked, -np.inf, 0) if as_float else blocked
    one, several = head(variant), multihead(variant)
    assert not one.weights(q, k, mask)[..., blocked].any()
    assert_allclose(one(q, k, v, mask), one(q, k[:, ~blocked], v[:, ~blocked]), atol=1e-12)
    deleted = several(q, k[:, ~blocked], v[:, ~blocked])
    assert_allclose(several(q, k, v, attn_mask=mask), deleted, atol=1e-10)
    assert_allclose(several(q, k, v, key_padding_mask=[mask, mask]), deleted, atol=1e-10)


@every_variant
def test_a_blocked_key_gets_zero_even_if_it_is_nan(variant):
    weights = head(variant).weights([[1j]], [[2], [np.nan]], [False, True])
    assert weights[0, 1] == 0 and np.isfinite(weights[0, 0])


@every_variant
def test_fully_masked_rows(variant):
    x = normal(np.random.default_rng(0), 2, 6)
    mask = [[True, True], [False, True]]
    default, zeroed = (
        head(variant)(x, x, x, mask),
        head(variant, fully_masked="zero")(x, x, x, mask),
    )
    assert np.isnan(default[0].real).all() and np.isnan(default[0].imag).all()
    assert not zeroed[0].any()
    assert_allclose(zeroed[1], default[1], equal_nan=False)


@pytest.mark.parametrize("kind", SOFTMAXES.values())
def test_softmax_classes_convert_bool_masks_along_any_axis(kind):
    z = normal(np.random.default_rng(0), 3, 4)
    mask = np.array([False, True, False, False])
    assert_allclose(kind()(z, mask)[:, ~mask], kind()(z[:, ~mask]))
    assert_allclose(kind(dim=0)(z.T, mask[:, None]), kind()(z, mask).T)
    assert not kind(fully_masked="zero")(z, [True] * 4).any()


@given(seeds)
def test_real_mode_is_real_attention_at_twice_the_width(seed):
    random = np.random.default_rng(seed)
    q, k, v = (normal(random, 2, 4, 3) for _ in range(3))
    mask = posenc_lib.causal_mask(4)
    expected, _ = posenc_lib.attention(q.view(float), k.view(float), v.view(float), mask=mask)
    got = cx.ScaledDotProductAttention(6**0.5, softmax_on="real")(q, k, v, mask)
    assert_allclose(got.view(float), expected, atol=1e-12)


def test_holographic_phase_is_zero_for_a_zero_score():
    weights = cx.HolographicAttention(1.0).weights([[complex(-0.0, -0.0)]], [[1], [-1], [1j]])
    assert_allclose(weights, [[1 / 3] * 3])


def by_modulus(scores, bias):
    return posenc_lib.softmax(np.abs(scores) + bias)


def keyword_mask(scores, *, mask):
    return by_modulus(scores, mask)


class Callable:
    def __call__(self, scores, mask=None):
        return by_modulus(scores, mask)


class Ported(cx.Module):
    def __init__(self, dim):
        assert dim == -1

    def forward(self, input, mask=None):
        return by_modulus(input, mask)


class Unmasked(cx.Module):
    def forward(self, scores):
        return by_modulus(scores, 0)


@pytest.mark.parametrize("custom", [by_modulus, keyword_mask, Callable, Callable(), Ported])
@pytest.mark.parametrize("mask", [None, np.array([[1, 1, 1], [0, 1, 0], [0, 0, 0]], bool)])
def test_custom_softmax(custom, mask):
    x = normal(np.random.default_rng(0), 1, 3, 6).astype(np.complex64)
    ours = cx.MultiheadAttention(2, 6, 4, 5, SoftMaxClass=custom, fully_masked="zero", seed=0)
    got = ours(x, x, x, mask)
    assert got.dtype == np.complex64
    expected = multihead("magnitude", fully_masked="zero")(x, x, x, mask)
    assert_allclose(got, expected, atol=1e-5, equal_nan=False)


@pytest.mark.parametrize("custom", [Unmasked, lambda scores, axis=-1: by_modulus(scores, 0)])
def test_custom_softmax_without_a_mask_parameter(custom):
    x = normal(np.random.default_rng(0), 1, 3, 6)
    ours = cx.MultiheadAttention(2, 6, 4, 5, SoftMaxClass=custom, seed=0)
    assert_array_equal(ours(x, x, x), multihead("magnitude")(x, x, x))
    with pytest.raises(TypeError, match=r"takes no mask.*\(scores, mask\)"):
        ours(x, x, x, key_padding_mask=[[False, False, True]])

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import posenc_lib

from .reference_data import assert_matches, cases

dims = st.integers(1, 64).map(lambda pairs: 2 * pairs)
factors = st.floats(1, 64)
bases = st.floats(2, 1e6)
lengths = st.integers(1, 200_000)
BY_PARTS = [posenc_lib.yarn_frequencies, posenc_lib.llama3_frequencies]


def unscaled(dim, base):
    return np.array([base ** (-2 * i / dim) for i in range(dim // 2)])


@cases("rope_scaling.json")
def test_reference(case):
    params = dict(case["params"])
    kind = params.pop("type")
    for name in ("max_position_embeddings", "original_max_position_embeddings"):
        if name in params:
            params["training_length"] = params.pop(name)
    if kind == "dynamic":
        params["length"] = case["inputs"]["seq_len"]
    scale = {
        "linear": posenc_lib.linear_frequencies,
        "dynamic": posenc_lib.dynamic_ntk_frequencies,
        "yarn": posenc_lib.yarn_frequencies,
        "llama3": posenc_lib.llama3_frequencies,
    }[kind]
    boost = posenc_lib.yarn_attention_factor(params["factor"]) if kind == "yarn" else 1.0
    assert_matches(case, inv_freq=scale(**params), attention_factor=boost)


@given(dims, factors, bases)
def test_linear_scaling_divides_the_positions(dim, factor, base):
    x, positions = np.random.default_rng(0).normal(size=(3, dim)), np.array([7, 5000, 2])
    slowed = posenc_lib.linear_frequencies(dim, factor, base=base)
    np.testing.assert_allclose(
        posenc_lib.rope(x, positions, frequencies=slowed),
        posenc_lib.rope(x, positions / factor, base=base),
        atol=1e-9,
    )


@given(dims.filter(lambda dim: dim > 2), factors, bases, lengths, lengths)
def test_dynamic_ntk_is_a_change_of_base(dim, factor, base, trained, length):
    stretch = factor * max(length, trained) / trained - factor + 1
    np.testing.assert_allclose(
        posenc_lib.dynamic_ntk_frequencies(dim, factor, trained, length, base=base),
        unscaled(dim, base * stretch ** (dim / (dim - 2))),
    )


def test_dynamic_ntk_leaves_a_single_pair_alone():
    assert posenc_lib.dynamic_ntk_frequencies(2, 4, 16, 64).tolist() == [1]


@pytest.mark.parametrize("scale", BY_PARTS)
@given(dims, factors, bases, lengths)
def test_slower_pairs_are_slowed_more_but_never_past_the_factor(scale, dim, factor, base, trained):
    slowdown = unscaled(dim, base) / scale(dim, factor, trained, base=base)
    assert (np.diff([1, *slowdown, factor]) > -1e-9).all()


@pytest.mark.parametrize("scale", BY_PARTS)
def test_fast_pairs_are_kept_and_slow_pairs_interpolated(scale):
    slowdown = unscaled(128, 10000) / scale(128, 8, 4096)
    np.testing.assert_allclose(slowdown[:20], 1)
    np.testing.assert_allclose(slowdown[-16:], 8)


def test_yarn_with_an_empty_ramp_keeps_only_the_first_pair():
    np.testing.assert_allclose(posenc_lib.yarn_frequencies(4, 2, 6), [1, 0.005])


def test_yarn_multiplies_scores_by_the_square_of_its_attention_factor():
    x = np.random.default_rng(0).normal(size=(5, 8))
    omega = posenc_lib.yarn_frequencies(8, np.e, 16)
    plain = posenc_lib.rope(x, frequencies=omega)
    boosted = posenc_lib.rope(
        x, frequencies=omega, attention_factor=posenc_lib.yarn_attention_factor(np.e)
    )
    np.testing.assert_allclose(boosted @ boosted.T, 1.21 * plain @ plain.T)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: posenc_lib.linear_frequencies(7, 2), "dim must be even"),
        (lambda: posenc_lib.linear_frequencies(8, 0.25), "factor must be at least 1"),
        (lambda: posenc_lib.yarn_attention_factor(np.nan), "factor must be positive"),
        (lambda: posenc_lib.dynamic_ntk_frequencies(8, 2, 0, 9), "training_length must be"),
        (lambda: posenc_lib.dynamic_ntk_frequencies(8, 2, 9, -1), "^length must be"),
        (lambda: posenc_lib.yarn_frequencies(8, 2, 16, base=1), "base must be above 1"),
        (lambda: posenc_lib.yarn_frequencies(8, 2, 16, beta_slow=40), "below beta_fast"),
        (lambda: posenc_lib.llama3_frequencies(8, 2, 16, low_freq_factor=4), "below high_freq"),
    ],
)
def test_bad_arguments_are_named(call, message):
    with pytest.raises(ValueError, match=message):
        call()

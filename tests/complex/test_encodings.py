"""The phasors are the real encodings, two channels at a time."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose

import posenc_lib
from posenc_lib import complex as cx

from .helpers import normal, seeds

widths, bases = st.integers(1, 9), st.floats(2, 1e6)
places = st.lists(st.integers(0, 100_000), min_size=1, max_size=6)


@given(places, widths, bases)
def test_phasors_hold_the_real_table(positions, width, base):
    table = posenc_lib.sinusoidal(positions, 2 * width, base=base)
    assert_allclose(cx.sinusoidal(positions, width, base=base), table[:, 1::2] + 1j * table[:, ::2])


@given(seeds, places, widths, bases)
def test_rope_is_the_real_interleaved_rope(seed, positions, width, base):
    z = normal(np.random.default_rng(seed), 2, len(positions), width)
    real = posenc_lib.rope(z.view(float), positions, base=base)
    assert_allclose(cx.rope(z, positions, base=base).view(float), real, atol=1e-9)


@given(seeds, st.integers(0, 5000), widths, bases)
def test_classes_agree_with_the_real_encodings(seed, offset, width, base):
    z = normal(np.random.default_rng(seed), 2, 3, width)
    positions = offset + np.arange(3)
    turned = cx.RotaryEmbedding(width, base)(z, offset=offset)
    expected = posenc_lib.rope(z.view(float), positions, base=base)
    assert_allclose(turned.view(float), expected, atol=1e-9)
    added = cx.SinusoidalPositionalEncoding(width, base)(z, offset=offset) - z
    table = posenc_lib.sinusoidal(positions, 2 * width, base=base)
    assert_allclose(added, [table[:, 1::2] + 1j * table[:, ::2]] * 2, atol=1e-9)


def test_scores_of_the_worked_example():
    q = np.array([[1, 0, 0.5, 0.5, 0.3, 0.7, 0.2, 0.8]]).view(complex)
    k = np.array([[0.8, 0.2, 0.6, 0.4, 0.5, 0.5, 0.1, 0.9]]).view(complex)
    for m, n, expected in [(0, 0, 2.54), (5, 6, 2.0133), (5, 7, 1.2388), (1, 0, 2.3261)]:
        assert np.vdot(cx.rope(k, n), cx.rope(q, m)).real == pytest.approx(expected, abs=5e-5)


def test_single_precision_keeps_its_dtype_and_exact_angles():
    turned = cx.rope(np.ones((1, 1), np.complex64), [2**24 + 1])
    assert turned.dtype == np.complex64
    assert_allclose(turned, np.exp(1j * (2**24 + 1)), atol=1e-6)

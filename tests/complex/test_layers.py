import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose

from posenc_lib import complex as cx

from .helpers import normal, seeds


@given(seeds, st.integers(2, 9))
def test_layer_norm_is_the_inverse_square_root_of_the_covariance(seed, width):
    z = normal(np.random.default_rng(seed), width)
    parts = np.array([z.real, z.imag])
    values, vectors = np.linalg.eigh(np.cov(parts, bias=True) + 1e-5 * np.eye(2))
    u, w = vectors / np.sqrt(values) @ vectors.T @ (parts - parts.mean(axis=1, keepdims=True))
    assert_allclose(cx.LayerNorm(width)(z), (u + 1j * w) / 2**0.5, atol=1e-7)


@given(seeds, st.integers(0, 36), st.integers(1, 5))
def test_layer_norm_is_finite_on_large_collinear_tokens(seed, exponent, width):
    random = np.random.default_rng(seed)
    z = 10.0**exponent * random.normal(size=(20, width)) * normal(random, 20, 1)
    out = cx.LayerNorm(width)(z.astype(np.complex64))
    assert out.dtype == np.complex64 and np.isfinite(out).all()


@given(st.floats(1e-3, 1e3))
def test_holographic_alpha_starts_where_asked(alpha):
    stored = cx.HolographicAttention(1.0, alpha_init=alpha).state_dict()["alpha"]
    assert_allclose(np.logaddexp(0, stored), alpha)

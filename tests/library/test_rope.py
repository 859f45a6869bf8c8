"""`rope` chooses among several paths through memory. Each must equal the plain formula."""

import math

import numpy as np
import pytest

from posenc_lib import _turning, rope

pytestmark = pytest.mark.parametrize("layout", ["interleaved", "half"])


def by_loop(x, positions, layout, base=10000.0, rotary_dim=None):
    """One pair at a time, in float64."""
    x = np.array(x, dtype=np.float64)
    width = x.shape[-1] if rotary_dim is None else rotary_dim
    out = x.copy()
    for i in range(width // 2):
        a, b = (2 * i, 2 * i + 1) if layout == "interleaved" else (i, i + width // 2)
        angle = np.asarray(positions, dtype=np.float64) * base ** (-2 * i / width)
        out[..., a] = x[..., a] * np.cos(angle) - x[..., b] * np.sin(angle)
        out[..., b] = x[..., a] * np.sin(angle) + x[..., b] * np.cos(angle)
    return out


def uniform(*shape):
    return np.random.default_rng(0).uniform(-1, 1, shape)


def scattered(*shape):
    return np.random.default_rng(1).integers(0, 5000, shape)


def assert_right(x, positions, layout, atol=1e-10, **options):
    """Right values, shape and dtype, in new memory, with the arguments left as they were."""
    x_before, positions_before = x.copy(), np.copy(positions)
    out = rope(x, positions, layout=layout, **options)
    assert out.shape == x.shape
    assert out.dtype == (x.dtype if x.dtype.kind == "f" else np.float64)
    assert np.abs(out - by_loop(x, positions, layout, **options)).max(initial=0) <= atol
    assert not np.shares_memory(out, x)
    assert np.array_equal(x, x_before) and np.array_equal(positions, positions_before)


@pytest.mark.parametrize(
    "shape", [(), (5,), (1, 1, 5), (2, 1, 5), (1, 3, 5), (2, 3, 5), (2, 1, 1), (2, 3, 1)], ids=str
)
def test_position_shapes(layout, shape):
    assert_right(uniform(2, 3, 5, 8), scattered(*shape), layout, base=500.0)


def test_positions_default_to_row_numbers(layout):
    x = uniform(2, 5, 6)
    np.testing.assert_allclose(rope(x, layout=layout), by_loop(x, range(5), layout), atol=1e-12)


def test_a_batch_axis_is_never_taken_for_heads(layout):
    with pytest.raises(ValueError, match=r"positions\[:, None, :\]"):
        rope(uniform(3, 3, 5, 8), scattered(3, 5), layout=layout)


@pytest.mark.parametrize("dtype", ["u1", "i2", "u8", "f2", "f4", ">i4"])
def test_positions_of_any_real_dtype_become_float64(layout, dtype):
    assert_right(uniform(3, 8), np.array([255, 0, 131], dtype), layout)


def test_negative_and_fractional_positions(layout):
    assert_right(uniform(3, 8), np.array([-7, 0.25, -1000.5]), layout)


VIEWS = {
    "every other channel": lambda x: x[..., ::2],
    "reversed channels": lambda x: x[..., ::-1],
    "reversed tokens": lambda x: x[:, ::-1],
    "starting at an odd channel": lambda x: x[..., 1:9],
    "heads split off": lambda x: x.swapaxes(0, 1),
    "transposed": lambda x: x.T,
    "Fortran order": np.asfortranarray,
    "one channel broadcast": lambda x: np.broadcast_to(x[..., :1], x.shape),
    "one token broadcast": lambda x: np.broadcast_to(x[:, :1], x.shape),
    "read-only": lambda x: np.frombuffer(x.tobytes(), x.dtype).reshape(x.shape),
    "unaligned": lambda x: np.frombuffer(b" " + x.tobytes(), x.dtype, offset=1).reshape(x.shape),
}


@pytest.mark.parametrize("view", VIEWS)
@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_any_arrangement_in_memory(layout, view, dtype):
    x = VIEWS[view](uniform(4, 5, 12).astype(dtype))
    assert_right(x, scattered(x.shape[-2]), layout, atol=1e-6 if dtype == np.float32 else 1e-10)


@pytest.mark.parametrize(
    ("dtype", "atol"),
    [("f2", 1e-3), ("f4", 1e-6), ("f8", 1e-10), ("g", 1e-10), (">f4", 1e-6), (">f8", 1e-10)],
)
@pytest.mark.parametrize("rotary_dim", [None, 4])
def test_a_floating_dtype_is_kept(layout, dtype, atol, rotary_dim):
    assert_right(uniform(2, 5, 8).astype(dtype), scattered(5), layout, atol, rotary_dim=rotary_dim)


@pytest.mark.parametrize("dtype", ["i1", "u1", "i8", ">i4"])
def test_integers_become_float64(layout, dtype):
    assert_right(np.arange(24).reshape(3, 8).astype(dtype), scattered(3), layout)


@pytest.mark.parametrize("shape", [(0, 8), (0, 3, 8), (2, 0, 8), (3, 0), (0, 0)], ids=str)
def test_empty(layout, shape):
    assert_right(np.zeros(shape, np.float32), scattered(shape[-2]), layout)


@pytest.mark.parametrize(("d", "rotary_dim"), [(8, 0), (8, 2), (8, 8), (7, 6), (9, 4), (1, 0)])
def test_partial_rotation(layout, d, rotary_dim):
    x = uniform(2, 5, d)
    assert_right(x, scattered(5), layout, rotary_dim=rotary_dim)
    out = rope(x, layout=layout, rotary_dim=rotary_dim)
    assert np.array_equal(out[..., rotary_dim:], x[..., rotary_dim:])


@pytest.mark.parametrize(
    ("shape", "positions"),
    [((4500, 64), (4500,)), ((7, 3, 300, 64), (7, 1, 300)), ((1, 2, 4500, 64), ())],
    ids=str,
)
@pytest.mark.parametrize(("dtype", "atol"), [("f2", 1e-3), ("f4", 1e-6)])
def test_large_inputs_go_through_in_pieces(layout, shape, positions, dtype, atol):
    assert math.prod(shape) // 2 > _turning.CACHED_PAIRS
    assert_right(uniform(*shape).astype(dtype), scattered(*positions), layout, atol)


@pytest.mark.parametrize("pairs", [1, 3, 7, 20, 59])
def test_pieces_of_any_size_cover_every_pair_once(layout, pairs, monkeypatch):
    monkeypatch.setattr(_turning, "CACHED_PAIRS", pairs)
    assert_right(uniform(2, 3, 5, 18)[..., ::2], scattered(2, 1, 5), layout, rotary_dim=8)


def test_float32_stays_accurate_at_a_million(layout):
    assert_right(uniform(4, 64, 128).astype(np.float32), 1_000_000 + np.arange(64), layout, 1e-5)


def test_given_frequencies_and_attention_factor(layout):
    x, positions = uniform(5, 7), scattered(5)
    omega = [1 / 4, 1 / 40, 1 / 400]  # those of base 1000, four times slower
    out = rope(x, positions, layout=layout, rotary_dim=6, frequencies=omega, attention_factor=1.5)
    expected = by_loop(x, positions / 4, layout, 1000.0, 6) * ([1.5] * 6 + [1])
    np.testing.assert_allclose(out, expected, atol=1e-10)

"""What must hold for all inputs."""

import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import posenc_lib
from posenc_lib import attention, causal_mask, convert_layout, rope, sinusoidal, softmax

rngs = st.integers(0, 2**32).map(np.random.default_rng)
sizes = st.integers(1, 7)
even_widths = st.integers(1, 16).map(lambda pairs: 2 * pairs)
positions = st.integers(-10_000, 10_000)
bases = st.floats(2, 1e6)
layouts = st.sampled_from(["interleaved", "half"])


def assert_close(got, expected):
    assert np.shape(got) == np.shape(expected)
    np.testing.assert_allclose(got, expected, atol=1e-9, rtol=0, equal_nan=False)


@given(rngs, sizes, st.floats(-1e4, 1e4))
def test_softmax_is_its_formula_whatever_is_added_to_the_scores(rng, n, shift):
    scores = rng.normal(size=(2, 3, n))
    assert_close(softmax(scores + shift), np.exp(scores) / np.exp(scores).sum(-1, keepdims=True))


@given(rngs, sizes)
def test_blocking_a_key_is_the_same_as_removing_it(rng, n):
    q, (k, v) = rng.normal(size=(3, 4)), rng.normal(size=(2, n + 1, 4))
    blocked = rng.permutation(np.arange(n + 1) >= rng.integers(1, n + 1))
    k[blocked] = np.nan
    for mask in (blocked, np.where(blocked, -np.inf, 0)):
        output, weights = attention(q, k, v, mask=mask)
        assert_close(output, attention(q, k[~blocked], v[~blocked])[0])
        assert (weights[:, blocked] == 0).all()


def test_a_fully_masked_row_is_nan_or_zero_and_spoils_no_other():
    scores, mask = np.zeros((2, 2)), [[True, True], [False, False]]
    np.testing.assert_equal(softmax(scores, mask=mask), [[np.nan, np.nan], [0.5, 0.5]])
    np.testing.assert_equal(softmax(scores, mask=mask, fully_masked="zero"), [[0, 0], [0.5, 0.5]])


@given(rngs, sizes)
def test_attention_is_permutation_equivariant(rng, n):
    x, order = rng.normal(size=(n, 5)), rng.permutation(n)
    assert_close(attention(x[order], x[order], x[order])[0], attention(x, x, x)[0][order])


@given(rngs, sizes, st.integers(0, 7), layouts)
def test_cached_decoding_equals_the_last_rows_of_the_full_run(rng, new, old, layout):
    q, k, v = rng.normal(size=(3, 2, old + new, 6))
    keys = rope(k, layout=layout)
    full, _ = attention(rope(q, layout=layout), keys, v, mask=causal_mask(old + new))
    queries = rope(q[:, old:], old + np.arange(new), layout=layout)
    assert_close(attention(queries, keys, v, mask=causal_mask(new, old + new))[0], full[:, old:])


@given(sizes)
def test_the_causal_mask_blocks_just_the_future(n):
    assert causal_mask(n).tolist() == [[key > query for key in range(n)] for query in range(n)]


@given(positions, st.integers(1, 33), bases)
def test_sinusoidal_is_its_formula_in_both_layouts(p, d, base):
    row = [(math.cos if c % 2 else math.sin)(p / base ** (2 * (c // 2) / d)) for c in range(d)]
    assert_close(sinusoidal(p, d, base=base), row)
    assert_close(sinusoidal([[p]], d, base=base, layout="half"), [[row[0::2] + row[1::2]]])


@given(positions, positions, even_widths, bases)
def test_a_shift_is_one_rotation_for_every_position(p, k, d, base):
    matrix = posenc_lib.shift_matrix(k, d, base=base)
    assert_close(matrix @ sinusoidal(p, d, base=base), sinusoidal(p + k, d, base=base))
    assert_close(matrix @ matrix.T, np.eye(d))
    assert not matrix[np.kron(np.eye(d // 2), np.ones((2, 2))) == 0].any()


@given(positions, positions, even_widths, bases)
def test_the_dot_product_of_encodings_is_a_sum_of_cosines(p, k, d, base):
    expected = sum(math.cos(k * base ** (-i / d)) for i in range(0, d, 2))
    assert_close(np.dot(*sinusoidal([p, p + k], d, base=base)), expected)


@given(rngs, sizes, sizes, st.integers(0, 5000), bases, st.floats(-3, 3))
def test_positions_are_added_along_the_token_axis(rng, length, d, offset, base, scale):
    x = rng.normal(size=(3, length, d))
    rows = [scale * sinusoidal(offset + row, d, base=base) for row in range(length)]
    assert_close(posenc_lib.add_positions(x, offset=offset, base=base, scale=scale) - x, [rows] * 3)


@given(rngs, even_widths, positions, positions, positions, bases, layouts)
def test_rope_keeps_lengths_and_its_scores_see_only_the_offset(rng, d, m, n, shift, base, layout):
    x = rng.uniform(-1, 1, (2, d))
    here, there = (rope(x, [m + s, n + s], base=base, layout=layout) for s in (0, shift))
    assert_close(here @ here.T, there @ there.T)
    assert_close(np.linalg.norm(here, axis=1), np.linalg.norm(x, axis=1))


@given(rngs, even_widths, positions, positions, layouts)
def test_turns_add_up(rng, d, m, n, layout):
    x = rng.normal(size=(1, d))
    assert_close(rope(rope(x, m, layout=layout), n, layout=layout), rope(x, m + n, layout=layout))


@given(rngs, even_widths, st.integers(0, 3), layouts, layouts)
def test_the_layouts_are_one_rotation_on_reordered_channels(rng, width, spare, source, target):
    x = rng.normal(size=(2, 5, width + spare))
    converted = convert_layout(x, source, target, rotary_dim=width)
    turned = rope(converted, layout=target, rotary_dim=width)
    back = convert_layout(turned, target, source, rotary_dim=width)
    assert_close(back, rope(x, layout=source, rotary_dim=width))


@given(rngs, sizes, even_widths, st.integers(0, 3), layouts, layouts)
def test_converted_projections_give_the_same_scores(rng, n_heads, width, spare, source, target):
    x, weights = rng.normal(size=(5, 3)), rng.normal(size=(2, n_heads * (width + spare), 3))

    def scores(weights, layout):
        heads = [(x @ w.T).reshape(5, n_heads, -1).swapaxes(0, 1) for w in weights]
        q, k = rope(heads, layout=layout, rotary_dim=width)
        return q @ k.swapaxes(1, 2)

    converted = [
        posenc_lib.convert_projection(w, n_heads, source, target, rotary_dim=width) for w in weights
    ]
    assert_close(scores(converted, target), scores(weights, source))


@given(rngs, sizes, sizes)
def test_a_lookup_is_a_product_with_one_hot_rows_and_so_is_its_gradient(rng, n, d):
    table, rows = rng.normal(size=(n, d)), rng.integers(n, size=(2, 9))
    one_hot, upstream = np.eye(n)[rows], rng.normal(size=(2, 9, d))
    assert_close(posenc_lib.lookup(table, rows), one_hot @ table)
    gradient = np.einsum("bln,bld->nd", one_hot, upstream)
    assert_close(posenc_lib.table_gradient(rows, upstream, n), gradient)


@given(rngs, sizes, sizes, bases)
def test_hybrid_is_the_table_continued_by_sinusoids(rng, n, d, base):
    table, rows = rng.normal(size=(n, d)), rng.integers(2 * n, size=(2, 9))
    longer = np.vstack([table, sinusoidal(np.arange(n, 2 * n), d, base=base)])
    assert_close(posenc_lib.hybrid(rows, table, base=base), longer[rows])
    for p in (n - 1, n):
        assert_close(posenc_lib.hybrid(p, table, base=base), longer[p])


@pytest.mark.parametrize("dtype", ["u1", "i1", "u8", ">i4"])
def test_a_table_takes_positions_of_any_integer_dtype(dtype):
    table, rows = np.arange(300.0)[:, None], np.array([127, 0], dtype)
    assert_close(posenc_lib.lookup(table, rows), [[127], [0]])
    assert_close(posenc_lib.hybrid(rows, table), [[127], [0]])
    assert posenc_lib.table_gradient(rows, [[1], [2]], 300)[[127, 0], 0].tolist() == [1, 2]


def test_a_learned_table_follows_its_seed_and_size():
    first, again, other = (posenc_lib.learned_table(200, 50, std=3, seed=s) for s in (1, 1, 2))
    assert np.array_equal(first, again) and not np.array_equal(first, other)
    assert first.std() == pytest.approx(3, rel=0.05)


@given(st.integers(1, 40), sizes, st.integers(0, 7))
def test_alibi_is_a_slope_times_the_distance(n_heads, new, old):
    slopes = posenc_lib.alibi_slopes(n_heads)
    assert len(set(slopes)) == n_heads and ((slopes >= 2**-8) & (slopes < 1)).all()
    keys = range(old + new)
    expected = [[[-s * abs(m - n) for n in keys] for m in keys[old:]] for s in slopes]
    assert_close(posenc_lib.alibi_bias(n_heads, new, old + new), expected)


ARRAY_FUNCTIONS = {
    "softmax": lambda x: softmax(x, mask=np.zeros(4)),
    "attention": lambda x: attention(x, x, x, mask=causal_mask(len(x)), fully_masked="zero")[0],
    "add_positions": posenc_lib.add_positions,
    "convert_layout": lambda x: convert_layout(x, "half", "interleaved"),
    "convert_projection": lambda x: posenc_lib.convert_projection(x, 1, "half", "interleaved"),
    "lookup": lambda x: posenc_lib.lookup(x, list(range(len(x)))),
    "hybrid": lambda x: posenc_lib.hybrid([2 * p for p in range(len(x))], x),
    "table_gradient": lambda x: posenc_lib.table_gradient(range(len(x)), x, 6)[: len(x)],
}


@pytest.mark.parametrize("name", ARRAY_FUNCTIONS)
@pytest.mark.parametrize("dtype", [np.float16, np.float32, np.float64])
@pytest.mark.parametrize("length", [0, 6])
def test_dtype_is_kept_and_the_input_is_never_written(name, dtype, length):
    x = np.random.default_rng(0).normal(size=(length, 4)).astype(dtype)
    x.flags.writeable = False
    out = ARRAY_FUNCTIONS[name](x)
    assert (out.dtype, out.shape) == (dtype, x.shape)
    assert not np.shares_memory(out, x)

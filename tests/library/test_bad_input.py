"""Each error names the argument, what came and what is needed."""

from functools import partial as call

import numpy as np
import pytest

import posenc_lib as lib

X = np.zeros((3, 8))
HEADS = np.zeros((2, 2, 3, 8))
RAGGED = [[0], [0, 1]]
SCORES = (1, 1, 2, 2)

# The call, then the argument, what came, and what is needed.
VALUE_ERRORS = [
    (call(lib.rope, np.zeros(8)), "x", "(8,)", "2 axes"),
    (call(lib.rope, RAGGED), "x", "unequal length", "rectangular"),
    (call(lib.rope, np.zeros((3, 7))), "x", "odd width 7", "rotary_dim=6"),
    (call(lib.rope, X, [0, 1]), "positions", "(2,)", "(3,)"),
    (call(lib.rope, X, [[0], [1], [2]]), "positions", "(3, 1)", "(3,)"),
    (call(lib.rope, HEADS, np.zeros((2, 3))), "positions", "(2, 3)", "3 axes"),
    (call(lib.rope, HEADS, np.zeros((4, 1, 3))), "positions", "(4, 1, 3)", "(2, 2, 3)"),
    (call(lib.rope, X, [0, 1, np.nan]), "positions", "nan", "finite"),
    (call(lib.rope, X, base=0), "base", "0", "positive"),
    (call(lib.rope, X, base=np.inf), "base", "inf", "finite"),
    (call(lib.rope, X, layout="neox"), "layout", "'neox'", "'interleaved' or 'half'"),
    (call(lib.rope, X, rotary_dim=3), "rotary_dim", "3", "even"),
    (call(lib.rope, X, rotary_dim=10), "rotary_dim", "10", "at most the width 8"),
    (call(lib.rope, X, rotary_dim=-2), "rotary_dim", "-2", "at least 0"),
    (call(lib.rope, X, frequencies=[1.0]), "frequencies", "(1,)", "(4,)"),
    (call(lib.rope, X, attention_factor=-1), "attention_factor", "-1", "positive"),
    (call(lib.sinusoidal, [0], 0), "d_model", "0", "at least 1"),
    (call(lib.sinusoidal, [np.inf], 4), "positions", "inf", "finite"),
    (call(lib.sinusoidal, [0], 4, base=-2), "base", "-2", "positive"),
    (call(lib.sinusoidal, [0], 4, layout="concat"), "layout", "'concat'", "'half'"),
    (call(lib.shift_matrix, 1, 7), "d_model", "7", "even"),
    (call(lib.shift_matrix, [1, 2], 4), "k", "(2,)", "one number"),
    (call(lib.shift_matrix, RAGGED, 4), "k", "unequal length", "rectangular"),
    (call(lib.add_positions, X, offset=-1), "offset", "-1", "at least 0"),
    (call(lib.add_positions, X, scale=np.nan), "scale", "nan", "finite"),
    (call(lib.add_positions, X, scale=[1, 2]), "scale", "(2,)", "one number"),
    (call(lib.add_positions, np.zeros((3, 0))), "x", "(3, 0)", "at least one channel"),
    (call(lib.learned_table, 0, 4), "max_positions", "0", "at least 1"),
    (call(lib.learned_table, 8, 4, std=-1), "std", "-1", "positive"),
    (call(lib.learned_table, 8, 4, seed=-1), "seed", "-1", "at least 0"),
    (call(lib.lookup, X, [0, 3]), "positions", "reach 3", "0 to 2"),
    (call(lib.lookup, X, RAGGED), "positions", "unequal length", "rectangular"),
    (call(lib.lookup, np.zeros(3), [0]), "table", "(3,)", "(max_positions, d_model)"),
    (call(lib.table_gradient, [0, 1], X, 4), "upstream", "(3, 8)", "(2,)"),
    (call(lib.table_gradient, [0, 1, 4], X, 4), "positions", "reach 4", "0 to 3"),
    (call(lib.softmax, 1.0), "scores", "()", "at least 1"),
    (call(lib.softmax, X, fully_masked="skip"), "fully_masked", "'skip'", "'nan' or 'zero'"),
    (call(lib.softmax, X, mask=np.zeros(8, int)), "mask", "int", "bool mask"),
    (call(lib.softmax, X, mask=np.zeros(3, bool)), "mask", "(3,)", "(3, 8)"),
    (call(lib.softmax, X, mask=np.zeros((2, 3, 8))), "mask", "(2, 3, 8)", "broadcast"),
    (call(lib.softmax, X, mask=np.full(8, np.inf)), "mask", "+inf", "-inf to block"),
    (call(lib.softmax, X, mask=RAGGED), "mask", "unequal length", "rectangular"),
    (call(lib.attention, X, X[:, :4], X), "q and k", "(3, 4)", "same width"),
    (call(lib.attention, X, X, X[:2]), "k and v", "(2, 8)", "same length"),
    (call(lib.attention, X[:, :0], X[:, :0], X), "q and k", "(3, 0)", "at least one channel"),
    (call(lib.attention, HEADS, np.zeros((3, 3, 8)), X), "q, k and v", "(3, 3, 8)", "broadcast"),
    (call(lib.attention, X, X, X[0]), "v", "(8,)", "2 axes"),
    (call(lib.causal_mask, -1), "n_queries", "-1", "at least 0"),
    (call(lib.causal_mask, 3, 2), "n_keys", "2", "at least 3"),
    (call(lib.combine_masks, X, None, SCORES), "attn_mask", "(3, 8)", "(1, 1, 2, 2)"),
    (call(lib.combine_masks, None, [True], SCORES), "key_padding_mask", "(1,)", "(1, 2)"),
    (call(lib.combine_masks, None, [[1, 0]], SCORES), "key_padding_mask", "int", "bool mask"),
    (call(lib.combine_masks, None, RAGGED, SCORES), "key_padding_mask", "unequal", "rectangular"),
    (call(lib.combine_masks, None, [[True, False]], (1, 2, 2)), "shape", "(1, 2, 2)", "(B, H"),
    (call(lib.alibi_slopes, 0), "n_heads", "0", "at least 1"),
    (call(lib.alibi_bias, 2, 3, 1), "n_keys", "1", "at least 3"),
    (call(lib.convert_layout, X, "gptj", "half"), "source", "'gptj'", "'interleaved'"),
    (call(lib.convert_layout, X, "half", "gptj"), "target", "'gptj'", "'interleaved'"),
    (call(lib.convert_projection, X, 2, "half", "half"), "n_heads", "(3, 8)", "divide"),
    (
        call(lib.convert_projection, np.ones((2, 8, 1)), 1, "half", "half"),
        "weight",
        "(2, 8, 1)",
        "matrix",
    ),
    (call(lib.convert_projection, X, 1, "half", "half"), "weight", "width 3", "rotary_dim=2"),
]
TYPE_ERRORS = [
    (call(lib.rope, X + 0j), "x", "complex128", "real numbers"),
    (call(lib.rope, None), "x", "object", "real numbers"),
    (call(lib.rope, X, [True, False, True]), "positions", "bool", "real numbers"),
    (call(lib.rope, X, base="10000"), "base", "'10000'", "real number"),
    (call(lib.rope, X, rotary_dim=0.5), "rotary_dim", "0.5", "integer"),
    (call(lib.sinusoidal, [0], 4.0), "d_model", "4.0", "integer"),
    (call(lib.sinusoidal, ["0"], 4), "positions", "U1", "real numbers"),
    (call(lib.lookup, X, [1.0]), "positions", "float64", "integers"),
    (call(lib.lookup, X, [True, False, True]), "positions", "bool", "integers"),
    (call(lib.hybrid, [0.5], X), "positions", "float64", "integers"),
    (call(lib.attention, X, X + 0j, X), "k", "complex128", "real numbers"),
    (call(lib.causal_mask, True), "n_queries", "True", "integer"),
    (call(lib.alibi_slopes, 8.0), "n_heads", "8.0", "integer"),
]


@pytest.mark.parametrize(
    ("kind", "bad_call", "argument", "came", "needed"),
    [
        pytest.param(kind, *row, id=f"{row[0].func.__name__}: {row[1]}, {row[2]}")
        for kind, rows in [(ValueError, VALUE_ERRORS), (TypeError, TYPE_ERRORS)]
        for row in rows
    ],
)
def test_the_error_says_what_is_wrong(kind, bad_call, argument, came, needed):
    with pytest.raises(kind, match=rf"\b{argument}\b") as error:
        bad_call()
    assert came in str(error.value) and needed in str(error.value)


@pytest.mark.parametrize("positions", [-1, [0, -3], [[1], [-4]], np.array([-1], np.int8)], ids=str)
def test_a_negative_position_never_wraps_round_a_table(positions):
    upstream = np.zeros((*np.shape(positions), 8))
    for bad_call in (
        call(lib.lookup, X, positions),
        call(lib.hybrid, positions, X),
        call(lib.table_gradient, positions, upstream, 3),
    ):
        with pytest.raises(ValueError, match=r"positions must be at least 0, got -\d"):
            bad_call()

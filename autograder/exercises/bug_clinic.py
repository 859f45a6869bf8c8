"""Lab B: ten faulty functions. Each public function here is the faulty one that a learner gets."""

import re
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from numpy import ndarray
from numpy.random import Generator

import posenc_lib
from autograder.checks.comparing import matches, wrong_form
from autograder.checks.kinds import Function, Mistake
from autograder.checks.outcome import Case, Outcome
from autograder.checks.plain import render
from autograder.checks.verdict import Verdict, failed

from .inputs import ANGLE_TOLERANCE, far_positions, other_base, values
from .rope import BASE_IGNORED, CLOCKWISE, POSITIONS_IGNORED, rope_cases


def _repair(
    starter: Callable[..., Any], symptom: str, mistakes: list[Mistake], **fields: Any
) -> Function:
    return Function(
        name=starter.__name__,
        title=f"Repair {starter.__name__}",
        starter=starter,
        mistakes=[Mistake("unrepaired", _still(symptom), starter), *mistakes],
        **fields,
    )


def _still(symptom: str) -> str:
    return f"The fault is still there: {symptom}"


def add_encoding(x: ndarray, table: ndarray) -> ndarray:
    encoding = table[: len(x), None, :]
    return x + encoding


def _add_encoding(x: ndarray, table: ndarray) -> ndarray:
    return x + table[: x.shape[1]]


ADD_ENCODING = _repair(
    add_encoding,
    "what is added to a sentence depends on where it stands in the batch.",
    [
        Mistake(
            "one-row-for-all",
            "Every token now gets row 0 of the table, so nothing tells the positions apart.",
            lambda x, table: x + table[0],
        ),
        Mistake(
            "batch-size-as-length",
            "The rows now run along the right axis, but `len(x)` is still the number of "
            "sentences. You need as many rows as there are tokens.",
            lambda x, table: x + table[: len(x)],
        ),
        Mistake(
            "axes-left-swapped",
            "The right rows are added, but the result is (L, B, d). The caller expects the batch "
            "axis first.",
            lambda x, table: _add_encoding(x, table).swapaxes(0, 1),
        ),
        Mistake(
            "rows-down-the-batch",
            "You take the right number of rows now, but `None` still stands them along the batch "
            "axis. They belong along the token axis.",
            lambda x, table: x + table[: x.shape[1], None],
        ),
        Mistake(
            "whole-table",
            "You add the whole table, which has more rows than a sentence has tokens.",
            lambda x, table: x + table,
        ),
        Mistake(
            "positions-from-one",
            "The first token gets row 1 of the table. It needs row 0.",
            lambda x, table: _add_encoding(x, table[1:]),
        ),
        Mistake(
            "colon-missing",
            "Every token gets the same row, row L. You need all the rows before that one: a "
            "slice, not an index.",
            lambda x, table: x + table[x.shape[1]],
        ),
    ],
    id="repair-add-encoding",
    points=1,
    minutes=4,
    contract="""Add row p of the table to token p of every sentence.

        x: array (B, L, d), B sentences of L tokens.  table: array (n, d), n >= B, L.
        Returns a new array (B, L, d).""",
    hints=[
        "Print the shape of `encoding`, and line it up under the shape of `x`.",
        "This code was written for x of shape (L, B, d). Which axis of our `x` counts tokens?",
    ],
    remark="The code was right for (L, B, d), and broadcasting let it run on (B, L, d). Test "
    "with a different size on every axis, and with more than one sentence.",
    cases=lambda rng: [
        (values(rng, b, length, d), values(rng, max(b, length) + 2, d))
        for b, length, d in [(1, 2, 2), (2, 3, 4), (5, 2, 3), (3, 7, 6)]
    ],
    solution=_add_encoding,
)


def sinusoid_table(length: int, d: int, base: float) -> ndarray:
    columns = np.arange(d)
    angles = np.arange(length)[:, None] / base ** (2 * columns / d)
    return np.where(columns % 2 == 0, np.sin(angles), np.cos(angles))


def _sinusoid_table(length: int, d: int, base: float) -> ndarray:
    return posenc_lib.sinusoidal(np.arange(length), d, base=base)


def _table_with(pair: Callable[[ndarray], ndarray]) -> Callable[..., ndarray]:
    """A table in which each column runs at the speed of `pair(column)`."""

    def table(length: int, d: int, base: float) -> ndarray:
        columns = np.arange(d)
        angles = np.arange(length)[:, None] / base ** (2 * pair(columns) / d)
        return np.where(columns % 2 == 0, np.sin(angles), np.cos(angles))

    return table


SINUSOID_TABLE = _repair(
    sinusoid_table,
    "the dot product of two rows depends on where they are, and not only on their distance.",
    [
        Mistake(
            "cosines-too-slow",
            "The sines are right now, but each cosine still runs a little more slowly than its "
            "sine. The two columns of a pair need the very same angle. (Python reads `2 * c // 2` "
            "as `(2 * c) // 2`.)",
            lambda length, d, base: sinusoid_table(length, d, base**0.5),
        ),
        Mistake(
            "halved-exponent",
            "Each pair now shares an angle, but your exponent is i/d for pair i. It is 2i/d.",
            lambda length, d, base: _sinusoid_table(length, d, base**0.5),
        ),
        Mistake(
            "doubled-exponent",
            "Each pair now shares an angle, but your exponent is 4i/d for pair i. It is 2i/d.",
            lambda length, d, base: _sinusoid_table(length, d, base**2),
        ),
        Mistake("base-ignored", BASE_IGNORED, lambda n, d, base: _sinusoid_table(n, d, 10000)),
        Mistake(
            "pairs-misaligned",
            "Columns 1 and 2 share an angle in your table. The pairs are columns 0 and 1, then 2 "
            "and 3.",
            _table_with(lambda column: (column + 1) // 2),
        ),
        Mistake(
            "one-speed",
            "Every pair runs at the speed of pair 0. The exponent is a fraction, so do not round "
            "it down.",
            _table_with(np.zeros_like),
        ),
        Mistake(
            "half-layout",
            "The angles are right, but all your sines come before all your cosines. Here they "
            "alternate.",
            lambda n, d, base: posenc_lib.sinusoidal(np.arange(n), d, base=base, layout="half"),
        ),
    ],
    id="repair-sinusoid-table",
    points=1,
    minutes=6,
    contract="""The sinusoidal encoding of positions 0 to length - 1, for an even width d.

        PE(p, 2i) = sin(p / base ** (2i / d)), and PE(p, 2i + 1) is the cosine of the same.
        Returns an array (length, d).""",
    hints=[
        "Print `angles[1]` for d = 4. How many different angles should there be?",
        "In the formula, i runs from 0 to d/2 - 1. What stands in its place in the code?",
    ],
    remark="The formula's i counts pairs, and the code's counted columns. A model can train on "
    "the faulty table, so correcting it later breaks the checkpoints that did.",
    cases=lambda rng: [
        (int(rng.integers(2, 4)), 4, 100.0),
        (int(rng.integers(7, 12)), 6, 10000.0),
        (int(rng.integers(30, 60)), 16, other_base(rng)),
    ],
    solution=_sinusoid_table,
    allowed=[posenc_lib.frequencies],
    atol=1e-4,
)


def causal_attention(q: ndarray, k: ndarray, v: ndarray) -> ndarray:
    positions = np.arange(len(q))
    mask = positions[None, :] <= positions[:, None]
    output, weights = posenc_lib.attention(q, k, v, mask=mask)
    return output


def _masked(mask: Callable[[int], ndarray | None]) -> Callable[..., ndarray]:
    def attend(q: ndarray, k: ndarray, v: ndarray) -> ndarray:
        return posenc_lib.attention(q, k, v, mask=mask(len(q)))[0]

    return attend


def _qkv(rng: Generator, length: int, d: int, dv: int) -> Case:
    return values(rng, length, d), values(rng, length, d), values(rng, length, dv)


ATTENTION_HELPERS = [posenc_lib.attention, posenc_lib.softmax, posenc_lib.causal_mask]

MASK_IS_ADDED = (
    "Your mask holds the numbers 0 and 1, and a float mask is added to the scores, which hides "
    "nothing. Keep the mask boolean."
)

CAUSAL_ATTENTION = _repair(
    causal_attention,
    "the last token's output is NaN, and the others depend on the wrong tokens.",
    [
        Mistake(
            "own-position-blocked",
            "The future is hidden now, but so is each token from itself. That leaves the first "
            "token with nothing to attend to.",
            _masked(lambda n: np.tri(n, dtype=bool).T),
        ),
        Mistake(
            "past-blocked",
            "The NaN has gone, because each token now sees itself. But apart from that it still "
            "sees only the future.",
            _masked(lambda n: np.tri(n, k=-1, dtype=bool)),
        ),
        Mistake(
            "nan-hidden",
            "You replace the NaN with 0, which hides the symptom. Why had the last token nothing "
            "to attend to?",
            lambda q, k, v: np.nan_to_num(causal_attention(q, k, v)),
        ),
        Mistake("no-mask", "Now nothing is hidden, not even the future.", _masked(lambda n: None)),
        Mistake("mask-of-numbers", MASK_IS_ADDED, _masked(np.tri)),
        Mistake("mask-of-numbers", MASK_IS_ADDED, _masked(lambda n: 1 - np.tri(n))),
        Mistake(
            "mask-of-integers",
            "Arithmetic on a bool array gives integers, which are no kind of mask. `~` turns "
            "True into False and keeps the type.",
            _masked(lambda n: 1 - np.tri(n, dtype=np.int64)),
        ),
        Mistake(
            "weights-returned",
            "`posenc_lib.attention` returns the output and the weights. Return only the output.",
            lambda q, k, v: posenc_lib.attention(q, k, v, mask=posenc_lib.causal_mask(len(q))),
        ),
        Mistake(
            "not-scaled",
            "The mask is right now, but the scores are no longer divided by √d.",
            lambda q, k, v: _masked(posenc_lib.causal_mask)(q * len(q.T) ** 0.5, k, v),
        ),
    ],
    id="repair-causal-attention",
    points=1,
    minutes=4,
    contract="""Attention in which each token sees itself and the tokens before it.

        q, k: arrays (L, d).  v: array (L, dv).
        Returns the output, an array (L, dv).""",
    hints=[
        "Print `mask` and `weights` for three tokens. Where are the weights 0?",
        "To `posenc_lib.attention`, True means that a key is blocked. What did it mean to whoever "
        "wrote this mask?",
    ],
    remark="True means 'blocked' to some attention functions and 'allowed' to others, even within "
    "PyTorch. Call a mask `blocked` or `allowed`, and its name will tell you.",
    cases=lambda rng: [_qkv(rng, *sizes) for sizes in [(3, 2, 1), (4, 3, 2), (7, 4, 5)]],
    solution=_masked(posenc_lib.causal_mask),
    allowed=ATTENTION_HELPERS,
)


def window_attention(q: ndarray, k: ndarray, v: ndarray, window: int) -> ndarray:
    ones = np.ones((len(q), len(q)))
    band = np.tril(ones) - np.tril(ones, -window)
    output, weights = posenc_lib.attention(q, k, v, mask=band)
    return output


def _band(length: int, window: int) -> ndarray:
    return np.tri(length, dtype=bool) & ~np.tri(length, k=-window, dtype=bool)


def _banded(mask: Callable[[ndarray], ndarray]) -> Callable[..., ndarray]:
    def attend(q: ndarray, k: ndarray, v: ndarray, window: int) -> ndarray:
        return posenc_lib.attention(q, k, v, mask=mask(_band(len(q), window)))[0]

    return attend


_window_attention = _banded(np.logical_not)

WINDOW_ATTENTION = _repair(
    window_attention,
    "tokens outside the window, future ones included, reach the output.",
    [
        Mistake(
            "window-blocked",
            "Your mask now really blocks, but it blocks the window and lets the rest through.",
            _banded(lambda band: band),
        ),
        Mistake(
            "flipped-but-still-added",
            "You swapped the 0s and 1s, but a float mask is still added to the scores. Adding 0 "
            "or 1 hides nothing.",
            _banded(lambda band: 1.0 - band),
        ),
        Mistake(
            "scores-multiplied",
            "You multiply the scores by the mask. A score of 0 is an ordinary score: exp(0) is 1, "
            "so that token still gets weight.",
            lambda q, k, v, w: posenc_lib.softmax(q @ k.T / len(q.T) ** 0.5 * _band(len(q), w)) @ v,
        ),
        Mistake(
            "weights-multiplied",
            "You zero the weights after the softmax. The rest no longer sum to 1, and their size "
            "still depends on the hidden tokens.",
            lambda q, k, v, w: posenc_lib.attention(q, k, v)[1] * _band(len(q), w) @ v,
        ),
        Mistake(
            "window-too-wide",
            "Each token sees one token too many. The window includes the token itself.",
            lambda q, k, v, window: _window_attention(q, k, v, window + 1),
        ),
        Mistake(
            "window-ignored",
            "The future is hidden, but the distant past is not. Use `window` too.",
            lambda q, k, v, window: _window_attention(q, k, v, len(q)),
        ),
        Mistake(
            "window-too-narrow",
            "Each token sees one token too few. The band was in the right place to begin with.",
            lambda q, k, v, window: _window_attention(q, k, v, window - 1),
        ),
        Mistake(
            "mask-not-finite",
            "Your mask holds NaN or +inf. Only -inf blocks a key, and multiplying will not put "
            "it there, since 0 times infinity is NaN. `np.where` will.",
            _banded(lambda band: np.where(band, np.nan, -np.inf)),
        ),
    ],
    id="repair-window-attention",
    points=1,
    minutes=5,
    contract="""Attention in which each token sees itself and the window - 1 tokens before it.

        q, k: arrays (L, d).  v: array (L, dv).  window: an integer, at least 1.
        Returns the output, an array (L, dv).""",
    hints=[
        "`band` has its 1s in the right places. What is its dtype?",
        "`posenc_lib.attention` adds a float mask to the scores. What must be added to a score "
        "for its weight to be exactly 0?",
    ],
    remark="A float mask is added, not multiplied: 1 makes a token e times as likely, and only "
    "-inf hides it. A leak from the future shows as a loss that is too good.",
    cases=lambda rng: [
        (*_qkv(rng, *sizes), window)
        for *sizes, window in [(3, 2, 1, 2), (4, 3, 2, 1), (7, 4, 5, 3), (9, 6, 2, 5), (3, 4, 2, 8)]
    ],
    solution=_window_attention,
    allowed=ATTENTION_HELPERS,
)


def position_vectors(keep: ndarray, table: ndarray) -> ndarray:
    positions = np.broadcast_to(np.arange(keep.shape[1]), keep.shape)
    return table[positions] * keep[:, :, None]


def _position_vectors(keep: ndarray, table: ndarray) -> ndarray:
    return table[keep.cumsum(axis=1) - 1] * keep[:, :, None]


def _padded_cases(rng: Generator) -> list[Case]:
    def batch(length: int, d: int, *spans: tuple[int, int]) -> Case:
        columns = np.arange(length)
        keep = np.array([(start <= columns) & (columns < stop) for start, stop in spans])
        return keep, values(rng, length + 2, d)

    return [
        batch(4, 1, (2, 4)),
        batch(3, 4, (0, 3), (1, 3)),
        batch(7, 2, (int(rng.integers(2, 6)), 7), (0, int(rng.integers(2, 6))), (0, 7), (1, 5)),
    ]


PADDING_NOT_ZEROED = (
    "The real tokens are right, but the padding now gets a vector too. It needs zeros."
)

POSITION_VECTORS = _repair(
    position_vectors,
    "a short sentence gets other vectors in a batch than it gets alone.",
    [
        Mistake(
            "positions-from-one",
            "Padding no longer counts, but your first real token is at position 1. It is at 0.",
            lambda keep, table: _position_vectors(keep, table[1:]),
        ),
        Mistake(
            "padding-not-zeroed",
            PADDING_NOT_ZEROED,
            lambda keep, table: table[keep.cumsum(axis=1) - 1],
        ),
        Mistake(
            "all-padding-subtracted",
            "You subtract all of a sentence's padding, but padding on the right does not move its "
            "tokens.",
            lambda keep, table: (
                table[np.arange(keep.shape[1]) - (~keep).sum(axis=1)[:, None]] * keep[:, :, None]
            ),
        ),
        Mistake(
            "counted-down-the-batch",
            "You count along axis 0, from one sentence to the next. Count along each sentence.",
            lambda keep, table: _position_vectors(keep.T, table).swapaxes(0, 1),
        ),
        Mistake(
            "padding-not-zeroed",
            PADDING_NOT_ZEROED,
            lambda keep, table: table[(keep.cumsum(axis=1) - 1).clip(0)],
        ),
        Mistake(
            "padding-not-zeroed",
            PADDING_NOT_ZEROED,
            lambda keep, table: table[(keep.cumsum(axis=1) - 1) * keep],
        ),
        Mistake(
            "negative-padding",
            "Padding on the left gets position -1, which `posenc_lib.lookup` refuses. Give it "
            "any real row, since it is zeroed afterwards.",
            lambda keep, table: posenc_lib.lookup(table, keep.cumsum(axis=1) - 1),
        ),
        Mistake(
            "count-runs-on",
            "Your count runs on from one sentence into the next. Without an axis, `np.cumsum` "
            "flattens the batch.",
            lambda keep, table: table[keep.cumsum().reshape(keep.shape) - 1] * keep[:, :, None],
        ),
    ],
    id="repair-position-vectors",
    points=2,
    minutes=6,
    contract="""The learned position vector of each token in a padded batch, and 0 for padding.

        keep: bool array (B, L), False for padding, which may be at either end of a row.
        table: array (n, d), n > L. A sentence's first token is at position 0.
        Returns an array (B, L, d).""",
    hints=[
        "Print `positions` under `keep`. What position does the first real token get?",
        "A token's position is the number of real tokens before it in its row. `np.cumsum` keeps "
        "a running count.",
    ],
    remark="A mask hides the padding, but does not stop it from being counted. Whoever pads "
    "a batch has to supply its positions too.",
    cases=_padded_cases,
    solution=_position_vectors,
    allowed=[posenc_lib.lookup],
)


def position_rows(table: ndarray, n_tokens: int) -> ndarray:
    if n_tokens > len(table):
        raise ValueError(f"got {n_tokens} tokens, but the model takes at most {len(table)}")
    return table[2 + np.arange(n_tokens)]


def _position_rows(table: ndarray, n_tokens: int) -> ndarray:
    if n_tokens > len(table) - 2:
        raise ValueError(f"got {n_tokens} tokens, but the model takes at most {len(table) - 2}")
    return table[2 : 2 + n_tokens]


def _old_message(table: ndarray, n_tokens: int) -> ndarray:
    if n_tokens > len(table) - 2:
        raise ValueError(f"the model takes at most {len(table)} tokens")
    return table[2 : 2 + n_tokens]


BARE_INDEX_ERROR = "some texts that are too long get NumPy's index error, and no explanation."
NO_CAPACITY = (
    "You refuse the right texts, but the message does not give the largest number of tokens that "
    "fits. That is the one thing its reader needs."
)


def _verify_rows(cases: Sequence[Case], outcomes: Sequence[Outcome]) -> Verdict | None:
    for (table, n_tokens), outcome in zip(cases, outcomes, strict=True):
        given = f"a table of {len(table)} rows, n_tokens = {n_tokens}"
        if outcome.error is None:
            expected = _position_rows(table, n_tokens)
            if not matches(expected, outcome.value, 1e-5, 1e-5):
                shown = f"expected: {render(expected, 10)}\nyours:    {render(outcome.value, 10)}"
                return failed("A text that fits gets the wrong rows.", evidence=f"{given}\n{shown}")
        elif "out of bounds for axis" in outcome.error.text:
            return failed(_still(BARE_INDEX_ERROR), "unrepaired", f"{given}\n{outcome.error}")
        elif str(len(table) - 2) not in re.findall(r"\d+", outcome.error.text):
            return failed(NO_CAPACITY, "capacity-not-given", f"{given}\n{outcome.error}")
    return None


def _rows_cases(rng: Generator) -> list[Case]:
    small, large = values(rng, 6, 1), values(rng, int(rng.integers(12, 20)), 3)
    return [
        *((small, n) for n in (2, 4, 5)),
        *((large, len(large) + more) for more in (-7, -2, -1, 0, 9)),
    ]


POSITION_ROWS = _repair(
    position_rows,
    BARE_INDEX_ERROR,
    [
        Mistake(
            "reserved-rows-used",
            "The crash has gone, but every token now gets a row two before the one that it was "
            "trained with. The offset belongs to the checkpoint, and has to stay.",
            lambda table, n_tokens: table[np.arange(n_tokens)],
        ),
        Mistake(
            "silently-cut",
            "A slice never raises: it returns fewer rows than there are tokens, and the trouble "
            "surfaces somewhere else. Refuse the text.",
            lambda table, n: table[2 : 2 + n] if n <= len(table) else position_rows(table, n),
        ),
        Mistake(
            "full-text-refused",
            "You refuse a text that just fits. Its last token takes the last row of the table.",
            lambda table, n_tokens: _position_rows(table[:-1], n_tokens),
        ),
        Mistake("capacity-not-given", NO_CAPACITY, _old_message),
        Mistake(
            "limit-hard-coded",
            "Your limit is right only for a table of 6 rows. Work it out from the table that is "
            "passed in.",
            lambda table, n_tokens: _position_rows(table[:6], n_tokens),
        ),
    ],
    id="repair-position-rows",
    points=1,
    minutes=5,
    contract="""The position vectors of a text, from a table whose rows 0 and 1 are reserved.

        table: array (n, d). The first token takes row 2.  n_tokens: an integer, at least 1.
        Returns an array (n_tokens, d). If the text does not fit, raises a ValueError
        whose message gives, in digits, the largest number of tokens that does.""",
    hints=[
        "With a table of 6 rows, list the rows that 4 tokens take, and then 5.",
        "The last line is right. Both the test above it and its message use the wrong limit.",
    ],
    remark="The size of a table is not always its capacity. Test a limit from both sides: the "
    "longest text that fits, and one token more.",
    cases=_rows_cases,
    solution=_position_rows,
    verify=_verify_rows,
    allowed=[posenc_lib.lookup],
)


def decode_step(q: ndarray, k: ndarray, cache: ndarray) -> tuple[ndarray, ndarray]:
    positions = np.arange(len(q))
    q, k = posenc_lib.rope(q, positions), posenc_lib.rope(k, positions)
    return q, np.concatenate([cache, k])


def _stepping(
    queries: Callable[[ndarray], ndarray] = np.asarray,
    keys: Callable[[ndarray], ndarray] = np.asarray,
) -> Callable[..., tuple[ndarray, ndarray]]:
    """A decoding step, with the right positions passed through these functions."""

    def step(q: ndarray, k: ndarray, cache: ndarray) -> tuple[ndarray, ndarray]:
        positions = len(cache) + np.arange(len(q))
        turned = posenc_lib.rope(k, keys(positions))
        return posenc_lib.rope(q, queries(positions)), np.concatenate([cache, turned])

    return step


def _step_at(positions: ndarray, q: ndarray, k: ndarray, cache: ndarray) -> tuple[ndarray, ndarray]:
    return _stepping(lambda _: positions, lambda _: positions)(q, k, cache)


ONE_POSITION_EACH = (
    "That works only while the cache is empty. You need exactly one position for each new "
    "token: n of them, starting where the cache ends."
)

DECODE_STEP = _repair(
    decode_step,
    "a text that arrives in pieces gets other scores than it gets in one piece.",
    [
        Mistake(
            "keys-from-zero",
            "The queries are right now, but the new keys still start from position 0.",
            _stepping(keys=lambda p: p - p[0]),
        ),
        Mistake(
            "queries-from-zero",
            "The keys are right now, but the queries still start from position 0.",
            _stepping(queries=lambda p: p - p[0]),
        ),
        Mistake(
            "one-too-far",
            "The new tokens are one position too far. A cache of 3 keys holds positions 0 to 2.",
            _stepping(lambda p: p + 1, lambda p: p + 1),
        ),
        Mistake(
            "one-too-early",
            "The first new token shares its position with the last cached one. It comes after it.",
            _stepping(lambda p: p - 1, lambda p: p - 1),
        ),
        Mistake(
            "one-position-for-all",
            "That works for one new token. When several arrive together, each needs its own "
            "position.",
            _stepping(lambda p: p[0], lambda p: p[0]),
        ),
        Mistake(
            "cache-turned-again",
            "The keys in the cache were turned when they went in, and you turn them again.",
            lambda q, k, cache: _stepping()(q, k, posenc_lib.rope(cache)),
        ),
        Mistake(
            "width-for-length",
            "You start counting from the width of the cache. Its tokens lie along axis 0.",
            lambda q, k, cache: _step_at(cache.shape[1] + np.arange(len(q)), q, k, cache),
        ),
        Mistake(
            "wrong-number-of-positions",
            ONE_POSITION_EACH,
            lambda q, k, cache: _step_at(np.arange(len(cache), len(q)), q, k, cache),
        ),
        Mistake(
            "wrong-number-of-positions",
            ONE_POSITION_EACH,
            lambda q, k, cache: _step_at(np.arange(len(cache) + len(q)), q, k, cache),
        ),
        Mistake(
            "newest-first",
            "The new keys are turned correctly, but they belong after the cached ones.",
            lambda q, k, cache: (
                _stepping()(q, k, cache)[0],
                np.roll(_stepping()(q, k, cache)[1], len(k), axis=0),
            ),
        ),
    ],
    id="repair-decode-step",
    points=2,
    minutes=6,
    contract="""Apply RoPE to the next n tokens of a text, and add their keys to the cache.

        q, k: arrays (n, d), not yet turned.
        cache: array (m, d), the turned keys of all the earlier tokens; m may be 0.
        Returns (turned queries (n, d), new cache (m + n, d)). Interleaved, base 10000.""",
    hints=[
        "Print `positions` at each step while you feed in four tokens, one at a time.",
        "The function is not told how many tokens came before, but one of its arguments shows it.",
    ],
    remark="Training never uses a cache, so no training curve can show this. Compare cached "
    "decoding with one full pass, in steps of one token and of several.",
    cases=lambda rng: [
        (values(rng, n, d), values(rng, n, d), values(rng, m, d))
        for n, m, d in [(1, 3, 2), (2, 0, 4), (3, 2, 4), (4, int(rng.integers(20, 60)), 6)]
    ],
    solution=_stepping(),
    allowed=[posenc_lib.rope, posenc_lib.frequencies],
    atol=1e-4,
)


def rope_tables(positions: ndarray, omega: ndarray) -> tuple[ndarray, ndarray]:
    to_model_type = posenc_lib.round_to_bfloat16
    angles = np.outer(to_model_type(positions), omega)
    return to_model_type(np.cos(angles)), to_model_type(np.sin(angles))


def _rounded_tables(angles: ndarray) -> tuple[ndarray, ndarray]:
    cos, sin = posenc_lib.round_to_bfloat16([np.cos(angles), np.sin(angles)])
    return cos, sin


def _rope_tables(positions: ndarray, omega: ndarray) -> tuple[ndarray, ndarray]:
    return _rounded_tables(np.outer(positions, omega))


TABLE_TOLERANCE = 2**-8 + ANGLE_TOLERANCE  # one step of bfloat16, if an angle tips the rounding
NOT_ROUNDED = (
    "The values are accurate, but they are not bfloat16 numbers, which the rest of the model "
    "needs. Rounding the finished cosines and sines does no harm."
)


def _verify_tables(cases: Sequence[Case], outcomes: Sequence[Outcome]) -> Verdict | None:
    for (positions, omega), outcome in zip(cases, outcomes, strict=True):
        expected, got = _rope_tables(positions, omega), outcome.value
        if problem := wrong_form(expected, got):
            return failed(f"Check the shape first: {problem}.")
        if not matches(expected, got, TABLE_TOLERANCE, 0):
            rows = {"positions": positions, "omega": omega, "expected": expected, "yours": got}
            lines = [f"{name + ':':11}{render(value, 11)}" for name, value in rows.items()]
            return failed("Some values are too far from the true ones.", evidence="\n".join(lines))
    for outcome in outcomes:
        tables = np.real(outcome.value).astype(float)
        if (posenc_lib.round_to_bfloat16(tables) != tables).any():
            return failed(NOT_ROUNDED, "not-rounded")
    return None


ROPE_TABLES = _repair(
    rope_tables,
    "far into a text, neighbouring tokens get the same cosines and sines.",
    [
        Mistake(
            "angles-rounded",
            "The positions are exact now, but the angles are rounded, and they are just as large. "
            "An error of one radian is as bad at 1000 as at 0.",
            lambda p, omega: _rounded_tables(posenc_lib.round_to_bfloat16(np.outer(p, omega))),
        ),
        Mistake(
            "frequencies-rounded",
            "You round the frequencies. That error is tiny, until it is multiplied by a position "
            "in the thousands.",
            lambda p, omega: _rope_tables(p, posenc_lib.round_to_bfloat16(omega)),
        ),
        Mistake(
            "float16-positions",
            "float16 only postpones the trouble: it cannot tell 2048 from 2049.",
            lambda p, omega: _rope_tables(p.astype(np.float16), omega),
        ),
        Mistake(
            "not-rounded",
            NOT_ROUNDED,
            lambda p, omega: (np.cos(np.outer(p, omega)), np.sin(np.outer(p, omega))),
        ),
        Mistake(
            "wrapped-angles-rounded",
            "Wrapping the angles to one turn helps, but near 2π bfloat16 still moves them by up "
            "to 0.016. They need not be rounded at all.",
            lambda p, omega: _rounded_tables(
                posenc_lib.round_to_bfloat16(np.outer(p, omega) % (2 * np.pi))
            ),
        ),
    ],
    id="repair-rope-tables",
    points=2,
    minutes=6,
    contract="""RoPE's cosines and sines, for a model that runs in bfloat16.

        positions: integer array (L,).  omega: array (n,), the frequencies.
        Returns (cos, sin) of position * frequency, each an array (L, n). Every entry is
        a bfloat16 number, and is within 0.005 of the true value.""",
    hints=[
        "Print `posenc_lib.round_to_bfloat16(np.arange(254, 262))`.",
        "Rounding changes a number by up to 0.4% of its size. Three things are rounded here. For "
        "which of them is 0.4% a lot?",
    ],
    remark="Rounding error grows with the size of a number, but a cosine cares about the absolute "
    "error of its angle. Keep positions, frequencies and angles precise, and round last.",
    cases=lambda rng: [
        (np.array([3, 257]), np.ones(1)),
        (np.array([2049, *far_positions(rng, 4)]), posenc_lib.frequencies(6)),
        (far_positions(rng, 7), posenc_lib.frequencies(16, base=other_base(rng))),
    ],
    solution=_rope_tables,
    verify=_verify_tables,
    allowed=[posenc_lib.round_to_bfloat16],
    atol=TABLE_TOLERANCE,
)


def checkpoint_rope(x: ndarray, positions: ndarray, base: float) -> ndarray:
    d = x.shape[1]
    angles = np.outer(positions, base ** (-np.arange(0, d, 2) / d))
    a, b = x[:, 0::2], x[:, 1::2]
    turned = [a * np.cos(angles) - b * np.sin(angles), a * np.sin(angles) + b * np.cos(angles)]
    return np.stack(turned, axis=-1).reshape(x.shape)


def _half_rope(x: ndarray, positions: ndarray, base: float) -> ndarray:
    return posenc_lib.rope(x, positions, base=base, layout="half")


def _to_half(x: ndarray) -> ndarray:
    return posenc_lib.convert_layout(x, "interleaved", "half")


def _to_interleaved(x: ndarray) -> ndarray:
    return posenc_lib.convert_layout(x, "half", "interleaved")


CHECKPOINT_ROPE = _repair(
    checkpoint_rope,
    "this is a sound RoPE, but not the one that the checkpoint was trained with.",
    [
        Mistake(
            "put-back-interleaved",
            "You take the right pairs now, but still write them back side by side. Each member "
            "must return to the channel that it came from.",
            lambda x, positions, base: _to_interleaved(_half_rope(x, positions, base)),
        ),
        Mistake(
            "taken-interleaved",
            "You write the pairs back in halves now, but still take them from neighbouring "
            "channels.",
            lambda x, positions, base: _half_rope(_to_half(x), positions, base),
        ),
        Mistake("clockwise", CLOCKWISE, lambda x, positions, base: _half_rope(x, -positions, base)),
        Mistake(
            "positions-ignored",
            POSITIONS_IGNORED,
            lambda x, positions, base: _half_rope(x, np.arange(len(x)), base),
        ),
        Mistake("base-ignored", BASE_IGNORED, lambda x, p, base: _half_rope(x, p, 10000)),
        Mistake(
            "converted-backwards",
            "Your two conversions are the wrong way round: `x` arrives in the half layout. The "
            "two directions agree at d = 4, so try d = 6.",
            lambda x, p, base: _to_interleaved(checkpoint_rope(_to_half(x), p, base)),
        ),
        Mistake(
            "joined-along-rows",
            "You put the second members under the first ones. They belong beside them, along the "
            "last axis.",
            lambda x, p, base: np.vstack(np.hsplit(_half_rope(x, p, base), 2)).reshape(x.shape),
        ),
    ],
    id="repair-checkpoint-rope",
    points=2,
    minutes=7,
    contract="""RoPE as the checkpoint was trained with it: pair i, channels i and i + d/2,
        turns anticlockwise by position * base ** (-2i / d).

        x: array (L, d) with d even.  positions: integer array (L,).  base: a number.
        Returns a new array (L, d).""",
    hints=[
        "Pass in (1, 0, 0, 0) at position 1. Into which channel does the 1 spill, and into which "
        "should it?",
        "Two lines depend on the layout: the one that takes the pairs out, and the one that puts "
        "them back.",
    ],
    remark="Both layouts keep lengths and depend only on offsets, so no test of the function "
    "alone can choose between them. Only the checkpoint's own outputs can.",
    cases=rope_cases,
    solution=_half_rope,
    allowed=[posenc_lib.frequencies, posenc_lib.convert_layout],
    atol=ANGLE_TOLERANCE,
)


def port_weights(w_q: ndarray, w_k: ndarray, w_v: ndarray) -> tuple[ndarray, ndarray, ndarray]:
    # The checkpoint stores (out, in), and the engine wants (in, out).
    return w_q.T, w_k.T, w_v.T


def _porting(names: str, reorder: Callable[[ndarray], ndarray] = _to_half) -> Callable[..., tuple]:
    def port(w_q: ndarray, w_k: ndarray, w_v: ndarray) -> tuple:
        weights = {"q": w_q.T, "k": w_k.T, "v": w_v.T}
        return tuple(reorder(w) if name in names else w for name, w in weights.items())

    return port


TRANSPOSES_NEEDED = (
    "The transposes were not the fault. The engine projects with x @ w, so it needs all three "
    "matrices as (d_in, d)."
)

PORT_WEIGHTS = _repair(
    port_weights,
    "the engine agrees with the original only between tokens at the same position.",
    [
        Mistake(
            "keys-not-reordered",
            "Only the queries are reordered, so their channels no longer line up with the keys'.",
            _porting("q"),
        ),
        Mistake(
            "queries-not-reordered",
            "Only the keys are reordered, so their channels no longer line up with the queries'.",
            _porting("k"),
        ),
        Mistake(
            "values-reordered",
            "The scores are right now, but you reorder the values too. RoPE never touches them, "
            "and the next layer expects their channels where they were.",
            _porting("qkv"),
        ),
        Mistake(
            "opposite-direction",
            "That reorders from half to interleaved, and you need the other direction. The two "
            "agree at d = 4, so try d = 6.",
            _porting("qk", _to_interleaved),
        ),
        Mistake(
            "inputs-reordered",
            "You reorder the input axis. RoPE acts on what comes out of the projection.",
            _porting("qk", lambda w: _to_half(w.T).T),
        ),
        Mistake("transposes-dropped", TRANSPOSES_NEEDED, lambda *weights: weights),
        Mistake(
            "transposes-dropped",
            TRANSPOSES_NEEDED,
            lambda *weights: tuple(w.T for w in _porting("qk")(*weights)),
        ),
        Mistake(
            "transposes-dropped",
            TRANSPOSES_NEEDED,
            lambda w_q, w_k, w_v: (_to_half(w_q.T), _to_half(w_k.T), w_v),
        ),
        Mistake(
            "transposes-dropped",
            TRANSPOSES_NEEDED,
            lambda w_q, w_k, w_v: (_to_half(w_q.T).T, _to_half(w_k.T).T, w_v.T),
        ),
    ],
    id="repair-port-weights",
    points=2,
    minutes=8,
    contract="""Rearrange one head's weights so that a new engine computes the same attention.

        The original projects with x @ w.T, and uses RoPE in the interleaved layout.
        The engine projects with x @ w, and uses RoPE in the half layout.
        w_q, w_k, w_v: arrays (d, d_in), d even. Move numbers, but do not change them.
        Returns the engine's (w_q, w_k, w_v), each an array (d_in, d).""",
    hints=[
        "At equal positions the rotations cancel and the scores agree, so the transposes are "
        "fine. What else differs between the two programs?",
        "The engine must find each pair where its own layout looks for it. Column c of a returned "
        "matrix makes channel c. Which of the three projections does RoPE act on?",
    ],
    remark="A layout belongs to the weights as much as to the code. Change both or neither. Lab D "
    "does this to a real model, with many heads.",
    cases=lambda rng: [tuple(values(rng, 3, d, d_in)) for d, d_in in [(4, 2), (6, 4), (8, 10)]],
    solution=_porting("qk"),
    allowed=[posenc_lib.convert_layout, posenc_lib.convert_projection],
)

EXERCISES = [
    ADD_ENCODING,
    SINUSOID_TABLE,
    CAUSAL_ATTENTION,
    WINDOW_ATTENTION,
    POSITION_VECTORS,
    POSITION_ROWS,
    DECODE_STEP,
    ROPE_TABLES,
    CHECKPOINT_ROPE,
    PORT_WEIGHTS,
]

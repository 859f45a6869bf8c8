"""22.3: attention without position."""

import numpy as np
from numpy import ndarray
from numpy.random import Generator

import posenc_lib
from autograder.checks.kinds import Choice, Function, Mistake, Option
from autograder.checks.outcome import Case

from .inputs import values


def softmax(scores: ndarray) -> ndarray:
    return posenc_lib.softmax(scores)


def _softmax_cases(rng: Generator) -> list[Case]:
    small = [2 * values(rng, *shape) for shape in [(3,), (2, 3), (4, 4), (2, 3, 5), (5, 2)]]
    far_apart_rows = values(rng, 3, 4) + np.array([[1000], [0], [-1000]])
    # Low at both ends, so that neither the first score nor the last will do as the shift.
    high = 30_000.0 - rng.permutation(np.array([0, 1, rng.integers(2, 5)]))
    far_apart_in_a_row = np.array([-30_000, *high, -30_000])
    return [(scores,) for scores in (*small, far_apart_rows, far_apart_in_a_row)]


def _shares(scores: ndarray, axis: int | None = -1) -> ndarray:
    return scores / scores.sum(axis=axis, keepdims=True)


def _below_peak(scores: ndarray, axis: int | None = -1) -> ndarray:
    return np.exp(scores - scores.max(axis=axis, keepdims=True))


def _loses_both_axes(scores: ndarray) -> ndarray:
    powers = np.exp(scores - scores.max(axis=-1))
    return powers / powers.sum(axis=-1)


def _softmax_in_place(scores: ndarray) -> ndarray:
    scores -= scores.max(axis=-1, keepdims=True)
    return softmax(scores)


SECOND_AXIS = "`axis=1` is the last axis only for a matrix. `axis=-1` is the last for any array."
TOO_SMALL = (
    "Shifting is the right idea, but yours can leave a score far above 0, where exp overflows. "
    "The mean, the minimum and the first score all can. Which shift cannot?"
)
KEEPDIMS = (
    "has lost its last axis, so NumPy lines it up with the columns and not with the rows. "
    "`keepdims=True` keeps that axis, with length 1."
)

SOFTMAX = Function(
    id="softmax",
    title="Softmax",
    name="softmax",
    points=3,
    minutes=8,
    contract="""Turn each row of scores into weights that sum to 1. A row is the last axis.

        scores: array (..., n), that is (n,), (rows, n), or with more axes in front.
        Scores may be huge or hugely negative, and rows may differ greatly.
        Returns a new array of the same shape, and leaves scores as it is.""",
    hints=[
        "There are three steps: shift each row, take `np.exp`, and divide each row by its sum.",
        "Shift each row so that its largest score becomes 0. Then no exponential is above 1, and "
        "at least one is exactly 1.",
        "Give both `max` and `sum` the arguments `axis=-1, keepdims=True`, so that their results "
        "line up with the rows they came from.",
    ],
    remark="Every attention layer does this, subtraction and all.",
    cases=_softmax_cases,
    solution=softmax,
    mistakes=[
        Mistake(
            "overflow",
            "This is right for small scores, but exp(1000) overflows to infinity, and infinity "
            "over infinity is NaN. Shift each row first, so that no score in it is above 0.",
            lambda scores: _shares(np.exp(scores)),
        ),
        Mistake(
            "wrong-axis",
            "Your columns sum to 1, and it should be your rows. Work along the last axis, "
            "`axis=-1`.",
            lambda scores: _shares(_below_peak(scores, 0), 0),
        ),
        Mistake("second-axis", SECOND_AXIS, lambda scores: _shares(_below_peak(scores, 1), 1)),
        Mistake("second-axis", SECOND_AXIS, lambda scores: _shares(np.exp(scores), 1)),
        Mistake(
            "global-maximum",
            "You subtract the largest score of the whole array. A row far below it then "
            "underflows to all zeros, and gives 0 / 0. Each row needs its own maximum.",
            lambda scores: _shares(_below_peak(scores, None)),
        ),
        Mistake(
            "global-sum",
            "Your whole array sums to 1, and each row should. Without an `axis`, NumPy's `sum` "
            "and `max` run over everything.",
            lambda scores: _shares(_below_peak(scores, None), None),
        ),
        Mistake(
            "global-sum",
            "The shift is right, but you divide by the sum of the whole array. Each row needs "
            "its own sum.",
            lambda scores: _shares(_below_peak(scores), None),
        ),
        Mistake("axis-not-kept", f"Your maximum or sum {KEEPDIMS}", _loses_both_axes),
        Mistake(
            "axis-not-kept",
            f"Your sum {KEEPDIMS}",
            lambda scores: _below_peak(scores) / _below_peak(scores).sum(axis=-1),
        ),
        Mistake(
            "axis-not-kept",
            f"Your maximum {KEEPDIMS}",
            lambda scores: _shares(np.exp(scores - scores.max(axis=-1))),
        ),
        Mistake(
            "axis-not-kept",
            f"Your sum {KEEPDIMS}",
            lambda scores: np.exp(scores) / np.exp(scores).sum(axis=-1),
        ),
        Mistake(
            "shift-too-small",
            TOO_SMALL,
            lambda scores: _shares(np.exp(scores - scores[..., :1])),
        ),
        Mistake(
            "shift-too-small",
            TOO_SMALL,
            lambda scores: _shares(np.exp(scores - scores.mean(axis=-1, keepdims=True))),
        ),
        Mistake(
            "clipped",
            "Clipping stops the overflow, but it makes different large scores equal. Shift the "
            "whole row instead: that keeps the differences.",
            lambda scores: _shares(np.exp(scores.clip(-500, 500))),
        ),
        Mistake(
            "no-exponential",
            "You divide the scores themselves by their sum, so a weight can be negative. Take "
            "the exponential first.",
            _shares,
        ),
        Mistake(
            "not-normalised",
            "You have the exponentials, but not yet the weights. Divide each row by its sum.",
            _below_peak,
        ),
        Mistake(
            "changes-input",
            "The weights are right, but you change `scores`, which the caller still needs. "
            "`a -= b` writes into `a`, while `a = a - b` makes a new array.",
            _softmax_in_place,
        ),
        Mistake(
            "sum-not-shifted",
            "You shift the scores above the line, but not those in the sum below it, so the "
            "factor does not cancel. Divide the shifted exponentials by their own sum.",
            lambda scores: _below_peak(scores) / np.exp(scores).sum(axis=-1, keepdims=True),
        ),
        Mistake(
            "fixed-shift",
            "You subtract the same large number from every row, so ordinary scores underflow and "
            "give 0 / 0. Work out each row's shift from its own scores.",
            lambda scores: _shares(np.exp(scores - 1000)),
        ),
        Mistake(
            "divided-by-maximum",
            "You divide the scores by their maximum, and that changes the weights. Only "
            "subtracting from a row leaves them as they are.",
            lambda scores: _shares(np.exp(scores / scores.max(axis=-1, keepdims=True))),
        ),
    ],
    atol=1e-4,  # float32 holds a score near 1000 only to 6e-5
)


def attention_weights(q: ndarray, k: ndarray) -> ndarray:
    return posenc_lib.attention(q, k, k)[1]


def _scores(q: ndarray, k: ndarray) -> ndarray:
    return q @ k.T / np.sqrt(q.shape[1])


UNSCALED = "The dot products are not divided by √d before the softmax."

ATTENTION_WEIGHTS = Function(
    id="attention-weights",
    title="Attention weights",
    name="attention_weights",
    points=2,
    minutes=5,
    contract="""How much each query attends to each key.

        q: array (Lq, d), one query per row.  k: array (Lk, d), one key per row.
        Returns an array (Lq, Lk) whose rows sum to 1.""",
    hints=[
        "One matrix product gives every dot product at once. Which of `q` and `k` has to be "
        "transposed for the result to be (Lq, Lk)?",
        "d is the number of channels, `q.shape[1]`. Divide by its square root, and only then "
        "take the softmax.",
    ],
    cases=lambda rng: [
        (2 * values(rng, queries, d), 2 * values(rng, keys, d))
        for queries, keys, d in [(2, 3, 5), (3, 3, 2), (5, 4, 8)]
    ],
    solution=attention_weights,
    mistakes=[
        Mistake("unscaled-scores", UNSCALED, lambda q, k: softmax(q @ k.T)),
        Mistake(
            "divided-by-d",
            "You divide by d. The divisor is its square root.",
            lambda q, k: softmax(q @ k.T / q.shape[1]),
        ),
        Mistake(
            "scaled-by-length",
            "You divide by the root of the number of queries. d is the width of one vector, the "
            "last axis of `q`.",
            lambda q, k: softmax(q @ k.T / np.sqrt(len(q))),
        ),
        Mistake(
            "scaled-by-length",
            "You divide by the root of the number of keys. d is the width of one vector, the "
            "last axis of `k`.",
            lambda q, k: softmax(q @ k.T / np.sqrt(len(k))),
        ),
        Mistake(
            "scaled-by-root-three",
            "You divide by √3, which suits only our three words. Read d from the shape of `q`.",
            lambda q, k: softmax(q @ k.T / np.sqrt(3)),
        ),
        Mistake(
            "scaled-after-softmax",
            "You divide the weights by √d, so they no longer sum to 1. The division belongs "
            "inside the softmax.",
            lambda q, k: softmax(q @ k.T) / np.sqrt(q.shape[1]),
        ),
        Mistake(
            "roles-swapped",
            "You have a row for each key. Rows belong to the queries, and columns to the keys.",
            lambda q, k: attention_weights(k, q),
        ),
        Mistake(
            "wrong-axis",
            "Your columns sum to 1. Each query shares out its attention, so each row should.",
            lambda q, k: attention_weights(k, q).T,
        ),
        Mistake("no-softmax", "These are the scores. A softmax makes them weights.", _scores),
        Mistake(
            "multiplied-by-root",
            "You multiply the dot products by √d. Divide by it.",
            lambda q, k: softmax(q @ k.T * np.sqrt(q.shape[1])),
        ),
        Mistake(
            "power-precedence",
            "You divide by 2d. Python reads `d ** 1/2` as `(d ** 1) / 2`, so write the root as "
            "`np.sqrt(d)`.",
            lambda q, k: softmax(q @ k.T / q.shape[1] / 2),
        ),
        Mistake(
            "not-transposed",
            "`q @ k` pairs the rows of `q` with the columns of `k`, but each key is a row. "
            "Transpose the keys.",
            lambda q, k: softmax(q @ k / np.sqrt(q.shape[1])),
        ),
    ],
    allowed=[posenc_lib.softmax],
)


def reorder_weights(weights: ndarray, order: ndarray) -> ndarray:
    return weights[np.ix_(order, order)]


def _reorder_cases(rng: Generator) -> list[Case]:
    def case(length: int) -> Case:
        # One long cycle: a swap is its own inverse, and would hide the direction.
        cycle = rng.permutation(length)
        order = np.roll(cycle, 1)[np.argsort(cycle)]
        return softmax(2 * values(rng, length, length)).round(3), order

    return [case(length) for length in (3, 4, 7)]


REORDER_WEIGHTS = Function(
    id="reorder-weights",
    title="Predict any shuffle",
    name="reorder_weights",
    points=2,
    minutes=6,
    contract="""The attention weights of a shuffled sentence, from those of the original.

        weights: array (L, L) for a sentence x. Entry [i, j] is word i's weight on word j.
        order: integer array (L,). The new sentence is x[order], so its word i is the
        old word order[i].
        Returns the new sentence's weights, (L, L), and leaves the arguments as they are.""",
    hints=[
        "Entry [i, j] of the result is new word i's weight on new word j. Which two old words "
        "are those?",
        "`weights[order]` reorders the rows, and `weights[:, order]` reorders the columns.",
    ],
    remark="You found the weights without seeing a single word vector.",
    cases=_reorder_cases,
    solution=reorder_weights,
    mistakes=[
        Mistake(
            "unchanged",
            "The numbers do stay the same, but each has to move with its two words.",
            lambda weights, order: weights,
        ),
        Mistake(
            "rows-only",
            "You move the rows, the words that look. The columns, the words that are looked at, "
            "have moved too.",
            lambda weights, order: weights[order],
        ),
        Mistake(
            "columns-only",
            "You move the columns, the words that are looked at. The rows, the words that look, "
            "have moved too.",
            lambda weights, order: weights[:, order],
        ),
        Mistake(
            "diagonal-only",
            "`weights[order, order]` pairs the two lists entry by entry, and so picks just L "
            "numbers. Reorder one axis at a time.",
            lambda weights, order: weights[order, order],
        ),
        Mistake(
            "rows-twice",
            "You reorder the rows twice, as `weights[order][order]` does. The second step has to "
            "index the columns.",
            lambda weights, order: weights[order][order],
        ),
        Mistake(
            "inverse-order",
            "You shuffle in the opposite direction. `order[i]` says where new word i comes from, "
            "not where old word i goes.",
            lambda weights, order: reorder_weights(weights, np.argsort(order)),
        ),
        Mistake(
            "transposed",
            "Your result is transposed. Row i should hold the weights that new word i gives.",
            lambda weights, order: reorder_weights(weights, order).T,
        ),
        Mistake(
            "columns-inverse-order",
            "The rows are right, but the columns are shuffled in the opposite direction. If you "
            "multiply by a permutation matrix on both sides, the one on the right needs a "
            "transpose.",
            lambda weights, order: weights[order][:, np.argsort(order)],
        ),
    ],
)


def _outputs(x: ndarray) -> ndarray:
    return posenc_lib.attention(x, x, x)[0]


def sentence_vector(x: ndarray) -> ndarray:
    return _outputs(x).mean(axis=0)


BOTH_RESULTS = (
    "`attention` returns two arrays, (output, weights). Take the output, and average that."
)

SENTENCE_VECTOR = Function(
    id="sentence-vector",
    title="One vector for a sentence",
    name="sentence_vector",
    points=1,
    minutes=4,
    contract="""Run attention with q = k = v = x, and average its output over the words.

        x: array (L, d), one word per row.
        Returns an array (d,).""",
    hints=[
        "`posenc_lib.attention` returns two things, and you need the first. It is (L, d).",
        "`mean(axis=...)` removes the axis that you name. Which one counts the words?",
    ],
    cases=lambda rng: [(2 * values(rng, *shape),) for shape in [(2, 3), (3, 4), (6, 5)]],
    solution=sentence_vector,
    mistakes=[
        Mistake(
            "wrong-axis",
            "You average each word's channels, which leaves one number per word. Average over "
            "the words, to leave one number per channel.",
            lambda x: _outputs(x).mean(axis=1),
        ),
        Mistake(
            "no-axis",
            "Without an `axis`, `mean` averages everything into one number. Keep the channels.",
            lambda x: _outputs(x).mean(),
        ),
        Mistake("summed", "That is the sum, and not the average.", lambda x: _outputs(x).sum(0)),
        Mistake("not-pooled", "That is one output per word. Now average them.", _outputs),
        Mistake(
            "inputs-averaged",
            "That is the average of the inputs. Either attention is left out, or its weights "
            "are transposed: the output is `weights @ v`.",
            lambda x: x.mean(axis=0),
        ),
        Mistake(
            "weights-averaged",
            "You average the weights. `attention` returns (output, weights): take the output.",
            lambda x: attention_weights(x, x).mean(axis=0),
        ),
        Mistake("unscaled-scores", UNSCALED, lambda x: (softmax(x @ x.T) @ x).mean(axis=0)),
        Mistake(
            "pair-not-unpacked",
            BOTH_RESULTS,
            lambda x: posenc_lib.attention(x, x, x).mean(axis=0),  # type: ignore[attr-defined]
        ),
        Mistake(
            "pair-not-unpacked",
            BOTH_RESULTS,
            lambda x: np.mean(posenc_lib.attention(x, x, x), axis=0),
        ),
        Mistake(
            "axis-kept",
            "The numbers are right, but they are in a matrix of one row. Leave out `keepdims`.",
            lambda x: sentence_vector(x)[None],
        ),
    ],
    allowed=[posenc_lib.attention, posenc_lib.softmax],
)

WHAT_SEES_ORDER = Choice(
    id="what-sees-order",
    title="What would help?",
    name="what_sees_order",
    points=1,
    minutes=3,
    contract='Which one change could give "dog bites man" and "man bites dog" different vectors?',
    hints=[
        "For each change, ask whether you could carry it out on a bag of words.",
        'Three of them never mention where a word stands. One needs to know what "before" means.',
    ],
    options=[
        Option(
            "Stack twelve attention layers.",
            "The first layer passes a shuffle on to the second, the second to the third, and so "
            "on. The average at the end then removes it.",
            "more-layers",
        ),
        Option(
            "Make the queries, keys and values with three trained matrices.",
            "A matrix treats every word alike, wherever it stands. Shuffled words just give "
            "shuffled queries, keys and values, whatever the training.",
            "trained-projections",
        ),
        Option(
            "Let each word attend only to itself and to the words before it.",
            "That rule speaks of places and not of words, so it does not move with a shuffle.",
        ),
        Option(
            "Take each channel's maximum over the words, in place of its average.",
            "The largest of three numbers does not depend on their order, any more than their "
            "average does.",
            "max-pooling",
        ),
    ],
)

EXERCISES = [SOFTMAX, ATTENTION_WEIGHTS, REORDER_WEIGHTS, SENTENCE_VECTOR, WHAT_SEES_ORDER]

"""Lab D: the tools that it uses on real checkpoints. No exercise needs a checkpoint."""

from dataclasses import replace

import numpy as np
from numpy import ndarray
from numpy.random import Generator

import posenc_lib
from autograder.checks.kinds import AnyExercise, Choice, Function, Mistake, Option
from autograder.checks.outcome import Case

from .inputs import values
from .rope import ROPE


def _singular(matrix: ndarray) -> ndarray:
    return np.linalg.svd(matrix, compute_uv=False)


def _shares(matrix: ndarray, power: int = 2) -> ndarray:
    sizes = _singular(matrix) ** power
    return sizes / sizes.sum()


def _centred(table: ndarray) -> ndarray:
    return table - table.mean(axis=0)


def variance_shares(table: ndarray) -> ndarray:
    return _shares(_centred(table))


WRONG_TOTAL = (
    "Your shares do not sum to 1. Square the singular values first, and divide by the sum of "
    "those squares."
)

VARIANCE_SHARES = Function(
    id="variance-shares",
    title="How many directions does a table use?",
    name="variance_shares",
    points=2,
    minutes=7,
    contract="""The share of a table's variance along each principal component, largest first.

        table: array (n, d) with n > d, one row for each position.
        Returns an array (d,) that sums to 1.""",
    hints=[
        "There are three steps: subtract the mean row, find the singular values, and turn them "
        "into shares.",
        "The mean row has shape (d,), so it is a mean over axis 0. A variance is a squared size.",
    ],
    cases=lambda rng: [
        (values(rng, n, d).cumsum(axis=1) + 2 * values(rng, d),)
        for n, d in [(4, 2), (7, 3), (30, 6)]
    ],
    solution=variance_shares,
    mistakes=[
        Mistake(
            "not-centred",
            "The mean row is still in the table. What all the rows have in common says nothing "
            "about position, but it counts as a large component.",
            _shares,
        ),
        Mistake(
            "centred-along-rows",
            "You subtract from each row the mean of its own entries. Subtract the mean of all the "
            "rows, which is one number for each column.",
            lambda table: _shares(table - table.mean(axis=1, keepdims=True)),
        ),
        Mistake(
            "one-mean-for-all",
            "You subtract one number from the whole table. Each column has its own mean.",
            lambda table: _shares(table - table.mean()),
        ),
        Mistake(
            "not-squared",
            "Those are shares of the singular values, which are lengths. Variance goes with their "
            "squares.",
            lambda table: _shares(_centred(table), power=1),
        ),
        Mistake(
            "smallest-first",
            "The shares are right, but the largest should come first.",
            lambda table: variance_shares(table)[::-1],
        ),
        Mistake(
            "running-total",
            "That is the running total. Return each component's own share.",
            lambda table: variance_shares(table).cumsum(),
        ),
        Mistake(
            "not-normalised",
            "Those are the squared singular values. Shares sum to 1.",
            lambda table: _singular(_centred(table)) ** 2,
        ),
        Mistake(
            "not-centred-or-squared",
            "Those are shares of the raw table's singular values. Two steps are missing: centre "
            "the table, and turn lengths into variances.",
            lambda table: _shares(table, power=1),
        ),
        Mistake("wrong-total", WRONG_TOTAL, lambda table: _shares(_centred(table), power=1) ** 2),
        Mistake(
            "wrong-total",
            WRONG_TOTAL,
            lambda table: _shares(_centred(table), power=1) * _singular(_centred(table)),
        ),
        Mistake(
            "channels-for-components",
            "Those are the shares of the channels. A principal component is a direction that may "
            "mix many channels, and the singular values measure those.",
            lambda table: np.sort(table.var(axis=0))[::-1] / table.var(axis=0).sum(),
        ),
    ],
)


def _losses(logits: ndarray, targets: ndarray) -> ndarray:
    return np.logaddexp.reduce(logits, axis=1) - logits[np.arange(len(targets)), targets]


def perplexity(logits: ndarray, ids: ndarray) -> float:
    return np.exp(_losses(logits[:-1], ids[1:]).mean())


def _perplexity_cases(rng: Generator) -> list[Case]:
    def text(length: int, vocabulary: int, level: float = 0) -> Case:
        ids = rng.integers(1, vocabulary, length).cumsum() % vocabulary  # no token twice in a row
        return level + 3 * values(rng, length, vocabulary), ids

    return [text(2, 3), text(4, 3), text(6, 9), text(12, 7), text(5, 8, level=1000)]


def _overflowing(logits: ndarray, ids: ndarray) -> float:
    odds = np.exp(logits[:-1])
    return np.exp(-np.log(odds[np.arange(len(odds)), ids[1:]] / odds.sum(axis=1)).mean())


NOT_SHIFTED = (
    "You score row p against token p, which the model has already read. It predicts the "
    "token after that."
)

PERPLEXITY = Function(
    id="perplexity",
    title="Perplexity",
    name="perplexity",
    points=2,
    minutes=8,
    contract="""exp of the mean of -ln P(token), over every token of a text but the first.

        logits: array (L, V), which may hold large numbers. The softmax of row p is the
        model's prediction for token p + 1.  ids: integer array (L,), the text; L >= 2.
        Returns a number.""",
    hints=[
        "A text of L tokens has L - 1 predictions to score. Which row of `logits` has no token to "
        "predict, and which token has no row that predicts it?",
        "`probabilities[rows, columns]`, with two integer arrays of one length, picks one entry "
        "from each of those rows.",
    ],
    cases=_perplexity_cases,
    solution=perplexity,
    mistakes=[
        Mistake(
            "not-shifted",
            NOT_SHIFTED,
            lambda logits, ids: np.exp(_losses(logits, ids).mean()),
        ),
        Mistake(
            "shifted-backwards",
            "You score row p against token p - 1. It predicts token p + 1.",
            lambda logits, ids: np.exp(_losses(logits[1:], ids[:-1]).mean()),
        ),
        Mistake(
            "loss-returned",
            "That is the mean loss. Perplexity is its exponential.",
            lambda logits, ids: np.log(perplexity(logits, ids)),
        ),
        Mistake(
            "sign-lost",
            "That is 1 / perplexity, the typical probability of a token. A minus sign is missing.",
            lambda logits, ids: 1 / perplexity(logits, ids),
        ),
        Mistake(
            "summed",
            "You sum the losses, so a longer text always looks worse. Take their mean.",
            lambda logits, ids: np.exp(_losses(logits[:-1], ids[1:]).sum()),
        ),
        Mistake(
            "divided-by-length",
            "You divide by L, but only L - 1 tokens are predicted.",
            lambda logits, ids: np.exp(_losses(logits[:-1], ids[1:]).sum() / len(ids)),
        ),
        Mistake(
            "exp-before-mean",
            "You take exp of each loss and then the mean, so one unlikely token swamps the rest. "
            "The mean comes first.",
            lambda logits, ids: np.exp(_losses(logits[:-1], ids[1:])).mean(),
        ),
        Mistake(
            "overflow",
            "exp of a large logit overflows. Subtract each row's maximum first, or let "
            "`posenc_lib.softmax` do it.",
            _overflowing,
        ),
        Mistake(
            "not-shifted",
            NOT_SHIFTED,
            lambda logits, ids: np.exp(_losses(logits[1:], ids[1:]).mean()),
        ),
        Mistake(
            "not-shifted",
            NOT_SHIFTED,
            lambda logits, ids: np.exp(_losses(logits[:-1], ids[:-1]).mean()),
        ),
        Mistake(
            "every-row-with-every-token",
            "A slice of rows with an array of columns picks every one of those columns from "
            "every row. You need one entry from each row, so give the rows as an array too.",
            lambda logits, ids: np.exp(-np.log(posenc_lib.softmax(logits)[:-1, ids[1:]]).mean()),
        ),
        Mistake(
            "logarithms-mixed",
            "You take logarithms to base 2, and then undo them with exp. Use the natural "
            "logarithm.",
            lambda logits, ids: perplexity(logits, ids) ** (1 / np.log(2)),
        ),
        Mistake(
            "probabilities-averaged",
            "You average the probabilities. Average their logarithms, so that a token which the "
            "model all but ruled out costs it dearly.",
            lambda logits, ids: 1 / np.exp(-_losses(logits[:-1], ids[1:])).mean(),
        ),
        Mistake(
            "favourite-scored",
            "You score the token that the model likes best. Score the one that really came next.",
            lambda logits, ids: np.exp(_losses(logits[:-1], logits[:-1].argmax(axis=1)).mean()),
        ),
        Mistake(
            "no-softmax",
            "You take the logarithm of the logits themselves. They are scores, and softmax turns "
            "them into probabilities.",
            lambda logits, ids: np.exp(-np.log(logits[np.arange(len(ids) - 1), ids[1:]]).mean()),
        ),
    ],
    allowed=[posenc_lib.softmax],
    rtol=1e-3,  # logits near 1000 lose that much in float32
)

SMOLLM_ROPE = replace(
    ROPE,
    id="smollm-rope",
    title="Your RoPE, once more",
    points=2,
    minutes=5,
    remark="Your function is about to run inside a real language model.",
)


def permute_rows(weight: ndarray, n_heads: int) -> ndarray:
    return posenc_lib.convert_projection(weight, n_heads, "half", "interleaved")


COLUMNS_REORDERED = (
    "You reorder the columns, which belong to the input. Each row makes one channel."
)

PERMUTE_ROWS = Function(
    id="permute-rows",
    title="Fit the weights to your RoPE",
    name="permute_rows",
    points=3,
    minutes=12,
    contract="""Reorder a Q or K weight matrix from the half layout to the interleaved layout.

        weight: array (n_heads * d, d_in) with d even. Row h * d + c makes channel c of
        head h. In each head, channels i and i + d/2 must become channels 2i and 2i + 1.
        Returns an array of the same shape, and leaves weight as it is.""",
    hints=[
        "Work on row numbers first. For two heads with d = 6, the first six rows of the result "
        "are the old rows 0, 3, 1, 4, 2, 5. What are the next six?",
        "`np.arange(len(weight)).reshape(n_heads, -1)` holds one head's row numbers in each of "
        "its rows. Reorder those, flatten them, and index `weight` with the result.",
    ],
    remark="Converting a checkpoint from one RoPE layout to the other is just this.",
    cases=lambda rng: [
        (values(rng, n_heads * d, d_in), n_heads)
        for n_heads, d, d_in in [(1, 6, 2), (2, 4, 2), (2, 6, 4), (3, 8, 24), (5, 10, 20)]
    ],
    solution=permute_rows,
    mistakes=[
        Mistake(
            "heads-ignored",
            "You treat the whole matrix as one head, which pairs channels of different heads. "
            "Each head has its own two halves.",
            lambda weight, n_heads: permute_rows(weight, 1),
        ),
        Mistake(
            "opposite-direction",
            "That converts interleaved to half, and you need its inverse. The two agree at d = 4, "
            "so try d = 6.",
            lambda weight, n: posenc_lib.convert_projection(weight, n, "interleaved", "half"),
        ),
        Mistake(
            "columns-reordered",
            COLUMNS_REORDERED,
            lambda weight, n_heads: permute_rows(weight.T, n_heads).T,
        ),
        Mistake(
            "heads-left-split",
            "The order is right, but the heads are still on an axis of their own. Return the "
            "shape that came in.",
            lambda w, n_heads: permute_rows(w, n_heads).reshape(n_heads, -1, w.shape[1]),
        ),
        Mistake(
            "unchanged",
            "The rows come back in their old order. Two reshapes in a row undo each other, unless "
            "axes are swapped between them.",
            lambda weight, n_heads: weight,
        ),
        Mistake(
            "columns-reordered",
            COLUMNS_REORDERED,
            lambda weight, n_heads: permute_rows(weight.T, 1).T,
        ),
        Mistake(
            "first-head-repeated",
            "Every head gets the rows of head 0. The order within a head is right, but head h "
            "starts at row h * d.",
            lambda w, n_heads: np.tile(permute_rows(w, n_heads)[: len(w) // n_heads], (n_heads, 1)),
        ),
        Mistake(
            "one-head-backwards",
            "Two things are wrong. You treat the whole matrix as one head, and you convert from "
            "interleaved to half, where you need the inverse.",
            lambda weight, n_heads: posenc_lib.convert_projection(weight, 1, "interleaved", "half"),
        ),
    ],
    allowed=[posenc_lib.convert_layout],
)

HARMLESS_CHANGE = Choice(
    id="harmless-change",
    title="Predict the harmless one",
    name="harmless_change",
    points=1,
    minutes=3,
    contract="Which of these changes leaves a RoPE model's logits as they were, up to rounding?",
    hints=[
        "A score depends on position only through the angle (n - m) ω for each pair.",
        "For each option, ask whether it changes n - m, changes ω, or turns something that no dot "
        "product turns back.",
    ],
    options=[
        Option(
            "Halving every position",
            "Order is kept, but every offset is halved, so every angle between a query and a key "
            "changes.",
            "order-is-enough",
        ),
        Option(
            "Using base 10,000 in place of 100,000",
            "The first pair keeps its frequency of 1, but all the others turn faster than they "
            "did in training.",
            "base-is-free",
        ),
        Option(
            "Adding 1000 to every position",
            "Every offset stays as it was, and offsets are all that reach a score.",
        ),
        Option(
            "Turning the values as well as the queries and keys",
            "A value is only weighted and summed. Nothing turns it back, so the rotation reaches "
            "the output.",
            "values-cancel",
        ),
    ],
)

EXERCISES: list[AnyExercise] = [
    VARIANCE_SHARES,
    PERPLEXITY,
    SMOLLM_ROPE,
    PERMUTE_ROWS,
    HARMLESS_CHANGE,
]

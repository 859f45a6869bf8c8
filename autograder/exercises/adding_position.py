"""22.5: adding position to the embeddings."""

from collections.abc import Callable

import numpy as np
from numpy import ndarray
from numpy.random import Generator

import posenc_lib
from autograder.checks.kinds import Function, Mistake, Value
from autograder.checks.outcome import Case

from .inputs import ANGLE_TOLERANCE, far_positions, other_base, values
from .sinusoidal import BASE_NOT_NAMED, CARET

BASE_IGNORED = "Your result is right only for base 10000. Pass on the base, as `base=base`."


def add_positions(x: ndarray, offset: int, base: float) -> ndarray:
    return posenc_lib.add_positions(x, offset=offset, base=base)


def _adding_cases(rng: Generator) -> list[Case]:
    return [
        (values(rng, 1, 2, 2), 0, 10000.0),
        (values(rng, 2, 3, 4), int(rng.integers(4, 10)), 100.0),
        (values(rng, 3, 3, 4), 0, other_base(rng)),  # B == L: the wrong axis raises no error
        (values(rng, 4, 1, 6), int(rng.integers(10, 100)), other_base(rng)),
        (values(rng, 3, 5, 8), int(rng.integers(4500, 5000)), other_base(rng)),
    ]


def _plus(x: ndarray, positions: ndarray | int, base: float) -> ndarray:
    return x + posenc_lib.sinusoidal(positions, x.shape[-1], base=base)


def _encoding(x: ndarray, offset: int, base: float) -> ndarray:
    return add_positions(np.zeros_like(x), offset, base)


def _add_in_place(x: ndarray, offset: int, base: float) -> ndarray:
    x += _encoding(x, offset, base)
    return x


ADD_POSITIONS = Function(
    id="add-positions",
    title="Add position to a batch",
    name="add_positions",
    points=3,
    minutes=8,
    contract="""Add the sinusoidal encoding to every sentence of a batch.

        x: array (B, L, d): B sentences of L tokens each.
        offset: an integer, the position of the first token of every sentence.
        base: a number.
        Returns a new array (B, L, d), and leaves x as it is.""",
    hints=[
        "Which axis of `x` counts the tokens? You need that many consecutive positions, and the "
        "first is `offset`.",
        "Their encoding is (L, d). NumPy lines shapes up from the right, so adding it to a "
        "(B, L, d) array gives every sentence the same encoding.",
    ],
    cases=_adding_cases,
    solution=add_positions,
    mistakes=[
        Mistake(
            "batch-axis",
            "You add the encoding along the batch axis: each sentence gets one position, and all "
            "its tokens share it. `x` is (B, L, d), so the tokens are along axis 1.",
            lambda x, offset, base: _plus(x, offset + np.arange(len(x))[:, None], base),
        ),
        Mistake(
            "length-from-batch",
            "You make as many positions as there are sentences. `len(x)` is B, and the number of "
            "tokens is `x.shape[1]`.",
            lambda x, offset, base: _plus(x, offset + np.arange(len(x)), base),
        ),
        Mistake(
            "offset-ignored",
            "Your positions always start at 0, so a model that generates text would take each "
            "new token for the first. Start at `offset`.",
            lambda x, offset, base: add_positions(x, 0, base),
        ),
        Mistake(
            "range-ends-at-length",
            "This works only at offset 0. If you wrote `np.arange(offset, L)`, it stops too "
            "soon: you need L positions, wherever they start.",
            lambda x, offset, base: _plus(x, np.arange(offset, x.shape[1]), base),
        ),
        Mistake(
            "positions-from-one",
            "Every token is one position too far on. The first is at `offset` itself.",
            lambda x, offset, base: add_positions(x, offset + 1, base),
        ),
        Mistake(
            "one-position",
            "Every token gets the encoding of `offset`. Only the first is there: the next is at "
            "`offset + 1`, and so on.",
            _plus,
        ),
        Mistake(
            "counts-across-sentences",
            "Your count runs on from one sentence into the next. The sentences are separate, "
            "and each starts at `offset`.",
            lambda x, offset, base: _plus(
                x, offset + np.arange(x[..., 0].size).reshape(x.shape[:2]), base
            ),
        ),
        Mistake(
            "offset-added-to-values",
            "You add `offset` to the encoding's values. Add it to the positions, before they "
            "are encoded.",
            lambda x, offset, base: add_positions(x, 0, base) + offset,
        ),
        Mistake(
            "embeddings-rescaled",
            "You multiply the embeddings by √d first. Some models do, but this exercise asks for "
            "the plain sum.",
            lambda x, offset, base: add_positions(x * x.shape[-1] ** 0.5, offset, base),
        ),
        Mistake(
            "encoding-only",
            "That is the encoding alone. Add it to `x`.",
            lambda x, offset, base: _encoding(x, offset, base)[0],
        ),
        Mistake(
            "base-ignored", BASE_IGNORED, lambda x, offset, base: add_positions(x, offset, 10000)
        ),
        Mistake(
            "changes-input",
            "The sum is right, but `+=` writes it into `x`. If `x` is a slice of the embedding "
            "table, that spoils the table. Return a new array.",
            _add_in_place,
        ),
        Mistake(
            "length-as-position",
            "Every token gets the encoding of position L. The first argument of `sinusoidal` is "
            "the positions themselves, and not how many there are.",
            lambda x, offset, base: _plus(x, x.shape[1], base),
        ),
        *BASE_NOT_NAMED.values(),
    ],
    allowed=[posenc_lib.sinusoidal, posenc_lib.frequencies],
    atol=ANGLE_TOLERANCE,
)


def score_terms(
    x_m: ndarray, p_m: ndarray, x_n: ndarray, p_n: ndarray, w_q: ndarray, w_k: ndarray
) -> ndarray:
    return (np.stack([x_m, p_m]) @ w_q @ (np.stack([x_n, p_n]) @ w_k).T).ravel()


def _pairing(*pairs: tuple[int, int]) -> Callable[..., list[float]]:
    """The terms for these (query, key) choices among x_m, p_m, x_n and p_n, numbered from 0."""

    def wrong(*arguments: ndarray) -> list[float]:
        *parts, w_q, w_k = arguments
        return [(parts[a] @ w_q) @ (parts[b] @ w_k) for a, b in pairs]

    return wrong


SCORE_TERMS = Function(
    id="score-terms",
    title="Four scores in one",
    name="score_terms",
    points=2,
    minutes=7,
    contract="""Split the dot product of (x_m + p_m) @ w_q and (x_n + p_n) @ w_k in four.

        x_m, p_m: arrays (d,), the query token's content and its position's encoding.
        x_n, p_n: the same for the key token.  w_q, w_k: arrays (d, h).
        Returns four numbers that sum to the dot product (do not divide by a root).
        Naming the query's part first, their order is: content-content,
        content-position, position-content, position-position.""",
    hints=[
        "The query is `x_m @ w_q + p_m @ w_q`: a content part and a position part. So is the key.",
        "(a + b) · (c + d) has four terms. Each is one part of the query dotted with one part "
        "of the key.",
    ],
    cases=lambda rng: [
        (*values(rng, 4, d), *values(rng, 2, d, h)) for d, h in [(2, 3), (4, 2), (6, 5)]
    ],
    solution=score_terms,
    mistakes=[
        Mistake(
            "cross-terms-swapped",
            "The middle two terms have changed places. The second is the query's content with "
            "the key's position.",
            lambda *arguments: score_terms(*arguments)[[0, 2, 1, 3]],
        ),
        Mistake(
            "cross-terms-equal",
            "Your middle two terms are the same. They involve different vectors: one has the "
            "key's position, and the other has the query's.",
            lambda *arguments: score_terms(*arguments)[[0, 1, 1, 3]],
        ),
        Mistake(
            "not-projected",
            "You take dot products of the vectors as they come. The query's parts go through "
            "`w_q` first, and the key's through `w_k`.",
            lambda x_m, p_m, x_n, p_n, w_q, w_k: [a @ b for a in (x_m, p_m) for b in (x_n, p_n)],
        ),
        Mistake(
            "matrices-swapped",
            "The matrices have changed places. Token m is the query, so it takes `w_q`.",
            lambda x_m, p_m, x_n, p_n, w_q, w_k: score_terms(x_m, p_m, x_n, p_n, w_k, w_q),
        ),
        Mistake(
            "one-matrix",
            "You use `w_q` for both tokens. The key's parts go through `w_k`.",
            lambda x_m, p_m, x_n, p_n, w_q, w_k: score_terms(x_m, p_m, x_n, p_n, w_q, w_q),
        ),
        Mistake(
            "scaled",
            "You divide by √h, as attention goes on to do. Here the four should sum to the plain "
            "dot product.",
            lambda *arguments: score_terms(*arguments) / arguments[-1].shape[1] ** 0.5,
        ),
        Mistake(
            "summed",
            "That is the whole score. Return its four terms separately.",
            lambda *arguments: score_terms(*arguments).sum(),
        ),
        Mistake(
            "not-summed",
            "Each of your terms is a vector. `*` multiplies entry by entry, and a dot product "
            "also adds the results up.",
            lambda x_m, p_m, x_n, p_n, w_q, w_k: [
                (a @ w_q) * (b @ w_k) for a in (x_m, p_m) for b in (x_n, p_n)
            ],
        ),
        Mistake(
            "third-term-reversed",
            "In your third term the two tokens have changed roles. Both parts of token m go "
            "through `w_q`, and both parts of token n through `w_k`.",
            _pairing((0, 2), (0, 3), (2, 1), (1, 3)),
        ),
        Mistake(
            "own-position",
            "Your middle terms pair a token with its own position. Every term takes one part from "
            "token m and one from token n.",
            _pairing((0, 2), (0, 1), (3, 2), (1, 3)),
        ),
    ],
)

CONCATENATION_COST = Value(
    id="concatenation-cost",
    title="The price of concatenating",
    name="layer_weights",
    points=1,
    minutes=3,
    contract="The number of weights in the layer's four matrices together, for each design.",
    stub='{"add": ..., "concatenate": ...}',
    hints=[
        "First find the width of a token's vector in each design.",
        "A square matrix for vectors of width w holds w × w weights, and there are four.",
    ],
    remark="A third more channels cost 78% more weights, in every layer.",
    solution={"add": 4 * 768**2, "concatenate": 4 * 1024**2},
    mistakes=[
        Mistake(
            "one-matrix",
            "Those are the sizes of one matrix. The layer has four.",
            {"add": 768**2, "concatenate": 1024**2},
        ),
        Mistake(
            "three-matrices",
            "You count the queries, keys and values. There is a fourth matrix, for the output.",
            {"add": 3 * 768**2, "concatenate": 3 * 1024**2},
        ),
        Mistake(
            "one-side-wider",
            "You widen only one side of each matrix. They are square, so both sides grow.",
            {"add": 4 * 768**2, "concatenate": 4 * 1024 * 768},
        ),
        Mistake(
            "width-doubled",
            "You double the width. Here the concatenated encoding has only 256 channels.",
            {"add": 4 * 768**2, "concatenate": 4 * 1536**2},
        ),
        Mistake(
            "blocks-only",
            "You count a matrix for the word and another for the position. One matrix covers "
            "the whole vector, with weights that join the two parts as well.",
            {"add": 4 * 768**2, "concatenate": 4 * (768**2 + 256**2)},
        ),
        Mistake(
            "not-squared",
            "You count one weight for each channel. A matrix has one for each input channel and "
            "each output channel.",
            {"add": 4 * 768, "concatenate": 4 * 1024},
        ),
        Mistake(
            "four-squared",
            "You square the 4 as well. Find the size of one matrix, and then take four of them.",
            {"add": (4 * 768) ** 2, "concatenate": (4 * 1024) ** 2},
        ),
        Mistake(
            "extra-only",
            "Those are the extra weights that each design brings. Count all the weights in the "
            "four matrices.",
            {"add": 0, "concatenate": 4 * (1024**2 - 768**2)},
        ),
        Mistake("caret", CARET, {"add": 4 * 768 ^ 2, "concatenate": 4 * 1024 ^ 2}),
    ],
)


def _content(y: ndarray, positions: ndarray, base: float) -> ndarray:
    return y - posenc_lib.sinusoidal(positions, y.shape[1], base=base)


def _distances(x: ndarray, vocabulary: ndarray) -> ndarray:
    return np.linalg.norm(x[:, None] - vocabulary, axis=-1)


def recover_tokens(y: ndarray, positions: ndarray, vocabulary: ndarray, base: float) -> ndarray:
    return _distances(_content(y, positions, base), vocabulary).argmin(axis=1)


def _recovery_cases(rng: Generator) -> list[Case]:
    def case(positions: ndarray, directions: int, d: int, base: float) -> Case:
        # Each direction comes in three lengths, which only a distance tells apart.
        signs = 1 - 2 * (rng.choice(2**d, (directions, 1), replace=False) >> np.arange(d) & 1)
        rows = signs * rng.integers(15, 30, (directions, d)) / 100
        vocabulary = rng.permutation(np.concatenate([rows, 2 * rows, 3 * rows]))
        tokens = rng.integers(len(vocabulary), size=len(positions))
        y = vocabulary[tokens] + posenc_lib.sinusoidal(positions, d, base=base)
        return y.round(2), positions, vocabulary, base

    return [
        case(rng.permutation(np.arange(3, 30))[:3], 2, 2, 10000.0),
        case(far_positions(rng, 20), 8, 4, 100.0),
        case(far_positions(rng, 30), 12, 6, other_base(rng)),
    ]


def _choosing(pick: Callable[[ndarray, ndarray], ndarray]) -> Callable[..., ndarray]:
    """Takes the encoding off correctly, and leaves the rest to `pick(x, vocabulary)`."""
    return lambda y, positions, vocabulary, base: pick(_content(y, positions, base), vocabulary)


SIGNED = (
    "You add up the differences with their signs, so they can cancel. Square them first, or use "
    "`np.linalg.norm`."
)

RECOVER_TOKENS = Function(
    id="recover-tokens",
    title="Get the words back",
    name="recover_tokens",
    points=2,
    minutes=8,
    contract="""Which token is in each row of y?

        y: array (L, d). Row j is one row of vocabulary plus the sinusoidal encoding of
        positions[j], rounded to two decimals.  positions: integer array (L,).
        vocabulary: array (V, d), one embedding per row, of various lengths.
        base: a number.
        Returns L integers: for each token, the index of its row in vocabulary.""",
    hints=[
        "You know the positions, so you know exactly what was added. Take it off.",
        "What is left is nearly a row of the vocabulary. Measure its distance to every row, and "
        "use `argmin`. A loop over the tokens is fine.",
    ],
    remark="Given the position, adding loses nothing.",
    cases=_recovery_cases,
    solution=recover_tokens,
    mistakes=[
        Mistake(
            "encoding-left-in",
            "You look for the embedding nearest to the sum itself. The encoding can carry a "
            "word closer to another one, so take it off first.",
            lambda y, p, vocabulary, base: _distances(y, vocabulary).argmin(axis=1),
        ),
        Mistake(
            "encoding-added-again",
            "You add the encoding a second time. Subtract it.",
            lambda y, p, vocabulary, base: _distances(_plus(y, p, base), vocabulary).argmin(1),
        ),
        Mistake(
            "largest-dot-product",
            "You pick the largest dot product, which favours long embeddings over the right "
            "one. Pick the smallest distance.",
            _choosing(lambda x, words: (x @ words.T).argmax(axis=1)),
        ),
        Mistake(
            "farthest",
            "You pick the farthest embedding. The nearest is the `argmin` of the distances.",
            _choosing(lambda x, words: _distances(x, words).argmax(1)),
        ),
        Mistake(
            "wrong-axis",
            "You find a token for each row of the vocabulary. It should be the other way round: "
            "take the `argmin` along the other axis.",
            _choosing(lambda x, words: _distances(x, words).argmin(0)),
        ),
        Mistake(
            "returns-embeddings",
            "Those are the embeddings. Return the index of each one's row in `vocabulary`.",
            lambda y, p, vocabulary, base: vocabulary[recover_tokens(y, p, vocabulary, base)],
        ),
        Mistake(
            "positions-ignored",
            "You use the row number as the position. Read the positions from `positions`.",
            lambda y, p, vocabulary, base: recover_tokens(y, np.arange(len(p)), vocabulary, base),
        ),
        Mistake(
            "base-ignored",
            BASE_IGNORED,
            lambda y, p, vocabulary, base: recover_tokens(y, p, vocabulary, 10000),
        ),
        Mistake(
            "returns-distances",
            "Those are the smallest distances. `argmin` says where each one is.",
            _choosing(lambda x, words: _distances(x, words).min(axis=1)),
        ),
        Mistake(
            "norm-without-axis",
            "Every answer is 0. Without an `axis`, `np.linalg.norm` gives one number for the "
            "whole array, and you need one for each row of the vocabulary.",
            lambda y, p, vocabulary, base: np.zeros(len(y), int),
        ),
        Mistake(
            "signed-differences",
            SIGNED,
            _choosing(lambda x, words: np.abs((x[:, None] - words).sum(axis=2)).argmin(axis=1)),
        ),
        Mistake(
            "signed-differences",
            SIGNED,
            _choosing(lambda x, words: (x[:, None] - words).sum(axis=2).argmin(axis=1)),
        ),
        *BASE_NOT_NAMED.values(),
    ],
    allowed=[posenc_lib.sinusoidal, posenc_lib.frequencies],
)

EXERCISES = [ADD_POSITIONS, SCORE_TERMS, CONCATENATION_COST, RECOVER_TOKENS]

"""22.8: comparing the schemes."""

import numpy as np
from numpy import ndarray
from numpy.random import Generator

import posenc_lib
from autograder.checks.kinds import Choice, Function, Mistake, Option
from autograder.checks.outcome import Case

from .inputs import values


def is_relative(scores: ndarray) -> bool:
    return np.allclose(scores[1:, 1:], scores[:-1, :-1], atol=1e-6)


def _offsets(length: int) -> ndarray:
    """Key position minus query position."""
    return np.arange(length) - np.arange(length)[:, None]


def _relative_cases(rng: Generator) -> list[Case]:
    def by_offset(length: int) -> ndarray:
        return rng.choice(np.arange(-99, 100), 2 * length, replace=False)[_offsets(length)] / 100

    def nudged(scores: ndarray, row: int, column: int, by: float = 0.5) -> ndarray:
        scores[row, column] += by
        return scores

    place = values(rng, 3).cumsum() + [0, 2, 4]
    small = [by_offset(3), np.outer(place, place), by_offset(3)[0][np.abs(_offsets(3))]]
    large = [
        by_offset(6) + 1e-12 * rng.normal(size=(6, 6)),
        nudged(by_offset(5), 4, 1),
        nudged(by_offset(5), 1, 4, by=-0.5),
        nudged(by_offset(6), 5, 5),
        nudged(by_offset(4), 0, 0),
        nudged(by_offset(7), 3, 4),
        by_offset(4)[::-1].copy(),
        by_offset(8),
    ]
    subtle = [nudged(by_offset(7), 4, 2, by=0.02), by_offset(7)]
    return [(group[i],) for group in (small, large, subtle) for i in rng.permutation(len(group))]


def _diagonals_constant(scores: ndarray, offsets: range) -> bool:
    return all(np.ptp(np.diagonal(scores, offset)) < 1e-6 for offset in offsets)


def _steps(scores: ndarray) -> ndarray:
    return scores[1:, 1:] - scores[:-1, :-1]


NO_ABS = (
    "A large negative difference passes your test, since it is less than the tolerance. "
    "Compare the size of each difference, whatever its sign."
)

IS_RELATIVE = Function(
    id="is-relative",
    title="Absolute or relative?",
    name="is_relative",
    points=2,
    minutes=7,
    contract="""Do these scores depend only on the signed offset n - m?

        scores: array (L, L) with L >= 3. scores[m, n] is for a query at position m
        and a key at position n. Scores that should be equal may differ by rounding
        errors below 1e-9. Real differences are at least 0.01.
        Returns True or False.""",
    hints=[
        "Move both tokens one step along. Which entry of the matrix does `scores[m, n]` become?",
        "Every entry must equal its neighbour one down and one to the right. Two slices of the "
        "matrix line all those pairs up, and `np.allclose` forgives rounding.",
    ],
    remark="A matrix that is constant along every diagonal is called a Toeplitz matrix.",
    cases=_relative_cases,
    solution=is_relative,
    mistakes=[
        Mistake(
            "tests-symmetry",
            "You test whether the matrix is symmetric. That asks whether the query and the key "
            "can swap places, and the question is whether they can move along together.",
            lambda scores: np.allclose(scores, scores.T),
        ),
        Mistake(
            "unsigned-distance",
            "You require a key 2 ahead to score the same as a key 2 behind. Those are different "
            "offsets, and RoPE tells them apart.",
            lambda scores: is_relative(scores) and np.allclose(scores, scores.T),
        ),
        Mistake(
            "exact-equality",
            "You compare floats exactly, so a rounding error of 1e-12 makes relative scores look "
            "absolute. Allow a small tolerance.",
            lambda scores: np.array_equal(scores[1:, 1:], scores[:-1, :-1]),
        ),
        Mistake(
            "main-diagonal-only",
            "You look only at offset 0, the main diagonal. Every other offset has a diagonal too.",
            lambda scores: _diagonals_constant(scores, range(1)),
        ),
        Mistake(
            "later-keys-only",
            "You skip the diagonals below the main one, where the key comes before the query.",
            lambda scores: _diagonals_constant(scores, range(len(scores))),
        ),
        Mistake(
            "earlier-keys-only",
            "You skip the diagonals above the main one, where the key comes after the query.",
            lambda scores: _diagonals_constant(scores.T, range(len(scores))),
        ),
        Mistake(
            "wrong-diagonals",
            "You follow the diagonals on which m + n is constant. Along those the two tokens "
            "move in opposite directions.",
            lambda scores: is_relative(scores[::-1]),
        ),
        Mistake("signed-difference", NO_ABS, lambda scores: _steps(scores).max() < 1e-6),
        Mistake("signed-difference", NO_ABS, lambda scores: _steps(scores).min() > -1e-6),
        Mistake(
            "tolerance-too-wide",
            "A single score that is out by 0.02 gets past you. Allow for rounding and no more, "
            "and mind that a mean or a variance makes one difference look smaller than it is.",
            lambda scores: np.abs(_steps(scores)).max() < 0.1,
        ),
        Mistake(
            "first-rows-only",
            "You compare only the first two rows. Is there a `return True` inside your loop?",
            lambda scores: is_relative(scores[:2]),
        ),
        Mistake(
            "stops-early",
            "You never look at the last row and column. Check where your ranges end.",
            lambda scores: is_relative(scores[:-1, :-1]),
        ),
        Mistake(
            "one-match-suffices",
            "You say True as soon as some entry equals its neighbour on the diagonal. All of them "
            "must.",
            lambda scores: np.isclose(_steps(scores), 0).any(),
        ),
        Mistake(
            "never-true",
            "You say False even when every diagonal is constant. Are you comparing entries from "
            "different diagonals? `np.roll` does that, since it wraps round the edges.",
            lambda scores: False,
        ),
        Mistake(
            "inverted",
            "Your answers are the wrong way round. True is for scores that are relative.",
            lambda scores: not is_relative(scores),
        ),
        Mistake(
            "one-answer-per-entry",
            "You return a True or False for each entry. Reduce them to one: are they all True?",
            lambda scores: np.isclose(_steps(scores), 0),
        ),
    ],
)


def causal_alibi(slopes: ndarray, length: int) -> ndarray:
    return _hide_future(_unmasked(slopes, length))


def _hide_future(bias: ndarray, fill: float = -np.inf) -> ndarray:
    return np.where(posenc_lib.causal_mask(bias.shape[-1]), fill, bias)


def _unmasked(slopes: ndarray, length: int) -> ndarray:
    return slopes[:, None, None] * _offsets(length)


ALIBI_BIAS = Function(
    id="alibi-bias",
    title="The ALiBi bias",
    name="causal_alibi",
    points=2,
    minutes=7,
    contract="""What ALiBi adds to the scores of a causal model.

        slopes: array (H,) of positive numbers, one for each head.  length: an integer L.
        Returns an array (H, L, L). Entry [h, m, n], for a query at m and a key at n,
        is -slopes[h] * (m - n) where n <= m, and -np.inf where the key is in the future.""",
    hints=[
        "First make the (L, L) matrix of m - n, by subtracting a row of positions from a column.",
        "`slopes[:, None, None]` has shape (H, 1, 1), so it broadcasts against that matrix. "
        "`np.where` can then put -np.inf wherever m - n is negative.",
    ],
    cases=lambda rng: [
        (rng.choice(np.arange(5, 96), heads, replace=False) / 100, length)
        for heads, length in [(1, 3), (2, 4), (3, 1), (4, int(rng.integers(5, 12)))]
    ],
    solution=causal_alibi,
    mistakes=[
        Mistake(
            "rewards-distance",
            "Your bias is positive, so the farthest key gets the most attention. It is a penalty.",
            lambda slopes, length: causal_alibi(-slopes, length),
        ),
        Mistake(
            "future-penalised",
            "Future keys get a penalty, but can still be seen. They need -inf.",
            lambda slopes, length: slopes[:, None, None] * -np.abs(_offsets(length)),
        ),
        Mistake(
            "future-rewarded",
            "Where the key is in the future, m - n is negative and your penalty becomes a bonus. "
            "Those entries need -inf.",
            _unmasked,
        ),
        Mistake(
            "future-zero",
            "Future keys get 0. The bias is added to the scores, so 0 hides nothing: it is the "
            "best that a key can get. They need -inf.",
            lambda slopes, length: _hide_future(causal_alibi(slopes, length), 0),
        ),
        Mistake(
            "transposed",
            "You hide the past and show the future. Rows are queries and columns are keys.",
            lambda slopes, length: causal_alibi(slopes, length).swapaxes(1, 2),
        ),
        Mistake(
            "hides-itself",
            "The diagonal is -inf, so the first token has nothing to attend to. A token may see "
            "itself, at no penalty.",
            lambda slopes, n: np.where(np.eye(n, dtype=bool), -np.inf, causal_alibi(slopes, n)),
        ),
        Mistake(
            "bool-added",
            "`posenc_lib.causal_mask` holds True and False, so adding it gives each future key a "
            "bonus of 1. Put -inf where it is True.",
            lambda slopes, n: _unmasked(slopes, n) + posenc_lib.causal_mask(n),
        ),
        Mistake(
            "zero-times-infinity",
            "You multiply the mask by -inf. Where it is False that is 0 times infinity, which is "
            "NaN. Choose between the bias and -inf without multiplying.",
            lambda slopes, n: _unmasked(slopes, n) + posenc_lib.causal_mask(n) * -np.inf,
        ),
        Mistake(
            "mask-inverted",
            "You hide the keys that should be seen. `posenc_lib.causal_mask` is True where a key "
            "is blocked.",
            lambda slopes, n: np.where(posenc_lib.causal_mask(n), _unmasked(slopes, n), -np.inf),
        ),
        Mistake(
            "plus-infinity",
            "Future keys get +inf. If you put in -inf and then multiply by a negative number, the "
            "sign flips. Hide the future last.",
            lambda slopes, length: _hide_future(_unmasked(slopes, length), np.inf),
        ),
        Mistake(
            "finite-block",
            "You hide the future with -1e9. Use -inf, which no score can outweigh.",
            lambda slopes, length: _hide_future(_unmasked(slopes, length), -1e9),
        ),
    ],
    allowed=[posenc_lib.causal_mask],
)


def accuracy_beyond(guesses: ndarray, tokens: ndarray, training_length: int) -> float:
    return float(np.mean(guesses[:, training_length:] == tokens[:, training_length - 1 : -1]))


def _guess_cases(rng: Generator) -> list[Case]:
    cases: list[Case] = []
    for batch, length, trained in [(1, 5, 2), (2, 7, 3), (30, 24, 16), (41, 37, 9), (23, 50, 20)]:
        tokens, noise = rng.integers(16, size=(2, batch, length))
        skill = np.where(np.arange(length) < trained, 1, rng.uniform(0.3, 0.6))
        guesses = np.where(rng.random(tokens.shape) < skill, np.roll(tokens, 1, axis=1), noise)
        cases.append((guesses, tokens, trained))
    return cases


def _n_right(guesses: ndarray, tokens: ndarray, training_length: int) -> int:
    return np.sum(guesses[:, training_length:] == tokens[:, training_length - 1 : -1])


NEXT_TOKEN = "You compare each guess with the token after it. The task is to name the one before."
WRONG_TOTAL = (
    "You count the right guesses correctly, but {} Divide by the number of guesses that you "
    "scored, over all the sequences."
)

ACCURACY_BEYOND = Function(
    id="accuracy-beyond",
    title="Score only the new positions",
    name="accuracy_beyond",
    points=2,
    minutes=6,
    contract="""The share of right guesses at positions that training never reached.

        guesses, tokens: integer arrays (B, L). guesses[b, p] is right if it equals the
        previous token, tokens[b, p - 1].
        training_length: an integer with 1 <= training_length < L. Training saw
        sequences of that many tokens, with positions counted from 0.
        Returns one number between 0 and 1, over all B sequences.""",
    hints=[
        "Sequences of 16 tokens hold positions 0 to 15. Which is the first new position, and "
        "which token is its right answer?",
        "Slice the guesses from the first new position to the end. Slice as many tokens, starting "
        "one earlier. The mean of an array of True and False is the share that is True.",
    ],
    cases=_guess_cases,
    solution=accuracy_beyond,
    mistakes=[
        Mistake(
            "scores-trained-positions",
            "You score the positions inside the training length too. The model gets those right, "
            "and they hide how badly it does on the rest.",
            lambda guesses, tokens, trained: accuracy_beyond(guesses, tokens, 1),
        ),
        Mistake(
            "starts-late",
            "You leave out the first new position. Counting from 0, it is `training_length`.",
            lambda guesses, tokens, trained: accuracy_beyond(guesses, tokens, trained + 1),
        ),
        Mistake(
            "starts-early",
            "You include position `training_length - 1`, which is the last one that training saw.",
            lambda guesses, tokens, trained: accuracy_beyond(guesses, tokens, trained - 1),
        ),
        Mistake(
            "current-token",
            "You compare each guess with the token at its own position, not the one before.",
            lambda guesses, tokens, n: np.mean(guesses[:, n:] == tokens[:, n:]),
        ),
        Mistake(
            "percentage",
            "That is a percentage. Return a share between 0 and 1.",
            lambda guesses, tokens, trained: 100 * accuracy_beyond(guesses, tokens, trained),
        ),
        Mistake(
            "next-token",
            NEXT_TOKEN,
            lambda guesses, tokens, n: np.mean(guesses[:, n - 1 : -1] == tokens[:, n:]),
        ),
        Mistake(
            "next-token",
            NEXT_TOKEN,
            lambda guesses, tokens, n: np.mean(guesses[:, n:-1] == tokens[:, n + 1 :]),
        ),
        Mistake(
            "count",
            WRONG_TOTAL.format("return the count itself."),
            _n_right,
        ),
        Mistake(
            "wrong-total",
            WRONG_TOTAL.format("divide by all B * L positions."),
            lambda guesses, tokens, n: _n_right(guesses, tokens, n) / guesses.size,
        ),
        Mistake(
            "wrong-total",
            WRONG_TOTAL.format("divide by the new positions of one sequence."),
            lambda guesses, tokens, n: len(tokens) * accuracy_beyond(guesses, tokens, n),
        ),
        Mistake(
            "first-sequence-only",
            "You score only the first sequence. Take the share over all B of them.",
            lambda guesses, tokens, n: accuracy_beyond(guesses[:1], tokens[:1], n),
        ),
        Mistake(
            "one-share-per-sequence",
            "You return a share for each sequence. Return one number for them all.",
            lambda guesses, tokens, n: np.mean(guesses[:, n:] == tokens[:, n - 1 : -1], axis=1),
        ),
        Mistake(
            "cut-before-shifting",
            "You cut the tokens and then roll them, so the first new guess meets the last token "
            "of the sequence. Its right answer lies just inside the training length.",
            lambda guesses, tokens, n: np.mean(guesses[:, n:] == np.roll(tokens[:, n:], 1, axis=1)),
        ),
    ],
)

CHOOSE_FOR_LENGTH = Choice(
    id="choose-for-length",
    title="Short training, long use",
    name="scheme_for_length",
    points=1,
    minutes=2,
    contract="""A causal model will read a sensor's log, in which the latest readings matter most. \
You can afford to train on 256 tokens, but it must run on 2,000, as it is: no window, no rescaling \
and no more training. Which scheme do the measurements favour?""",
    hints=[
        "All four are defined at position 2,000. Which still worked at 8 times its length?",
        "Under which scheme does a very distant key hardly count, whatever it holds?",
    ],
    options=[
        Option(
            "Sinusoidal",
            "Its formula goes on for ever, but the model never learned to read the new vectors. "
            "It failed soon after the training length.",
            "defined-means-works",
        ),
        Option(
            "A learned table with 2,000 rows",
            "Training on 256 tokens reaches 256 rows. The others stay as they began.",
            "spare-rows",
        ),
        Option(
            "RoPE",
            "New positions are no trouble for RoPE, but new offsets are. Without a window it "
            "meets offsets 8 times as long as any in training.",
            "relative-means-works",
        ),
        Option(
            "ALiBi",
            "Its penalty keeps distant keys out of the way, and a preference for recent tokens "
            "is just what this task needs.",
        ),
    ],
)

CHOOSE_FOR_DIRECTION = Choice(
    id="choose-for-direction",
    title="Left from right",
    name="scheme_for_direction",
    points=1,
    minutes=3,
    contract="""A model with **no causal mask** will label the words of a sentence. It must tell \
the word two to the left from the word two to the right. By construction, its scores must not \
change when the whole sentence moves along. Which scheme meets both needs?""",
    hints=[
        "The second need rules out every scheme whose score matrix was not striped.",
        "Look at the striped matrices again. Which is the same on both sides of the diagonal?",
    ],
    options=[
        Option(
            "ALiBi, with the penalty on the distance in either direction",
            "Moving the sentence changes nothing, but two to the left and two to the right get "
            "the same penalty. Only the causal mask gave ALiBi a direction.",
            "distance-has-no-sign",
        ),
        Option(
            "RoPE",
            "Its scores depend on the signed offset, and on nothing else about position.",
        ),
        Option(
            "Sinusoidal",
            "PE(m) · PE(n) depends only on the offset, but a score also has the projections and "
            "the content in it. Moving the sentence changed the scores.",
            "sinusoidal-is-relative",
        ),
        Option(
            "A learned table",
            "It can learn left from right, but nothing ties one row to the next, so moving the "
            "sentence changes the scores.",
            "table-is-relative",
        ),
    ],
)

EXERCISES = [IS_RELATIVE, ALIBI_BIAS, ACCURACY_BEYOND, CHOOSE_FOR_LENGTH, CHOOSE_FOR_DIRECTION]

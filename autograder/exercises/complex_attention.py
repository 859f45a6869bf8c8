"""Lab A: complex attention and its masks."""

from collections.abc import Callable
from functools import partial

import numpy as np
from numpy import ndarray
from numpy.random import Generator

import posenc_lib
from autograder.checks.kinds import Choice, Function, Mistake, Option, Value
from autograder.checks.outcome import Case
from autograder.checks.verdict import Verdict, failed

from .inputs import values


def _complex_values(rng: Generator, *shape: int) -> ndarray:
    return values(rng, *shape) + 1j * values(rng, *shape)


def _some_true(rng: Generator, rows: int, columns: int) -> ndarray:
    """Every row holds both True and False."""
    return rng.permuted(np.arange(columns) < rng.integers(1, columns, (rows, 1)), axis=1)


def _additive(mask: ndarray, blocked: float = -np.inf) -> ndarray:
    return np.where(mask, blocked, 0.0) if mask.dtype == bool else mask


def complex_scores(q: ndarray, k: ndarray) -> ndarray:
    return q @ k.conj().T / np.sqrt(q.shape[1])


NO_CONJUGATE = (
    "Nothing is conjugated, so the phases of query and key add where they should subtract. "
    "In NumPy `.T` only transposes, and neither `@` nor `np.dot` conjugates."
)
WRONG_CONJUGATE = (
    "You conjugate the queries and not the keys. The real parts come out right, but every phase "
    "has the wrong sign. (`np.vdot` conjugates its first argument.)"
)

SCORES = Function(
    id="complex-scores",
    title="Complex scores",
    name="complex_scores",
    points=2,
    minutes=5,
    contract="""The complex score of every query against every key, divided by √d.

        q: complex array (Lq, d).  k: complex array (Lk, d).
        Returns a complex array (Lq, Lk), with one row for each query.""",
    hints=[
        "Entry (m, n) multiplies row m of `q` by the conjugate of row n of `k`, and sums. With "
        "real numbers, which matrix product would give you all of those at once?",
        "`.conj()` conjugates an array and `.T` transposes it. The keys need both.",
    ],
    cases=lambda rng: [
        (_complex_values(rng, n_queries, d), _complex_values(rng, n_keys, d))
        for n_queries, n_keys, d in [(1, 1, 1), (2, 3, 4), (3, 3, 2), (5, 4, 7)]
    ],
    solution=complex_scores,
    mistakes=[
        Mistake("no-conjugate", NO_CONJUGATE, lambda q, k: complex_scores(q, k.conj())),
        Mistake("queries-conjugated", WRONG_CONJUGATE, lambda q, k: complex_scores(q, k).conj()),
        Mistake(
            "imaginary-part-dropped",
            "These are the real parts of the scores. Keep the imaginary parts too; storing a "
            "complex number in an array of floats silently drops them.",
            lambda q, k: complex_scores(q, k).real,
        ),
        Mistake("unscaled", "The scores are not divided by √d.", lambda q, k: q @ k.conj().T),
        Mistake(
            "real-width",
            "You divide by √(2d). Here d counts complex channels, and the divisor is √d.",
            lambda q, k: complex_scores(q, k) / np.sqrt(2),
        ),
        Mistake(
            "transposed",
            "Your rows are keys and your columns are queries. It should be the other way round.",
            lambda q, k: complex_scores(q, k).T,
        ),
        Mistake(
            "transposed",
            "You compute K times the conjugate transpose of Q. The queries belong on the left, "
            "and it is the keys that are conjugated.",
            lambda q, k: complex_scores(k, q),
        ),
        Mistake(
            "both-conjugated",
            "You conjugate the whole product, and so the queries too. Conjugate only the keys.",
            lambda q, k: complex_scores(q.conj(), k),
        ),
        Mistake(
            "no-square-root",
            "You divide by d. The divisor is √d.",
            lambda q, k: q @ k.conj().T / q.shape[1],
        ),
        Mistake(
            "scaled-by-length",
            "You divide by the root of the number of queries. d is the number of channels, on the "
            "last axis.",
            lambda q, k: q @ k.conj().T / np.sqrt(len(q)),
        ),
    ],
)

SPLIT_OUTPUT = Value(
    id="split-output",
    title="Is it still an average?",
    name="split_output",
    points=1,
    minutes=3,
    contract="""One query attends to three keys, with the split softmax. All three values
        are the number 2 + 1j. What is the output? Give one complex number.""",
    hints=[
        "The values are all the same, so take that value outside the sum. What is left?",
        "The real parts of the weights sum to 1, and so do the imaginary parts. Multiply that "
        "total by the value, as complex numbers.",
    ],
    remark="The output is √2 times as long as the value, and turned by 45°.",
    solution=1 + 3j,
    mistakes=[
        Mistake(
            "average",
            "That would be so if the weights summed to 1. Here their real parts sum to 1, and so "
            "do their imaginary parts. Each weight multiplies the whole of its complex value.",
            2 + 1j,
        ),
        Mistake("weights-only", "That is the sum of the weights. The value comes in too.", 1 + 1j),
        Mistake("i-squared", "Check the real part: i times i is -1.", 3 + 3j),
        Mistake("value-conjugated", "Only keys are conjugated, and values never are.", 3 + 1j),
        Mistake(
            "counted-three-times",
            "The three weights share their total between them. They do not get it each.",
            3 + 9j,
        ),
        Mistake(
            "missing-i",
            "The two softmaxes do sum to 1 each, but the second is multiplied by i.",
            4 + 2j,
        ),
        Mistake(
            "values-summed",
            "That is the plain sum of the values. Each is multiplied by its weight first.",
            6 + 3j,
        ),
        Mistake(
            "weights-conjugated",
            "The output is AV, and nothing in it is conjugated.",
            3 - 1j,
        ),
    ],
)


def merge_masks(attn_mask: ndarray, padding: ndarray) -> ndarray:
    return posenc_lib.combine_masks(attn_mask, padding, (len(padding), 1, *attn_mask.shape))


def _mask_cases(rng: Generator) -> list[Case]:
    def bias(n_queries: int, n_keys: int) -> ndarray:
        return np.where(_some_true(rng, n_queries, n_keys), -np.inf, values(rng, n_queries, n_keys))

    return [
        (posenc_lib.causal_mask(3), _some_true(rng, 1, 3)),
        (bias(3, 3), _some_true(rng, 2, 3)),
        (_some_true(rng, 2, 4), _some_true(rng, 3, 4)),
        (_some_true(rng, 5, 5), _some_true(rng, 2, 5)),
        (bias(4, 6), _some_true(rng, 3, 6)),
    ]


def _converting(convert: Callable[[ndarray], ndarray]) -> Callable[..., ndarray]:
    return lambda attn_mask, padding: convert(attn_mask) + convert(padding)[:, None, None, :]


def _padding_as(convert: Callable[[ndarray], ndarray]) -> Callable[..., ndarray]:
    return lambda attn_mask, padding: _additive(attn_mask) + convert(padding)[:, None, None, :]


INVERTED = "You block where a bool mask is False. Here True means blocked."
ZERO_TIMES_INFINITY = (
    "You multiply a mask by -inf. Where it is False that is 0 times infinity, which is NaN. "
    "Choose between 0 and -inf without multiplying."
)
FINITE_BLOCK = "You block with -1e9. Use -inf, which no score can outweigh."

MERGE_MASKS = Function(
    id="merge-masks",
    title="Two masks in one",
    name="merge_masks",
    points=3,
    minutes=10,
    contract="""One additive mask, for scores of shape (B, H, Lq, Lk).

        attn_mask: array (Lq, Lk), either bool (True is blocked) or float (added
            to the scores as it is).
        padding: bool array (B, Lk), True where a key is padding.
        Returns a new float array (B, 1, Lq, Lk), with -np.inf wherever either mask
        blocks. Elsewhere it holds 0, or the float mask's own entry.""",
    hints=[
        "First make both masks additive. `mask.dtype == bool` tells you which kind you have, and "
        "`np.where` picks between two numbers.",
        "Additive masks combine by adding. Give `padding` two new axes of length 1, so that its "
        "own axes line up with B and Lk, and broadcasting does the rest.",
    ],
    cases=_mask_cases,
    solution=merge_masks,
    mistakes=[
        Mistake(
            "bool-added",
            "A bool mask is added as it is, so True counts as 1 and favours the key that it "
            "should block. Turn True into -inf first.",
            _converting(lambda mask: mask.astype(float)),
        ),
        Mistake(
            "attn-mask-not-converted",
            "The padding is converted, but a bool `attn_mask` is added as it is. Its True counts "
            "as 1, and favours the key that it should block.",
            lambda attn_mask, padding: merge_masks(attn_mask.astype(float), padding),
        ),
        Mistake(
            "inverted",
            INVERTED,
            _converting(lambda mask: _additive(~mask) if mask.dtype == bool else mask),
        ),
        Mistake(
            "zero-times-infinity",
            ZERO_TIMES_INFINITY,
            _converting(lambda mask: mask * -np.inf if mask.dtype == bool else mask),
        ),
        Mistake(
            "float-read-as-bool",
            "You read a float mask as a bool one, so a small bias blocks its key altogether. "
            "A float mask is additive already.",
            _converting(lambda mask: _additive(mask != 0)),
        ),
        Mistake(
            "finite-block",
            FINITE_BLOCK,
            _converting(partial(_additive, blocked=-1e9)),
        ),
        Mistake(
            "queries-padded",
            "Your padding lines up with the queries. It hides keys, which are the last axis.",
            lambda attn_mask, padding: _additive(attn_mask) + _additive(padding)[:, None, :, None],
        ),
        Mistake(
            "no-head-axis",
            "The numbers are right, but the shape is (B, Lq, Lk). Broadcasting works from the "
            "right, so your batch axis would meet the heads. Give the heads an axis of length 1.",
            lambda attn_mask, padding: merge_masks(attn_mask, padding)[:, 0],
        ),
        Mistake("inverted", INVERTED, _padding_as(lambda padding: _additive(~padding))),
        Mistake(
            "inverted",
            INVERTED,
            lambda mask, padding: merge_masks(~mask if mask.dtype == bool else mask, padding),
        ),
        Mistake(
            "zero-times-infinity",
            ZERO_TIMES_INFINITY,
            _padding_as(lambda padding: padding * -np.inf),
        ),
        Mistake(
            "finite-block",
            FINITE_BLOCK,
            lambda mask, padding: np.maximum(merge_masks(mask, padding), -1e9),
        ),
        Mistake(
            "padding-not-converted",
            "`padding` is added as it is. Its True counts as 1, and favours the key that it "
            "should block.",
            _padding_as(lambda padding: padding),
        ),
        Mistake(
            "float-mask-in-logic",
            "That works for a bool `attn_mask`, but `|` cannot take a float one. Make both masks "
            "additive, and then combine them.",
            lambda attn_mask, padding: _additive(attn_mask | padding[:, None, None, :]),
        ),
        Mistake(
            "bias-lost",
            "The right keys are blocked, but the other entries of a float mask have become 0. "
            "They are biases, and must be kept.",
            lambda attn_mask, padding: _additive(np.isinf(merge_masks(attn_mask, padding))),
        ),
        Mistake(
            "bias-lost",
            "Taking the minimum with 0 wipes out every positive bias of a float mask. Additive "
            "masks combine by adding.",
            lambda attn_mask, padding: np.minimum(merge_masks(attn_mask, padding), 0),
        ),
    ],
)


def split_softmax(scores: ndarray, mask: ndarray) -> ndarray:
    return posenc_lib.complex.CVSoftMax()(scores, mask)


def phase_softmax(scores: ndarray, mask: ndarray) -> ndarray:
    return posenc_lib.complex.PhaseSoftMax()(scores, mask)


def _softmax_cases(rng: Generator) -> list[Case]:
    shapes = [(1, 2), (2, 3), (3, 3), (3, 5), (6, 4)]
    masks = [*(_some_true(rng, *shape) for shape in shapes), posenc_lib.causal_mask(5)]
    return [(2 * _complex_values(rng, *mask.shape), _additive(mask)) for mask in masks]


def _phase_cases(rng: Generator) -> list[Case]:
    scores = 2 * _complex_values(rng, 2, 4)
    scores[:, 1] = 0
    return [*_softmax_cases(rng), (scores, _additive(np.eye(2, 4, dtype=bool)))]


def _split(real: ndarray, imag: ndarray) -> ndarray:
    return posenc_lib.softmax(real) + 1j * posenc_lib.softmax(imag)


def _bare_softmax(logits: ndarray) -> ndarray:
    """Takes complex numbers too, and makes a different pattern of NaN out of +inf."""
    return np.exp(logits) / np.exp(logits).sum(axis=-1, keepdims=True)


def _masking_mistakes(right: Callable[..., ndarray]) -> list[Mistake]:
    return [
        Mistake(
            "mask-ignored",
            "Blocked keys get weight like any other, because `mask` has no effect.",
            lambda z, mask: right(z, np.zeros(z.shape)),
        ),
        Mistake(
            "masked-after-softmax",
            "You zero the blocked weights after the softmax. By then they have taken their share, "
            "so the other weights are too small, and still depend on the blocked keys.",
            lambda z, mask: right(z, np.zeros(z.shape)) * (mask == 0),
        ),
        Mistake(
            "blocked-score-zero",
            "You set the blocked scores to 0. That is an ordinary score: exp(0) is 1, so those "
            "keys still take a share from the others. The softmax needs to see -inf.",
            lambda z, mask: right(z * (mask == 0), np.zeros(z.shape)),
        ),
        Mistake(
            "mask-added-to-weights",
            "You add the mask to the finished weights, which makes them -inf. It belongs inside "
            "the softmax, where -inf becomes a weight of 0.",
            lambda z, mask: right(z, np.zeros(z.shape)) + mask,
        ),
        Mistake(
            "wrong-axis",
            "Your softmax runs down the columns. Each query shares its weight among the keys, "
            "along the last axis.",
            lambda z, mask: right(z.T, mask.T).T,
        ),
    ]


ONE_SOFTMAX = "You take one softmax of the complex numbers. The split softmax takes two real ones."
ZEROED_TOO_LATE = (
    "The mask reaches only the real part. You zero the blocked weights afterwards, but by then "
    "they have taken their share of the imaginary softmax. Each softmax needs the mask."
)

SPLIT_SOFTMAX = Function(
    id="split-softmax",
    title="The split softmax, masked",
    name="split_softmax",
    points=3,
    minutes=7,
    contract="""The split softmax of each row, as if its blocked keys were not there.

        scores: complex array (Lq, Lk).
        mask: float array (Lq, Lk), -inf for a blocked key and 0 for the others.
            No row is blocked throughout.
        Returns a new complex array (Lq, Lk), which is 0 at every blocked key.""",
    hints=[
        "`scores.real` and `scores.imag` are real arrays, and `1j` puts two results together.",
        "Print `(1 + 2j) + -np.inf`. There are two softmaxes here: which of them has been told "
        "that the key is blocked?",
    ],
    remark="Two softmaxes, and each has the mask.",
    cases=_softmax_cases,
    solution=split_softmax,
    mistakes=[
        Mistake(
            "real-part-only",
            "The mask reaches only the real part, so blocked keys keep their imaginary weight. "
            "Adding a real -inf to a complex score leaves its imaginary part as it was. There "
            "are two softmaxes here, and each needs the mask.",
            lambda z, mask: _split(z.real + mask, z.imag),
        ),
        Mistake(
            "real-part-only",
            "The mask reaches only the real part. In a complex array -inf is stored as -inf + 0j, "
            "and that 0 is an ordinary score to the imaginary softmax. Mask each part by itself.",
            lambda z, mask: _split(z.real + mask, z.imag * (mask == 0)),
        ),
        Mistake(
            "real-part-only",
            ZEROED_TOO_LATE,
            lambda z, mask: _split(z.real + mask, z.imag) * (mask == 0),
        ),
        Mistake(
            "real-part-only",
            ZEROED_TOO_LATE,
            lambda z, mask: _split(z.real + mask, z.imag * (mask == 0)) * (mask == 0),
        ),
        Mistake(
            "imaginary-part-only",
            "The mask reaches only the imaginary part, so blocked keys keep their real weight.",
            lambda z, mask: _split(z.real, z.imag + mask),
        ),
        Mistake(
            "imaginary-infinity",
            "Masking both parts is the right idea, but `1j * -inf` has the real part 0 times "
            "infinity, which is NaN. Take the scores apart first, and mask the two real arrays.",
            lambda z, mask: _split((z + mask + 1j * mask).real, z.imag + mask),
        ),
        Mistake(
            "complex-exponential",
            ONE_SOFTMAX,
            lambda z, mask: _bare_softmax(z + mask),
        ),
        Mistake("complex-exponential", ONE_SOFTMAX, lambda z, mask: posenc_lib.softmax(z + mask)),
        Mistake(
            "missing-i",
            "Your two softmaxes are added as real numbers. The second is the imaginary part.",
            lambda z, mask: posenc_lib.softmax(z.real + mask) + posenc_lib.softmax(z.imag + mask),
        ),
        *_masking_mistakes(split_softmax),
    ],
    allowed=[posenc_lib.softmax],
)


def _direction(z: ndarray) -> ndarray:
    return z / np.maximum(np.abs(z), 1e-12)


def _modulus_last(softmax: Callable[..., ndarray], z: ndarray, mask: ndarray) -> ndarray:
    return softmax(np.abs(z + mask)) * _direction(z + mask)


BEFORE_MODULUS = (
    "You add the mask before taking the modulus, and the modulus throws away its sign: "
    "|z - inf| is +inf, so a blocked key has the highest score of all. {} "
    "Mask the real numbers that go into the softmax."
)
FINITE_BEFORE_MODULUS = BEFORE_MODULUS.format(
    "A large finite mask hides the NaN, and the blocked keys take all the weight."
)
HIDDEN_BEFORE_MODULUS = BEFORE_MODULUS.format(
    "Writing zeros over the result afterwards cannot bring the other weights back."
)

PHASE_SOFTMAX = Function(
    id="phase-softmax",
    title="The phase softmax, masked",
    name="phase_softmax",
    points=3,
    minutes=8,
    contract="""The phase softmax of each row, as if its blocked keys were not there.

        scores: complex array (Lq, Lk). A score of exactly 0 goes into the softmax
            like any other, but has no direction, so its own weight comes out as 0.
        mask: float array (Lq, Lk), -inf for a blocked key and 0 for the others.
            No row is blocked throughout.
        Returns a new complex array (Lq, Lk), which is 0 at every blocked key.""",
    hints=[
        "A weight is a size times a direction. `np.abs` gives the modulus, and a score divided by "
        "its modulus is its direction.",
        "Print `abs((1 + 2j) + -np.inf)`. Is that a number that a softmax will ignore?",
        "Only the sizes need the mask. For the directions, use the scores as they came, and "
        "never divide by less than a tiny number such as 1e-12.",
    ],
    remark="The modulus first, and then the mask.",
    cases=_phase_cases,
    solution=phase_softmax,
    mistakes=[
        Mistake(
            "mask-before-modulus",
            BEFORE_MODULUS.format("The softmax then meets inf - inf, which is your NaN."),
            partial(_modulus_last, posenc_lib.softmax),
        ),
        Mistake(
            "mask-before-modulus",
            BEFORE_MODULUS.format("It gets inf / inf, which is your NaN, and the rest get 0."),
            partial(_modulus_last, _bare_softmax),
        ),
        Mistake(
            "mask-before-modulus",
            FINITE_BEFORE_MODULUS,
            lambda z, mask: phase_softmax(z + np.maximum(mask, -1e9), np.zeros(z.shape)),
        ),
        Mistake(
            "mask-before-modulus",
            FINITE_BEFORE_MODULUS,
            lambda z, mask: phase_softmax(np.where(mask < 0, -1e9, z), np.zeros(z.shape)),
        ),
        Mistake(
            "mask-before-modulus",
            FINITE_BEFORE_MODULUS,
            lambda z, mask: posenc_lib.softmax(np.abs(z + np.maximum(mask, -1e9))) * _direction(z),
        ),
        Mistake(
            "mask-before-modulus",
            FINITE_BEFORE_MODULUS,
            lambda z, mask: posenc_lib.softmax(np.where(mask < 0, 1e9, np.abs(z))) * _direction(z),
        ),
        Mistake(
            "mask-before-modulus",
            HIDDEN_BEFORE_MODULUS,
            lambda z, mask: np.nan_to_num(_modulus_last(posenc_lib.softmax, z, mask)),
        ),
        Mistake(
            "mask-before-modulus",
            HIDDEN_BEFORE_MODULUS,
            lambda z, mask: np.where(mask < 0, 0, _modulus_last(posenc_lib.softmax, z, mask)),
        ),
        Mistake(
            "mask-in-direction",
            "The sizes are right, but a blocked key's direction is inf / inf, and 0 times NaN is "
            "NaN. Take the directions from the unmasked scores.",
            lambda z, mask: posenc_lib.softmax(np.abs(z) + mask) * _direction(z + mask),
        ),
        Mistake(
            "phase-dropped",
            "These are the magnitude softmax's weights. Each still needs its score's direction.",
            lambda z, mask: posenc_lib.softmax(np.abs(z) + mask),
        ),
        Mistake(
            "direction-not-unit",
            "You multiply by the whole score, which changes the sizes. A direction has modulus 1.",
            lambda z, mask: posenc_lib.softmax(np.abs(z) + mask) * z,
        ),
        Mistake(
            "angle-for-direction",
            "You multiply by the angle φ itself. The direction is the complex number of modulus 1 "
            "at that angle.",
            lambda z, mask: posenc_lib.softmax(np.abs(z) + mask) * np.angle(z),
        ),
        Mistake(
            "zero-blocked",
            "The masking is right. But you also block a score of exactly 0, which should take its "
            "share of the softmax like any other.",
            lambda z, mask: phase_softmax(z, np.where(z == 0, -np.inf, mask)),
        ),
        Mistake(
            "zero-over-zero",
            "The masking is right. But a score of exactly 0 gives the direction 0 / 0, which is "
            "NaN, and its weight should be 0.",
            lambda z, mask: posenc_lib.softmax(np.abs(z) + mask) * z / np.abs(z),
        ),
        Mistake(
            "zero-given-a-phase",
            "The masking is right. But `np.angle(0)` is 0, which gives a score of exactly 0 the "
            "direction 1. Its weight should be 0.",
            lambda z, mask: posenc_lib.softmax(np.abs(z) + mask) * np.exp(1j * np.angle(z)),
        ),
        *_masking_mistakes(phase_softmax),
    ],
    allowed=[posenc_lib.softmax],
)


def blind_queries(padding: ndarray) -> ndarray:
    return np.logical_and.accumulate(padding, axis=1)


def _padding_cases(rng: Generator) -> list[Case]:
    left = np.arange(5) < rng.integers(1, 4, (2, 1))
    return [
        (np.array([[True, False, True]]),),
        (np.array([[True, True, False, True]]),),
        (np.concatenate([left, left[:1, ::-1]]),),
        (np.concatenate([_some_true(rng, 3, 7), np.ones((1, 7), bool)]),),
        (_some_true(rng, 8, 6),),
    ]


BLIND_QUERIES = Function(
    id="fully-masked-rows",
    title="Who has nothing to look at?",
    name="blind_queries",
    points=2,
    minutes=6,
    contract="""Find the queries that have every key blocked, in causal self-attention.

        padding: bool array (B, L), True where a token is padding. It can be anywhere.
        Returns a bool array (B, L), True where that query can see no key at all.""",
    hints=[
        "Under the causal mask, query m sees keys 0 to m. When are all of those hidden?",
        "Build a bool array (B, L, L) that is True where either mask blocks, and ask of each row "
        "whether it is True throughout.",
    ],
    remark="Only padding at the very start of a sequence leaves a query with nothing.",
    cases=_padding_cases,
    solution=blind_queries,
    mistakes=[
        Mistake(
            "every-padded-query",
            "You mark every padded token. Padding hides keys, not queries: a padded query still "
            "sees any real token that comes before it.",
            lambda padding: padding,
        ),
        Mistake(
            "any-key-padded",
            "You mark a query once any of its keys is padding. One visible key is enough for it.",
            lambda padding: np.logical_or.accumulate(padding, axis=1),
        ),
        Mistake(
            "own-key-blocked",
            "Your queries cannot see themselves. The causal mask blocks only later keys.",
            lambda padding: (padding[:, None] | ~np.tri(padding.shape[1], k=-1, dtype=bool)).all(2),
        ),
        Mistake(
            "looks-forward",
            "Your queries see the later keys. Under a causal mask they see the earlier ones.",
            lambda padding: blind_queries(padding[:, ::-1])[:, ::-1],
        ),
        Mistake(
            "not-causal",
            "You mark only sequences that are all padding. The causal mask blocks keys too.",
            lambda padding: padding & padding.all(axis=1, keepdims=True),
        ),
        Mistake(
            "inverted",
            "You mark the queries that can see something. True is for those that cannot.",
            lambda padding: ~blind_queries(padding),
        ),
        Mistake(
            "any-for-all",
            "You mark a query if any of its keys is blocked, and the causal mask alone does that "
            "to all but the last. Ask whether all of them are.",
            lambda padding: (padding[:, None] | posenc_lib.causal_mask(padding.shape[1])).any(2),
        ),
        Mistake(
            "causal-mask-inverted",
            "You block the past and leave the future. `posenc_lib.causal_mask` is already True "
            "where a key is blocked.",
            lambda padding: (padding[:, None] | ~posenc_lib.causal_mask(padding.shape[1])).all(2),
        ),
        Mistake(
            "first-token-only",
            "You mark only the first token. What can the second see, if both are padding?",
            lambda padding: padding & (np.arange(padding.shape[1]) == 0),
        ),
        Mistake(
            "head-axis-kept",
            "The answers are right, but the axis for the heads is still there. Return (B, L).",
            lambda padding: blind_queries(padding)[:, None],
        ),
    ],
    allowed=[posenc_lib.causal_mask, posenc_lib.combine_masks, posenc_lib.additive_mask],
)


def holographic_weights(q: ndarray, k: ndarray, alpha: float, temperature: float) -> ndarray:
    return posenc_lib.complex.HolographicAttention(temperature, alpha_init=alpha).weights(q, k)


def _row_lengths(q: ndarray, k: ndarray) -> ndarray:
    return np.outer(np.linalg.norm(q, axis=1), np.linalg.norm(k, axis=1))


def _holographic(
    *,
    agreement: Callable[[ndarray], ndarray] = np.real,
    lengths: Callable[[ndarray, ndarray], ndarray | float] = _row_lengths,
    angle: Callable[[ndarray], ndarray] = np.angle,
    mismatch: Callable[[ndarray], ndarray] = np.abs,
    softmax: Callable[[ndarray], ndarray] = posenc_lib.softmax,
) -> Callable[..., ndarray]:
    """Holographic weights with one ingredient replaced."""

    def wrong(q: ndarray, k: ndarray, alpha: float, temperature: float) -> ndarray:
        s = q @ k.conj().T
        logits = agreement(s) / lengths(q, k) * np.exp(-alpha * mismatch(angle(s))) / temperature
        return softmax(logits) * np.exp(1j * angle(s))

    return wrong


HOLOGRAPHIC = Function(
    id="holographic-weights",
    title="Holographic weights",
    name="holographic_weights",
    points=3,
    minutes=10,
    contract="""The complex weights of holographic attention, with no mask.

        q: complex array (Lq, d).  k: complex array (Lk, d).  No row is all zeros.
        alpha, temperature: positive numbers, the α and T of the formula.
        Returns a complex array (Lq, Lk).""",
    hints=[
        "Make three arrays of shape (Lq, Lk): the unscaled scores, their angles, and the length "
        "of each query times the length of each key.",
        "`np.angle` gives φ, and `np.linalg.norm(q, axis=1)` the length of each complex row. "
        "The logits are real. The phase comes back in after the softmax.",
    ],
    cases=lambda rng: [
        (
            _complex_values(rng, n_queries, d),
            _complex_values(rng, n_keys, d),
            round(rng.uniform(low, low + 0.3), 2),
            round(rng.uniform(0.2, 0.6), 2),
        )
        for n_queries, n_keys, d, low in [(1, 2, 2, 0.3), (2, 4, 3, 1.3), (5, 6, 4, 0.4)]
    ],
    solution=holographic_weights,
    mistakes=[
        Mistake(
            "phase-dropped",
            "The sizes are right, but the weights are real. Each is also turned by its own φ.",
            lambda *arguments: np.abs(holographic_weights(*arguments)),
        ),
        Mistake(
            "signed-phase",
            "You use φ where the formula has |φ|, so a mismatch in one direction is amplified. "
            "Both directions should be damped alike.",
            _holographic(mismatch=lambda phase: phase),
        ),
        Mistake(
            "modulus-for-real-part",
            "Your logits start from |s|. They start from Re s, which is negative for a key that "
            "opposes the query.",
            _holographic(agreement=np.abs),
        ),
        Mistake(
            "lengths-ignored",
            "The scores are not divided by the lengths of the query and the key.",
            _holographic(lengths=lambda q, k: 1.0),
        ),
        Mistake(
            "length-of-whole-array",
            "You divide by the norms of the whole arrays. Each row has a length of its own, so "
            "give `np.linalg.norm` an axis.",
            _holographic(lengths=lambda q, k: float(np.linalg.norm(q) * np.linalg.norm(k))),
        ),
        Mistake(
            "half-plane-angle",
            "arctan(Im / Re) cannot tell s from -s. You need the angle all round the circle.",
            _holographic(angle=lambda s: np.arctan(s.imag / s.real)),
        ),
        Mistake(
            "scaled-twice",
            "You divide the scores by √d as well. Here s is unscaled, and T does that job.",
            lambda q, k, alpha, t: holographic_weights(q, k, alpha, t * q.shape[1] ** 0.5),
        ),
        Mistake(
            "no-conjugate", NO_CONJUGATE, lambda q, k, *r: holographic_weights(q, k.conj(), *r)
        ),
        Mistake("queries-conjugated", WRONG_CONJUGATE, lambda *a: holographic_weights(*a).conj()),
        Mistake(
            "temperature-ignored",
            "The logits are not divided by `temperature`.",
            lambda q, k, alpha, temperature: holographic_weights(q, k, alpha, 1),
        ),
        Mistake(
            "alpha-ignored",
            "Your result is right only for α = 1. Use the `alpha` that is passed in.",
            lambda q, k, alpha, temperature: holographic_weights(q, k, 1, temperature),
        ),
        Mistake(
            "lengths-squared",
            "You divide by the squared lengths. The sum of the squared moduli still needs its "
            "square root.",
            _holographic(lengths=lambda q, k: _row_lengths(q, k) ** 2),
        ),
        Mistake(
            "modulus-for-lengths",
            "You divide by |s|. With more than one channel, that is not the length of the query "
            "times the length of the key.",
            _holographic(lengths=lambda q, k: np.abs(q @ k.conj().T)),
        ),
        Mistake(
            "damping-sign",
            "Your damping grows with |φ|. Its exponent is negative.",
            _holographic(mismatch=lambda phase: -np.abs(phase)),
        ),
        Mistake(
            "temperature-multiplied",
            "You multiply the logits by `temperature`. Divide them by it.",
            lambda q, k, alpha, temperature: holographic_weights(q, k, alpha, 1 / temperature),
        ),
        Mistake(
            "real-exponential",
            "Without the `1j`, exp(φ) changes the size of a weight and does not turn it.",
            lambda *a: np.abs(w := holographic_weights(*a)) * np.exp(np.angle(w)),
        ),
        Mistake(
            "no-softmax",
            "You turn the logits themselves. They go through the softmax first.",
            _holographic(softmax=lambda logits: logits),
        ),
    ],
    allowed=[posenc_lib.softmax],
    atol=1e-4,  # with or without a small ε beside the lengths
)

PRE_NORM = Choice(
    id="pre-norm-residual",
    title="One residual too many",
    name="silent_layer",
    points=1,
    minutes=4,
    contract="""You write a pre-norm block as `n = norm(x)` and then `x + attn(n, n, n)`, but
        leave `attn` at its default, `residual_norm=True`. Suppose that attention has nothing to
        add, so that $f$ is 0. The norms are untrained, so they only whiten. What does your
        block return?""",
    hints=[
        "Write out what `attn(n, n, n)` returns by default. Which input is its residual?",
        "Put f = 0 into that. Normalising a token that is already normalised changes next to "
        "nothing. Then remember your own `x +`.",
    ],
    options=[
        Option(
            "`x`",
            "That is what a pre-norm block should return, and does with `residual_norm=False`. "
            "By default, `attn` returns more than f.",
            "inner-residual-forgotten",
        ),
        Option(
            "`norm(x)`",
            "That is what `attn` itself returns. Your block then adds something to it.",
            "outer-residual-forgotten",
        ),
        Option(
            "`x + norm(x)`",
            "Yes. `attn` returns norm(n + 0), which is n again, so even a silent layer changes x. "
            "This is why `ViTLayer` sets `residual_norm=False`.",
        ),
        Option(
            "`2 * x`",
            "There are two residuals, but `attn` never sees x. It adds back what it was given.",
            "residual-of-raw-input",
        ),
    ],
)

_SHAPES = {"src": (10, 3, 32), "output": (6, 3, 32), "memory_mask": (6, 10), "src_padding": (3, 10)}


def _name_wrong_shapes(shapes: dict[str, tuple[int, ...]]) -> Verdict | None:
    wrong = [f"`{key}`" for key in _SHAPES if not np.array_equal(shapes[key], _SHAPES[key])]
    if not wrong:
        return None
    return failed(f"Look again at {' and '.join(wrong)}. Say what each axis counts, then its size.")


SEQUENCE_FIRST = Value(
    id="sequence-first",
    title="Which axis is which?",
    name="shapes",
    points=2,
    minutes=4,
    contract="""A Transformer with d_model=32 and the default layout gets a batch of 3 pairs.
        Each source has 10 tokens and each target has 6. Give each shape as a tuple.
        memory_mask is the attention mask with which the decoder reads the memory.
        src_padding is the padding mask of the source.""",
    stub='{"src": ..., "output": ..., "memory_mask": ..., "src_padding": ...}',
    hints=[
        "The layout applies to the arrays of tokens, going in and coming out. It never applies "
        "to a mask.",
        "There is one output for each target token. An attention mask is (queries, keys), and "
        "when the decoder reads the memory, the queries are the target's.",
    ],
    solution=_SHAPES,
    verify=_name_wrong_shapes,
    mistakes=[
        *(
            Mistake(
                "memory-mask-square",
                "That mask is for a sequence that attends to itself. Here one sequence supplies "
                "the queries, and the other the keys.",
                _SHAPES | {"memory_mask": (length, length)},
            )
            for length in (6, 10)
        ),
        Mistake(
            "batch-first",
            "Those are the shapes for `batch_first=True`. By default the length comes first.",
            _SHAPES | {"src": (3, 10, 32), "output": (3, 6, 32)},
        ),
        Mistake(
            "padding-sequence-first",
            "A padding mask does not follow the layout. It has the batch first in both.",
            _SHAPES | {"src_padding": (10, 3)},
        ),
        Mistake(
            "memory-mask-transposed",
            "A mask's rows are queries. The target asks, and the source supplies the keys.",
            _SHAPES | {"memory_mask": (10, 6)},
        ),
        Mistake(
            "output-as-long-as-source",
            "The decoder gives one output for each target token, however long the source is.",
            _SHAPES | {"output": (10, 3, 32)},
        ),
        Mistake(
            "output-batch-first",
            "The output comes back in the same layout as the inputs went in.",
            _SHAPES | {"output": (3, 6, 32)},
        ),
    ],
)

EXERCISES = [
    SCORES,
    SPLIT_OUTPUT,
    MERGE_MASKS,
    SPLIT_SOFTMAX,
    PHASE_SOFTMAX,
    BLIND_QUERIES,
    HOLOGRAPHIC,
    PRE_NORM,
    SEQUENCE_FIRST,
]

"""22.4: the sinusoidal encoding."""

from collections.abc import Callable
from functools import partial

import numpy as np
from numpy import ndarray
from numpy.random import Generator

import posenc_lib
from autograder.checks.kinds import Function, Mistake
from autograder.checks.outcome import Case

from .inputs import ANGLE_TOLERANCE, far_positions, other_base
from .rope import BASE_BY_NAME

HALVED = (
    "Your exponent is -i/d. There are only d/2 pairs, so it has to be -2i/d for the frequencies "
    "to fall all the way towards 1/base."
)
DOUBLED = (
    "Your exponent is -4i/d. If your index already steps 0, 2, 4, …, it is 2i and needs no "
    "further factor of 2."
)
FLIPPED = (
    "Your later pairs turn faster than the first, and they should turn more slowly. Use a "
    "negative exponent, or divide by the power, but not both."
)
PAIRS_FROM_ONE = "You number the pairs from 1. The first is pair 0, and its frequency is exactly 1."
ONE_FREQUENCY = (
    "All your pairs have frequency 1. Each has its own; if you wrote one, check that its exponent "
    "is divided with `/` and not `//`."
)
BASE_IGNORED = "Your result is right only for base 10000. Use the `base` that is passed in."
CARET = "In Python a power is `**`. The sign `^` is an operation on the bits of integers."

# The learner's own functions take the base by position, so it is natural to call ours that way.
BASE_NOT_NAMED = {
    call.func.__name__: Mistake("base-not-named", BASE_BY_NAME, lambda *_, call=call: call(100.0))
    for call in (partial(posenc_lib.frequencies, 2), partial(posenc_lib.sinusoidal, 0, 2))
}


def _frequency_mistakes(rebased: Callable[[Callable[[float], float]], object]) -> list[Mistake]:
    """Each of these slips in base ** (-2i / d) is the right formula with some other base."""
    return [
        Mistake("halved-exponent", HALVED, rebased(lambda base: base**0.5)),
        Mistake("doubled-exponent", DOUBLED, rebased(lambda base: base**2)),
        Mistake("exponent-sign", FLIPPED, rebased(lambda base: 1 / base)),
        Mistake("one-frequency", ONE_FREQUENCY, rebased(lambda base: 1.0)),
        Mistake("base-ignored", BASE_IGNORED, rebased(lambda base: 10000.0)),
    ]


def frequencies(d_model: int, base: float) -> ndarray:
    return posenc_lib.frequencies(d_model, base=base)


FREQUENCIES = Function(
    id="frequencies",
    title="The speeds of the clocks",
    name="frequencies",
    points=1,
    minutes=4,
    contract="""The frequency of each pair of channels, in radians per position, fastest first.

        d_model: an even integer.  base: a number.
        Returns an array (d_model / 2,).""",
    hints=[
        "`np.arange` gives you every i at once. How many pairs are there?",
        "`base ** array` raises the base to each entry. Test yours with d_model = 4 and base "
        "100, which should give 1 and 0.1.",
    ],
    cases=lambda rng: [
        (4, 10000.0),
        (6, other_base(rng)),
        (2 * int(rng.integers(4, 8)), 100.0),
        (2 * int(rng.integers(8, 65)), other_base(rng)),
    ],
    solution=frequencies,
    mistakes=[
        *_frequency_mistakes(lambda slip: lambda d, base: frequencies(d, slip(base))),
        Mistake(
            "pairs-from-one",
            PAIRS_FROM_ONE,
            lambda d, base: frequencies(d, base) * base ** (-2 / d),
        ),
        Mistake(
            "one-per-channel",
            "You return a frequency for each channel. Two channels share one, so i stops at "
            "d/2 - 1.",
            lambda d, base: base ** (-2 * np.arange(d) / d),
        ),
        Mistake(
            "ends-on-base",
            "Your last frequency is exactly 1/base, as `linspace` or `geomspace` would make it. "
            "The formula stops one step short of that.",
            lambda d, base: np.geomspace(1, 1 / base, d // 2),
        ),
        Mistake(
            "last-pair-missing",
            "You are one frequency short. `np.arange(n)` already stops at n - 1.",
            lambda d, base: frequencies(d, base)[:-1],
        ),
        Mistake(
            "power-precedence",
            "Only the -2 is in your exponent, as `**` binds more tightly than `*` and `/`. Put "
            "brackets round the whole exponent.",
            lambda d, base: base**-2 * np.arange(d // 2) / d,
        ),
        Mistake(
            "floor-division",
            "Your exponent is rounded down to a whole number. Divide by d with `/`, not `//`.",
            lambda d, base: base ** (-2 * np.arange(d // 2) // d),
        ),
        Mistake("caret", CARET, lambda d, base: base ^ (-2 * np.arange(d // 2) / d)),
        Mistake("caret", CARET, lambda d, base: [base ^ (-2 * i / d) for i in range(d // 2)]),
    ],
    atol=1e-7,
    rtol=1e-4,
)


def sinusoidal(positions: ndarray, d_model: int, base: float) -> ndarray:
    return posenc_lib.sinusoidal(positions, d_model, base=base)


def _sinusoidal_cases(rng: Generator) -> list[Case]:
    return [
        (np.array([rng.integers(5, 10), 2]), 4, 100.0),
        (rng.permutation(np.arange(3, 30))[:2], 5, 100.0),  # at 3, a lone pair would broadcast
        (np.arange(3), 8, 10000.0),
        (rng.permutation(np.arange(3, 30))[:4], 6, other_base(rng)),
        (far_positions(rng, 5), 7, 10000.0),
        (far_positions(rng, 6) | 1, 10, 10000.0),  # 16-bit floats hold no odd number past 2048
        (far_positions(rng, 7), 16, other_base(rng)),
    ]


def _with_exponents(exponents: Callable[[ndarray, int], ndarray]) -> Callable[..., ndarray]:
    """The encoding in which column k has the frequency base ** -exponents(k, d)."""

    def wrong(positions: ndarray, d: int, base: float) -> ndarray:
        k = np.arange(d)
        angles = np.outer(positions, base ** -exponents(k, d))
        return np.where(k % 2, np.cos(angles), np.sin(angles))

    return wrong


def _angles(positions: ndarray, d: int, base: float) -> ndarray:
    return np.outer(positions, frequencies(d, base).repeat(2)[:d])


def _cosine_first(positions: ndarray, d: int, base: float) -> ndarray:
    angles = _angles(positions, d, base)
    return np.where(np.arange(d) % 2, np.sin(angles), np.cos(angles))


def _whole_pairs(positions: ndarray, d: int, base: float) -> ndarray:
    angles = np.outer(positions, frequencies(d, base))
    return np.stack([np.sin(angles), np.cos(angles)], axis=-1).reshape(len(positions), -1)


def _odd_width_ends_on(last: Callable[[ndarray], ndarray]) -> Callable[..., ndarray]:
    def wrong(positions: ndarray, d: int, base: float) -> ndarray:
        encoding = sinusoidal(positions, d, base)
        if d % 2:
            encoding[:, -1] = last(_angles(positions, d, base)[:, -1])
        return encoding

    return wrong


def _always_one_cosine_fewer(positions: ndarray, d: int, base: float) -> ndarray:
    encoding = sinusoidal(positions, d, base)
    encoding[:, 1::2] = np.cos(np.outer(positions, frequencies(d, base)[:-1]))
    return encoding


ODD_RULE = "With an odd width, the last pair has its sine and no cosine."
ODD_EXPONENT = "The d in the exponent is `d_model` itself, even when that is odd."

SINUSOIDAL = Function(
    id="sinusoidal",
    title="The sinusoidal encoding",
    name="sinusoidal",
    points=4,
    minutes=12,
    contract="""Columns 2i and 2i + 1 hold the sine and cosine of p * base ** (-2i / d_model).

        positions: integer array (L,), in any order. Row j encodes p = positions[j].
        d_model: an integer. If it is odd, the last column is a sine with no cosine.
        base: a number.
        Returns an array (L, d_model).""",
    hints=[
        "Start with the angles, one for each position and each pair. `np.outer` makes such a "
        "table. Get even widths working first.",
        "Make an array of zeros, (L, d_model). `out[:, 0::2]` is its even columns, and "
        "`out[:, 1::2]` its odd ones.",
        "At d_model = 7 there are four sines, for 2i = 0, 2, 4, 6, and three cosines. Give the "
        "cosines only the first `d_model // 2` columns of the angles.",
    ],
    remark="That is the encoding of the original transformer, at any width and any position.",
    cases=_sinusoidal_cases,
    solution=sinusoidal,
    mistakes=[
        Mistake(
            "exponent-per-column",
            "You give column k the exponent -2k/d. The i in -2i/d counts pairs, not columns: "
            "columns 2i and 2i + 1 share one frequency.",
            _with_exponents(lambda k, d: 2 * k / d),
        ),
        Mistake(
            "cosine-has-own-frequency",
            "Your sines are right, but column 2i + 1 has the exponent -(2i + 1)/d. A cosine "
            "takes the same angle as the sine before it, or the two are not one clock.",
            _with_exponents(lambda k, d: k / d),
        ),
        Mistake(
            "half-layout",
            "You put all the sines first and then all the cosines. Some models do, but here "
            "they alternate: sine, cosine, sine, cosine.",
            lambda p, d, base: posenc_lib.sinusoidal(p, d, base=base, layout="half"),
        ),
        Mistake(
            "sine-cosine-swapped",
            "Sine and cosine have changed places. Sines go in the even columns, counting from 0, "
            "so position 0 reads 0, 1, 0, 1, …",
            _cosine_first,
        ),
        *_frequency_mistakes(lambda slip: lambda p, d, base: sinusoidal(p, d, slip(base))),
        Mistake(
            "pairs-from-one", PAIRS_FROM_ONE, _with_exponents(lambda k, d: (k // 2 + 1) * 2 / d)
        ),
        Mistake(
            "positions-from-one",
            "Every row is one position too far on. Use the positions as they are given: position "
            "0 has angle 0.",
            lambda p, d, base: sinusoidal(p + 1, d, base),
        ),
        Mistake(
            "positions-ignored",
            "You use the row number as the position. The rows can be at any positions, so read "
            "them from `positions`.",
            lambda p, d, base: sinusoidal(np.arange(len(p)), d, base),
        ),
        Mistake(
            "negated-angles",
            "Your sines have the wrong sign. The minus belongs in the exponent, not on the angle.",
            lambda p, d, base: sinusoidal(-p, d, base),
        ),
        Mistake(
            "first-pair-only",
            "Only the first two columns are filled. Does your `return` stand inside the loop?",
            lambda p, d, base: sinusoidal(p, d, base) * (np.arange(d) < 2),
        ),
        Mistake(
            "sines-only",
            "Every column is a sine. The odd columns should be cosines.",
            lambda p, d, base: np.sin(_angles(p, d, base)),
        ),
        Mistake("angles-only", "These are the angles. Now take their sines and cosines.", _angles),
        Mistake(
            "transposed",
            "You have a column for each position. Positions are rows, and channels are columns.",
            lambda p, d, base: sinusoidal(p, d, base).T,
        ),
        Mistake(
            "integer-array",
            "Your values are cut to whole numbers. `positions` holds integers, so an array that "
            "copies its dtype does too. Make an array of floats.",
            lambda p, d, base: sinusoidal(p, d, base).astype(int),
        ),
        Mistake(
            "float16-positions",
            "Your positions pass through float16, which cannot tell 2048 from 2049. Keep "
            "positions and angles in float64.",
            lambda p, d, base: sinusoidal(p.astype(np.float16), d, base),
        ),
        Mistake(
            "bfloat16-positions",
            "Your positions pass through bfloat16, which cannot tell 256 from 257. Keep "
            "positions and angles in float64.",
            lambda p, d, base: sinusoidal(posenc_lib.round_to_bfloat16(p), d, base),
        ),
        Mistake(
            "odd-width-raises",
            f"Even widths are right, but an odd one such as 7 raises an error. {ODD_RULE}",
            lambda p, d, base: _whole_pairs(p, d, base).reshape(len(p), d),
        ),
        Mistake(
            "odd-width-too-wide",
            f"Even widths are right, but an odd one gets a column too many. {ODD_RULE}",
            _whole_pairs,
        ),
        Mistake(
            "odd-width-too-narrow",
            f"Even widths are right, but an odd one loses its last column. {ODD_RULE}",
            lambda p, d, base: sinusoidal(p, d, base)[:, : d - d % 2],
        ),
        Mistake(
            "odd-width-ends-on-zero",
            f"Even widths are right, but an odd one leaves its last column at 0. {ODD_RULE}",
            _odd_width_ends_on(np.zeros_like),
        ),
        Mistake(
            "odd-width-ends-on-cosine",
            f"Even widths are right, but an odd one ends on a cosine. {ODD_RULE}",
            _odd_width_ends_on(np.cos),
        ),
        Mistake(
            "odd-width-rounded-up",
            f"For an odd width you use the frequencies of the next even one. {ODD_EXPONENT}",
            _with_exponents(lambda k, d: (k - k % 2) / (d + d % 2)),
        ),
        Mistake(
            "odd-width-rounded-down",
            f"For an odd width you use the frequencies of the even one below. {ODD_EXPONENT}",
            _with_exponents(lambda k, d: (k - k % 2) / (d - d % 2)),
        ),
        Mistake(
            "last-cosine-always-dropped",
            "Odd widths are right, but even ones are not. You always leave out the last cosine, "
            "and an even width needs it. At any width there are `d_model // 2` cosines.",
            _always_one_cosine_fewer,
        ),
        BASE_NOT_NAMED["frequencies"],
    ],
    allowed=[posenc_lib.frequencies],
    atol=ANGLE_TOLERANCE,
)


def _chords(d: int, base: float) -> ndarray:
    return 2 * np.sin(frequencies(d, base) / 2)


def step_distance(d_model: int, base: float) -> float:
    return float(np.linalg.norm(_chords(d_model, base)))


STEP_DISTANCE = Function(
    id="step-distance",
    title="The length of a step",
    name="step_distance",
    points=2,
    minutes=7,
    contract="""The Euclidean distance from PE(p) to PE(p + 1), which is the same for every p.

        d_model: an even integer.  base: a number.
        Returns a number.""",
    hints=[
        "Draw one clock hand before and after it turns by ω. The two hands and the line between "
        "their tips make a triangle with two sides of length 1. Cut it in half.",
        "Each half is a right-angled triangle with hypotenuse 1 and the angle ω/2 at the centre. "
        "That gives you half of the line.",
        "Different clocks use different channels, so their moves are at right angles, and "
        "combine by Pythagoras.",
    ],
    remark="No position appears in your formula, so every step has this length.",
    cases=lambda rng: [
        (2, 10000.0),
        (4, 400.0),
        (2 * int(rng.integers(3, 12)), other_base(rng)),
        (2 * int(rng.integers(12, 200)), other_base(rng)),
    ],
    solution=step_distance,
    mistakes=[
        Mistake(
            "squared",
            "That is the square of the distance. Take the root at the end.",
            lambda d, base: step_distance(d, base) ** 2,
        ),
        Mistake(
            "chords-added",
            "Each clock's move is right, but you add their lengths. They are at right angles to "
            "each other, so it is their squares that add.",
            lambda d, base: _chords(d, base).sum(),
        ),
        Mistake(
            "not-combined",
            "That is each clock's own move. Combine them into one distance.",
            _chords,
        ),
        Mistake(
            "arc-length",
            "ω is the way round the rim of the clock. The distance is the straight line, which "
            "is a little shorter.",
            lambda d, base: np.linalg.norm(frequencies(d, base)),
        ),
        Mistake(
            "half-chord",
            "That is half of the distance. The right-angled triangle holds only half the line.",
            lambda d, base: step_distance(d, base) / 2,
        ),
        Mistake(
            "angle-not-halved",
            "You use sin(ω). When you cut the triangle in half, the angle is halved too.",
            lambda d, base: np.linalg.norm(2 * np.sin(frequencies(d, base))),
        ),
        Mistake(
            "factor-two-lost",
            "You are short by a factor of √2. The squared move of one clock is 2 - 2 cos(ω).",
            lambda d, base: step_distance(d, base) / np.sqrt(2),
        ),
        *_frequency_mistakes(lambda slip: lambda d, base: step_distance(d, slip(base))),
        Mistake(
            "sideways-only",
            "sin(ω) is how far the tip moves sideways from twelve o'clock. It also drops a "
            "little, and the distance counts both.",
            lambda d, base: np.linalg.norm(np.sin(frequencies(d, base))),
        ),
        Mistake(
            "chords-not-squared",
            "You take the root of the sum of the clocks' moves. Square each move before you add.",
            lambda d, base: np.sqrt(_chords(d, base).sum()),
        ),
        Mistake(
            "cosine-for-sine",
            "You use cos(ω/2), so a clock that hardly turns would move by 2. Half of the line is "
            "the side opposite the angle.",
            lambda d, base: np.linalg.norm(2 * np.cos(frequencies(d, base) / 2)),
        ),
        Mistake(
            "arc-length",
            "You add up the ways round the rims. Each tip's move is a straight line, which is a "
            "little shorter, and it is the squares of the moves that add.",
            lambda d, base: frequencies(d, base).sum(),
        ),
        Mistake(
            "first-pair-only",
            "That is the move of the fastest clock alone. The others move too.",
            lambda d, base: _chords(d, base)[0],
        ),
        BASE_NOT_NAMED["frequencies"],
    ],
    allowed=[posenc_lib.frequencies],
    atol=1e-4,
)


def shift_matrix(k: int, d_model: int, base: float) -> ndarray:
    return posenc_lib.shift_matrix(k, d_model, base=base)


def _overlapping_blocks(k: int, d: int, base: float) -> ndarray:
    right, wrong = shift_matrix(k, d, base), np.zeros((d, d))
    for i in range(d // 2):
        wrong[i : i + 2, i : i + 2] = right[2 * i : 2 * i + 2, 2 * i : 2 * i + 2]
    return wrong


def _with_block(block: Callable[[float, float], list[list[float]]]) -> Callable[..., ndarray]:
    """The matrix whose blocks are `block(cosine, sine)`."""

    def wrong(k: int, d: int, base: float) -> ndarray:
        matrix = np.zeros((d, d))
        for i, angle in enumerate(k * frequencies(d, base)):
            matrix[2 * i : 2 * i + 2, 2 * i : 2 * i + 2] = block(np.cos(angle), np.sin(angle))
        return matrix

    return wrong


SHIFT_MATRIX = Function(
    id="shift-matrix",
    title="The shift matrix",
    name="shift_matrix",
    points=3,
    minutes=10,
    contract="""The matrix M with M @ PE(p) = PE(p + k) for every position p.

        k: an integer, which may be negative.  d_model: an even integer.  base: a number.
        Returns an array (d_model, d_model) that is 0 outside its 2 x 2 diagonal blocks.""",
    hints=[
        "Take d_model = 2 first. Row 0 makes the new sine from the old (sine, cosine), and row 1 "
        "makes the new cosine from the same two, in the same order.",
        "In the second identity the old cosine is written first. Reorder its two terms before "
        "you read off row 1.",
        "Start from zeros. Pair i's block is `M[2*i : 2*i + 2, 2*i : 2*i + 2]`, and its angle is "
        "k times that pair's frequency.",
    ],
    cases=lambda rng: [
        (2, 2, 10000.0),
        (int(rng.integers(3, 10)), 4, 400.0),
        (-int(rng.integers(2, 30)), 6, other_base(rng)),
        (int(rng.integers(1000, 5000)), 10, other_base(rng)),
    ],
    solution=shift_matrix,
    mistakes=[
        Mistake(
            "transposed",
            "Your matrix shifts by -k: the minus sign is in the wrong corner of each block. Our "
            "pairs are (sine, cosine), so this is not the usual rotation matrix but its transpose.",
            lambda k, d, base: shift_matrix(k, d, base).T,
        ),
        Mistake(
            "missing-minus",
            "Both sines in each block have a plus sign. Look again at the identity for the cosine.",
            _with_block(lambda c, s: [[c, s], [s, c]]),
        ),
        Mistake(
            "second-row-swapped",
            "The second row of each block is back to front. Its first entry multiplies the old "
            "sine, and its second the old cosine.",
            _with_block(lambda c, s: [[c, s], [c, -s]]),
        ),
        Mistake(
            "blocks-overlap",
            "Your blocks overlap. Pair i's block starts at row and column 2i, not i.",
            _overlapping_blocks,
        ),
        Mistake(
            "shift-ignored",
            "Your matrix always moves one step. Each clock has to turn by k times its frequency.",
            lambda k, d, base: shift_matrix(1, d, base),
        ),
        *_frequency_mistakes(lambda slip: lambda k, d, base: shift_matrix(k, d, slip(base))),
        Mistake(
            "columns-swapped",
            "Your blocks expect the old cosine first, and in our pairs the sine comes first. Test "
            "with k = 0, which should give the identity matrix.",
            _with_block(lambda c, s: [[s, c], [c, -s]]),
        ),
        Mistake(
            "minus-on-cosine",
            "The minus sign is on a cosine, so even k = 0 would change the encoding. In the "
            "second identity it goes with the two sines.",
            _with_block(lambda c, s: [[c, s], [s, -c]]),
        ),
        BASE_NOT_NAMED["frequencies"],
    ],
    allowed=[posenc_lib.frequencies],
    atol=ANGLE_TOLERANCE,
)

EXERCISES = [FREQUENCIES, SINUSOIDAL, STEP_DISTANCE, SHIFT_MATRIX]

"""22.7: rotary position embedding."""

from collections.abc import Callable
from functools import partial

import numpy as np
from numpy import ndarray
from numpy.random import Generator

import posenc_lib
from autograder.checks.kinds import Function, Mistake
from autograder.checks.outcome import Case

from .inputs import ANGLE_TOLERANCE, far_positions, other_base, values


def rotate_pair(pair: ndarray, angle: float) -> ndarray:
    turned = complex(*pair) * np.exp(1j * angle)
    return np.array([turned.real, turned.imag])


def _pair_cases(rng: Generator) -> list[Case]:
    quadrants = np.abs(values(rng, 4, 2)) * [[1, 1], [-1, 1], [-1, -1], [1, -1]]
    pairs = [np.array([1.0, 0.0]), *quadrants]
    angles = (np.array([0.3, 0.3, -2.8, 10, 1.8]) + rng.random(5)).round(2).tolist()
    return list(zip(pairs, angles, strict=True))


def _reuses_first(a: ndarray, b: ndarray, angle: ndarray | float) -> ndarray:
    a = a * np.cos(angle) - b * np.sin(angle)
    return np.stack([a, a * np.sin(angle) + b * np.cos(angle)], axis=-1)


def _no_minus(a: ndarray, b: ndarray, angle: ndarray | float) -> ndarray:
    cos, sin = np.cos(angle), np.sin(angle)
    return np.stack([a * cos + b * sin, a * sin + b * cos], axis=-1)


def _with_second(second: Callable[..., ndarray], a: ndarray, b: ndarray, angle: ndarray) -> ndarray:
    cos, sin = np.cos(angle), np.sin(angle)
    return np.stack([a * cos - b * sin, second(a, b, cos, sin)], axis=-1)


def _by_matrix(pair: ndarray, angle: float, signs: list[list[int]]) -> ndarray:
    cos, sin = np.cos(angle), np.sin(angle)
    return (np.array([[cos, sin], [sin, cos]]) * signs) @ pair


CLOCKWISE = (
    "Your pairs turn clockwise. Test the signs on (1, 0): a small positive angle should lift it "
    "above the axis, so that its second coordinate is positive."
)
REUSED = (
    "The second coordinate is computed from the first one after that has already been turned. "
    "Both new coordinates must come from the old pair."
)
SECOND_COORDINATE = (
    "The first member of each pair is right, and the second is not. Try your formula for it at "
    "angle 0, where (a, b) must stay (a, b)."
)
NO_MINUS = (
    "Both sines have a plus sign, so the pair is stretched and not turned. Where does (0, 1) go "
    "under a small anticlockwise turn: left or right?"
)

ROTATE_PAIR = Function(
    id="rotate-pair",
    title="Turn one pair",
    name="rotate_pair",
    points=1,
    minutes=4,
    contract="""Turn a point of the plane anticlockwise about the origin.

        pair: array (2,).  angle: a number, in radians.
        Returns a new array (2,).""",
    hints=[
        "(a, b) is a times (1, 0) plus b times (0, 1). Turn each of those, and add the results.",
        "(1, 0) lands on (cos θ, sin θ). Scale that by a, scale where (0, 1) lands by b, and "
        "collect the first coordinates and the second coordinates.",
    ],
    cases=_pair_cases,
    solution=rotate_pair,
    mistakes=[
        Mistake("clockwise", CLOCKWISE, lambda pair, angle: rotate_pair(pair, -angle)),
        Mistake(
            "degrees",
            "You treat the angle as degrees. It is in radians already, as `np.sin` expects.",
            lambda pair, angle: rotate_pair(pair, np.radians(angle)),
        ),
        Mistake("reuses-turned-value", REUSED, lambda p, angle: _reuses_first(p[0], p[1], angle)),
        Mistake("missing-minus", NO_MINUS, lambda p, angle: _no_minus(p[0], p[1], angle)),
        Mistake(
            "no-cross-terms",
            "Each new coordinate uses only one of a and b. Turn (a, 0) and (0, b) separately: "
            "each of them lands on a point with two coordinates.",
            lambda pair, angle: pair * [np.cos(angle), np.sin(angle)],
        ),
        Mistake(
            "extra-minus",
            "The b in your second coordinate has the wrong sign. A turn by 0 must leave (0, 1) "
            "where it is.",
            partial(_by_matrix, signs=[[1, -1], [1, -1]]),
        ),
        Mistake(
            "elementwise-product",
            "`*` multiplies a matrix and a vector entry by entry. The matrix product is `@`.",
            lambda pair, angle: np.transpose([rotate_pair(e, angle) for e in np.eye(2)]) * pair,
        ),
        Mistake(
            "half-plane-angle",
            "arctan(b / a) cannot tell (a, b) from (-a, -b), so points on the left come out "
            "reversed. `np.arctan2` knows the whole circle.",
            lambda pair, angle: rotate_pair(pair, angle) * np.sign(pair[0]),
        ),
    ],
)


def rope(x: ndarray, positions: ndarray, base: float) -> ndarray:
    return posenc_lib.rope(x, positions, base=base)


def rope_cases(rng: Generator) -> list[Case]:
    return [
        (values(rng, 1, 2), rng.integers(2, 6, 1), 10000.0),
        (values(rng, 2, 4), np.array([rng.integers(5, 10), 2]), 100.0),
        (values(rng, 3, 8), rng.permutation(np.arange(3, 30))[:3], other_base(rng)),
        (values(rng, 5, 6), far_positions(rng, 5), 10000.0),
        (values(rng, 7, 16), far_positions(rng, 7), other_base(rng)),
    ]


def _angles(x: ndarray, positions: ndarray, base: float) -> ndarray:
    return np.outer(positions, posenc_lib.frequencies(x.shape[1], base=base))


def _with_frequencies(change: Callable[[ndarray, float], ndarray]) -> Callable[..., ndarray]:
    def wrong(x: ndarray, positions: ndarray, base: float) -> ndarray:
        omega = posenc_lib.frequencies(x.shape[1], base=base)
        return posenc_lib.rope(x, positions, frequencies=change(omega, base ** (-2 / x.shape[1])))

    return wrong


def _pairwise(turn: Callable[..., ndarray], x: ndarray, positions: ndarray, base: float) -> ndarray:
    return turn(x[:, 0::2], x[:, 1::2], _angles(x, positions, base)).reshape(x.shape)


def _angle_per_channel(x: ndarray, positions: ndarray, base: float) -> ndarray:
    angles = np.outer(positions, base ** (-2 * np.arange(x.shape[1]) / x.shape[1]))
    quarter_turn = np.stack([-x[:, 1::2], x[:, 0::2]], axis=-1).reshape(x.shape)
    return x * np.cos(angles) + quarter_turn * np.sin(angles)


def _in_place(x: ndarray, positions: ndarray, base: float) -> ndarray:
    x[:] = rope(x, positions, base)
    return x


def _overlapping_pairs(x: ndarray, positions: ndarray, base: float) -> ndarray:
    out = x.copy()
    for (row, i), angle in np.ndenumerate(_angles(x, positions, base)):
        out[row, i : i + 2] = rotate_pair(x[row, i : i + 2], angle)
    return out


def _power_of_product(x: ndarray, positions: ndarray, base: float) -> ndarray:
    return np.vstack(
        [rope(row[None], np.ones(1), p * base) for row, p in zip(x, positions, strict=True)]
    )


def _base_by_position(x: ndarray, positions: ndarray, base: float) -> ndarray:
    return posenc_lib.frequencies(x.shape[1], base)  # type: ignore[misc]


BASE_BY_NAME = "The library's functions take the base only by name: write `base=base` in the call."
POSITIONS_IGNORED = (
    "You use the row number as the position. The rows can be at any positions, as they are in "
    "cached decoding, so read them from `positions`."
)
BASE_IGNORED = "Your result is right only for base 10000. Use the `base` that is passed in."

# Any exercise that asks for `rope(x, positions, base)` can share these.
ROPE_MISTAKES = [
    Mistake(
        "unchanged",
        "`x` comes back as it went in. Do you return the array that holds the turned pairs?",
        lambda x, positions, base: x,
    ),
    Mistake("clockwise", CLOCKWISE, lambda x, positions, base: rope(x, -positions, base)),
    Mistake(
        "half-layout",
        "You pair channel i with channel i + d/2, as LLaMA's Hugging Face code does. That is a "
        "real RoPE, but here the pairs are neighbours: (0, 1), (2, 3), and so on.",
        lambda x, positions, base: posenc_lib.rope(x, positions, base=base, layout="half"),
    ),
    Mistake(
        "pairs-not-put-back",
        "The pairs turn correctly, but you return all their first members and then all their "
        "second members. Each pair must go back into the two channels it came from.",
        lambda x, p, base: posenc_lib.convert_layout(rope(x, p, base), "interleaved", "half"),
    ),
    Mistake(
        "halved-exponent",
        "Your exponent is -i/d. There are only d/2 pairs, so it has to be -2i/d for the "
        "frequencies to fall all the way towards 1/base.",
        _with_frequencies(lambda omega, ratio: np.sqrt(omega)),
    ),
    Mistake(
        "doubled-exponent",
        "Your exponent is -4i/d. If your index already steps 0, 2, 4, …, it is 2i and needs no "
        "further factor of 2.",
        _with_frequencies(lambda omega, ratio: omega**2),
    ),
    Mistake(
        "exponent-sign",
        "Your later pairs turn faster than the first, and they should turn more slowly. "
        "The exponent is negative.",
        _with_frequencies(lambda omega, ratio: 1 / omega),
    ),
    Mistake(
        "exponent-per-channel",
        "The two channels of a pair get different angles, so it is not a rotation. The i in "
        "-2i/d counts pairs, not channels.",
        _angle_per_channel,
    ),
    Mistake(
        "pairs-from-one",
        "You number the pairs from 1. The first is pair 0, and turns by exactly 1 radian per step.",
        _with_frequencies(lambda omega, ratio: omega * ratio),
    ),
    Mistake(
        "positions-from-one",
        "Every row turns one step too far. Positions count from 0, and position 0 does not turn.",
        lambda x, positions, base: rope(x, positions + 1, base),
    ),
    Mistake(
        "first-pair-only",
        "Only the first pair turns. All d/2 pairs do, each at its own frequency.",
        _with_frequencies(lambda omega, ratio: 1.0 * (omega == 1)),
    ),
    Mistake(
        "one-frequency",
        "All your pairs turn at 1 radian per step. Each has its own frequency; if you wrote one, "
        "check that its exponent is divided with `/` and not `//`.",
        _with_frequencies(lambda omega, ratio: np.ones_like(omega)),
    ),
    Mistake(
        "positions-ignored",
        POSITIONS_IGNORED,
        lambda x, positions, base: rope(x, np.arange(len(x)), base),
    ),
    Mistake("base-ignored", BASE_IGNORED, lambda x, positions, base: rope(x, positions, 10000)),
    Mistake(
        "float16-positions",
        "Your positions pass through float16, which cannot tell 2048 from 2049. Keep positions "
        "and angles in float64.",
        lambda x, positions, base: rope(x, positions.astype(np.float16), base),
    ),
    Mistake(
        "bfloat16-positions",
        "Your positions pass through bfloat16, which cannot tell 256 from 257. Keep positions "
        "and angles in float64.",
        lambda x, positions, base: rope(x, posenc_lib.round_to_bfloat16(positions), base),
    ),
    Mistake(
        "reuses-turned-value",
        REUSED + " A NumPy slice is a view, so it changes when the array does.",
        partial(_pairwise, _reuses_first),
    ),
    Mistake("missing-minus", NO_MINUS, partial(_pairwise, _no_minus)),
    Mistake(
        "changes-input",
        "The rotation is right, but you write it into `x`, which the caller still needs. "
        "Fill a new array.",
        _in_place,
    ),
]

ROPE = Function(
    id="rope",
    title="RoPE",
    name="rope",
    points=4,
    minutes=15,
    contract="""Turn pair i of each row anticlockwise by position * base ** (-2i / d).

        x: array (L, d) with d even. Pair i is channels 2i and 2i + 1, from i = 0.
        positions: integer array (L,), in any order.  base: a number.
        Returns a new array (L, d), and leaves x as it is.""",
    hints=[
        "Start with the angles. You need one for each row and each pair: an array (L, d/2).",
        "`x[:, 0::2]` holds the first member of every pair and `x[:, 1::2]` the second. Both are "
        "(L, d/2), like the angles, so your formula for one pair works on all of them at once.",
        "Make an empty array of the shape of `x`. Write the new first members into its even "
        "columns and the new second members into its odd columns.",
    ],
    remark="That is the whole of RoPE, as it runs in every layer of most open language models.",
    cases=rope_cases,
    solution=rope,
    mistakes=[
        *ROPE_MISTAKES,
        Mistake("base-not-named", BASE_BY_NAME, _base_by_position),
        Mistake(
            "position-left-out",
            "Every row turns as if it were at position 1. The angle is the frequency times the "
            "position.",
            lambda x, positions, base: rope(x, np.ones_like(positions), base),
        ),
        Mistake(
            "position-inside-power",
            "You raise position * base to the power. Only the base is raised, and the position "
            "multiplies the result.",
            _power_of_product,
        ),
        Mistake(
            "overlapping-pairs",
            "You pair channels i and i + 1, so the pairs overlap and the last channels never "
            "turn. Pair i is channels 2i and 2i + 1.",
            _overlapping_pairs,
        ),
        Mistake(
            "first-row-only",
            "Only the first row turns. Is your `return` inside the loop over the rows?",
            lambda x, positions, base: np.vstack([rope(x, positions, base)[:1], x[1:]]),
        ),
        Mistake(
            "first-row-only",
            "Only the first row is filled in. Is your `return` inside the loop over the rows?",
            lambda x, p, base: np.vstack([rope(x, p, base)[:1], np.zeros_like(x[1:])]),
        ),
        Mistake(
            "second-coordinate",
            SECOND_COORDINATE,
            partial(_pairwise, partial(_with_second, lambda a, b, cos, sin: a * sin - b * cos)),
        ),
        Mistake(
            "second-coordinate",
            SECOND_COORDINATE,
            partial(_pairwise, partial(_with_second, lambda a, b, cos, sin: a * cos + b * sin)),
        ),
        Mistake(
            "left-complex",
            "The turns are right, but you return d/2 complex numbers. Unpack each one into two "
            "real channels.",
            lambda x, positions, base: rope(x, positions, base).view(complex),
        ),
        Mistake(
            "floor-division",
            "Your exponent is rounded to a whole number. Divide with `/`, and not `//`.",
            lambda x, p, base: posenc_lib.rope(
                x, p, frequencies=base ** (-np.arange(0, len(x.T), 2) // len(x.T))
            ),
        ),
    ],
    allowed=[posenc_lib.frequencies],
    atol=ANGLE_TOLERANCE,
)


def rope_complex(z: ndarray, positions: ndarray, base: float) -> ndarray:
    return posenc_lib.complex.rope(z, positions, base=base)


def _complex_cases(rng: Generator) -> list[Case]:
    return [(x.view(complex), positions, base) for x, positions, base in rope_cases(rng)]


def _exponents(z: ndarray, positions: ndarray, base: float) -> ndarray:
    return np.outer(positions, posenc_lib.frequencies(2 * z.shape[1], base=base))


def _width_in_columns(z: ndarray, positions: ndarray, base: float) -> ndarray:
    return z * np.exp(1j * np.outer(positions, posenc_lib.frequencies(z.shape[1], base=base)))


ROPE_COMPLEX = Function(
    id="rope-complex",
    title="RoPE on complex numbers",
    name="rope_complex",
    points=2,
    minutes=6,
    contract="""The same RoPE, on pairs that are already packed into complex numbers.

        z: complex array (L, n). Column c is pair c of a real vector of width d = 2n.
        positions: integer array (L,).  base: a number.
        Returns a new complex array (L, n).""",
    hints=[
        "The angles are the same (L, n) array as before. What is -2c/d in terms of n?",
        "`np.exp(1j * angles)` gives points on the unit circle. One multiplication is left.",
    ],
    cases=_complex_cases,
    solution=rope_complex,
    mistakes=[
        Mistake(
            "doubled-exponent",
            "Your exponent is -2c/n. Each column of `z` is already a pair, so the real width d is "
            "2n, and the 2 cancels.",
            lambda z, positions, base: rope_complex(z, positions, base**2),
        ),
        Mistake(
            "clockwise",
            "Your numbers turn clockwise. Anticlockwise is exp(+iθ).",
            lambda z, positions, base: rope_complex(z, -positions, base),
        ),
        Mistake(
            "added",
            "You add the unit complex number, as the sinusoidal encoding does. To turn, multiply.",
            lambda z, positions, base: z + np.exp(1j * _exponents(z, positions, base)),
        ),
        Mistake(
            "real-exponential",
            "Without the `1j`, exp(θ) is a huge real number and not a point on the unit circle.",
            lambda z, positions, base: z * np.exp(_exponents(z, positions, base)),
        ),
        Mistake(
            "positions-ignored",
            POSITIONS_IGNORED,
            lambda z, positions, base: rope_complex(z, np.arange(len(z)), base),
        ),
        Mistake("base-ignored", BASE_IGNORED, lambda z, p, base: rope_complex(z, p, 10000)),
        Mistake("base-not-named", BASE_BY_NAME, _base_by_position),
        Mistake(
            "too-few-frequencies",
            "`posenc_lib.frequencies` takes the real width d, and returns d/2 frequencies. You "
            "give it the number of complex columns, which is only half of d.",
            _width_in_columns,
        ),
        Mistake(
            "halved-exponent",
            "Your exponent is -c/d. Column c is pair c, so it is -2c/d, as it was before.",
            lambda z, positions, base: rope_complex(z, positions, base**0.5),
        ),
        Mistake(
            "turns-only",
            "These are the right points on the unit circle. `z` has yet to be turned by them.",
            lambda z, positions, base: rope_complex(np.ones_like(z), positions, base),
        ),
        Mistake(
            "imaginary-part-dropped",
            "Only the real parts are left. An array of floats drops the imaginary part of "
            "whatever you store in it, so make the result complex from the start.",
            lambda z, positions, base: rope_complex(z, positions, base).real,
        ),
    ],
    allowed=[posenc_lib.frequencies],
    atol=ANGLE_TOLERANCE,
)


def to_interleaved(x: ndarray) -> ndarray:
    return posenc_lib.convert_layout(x, "half", "interleaved")


def _along_axis(axis: int, x: ndarray, measured: int = -1) -> ndarray:
    """Fails as `x[:n]` or `x[:, :n]` does, where the channels are on some other axis."""
    out, half, before = np.empty_like(x), x.shape[measured] // 2, (slice(None),) * axis
    out[*before, 0::2], out[*before, 1::2] = x[*before, :half], x[*before, half:]
    return out


LAST_AXIS = (
    "That works for only one number of axes. The channels are always on the last axis, and "
    "`x[..., a:b]` slices that one however many come before it."
)

CONVERT_LAYOUT = Function(
    id="convert-layout",
    title="From one layout to the other",
    name="to_interleaved",
    points=2,
    minutes=7,
    contract="""Reorder channels from the half layout to the interleaved layout.

        x: array (..., d) with d even, and any number of leading axes.
        Pair i is in channels i and i + d/2 of x, and goes to channels 2i and 2i + 1.
        Returns an array of the same shape, and leaves x as it is.""",
    hints=[
        "Try d = 6 on paper. The pairs are in channels (0, 3), (1, 4) and (2, 5). In what order "
        "should the channels come out?",
        "The first half of `x` fills the even channels of the result, and the second half fills "
        "the odd ones. `x[..., :n]` slices the last axis however many axes there are.",
    ],
    cases=lambda rng: [(values(rng, *shape),) for shape in [(6,), (3, 8), (2, 3, 10), (5, 4)]],
    solution=to_interleaved,
    mistakes=[
        Mistake(
            "opposite-direction",
            "That converts interleaved to half, and you need its inverse. The two agree at "
            "d = 4, which is how this slips through small tests.",
            lambda x: posenc_lib.convert_layout(x, "interleaved", "half"),
        ),
        Mistake(
            "members-swapped",
            "The right channels are paired, but each pair is back to front. Channel i comes "
            "first, then channel i + d/2.",
            lambda x: to_interleaved(np.roll(x, x.shape[-1] // 2, axis=-1)),
        ),
        Mistake("fixed-axis", LAST_AXIS, partial(_along_axis, 0)),
        Mistake("fixed-axis", LAST_AXIS, partial(_along_axis, 0, measured=0)),
        Mistake("fixed-axis", LAST_AXIS, partial(_along_axis, 1)),
        Mistake("fixed-axis", LAST_AXIS, partial(_along_axis, 1, measured=1)),
        Mistake(
            "unchanged",
            "The channels come back in the order that they went in. If you stack the two halves "
            "and reshape, the new axis has to be the last one for them to alternate.",
            lambda x: x,
        ),
        Mistake(
            "stacked-on-first-axis",
            "The halves are laid end to end. If you stack them and reshape, the new axis has to "
            "be the last one for them to alternate.",
            lambda x: np.stack(np.split(x, 2, axis=-1)).reshape(x.shape),
        ),
        Mistake(
            "pairs-not-flattened",
            "The pairs are right, but they have an axis of their own. Give the result the shape "
            "of `x`.",
            lambda x: np.stack(np.split(x, 2, axis=-1), axis=-1),
        ),
    ],
)


def _attend(q: ndarray, k: ndarray, v: ndarray) -> ndarray:
    return posenc_lib.attention(q, k, v)[0]


def rope_attention(q: ndarray, k: ndarray, v: ndarray, positions: ndarray, base: float) -> ndarray:
    return _attend(rope(q, positions, base), rope(k, positions, base), v)


def _attention_cases(rng: Generator) -> list[Case]:
    settings = [
        (2, 4, np.array([rng.integers(5, 10), 2]), 100.0),
        (4, 2, far_positions(rng, 5), 10000.0),
        (8, 6, far_positions(rng, 7), other_base(rng)),
    ]
    return [
        (2 * values(rng, len(p), d), 2 * values(rng, len(p), d), values(rng, len(p), dv), p, base)
        for d, dv, p, base in settings
    ]


ROPE_ATTENTION = Function(
    id="rope-attention",
    title="Attention with RoPE",
    name="rope_attention",
    points=2,
    minutes=6,
    contract="""One head of scaled dot-product attention with interleaved RoPE and no mask.

        q, k: arrays (L, d) with d even.  v: array (L, dv).
        positions: integer array (L,).  base: a number.
        Returns the output, an array (L, dv).""",
    hints=[
        "Position has to reach the scores. Which of `q`, `k` and `v` are the scores made from?",
        "Turn those with `posenc_lib.rope`, passing on the positions and `base=`. "
        "`posenc_lib.attention` does the rest, and returns the output and the weights.",
    ],
    cases=_attention_cases,
    solution=rope_attention,
    mistakes=[
        Mistake(
            "values-rotated",
            "You turn `v` as well. Nothing turns it back, so the output now depends on absolute "
            "position. Turn only what goes into the scores.",
            lambda q, k, v, p, base: rope_attention(q, k, rope(v, p, base), p, base),
        ),
        Mistake(
            "keys-not-rotated",
            "Only the queries turn. An offset is a difference of two angles, so both must.",
            lambda q, k, v, p, base: _attend(rope(q, p, base), k, v),
        ),
        Mistake(
            "queries-not-rotated",
            "Only the keys turn. An offset is a difference of two angles, so both must.",
            lambda q, k, v, p, base: _attend(q, rope(k, p, base), v),
        ),
        Mistake(
            "not-rotated",
            "This is plain attention. `rope` returns a new array: are you using what it returns?",
            lambda q, k, v, p, base: _attend(q, k, v),
        ),
        Mistake(
            "unscaled-scores",
            "The scores are not divided by √d before the softmax.",
            lambda q, k, v, p, base: rope_attention(q * q.shape[1] ** 0.5, k, v, p, base),
        ),
        Mistake(
            "returns-weights-too",
            "You return the pair (output, weights). Return only the output.",
            lambda q, k, v, p, base: posenc_lib.attention(rope(q, p, base), rope(k, p, base), v),
        ),
        Mistake(
            "positions-ignored",
            POSITIONS_IGNORED,
            lambda q, k, v, p, base: rope_attention(q, k, v, np.arange(len(p)), base),
        ),
        Mistake(
            "base-ignored", BASE_IGNORED, lambda q, k, v, p, base: rope_attention(q, k, v, p, 10000)
        ),
        Mistake(
            "base-not-named",
            BASE_BY_NAME,
            lambda q, k, v, p, base: posenc_lib.rope(q, p, base),  # type: ignore[misc]
        ),
        Mistake(
            "returns-weights",
            "These are the weights. The output is the first of the two things that "
            "`posenc_lib.attention` returns: the values, averaged with those weights.",
            lambda q, k, v, p, base: rope_attention(q, k, np.eye(len(k)), p, base),
        ),
        Mistake(
            "scaled-twice",
            "The scores are divided by √d twice. `posenc_lib.attention` does that for you.",
            lambda q, k, v, p, base: rope_attention(q / q.shape[1] ** 0.5, k, v, p, base),
        ),
    ],
    allowed=[posenc_lib.rope, posenc_lib.attention, posenc_lib.softmax, posenc_lib.frequencies],
    atol=ANGLE_TOLERANCE,
)

EXERCISES = [ROTATE_PAIR, ROPE, ROPE_COMPLEX, CONVERT_LAYOUT, ROPE_ATTENTION]

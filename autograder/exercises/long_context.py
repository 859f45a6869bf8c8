"""Lab C: caches, padding, precision and frequency scaling."""

from collections.abc import Callable
from functools import partial

import numpy as np
from numpy import ndarray
from numpy.random import Generator

import posenc_lib
from autograder.checks.kinds import Choice, Function, Mistake, Option, Value
from autograder.checks.outcome import Case

from .inputs import ANGLE_TOLERANCE, far_positions, other_base, values
from .rope import BASE_IGNORED, POSITIONS_IGNORED

Step = tuple[ndarray, ndarray, ndarray]


def decode_chunk(
    q: ndarray, k: ndarray, v: ndarray, past_keys: ndarray, past_values: ndarray, base: float
) -> Step:
    return _decode("", q, k, v, past_keys, past_values, base)


def _decode(
    fault: str, q: ndarray, k: ndarray, v: ndarray, keys: ndarray, past_values: ndarray, base: float
) -> Step:
    new, past = len(q), len(keys)
    start = {"restart": 0, "late": past + 1}.get(fault, past)
    turn = partial(posenc_lib.rope, base=10000.0 if fault == "base" else base)
    positions = np.full(new, start) if fault == "together" else start + np.arange(new)
    new_q = q if fault == "plain queries" else turn(q, positions)
    new_k = k if fault == "plain keys" else turn(k, positions)
    cache = np.concatenate([turn(keys) if fault == "twice" else keys, new_k])
    all_values = np.concatenate([past_values, v])
    masks = {
        "unmasked": None,
        "corner": ~np.tri(new, past + new, dtype=bool),
        "inverted": ~posenc_lib.causal_mask(new, past + new),
        "small square": posenc_lib.causal_mask(new),
        "large square": posenc_lib.causal_mask(past + new),
    }
    mask = masks.get(fault, posenc_lib.causal_mask(new, past + new))
    output, weights = posenc_lib.attention(new_q, cache, all_values, mask=mask)
    if fault == "alone":
        output, _ = posenc_lib.attention(new_q, new_k, v, mask=masks["small square"])
    results: dict[str, tuple] = {
        "raw": (output, np.concatenate([keys, k]), all_values),
        "new only": (output, new_k, v),
        "old only": (output, keys, past_values),
        "weights": ((output, weights), cache, all_values),
    }
    return results.get(fault, (output, cache, all_values))


def _decode_cases(rng: Generator) -> list[Case]:
    sizes = [(1, 2, 2, 1), (2, 3, 4, 2), (3, 0, 6, 4), (5, int(rng.integers(200, 300)), 8, 3)]
    bases = [10000.0, 100.0, other_base(rng), other_base(rng)]
    return [
        (*(2 * values(rng, *shape) for shape in [(n, d), (n, d), (n, dv), (p, d), (p, dv)]), base)
        for (n, p, d, dv), base in zip(sizes, bases, strict=True)
    ]


CACHE_INCOMPLETE = (
    "Your output is right, but the cache that you return must hold both the old tokens and the new."
)

CACHED_DECODING = Function(
    id="cached-decoding",
    title="Decode with a cache",
    name="decode_chunk",
    points=4,
    minutes=15,
    contract="""Causal attention with interleaved RoPE for n new tokens, after P cached ones.

        q, k: arrays (n, d), not yet turned.  v: array (n, dv).
        past_keys: array (P, d), already turned for positions 0 to P - 1. P may be 0.
        past_values: array (P, dv).  base: a number.
        Returns (output, keys, values): the new tokens' output, (n, dv), and the cache
        for the next call, (P + n, d) and (P + n, dv), oldest first, with its keys turned.""",
    hints=[
        "The cache holds positions 0 to P - 1. Which positions do the new tokens have?",
        "Turn only the new queries and keys. Put the new keys and values after the cached ones.",
        "Each new token sees the whole cache, itself, and the new tokens before it: a mask of "
        "shape (n, P + n).",
    ],
    cases=_decode_cases,
    solution=decode_chunk,
    mistakes=[
        Mistake(
            "cache-offset-ignored",
            "Your new tokens start again at position 0. They come after everything in the cache.",
            partial(_decode, "restart"),
        ),
        Mistake(
            "offset-too-far",
            "Your new tokens are one position too far. P cached tokens end at position P - 1.",
            partial(_decode, "late"),
        ),
        Mistake(
            "cache-turned-twice",
            "You turn the cached keys again, so their angles grow with every call. They were "
            "turned when they went in.",
            partial(_decode, "twice"),
        ),
        Mistake(
            "caches-unturned-keys",
            "Your output is right, but the new keys go into the cache unturned, and the next "
            "call expects them turned.",
            partial(_decode, "raw"),
        ),
        Mistake(
            "chunk-sees-future",
            "That works for one token at a time. In a longer chunk, the earlier tokens can see "
            "the later ones, so it needs a causal mask.",
            partial(_decode, "unmasked"),
        ),
        Mistake(
            "mask-top-left",
            "Your mask lets the first new token see only key 0, as if the cache came after it. "
            "The queries are the last n tokens, so the diagonal must end at the bottom right.",
            partial(_decode, "corner"),
        ),
        Mistake(
            "output-only",
            "You return only the output. The next call needs the keys and the values as well.",
            lambda *arguments: decode_chunk(*arguments)[0],
        ),
        Mistake("base-ignored", BASE_IGNORED, partial(_decode, "base")),
        Mistake(
            "one-position-for-all",
            "That works for one new token. When several arrive together, each needs its own "
            "position.",
            partial(_decode, "together"),
        ),
        Mistake(
            "queries-not-turned",
            "The cache is right, but the queries have to be turned too.",
            partial(_decode, "plain queries"),
        ),
        Mistake(
            "keys-not-turned",
            "The new keys are never turned. Only the cached ones arrive turned.",
            partial(_decode, "plain keys"),
        ),
        Mistake(
            "mask-inverted",
            "Your mask is True where a token may look, so the last token sees nothing and gets "
            "NaN. Here True blocks a key.",
            partial(_decode, "inverted"),
        ),
        Mistake(
            "square-mask",
            "Your mask is square, but the scores are not: they have a row for each new token, and "
            "a column for each key, cached or new.",
            partial(_decode, "small square"),
        ),
        Mistake(
            "cache-not-read",
            "The cache that you return is right, but the new tokens attend only to each other. "
            "They see the cached tokens too.",
            partial(_decode, "alone"),
        ),
        Mistake("cache-incomplete", CACHE_INCOMPLETE, partial(_decode, "new only")),
        Mistake("cache-incomplete", CACHE_INCOMPLETE, partial(_decode, "old only")),
        Mistake(
            "weights-returned",
            "`posenc_lib.attention` returns the output and the weights. Keep only the output.",
            partial(_decode, "weights"),
        ),
        Mistake(
            "fits-only-an-empty-cache",
            "That works while the cache is empty, and after that some shapes do not fit. You "
            "need n positions, P + n keys, as many values, and a mask of shape (n, P + n).",
            partial(_decode, "large square"),
        ),
    ],
    allowed=[
        posenc_lib.rope,
        posenc_lib.attention,
        posenc_lib.causal_mask,
        posenc_lib.softmax,
        posenc_lib.frequencies,
    ],
    atol=ANGLE_TOLERANCE,
)


def position_ids(is_padding: ndarray) -> ndarray:
    return np.where(is_padding, 0, _counted(is_padding) - 1)


def _counted(is_padding: ndarray) -> ndarray:
    return np.cumsum(~is_padding, axis=1)


def _columns(is_padding: ndarray) -> ndarray:
    return np.indices(is_padding.shape)[1]


def _padding_cases(rng: Generator) -> list[Case]:
    def on_the_left(rows: int, length: int) -> ndarray:
        return np.arange(length) < rng.permutation(length - 1)[:rows, None]

    gaps = on_the_left(4, 12) | (rng.random((4, 12)) < 0.3)
    gaps[0, :4] = [False, True, True, False]
    gaps[1, -2:] = [False, True]
    return [(np.array([[True, True, False, False]]),), (on_the_left(3, 6),), (gaps,)]


LEFT_PADDING_ONLY = (
    "You subtract each row's total padding, which is right only if all of it is on the "
    "left. Count only what comes before each token."
)

POSITION_IDS = Function(
    id="position-ids",
    title="Positions under padding",
    name="position_ids",
    points=2,
    minutes=6,
    contract="""Number the real tokens of each row 0, 1, 2, ..., and give all padding 0.

        is_padding: bool array (B, L), True at padding. Padding is mostly on the left,
        but may also lie between real tokens or after them.
        Returns an integer array (B, L).""",
    hints=[
        "A real token's position is the number of real tokens before it in its row.",
        "`~is_padding` marks the real tokens, and `np.cumsum` keeps a running count along an "
        "axis. That count includes the token itself. Deal with the padding last.",
    ],
    cases=_padding_cases,
    solution=position_ids,
    mistakes=[
        Mistake(
            "padding-counted",
            "You give each real token its column number, so the padding before it counts too.",
            lambda pad: np.where(pad, 0, _columns(pad)),
        ),
        Mistake(
            "positions-from-one",
            "Your first real token is at position 1. A running count includes the token itself.",
            lambda pad: np.where(pad, 0, _counted(pad)),
        ),
        Mistake(
            "negative-padding",
            "The real tokens are right, but padding on the left gets -1, which would quietly "
            "read the last row of a table. All padding gets 0.",
            lambda pad: _counted(pad) - 1,
        ),
        Mistake(
            "later-padding-numbered",
            "Padding that follows a real token repeats that token's position. All padding gets 0.",
            lambda pad: np.maximum(_counted(pad) - 1, 0),
        ),
        Mistake(
            "left-padding-only",
            LEFT_PADDING_ONLY,
            lambda pad: np.maximum(_columns(pad) - pad.sum(axis=1, keepdims=True), 0),
        ),
        Mistake(
            "mask-inverted",
            "You number the padding and not the real tokens. True marks padding.",
            lambda pad: position_ids(~pad),
        ),
        Mistake(
            "left-padding-only",
            LEFT_PADDING_ONLY,
            lambda pad: np.where(pad, 0, _columns(pad) - pad.sum(axis=1, keepdims=True)),
        ),
        Mistake(
            "gaps-counted",
            "You skip the padding on the left, but still count any that lies between real tokens.",
            lambda pad: np.where(pad, 0, _columns(pad) - pad.argmin(axis=1, keepdims=True)),
        ),
        Mistake(
            "counted-down-the-batch",
            "You count along axis 0, from one row to the next. Count along each row.",
            lambda pad: position_ids(pad.T).T,
        ),
        Mistake(
            "count-runs-on",
            "Your count runs on from one row into the next. Without an axis, `np.cumsum` "
            "flattens the batch.",
            lambda pad: position_ids(pad.reshape(1, -1)).reshape(pad.shape),
        ),
        Mistake(
            "stored-as-bools",
            "Your array holds bools, so every position above 0 becomes True. `np.zeros_like` "
            "copies the dtype as well as the shape.",
            lambda pad: position_ids(pad).astype(bool),
        ),
    ],
)


def first_shared_position(fraction_bits: int) -> int:
    return 2 ** (fraction_bits + 1) + 1


BFLOAT16_COLLISION = Function(
    id="bfloat16-collision",
    title="The first collision",
    name="first_shared_position",
    points=2,
    minutes=7,
    contract="""The smallest position that is stored as the same number as an earlier one.

        fraction_bits: an integer from 2 to 14, the bits stored after the leading 1.
        It is 7 for bfloat16 and 10 for float16. Rounding is to the nearest number,
        and a tie goes to the one whose last bit is 0. The exponent never runs out.
        Returns an integer.""",
    hints=[
        "Try 2 fraction bits on paper. Write 1, 2, 3, ... in binary. Which is the first that has "
        "more than 3 digits from its first 1 to its last 1?",
        "With the leading 1, there are fraction_bits + 1 significant bits. The power of two just "
        "past them is still exact, as it ends in zeros. What happens to the next integer?",
    ],
    cases=lambda rng: [(7,), (10,), *((int(b),) for b in rng.permutation(np.arange(2, 15))[:5])],
    solution=first_shared_position,
    mistakes=[
        Mistake(
            "last-exact-position",
            "That position is still stored exactly, and no earlier one shares its number. It is "
            "the earlier member of the first pair that collides.",
            lambda bits: 2 ** (bits + 1),
        ),
        Mistake(
            "leading-one-forgotten",
            "You are a factor of about 2 short. The leading 1 is not stored, but it is a "
            "significant bit all the same.",
            lambda bits: 2**bits + 1,
        ),
        Mistake(
            "counts-fractions",
            "That is how many numbers lie between one power of two and the next. Ask where they "
            "first lie more than 1 apart, and which integer then falls between two of them.",
            lambda bits: 2**bits,
        ),
        Mistake(
            "next-exact-position",
            "That position is stored exactly, as a number of its own. What becomes of the one "
            "before it?",
            lambda bits: 2 ** (bits + 1) + 2,
        ),
        Mistake(
            "largest-that-fits",
            "That is the largest integer with so few binary digits. But the next one ends in "
            "zeros, which the exponent supplies, so it is exact too.",
            lambda bits: 2 ** (bits + 1) - 1,
        ),
        Mistake(
            "one-bit-too-many",
            "You are a factor of about 2 too high. The significant bits are the fraction bits "
            "and the leading 1, and no more.",
            lambda bits: 2 ** (bits + 2) + 1,
        ),
        Mistake(
            "caret-for-power",
            "In Python `^` is exclusive or. A power is written `**`.",
            lambda bits: 2 ^ (bits + 1) + 1,
        ),
        Mistake(
            "bits-ignored",
            "That is right for bfloat16 alone. Work it out from `fraction_bits`.",
            lambda bits: 257,
        ),
    ],
)


def interpolated_rope(x: ndarray, positions: ndarray, base: float, factor: float) -> ndarray:
    return posenc_lib.rope(x, positions / factor, base=base)


SCALES_BASE = "You scale the base. That leaves pair 0 at full speed, since base⁰ is always 1."

LINEAR_SCALING = Function(
    id="linear-scaling",
    title="Linear scaling",
    name="interpolated_rope",
    points=1,
    minutes=4,
    contract="""Interleaved RoPE in which every pair turns `factor` times more slowly.

        x: array (L, d) with d even.  positions: integer array (L,).
        base: a number.  factor: a number, at least 1.
        Returns a new array (L, d).""",
    hints=[
        "An angle is a position times a frequency, so there are two places to put the factor.",
        "Nothing in RoPE needs a position to be a whole number.",
    ],
    cases=lambda rng: [
        (values(rng, 2, 4), np.array([2 * rng.integers(2, 5) + 1, 3]), 100.0, 2.0),
        (values(rng, 5, 6), far_positions(rng, 5), 10000.0, float(rng.integers(3, 9))),
        (values(rng, 3, 8), far_positions(rng, 3), other_base(rng), 2.5),
    ],
    solution=interpolated_rope,
    mistakes=[
        Mistake(
            "speeds-up",
            "Your pairs turn faster. To fit more positions into the same angles, they must slow.",
            lambda x, positions, base, factor: interpolated_rope(x, positions, base, 1 / factor),
        ),
        Mistake(
            "whole-positions",
            "You round the scaled positions down, so neighbours share one and their order is "
            "lost. Keep the fractions.",
            lambda x, positions, base, factor: posenc_lib.rope(x, positions // factor, base=base),
        ),
        Mistake(
            "scales-base",
            SCALES_BASE,
            lambda x, positions, base, factor: posenc_lib.rope(x, positions, base=base * factor),
        ),
        Mistake(
            "base-ignored",
            BASE_IGNORED,
            lambda x, positions, base, factor: interpolated_rope(x, positions, 10000, factor),
        ),
        Mistake(
            "scales-base",
            SCALES_BASE,
            lambda x, positions, base, factor: posenc_lib.rope(x, positions, base=base / factor),
        ),
        Mistake(
            "scales-vectors",
            "You shrink the vectors, and leave their angles as they were. It is the angles that "
            "must shrink.",
            lambda x, positions, base, factor: posenc_lib.rope(x / factor, positions, base=base),
        ),
        Mistake(
            "positions-ignored",
            POSITIONS_IGNORED,
            lambda x, _, base, factor: interpolated_rope(x, np.arange(len(x)), base, factor),
        ),
    ],
    allowed=[posenc_lib.rope, posenc_lib.frequencies],
    atol=ANGLE_TOLERANCE,
)


def dynamic_ntk(d: int, base: float, factor: float, training_length: int, length: int) -> ndarray:
    return posenc_lib.dynamic_ntk_frequencies(d, factor, training_length, length, base=base)


def _ntk_with(new_base: Callable[[int, float, float, float], float]) -> Callable[..., ndarray]:
    """A dynamic NTK whose base comes from (d, base, factor, length / training_length)."""

    def wrong(d: int, base: float, factor: float, trained: int, length: int) -> ndarray:
        return np.float64(new_base(d, base, factor, length / trained)) ** (-np.arange(0, d, 2) / d)

    return wrong


def _stretch(factor: float, ratio: float) -> np.float64:
    return np.float64(1 + factor * (ratio - 1))


def _ntk_from(new_base: Callable[[int, float, float], float]) -> Callable[..., ndarray]:
    """A dynamic NTK with the right r, whose base comes from (d, base, r)."""
    return _ntk_with(lambda d, base, s, ratio: new_base(d, base, _stretch(s, max(ratio, 1))))


POWER_MISPLACED = (
    "The power d / (d - 2) is right, but check your brackets: all of it applies to r, and none "
    "of it to the old base."
)

DYNAMIC_NTK = Function(
    id="dynamic-ntk",
    title="Dynamic NTK scaling",
    name="dynamic_ntk",
    points=3,
    minutes=10,
    contract="""RoPE's frequencies for a new base that makes the slowest pair r times slower.

        r = 1 + factor * (length / training_length - 1), but never less than 1.
        d: an even integer, at least 4.  base: the old base.  factor: at least 1.
        training_length, length: positive integers.
        Returns an array (d/2,), fastest pair first.""",
    hints=[
        "The slowest pair is i = d/2 - 1, so its frequency is base ** (-(d - 2) / d).",
        "Multiply the base by c, and that frequency is divided by c ** ((d - 2) / d). Set this "
        "equal to r, and solve for c.",
    ],
    cases=lambda rng: [
        (4, 100.0, 1.0, 16, 16 * int(rng.integers(2, 6))),
        (8, 10000.0, float(rng.integers(2, 9)), 16, int(rng.integers(17, 100))),
        (6, other_base(rng), 2.0, 2048, int(rng.integers(1200, 2000))),
        (32, other_base(rng), 2.5, 4096, int(rng.integers(5000, 30000))),
    ],
    solution=dynamic_ntk,
    mistakes=[
        Mistake(
            "base-times-r",
            "You multiply the base by r. The slowest pair's exponent is not quite -1, so it is "
            "slowed by less than r.",
            _ntk_from(lambda d, base, r: base * r),
        ),
        Mistake(
            "exponent-inverted",
            "The power of r is upside down. It has to undo the slowest pair's (d - 2) / d.",
            _ntk_from(lambda d, base, r: base * r ** (1 - 2 / d)),
        ),
        Mistake(
            "scales-short-sequences",
            "Long sequences are right. For one shorter than the training length your r falls "
            "below 1, where the frequencies should be left alone.",
            _ntk_with(lambda d, base, s, ratio: base * _stretch(s, ratio) ** (d / (d - 2))),
        ),
        Mistake(
            "length-ignored",
            "You take r to be `factor`. That is static NTK scaling; here r grows with `length`.",
            _ntk_with(lambda d, base, s, ratio: base * s ** (d / (d - 2))),
        ),
        Mistake(
            "slows-every-pair",
            "You divide every frequency by r, which is linear scaling. A new base leaves pair 0 "
            "as it is, and slows the later pairs more and more.",
            lambda d, base, s, trained, length: (
                posenc_lib.frequencies(d, base=base) / _stretch(s, max(length / trained, 1))
            ),
        ),
        Mistake(
            "base-lowered",
            "You lower the base, which speeds the pairs up. To slow them it must rise.",
            _ntk_from(lambda d, base, r: base / r ** (d / (d - 2))),
        ),
        Mistake(
            "slowest-pair-miscounted",
            "The slowest pair is i = d/2 - 1, so 2i is d - 2, and not d - 1.",
            _ntk_from(lambda d, base, r: base * r ** (d / (d - 1))),
        ),
        Mistake(
            "power-misplaced",
            POWER_MISPLACED,
            _ntk_from(lambda d, base, r: (base * r) ** (d / (d - 2))),
        ),
        Mistake(
            "power-misplaced",
            POWER_MISPLACED,
            _ntk_from(lambda d, base, r: base * r**d / (d - 2)),
        ),
        Mistake(
            "old-base-dropped",
            "You have found what the base must be multiplied by, but you use that as the base.",
            _ntk_from(lambda d, base, r: r ** (d / (d - 2))),
        ),
        Mistake(
            "base-returned",
            "That is the new base, and it is right. Return the frequencies that it gives.",
            lambda d, base, s, n, length: base * _stretch(s, max(length / n, 1)) ** (d / (d - 2)),
        ),
        Mistake(
            "min-for-max",
            "Your r is never more than 1, so long sequences are left alone. It should be never "
            "less than 1.",
            _ntk_with(lambda d, base, s, ratio: base * _stretch(s, min(ratio, 1)) ** (d / (d - 2))),
        ),
    ],
    allowed=[posenc_lib.frequencies],
    atol=0,
    rtol=1e-4,
)

DYNAMIC_CACHE = Choice(
    id="dynamic-cache",
    title="Dynamic scaling meets the cache",
    name="dynamic_cache",
    points=1,
    minutes=3,
    contract="""A model generates one token at a time. Each call turns the new query and key with \
the dynamic NTK frequencies for the length so far, and caches the turned key. When does the newest \
token's output equal that of a plain run over all the tokens so far?""",
    hints=[
        "A plain run turns every key with the frequencies for the whole length. Which "
        "frequencies turned the keys in the cache?",
        "For which lengths are the frequencies the same from one call to the next?",
    ],
    options=[
        Option(
            "Always, since scores depend only on offsets",
            "The two rotations cancel down to an offset only if the query and the key were "
            "turned at the same frequencies.",
            "offsets-always-cancel",
        ),
        Option(
            "Never, since the frequencies change with every token",
            "Look at r for a sequence that is shorter than the training length.",
            "always-rescales",
        ),
        Option(
            "Only up to the training length",
            "After that the frequencies change with every token, and the cached keys go stale.",
        ),
        Option(
            "Up to `factor` times the training length",
            "The factor sets how fast r grows, not when it starts to.",
            "factor-is-a-threshold",
        ),
    ],
)


def llama3(omega: ndarray, factor: float, training_length: int, low: float, high: float) -> ndarray:
    return _blend(omega, factor, _ramp(_turns(omega, training_length), low, high))


def _turns(omega: ndarray, length: int) -> ndarray:
    return length * omega / (2 * np.pi)


def _ramp(turns: ndarray, low: float, high: float) -> ndarray:
    return np.clip((turns - low) / (high - low), 0, 1)


def _blend(omega: ndarray, factor: float, kept: ndarray) -> ndarray:
    return kept * omega + (1 - kept) * omega / factor


TURN_MISCOUNTED = (
    "Your count of turns is off. A full turn is 2π radians, and dividing by it needs brackets: "
    "`x / 2 * np.pi` multiplies by π."
)

RAMP_MISSES_ENDS = (
    "Your g does not run from 0 at `low` to 1 at `high`. Put each of them in for the turns, and "
    "see what comes out."
)

LLAMA3_SCALING = Function(
    id="llama3-scaling",
    title="Llama 3 scaling",
    name="llama3",
    points=3,
    minutes=10,
    contract="""Slow each pair according to its number of turns in training_length positions.

        omega: array (n,) of frequencies, in radians per position.  factor: at least 1.
        A pair with `high` turns or more keeps omega. One with `low` turns or fewer gets
        omega / factor. In between, the new frequency is g * omega + (1 - g) * omega /
        factor, where g rises linearly with the turns, from 0 at low to 1 at high.
        Returns a new array (n,).""",
    hints=[
        "A pair covers `training_length * omega` radians. How many full turns is that?",
        "Write g as a straight line through (low, 0) and (high, 1). After `np.clip` to between 0 "
        "and 1, the one formula covers all three kinds of pair.",
    ],
    cases=lambda rng: [
        (np.array([1, round(rng.uniform(0.12, 0.2), 2), 0.01]), 2.0, 64, 1.0, 4.0),
        (posenc_lib.frequencies(32), float(rng.integers(3, 33)), 2048, 2.0, 8.0),
        (posenc_lib.frequencies(64, base=5e5), 8.0, int(rng.integers(4000, 9000)), 0.5, 5.0),
    ],
    solution=llama3,
    mistakes=[
        Mistake(
            "ramp-reversed",
            "You slow the fast pairs and keep the slow ones. It is the slow pairs that would "
            "meet new angles.",
            lambda w, s, n, low, high: _blend(w, s, 1 - _ramp(_turns(w, n), low, high)),
        ),
        Mistake(
            "radians-not-turns",
            "You compare radians with `low` and `high`, which count full turns of 2π.",
            lambda w, s, n, low, high: _blend(w, s, _ramp(n * w, low, high)),
        ),
        Mistake(
            "ramp-not-clipped",
            "Your g runs past 0 and 1, so the fast pairs get faster still. Keep it between them.",
            lambda w, s, n, low, high: _blend(w, s, (_turns(w, n) - low) / (high - low)),
        ),
        Mistake(
            "blends-the-divisor",
            "The two ends are right. In between you blend the divisors, 1 and `factor`, and the "
            "scheme blends the frequencies themselves.",
            lambda w, s, n, low, high: w / (s + (1 - s) * _ramp(_turns(w, n), low, high)),
        ),
        Mistake(
            "thresholds-ignored",
            "Your result is right only for low = 1 and high = 4. Use the ones that are passed in.",
            lambda w, s, n, low, high: llama3(w, s, n, 1, 4),
        ),
        Mistake(
            "turn-miscounted",
            TURN_MISCOUNTED,
            lambda w, s, n, low, high: _blend(w, s, _ramp(n * w / 2 * np.pi, low, high)),
        ),
        Mistake(
            "turn-miscounted",
            TURN_MISCOUNTED,
            lambda w, s, n, low, high: _blend(w, s, _ramp(n * w / np.pi, low, high)),
        ),
        Mistake(
            "wavelength-for-turns",
            "You compare each pair's wavelength with `low` and `high`. They count how many "
            "wavelengths fit into the training length.",
            lambda w, s, n, low, high: _blend(w, s, _ramp(2 * np.pi / w, low, high)),
        ),
        Mistake(
            "whole-turns",
            "You round the turns down, which makes the ramp a staircase. Keep the fractions.",
            lambda w, s, n, low, high: _blend(w, s, _ramp(np.floor(_turns(w, n)), low, high)),
        ),
        Mistake(
            "turns-at-new-length",
            "You count the turns in the stretched context. What matters is how many the model "
            "saw in training.",
            lambda w, s, n, low, high: llama3(w, s, n * s, low, high),
        ),
        Mistake(
            "ramp-misses-its-ends",
            RAMP_MISSES_ENDS,
            lambda w, s, n, low, high: _blend(w, s, _ramp(_turns(w, n), low, low + high)),
        ),
        Mistake(
            "ramp-misses-its-ends",
            RAMP_MISSES_ENDS,
            lambda w, s, n, low, high: _blend(
                w, s, _ramp(_turns(w, n), 0, high) * (_turns(w, n) > low)
            ),
        ),
        Mistake(
            "speeds-up",
            "You multiply the slow pairs' frequencies by `factor`. To slow them, divide.",
            lambda w, s, n, low, high: llama3(w, 1 / s, n, low, high),
        ),
    ],
    atol=0,
    rtol=1e-4,
)

LENGTH_FOR_FACTOR = "You put in the new length for s, which is the ratio of the two lengths."

YARN_SCORES = Value(
    id="yarn-scores",
    title="YaRN's sharper scores",
    name="score_growth",
    points=1,
    minutes=3,
    contract="""YaRN stretches a context from 4,096 to 65,536 tokens. By what number does its
        attention factor multiply each score? Give at least two decimals.""",
    hints=[
        "First find s, and then the attention factor. `np.log` is the natural logarithm.",
        "A score is a dot product of two vectors. How many of them does RoPE multiply?",
    ],
    solution=posenc_lib.yarn_attention_factor(16) ** 2,
    mistakes=[
        Mistake(
            "not-squared",
            "That is the factor on each turned vector. A score is made from two of them.",
            posenc_lib.yarn_attention_factor(16),
        ),
        Mistake(
            "common-logarithm",
            "You used the logarithm to base 10, and ln is the natural one.",
            (1 + 0.1 * np.log10(16)) ** 2,
        ),
        Mistake(
            "length-for-factor",
            LENGTH_FOR_FACTOR,
            posenc_lib.yarn_attention_factor(65536) ** 2,
        ),
        Mistake("length-for-factor", LENGTH_FOR_FACTOR, posenc_lib.yarn_attention_factor(65536)),
        Mistake(
            "doubled",
            "Both vectors are scaled, but a dot product multiplies their two factors. It does "
            "not add them.",
            2 * posenc_lib.yarn_attention_factor(16),
        ),
        Mistake(
            "binary-logarithm",
            "You used the logarithm to base 2, and ln is the natural one.",
            (1 + 0.1 * np.log2(16)) ** 2,
        ),
    ],
    atol=0.01,  # admits squaring a factor that was first rounded to two decimals
)

EXERCISES = [
    CACHED_DECODING,
    POSITION_IDS,
    BFLOAT16_COLLISION,
    LINEAR_SCALING,
    DYNAMIC_NTK,
    DYNAMIC_CACHE,
    LLAMA3_SCALING,
    YARN_SCORES,
]

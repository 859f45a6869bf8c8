"""22.10: the six closing problems."""

from collections.abc import Callable
from dataclasses import replace
from functools import lru_cache

import numpy as np
from numpy import ndarray
from numpy.random import Generator

import posenc_lib
from autograder.checks.kinds import Choice, Function, Mistake, Option, Value
from autograder.checks.outcome import Case
from autograder.checks.plain import render
from autograder.checks.verdict import Verdict, failed

from .inputs import ANGLE_TOLERANCE, far_positions, other_base, values
from .odd_designs import ADVICE, odd_cases, verify_design
from .rope import BASE_IGNORED, ROPE, ROPE_MISTAKES, rope
from .sinusoidal import BASE_NOT_NAMED

TURN = 2 * np.pi


def slowest_period(d_model: int, base: float) -> float:
    return TURN / posenc_lib.frequencies(d_model, base=base)[-1]


PERIOD_MISTAKES = [
    Mistake(
        "base-as-divisor",
        "That is 2π times the base. The exponent 2i/d stops short of 1, so the slowest frequency "
        "is a little above 1/base. What is i for the last pair?",
        lambda d, base: TURN * base,
    ),
    Mistake(
        "last-column-exponent",
        "Your exponent is (d - 1)/d, from the number of the last column. That column is a "
        "cosine, and shares the frequency of the sine before it.",
        lambda d, base: TURN * base ** ((d - 1) / d),
    ),
    Mistake(
        "no-two-pi",
        "That is how many positions the pair takes to turn by one radian. A cycle is a full turn.",
        lambda d, base: slowest_period(d, base) / TURN,
    ),
    Mistake(
        "half-turn",
        "That is half a turn. The sine is back at 0 there, but the cosine is at -1.",
        lambda d, base: slowest_period(d, base) / 2,
    ),
    Mistake(
        "halved-exponent",
        "Your exponent is i/d. Pair i has the exponent 2i/d.",
        lambda d, base: slowest_period(d, base**0.5),
    ),
    Mistake(
        "column-as-pair",
        "You put a column's number in place of i. Each pair has two columns, so the last i is "
        "about half the width.",
        lambda d, base: slowest_period(d, base**2),
    ),
    Mistake(
        "frequency-not-period",
        "That is the frequency, the angle of one step. How many such steps make a full turn?",
        lambda d, base: TURN / slowest_period(d, base),
    ),
    Mistake(
        "times-frequency",
        "You multiply 2π by the frequency. A slower pair needs more positions for a turn, so "
        "divide.",
        lambda d, base: TURN**2 / slowest_period(d, base),
    ),
    Mistake(
        "degrees",
        "You take a full turn to be 360. The angles are in radians.",
        lambda d, base: 360 * slowest_period(d, base) / TURN,
    ),
    Mistake(
        "fastest-pair",
        "That is the cycle of the first pair, the fastest. The slowest is the last.",
        lambda d, base: TURN,
    ),
]


def _within_a_position(value: complex) -> Verdict | None:
    period = slowest_period(64, 10000)
    if np.isreal(value) and np.floor(period) <= np.real(value) <= np.ceil(period):
        return None
    advice = "That is not the length of the cycle."
    if abs(value - period) < 0.01 * period:
        advice = "That is close. Give it to the nearest position, and round only at the end."
    return failed(advice, evidence=f"yours: {render(value, 7)}")


SLOW_CYCLE = Value(
    id="slow-cycle",
    title="One cycle of the slowest pair",
    name="slow_cycle",
    points=2,
    minutes=5,
    contract="""The number of positions in one full cycle of columns 62 and 63,
        at d = 64 and base 10000. A number, right to the nearest position.""",
    hints=[
        "Columns 62 and 63 are the sine and cosine of one angle. Which pair i are they?",
        "That angle grows by `base ** (-2i / d)` radians per position. How many positions does "
        "it need for a full turn?",
    ],
    remark="A text of a few thousand tokens never sees this pair come round.",
    solution=slowest_period(64, 10000),
    verify=_within_a_position,
    mistakes=[replace(m, answer=m.answer(64, 10000)) for m in PERIOD_MISTAKES],
    rtol=2e-3,  # a mistake is still recognised when it is rounded
)

SLOW_CYCLE_ANY = Function(
    id="slow-cycle-any",
    title="The slowest cycle at any width",
    name="slowest_period",
    points=2,
    minutes=5,
    contract="""The number of positions in one full cycle of the encoding's last column.

        d_model: an integer, at least 2. An odd width ends on a sine with no cosine.
        base: a number above 1.
        Returns a number, which need not be whole.""",
    hints=[
        "Column c belongs to pair `c // 2`, whether it is a sine or a cosine.",
        "The last column is `d_model - 1`. Find its pair, then that pair's frequency, then the "
        "period. Try widths 6 and 7 by hand.",
    ],
    cases=lambda rng: [
        (4, 100.0),
        (2, other_base(rng)),
        (64, 10000.0),
        (2 * int(rng.integers(3, 30)), other_base(rng)),
        (2 * int(rng.integers(2, 8)) + 1, other_base(rng)),
    ],
    solution=slowest_period,
    mistakes=[
        *PERIOD_MISTAKES,
        Mistake(
            "even-widths-only",
            "That is right for even widths. At an odd width the last column is a sine that "
            "starts a new pair, so its 2i is not d - 2.",
            lambda d, base: TURN * base ** ((d - 2) / d),
        ),
        Mistake(
            "lone-sine-skipped",
            "That is right for even widths. At an odd width you stop at the last whole pair, "
            "but the lone sine after it is slower still.",
            lambda d, base: TURN * base ** (2 * (d // 2 - 1) / d),
        ),
        Mistake("base-ignored", BASE_IGNORED, lambda d, base: slowest_period(d, 10000)),
        Mistake(
            "one-pair-too-far",
            "That is right for odd widths. An even width has d/2 pairs, counted from 0, so the "
            "last is not pair d/2.",
            lambda d, base: TURN * base ** (2 * (d // 2) / d),
        ),
        Mistake(
            "column-as-pair",
            "You put the last column's number in place of i. Column c belongs to pair `c // 2`.",
            lambda d, base: TURN * base ** (2 * (d - 1) / d),
        ),
        Mistake(
            "every-period",
            "Those are the cycles of all the pairs. Return that of the last.",
            lambda d, base: TURN / posenc_lib.frequencies(d, base=base),
        ),
        BASE_NOT_NAMED["frequencies"],
    ],
    allowed=[posenc_lib.frequencies],
    atol=1,  # whole positions pass, as they do in slow-cycle
)


def similarity(k: int, d_model: int, base: float) -> float:
    return np.cos(k * posenc_lib.frequencies(d_model, base=base)).sum()


SIMILARITY = Function(
    id="offset-dot-product",
    title="The dot product, without the position",
    name="similarity",
    points=2,
    minutes=8,
    contract="""PE(p) · PE(p + k) for the sinusoidal encoding, from a formula with no p in it.

        k: an integer, which may be 0 or negative.
        d_model: an even integer.  base: a number.
        Returns a number.""",
    hints=[
        "Write out what one pair adds to the dot product: a product of two sines, plus a product "
        "of two cosines.",
        "cos(a - b) = cos a cos b + sin a sin b. What is a - b here? Then sum over the pairs.",
    ],
    cases=lambda rng: [
        (int(rng.integers(1, 6)), 2, 10000.0),
        (0, 6, 100.0),
        (int(rng.integers(2, 6)), 8, 100.0),
        (-int(rng.integers(10, 99)), 12, 10000.0),
        (int(rng.integers(4000, 5000)), 32, other_base(rng)),
    ],
    solution=similarity,
    mistakes=[
        Mistake(
            "term-per-column",
            "Your result is twice too large. A sine column and a cosine column make one term "
            "between them, so there are d/2 terms.",
            lambda k, d, base: 2 * similarity(k, d, base),
        ),
        Mistake(
            "sines",
            "You sum sines, which gives 0 at k = 0. But a vector's dot product with itself is "
            "its squared length. Which angle-difference formula has a plus sign in it?",
            lambda k, d, base: np.sin(k * posenc_lib.frequencies(d, base=base)).sum(),
        ),
        Mistake(
            "averaged",
            "That is the cosine of the angle between the encodings. The dot product sums the "
            "terms, and does not average them.",
            lambda k, d, base: similarity(k, d, base) / (d / 2),
        ),
        Mistake(
            "halved-exponent",
            ADVICE["halved-exponent"],
            lambda k, d, base: similarity(k, d, base**0.5),
        ),
        Mistake("base-ignored", BASE_IGNORED, lambda k, d, base: similarity(k, d, 10000)),
        Mistake(
            "not-summed",
            "That is each pair's own term. The dot product is their sum.",
            lambda k, d, base: np.cos(k * posenc_lib.frequencies(d, base=base)),
        ),
        Mistake(
            "sum-inside-cosine",
            "You add the angles and take one cosine. Each pair has a cosine of its own: add those.",
            lambda k, d, base: np.cos(k * posenc_lib.frequencies(d, base=base).sum()),
        ),
        Mistake(
            "offset-ignored",
            "Your result is always that for k = 1. The angle between two hands grows with k.",
            lambda k, d, base: similarity(1, d, base),
        ),
        Mistake(
            "exponent-sign",
            "Your later pairs turn faster than the first. The angle is k times the frequency, and "
            "the frequency has a negative exponent.",
            lambda k, d, base: similarity(k, d, 1 / base),
        ),
        Mistake(
            "one-frequency",
            "Every pair gives you cos(k), but only the first has frequency 1.",
            lambda k, d, base: similarity(k, d, 1),
        ),
        Mistake(
            "too-many-pairs",
            "You sum d terms. There are only d/2 pairs, and each gives one.",
            lambda k, d, base: similarity(k, 2 * d, base**2),
        ),
        BASE_NOT_NAMED["frequencies"],
    ],
    allowed=[posenc_lib.frequencies],
    atol=ANGLE_TOLERANCE,
)

ROPE_AGAIN = replace(
    ROPE,
    id="rope-again",
    title="RoPE, from memory",
    points=3,
    minutes=10,
    remark="Run the next cell to try it on two pairs of positions.",
)

EXACT_COLLISION = Choice(
    id="exact-collision",
    title="Do two positions ever coincide?",
    name="exact_collision",
    points=1,
    minutes=3,
    contract="Positions are whole numbers. In exact arithmetic, when do two different positions "
    "get the very same encoding at $d = 2$?",
    hints=[
        "The two points coincide when their angles differ by a whole number of turns.",
        "Suppose that k = 2πn for whole numbers k and n. What would that say about π?",
    ],
    options=[
        Option(
            "Whenever they are 6 apart, as that is one turn of the circle.",
            "Six radians fall short of a turn by 0.28. The points are near, but not the same.",
            "rounded-period",
        ),
        Option(
            "First at 710 apart, which makes 113 whole turns.",
            "That would make π equal to 355/113. It is a superb approximation, and no more.",
            "near-miss",
        ),
        Option(
            "Never, however far apart they are.",
            "Yes. If k positions made n whole turns, π would be the fraction k/2n, and π is "
            "irrational.",
        ),
        Option(
            "Sooner or later, because a circle has only so much room.",
            "Limited room forces the points to come as close as you like. But a circle holds "
            "infinitely many points, so it does not force any two to coincide.",
            "close-is-not-equal",
        ),
    ],
)


@lru_cache(maxsize=256)  # several of the mistakes repeat the one long search
def _first_below(tolerance: float, distance: Callable[[ndarray], ndarray]) -> int:
    k = np.arange(1, 1001)
    while not (close := distance(k) < tolerance).any():
        k = np.arange(k[-1] + 1, 2 * k[-1])
    return int(k[close.argmax()])


def _chord(k: ndarray) -> ndarray:
    return 2 * np.abs(np.sin(k / 2))


def first_collision(tolerance: float) -> int:
    return _first_below(tolerance, _chord)


def _with_distance(distance: Callable[[ndarray], ndarray]) -> Callable[[float], int]:
    return lambda tolerance: _first_below(tolerance, distance)


def _giving_up(result: int | None) -> Callable[[float], int | None]:
    return lambda tolerance: k if (k := first_collision(tolerance)) < 100_000 else result


def _collision_cases(rng: Generator) -> list[Case]:
    # Each band has a different answer. Only the last case is a long search, so loops stay quick.
    bands = [(1, 1.9), (0.3, 0.9), (0.16, 0.27), (0.135, 0.149), (0.02, 0.12), (0.009, 0.017)]
    drawn = [round(rng.uniform(low, high), 3) for low, high in bands]
    return [(tolerance,) for tolerance in (0.3, 0.1, *drawn, 0.01, 0.001, 1e-5)]


FIRST_COLLISION = Function(
    id="first-collision",
    title="The first near miss",
    name="first_collision",
    points=3,
    minutes=8,
    contract="""The smallest whole k >= 1 for which two encodings k apart, at d = 2, lie at a
        Euclidean distance of less than tolerance.

        tolerance: a number from 1e-5 to 2. The answer can run to several hundred thousand.
        Returns an integer.""",
    hints=[
        "The distance depends only on k, and the formula is just above. There is no need to "
        "build any encodings.",
        "Count up from k = 1, and stop at the first k that is close enough. A `while` loop needs "
        "no upper limit, and `math.sin` is quicker than `np.sin` on single numbers.",
    ],
    cases=_collision_cases,
    solution=first_collision,
    mistakes=[
        Mistake(
            "starts-at-zero",
            "Every position is at distance 0 from itself. Start the search at k = 1.",
            lambda tolerance: 0,
        ),
        Mistake(
            "one-too-small",
            "Your answer is always 1 too small. Do you return an index into an array whose "
            "first entry is for k = 1?",
            lambda tolerance: first_collision(tolerance) - 1,
        ),
        Mistake(
            "one-too-large",
            "Your answer is always 1 too large. Does k go up once more after the test succeeds?",
            lambda tolerance: first_collision(tolerance) + 1,
        ),
        Mistake(
            "sine-only",
            "You compare only the sines. Those also agree after half a turn, when the cosines "
            "are opposite and the points are as far apart as they can be.",
            _with_distance(lambda k: np.abs(np.sin(k))),
        ),
        Mistake(
            "whole-angle",
            "You take the sine of k. The chord of an angle k needs the sine of half of it.",
            _with_distance(lambda k: 2 * np.abs(np.sin(k))),
        ),
        Mistake(
            "half-chord",
            "Your distance is half the true one: the factor of 2 is missing.",
            _with_distance(lambda k: np.abs(np.sin(k / 2))),
        ),
        Mistake(
            "squared-distance",
            "You compare the squared distance with the tolerance. Take its square root first.",
            _with_distance(lambda k: 4 * np.sin(k / 2) ** 2),
        ),
        Mistake(
            "no-absolute-value",
            "Your distance goes negative after one turn, and then passes any test. Take its "
            "absolute value.",
            _with_distance(lambda k: 2 * np.sin(k / 2)),
        ),
        Mistake(
            "search-too-short",
            "Your search ends too soon for the smallest tolerance, and returns `None`. The "
            "answer can be several hundred thousand.",
            _giving_up(None),
        ),
        Mistake(
            "nothing-found",
            "At the smallest tolerance you return 1. `argmax` gives index 0 when nothing is "
            "True, so your range of k is probably too short.",
            _giving_up(1),
        ),
        Mistake(
            "starts-at-two",
            "You never try k = 1. With a large tolerance, even neighbours are close enough.",
            _with_distance(lambda k: np.where(k > 1, _chord(k), np.inf)),
        ),
        Mistake(
            "one-side-only",
            "`k % (2π)` is small only just after a whole turn. A point that stops just short of "
            "one is as close: 6 is an example.",
            _with_distance(lambda k: k % TURN),
        ),
        Mistake(
            "returns-distance",
            "That is the distance at the first near miss. Return its k.",
            lambda tolerance: _chord(np.array(first_collision(tolerance))),
        ),
    ],
    allowed=[posenc_lib.sinusoidal],
)


def hybrid(positions: ndarray, table: ndarray, base: float) -> ndarray:
    return posenc_lib.hybrid(positions, table, base=base)


def _hybrid_cases(rng: Generator) -> list[Case]:
    def across_the_seam(n: int) -> ndarray:
        return rng.permutation([0, n - 1, n - 1, n, n + 1, *far_positions(rng, 4)])

    return [
        (np.array([2, 3, 0, 5]), values(rng, 3, 2), 10000.0),
        (np.array([3, 0, 4]), values(rng, 5, 4), 100.0),
        (np.array([rng.integers(4500, 5000), rng.integers(7, 20)]), values(rng, 6, 4), 100.0),
        (across_the_seam(512), values(rng, 512, 6), 10000.0),
        (across_the_seam(700), values(rng, 700, 8), other_base(rng)),
    ]


def _waves(positions: ndarray, table: ndarray, base: float) -> ndarray:
    return posenc_lib.sinusoidal(positions, table.shape[1], base=base)


def _with_seam(seam: int, positions: ndarray, table: ndarray, base: float) -> ndarray:
    out = _waves(positions, table, base)
    out[positions < seam] = table[positions[positions < seam]]
    return out


def _restarting(positions: ndarray, table: ndarray, base: float) -> ndarray:
    out, beyond = hybrid(positions, table, base), positions >= len(table)
    out[beyond] = _waves(positions[beyond] - len(table), table, base)
    return out


HYBRID = Function(
    id="hybrid",
    title="A table, then waves",
    name="hybrid",
    points=3,
    minutes=8,
    contract="""Row p of the table for p < len(table), and the sinusoidal PE(p) from there on.

        positions: integer array (L,), none negative, in any order.
        table: array (n, d) with d even, and any n.  base: a number.
        Returns a new array (L, d), and leaves the table as it is.""",
    hints=[
        "The sinusoidal encoding exists at every position, so you can start with it for all rows.",
        "`positions < len(table)` picks out the rows to overwrite. Use it on `positions` too, "
        "before you index the table.",
    ],
    cases=_hybrid_cases,
    solution=hybrid,
    mistakes=[
        Mistake(
            "restarts-at-zero",
            "Your sinusoids start again from 0 at the end of the table. Encode the true position.",
            _restarting,
        ),
        Mistake(
            "seam-too-early",
            "The table's last row is never used. Position `len(table) - 1` still has a row.",
            lambda p, table, base: _with_seam(len(table) - 1, p, table, base),
        ),
        Mistake(
            "seam-too-late",
            "You look up position `len(table)`, which has no row. It is the first sinusoidal one.",
            lambda p, table, base: _with_seam(len(table) + 1, p, table, base),
        ),
        Mistake(
            "fixed-seam",
            "You switch at 512 whatever the table's size. Switch at `len(table)`.",
            lambda p, table, base: _with_seam(512, p, table, base),
        ),
        Mistake(
            "looks-up-every-position",
            "You index the table with positions that it lacks. `np.where` evaluates both of its "
            "branches in full, so pick out the small positions first.",
            lambda p, table, base: table[p],
        ),
        Mistake(
            "last-row-repeated",
            "Every position past the table gets its last row, so they all look alike.",
            lambda p, table, base: table[np.minimum(p, len(table) - 1)],
        ),
        Mistake(
            "wraps-round",
            "Positions past the table wrap round to its start, and look like early ones.",
            lambda p, table, base: table[p % len(table)],
        ),
        Mistake(
            "table-ignored",
            "Every row is sinusoidal. Positions below `len(table)` should come from the table.",
            _waves,
        ),
        Mistake(
            "positions-ignored",
            "You use the row number as the position. Read each row's from `positions`.",
            lambda p, table, base: hybrid(np.arange(len(p)), table, base),
        ),
        Mistake("base-ignored", BASE_IGNORED, lambda p, table, base: hybrid(p, table, 10000)),
        Mistake(
            "all-or-nothing",
            "You choose between the table and the sinusoids once, for all the positions. One call "
            "can hold both kinds, so choose for each position.",
            lambda p, table, base: table[p] if p.max() < len(table) else _waves(p, table, base),
        ),
        Mistake(
            "rows-regrouped",
            "The rows are right, but all the learned ones come first. The positions may be in any "
            "order, and row j belongs to `positions[j]`.",
            lambda p, table, base: hybrid(
                p[np.argsort(p >= len(table), kind="stable")], table, base
            ),
        ),
        Mistake(
            "table-plus-waves",
            "You add the sinusoids to the table's rows. A position gets one or the other.",
            lambda p, table, base: hybrid(
                p, table + _waves(np.arange(len(table)), table, base), base
            ),
        ),
        *BASE_NOT_NAMED.values(),
    ],
    allowed=[posenc_lib.sinusoidal, posenc_lib.frequencies, posenc_lib.lookup],
    atol=ANGLE_TOLERANCE,
)


def _step(start: int, end: int) -> ndarray:
    here, there = posenc_lib.hybrid([start, end], posenc_lib.learned_table(512, 64))
    return there - here


def _step_from(position: int) -> float:
    return float(np.linalg.norm(_step(position, position + 1)))


def _last_row_to_waves_at(position: int) -> float:
    last_row = posenc_lib.learned_table(512, 64)[-1]
    return float(np.linalg.norm(posenc_lib.sinusoidal(position, 64) - last_row))


WRONG_WAVES = (
    "That is close, as every sinusoidal encoding is about that far from a small row. But the "
    "step is from position 511, the table's last row, to PE(512)."
)


SEAM_JUMP = Value(
    id="seam-jump",
    title="The jump at the seam",
    name="seam_jump",
    points=1,
    minutes=4,
    contract="""With the table above and base 10000: the Euclidean distance from the last learned
        encoding to the first sinusoidal one. A number, right to three decimals.""",
    hints=[
        "The table has 512 rows. Which position has the last of them?",
        "Encode that position and the next, subtract, and use `np.linalg.norm`.",
    ],
    solution=_step_from(511),
    mistakes=[
        Mistake(
            "both-learned",
            "That is the step from 510 to 511, and both of those are rows of the table.",
            _step_from(510),
        ),
        Mistake(
            "both-sinusoidal",
            "That is a step between two sinusoidal encodings. The table's rows are 0 to 511.",
            _step_from(512),
        ),
        Mistake("squared", "That is the square of the distance.", _step_from(511) ** 2),
        Mistake(
            "length-only",
            "That is √32, the length of a sinusoidal encoding, and a good guess. The table's row "
            "is small but not zero, so measure the distance from it.",
            np.sqrt(32),
        ),
        *(Mistake("wrong-position", WRONG_WAVES, _last_row_to_waves_at(p)) for p in (0, 511, 513)),
        Mistake("wrong-position", WRONG_WAVES, np.linalg.norm(_step(510, 512))),
        Mistake(
            "too-few-decimals",
            "That is right as far as it goes. Give three decimals, or the expression itself.",
            round(_step_from(511), 2),
        ),
        Mistake(
            "absolute-differences",
            "You add up the sizes of the differences. The Euclidean distance is the root of the "
            "sum of their squares.",
            np.abs(_step(511, 512)).sum(),
        ),
    ],
    atol=1e-3,  # the wrong positions are only 0.002 to 0.01 away
)


def _on_first_channels(even_rope: Callable[..., ndarray], spare: int = 1) -> Callable[..., ndarray]:
    def odd_rope(x: ndarray, positions: ndarray, base: float) -> ndarray:
        width = max(x.shape[1] - spare, 2)
        return np.hstack([even_rope(x[:, :width], positions, base), x[:, width:]])

    return odd_rope


def rope_odd(x: ndarray, positions: ndarray, base: float) -> ndarray:
    return posenc_lib.rope(x, positions, base=base, rotary_dim=x.shape[1] - 1)


def _refusing(x: ndarray, positions: ndarray, base: float) -> ndarray:
    raise ValueError("d must be even")


REFUSES = Mistake(
    "raises-error",
    "Your function raises an error at an odd width. That is what most libraries do, and it is "
    "better than a wrong result. But this problem asks for a design that works: what could you "
    "do with the channel that has no partner?",
    _refusing,
)

ROPE_ODD = Function(
    id="rope-odd",
    title="RoPE at an odd width",
    name="rope_odd",
    points=4,
    minutes=15,
    contract="""RoPE for an odd width. The design is yours, within these rules.

        x: array (L, d) with d odd and at least 3.  base: a number.
        positions: integer array (L,), in any order, and perhaps repeated.
        Returns a new array, (L, d) or (L, d + 1), and leaves x as it is.

        - Every row keeps its length, and scores depend on position only by the offset.
        - At position 0, every channel of x comes through unchanged.
        - Channels turn in pairs, in either layout. At most one channel of x stays still.
        - Pair i turns anticlockwise by position * base ** (-2i / w), from i = 0.
          You choose w: d - 1, d or d + 1.""",
    hints=[
        "Most libraries raise an error here, since one channel has no partner. You could leave "
        "it without one, or give it one.",
        "What does a channel that never turns add to a score? Does that depend on position?",
        "If you give it a partner, choose one that adds nothing to the row's length. After the "
        "turn, both channels of that pair hold part of the original.",
    ],
    remark="Your design keeps every length, and its scores depend only on the offset.",
    cases=odd_cases,
    solution=rope_odd,
    verify=verify_design,
    refusal=REFUSES,
    mistakes=[
        Mistake("drops-channel", ADVICE["drops-channel"], lambda x, p, b: rope(x[:, :-1], p, b)),
        Mistake(
            "pads-then-cuts",
            ADVICE["pads-then-cuts"],
            lambda x, p, base: rope(np.pad(x, [(0, 0), (0, 1)]), p, base)[:, :-1],
        ),
        Mistake("too-few-pairs", ADVICE["too-few-pairs"], _on_first_channels(rope, spare=3)),
        Mistake(
            "pads-with-content",
            ADVICE["pads-with-content"],
            lambda x, p, base: rope(np.pad(x, [(0, 0), (0, 1)], mode="edge"), p, base),
        ),
        REFUSES,
        BASE_NOT_NAMED["frequencies"],
        *(
            replace(mistake, answer=_on_first_channels(mistake.answer))
            for mistake in ROPE_MISTAKES
            if mistake.name not in ("half-layout", "pairs-not-put-back")  # both keep the scores
        ),
    ],
    allowed=[posenc_lib.frequencies],
    atol=ANGLE_TOLERANCE,
)

EXERCISES = [
    SLOW_CYCLE,
    SLOW_CYCLE_ANY,
    SIMILARITY,
    ROPE_AGAIN,
    EXACT_COLLISION,
    FIRST_COLLISION,
    HYBRID,
    SEAM_JUMP,
    ROPE_ODD,
]

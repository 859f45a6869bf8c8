"""What several of this notebook's exercises use."""

from collections.abc import Callable

from numpy import ndarray

import posenc_lib
from autograder.checks.kinds import Mistake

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


def frequency_mistakes(rebased: Callable[[Callable[[float], float]], object]) -> list[Mistake]:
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

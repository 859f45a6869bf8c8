"""What the commands share: declaring options, and printing."""

import math
from argparse import ArgumentTypeError, Namespace
from collections.abc import Callable

from autograder.sandbox.limits import Limits

AddOption = Callable[..., object]
# Declares a command from its function and a summary, and returns the way to add its options.
AddCommand = Callable[[Callable[[Namespace], int], str], AddOption]


def printable(text: str) -> str:
    """Students choose their files' names, and a terminal would obey control codes in them."""
    return "".join(c if c.isprintable() or c == "\n" else "?" for c in text)


def positive(kind: Callable[[str], float]) -> Callable[[str], float]:
    def positive_number(text: str) -> float:
        if not (math.isfinite(number := kind(text)) and 0 < number <= 1e6):
            raise ArgumentTypeError(f"{text} is not above 0 and at most 1000000")
        return number

    return positive_number


def add_limit(add: AddOption, flag: str, field: str, unit: str, text: str) -> None:
    kind = positive(float if field == "seconds" else int)
    details = {"dest": field, "metavar": unit, "default": getattr(Limits, field)}
    add(flag, type=kind, help=f"{text} (default: %(default)s)", **details)

"""22.6: a learned table of positions."""

from collections.abc import Callable

import numpy as np
from numpy import ndarray
from numpy.random import Generator

import posenc_lib
from autograder.checks.kinds import Function, Mistake
from autograder.checks.outcome import Case

from .inputs import values


def lookup(table: ndarray, positions: ndarray) -> ndarray:
    return posenc_lib.lookup(table, positions)


def _lookup_cases(rng: Generator) -> list[Case]:
    small, rows = values(rng, 4, 2), int(rng.integers(6, 10))
    table, wide = values(rng, rows, 3), values(rng, 3, 5)
    return [
        (small, np.array([2, 1])),
        (small, np.array([3, 1, 1])),
        (small, np.array([0, 2, 1])),
        (small, np.array([2])),  # `if positions < 0` works on one position, and on no more
        (small, np.array([4])),
        (small, np.array([-1])),
        (wide, rng.permutation([0, 0, 1, 2, 2, 2, 1])),
        (table, rng.permutation(rows)[:5]),
        (table, np.array([1, rows + rng.integers(1, 5000), 2])),
        (table, np.array([2, -rng.integers(2, rows), 1])),
    ]


def _refusing(bad: Callable[[ndarray, ndarray], object]) -> Callable[..., ndarray]:
    """NumPy's own indexing, behind a guard that refuses whatever `bad` says."""

    def wrong(table: ndarray, positions: ndarray) -> ndarray:
        if bad(table, positions):
            raise ValueError("no such position")
        return table[positions]

    return wrong


def _inside(table: ndarray, positions: ndarray) -> ndarray:
    return (positions >= 0) & (positions < len(table))


SILENT = "The model would run on with wrong positions, and nobody would know. Raise `ValueError`."

LOOKUP = Function(
    id="table-lookup",
    title="A lookup that knows its limits",
    name="lookup",
    points=2,
    minutes=6,
    contract="""The table's row for each position.

        table: array (max_positions, d).
        positions: integer array (L,), in any order, and perhaps with repeats.
        Returns an array (L, d).
        Raises ValueError if any position is not one of 0, 1, ..., max_positions - 1.
        (An IndexError or a failed assert also counts as a refusal.)""",
    hints=[
        "Indexing with an integer array picks all the rows at once. Test the positions before "
        "you index, and stop with `raise ValueError(...)`.",
        "A position can be too large or too small. Compare the smallest and the largest position "
        "with the first and the last row.",
    ],
    remark="An error that names the table's size is the kindest thing such a model can say.",
    cases=_lookup_cases,
    solution=lookup,
    mistakes=[
        Mistake(
            "negative-wraps",
            "A negative position gets through, and NumPy counts it from the end of the table: "
            "-1 gets the last row. Refuse positions below 0 as well.",
            lambda table, positions: table[positions],
        ),
        Mistake(
            "some-positions-unchecked",
            "You refuse a negative position on its own, but not one among good ones. Test them "
            "all, and refuse if any is outside the table.",
            _refusing(lambda table, positions: (positions < 0).all()),
        ),
        Mistake(
            "last-row-refused",
            "You refuse the last row. A table of n rows has a row for position n - 1.",
            _refusing(lambda table, p: p.min() < 0 or p.max() >= len(table) - 1),
        ),
        Mistake(
            "first-row-refused",
            "You refuse position 0, which is the table's first row.",
            _refusing(lambda table, p: p.min() <= 0),
        ),
        Mistake(
            "width-as-limit",
            "You compare the positions with the table's width. The limit is its number of rows, "
            "`table.shape[0]`.",
            _refusing(lambda table, p: p.min() < 0 or p.max() >= table.shape[1]),
        ),
        Mistake(
            "length-as-limit",
            "You refuse when there are more positions than rows. Positions may repeat, so it is "
            "their values that have to fit, and not their number.",
            _refusing(lambda table, p: p.min() < 0 or len(p) > len(table)),
        ),
        Mistake(
            "clipped",
            f"You give a position outside the table the nearest row. {SILENT}",
            lambda table, positions: table.take(positions, axis=0, mode="clip"),
        ),
        Mistake(
            "wraps-round",
            f"Past the end, you start again from the top of the table. {SILENT}",
            lambda table, positions: table[positions % len(table)],
        ),
        Mistake(
            "zeros-outside",
            f"You give a position outside the table a row of zeros. {SILENT}",
            lambda table, p: table[p % len(table)] * _inside(table, p)[:, None],
        ),
        Mistake(
            "bad-positions-dropped",
            "You leave out the positions that have no row, so the result no longer lines up with "
            "the tokens. Raise `ValueError`.",
            lambda table, positions: table[positions[_inside(table, positions)]],
        ),
        Mistake(
            "returns-none",
            "For a bad position you return `None`, perhaps after printing a message. The caller "
            "would carry on. Stop it with `raise ValueError(...)`.",
            lambda table, p: table[p] if _inside(table, p).all() else None,
        ),
        Mistake(
            "positions-ignored",
            "You return the first L rows. The positions can be any rows, in any order.",
            lambda table, positions: table[: len(positions)],
        ),
        Mistake(
            "positions-from-one",
            "Every row is one too early. Positions count from 0, like the rows.",
            lambda table, positions: table[positions - 1],
        ),
        Mistake(
            "array-in-if",
            "One good position works, but several raise an error. `if positions < 0` asks for one "
            "truth value from a whole array. Ask whether `.any()` entry is outside the table.",
            _refusing(lambda table, p: p < 0 or p >= len(table)),
        ),
        Mistake(
            "count-as-limit",
            "You compare the positions with how many of them there are. The limit is the table's "
            "number of rows, `len(table)`.",
            _refusing(lambda table, p: p.min() < 0 or p.max() >= len(p)),
        ),
    ],
)


def table_cost(max_positions: int, d_model: int, bits: int) -> tuple[int, int]:
    parameters = max_positions * d_model
    return parameters, parameters * bits // 8


TABLE_COST = Function(
    id="table-cost",
    title="What the table costs",
    name="table_cost",
    points=1,
    minutes=3,
    contract="""The size of a learned table for positions 0 to max_positions - 1.

        max_positions, d_model: integers.
        bits: the size of one number, such as 32 for float32. It is a multiple of 8.
        Returns two whole numbers: (parameters, bytes).""",
    hints=[
        "Every entry of the table is a parameter. What is the table's shape?",
        "A byte is 8 bits, so one float32 takes 4 bytes.",
    ],
    cases=lambda rng: [
        (8, 4, 32),
        (int(rng.integers(9, 100)), int(rng.integers(5, 9)), 16),
        (512 * int(rng.integers(3, 9)), 64 * int(rng.integers(2, 17)), 64),
    ],
    solution=table_cost,
    mistakes=[
        Mistake(
            "bits-as-bytes",
            "Your second number is in bits. There are 8 bits in a byte.",
            lambda rows, d, bits: table_cost(rows, d, 8 * bits),
        ),
        Mistake(
            "always-float32",
            "You count 4 bytes for every number, which is right only for float32. Use `bits`.",
            lambda rows, d, bits: table_cost(rows, d, 32),
        ),
        Mistake(
            "kilobytes",
            "Your second number is in kilobytes. Give it in bytes.",
            lambda rows, d, bits: (rows * d, rows * d * bits / 8 / 1024),
        ),
        Mistake(
            "row-missing",
            "You are one row short. Positions 0 to n - 1 need n rows.",
            lambda rows, d, bits: table_cost(rows - 1, d, bits),
        ),
        Mistake(
            "order-swapped",
            "The numbers are right, but the parameters come first and the bytes second.",
            lambda rows, d, bits: table_cost(rows, d, bits)[::-1],
        ),
        Mistake(
            "kilobytes",
            "Your second number is in kilobytes. Give it in bytes.",
            lambda rows, d, bits: (rows * d, rows * d * bits // 8 // 1024),
        ),
        Mistake(
            "times-eight",
            "You multiply the bits by 8. A byte is 8 bits, so there are fewer bytes than bits.",
            lambda rows, d, bits: table_cost(rows, d, 64 * bits),
        ),
        Mistake(
            "one-number-only",
            "Your second number is the size of one parameter. Give that of the whole table.",
            lambda rows, d, bits: (rows * d, bits // 8),
        ),
    ],
)


def table_gradient(positions: ndarray, upstream: ndarray, max_positions: int) -> ndarray:
    return posenc_lib.table_gradient(positions, upstream, max_positions)


def _gradient_cases(rng: Generator) -> list[Case]:
    rows = int(rng.integers(7, 12))
    return [
        (np.array([1, 0, 1]), values(rng, 3, 2), 4),
        (np.array([4, 0, 2]), values(rng, 3, 4), 5),
        (rng.permutation([0, 1, 2, 0, 1, 2, 3, 0, 1]), values(rng, 9, 3), 6),
        (rng.integers(1, rows - 1, 20), values(rng, 20, 5), rows),
    ]


def _overwrites(positions: ndarray, upstream: ndarray, max_positions: int) -> ndarray:
    gradient = np.zeros((max_positions, upstream.shape[1]))
    gradient[positions] += upstream
    return gradient


def _uses(positions: ndarray, upstream: ndarray, max_positions: int) -> ndarray:
    return table_gradient(positions, np.ones_like(upstream), max_positions)


AVERAGED = (
    "You average the tokens that share a position. Each use of a row changes the loss, and the "
    "changes add up."
)

TABLE_GRADIENT = Function(
    id="table-gradient",
    title="The table's gradient",
    name="table_gradient",
    points=3,
    minutes=8,
    contract="""The gradient of the loss with respect to the whole table.

        positions: integer array (N,), the position of each token in a batch. They are
        all inside the table, and may repeat.
        upstream: array (N, d). Row t is the gradient for the vector that token t got.
        max_positions: the table's number of rows.
        Returns an array (max_positions, d).""",
    hints=[
        "Start from zeros in the shape of the table. Each token contributes to one row.",
        "Loop over the tokens, and add each one's upstream row to the row of its position. "
        "`np.add.at` does the same without a loop.",
    ],
    remark="Word embeddings get their gradients in just the same way.",
    cases=_gradient_cases,
    solution=table_gradient,
    mistakes=[
        Mistake(
            "repeats-overwritten",
            "When a position repeats, only its last token counts. `=` does that, and so, less "
            "obviously, does `gradient[positions] += upstream`: it reads all the rows once and "
            "then writes them. Add the tokens one at a time.",
            _overwrites,
        ),
        Mistake(
            "repeats-averaged",
            AVERAGED,
            lambda *arguments: table_gradient(*arguments) / _uses(*arguments).clip(1),
        ),
        Mistake(
            "batch-averaged",
            "You divide by the number of tokens. If the loss is an average, that factor is "
            "already in `upstream`.",
            lambda p, upstream, rows: table_gradient(p, upstream, rows) / len(p),
        ),
        Mistake(
            "rows-missing",
            "Your gradient stops at the largest position used. It needs the shape of the whole "
            "table, with zeros in the unused rows.",
            lambda p, upstream, rows: table_gradient(p, upstream, p.max() + 1),
        ),
        Mistake(
            "upstream-ignored",
            "You count how often each row is used. Add up the tokens' gradients instead.",
            _uses,
        ),
        Mistake(
            "negated",
            "That is the direction to step in, which is minus the gradient. Return the gradient.",
            lambda *arguments: -table_gradient(*arguments),
        ),
        Mistake(
            "repeats-averaged",
            AVERAGED,
            lambda *arguments: table_gradient(*arguments) / _uses(*arguments),
        ),
        Mistake(
            "upstream-by-position",
            "You index `upstream` by position, but it has a row for each token. Token t's "
            "gradient is row t, and goes to row `positions[t]` of the table.",
            lambda p, upstream, rows: table_gradient(p, upstream[p], rows),
        ),
        Mistake(
            "channels-summed",
            "All the channels of a row get the same number. Sum over the tokens only, with "
            "`axis=0`.",
            lambda p, upstream, rows: (
                table_gradient(p, upstream, rows)
                .sum(axis=1, keepdims=True)
                .repeat(upstream.shape[1], axis=1)
            ),
        ),
    ],
)

EXERCISES = [LOOKUP, TABLE_COST, TABLE_GRADIENT]

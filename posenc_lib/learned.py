"""Learned tables: one trainable row per position, and nothing past the last row."""

from __future__ import annotations

import numpy as np
from numpy.typing import ArrayLike

from ._arguments import Array, count, positive, real_array, rectangular
from .sinusoids import sinusoidal


def learned_table(max_positions: int, d_model: int, *, std: float = 0.02, seed: int = 0) -> Array:
    """An untrained table, (max_positions, d_model), drawn from N(0, std²).

    >>> learned_table(8, 4).shape
    (8, 4)
    """
    shape = count("max_positions", max_positions), count("d_model", d_model)
    rng = np.random.default_rng(count("seed", seed, minimum=0))
    return rng.normal(0, positive("std", std), shape)


def lookup(table: ArrayLike, positions: ArrayLike) -> Array:
    """The rows of a (max_positions, d) table: (*positions.shape, d). Never wraps round.

    >>> lookup([[10.0], [20.0]], [1, 0])
    array([[20.],
           [10.]])
    """
    table = _table(table)
    return table.take(_rows(positions, len(table)).astype(np.intp), axis=0)


def table_gradient(positions: ArrayLike, upstream: ArrayLike, max_positions: int) -> Array:
    """The gradient of `lookup`: row p sums the upstream gradients of all tokens at position p.

    upstream is (*positions.shape, d), and the result is (max_positions, d).

    >>> table_gradient([1, 1], [[2.0], [3.0]], 3).ravel()
    array([0., 5., 0.])
    """
    rows = _rows(positions, count("max_positions", max_positions))
    upstream = real_array("upstream", upstream, min_axes=1)
    if upstream.shape[:-1] != rows.shape:
        raise ValueError(
            f"upstream has shape {upstream.shape}, but needs one row for each of the "
            f"positions, which have shape {rows.shape}"
        )
    gradient = np.zeros((max_positions, upstream.shape[-1]), upstream.dtype)
    np.add.at(gradient, rows, upstream)  # gradient[rows] += upstream would count a repeat once
    return gradient


def hybrid(positions: ArrayLike, table: ArrayLike, *, base: float = 10000.0) -> Array:
    """table[p] while p < len(table), then the sinusoidal PE(p): (*positions.shape, d).

    >>> hybrid([0, 1], [[7.0, 7.0]]).round(4)
    array([[7.    , 7.    ],
           [0.8415, 0.5403]])
    """
    table, rows = _table(table), _rows(positions)
    encoding = sinusoidal(rows, table.shape[1], base=base).astype(table.dtype)
    learned = rows < len(table)
    encoding[learned] = table[rows[learned]]
    return encoding


def _table(table: ArrayLike) -> Array:
    table = real_array("table", table)
    if table.ndim != 2:
        raise ValueError(f"table needs shape (max_positions, d_model), got {table.shape}")
    return table


def _rows(positions: ArrayLike, capacity: int | None = None) -> Array:
    rows = rectangular("positions", positions)
    if rows.size == 0:
        return rows.astype(int)
    if rows.dtype.kind not in "iu":
        raise TypeError(f"positions must be integers to index a table, got dtype {rows.dtype}")
    if rows.min() < 0:
        raise ValueError(f"positions must be at least 0, got {rows.min()}")
    if capacity is not None and rows.max() >= capacity:
        raise ValueError(
            f"positions reach {rows.max()}, but a table of {capacity} rows "
            f"holds only positions 0 to {capacity - 1}"
        )
    return rows

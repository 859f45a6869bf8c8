import math
from fractions import Fraction
from itertools import count

import numpy as np

import posenc_lib

from .rope import rope_by_loops, rope_in_float32


def encoding(p, d, base):
    return [(math.cos if c % 2 else math.sin)(p / base ** ((c - c % 2) / d)) for c in range(d)]


def period_by_formula(d_model, base):
    return math.tau * base ** ((d_model - 2 + d_model % 2) / d_model)


def period_in_whole_positions(d_model, base):
    return round(max(2 * np.pi / posenc_lib.frequencies(d_model, base=base)))


def similarity_by_dot_product(k, d_model, base):
    return np.dot(encoding(17, d_model, base), encoding(17 + k, d_model, base))


def similarity_in_float32(k, d_model, base):
    omega = np.float32(base) ** (-np.arange(0, d_model, 2, dtype=np.float32) / d_model)
    return np.exp(1j * k * omega).sum().real


def collision_by_loop(tolerance):
    return next(k for k in count(1) if 2 * abs(math.sin(k / 2)) < tolerance)


def collision_by_continued_fraction(tolerance):
    """A new closest approach to a whole turn is the numerator of a convergent of 2π."""
    rest, before, k = Fraction(math.tau), 0, 1
    while math.dist(encoding(0, 2, 1), encoding(k, 2, 1)) >= tolerance:
        before, k = k, int(rest) * k + before
        rest = 1 / (rest - int(rest))
    return k


def collision_by_encodings(tolerance):
    points = posenc_lib.sinusoidal(np.arange(400_000 if tolerance < 1e-4 else 1000), 2)
    return np.flatnonzero(np.linalg.norm(points - points[0], axis=1) < tolerance)[1]


def hybrid_by_loop(positions, table, base):
    return [table[p] if p < len(table) else encoding(p, len(table[0]), base) for p in positions]


def hybrid_by_longer_table(positions, table, base):
    beyond = np.arange(len(table), positions.max() + 1)
    return np.vstack([table, posenc_lib.sinusoidal(beyond, table.shape[1], base=base)])[positions]


def odd_by_leaving_the_first(x, positions, base):
    return np.column_stack([x[:, 0], rope_by_loops(x[:, 1:], positions, base)])


def odd_by_padding(x, positions, base):
    return rope_in_float32(np.column_stack([x, np.zeros(len(x))]), positions, base)


RIGHT = {
    "slow-cycle": [47117.24],
    "slow-cycle-any": [period_by_formula, period_in_whole_positions],
    "offset-dot-product": [similarity_by_dot_product, similarity_in_float32],
    "rope-again": [rope_by_loops, rope_in_float32],
    "exact-collision": ["c"],
    "first-collision": [collision_by_continued_fraction, collision_by_encodings],
    "hybrid": [hybrid_by_loop, hybrid_by_longer_table],
    "seam-jump": [math.dist(posenc_lib.learned_table(512, 64)[-1], encoding(512, 64, 10000))],
    "rope-odd": [odd_by_leaving_the_first, odd_by_padding],
}

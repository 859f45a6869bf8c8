import math

import numpy as np

import posenc_lib


def frequencies_in_float32(d_model, base):
    return np.exp(
        np.arange(0, d_model, 2, dtype=np.float32) * np.float32(-math.log(base) / d_model)
    )


def encoding_by_loops(positions, d_model, base):
    waves = [math.sin, math.cos]
    return [
        [waves[k % 2](p / base ** (2 * (k // 2) / d_model)) for k in range(d_model)]
        for p in positions
    ]


def encoding_in_float32(positions, d_model, base):
    angles = positions.astype(np.float32)[:, None] * frequencies_in_float32(d_model, base)
    return np.dstack([np.sin(angles), np.cos(angles)]).reshape(len(positions), -1)[:, :d_model]


def encoding_by_phasors(positions, d_model, base):
    angles = np.outer(positions, posenc_lib.frequencies(d_model, base=base))
    return (1j * np.exp(-1j * angles)).view(float)[:, :d_model]


def step_by_cosine_rule(d_model, base):
    return np.sqrt(d_model - 2 * np.cos(posenc_lib.frequencies(d_model, base=base)).sum())


def shift_by_kronecker_product(k, d_model, base):
    angles = k * frequencies_in_float32(d_model, base)
    cos, sin = np.diag(np.cos(angles)), np.diag(np.sin(angles))
    return np.kron(cos, np.eye(2)) + np.kron(sin, [[0, 1], [-1, 0]])


def shift_by_least_squares(k, d_model, base):
    positions = np.random.default_rng(0).integers(0, 10**6, 4 * d_model)
    before, after = (encoding_by_phasors(p, d_model, base) for p in (positions, positions + k))
    return np.linalg.lstsq(before, after, rcond=None)[0].T


RIGHT = {
    "frequencies": [
        lambda d_model, base: [1 / base ** (i / d_model) for i in range(0, d_model, 2)],
        lambda d_model, base: np.geomspace(1, 1 / base, d_model // 2, endpoint=False),
        frequencies_in_float32,
    ],
    "sinusoidal": [encoding_by_loops, encoding_in_float32, encoding_by_phasors],
    "step-distance": [
        step_by_cosine_rule,
        lambda d_model, base: math.dist(*encoding_by_loops([41, 42], d_model, base)),
    ],
    "shift-matrix": [shift_by_kronecker_product, shift_by_least_squares],
}

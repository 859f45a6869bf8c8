import cmath
import math

import numpy as np

import posenc_lib


def pair_by_matrix(pair, angle):
    return np.array([[np.cos(angle), -np.sin(angle)], [np.sin(angle), np.cos(angle)]]) @ pair


def pair_by_polar_form(pair, angle):
    radius, direction = math.hypot(*pair), math.atan2(pair[1], pair[0]) + angle
    return radius * math.cos(direction), radius * math.sin(direction)


def rope_by_loops(x, positions, base):
    rows = []
    for row, p in zip(x, positions, strict=True):
        rows.append([])
        for i in range(0, len(row), 2):
            rows[-1] += pair_by_polar_form(row[i : i + 2], p / base ** (i / len(row)))
    return rows


def rope_in_float32(x, positions, base):
    d = x.shape[1]
    omega = np.exp(np.arange(0, d, 2, dtype=np.float32) * np.float32(-math.log(base) / d))
    angles = np.repeat(positions.astype(np.float32)[:, None] * omega, 2, axis=1)
    x = x.astype(np.float32)
    swapped = np.stack([-x[:, 1::2], x[:, ::2]], axis=-1).reshape(x.shape)
    return x * np.cos(angles) + swapped * np.sin(angles)


def complex_by_loops(z, positions, base):
    return [
        [value * cmath.rect(1, p * base ** (-c / len(row))) for c, value in enumerate(row)]
        for row, p in zip(z, positions, strict=True)
    ]


def complex_by_real_form(z, positions, base):
    return np.array(rope_by_loops(z.view(float), positions, base)).view(complex)


def interleave_by_index(x):
    d = x.shape[-1]
    return x[..., [i // 2 + (i % 2) * d // 2 for i in range(d)]]


def attention_by_hand(q, k, v, positions, base):
    q, k = (rope_in_float32(x, positions, base) for x in (q, k))
    weights = np.exp(q @ k.T / math.sqrt(q.shape[1]))
    return weights / weights.sum(axis=1, keepdims=True) @ v


def attention_from_helpers(q, k, v, positions, base):
    q, k = posenc_lib.rope(np.stack([q, k]), positions, base=base)
    return posenc_lib.softmax(np.einsum("md,nd->mn", q, k) / np.sqrt(len(q.T))) @ v


RIGHT = {
    "rotate-pair": [pair_by_matrix, pair_by_polar_form],
    "rope": [rope_by_loops, rope_in_float32],
    "rope-complex": [complex_by_loops, complex_by_real_form],
    "convert-layout": [
        interleave_by_index,
        lambda x: np.stack(np.split(x, 2, axis=-1), axis=-1).reshape(x.shape),
    ],
    "rope-attention": [attention_by_hand, attention_from_helpers],
}

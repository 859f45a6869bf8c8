import itertools
import math

import numpy as np

import posenc_lib

from .rope import rope_by_loops, rope_in_float32


def decode_token_by_token(q, k, v, past_keys, past_values, base):
    keys, values, outputs = list(past_keys), list(past_values), []
    for query, key, value in zip(q, k, v, strict=True):
        query, key = rope_by_loops([query, key], [len(keys)] * 2, base)
        keys.append(key)
        values.append(value)
        weights = np.exp(np.dot(keys, query) / math.sqrt(len(query)))
        outputs.append(np.average(values, axis=0, weights=weights))
    return np.array(outputs), np.array(keys), np.array(values)


def decode_with_helpers(q, k, v, past_keys, past_values, base):
    values = np.vstack([past_values, v])
    positions = np.arange(len(past_keys), len(values))
    q, k = posenc_lib.rope([q, k], positions, base=base)
    keys = np.vstack([past_keys, k])
    future = np.arange(len(keys)) > positions[:, None]
    return [posenc_lib.attention(q, keys, values, mask=future)[0], keys, values]


def ids_by_counting(is_padding):
    return [[0 if pad else sum(~row[:i]) for i, pad in enumerate(row)] for row in is_padding]


def ids_by_assignment(is_padding):
    ids = np.zeros(is_padding.shape, int)
    for row, padding in zip(ids, is_padding, strict=True):
        row[~padding] = range((~padding).sum())
    return ids


def collision_by_rounding(fraction_bits):
    def stored(p):
        fraction, exponent = math.frexp(p)
        return round(fraction * 2 ** (fraction_bits + 1)) * 2.0 ** (exponent - fraction_bits - 1)

    return next(p for p in itertools.count(1) if stored(p) == stored(p - 1))


def ntk_by_new_base(d, base, factor, training_length, length):
    if length > training_length:
        base *= (factor * length / training_length - factor + 1) ** (d / (d - 2))
    return [base ** (-i / d) for i in range(0, d, 2)]


def ntk_by_end_points(d, base, factor, training_length, length):
    r = max(1, 1 + factor * (length / training_length - 1))
    return np.geomspace(1, posenc_lib.frequencies(d, base=base)[-1] / r, d // 2)


def llama3_by_wavelength(omega, factor, training_length, low, high):
    scaled = []
    for w in omega:
        wavelength = math.tau / w
        if wavelength < training_length / high:
            scaled.append(w)
        elif wavelength > training_length / low:
            scaled.append(w / factor)
        else:
            g = (training_length / wavelength - low) / (high - low)
            scaled.append(w / factor + g * (w - w / factor))
    return scaled


RIGHT = {
    "cached-decoding": [decode_token_by_token, decode_with_helpers],
    "position-ids": [ids_by_counting, ids_by_assignment],
    "bfloat16-collision": [collision_by_rounding, lambda bits: int("1" + "0" * bits + "1", 2)],
    "linear-scaling": [
        lambda x, positions, base, factor: rope_in_float32(x, positions / factor, base),
        lambda x, positions, base, factor: posenc_lib.rope(
            x, positions, frequencies=posenc_lib.frequencies(x.shape[1], base=base) / factor
        ),
    ],
    "dynamic-ntk": [ntk_by_new_base, ntk_by_end_points],
    "dynamic-cache": ["c"],
    "llama3-scaling": [
        llama3_by_wavelength,
        lambda w, s, n, low, high: w * np.interp(n * w / math.tau, [low, high], [1 / s, 1]),
    ],
    "yarn-scores": [1.63, 1.28**2, 1.64, (1 + 0.4 * math.log(2)) ** 2],
}

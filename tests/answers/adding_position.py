import math
from itertools import product

import numpy as np

import posenc_lib

from .sinusoidal import encoding_by_loops, encoding_in_float32


def add_token_by_token(x, offset, base):
    out = x.copy()
    for t in range(x.shape[1]):
        out[:, t] += posenc_lib.sinusoidal(offset + t, x.shape[2], base=base)
    return out


def add_from_a_table(x, offset, base):
    _, length, d = x.shape
    table = encoding_in_float32(np.arange(offset + length), d, base)
    return [sentence + table[offset:] for sentence in x]


def terms_by_one_matrix(x_m, p_m, x_n, p_n, w_q, w_k):
    return tuple(a @ (w_q @ w_k.T) @ b for a, b in product([x_m, p_m], [x_n, p_n]))


def terms_by_zeroing(x_m, p_m, x_n, p_n, w_q, w_k):
    def score(a, b, c, d):
        return np.dot((a * x_m + b * p_m) @ w_q, (c * x_n + d * p_n) @ w_k)

    return [score(1, 0, 1, 0), score(1, 0, 0, 1), score(0, 1, 1, 0), score(0, 1, 0, 1)]


def recover_by_trying_each(y, positions, vocabulary, base):
    stamps = encoding_by_loops(positions, y.shape[1], base)
    return [
        min(range(len(vocabulary)), key=lambda i: math.dist(row, vocabulary[i] + stamp))
        for row, stamp in zip(y, stamps, strict=True)
    ]


def recover_by_dot_products(y, positions, vocabulary, base):
    x = y - encoding_in_float32(positions, y.shape[1], base)
    return np.argmax(2 * x @ vocabulary.T - (vocabulary**2).sum(axis=1), axis=1)


def recover_by_tolerance(y, positions, vocabulary, base):
    x = y - posenc_lib.sinusoidal(positions, y.shape[1], base=base)
    return np.isclose(x[:, None], vocabulary, atol=0.01).all(axis=-1).argmax(axis=1)


RIGHT = {
    "add-positions": [add_token_by_token, add_from_a_table],
    "score-terms": [terms_by_one_matrix, terms_by_zeroing],
    "concatenation-cost": [{"add": 2_359_296, "concatenate": 2**22}],
    "recover-tokens": [recover_by_trying_each, recover_by_dot_products, recover_by_tolerance],
}

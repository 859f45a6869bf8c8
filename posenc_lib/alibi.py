"""ALiBi: no encoding at all, only a penalty on each score that grows with distance."""

import numpy as np

from ._arguments import Array, count
from .masks import key_offsets


def alibi_slopes(n_heads: int) -> Array:
    """One slope per head: 2^(-8k/n) for k = 1..n, where n heads is a power of two.

    Heads beyond the largest power of two n take 2^(-4k/n) for k = 1, 3, 5, ...

    >>> alibi_slopes(4)
    array([0.25      , 0.0625    , 0.015625  , 0.00390625])
    """
    n = 2 ** (count("n_heads", n_heads).bit_length() - 1)
    steps = np.concatenate([np.arange(1, n + 1), np.arange(n_heads - n) + 0.5])
    return 2.0 ** (-8 * steps / n)


def alibi_bias(n_heads: int, n_queries: int, n_keys: int | None = None) -> Array:
    """-slope · |query position - key position|: a float mask, (n_heads, n_queries, n_keys).

    It does not hide the future. With fewer queries than keys, the queries are the last ones.

    >>> alibi_bias(8, 1, 3)[0]
    array([[-1. , -0.5,  0. ]])
    """
    return alibi_slopes(n_heads)[:, None, None] * -np.abs(key_offsets(n_queries, n_keys))

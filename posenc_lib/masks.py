"""Masks for real and complex attention. In a bool mask True is blocked; a float mask is added."""

from __future__ import annotations

import numpy as np
from numpy.typing import ArrayLike

from ._arguments import Array, broadcasts_to, count, rectangular


def causal_mask(n_queries: int, n_keys: int | None = None) -> Array:
    """Bool (n_queries, n_keys), True where the key comes after the query.

    With fewer queries than keys, the queries are the last ones, as in cached decoding.

    >>> causal_mask(2, 3)
    array([[False, False,  True],
           [False, False, False]])
    """
    return key_offsets(n_queries, n_keys) > 0


def key_offsets(n_queries: int, n_keys: int | None = None) -> Array:
    """Key position minus query position, (n_queries, n_keys); the queries are the last keys."""
    n_queries = count("n_queries", n_queries, minimum=0)
    n_keys = n_queries if n_keys is None else count("n_keys", n_keys, minimum=n_queries)
    keys = np.arange(n_keys)
    return keys - keys[n_keys - n_queries :, None]


def additive_mask(mask: ArrayLike | None, shape: tuple[int, ...], name: str = "mask") -> Array:
    """What to add to scores of this shape: -inf where a bool mask is True, a float mask as it is.

    >>> additive_mask([False, True], (3, 2))
    array([  0., -inf])
    """
    if mask is None:
        return np.zeros(())
    mask = rectangular(name, mask)
    if mask.dtype.kind not in "bf":
        raise ValueError(
            f"{name} of shape {mask.shape} has dtype {mask.dtype}, but scores of shape {shape} "
            "need a bool mask (True is blocked) or a float mask (added to the scores)"
        )
    if not broadcasts_to(mask.shape, shape):
        raise ValueError(
            f"{name} has shape {mask.shape}, which does not broadcast to the scores' {shape}"
        )
    if mask.dtype.kind == "b":
        return np.where(mask, -np.inf, 0.0)
    if not (mask < np.inf).all():
        raise ValueError(f"{name} holds NaN or +inf; use finite numbers, and -inf to block a key")
    return mask


def combine_masks(
    attn_mask: ArrayLike | None, key_padding_mask: ArrayLike | None, shape: tuple[int, ...]
) -> Array:
    """One additive mask for scores of shape (B, H, Lq, Lk). The padding mask is (B, Lk).

    >>> combine_masks(causal_mask(2), [[True, False]], (1, 1, 2, 2))[0, 0]
    array([[-inf, -inf],
           [-inf,   0.]])
    """
    if len(shape) != 4:
        raise ValueError(f"shape must be that of the scores, (B, H, Lq, Lk); got {shape}")
    mask = additive_mask(attn_mask, shape, "attn_mask")
    if key_padding_mask is None:
        return mask
    batch_and_keys = (shape[0], shape[-1])
    key_padding_mask = rectangular("key_padding_mask", key_padding_mask)
    if key_padding_mask.shape != batch_and_keys:
        raise ValueError(
            f"key_padding_mask has shape {key_padding_mask.shape}, "
            f"but needs (batch, keys) = {batch_and_keys}"
        )
    padding = additive_mask(key_padding_mask, batch_and_keys, "key_padding_mask")
    with np.errstate(over="ignore"):  # two "most negative floats" sum to -inf, as meant
        return mask + padding[:, None, None, :]

import cmath
import math

import numpy as np

import posenc_lib
from posenc_lib import complex as cx


def inner(query, key):
    return sum(a * b.conjugate() for a, b in zip(query, key, strict=True))


def scores_by_loops(q, k):
    return [[inner(query, key) / math.sqrt(len(key)) for key in k] for query in q]


def scores_by_parts(q, k):
    real, imag = q.real @ k.real.T + q.imag @ k.imag.T, q.imag @ k.real.T - q.real @ k.imag.T
    return (real + 1j * imag) * q.shape[1] ** -0.5


def merge_by_loops(attn_mask, padding):
    out = np.zeros((len(padding), 1, *attn_mask.shape))
    for b, _, m, n in np.ndindex(out.shape):
        entry = attn_mask[m, n].item()
        out[b, 0, m, n] = -math.inf if padding[b, n] or entry is True else entry
    return out


def merge_by_logarithm(attn_mask, padding):
    bias = np.log(1.0 - attn_mask) if attn_mask.dtype.kind == "b" else attn_mask
    return np.where(padding[:, None, None], -np.inf, bias)


def shares(logits):
    return np.exp(logits) / np.exp(logits).sum()


def split_by_deleting(scores, mask):
    out = np.zeros_like(scores)
    for row, (z, seen) in enumerate(zip(scores, mask == 0, strict=True)):
        out[row, seen] = shares(z[seen].real) + 1j * shares(z[seen].imag)
    return out


def split_by_stacking(scores, mask):
    real, imag = posenc_lib.softmax([scores.real, scores.imag], mask=mask)
    return real + 1j * imag


def phase_by_deleting(scores, mask):
    out = np.zeros_like(scores)
    for row, (z, seen) in enumerate(zip(scores, mask == 0, strict=True)):
        pairs = zip(shares(abs(z[seen])), z[seen], strict=True)
        out[row, seen] = [cmath.rect(size, cmath.phase(s)) if s else 0 for size, s in pairs]
    return out


def phase_with_epsilon(scores, mask):
    return posenc_lib.softmax(abs(scores) + np.maximum(mask, -1e9)) * scores / (abs(scores) + 1e-6)


def blind_by_loops(padding):
    return [[all(row[: m + 1]) for m in range(len(row))] for row in padding]


def blind_by_masks(padding):
    batch, length = padding.shape
    shape = (batch, 1, length, length)
    mask = posenc_lib.combine_masks(posenc_lib.causal_mask(length), padding, shape)
    return np.isinf(mask[:, 0]).all(axis=-1)


def holographic_by_loops(q, k, alpha, temperature):
    rows = []
    for query in q:
        polar = [
            cmath.polar(inner(query, key) / abs(inner(query, query) * inner(key, key)) ** 0.5)
            for key in k
        ]
        logits = [r * math.cos(phi) * math.exp(-alpha * abs(phi)) / temperature for r, phi in polar]
        rows.append(
            [cmath.rect(size, phi) for size, (_, phi) in zip(shares(logits), polar, strict=True)]
        )
    return rows


def holographic_by_unit_rows(q, k, alpha, temperature):
    q, k = (x / (np.sqrt((abs(x) ** 2).sum(1, keepdims=True)) + 1e-6) for x in (q, k))
    s = np.einsum("md,nd->mn", q, k.conj())
    damping = np.exp(-alpha * abs(np.arctan2(s.imag, s.real)))
    return posenc_lib.softmax(s.real * damping / temperature) * s / abs(s)


def measured_split_output():
    return cx.ScaledDotProductAttention(1.0)([[1j]], [[1], [2j], [-3]], [[2 + 1j]] * 3).item()


def measured_silent_layer():
    x = np.random.default_rng(0).normal(size=(1, 3, 16)).view(complex)
    n, attn = cx.LayerNorm(8)(x), cx.MultiheadAttention(2, 8, 4, 4)
    attn.fc.weight[:] = 0
    options = {"a": x, "b": n, "c": x + n, "d": 2 * x}
    return next(key for key, y in options.items() if np.allclose(x + attn(n, n, n), y, atol=1e-3))


def measured_shapes():
    src, memory_mask, padding = np.ones((10, 3, 32)), np.zeros((6, 10)), np.zeros((3, 10))
    model = cx.Transformer(32, 4, 1, 1, 8)
    output = model(src, src[:6], memory_mask=memory_mask, src_key_padding_mask=padding)
    arrays = {"src": src, "output": output, "memory_mask": memory_mask, "src_padding": padding}
    return {name: array.shape for name, array in arrays.items()}


RIGHT = {
    "complex-scores": [scores_by_loops, scores_by_parts],
    "split-output": [measured_split_output()],
    "merge-masks": [merge_by_loops, merge_by_logarithm],
    "split-softmax": [split_by_deleting, split_by_stacking],
    "phase-softmax": [phase_by_deleting, phase_with_epsilon],
    "fully-masked-rows": [blind_by_loops, blind_by_masks],
    "holographic-weights": [holographic_by_loops, holographic_by_unit_rows],
    "pre-norm-residual": [measured_silent_layer()],
    "sequence-first": [measured_shapes()],
}

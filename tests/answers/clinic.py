import math

import numpy as np

import posenc_lib


def add_by_loops(x, table):
    return [[token + table[p] for p, token in enumerate(sentence)] for sentence in x]


def add_sequence_first(x, table):
    x = x.swapaxes(0, 1)
    return (x + table[: len(x), None]).swapaxes(0, 1)


def table_by_loops(length, d, base):
    waves = [(wave, base ** (i / d)) for i in range(0, d, 2) for wave in (math.sin, math.cos)]
    return [[wave(p / divisor) for wave, divisor in waves] for p in range(length)]


def table_by_phasors(length, d, base):
    z = 1j * np.exp(-1j * np.outer(np.arange(length), posenc_lib.frequencies(d, base=base)))
    return z.view(float)


def window_by_slices(q, k, v, window):
    rows = []
    for p, query in enumerate(q):
        seen = slice(max(0, p + 1 - window), p + 1)
        odds = np.exp(k[seen] @ query / math.sqrt(len(query)))
        rows.append(odds @ v[seen] / odds.sum())
    return rows


def window_by_large_penalty(q, k, v, window):
    band = np.tri(len(q)) - np.tri(len(q), k=-window)
    return posenc_lib.attention(q, k, v, mask=(band - 1) * 1e9)[0]


def vectors_by_assignment(keep, table):
    out = np.zeros((*keep.shape, table.shape[1]))
    for row, kept in zip(out, keep, strict=True):
        row[kept] = table[: kept.sum()]
    return out


def vectors_from_first_token(keep, table):
    positions = np.arange(keep.shape[1]) - keep.argmax(axis=1)[:, None]
    return np.where(keep[..., None], posenc_lib.lookup(table, positions.clip(0)), 0)


def rows_with_a_guard(table, n_tokens):
    usable = table[2:]
    if len(usable) < n_tokens:
        raise ValueError(f"Too long! Limit={len(usable)}.")
    return usable[:n_tokens]


def rows_with_an_assertion(table, n_tokens):
    assert n_tokens + 2 <= len(table), f"at most {len(table) - 2} tokens fit"
    return table[2 : n_tokens + 2].tolist()


def step_by_phasors(q, k, cache):
    omega = 10000.0 ** -(np.arange(0, q.shape[1], 2) / q.shape[1])
    turns = np.exp(1j * np.outer(range(len(cache), len(cache) + len(q)), omega))
    q, k = ((x.view(complex) * turns).view(float) for x in (q, k))
    return q, np.vstack([cache, k])


def step_by_padding(q, k, cache):
    q, k = (posenc_lib.rope(np.vstack([cache, x]))[len(cache) :] for x in (q, k))
    return [q, [*cache, *k]]


def tables_in_float32(positions, omega):
    angles = np.outer(positions.astype(np.float32), omega.astype(np.float32))
    return tuple(posenc_lib.round_to_bfloat16(wave(angles)) for wave in (np.cos, np.sin))


def tables_by_bits(positions, omega):
    turns = np.exp(1j * positions[:, None] * omega)
    bits = np.array([turns.real, turns.imag], np.float32).view(np.uint32)
    return ((bits + np.uint32(0x8000)) & np.uint32(0xFFFF0000)).view(np.float32)


def half_by_swapping(x, positions, base):
    a, b = np.split(x, 2, axis=1)
    angles = np.tile(np.outer(positions, base ** -(np.arange(len(a.T)) / len(a.T))), 2)
    return x * np.cos(angles) + np.hstack([-b, a]) * np.sin(angles)


def half_by_converting(x, positions, base):
    z = posenc_lib.convert_layout(x, "half", "interleaved").view(complex)
    z = z * np.exp(1j * np.outer(positions, posenc_lib.frequencies(x.shape[1], base=base)))
    return np.hstack([z.real, z.imag])


def port_by_slices(w_q, w_k, w_v):
    return *(np.vstack([w[0::2], w[1::2]]).T for w in (w_q, w_k)), w_v.T


def port_with_the_library(w_q, w_k, w_v):
    w_q, w_k = (posenc_lib.convert_projection(w, 1, "interleaved", "half") for w in (w_q, w_k))
    return [w_q.T, w_k.T, w_v.T]


RIGHT = {
    "repair-add-encoding": [add_by_loops, add_sequence_first],
    "repair-sinusoid-table": [table_by_loops, table_by_phasors],
    "repair-causal-attention": [
        lambda q, k, v: window_by_slices(q, k, v, len(q)),
        lambda q, k, v: posenc_lib.attention(q, k, v, mask=posenc_lib.causal_mask(len(q)))[0],
    ],
    "repair-window-attention": [window_by_slices, window_by_large_penalty],
    "repair-position-vectors": [vectors_by_assignment, vectors_from_first_token],
    "repair-position-rows": [
        rows_with_a_guard,
        rows_with_an_assertion,
        lambda table, n_tokens: posenc_lib.lookup(table[2:], range(n_tokens)),
    ],
    "repair-decode-step": [step_by_phasors, step_by_padding],
    "repair-rope-tables": [tables_in_float32, tables_by_bits],
    "repair-checkpoint-rope": [half_by_swapping, half_by_converting],
    "repair-port-weights": [port_by_slices, port_with_the_library],
}

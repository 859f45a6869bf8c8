"""Lab B's patient: a one-layer causal model with room for any one of the ten functions.

The sandbox can read this file, so a healthy patient is made from the library, not from the answers.
"""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy import ndarray

import posenc_lib

from .bug_clinic import FAULTY

VOCABULARY, WIDTH, BASE, WINDOW, CAPACITY = 16, 8, 10000.0, 5, 24
ABSOLUTE = ("add_encoding", "sinusoid_table", "position_vectors", "position_rows")
NAMES = [function.__name__ for function in FAULTY]


class Patient:
    """A model built round the function called `name`: `part` if given, and else a sound one.

    It adds position to its embeddings if that is the function's job, and otherwise uses RoPE.
    """

    def __init__(self, name: str, part: Callable[..., Any] | None = None) -> None:
        if name not in NAMES:
            raise ValueError(f"name must be one of {', '.join(NAMES)}; got {name!r}")
        self.name, self.part = name, part
        self.relative = name not in ABSOLUTE
        self.max_length = None if self.relative else CAPACITY
        rng = np.random.default_rng(0)
        self.embedding = rng.normal(size=(VOCABULARY, WIDTH))
        self.table = rng.normal(size=(CAPACITY + 2, WIDTH))
        self.weights = rng.normal(size=(3, WIDTH, WIDTH)) / WIDTH**0.5

    def __call__(
        self, ids: ndarray, keep: ndarray | None = None, start: int = 0, cache: dict | None = None
    ) -> ndarray:
        """Outputs (B, L, WIDTH) for ids (B, L), as lab B describes."""
        keep = np.ones(ids.shape, bool) if keep is None else keep
        cache = {} if cache is None else cache
        past = cache.get("length", 0)
        cache["length"] = past + ids.shape[1]
        out = np.zeros((*ids.shape, WIDTH))
        for row, x in enumerate(self._embed(ids, keep, past)):
            q, k, v = (x[: keep[row].sum()] @ weight for weight in self._projections())
            old_q, old_k, old_v = cache.get(row, np.zeros((3, 0, WIDTH)))
            if self.relative:
                q, k = self._turn(q, k, start + len(old_k))
            cache[row] = np.vstack([old_q, q]), np.vstack([old_k, k]), np.vstack([old_v, v])
            out[row, keep[row]] = self._attend(*cache[row])[len(old_q) :]
        return out

    def _embed(self, ids: ndarray, keep: ndarray, past: int) -> ndarray:
        """The embeddings, with each sentence's real tokens moved to the front."""
        x, stop = self.embedding[ids], past + ids.shape[1]
        guards_itself = self.part and self.name == "position_rows"
        if not self.relative and not guards_itself and stop > CAPACITY:
            raise ValueError(f"got {stop} tokens, but the model takes at most {CAPACITY}")
        if self.part and self.name == "position_vectors":
            x = x + self.part(keep, self.table[past:])
        x = np.take_along_axis(x, np.argsort(~keep, kind="stable")[..., None], axis=1)
        if self.part is None:
            return x if self.relative else x + self._sound_table()[past:stop]
        match self.name:
            case "add_encoding":
                return np.asarray(self.part(x, self.table[past:]))
            case "sinusoid_table":
                return x + self.part(stop, WIDTH, BASE)[past:]
            case "position_rows":
                return x + self.part(self.table, stop)[past:]
        return x

    def _sound_table(self) -> ndarray:
        if self.name == "sinusoid_table":
            return posenc_lib.sinusoidal(np.arange(CAPACITY), WIDTH)
        return self.table[2:] if self.name == "position_rows" else self.table

    def _projections(self) -> Any:
        if self.name != "port_weights":
            return self.weights
        return self.part(*self.weights) if self.part else self.weights.swapaxes(1, 2)

    def _turn(self, q: ndarray, k: ndarray, first: int) -> tuple[ndarray, ndarray]:
        positions = first + np.arange(len(q))
        if self.part and self.name == "decode_step":
            q, keys = self.part(q, k, np.zeros((first, WIDTH)))
            return q, keys[first:]
        if self.part and self.name == "checkpoint_rope":
            return self.part(q, positions, BASE), self.part(k, positions, BASE)
        if self.name == "rope_tables":
            if self.part:
                cos, sin = np.asarray(self.part(positions, posenc_lib.frequencies(WIDTH)))
            else:
                table = posenc_lib.round_to_bfloat16(posenc_lib.sinusoidal(positions, WIDTH))
                cos, sin = table[:, 1::2], table[:, 0::2]
            q, k = (np.stack([q, k]).view(complex) * (cos + 1j * sin)).view(float)
            return q, k
        interleaved = self.part is None and self.name in ("decode_step", "port_weights")
        q, k = posenc_lib.rope([q, k], positions, layout="interleaved" if interleaved else "half")
        return q, k

    def _attend(self, q: ndarray, k: ndarray, v: ndarray) -> ndarray:
        if self.part and self.name == "causal_attention":
            return self.part(q, k, v)
        if self.part and self.name == "window_attention":
            return self.part(q, k, v, WINDOW)
        reach = WINDOW if self.name == "window_attention" else len(q)
        hidden = posenc_lib.causal_mask(len(q)) | np.tri(len(q), k=-reach, dtype=bool)
        return posenc_lib.attention(q, k, v, mask=hidden)[0]

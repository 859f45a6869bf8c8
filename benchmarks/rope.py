"""`posenc_lib.rope` against a memory copy, and against transformers where that is installed."""

import time
import tracemalloc
from collections.abc import Callable
from functools import partial
from importlib.util import find_spec

import numpy as np

import posenc_lib

from .measuring import report

SHAPE, ROUNDS = (1, 32, 2048, 128), 31
COPIES_ALLOWED = {"interleaved": 2.0, "half": 3.5}


def median_seconds(work: dict[str, Callable[[], object]]) -> dict[str, float]:
    """Each takes its turn in every round, so that a busy moment slows them all."""
    times: dict[str, list[float]] = {name: [] for name in work}
    for _ in range(ROUNDS):
        for name, job in work.items():
            started = time.perf_counter()
            job()
            times[name].append(time.perf_counter() - started)
    return {name: float(np.median(values)) for name, values in times.items()}


def transformers_rope(x: np.ndarray) -> Callable[[], object]:
    """Turns two tensors. Its cosines and sines are made beforehand, and are not timed."""
    import torch
    from transformers.models.llama.modeling_llama import apply_rotary_pos_emb

    torch.set_num_threads(1)
    angles = np.tile(np.outer(np.arange(SHAPE[2]), posenc_lib.frequencies(SHAPE[3])), (1, 1, 2))
    cos, sin = (torch.from_numpy(f(angles)).float() for f in (np.cos, np.sin))
    q, k = torch.from_numpy(x), torch.from_numpy(x.copy())
    turn = partial(apply_rotary_pos_emb, q, k, cos, sin)
    np.testing.assert_allclose(turn()[0].numpy(), posenc_lib.rope(x, layout="half"), atol=1e-5)
    return turn


def main() -> None:
    x = np.random.default_rng(0).standard_normal(SHAPE, dtype=np.float32)
    work: dict[str, Callable[[], object]] = {"copy": x.copy}
    work |= {layout: partial(posenc_lib.rope, x, layout=layout) for layout in COPIES_ALLOWED}
    if find_spec("torch") and find_spec("transformers"):
        work["transformers"] = transformers_rope(x)
    else:
        print("Not compared with transformers, which needs torch and transformers installed.")
    seconds = median_seconds(work)
    report("x.copy(), ms", 1000 * seconds["copy"])
    for layout, allowed in COPIES_ALLOWED.items():
        report(f"{layout}: time / copy", seconds[layout] / seconds["copy"], at_most=allowed)
        if "transformers" in seconds:
            ratio = seconds["transformers"] / 2 / seconds[layout]
            report(f"{layout}: times as fast as transformers, per tensor", ratio, at_least=3)
        tracemalloc.start()
        work[layout]()
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        report(f"{layout}: extra memory / input, result included", peak / x.nbytes, at_most=2.5)
    far = x[0, 0].astype(float).view(complex) * np.exp(1e6j * 1e4 ** (-np.arange(64) / 64))
    error = np.abs(posenc_lib.rope(x[0, 0], 1_000_000) - far.view(float)).max()
    report("float32 error at position 1,000,000", error, at_most=1e-5)


if __name__ == "__main__":
    main()

"""Time and memory of SmolLM2-135M on 256 tokens."""

import argparse
import resource
import sys
import time
from collections.abc import Callable

import numpy as np

from posenc_lib.models import smollm
from posenc_lib.models.downloads import Unavailable

from .measuring import report

TOKENS, REPEATS = 256, 5
TARGET_SECONDS, TARGET_MB = 3.0, 1200


def multiplications(model: smollm.Model) -> Callable[[], None]:
    """Only the matrix products of a forward pass: the time that no NumPy version can avoid."""
    rng = np.random.default_rng(0)
    matrices = [w for layer in model.layers for w in layer.values() if w.ndim == 2]
    matrices.append(model.embedding)
    inputs = {n: rng.random((TOKENS, n), np.float32) for n in {w.shape[1] for w in matrices}}
    d = len(model.layers[0]["q"]) // model.n_heads
    q, k, v = rng.random((3, model.n_heads, TOKENS, d), np.float32)

    def run() -> None:
        for matrix in matrices:
            _ = inputs[matrix.shape[1]] @ matrix.T
        for _layer in model.layers:
            _ = q @ k.swapaxes(1, 2) @ v

    return run


def seconds(run: Callable[[], object]) -> tuple[float, float]:
    """(wall clock, CPU)"""
    wall, cpu = time.perf_counter(), time.process_time()
    run()
    return time.perf_counter() - wall, time.process_time() - cpu


def peak_megabytes() -> float:
    unit = 1 if sys.platform == "darwin" else 1024
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * unit / 1e6


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", nargs="?", help="a local copy of the checkpoint")
    start = time.perf_counter()
    try:
        model = smollm.load(parser.parse_args().folder)
    except Unavailable as reason:
        sys.exit(str(reason))
    loading = time.perf_counter() - start

    ids = np.random.default_rng(0).integers(len(model.embedding), size=TOKENS)
    bare = multiplications(model)
    rounds = [(seconds(lambda: model.logits(ids)), seconds(bare)) for _ in range(REPEATS)]
    (wall, cpu), (bare_wall, _) = np.median(rounds, axis=0)

    print(f"SmolLM2-135M, {TOKENS} tokens, median of {REPEATS} runs")
    for name, value, target in [
        ("loading, s", loading, None),
        ("forward pass, s", wall, TARGET_SECONDS),
        ("forward pass, CPU s", cpu, None),
        ("its matrix products alone, s", bare_wall, None),
        ("forward pass / products", wall / bare_wall, None),
        ("peak memory, MB", peak_megabytes(), TARGET_MB),
    ]:
        report(name, value, at_most=target)


if __name__ == "__main__":
    main()

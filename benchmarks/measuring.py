"""What the benchmarks share: timing a command, and printing a figure beside its target."""

import subprocess
import time
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryFile

import psutil


@dataclass(frozen=True)
class Usage:
    seconds: float
    peak_mb: float  # of the command's own process


def run(command: Sequence[str | Path], cwd: Path | None = None) -> Usage:
    with TemporaryFile() as log:
        started, peak = time.perf_counter(), 0
        process = psutil.Popen(list(map(str, command)), cwd=cwd, stdout=log, stderr=log)
        while process.poll() is None:
            with suppress(psutil.Error):
                peak = max(peak, process.memory_info().rss)
            time.sleep(0.02)
        seconds = time.perf_counter() - started
        log.seek(0)
        if process.returncode:
            print(log.read().decode(errors="replace")[-3000:])
            raise subprocess.CalledProcessError(process.returncode, process.args)
    return Usage(seconds, peak / 1e6)


def report(
    name: str, value: float, *, at_most: float | None = None, at_least: float | None = None
) -> None:
    verdict = ""
    if at_most is not None:
        verdict = f"target at most {at_most:g}: {'met' if value <= at_most else 'MISSED'}"
    if at_least is not None:
        verdict = f"target at least {at_least:g}: {'met' if value >= at_least else 'MISSED'}"
    figure = f"{value:.0f}" if value >= 100 else f"{value:.3g}"
    print(f"{name:<58}{figure:>9}  {verdict}".rstrip(), flush=True)

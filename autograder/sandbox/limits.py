"""What one notebook may use."""

import errno
from dataclasses import dataclass

from autograder.checks.outcome import Raised

MB = 2**20
SLOW_CELL_FACTOR = 15  # a cell tagged `slow` or `figure` gets this many time limits
NOTEBOOK_FACTOR = 30  # once a notebook has had this many, its added cells are passed over


@dataclass(frozen=True)
class Limits:
    seconds: float = 20  # for each cell, and for each check
    memory_mb: int = 2048
    processes: int = 32
    file_mb: int = 64
    output_kb: int = 64

    def time_limit(self, seconds: float) -> str:
        return f"ran past the time limit of {seconds:g} s"

    def memory_limit(self) -> str:
        return f"went past the memory limit of {self.memory_mb} MB"

    def process_limit(self) -> str:
        return f"went past the limit of {self.processes} processes"

    def behind(self, error: Raised | None, seconds: float) -> str | None:
        """The limit that this exception shows to have been reached, if any."""
        if error is None:
            return None
        if "OutOfTime" in error.kinds:
            return self.time_limit(seconds)
        if "MemoryError" in error.kinds:
            return self.memory_limit()
        if "BlockingIOError" in error.kinds or "can't start new thread" in error.text:
            return self.process_limit()
        if error.text.startswith((f"[Errno {errno.EFBIG}]", f"[Errno {errno.ENOSPC}]")):
            return f"went past the file size limit of {self.file_mb} MB"
        return None

"""What one notebook may use."""

import errno
from collections.abc import Iterable
from dataclasses import dataclass

from autograder.checks.outcome import Raised

MB = 2**20
SLOW_CELL_FACTOR = 15  # a cell tagged `slow` or `figure` gets this many time limits
NOTEBOOK_FACTOR = 30  # after this many, added cells are passed over; after twice as many, all are


class LimitReached(Exception):
    """The worker is no longer usable. The message completes "Your code …"."""


class OutOfTime(LimitReached):
    """The time went on computing, so unlike the other limits this cannot be the machine's doing."""


class Crashed(LimitReached):
    """The worker ended, or stopped making sense."""


@dataclass(frozen=True)
class Limits:
    seconds: float = 20  # for each cell, and for each check
    memory_mb: int = 2048
    processes: int = 32
    file_mb: int = 64
    output_kb: int = 64

    def past_memory(self) -> LimitReached:
        return LimitReached(f"went past the memory limit of {self.memory_mb} MB")

    def past_processes(self) -> LimitReached:
        return LimitReached(f"went past the limit of {self.processes} processes")

    def behind(self, errors: Iterable[Raised]) -> LimitReached | None:
        """The operating system reports a limit to the learner's code as an exception."""
        for error in errors:
            if "MemoryError" in error.kinds:
                return self.past_memory()
            if "BlockingIOError" in error.kinds or "can't start new thread" in error.text:
                return self.past_processes()
            if error.text.startswith((f"[Errno {errno.EFBIG}]", f"[Errno {errno.ENOSPC}]")):
                return LimitReached(f"went past the file size limit of {self.file_mb} MB")
        return None

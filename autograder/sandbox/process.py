"""The judge's side of a worker: starts it, asks it things, watches it and ends it."""

import os
import signal
import subprocess
import time
from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import suppress
from dataclasses import asdict, dataclass, field
from tempfile import TemporaryDirectory, TemporaryFile
from threading import Event
from typing import Any

import psutil

from autograder.checks.outcome import Case, Outcome
from autograder.errors import PosencError

from . import wire
from .confinement import Sandbox, worker_command, worker_environment
from .limits import MB, Limits

START_SECONDS = 120
GRACE_SECONDS = 2  # for the worker to stop the learner's code by itself
POLL_SECONDS = 0.05
TOO_BRIEF_TO_MATTER = 0.005
LISTS_CHILDREN = os.path.exists("/proc/thread-self/children")


class GraderFault(PosencError):
    """The trouble is on the grader's side, so it must not become anyone's mark."""


class Cancelled(Exception):
    """The whole run is being stopped."""


class LimitReached(Exception):
    """The worker is no longer usable. The message completes "Your code …"."""


class Crashed(LimitReached):
    """The worker ended, or stopped making sense."""


@dataclass(frozen=True)
class Setting:
    limits: Limits = Limits()
    sandbox: Sandbox | None = None
    cancelled: Event = field(default_factory=Event)


class Worker:
    def __init__(self, setting: Setting, files: Mapping[str, bytes]) -> None:
        self.limits, self.cancelled, self.sandbox = (
            setting.limits,
            setting.cancelled,
            setting.sandbox,
        )
        self.folder = None if self.sandbox else TemporaryDirectory(ignore_cleanup_errors=True)
        self.pipes = ThreadPoolExecutor(1)  # so that a silent worker cannot block its watcher
        confinement = self.sandbox.arguments(self.limits) if self.sandbox else []
        with TemporaryFile() as errors:
            try:
                self.process = subprocess.Popen(
                    [*confinement, *worker_command()],
                    stdin=subprocess.PIPE,
                    stdout=subprocess.PIPE,
                    stderr=errors,
                    cwd=self.folder.name if self.folder else None,
                    env=worker_environment(self.folder.name if self.folder else "/tmp"),
                    start_new_session=True,  # Ctrl-C must not look like the student's crash
                )
            except OSError as error:
                raise GraderFault(f"A process to run notebooks could not start: {error}") from None
            try:
                start = {"limits": asdict(self.limits), "files": dict(files)}
                self._ask({**start, "confined": bool(self.sandbox)}, START_SECONDS)
            except BaseException as error:
                self.close()
                if not isinstance(error, LimitReached):
                    raise
                errors.seek(0)
                said = errors.read().decode(errors="replace").strip()[-1000:]
                raise GraderFault(
                    f"Before any student's code ran, the process that runs notebooks {error}. "
                    f"This is a fault of the grader's set-up.\n{said}".strip()
                ) from None

    def run(self, source: str, name: str, seconds: float, room: int) -> tuple[Outcome, int, bool]:
        request = {"source": source, "name": name, "seconds": seconds, "output_limit": room}
        match self._ask(request, seconds):
            case (Outcome() as outcome, int(line), bool(cut)) if len(outcome.printed) <= room:
                return outcome, line, cut
        raise Crashed("interfered with the process that runs it")

    def observe(self, expression: str, cases: Sequence[Case]) -> list[Outcome]:
        seconds = self.limits.seconds
        reply = self._ask({"expression": expression, "cases": cases, "seconds": seconds}, seconds)
        if isinstance(reply, list) and reply and all(isinstance(o, Outcome) for o in reply):
            complete = len(reply) == (len(cases) if reply[0].called else 1)
            if complete and all(o.error is None or o.error.kinds for o in reply):
                return reply
        raise Crashed("interfered with the process that runs it")

    def close(self) -> None:
        if not self.sandbox:  # a sandbox takes all that is in it along
            for pid in _descendants(self.process.pid):
                with suppress(psutil.Error):
                    psutil.Process(pid).kill()
        if hasattr(os, "killpg"):
            with suppress(OSError):
                os.killpg(self.process.pid, signal.SIGKILL)
        self.process.kill()
        self.process.wait()
        # The pipe closes when its last writer has gone, so this waits for all of them.
        wait([self.pipes.submit(self._drain)], timeout=GRACE_SECONDS)
        self.pipes.shutdown(wait=False)
        if self.folder:
            self.folder.cleanup()

    def _drain(self) -> None:
        assert self.process.stdin and self.process.stdout
        with suppress(OSError):
            self.process.stdin.close()
        with self.process.stdout as replies:
            while replies.read(2**16):
                pass

    def _exchange(self, request: dict[str, Any]) -> Any:
        assert self.process.stdin and self.process.stdout
        wire.send(self.process.stdin, request)
        return wire.receive(self.process.stdout)

    def _ask(self, request: dict[str, Any], seconds: float) -> Any:
        started = time.monotonic()
        reply = self.pipes.submit(self._exchange, request)
        while True:
            done = bool(wait([reply], timeout=POLL_SECONDS).done)
            elapsed = time.monotonic() - started
            if self.cancelled.is_set():
                raise Cancelled
            if elapsed > TOO_BRIEF_TO_MATTER:
                self._enforce_limits()
            if done:
                break
            if elapsed > seconds + GRACE_SECONDS:
                raise LimitReached(self.limits.time_limit(seconds))
        try:
            return reply.result()
        except (EOFError, OSError):
            raise Crashed("ended the Python process (an exit, a kill or a crash)") from None
        except ValueError:
            raise Crashed("sent back a result that is too large or cannot be read") from None

    def _enforce_limits(self) -> None:
        """The kernel's limits are per process, spare root, and are missing on some platforms."""
        family = [self.process.pid, *_descendants(self.process.pid)]
        bubblewraps = 2 if self.sandbox else 0
        if len(family) - bubblewraps > self.limits.processes:
            raise LimitReached(self.limits.process_limit())
        memory = 0
        for pid in family[bubblewraps:]:
            with suppress(psutil.Error):
                memory += psutil.Process(pid).memory_info().rss
        if memory > self.limits.memory_mb * MB:
            raise LimitReached(self.limits.memory_limit())


def _descendants(pid: int) -> list[int]:
    if not LISTS_CHILDREN:  # psutil reads every process on the machine, which is much slower
        with suppress(psutil.Error):
            return [process.pid for process in psutil.Process(pid).children(recursive=True)]
        return []
    family = [pid]
    for parent in family:
        with suppress(OSError):
            for thread in os.listdir(f"/proc/{parent}/task"):
                with open(f"/proc/{parent}/task/{thread}/children", "rb") as children:
                    family += map(int, children.read().split())
    return family[1:]

"""One notebook's run: a worker that is replaced, and brought up to date, whenever it is lost."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import TypeVar

from autograder.checks.outcome import Case, Outcome, Raised
from autograder.notebook import code

from .process import Crashed, LimitReached, Setting, Worker

T = TypeVar("T")


@dataclass(frozen=True)
class CellRun:
    printed: str = ""
    error: Raised | None = None
    limit: str | None = None  # completes "Your code …"
    number: float | None = None  # the cell's last value, if that is a number


class Session:
    def __init__(self, setting: Setting, files: Mapping[str, bytes]) -> None:
        self.setting, self.files, self.limits = setting, files, setting.limits
        self.history: list[tuple[str, float]] = []
        self.room = self.limits.output_kb * 1024
        self.output_was_cut = False
        self._worker: Worker | None = None

    def run(self, source: str, seconds: float) -> CellRun:
        name, line = f"<cell {len(self.history)}>", 0
        try:
            outcome, line, cut = self._ask(lambda w: w.run(source, name, seconds, self.room))
        except LimitReached as limit:
            run = CellRun(limit=str(limit))
        else:
            self.room -= len(outcome.printed)
            self.output_was_cut |= cut
            number = outcome.value if isinstance(outcome.value, float) else None
            reached = self.limits.behind(outcome.error, seconds)
            run = CellRun(outcome.printed, outcome.error, reached, number)
        if run.limit:
            self.close()  # it may still hold the memory, the files or the processes
            source = code.salvage(source, line)
        self.history.append((source, seconds))
        return run

    def observe(self, expression: str, cases: Sequence[Case]) -> list[Outcome]:
        outcomes = self._ask(lambda worker: worker.observe(expression, cases))
        for outcome in outcomes:
            if reached := self.limits.behind(outcome.error, self.limits.seconds):
                self.close()
                raise LimitReached(reached)
        return outcomes

    def close(self) -> None:
        if self._worker:
            self._worker.close()
            self._worker = None

    def _ask(self, question: Callable[[Worker], T], again: bool = True) -> T:
        try:
            return question(self._ready_worker())
        except LimitReached as limit:
            self.close()
            # A worker can also be killed from outside, which is not the student's doing.
            if again and isinstance(limit, Crashed):
                return self._ask(question, again=False)
            raise

    def _ready_worker(self) -> Worker:
        while self._worker is None:
            self._worker = Worker(self.setting, self.files)
            for i, (source, seconds) in enumerate(self.history):
                try:
                    outcome, _, _ = self._worker.run(source, f"<cell {i}>", seconds, 0)
                    survived = not self.limits.behind(outcome.error, seconds)
                except LimitReached:
                    survived = False
                if not survived and source:
                    self.history[i] = ("", seconds)
                    self.close()
                    break
        return self._worker

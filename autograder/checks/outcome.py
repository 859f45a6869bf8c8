"""Calls a learner's answer and records what happened. It runs wherever the answer lives."""

import copy
import io
import linecache
import sys
import threading
import traceback
import warnings
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, nullcontext, redirect_stderr, redirect_stdout
from dataclasses import dataclass, field
from types import FrameType
from typing import Any

import numpy as np

from .plain import to_plain

Case = tuple[Any, ...]


@dataclass(frozen=True)
class Raised:
    kinds: list[str]  # the exception's class, then its bases
    text: str
    line: str = ""  # the learner's own line, with its number

    def __str__(self) -> str:
        return f"{self.kinds[0]}: {self.text}" if self.text else self.kinds[0]


@dataclass(frozen=True)
class Outcome:
    value: Any = None
    called: bool = False  # if not, `value` is the answer itself
    error: Raised | None = None
    changed: list[int] = field(default_factory=list)  # indices of the arguments that it altered
    entered: list[str] = field(default_factory=list)  # our functions that it called
    printed: str = ""


class CappedText(io.StringIO):
    """Keeps the start of what is printed, and remembers whether there was more."""

    def __init__(self, limit: int) -> None:
        super().__init__()
        self.limit = limit
        self.cut = False

    def write(self, text: str) -> int:
        room = self.limit - self.tell()
        self.cut |= len(text) > room
        super().write(text[:room])
        return len(text)


def observe(answer: Any, cases: Sequence[Case], off_limits: Sequence[str] = ()) -> list[Outcome]:
    """One outcome per case, or the answer itself if there is nothing to call.

    Calls into the `off_limits` packages are recorded. A model answer needs no such watching.
    """
    if not cases or not callable(answer):
        return [Outcome(to_plain(answer))]
    with warnings.catch_warnings(), np.errstate(all="ignore"):
        warnings.simplefilter("ignore")
        return [_call(answer, case, off_limits) for case in cases]


def _call(answer: Callable[..., Any], case: Case, off_limits: Sequence[str]) -> Outcome:
    arguments = copy.deepcopy(case)
    printed = CappedText(1000)
    entered: set[str] = set()
    value = error = None
    function = getattr(answer, "func", answer)  # inside a functools.partial
    if _is_in(getattr(function, "__module__", None), off_limits):  # even if the call does not fit
        entered.add(f"{function.__module__}.{getattr(function, '__qualname__', '')}")
    try:
        with _watching(off_limits, entered, printed) if off_limits else nullcontext():
            value = answer(*arguments)
    except KeyboardInterrupt:
        raise
    except BaseException as exception:
        error = describe_exception(exception, getattr(answer, "__module__", None))
    changed = [i for i, before in enumerate(case) if not _same(before, arguments[i])]
    return Outcome(to_plain(value), True, error, changed, sorted(entered), printed.getvalue())


def _is_in(module: object, packages: Sequence[str]) -> bool:
    return any(f"{module}.".startswith(f"{package}.") for package in packages)


@contextmanager
def _watching(off_limits: Sequence[str], entered: set[str], printed: CappedText) -> Iterator[None]:
    """Record what is printed, and which of our functions are called, under whatever alias."""

    def is_ours(frame: FrameType) -> bool:
        return _is_in(frame.f_globals.get("__name__"), off_limits)

    def on_event(frame: FrameType, event: str, arg: Any) -> None:
        if event != "call" or not is_ours(frame):
            return
        caller = frame.f_back
        while caller is not None and caller.f_code is not _call.__code__:
            if is_ours(caller):
                return
            caller = caller.f_back
        if frame.f_code.co_qualname not in ("<module>", "__getattr__"):  # an import is no call
            entered.add(f"{frame.f_globals['__name__']}.{frame.f_code.co_qualname}")

    earlier, earlier_in_threads = sys.getprofile(), threading.getprofile()
    threading.setprofile(on_event)
    sys.setprofile(on_event)
    try:
        with redirect_stdout(printed), redirect_stderr(printed):
            yield
    finally:
        sys.setprofile(earlier)
        threading.setprofile(earlier_in_threads)


def describe_exception(exception: BaseException, module: str | None = None) -> Raised:
    """The exception, with the last line of the learner's own code that it passed through."""
    line = ""
    for frame, number in traceback.walk_tb(exception.__traceback__):
        if frame.f_globals.get("__name__") in ("__main__", module):
            code = linecache.getline(frame.f_code.co_filename, number).strip()
            line = f"line {number}: {code[:200]}" if code else ""
    try:
        text = str(exception)[:500]
    except Exception:
        text = ""
    return Raised([kind.__name__ for kind in type(exception).__mro__], text, line)


def _same(before: Any, after: Any) -> bool:
    if isinstance(before, np.ndarray):
        return isinstance(after, np.ndarray) and np.array_equal(before, after, equal_nan=True)
    if type(before) is not type(after):
        return False
    if isinstance(before, dict):
        return before.keys() == after.keys() and all(_same(before[k], after[k]) for k in before)
    if isinstance(before, list | tuple):
        return len(before) == len(after) and all(map(_same, before, after))
    return before is after or bool(before == after)

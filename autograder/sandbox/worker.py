"""The process in which a learner's cells run. It knows no expected result, seed or mark."""

import _thread
import ast
import builtins
import linecache
import os
import signal
import sys
import threading
import traceback
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stderr, redirect_stdout, suppress
from functools import cache
from pathlib import Path
from types import ModuleType
from typing import Any

import autograder
from autograder.checks.outcome import CappedText, Case, Outcome, describe_exception, observe
from autograder.exercises import OFF_LIMITS

from . import wire
from .limits import MB, Limits

NOTEBOOK = ModuleType("__main__")


class OutOfTime(KeyboardInterrupt):
    """Raised inside the learner's code, as Jupyter's stop button would."""


def main() -> None:
    requests, replies = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    _prepare(**wire.receive(requests))
    nowhere = os.open(os.devnull, os.O_RDWR)
    for descriptor in (0, 1, 2):
        os.dup2(nowhere, descriptor)
    process_id = os.getpid()
    reply: Any = "ready"
    with suppress(EOFError, BrokenPipeError):
        while os.getpid() == process_id:  # a forked copy must not answer as well
            wire.send(replies, reply)
            request = wire.receive(requests)
            reply = (run_cell if "source" in request else observe_answer)(**request)
    os._exit(0)  # without waiting for the learner's threads


def _prepare(limits: dict[str, Any], files: dict[str, bytes], confined: bool) -> None:
    for name, content in files.items():
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_bytes(content)
    _apply(Limits(**limits), confined)
    sys.path.append(os.getcwd())
    sys.modules["__main__"] = NOTEBOOK
    # Judging happens outside. A demonstration that asks falls back to the library's function.
    not_judged = autograder.Verdict("not_attempted", "")
    vars(autograder).update(check=_nothing, hint=_nothing, judge=lambda *a, **k: not_judged)
    vars(builtins).update(display=_nothing, get_ipython=_shell)


def _nothing(*arguments: Any, **keywords: Any) -> None:
    return None


def _apply(limits: Limits, confined: bool) -> None:
    """Have the kernel enforce what it can. The parent watches memory and processes as well."""
    try:
        import resource
    except ImportError:
        return
    wanted = {resource.RLIMIT_FSIZE: limits.file_mb * MB, resource.RLIMIT_CORE: 0}
    if sys.platform == "linux":
        wanted[resource.RLIMIT_AS] = limits.memory_mb * MB
    if confined:  # outside a user namespace, this would count all of the instructor's processes
        wanted[resource.RLIMIT_NPROC] = limits.processes + 1
    for kind, value in wanted.items():
        with suppress(ValueError):  # the limit in force is lower already
            resource.setrlimit(kind, (value, value))


@contextmanager
def _time_limit(seconds: float) -> Iterator[None]:
    def stop(*_: Any) -> None:
        raise OutOfTime

    if hasattr(signal, "setitimer"):
        signal.signal(signal.SIGALRM, stop)
        signal.setitimer(signal.ITIMER_REAL, seconds)
        try:
            yield
        finally:
            signal.setitimer(signal.ITIMER_REAL, 0)
    else:
        signal.signal(signal.SIGINT, stop)
        timer = threading.Timer(seconds, _thread.interrupt_main)
        timer.start()
        try:
            yield
        finally:
            timer.cancel()


def run_cell(
    source: str, name: str, seconds: float, output_limit: int
) -> tuple[Outcome, int, bool]:
    """The outcome, the line of the cell at which it stopped, and whether its output was cut."""
    printed = CappedText(output_limit)
    value, error, line = None, None, 0
    try:
        with redirect_stdout(printed), redirect_stderr(printed), _time_limit(seconds):
            value = _execute(source, name)
    except BaseException as exception:
        error = describe_exception(exception)
        frames = traceback.walk_tb(exception.__traceback__)
        line = next((number for frame, number in frames if frame.f_code.co_filename == name), 0)
    # nbgrader reads a number at the end of a test cell as partial credit.
    number = float(value) if type(value) in (int, float) and abs(value) < 1e9 else None  # type: ignore
    return Outcome(number, error=error, printed=printed.getvalue()), line, printed.cut


def _execute(source: str, name: str) -> Any:
    """Run a cell. Starting IPython takes longer than grading, so only its own syntax gets it."""
    try:
        tree = ast.parse(source, name)
        compile(tree, name, "exec")
    except SyntaxError:
        result = _shell().run_cell(source)
        result.raise_error()
        return result.result
    linecache.cache[name] = (len(source), None, source.splitlines(keepends=True), name)
    last = tree.body.pop() if tree.body and isinstance(tree.body[-1], ast.Expr) else None
    exec(compile(tree, name, "exec"), vars(NOTEBOOK))
    if isinstance(last, ast.Expr):
        return eval(compile(ast.Expression(last.value), name, "eval"), vars(NOTEBOOK))
    return None


@cache
def _shell() -> Any:
    from IPython.core.interactiveshell import InteractiveShell
    from traitlets.config import Config

    config = Config({"HistoryManager": {"enabled": False}})
    shell = InteractiveShell.instance(config=config, user_module=NOTEBOOK)
    shell.showtraceback = shell.showsyntaxerror = shell.enable_gui = _nothing  # type: ignore
    return shell


def observe_answer(expression: str, cases: list[Case], seconds: float) -> list[Outcome]:
    try:
        with _time_limit(seconds):
            return observe(eval(expression, vars(NOTEBOOK)), cases, OFF_LIMITS)
    except BaseException as exception:
        return [Outcome(error=describe_exception(exception))]

"""Runs a submission's cells in order, and judges each test where it stands."""

import re
import time
from collections.abc import Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass, field, replace

from autograder.checks.judge import Seed, assess, cases_for, concealed
from autograder.checks.outcome import Raised
from autograder.checks.verdict import Verdict, failed
from autograder.exercises import find_exercise
from autograder.sandbox.limits import NOTEBOOK_FACTOR, SLOW_CELL_FACTOR
from autograder.sandbox.process import LimitReached, Setting
from autograder.sandbox.session import CellRun, Session

from . import code
from .aligning import Step, code_answer, line_up
from .cells import Cell
from .master import Check, Slot, Template

NOT_ATTEMPTED = Verdict("not_attempted", "No answer was given.")


@dataclass(frozen=True)
class Result:
    verdict: Verdict
    points: float = 0
    limit: str | None = None
    errors: Sequence[Raised] = ()


@dataclass
class Marked:
    steps: list[Step]
    notes: list[str]
    runs: dict[Step, CellRun] = field(default_factory=dict)
    results: dict[Slot, Result] = field(default_factory=dict)

    @property
    def errors(self) -> list[Raised]:
        in_cells = [run.error for run in self.runs.values() if run.error]
        return in_cells + [error for result in self.results.values() for error in result.errors]

    @property
    def missing_modules(self) -> list[str]:
        found = (re.match(r"No module named '(\w{1,60})", error.text) for error in self.errors)
        return sorted({match[1] for match in found if match})[:10]


def mark(
    cells: Sequence[Cell],
    template: Template,
    setting: Setting,
    *,
    seed: Seed = "hidden",
    files: Mapping[str, bytes] | None = None,
    skip: bool = True,
) -> Marked:
    """Run and judge one notebook. `files` are put beside it, and `seed` makes the hidden inputs."""
    steps, notes = line_up(cells, template)
    skipped = {s for s in steps if skip and s.slot and s.slot.skippable and not s.is_own_work}
    if _reads_from(skipped, steps):
        skipped = set()
    marked = Marked(steps, notes)
    with closing(Session(setting, files or {})) as session:
        _Marker(marked, template, session, seed).run_all(skipped)
    unbound = {name for error in marked.errors if (name := _unbound_name(error))}
    if any(step.binds & unbound for step in skipped):
        return mark(cells, template, setting, seed=seed, files=files, skip=False)
    return marked


def _reads_from(skipped: set[Step], steps: Sequence[Step]) -> bool:
    """Whether the student's code, or an instructor's assert, could tell that cells were skipped."""
    bound = frozenset().union(*(step.binds for step in skipped))
    sources = [s.cell.source for s in steps if s.is_own_work and s.cell.kind == "code"]
    sources += [s.slot.source for s in steps if s.slot and s.slot.has_asserts]
    suspects = (source for source in sources if bound & code.globals_of(source)[1])
    return any(bound & code.borrowed_names(source) for source in suspects)


def _unbound_name(error: Raised | None) -> str | None:
    match = error and "NameError" in error.kinds and re.match(r"name '(\w+)'", error.text)
    return match[1] if match else None


@dataclass
class _Marker:
    marked: Marked
    template: Template
    session: Session
    seed: Seed

    def run_all(self, skipped: set[Step]) -> None:
        marked, limits = self.marked, self.session.limits
        deadline = time.monotonic() + NOTEBOOK_FACTOR * limits.seconds
        answered: set[str] = set()
        seen: set[Slot | None] = {None}
        for step in marked.steps:
            if step.slot and step.role == "test":
                marked.results[step.slot] = self._test(step.slot)
            elif step.cell.kind != "code" or step in skipped:
                continue
            elif step.slot in seen and time.monotonic() > deadline:
                self._note("The notebook took so long that some added cells were not run.")
            elif step.is_own_work:
                self._run(step)
                answered |= step.binds
            elif not (step.slot and step.slot.names & answered):  # a stub never undoes an answer
                self._run(step)
            seen.add(step.slot)
        self._second_chance()
        self._try_own_names()
        for slot, result in marked.results.items():
            marked.results[slot] = self._with_cause(slot, result)
        if self.session.output_was_cut:
            self._note(f"Printed output was cut at the limit of {limits.output_kb} KB.")

    def _note(self, note: str) -> None:
        if note not in self.marked.notes:
            self.marked.notes.append(note)

    def _run(self, step: Step) -> None:
        factor = SLOW_CELL_FACTOR if step.slot and step.slot.skippable else 1
        seconds = factor * self.session.limits.seconds
        run = self.marked.runs[step] = self.session.run(code.runnable(step.cell.source), seconds)
        if run.limit:
            self._note(f"A cell {run.limit}.")

    def _second_chance(self) -> None:
        """In a live notebook, a helper or an import works from below the cell that uses it."""
        steps, runs, results = self.marked.steps, self.marked.runs, self.marked.results
        if all(result.verdict.status == "passed" for result in results.values()):
            return
        defined = frozenset().union(*(step.binds for step in runs if step.is_own_work))
        has_star = any("import *" in step.cell.source for step in runs)
        for step, run in list(runs.items()):
            name = _unbound_name(run.error)
            if name and (name in defined or has_star) and not run.limit:
                self._run(step)
        for i, step in enumerate(steps):
            slot = step.slot
            if slot is None or slot not in results or results[slot].verdict.status == "passed":
                continue
            first = results[slot]
            redefined = any(later in steps[i:] for later in code_answer(steps, slot, self.template))
            lacked_name = any(map(_unbound_name, first.errors))
            if lacked_name or (slot.checks and (redefined or (defined and not first.limit))):
                second = self._test(slot)
                if second.points > first.points or second.verdict.status == "passed":
                    results[slot] = second
                elif redefined and second.verdict.status == "failed":
                    results[slot] = replace(second, points=first.points)

    def _try_own_names(self) -> None:
        """`check("rope", my_rope)` passes in a live notebook, so it has to count here."""
        own = "\n".join(step.cell.source for step in self.marked.runs if step.is_own_work)
        names = dict(re.findall(r"""check\(\s*["']([\w-]+)["']\s*,\s*([^\W\d]\w*)\s*\)""", own))
        for slot, result in self.marked.results.items():
            checks = [
                replace(c, expression=names.get(c.exercise, c.expression)) for c in slot.checks
            ]
            if checks != slot.checks and result.verdict.status != "passed":
                second = self._test(replace(slot, checks=checks))
                if second.verdict.status == "passed" or result.verdict is NOT_ATTEMPTED:
                    self.marked.results[slot] = second

    def _test(self, slot: Slot) -> Result:
        verdict = Verdict("passed", "That is right.")
        try:
            for check in slot.checks:
                verdict, errors = self._judge(check)
                if verdict.status != "passed":
                    return Result(verdict, errors=errors)
        except LimitReached as limit:
            return Result(failed(f"Your code {limit}."), limit=str(limit))
        return self._run_asserts(slot) if slot.has_asserts else Result(verdict, slot.points)

    def _judge(self, check: Check) -> tuple[Verdict, list[Raised]]:
        exercise = find_exercise(check.exercise)
        cases = cases_for(exercise, self.seed if check.hidden else 0)
        outcomes = self.session.observe(check.expression, cases)
        errors = [outcome.error for outcome in outcomes if outcome.error]
        if errors and not outcomes[0].called:
            return failed(f"`{check.expression}` is not defined when the notebook is run."), errors
        with code.WARNINGS_LOCK:
            verdict = assess(exercise, cases, outcomes)
        if verdict.status == "not_attempted":
            return NOT_ATTEMPTED, []
        return concealed(verdict) if check.hidden else verdict, errors

    def _run_asserts(self, slot: Slot) -> Result:
        run = self.session.run(slot.source, self.session.limits.seconds)
        if run.limit:
            return Result(failed(f"Your code {run.limit}."), limit=run.limit)
        if run.error:  # the line is left out, since it may be a hidden test
            return Result(failed(f"The test raised {run.error}"), errors=[run.error])
        if run.number is not None and 0 <= run.number < slot.points:
            return Result(failed("Some of the tests passed, but not all."), run.number)
        return Result(Verdict("passed", "That is right."), slot.points)

    def _with_cause(self, slot: Slot, result: Result) -> Result:
        """Put a failure down to the answer's cell, if that stopped early or was never touched."""
        if result.limit:
            self._note(f"The answer to {slot.grade_id} {result.limit}.")
        if result.verdict.status == "passed" or result.limit:
            return result
        own = code_answer(self.marked.steps, slot, self.template)
        if not own and slot.checks and result.verdict.mistake == "unrepaired":
            return replace(result, verdict=NOT_ATTEMPTED)
        run = self.marked.runs.get(own[-1], CellRun()) if own else CellRun()
        unanswered = result.verdict is NOT_ATTEMPTED or any(map(_unbound_name, result.errors))
        if run.limit and not result.verdict.mistake:
            return replace(result, verdict=failed(f"Your code {run.limit}."), limit=run.limit)
        if run.error and unanswered and run.error.kinds[:1] != ["NotImplementedError"]:
            evidence = f"{run.error.line}\n{run.error}".strip()
            verdict = failed("Your answer's cell stopped with an error.", evidence=evidence)
            return replace(result, verdict=verdict)
        return result

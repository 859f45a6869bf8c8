"""The instructor's notebook, which alone says what is tested and what it is worth."""

import ast
import re
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Literal

import nbformat
from nbformat import NotebookNode
from nbgrader.utils import is_grade, is_solution, is_task

from autograder import course
from autograder.errors import PosencError
from autograder.exercises import find_exercise
from autograder.preprocessors import student_notebook

from . import code
from .cells import Cell, read_cells, to_cell

Role = Literal["given", "answer", "test", "written", "task"]


@dataclass(frozen=True)
class Check:
    """One `check(id, expression)` in a test cell."""

    exercise: str
    expression: str
    hidden: bool


@dataclass(frozen=True, eq=False)
class Slot:
    """One cell of the instructor's notebook."""

    role: Role
    released: Cell  # as students get it
    node: NotebookNode  # the same, with its metadata
    source: str  # with its solution or hidden tests
    points: float = 0
    skippable: bool = False
    checks: list[Check] = field(default_factory=list)
    has_asserts: bool = False  # a test cell with code of the instructor's own
    earlier_text: str | None = None  # of a given cell, before the instructor changed it

    @property
    def grade_id(self) -> str:
        return self.released.grade_id

    @cached_property
    def text(self) -> str:
        return code.normalised(self.released.source)

    @cached_property
    def names(self) -> frozenset[str]:
        """The names that an answer cell is there to define."""
        return code.globals_of(self.released.source)[0] if self.role == "answer" else frozenset()

    @property
    def title(self) -> str:
        if self.checks:
            return find_exercise(self.checks[0].exercise).title
        return f"Written answer: {self.grade_id}" if self.role == "written" else self.grade_id


@dataclass(frozen=True, eq=False)
class Template:
    name: str
    path: Path
    slots: list[Slot]
    metadata: NotebookNode

    @classmethod
    def read(cls, path: Path) -> "Template":
        try:
            solved = nbformat.reads(path.read_text(encoding="utf-8-sig"), as_version=4)
            for cell in solved.cells:
                cell.update({"outputs": []} if "outputs" in cell else {})
            pairs = zip(solved.cells, student_notebook(solved).cells, strict=True)
            return cls(
                path.stem, path, _with_history([_slot(*p) for p in pairs], path), solved.metadata
            )
        except (OSError, ValueError, RuntimeError, KeyError, nbformat.ValidationError) as error:
            raise PosencError(f"The course's notebook {path} cannot be used: {error}") from None

    @property
    def title(self) -> str:
        return next(iter(_headings(self.slots, "#")), self.name)

    def heading_above(self, slot: Slot) -> str:
        return next(reversed(_headings(self.slots[: self.slots.index(slot)], "##")), "")

    @cached_property
    def graded(self) -> list[Slot]:
        return [slot for slot in self.slots if slot.role in ("test", "written", "task")]

    @cached_property
    def by_id(self) -> dict[str, Slot]:
        slots = {slot.released.id: slot for slot in self.slots if slot.released.id}
        return slots | {slot.grade_id: slot for slot in self.slots if slot.grade_id}

    @cached_property
    def by_text(self) -> dict[str, list[Slot]]:
        slots: dict[str, list[Slot]] = {}
        for slot in self.slots:
            slots.setdefault(slot.text, []).append(slot)
        return slots


def _with_history(slots: list[Slot], path: Path) -> list[Slot]:
    """Students may have the notebook as it comes with posenc, and not as it has been edited."""
    original = course.SOLUTIONS / path.name
    cells = read_cells(original) if original.exists() and original != path else []
    texts = {cell.id: code.normalised(cell.source) for cell in cells}
    return [
        replace(s, earlier_text=texts.get(s.released.id)) if s.role == "given" else s for s in slots
    ]


def _headings(slots: list[Slot], level: str) -> list[str]:
    text = "\n".join(slot.text for slot in slots if slot.released.kind == "markdown")
    return re.findall(rf"^{level} (.+)", text, re.MULTILINE)


def _slot(solved: NotebookNode, released: NotebookNode) -> Slot:
    cell = to_cell(released)
    points = float(solved.metadata.get("nbgrader", {}).get("points", 0))
    if is_task(solved):
        return Slot("task", cell, released, solved.source, points)
    if is_solution(solved):
        return Slot(
            "written" if is_grade(solved) else "answer", cell, released, solved.source, points
        )
    if is_grade(solved):
        checks, has_asserts = _read_test(solved.source)
        return Slot("test", cell, released, solved.source, points, False, checks, has_asserts)
    skippable = not {"figure", "slow"}.isdisjoint(solved.metadata.get("tags", []))
    return Slot("given", cell, released, solved.source, skippable=skippable)


def _read_test(source: str) -> tuple[list[Check], bool]:
    tree = code.parse(source)
    if tree is None:
        if "check(" in source:
            raise ValueError(f"a test cell that calls check must be plain Python:\n{source}")
        return [], True
    checks = []
    for node in ast.walk(tree):
        match node:
            case ast.Call(ast.Name("check") | ast.Attribute(ast.Name("autograder"), "check")):
                checks.append(_read_check(node))
    return checks, len(tree.body) != len(checks)


def _read_check(call: ast.Call) -> Check:
    match call.args:
        case [ast.Constant(str(exercise)), answer]:
            hidden = any(k.arg == "hidden" and ast.literal_eval(k.value) for k in call.keywords)
            return Check(find_exercise(exercise).id, ast.unparse(answer), hidden)
    raise ValueError(f'{ast.unparse(call)} should have the form check("id", answer)')

"""Everyone's marks as they stand now in the gradebook, manual ones included."""

import csv
import io
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path

from nbgrader import api
from sqlalchemy import case, func

from autograder.classroom.folder import Course
from autograder.classroom.reports.pages import points
from autograder.notebook.notes import Note

from .book import full_name
from .database import open_gradebook
from .records import Place, Standing


@dataclass(frozen=True)
class Mark:
    student: str
    assignment: str
    notebook: str
    status: Standing
    score: float | None
    max_score: float
    awaiting: int = 0  # written answers without a mark
    notes: list[Note] = field(default_factory=list)
    full_name: str = ""

    @property
    def alerts(self) -> list[Note]:
        return [note for note in self.notes if note.is_alert]


def read_marks(course: Path) -> list[Mark]:
    opened = Course.open(course)
    with open_gradebook(opened) as gradebook:
        return marks_in(opened, gradebook)


def marks_in(course: Course, gradebook: api.Gradebook) -> list[Mark]:
    totals = _totals(gradebook)
    notebooks = sorted(
        (assignment.name, notebook.name, notebook.id, notebook.max_score)
        for assignment in gradebook.assignments
        for notebook in assignment.notebooks
    )
    marks = []
    for student in sorted(gradebook.students, key=lambda student: student.id):
        name = full_name(student)
        for assignment, notebook, key, maximum in notebooks:
            record = Place(course, student.id, assignment, notebook).record()
            notes = record.all_notes if record else []
            status: Standing = "missing"
            score, awaiting = None, 0
            if record and record.status != "graded":
                status = record.status
            elif (student.id, key) in totals:
                total, penalty, awaiting, outdated = totals[student.id, key]
                status, score = "graded", total - (penalty or 0)
                notes += _notes_on(penalty, awaiting, outdated)
            details = (status, score, maximum, awaiting, notes, name)
            marks.append(Mark(student.id, assignment, notebook, *details))
    return marks


def _notes_on(penalty: float | None, awaiting: int, outdated: int) -> Iterator[Note]:
    if outdated:
        yield Note(
            "outdated-mark", "An answer was graded again after its manual mark, which is kept."
        )
    if penalty:
        yield Note("penalty", f"A late penalty of {points(penalty)} is taken off.")
    if awaiting:
        waiting = "answer awaits" if awaiting == 1 else "answers await"
        yield Note("awaiting", f"{awaiting} written {waiting} a mark.")


def _totals(gradebook: api.Gradebook) -> dict[tuple[str, str], tuple[float, float, int, int]]:
    """One pass over the grades: nbgrader's own totals scan the whole table for each notebook."""
    grade, notebook, assignment = api.Grade, api.SubmittedNotebook, api.SubmittedAssignment
    unmarked = grade.manual_score.is_(None)
    rows = (
        gradebook.db.query(
            assignment.student_id,
            notebook.notebook_id,
            func.sum(grade.score),
            notebook.late_submission_penalty,
            func.count(case((unmarked & grade.auto_score.is_(None), 1))),
            func.count(case((~unmarked & grade.needs_manual_grade, 1))),
        )
        .select_from(grade)
        .join(notebook, grade.notebook_id == notebook.id)
        .join(assignment, notebook.assignment_id == assignment.id)
        .group_by(notebook.id, assignment.student_id)
        .having(func.count(grade.auto_score) + func.count(grade.manual_score) > 0)
    )
    return {(student, key): tuple(rest) for student, key, *rest in rows}


def grades_csv(marks: Iterable[Mark]) -> str:
    text = io.StringIO()
    table = csv.writer(text)
    table.writerow(["student", "notebook", "status", "score", "max_score", "notes"])
    for mark in marks:
        score = "" if mark.score is None else points(mark.score)
        student, notebook, notes = map(
            _as_text, (mark.student, mark.notebook, " ".join(map(str, mark.notes)))
        )
        table.writerow([student, notebook, mark.status, score, points(mark.max_score), notes])
    return text.getvalue()


def _as_text(value: str) -> str:
    """A spreadsheet would run a cell that starts like a formula."""
    return f"'{value}" if value.lstrip().startswith(("=", "+", "-", "@")) else value

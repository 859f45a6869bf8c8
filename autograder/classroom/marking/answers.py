"""A homework's written answers as a marker sees them, and the one way to give them a mark."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property

from nbgrader import api

from autograder.classroom.folder import Course
from autograder.classroom.gradebook.book import Book
from autograder.classroom.gradebook.records import Place
from autograder.classroom.homework.points import read_points
from autograder.classroom.people.roster import label
from autograder.errors import PosencError
from autograder.files import digest
from autograder.notebook.cells import Cell, Unreadable, joined, read_cells
from autograder.notebook.points import own_words

MAX_COMMENT = 10_000  # characters
MARKERS = re.compile(r"(?m)^.*(?:BEGIN|END) (?:SOLUTION|MARK SCHEME).*$")
RUBRIC = re.compile(r"(?m)^\*?Rubric: *(.+?)\*?$")


@dataclass(frozen=True)
class Question:
    notebook: str
    id: str
    title: str
    text: str
    rubric: str
    model_answer: str
    points: float

    def read_mark(self, points: str, comment: str) -> tuple[float, str]:
        if (value := read_points(points)) is None or value > self.points:
            raise PosencError(f"Give points from 0 to {self.points:g}, not {points[:20]!r}.")
        if len(comment) > MAX_COMMENT:
            raise PosencError(f"The comment is over the limit of {MAX_COMMENT:,} characters.")
        return value, "\n".join(comment.strip().splitlines())


@dataclass(frozen=True, eq=False)
class Answer:
    question: Question
    place: Place
    name: str
    grade: api.Grade
    comment: api.Comment

    @property
    def key(self) -> str:
        """Random, so it gives away no name."""
        return self.grade.id[:12]

    def label(self, anonymous: bool) -> str:
        return f"Answer {self.key[:6]}" if anonymous else label(self.place.student, self.name)

    @property
    def mark(self) -> tuple[float | None, str]:
        return self.grade.manual_score, self.comment.manual_comment or ""

    @property
    def is_blank(self) -> bool:
        return self.grade.auto_score is not None

    @property
    def is_marked(self) -> bool:
        return self.grade.manual_score is not None and not self.grade.needs_manual_grade

    @property
    def awaits_a_mark(self) -> bool:
        return not self.is_marked and not self.is_blank

    @cached_property
    def cell(self) -> Cell:
        """From autograded/, which `nbgrader autograde` writes too."""
        try:
            cells = read_cells(path := self.place.file("autograded"))
        except Unreadable as error:
            raise PosencError(f"{path} {error}. Run `posenc grade --force`.") from None
        return next((c for c in cells if c.grade_id == self.question.id), Cell("markdown", ""))

    @property
    def text(self) -> str:
        return _as_markdown(own_words(self.cell.source), self.cell.kind)

    @property
    def pictures(self) -> dict[str, str]:
        return {
            name: f"data:{kind};base64,{joined(data)}"
            for name, bundle in self.cell.attachments.items()
            for kind, data in bundle.items()
        }

    @property
    def ticket(self) -> str:
        """Names this answer, what it says and its mark. The marker hands it back, so that a change
        in the meantime is seen. No spreadsheet reads it as a number."""
        work = self.cell.text, self.question.points, self.pictures
        versions = (digest([repr(part).encode()])[:6] for part in (work, self.mark))
        return "-".join(["key", self.key, *versions])

    def give(self, points: float, comment: str, ticket: str, overwrite: bool = False) -> str:
        """Returns why the mark was not given, or else ""."""
        (work, mark), (seen_work, seen_mark) = (t.split("-")[2:] for t in (self.ticket, ticket))
        if work != seen_work:
            return "the answer, or its points, changed in the meantime"
        if mark != seen_mark and self.mark != (points, comment) and not overwrite:
            given = "a comment" if self.mark[0] is None else f"{self.mark[0]:g}"
            return f"it was given {given} in the meantime"
        self.grade.manual_score, self.grade.needs_manual_grade = points, False
        self.comment.manual_comment = comment or None
        record = self.place.record()
        if record and self.question.id in record.earlier_comments:
            others = {k: v for k, v in record.earlier_comments.items() if k != self.question.id}
            self.place.save(replace(record, earlier_comments=others))
        return ""


def key_in(ticket: str) -> str:
    """Empty if the text is no ticket."""
    match = re.fullmatch(r"key-([0-9a-f]{12})(?:-[0-9a-f]{6}){2}", ticket)
    return match[1] if match else ""


def questions_in(course: Course, homework: str) -> list[Question]:
    questions = []
    for master in course.masters(homework):
        for slot in (slot for slot in master.having("written") if not slot.is_dropped):
            solution = own_words(MARKERS.sub("", slot.source))
            rubric = " ".join(RUBRIC.findall(solution))
            model = _as_markdown(RUBRIC.sub("", solution).strip(), slot.released.kind)
            asked = master.question(slot)
            questions.append(
                Question(master.name, slot.grade_id, *asked, rubric, model, slot.points)
            )
    if not questions:
        raise PosencError(f"{homework} has no written questions.")
    return questions


def answers_to(book: Book, homework: str, questions: Iterable[Question]) -> list[Answer]:
    names, answers = book.names(), []
    for question in questions:
        notebook = book.gradebook.find_notebook(question.notebook, homework)
        graded, solved = (
            next(cell.id for cell in cells if cell.name == question.id)
            for cells in (notebook.grade_cells, notebook.solution_cells)
        )
        rows = (
            book.db.query(api.SubmittedAssignment.student_id, api.Grade, api.Comment)
            .join(api.SubmittedAssignment.notebooks)
            .join(api.SubmittedNotebook.grades)
            .join(api.SubmittedNotebook.comments)
            .filter(api.Grade.cell_id == graded, api.Comment.cell_id == solved)
            .order_by(api.Grade.id)
        )
        for student, grade, comment in rows:
            place = Place(book.course, student, homework, question.notebook)
            if place.file("autograded").exists():
                answers.append(Answer(question, place, names[student], grade, comment))
    return answers


def _as_markdown(text: str, kind: str) -> str:
    return re.sub(r"(?m)^(?=.)", "    ", text) if kind == "code" else text

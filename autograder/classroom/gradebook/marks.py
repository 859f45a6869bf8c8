"""Everyone's marks as they stand now. No total or penalty is read back from where it was stored."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field, replace

from nbgrader import api

from autograder.classroom.people.roster import Roster, label
from autograder.classroom.reports.pages import points
from autograder.notebook.notes import Note

from .book import Book
from .lateness import LatePolicy, lateness_of
from .records import Place, Record, Standing


@dataclass(frozen=True, slots=True)
class Item:
    """One graded cell of one student."""

    automatic: float | None
    manual: float | None
    extra: float | None
    maximum: float
    needs_a_look: bool
    comment: str = ""

    @property
    def score(self) -> float | None:
        """None while a written answer awaits its mark. Only extra credit passes the maximum."""
        score = self.automatic if self.manual is None else self.manual
        return None if score is None else min(score, self.maximum) + (self.extra or 0)


@dataclass(frozen=True)
class Mark:
    """One student's standing in one notebook."""

    student: str
    assignment: str
    notebook: str
    status: Standing
    score: float | None
    max_score: float
    awaiting: int = 0  # written answers without a mark
    notes: list[Note] = field(default_factory=list)
    full_name: str = ""
    penalty: float = 0
    items: dict[str, Item] = field(default_factory=dict)

    @property
    def alerts(self) -> list[Note]:
        return [note for note in self.notes if note.is_alert]

    @property
    def who(self) -> str:
        return label(self.student, self.full_name)


def marks_in(book: Book) -> list[Mark]:
    """A mark for each student and notebook, in each assignment for which anyone has handed in."""
    names, roster = book.names(), Roster.of(book.course)
    items, policy = _items(book), LatePolicy(book.course)
    marks = []
    for assignment in book.gradebook.assignments:
        homework, notebooks = book.course.homework(assignment.name), assignment.notebooks
        query = book.db.query(api.SubmittedAssignment).filter_by(assignment_id=assignment.id)
        handed_in = {work.student_id: work for work in query}
        extensions = roster.extensions(homework, names)
        in_a_group = {member for sender in homework.senders.values() for member in sender.members}
        found = []
        for student, name in names.items():
            places = [Place(book.course, student, assignment.name, n.name) for n in notebooks]
            records = [place.record() for place in places]
            own = [
                _mark(place, name, notebook.max_score, record, items[student, notebook.id])
                for place, notebook, record in zip(places, notebooks, records, strict=True)
            ]
            if work := handed_in.get(student):
                filed = (note for r in records if r for note in r.filing_notes)
                is_flagged = any(note.kind == "late" for note in filed)
                late = lateness_of(work, homework, extensions.get(student), is_flagged)
                own = [
                    _late(mark, late.text, policy.penalty(homework, student, mark.score or 0, late))
                    for mark in own
                ]
            total = sum(mark.score or 0 for mark in own)
            own = [_resubmitted(*pair, total) for pair in zip(own, records, strict=True)]
            is_expected = student not in in_a_group and student not in roster.groups
            if is_expected or any(mark.status != "missing" for mark in own):
                found += own
        if any(mark.status != "missing" for mark in found):
            marks += found
    return sorted(marks, key=lambda mark: (mark.student, mark.assignment, mark.notebook))


def _mark(
    place: Place, name: str, maximum: float, record: Record | None, items: dict[str, Item]
) -> Mark:
    where = place.student, place.assignment, place.notebook
    notes = record.all_notes if record else []
    scores = [item.score for item in items.values() if item.score is not None]
    # `nbgrader autograde` leaves no record, and enters zeros for a notebook that it did not get.
    is_missing = (
        not record and not any(scores) and not (scores and place.file("autograded").exists())
    )
    status = record.status if record else "missing" if is_missing else "graded"
    if status != "graded":
        return Mark(*where, status, None, maximum, 0, notes, name)
    awaiting = sum(item.score is None and item.needs_a_look for item in items.values())
    notes += _notes_on(items, awaiting)
    return Mark(*where, "graded", sum(scores), maximum, awaiting, notes, name, 0, items)


def _notes_on(items: dict[str, Item], awaiting: int) -> Iterator[Note]:
    for name, item in items.items():
        if item.manual is not None and item.manual > item.maximum:
            yield Note(
                "above-maximum",
                f"The manual mark of {points(item.manual)} for {name} is above its maximum, and "
                f"counts as {points(item.maximum)}. Mark it again. Only extra credit goes higher.",
            )
        elif item.manual is not None and item.needs_a_look:
            yield Note(
                "outdated-mark",
                f"The answer to {name}, or its points, changed after its manual mark, which is "
                "kept.",
            )
    if awaiting:
        waiting = "answer awaits" if awaiting == 1 else "answers await"
        yield Note("awaiting", f"{awaiting} written {waiting} a mark.")


def _late(mark: Mark, text: str, penalty: float) -> Mark:
    if mark.score is None:
        return mark
    notes = [note for note in mark.notes if note.kind != "late"]
    if text:
        notes.append(Note("late", text))
    if penalty:
        notes.append(Note("penalty", f"A late penalty of {points(penalty)} is taken off."))
    return replace(mark, score=mark.score - penalty, penalty=penalty, notes=notes)


def _resubmitted(mark: Mark, record: Record | None, total: float) -> Mark:
    if record is None or record.marked_total is None or mark.score is None:
        return mark
    totals = f"The total was {points(record.marked_total)}, and is now {points(total)}."
    note = Note("resubmitted", f"Handed in again after it was marked. {totals}")
    return replace(mark, notes=[*mark.notes, note])


def _items(book: Book) -> dict[tuple[str, str], dict[str, Item]]:
    """One pass over the grades: nbgrader's own totals scan the whole table for each notebook."""
    notebooks = book.db.query(api.Notebook).all()
    graded = [cell for notebook in notebooks for cell in notebook.grade_cells + notebook.task_cells]
    cells = {cell.id: (cell.name, cell.max_score) for cell in graded}
    work, comment, grade = api.SubmittedNotebook, api.Comment, api.Grade
    written = book.db.query(comment.notebook_id, api.BaseCell.name, comment.manual_comment)
    written = written.join(comment.cell).filter(comment.manual_comment != "")
    comments = {(key, name): text for key, name, text in written}
    owners = book.db.query(work.id, api.SubmittedAssignment.student_id, work.notebook_id)
    places = {key: (student, notebook) for key, student, notebook in owners.join(work.assignment)}
    items: dict[tuple[str, str], dict[str, Item]] = defaultdict(dict)
    scores = grade.auto_score, grade.manual_score, grade.extra_credit, grade.needs_manual_grade
    for key, cell, *marks, needs_a_look in book.db.query(grade.notebook_id, grade.cell_id, *scores):
        if key in places and cell in cells:
            name, maximum = cells[cell]
            said = comments.get((key, name)) or comments.get((key, f"{name}-answer"), "")
            items[places[key]][name] = Item(*marks, maximum, needs_a_look, said)  # type: ignore
    return items

"""An open course: its lock is held, and its gradebook follows its source."""

from collections.abc import Collection, Iterator
from contextlib import contextmanager
from dataclasses import replace

from nbgrader import api

from autograder.classroom.folder import Course
from autograder.classroom.submissions.submitted import Submission
from autograder.notebook.cells import Cell
from autograder.notebook.scoring import Score

from .cells import earned, follow_source
from .database import open_gradebook
from .records import Record
from .upgrading import recall_moodle_seats


@contextmanager
def open_book(course: Course, patience: float = 0) -> Iterator["Book"]:
    with course.locked(patience), open_gradebook(course) as gradebook:
        book = Book(course, gradebook)
        if not (course.state / "homeworks").exists():
            recall_moodle_seats(course, book.names())
        yield book


class Book:
    """Writes results into nbgrader's gradebook. It only ever reads manual marks and comments."""

    def __init__(self, course: Course, gradebook: api.Gradebook) -> None:
        self.course, self.gradebook, self.db = course, gradebook, gradebook.db
        self.db().expire_on_commit = False  # or each student would load the course's cells again
        self._assignments: dict[str, api.Assignment] = {}

    def follow_source(self, assignments: Collection[str], *, force: bool = False) -> None:
        for name in assignments:
            follow_source(self.course, self.gradebook, name, force)

    def assignment(self, name: str) -> api.Assignment:
        if name not in self._assignments:
            self._assignments[name] = self.gradebook.find_assignment(name)
        return self._assignments[name]

    def names(self) -> dict[str, str]:
        """Of every student, by id."""
        rows = self.db.query(api.Student.id, api.Student.first_name, api.Student.last_name)
        return {key: " ".join(filter(None, parts)) for key, *parts in sorted(rows, key=str)}

    def with_work(self, assignments: Collection[str] = ()) -> set[str]:
        query = self.db.query(api.SubmittedAssignment.student_id).join(api.Assignment)
        rows = query.filter(api.Assignment.name.in_(assignments)) if assignments else query
        return {student for (student,) in rows}

    def enrol(self, names: dict[str, str]) -> None:
        known = self.names()
        for key, name in names.items():
            if key not in known or (name and not known[key]):
                # No rule splits every name rightly.
                self.db.merge(api.Student(id=key, last_name=name[:128] or None))
        self.db.commit()

    def enter(self, submission: Submission, record: Record, earlier: Record | None) -> Record:
        """Returns the record, with the comments that were made on answers which it replaces."""
        place, slots = submission.place, submission.master.by_id
        homework = self.course.homework(place.assignment)
        handed_in = self._submitted(self.assignment(place.assignment), place.student)
        handed_in.timestamp = submission.timestamp or handed_in.timestamp
        grades, comments = self._rows(handed_in, place.notebook)
        changed = changed_answers(earlier, record)
        outdated = dict(earlier.earlier_comments if earlier else {})
        for score in record.scores:
            grade = grades[score.id]
            grade.auto_score = earned(score, slots[score.id], homework)
            if grade.manual_score is None:
                grade.needs_manual_grade = grade.auto_score is None
            elif score.id in changed:
                grade.needs_manual_grade = True  # the mark stays, but was for another answer
            if comment := comments.get(score.id) or comments.get(f"{score.id}-answer"):
                comment.auto_comment = "No response." if score.status == "not_attempted" else None
                if comment.manual_comment and score.id in changed:
                    outdated[score.id] = comment.manual_comment
        self.db.commit()
        return replace(record, earlier_comments=outdated)

    def _submitted(self, assignment: api.Assignment, student: str) -> api.SubmittedAssignment:
        keys = {"assignment_id": assignment.id, "student_id": student}
        handed_in = self.db.query(api.SubmittedAssignment).filter_by(**keys).one_or_none()
        if handed_in is None:
            self.db.add(handed_in := api.SubmittedAssignment(**keys))
            self.db.flush()
            for notebook in assignment.notebooks:  # as `nbgrader autograde` expects to find them
                self._rows(handed_in, notebook.name)
        return handed_in

    def _rows(self, handed_in: api.SubmittedAssignment, name: str) -> tuple[dict, dict]:
        """A Grade and a Comment for each of the notebook's cells that has one, by name."""
        notebook = next(n for n in self.assignment(handed_in.name).notebooks if n.name == name)
        keys = {"notebook_id": notebook.id, "assignment_id": handed_in.id}
        key = self.db.query(api.SubmittedNotebook.id).filter_by(**keys).scalar()
        if key is None:
            self.db.add(api.SubmittedNotebook(id=(key := api.new_uuid()), **keys))

        def rows(table: type, cells: list, **blank: object) -> dict:
            names = {cell.id: cell.name for cell in cells}  # these let the query use the one index
            query = self.db.query(table).filter_by(notebook_id=key)
            found = {row.cell_id: row for row in query.filter(table.cell_id.in_(names))}  # type: ignore
            for cell_id in names.keys() - found.keys():
                found[cell_id] = table(cell_id=cell_id, notebook_id=key, **blank)
                self.db.add(found[cell_id])
            return {name: found[cell_id] for cell_id, name in names.items()}

        grades = rows(
            api.Grade, notebook.grade_cells + notebook.task_cells, needs_manual_grade=False
        )
        return grades, rows(api.Comment, notebook.solution_cells + notebook.task_cells)


def changed_answers(earlier: Record | None, record: Record) -> set[str]:
    before = {score.id: _answer(score) for score in earlier.scores} if earlier else {}
    return {s.id for s in record.scores if before.get(s.id, _answer(s)) != _answer(s)}


def _answer(score: Score) -> str:
    return Cell("markdown", score.answer).text

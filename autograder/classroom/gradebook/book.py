"""Writes results into nbgrader's gradebook. Manual marks and comments are only ever read."""

import json
from dataclasses import dataclass, field

from nbgrader import api
from nbgrader.preprocessors import AssignLatePenalties
from nbgrader.utils import compute_checksum, is_locked

from autograder.classroom.folder import Course
from autograder.classroom.submissions.submitted import Submission
from autograder.errors import PosencError
from autograder.notebook.master import Master

from .records import Record


@dataclass(frozen=True)
class Entered:
    """The gradebook's view of one graded notebook."""

    grades: dict[str, api.Grade] = field(default_factory=dict)
    comments: dict[str, str] = field(default_factory=dict)
    late_penalty: float = 0


class Book:
    def __init__(self, course: Course, gradebook: api.Gradebook) -> None:
        self.course, self.gradebook, self.db = course, gradebook, gradebook.db
        self.db().expire_on_commit = False  # or each student would load the course's cells again
        penalties = AssignLatePenalties(config=course.config)
        penalties.init_plugin()
        self.late_policy = penalties.plugin_inst
        self.notebooks: dict[Master, api.Notebook] = {}
        self.names: dict[str, str] = {}

    def enrol(self, names: dict[str, str]) -> None:
        known = {student.id: student for student in self.gradebook.students}
        for student_id, name in names.items():
            student = known.get(student_id) or api.Student(id=student_id)
            if name and not (student.first_name or student.last_name):
                student.last_name = name[:128]  # no rule splits every name rightly
            self.db.add(student)
        self.db.commit()
        self.names = {student.id: full_name(student) for student in self.gradebook.students}

    def follow_source(self) -> None:
        """Take points and graded cells from source/, even after submissions have come in."""
        assignments = {assignment.name: assignment for assignment in self.gradebook.assignments}
        for master, name in self.course.assignments.items():
            if name not in assignments:
                assignments[name] = self.gradebook.add_assignment(name)
            found = [n for n in assignments[name].notebooks if n.name == master.name]
            if not found:
                kernelspec = json.dumps(master.metadata.get("kernelspec", {}))
                found = [api.Notebook(name=master.name, kernelspec=kernelspec)]
                assignments[name].notebooks.append(found[0])
            self.notebooks[master] = found[0]
            self._follow(master, found[0])
        self.db.commit()

    def _follow(self, master: Master, notebook: api.Notebook) -> None:
        graded = {cell.name: cell for cell in [*notebook.grade_cells, *notebook.task_cells]}
        answers = {cell.name for cell in notebook.solution_cells}
        sources = {cell.name for cell in notebook.source_cells}
        for slot in (slot for slot in master.slots if slot.grade_id):
            name, kind = slot.grade_id, slot.released.kind
            if slot.role in ("answer", "written") and name not in answers:
                self.db.add(api.SolutionCell(name=name, notebook=notebook))
            if slot in master.graded:
                if name not in graded:
                    cell_class = api.TaskCell if slot.role == "task" else api.GradeCell
                    graded[name] = cell_class(name=name, cell_type=kind, notebook=notebook)
                    self.db.add(graded[name])
                graded.pop(name).max_score = slot.points
            if name not in sources:
                text = slot.source if slot.role == "test" else slot.node.source
                node = type(slot.node)({**slot.node, "source": text})
                details = {"locked": is_locked(node), "checksum": compute_checksum(node)}
                notebook.source_cells.append(
                    api.SourceCell(name=name, cell_type=kind, source=text, **details)
                )
        for removed in graded.values():
            if any(grade.manual_score or grade.extra_credit for grade in removed.grades):
                raise PosencError(
                    f"The cell {removed.name} is gone from {master.path}, but has marks that "
                    "were given by hand. Put it back, or clear those marks in Formgrader."
                )
            removed.max_score = 0
            for grade in removed.grades:
                grade.auto_score, grade.needs_manual_grade = 0, False

    def enter(self, submission: Submission, record: Record, earlier: Record | None) -> Entered:
        notebook = self.notebooks[submission.master]
        handed_in = self._submitted(notebook, submission.place.student)
        handed_in.assignment.timestamp = submission.timestamp or handed_in.assignment.timestamp
        cells = [*notebook.grade_cells, *notebook.task_cells]
        grades = self._rows(api.Grade, cells, handed_in)
        comments = self._rows(
            api.Comment, [*notebook.solution_cells, *notebook.task_cells], handed_in
        )
        answered_before = {item.id: item.answer for item in earlier.scores} if earlier else {}
        for item in record.scores:
            grade = grades[item.id]
            changed = answered_before.get(item.id, item.answer) != item.answer
            if grade.manual_score is None:
                grade.needs_manual_grade = item.points is None
            elif changed:
                grade.needs_manual_grade = True  # the mark stays, but was for another answer
            grade.auto_score = item.points
            if comment := comments.get(item.id) or comments.get(f"{item.id}-answer"):
                comment.auto_comment = "No response." if item.status == "not_attempted" else None
        handed_in.late_submission_penalty = self._penalty(handed_in, grades)
        said = {name: row.manual_comment for name, row in comments.items() if row.manual_comment}
        return Entered(grades, said, handed_in.late_submission_penalty or 0)

    def _submitted(self, notebook: api.Notebook, student: str) -> api.SubmittedNotebook:
        keys = {"assignment_id": notebook.assignment_id, "student_id": student}
        assignment = self.db.query(api.SubmittedAssignment).filter_by(**keys).one_or_none()
        if assignment is None:
            self.db.add(assignment := api.SubmittedAssignment(**keys))
            self.db.flush()
        keys = {"notebook_id": notebook.id, "assignment_id": assignment.id}
        handed_in = self.db.query(api.SubmittedNotebook).filter_by(**keys).one_or_none()
        if handed_in is None:
            self.db.add(handed_in := api.SubmittedNotebook(**keys))
            self.db.flush()
        return handed_in

    def _rows(self, table: type, cells: list, handed_in: api.SubmittedNotebook) -> dict:
        """A Grade or Comment for each cell. Naming the cells lets the query use the one index."""
        names = {cell.id: cell.name for cell in cells}
        query = self.db.query(table).filter_by(notebook_id=handed_in.id)
        rows = {row.cell_id: row for row in query.filter(table.cell_id.in_(names))}  # type: ignore
        for cell_id in names.keys() - rows.keys():
            rows[cell_id] = table(cell_id=cell_id, notebook_id=handed_in.id)
            self.db.add(rows[cell_id])
        return {name: rows[cell_id] for cell_id, name in names.items()}

    def _penalty(
        self, handed_in: api.SubmittedNotebook, grades: dict[str, api.Grade]
    ) -> float | None:
        seconds, student = handed_in.assignment.total_seconds_late, handed_in.assignment.student_id
        score = sum(score_of(grade) or 0 for grade in grades.values())
        penalty = (
            self.late_policy.late_submission_penalty(student, score, seconds) if seconds else None
        )
        return None if penalty is None else min(max(penalty, 0), score)


def full_name(student: api.Student) -> str:
    return " ".join(filter(None, [student.first_name, student.last_name]))


def score_of(grade: api.Grade) -> float | None:
    """As nbgrader counts it, but None while a written answer awaits its mark."""
    score = grade.auto_score if grade.manual_score is None else grade.manual_score
    return None if score is None else score + (grade.extra_credit or 0)

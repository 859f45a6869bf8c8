"""Keeps the gradebook's cells, points and automatic scores in step with source/."""

import json
from collections.abc import Iterable

from nbformat import NotebookNode, from_dict
from nbgrader import api
from nbgrader.utils import compute_checksum, is_locked
from sqlalchemy.orm import joinedload

from autograder.classroom.folder import Course
from autograder.classroom.homework.facts import Homework
from autograder.classroom.homework.releasing import release, source_digest, update_own_checks
from autograder.notebook.master import Master, Slot
from autograder.notebook.scoring import Score

from .records import Place


def earned(score: Score, slot: Slot, homework: Homework) -> float | None:
    """What a result is worth by today's points. None if a person has to mark it."""
    if slot.is_dropped:
        return 0
    if score.status == "passed":
        return slot.points
    if score.points is None:
        return None
    share = homework.credit.get(score.id, {}).get(score.mistake or "", 0)
    return min(score.points, slot.points) or share * slot.points


def follow_source(course: Course, gradebook: api.Gradebook, name: str, force: bool) -> None:
    """Take points and cells from source/, and renew the release, even after work has come in."""
    update_own_checks(course, name)
    homework, db = course.homework(name), gradebook.db
    assignment = db.query(api.Assignment).filter_by(name=name).one_or_none()
    assignment = assignment or gradebook.add_assignment(name)
    notebooks = {notebook.name: notebook for notebook in assignment.notebooks}
    current, masters = source_digest(course, name), course.masters(name)
    is_stale = force or homework.released not in ("", current)
    if is_stale or not all(_has_same_points(m, notebooks.get(m.name)) for m in masters):
        stored = release(course, name)
        for master in masters:
            if master.name not in notebooks:
                kernelspec = json.dumps(master.metadata.get("kernelspec", {}))
                db.add(notebook := api.Notebook(name=master.name, kernelspec=kernelspec))
                assignment.notebooks.append(notebooks.setdefault(master.name, notebook))
            _follow_cells(gradebook, master, notebooks[master.name], stored.get(master.name, []))
            _follow_points(course, gradebook, master, notebooks[master.name])
        course.save_homework(name)  # marks that are set aside, before they leave the gradebook
        db.commit()
        db.expire_all()  # a notebook's maximum was summed when it was loaded
        is_kept = api.Grade.manual_score.is_not(None) | api.Grade.extra_credit.is_not(None)
        for (key,) in db.query(api.Grade.id).filter(is_kept):
            homework.set_aside.pop(key, None)
    homework.released = current
    course.save_homework(name)


def _graded(notebook: api.Notebook) -> dict[str, api.GradeCell]:
    return {cell.name: cell for cell in [*notebook.grade_cells, *notebook.task_cells]}


def _has_same_points(master: Master, notebook: api.Notebook | None) -> bool:
    if notebook is None:
        return False
    wanted = {slot.grade_id: slot.points for slot in master.graded}
    stored = {name: cell.max_score for name, cell in _graded(notebook).items()}
    return wanted == {name: points for name, points in stored.items() if points or name in wanted}


def _follow_cells(
    gradebook: api.Gradebook, master: Master, notebook: api.Notebook, stored: Iterable[NotebookNode]
) -> None:
    graded, answers = _graded(notebook), {cell.name for cell in notebook.solution_cells}
    for slot in master.graded:
        if slot.grade_id not in graded:
            kind = api.TaskCell if slot.role == "task" else api.GradeCell
            details = {"cell_type": slot.released.kind, "max_score": slot.points}
            gradebook.db.add(kind(name=slot.grade_id, notebook=notebook, **details))
    for slot in master.having("answer", "written"):
        if slot.grade_id not in answers:
            gradebook.db.add(api.SolutionCell(name=slot.grade_id, notebook=notebook))
    sources = {cell.name: cell for cell in notebook.source_cells}
    for node in stored:
        if name := node.metadata.get("nbgrader", {}).get("grade_id"):
            if name not in sources:
                notebook.source_cells.append(sources.setdefault(name, api.SourceCell(name=name)))
            row = sources[name]
            row.cell_type, row.source = node.cell_type, node.source
            row.locked, row.checksum = is_locked(node), compute_checksum(node)
    # Older copies still hold a deleted cell. nbgrader checks it against a sum over its points too.
    for name in graded.keys() & sources.keys() - master.by_id.keys():
        row = sources[name]
        details = {"grade": True, "solution": name in answers, "locked": row.locked, "points": 0}
        cell = {"source": row.source, "cell_type": row.cell_type}
        metadata = {"nbgrader": {"grade_id": name, **details}}
        row.checksum = compute_checksum(from_dict({**cell, "metadata": metadata}))


def _follow_points(
    course: Course, gradebook: api.Gradebook, master: Master, notebook: api.Notebook
) -> None:
    name = notebook.assignment.name
    homework, cells = course.homework(name), _graded(notebook)
    before = {cell_name: cell.max_score for cell_name, cell in cells.items()}
    slots = {slot.grade_id: slot for slot in master.graded}
    for cell in cells.values():
        cell.max_score = slots[cell.name].points if cell.name in slots else 0
    gradebook.db.flush()
    names = {cell.id: cell.name for cell in cells.values()}
    handed_in = gradebook.db.query(api.SubmittedNotebook).filter_by(notebook_id=notebook.id)
    for work in handed_in.options(joinedload(api.SubmittedNotebook.grades)):
        record = Place(course, work.assignment.student_id, name, master.name).record()
        scores = {score.id: score for score in record.scores} if record else {}
        for grade in work.grades:
            cell_name = names[grade.cell_id]
            slot, old, score = slots.get(cell_name), before[cell_name], scores.get(cell_name)
            if slot is None or slot.is_dropped:
                _set_aside(grade, homework)
                continue
            if grade.manual_score is None and grade.id in homework.set_aside:
                grade.manual_score, grade.extra_credit = homework.set_aside[grade.id]
            if score:
                grade.auto_score = earned(score, slot, homework)
            elif grade.auto_score is not None and old != slot.points:  # by `nbgrader autograde`
                grade.auto_score = grade.auto_score * slot.points / old if old else None
            else:
                continue
            if grade.manual_score is None:
                grade.needs_manual_grade = grade.auto_score is None
            elif old and old != slot.points:
                grade.needs_manual_grade = True  # the mark stays, but was given on another scale


def _set_aside(grade: api.Grade, homework: Homework) -> None:
    """nbgrader would go on counting a manual mark, whatever the cell is worth."""
    if grade.manual_score is not None or grade.extra_credit:
        homework.set_aside[grade.id] = [grade.manual_score, grade.extra_credit]
        grade.manual_score = grade.extra_credit = None
    if grade.auto_score is not None or grade.needs_manual_grade:
        grade.auto_score, grade.needs_manual_grade = 0, False

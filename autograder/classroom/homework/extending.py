"""`posenc extend`: more time for one student, before or after they hand in."""

from pathlib import Path

from nbgrader import api

from autograder.classroom.folder import Course
from autograder.classroom.gradebook.book import open_book
from autograder.classroom.gradebook.totals import points_available, totals
from autograder.classroom.people.roster import Roster, label
from autograder.classroom.reports.pages import points
from autograder.classroom.reports.publishing import publish
from autograder.errors import PosencError

from .times import in_utc, read_time, shown


def extend(root: Path, name: str, who: str, until: str | None, cancel: bool = False) -> list[str]:
    course = Course.open(root)
    with open_book(course) as book:
        book.follow_source(course.assignments([name]))
        homework, assignment = course.homework(name), book.assignment(name)
        roster, names = Roster.of(course), book.names()
        found = roster.find(who, names)
        if len(found) > 1:
            raise PosencError(f"{who!r} fits several students. Give an id: {', '.join(found)}.")
        if not found and roster.was_given and who not in homework.extensions:
            raise PosencError(f"{who!r} is not the id, login, address or name of any student.")
        student, end = found[0] if found else who, None
        if until:
            if assignment.duedate is None:
                raise PosencError(f"{name} has no due date. Set one with `posenc assign --due`.")
            if (end := in_utc(read_time(until, homework.zone))) <= assignment.duedate:
                due = shown(assignment.duedate, homework.zone)
                raise PosencError(f"{until} is not after the due date, {due}.")
        for text in list(homework.extensions):  # it may have been given under another name
            if text == who or roster.find(text, names) == [student]:
                del homework.extensions[text]
        if not cancel:
            homework.extensions[student] = end.isoformat() if end else ""
        course.save_homework(name)
        # The new one replaces it, and may be shorter.
        work = book.db.query(api.SubmittedAssignment)
        work.filter_by(assignment_id=assignment.id, student_id=student).update({"extension": None})
        book.db.commit()
        marks = publish(book, [name])
    who = label(student, names.get(student, ""))
    given = f"has until {shown(end, homework.zone)}" if end else "is excused from lateness"
    lines = [f"In {name}, {who} {'has no extension' if cancel else given}."]
    if total := totals(marks).get(student):
        lines.append(
            f"Their total is now {points(total.score)} of {points(points_available(marks))}."
        )
    elif not found and not cancel:
        lines.append("Nobody is known by that id or name yet. `posenc grade` says if it stays so.")
    return lines

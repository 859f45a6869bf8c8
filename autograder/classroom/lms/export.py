"""`posenc export`: the marks and the feedback, in the files that an LMS takes back."""

from collections.abc import Collection, Sequence
from pathlib import Path

from autograder.classroom.folder import Course
from autograder.classroom.gradebook.book import Book, open_book
from autograder.classroom.gradebook.marks import Mark, marks_in
from autograder.classroom.gradebook.totals import chosen_marks, totals
from autograder.classroom.people.matching import Known, Matches, match_for_export
from autograder.classroom.people.roster import Roster
from autograder.classroom.reports.feedback import Feedback
from autograder.classroom.reports.publishing import publish
from autograder.errors import PosencError
from autograder.files import write_outputs

from .interface import plain
from .returning import feedback_zip
from .template import Template
from .worksheets import read_file


def export_marks(
    root: Path,
    template: Path,
    output: Path,
    *,
    assignments: Collection[str] = (),
    column: str | None = None,
    feedback: Path | None = None,
    overwrite: bool = False,
) -> list[str]:
    """Returns lines to print."""
    data = read_file(template)
    for path in filter(None, [output, feedback]):
        if path.exists() and path.samefile(template):
            raise PosencError(f"{path} is the template itself. Give it another name.")
    if feedback and feedback.resolve() == output.resolve():
        raise PosencError("--feedback and --output name the same file. Give one another name.")
    file = Template.read(data, column, set(assignments))
    with open_book(Course.open(root)) as book:
        book.follow_source([name for name in book.course.assignments() if book.with_work([name])])
        marks = chosen_marks(marks_in(book), assignments)
        names = sorted(set(assignments) or _assumed(book, file, marks))
        if feedback and len(names) > 1:
            raise PosencError(
                f"Feedback goes back for one homework at a time, and this is for {', '.join(names)}"
                ". Name one with --assignment."
            )
        matches = _match(book, file, [mark for mark in marks if mark.assignment in names])
        _note_lateness(book, file, names, matches)
        marks = chosen_marks(publish(book, names), names)
        outputs, returned, comments = {}, list[str](), {}
        if feedback:
            pages = Feedback(book.course, names[0])
            own = {s: [mark for mark in marks if mark.student == s] for s in totals(marks)}
            outputs[feedback], returned = feedback_zip(pages, own, file, matches)
            returned[0] = f"Wrote {feedback}. {returned[0]}"
            comments = {s: pages.comment(own[s]) for s in own if file.target.comments}
        outputs[output], lines = file.filled(marks, matches, comments)
    write_outputs(outputs, overwrite)
    assumed = [] if assignments else [f"No --assignment was given. Assumed: {', '.join(names)}."]
    return [*assumed, f"Wrote {output}.", *lines, *returned]


def _assumed(book: Book, file: Template, marks: Sequence[Mark]) -> set[str]:
    names = {mark.assignment for mark in marks}
    if titled := [name for name in names if plain(name) == plain(file.target.title)]:
        return {min(titled)}
    if not file.lms.ids_per_assignment:
        return names
    # A Moodle worksheet is for one homework. What only a few attached to it is not part of that.
    matched = {n: _match(book, file, [m for m in marks if m.assignment == n]).owners for n in names}
    most = max(map(len, matched.values()))
    return {name for name in names if len(matched[name]) > most / 2} or names


def _match(book: Book, file: Template, marks: Sequence[Mark]) -> Matches:
    roster = Roster.of(book.course)
    seats: dict[str, dict[str, str]] = {student: {} for student in totals(marks)}
    for name in set() if file.lms.has_lasting_ids else {mark.assignment for mark in marks}:
        for student, sender in book.course.homework(name).senders.items():
            if student in seats and sender.lms == file.lms.name:
                seats[student][sender.id] = sender.name
    names = book.names()
    known = [Known(s, names[s], roster.person(s).keys, seats[s]) for s in seats]
    return match_for_export(file.lms, file.worksheet, known)


def _note_lateness(book: Book, file: Template, names: Sequence[str], matches: Matches) -> None:
    """Moodle's zip does not say who was late. Its worksheet does."""
    rows = {s: r for r in file.worksheet.students if (s := matches.owners.get(r.row.line))}
    for name in names if file.lms.ids_per_assignment else []:
        homework = book.course.homework(name)
        for student, row in rows.items():
            sender = homework.senders.get(student)
            if row.late_by is not None and (len(names) == 1 or (sender and sender.id == row.id)):
                homework.late_by[student] = row.late_by
        book.course.save_homework(name)

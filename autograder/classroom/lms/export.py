"""`posenc export`: the marks and the feedback, in the files that an LMS takes back."""

from collections.abc import Collection
from pathlib import Path

from autograder.classroom.folder import Course
from autograder.classroom.gradebook.book import open_book
from autograder.classroom.gradebook.marks import marks_in
from autograder.classroom.gradebook.totals import chosen_marks, totals
from autograder.classroom.reports.feedback import Feedback
from autograder.classroom.reports.publishing import publish
from autograder.errors import PosencError
from autograder.files import write_outputs

from .placing import assumed_homeworks, check_column, note_lateness, owners_of_rows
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
        names = sorted(set(assignments) or assumed_homeworks(book, file, marks))
        if feedback and len(names) > 1:
            raise PosencError(
                f"Feedback goes back for one homework at a time, and this is for {', '.join(names)}"
                ". Name one with --assignment."
            )
        if len(names) == 1 and column is None:
            check_column(book, file, names[0])
        matches = owners_of_rows(book, file, [mark for mark in marks if mark.assignment in names])
        note_lateness(book, file, names, matches)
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
        if len(names) == 1:
            book.course.homework(names[0]).column = file.target.key
            book.course.save_homework(names[0])
    assumed = [] if assignments else [f"No --assignment was given. Assumed: {', '.join(names)}."]
    return [*assumed, f"Wrote {output}.", *lines, *returned]

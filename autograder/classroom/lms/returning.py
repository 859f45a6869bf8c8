"""The zip that takes a homework's feedback back to the LMS."""

import io
import zipfile
from collections.abc import Mapping, Sequence

from autograder.classroom.gradebook.marks import Mark
from autograder.classroom.homework.facts import Sender
from autograder.classroom.people.matching import Matches
from autograder.classroom.reports.feedback import Feedback
from autograder.classroom.reports.summary import listed

from .template import Template

NO_WAY_BACK = (
    "Not in the zip, as {lms} takes feedback only on a notebook or zip from its own download. "
    "Grade that download again, or send their page from feedback/"
)


def feedback_zip(
    feedback: Feedback, marks: Mapping[str, Sequence[Mark]], template: Template, matches: Matches
) -> tuple[bytes, list[str]]:
    """`marks` is by student. Each member of a Moodle group gets a copy."""
    lms, senders = template.lms, feedback.course.homework(feedback.assignment).senders
    files, stranded = dict[str, bytes](), list[str]()
    for student, own in marks.items():
        rows = [r for r in template.worksheet.students if matches.owners.get(r.row.line) == student]
        sender = senders.get(student)
        if sender is None or sender.lms != lms.name:
            sender = Sender(lms.name, rows[0].id if rows else student)
        found = [lms.feedback_path(sender, row) for row in rows] or [
            lms.feedback_path(sender, None)
        ]
        paths = list(filter(None, found))
        files |= {path: _content(feedback, own, path) for path in paths}
        stranded += [] if paths else [own[0].who]
    lines = [f"It holds {len(files)} files of feedback. {lms.feedback_advice}"]
    return _zipped(files), lines + listed(NO_WAY_BACK.format(lms=lms.name), stranded)


def _content(feedback: Feedback, marks: Sequence[Mark], path: str) -> bytes:
    if path.endswith(".ipynb"):
        return feedback.notebook(marks).encode()
    page = feedback.page(marks).encode()
    return _zipped({"feedback.html": page}) if path.endswith(".zip") else page


def _zipped(files: Mapping[str, bytes]) -> bytes:
    """Without dates, so that the same feedback makes the same file."""
    with zipfile.ZipFile(buffer := io.BytesIO(), "w") as archive:
        for name in sorted(files):
            archive.writestr(zipfile.ZipInfo(name), files[name], zipfile.ZIP_DEFLATED)
    return buffer.getvalue()

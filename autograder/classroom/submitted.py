"""Finds what one student has in submitted/, without changing any of it."""

import os
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from ..running.template import Template
from ..running.wire import valid_text
from .choosing import sort_uploads
from .folder import Course
from .lms.intake import Upload
from .records import Place

NBGRADER_FILES = ("timestamp.txt", "submission_secret.txt")
MAX_FILES = 200  # of one student in one assignment


@dataclass(frozen=True)
class Submission:
    place: Place
    template: Template
    path: Path | None  # None if nothing could be read
    notes: list[str]
    helpers: list[Path] = field(default_factory=list)


def students(course: Course) -> list[str]:
    assignments = set(course.assignments.values())
    return sorted({name for a in assignments for name in course.subfolders("submitted", "*", a)})


def submissions_of(course: Course, student: str) -> list[Submission]:
    uploads = [
        Upload(
            student,
            "",
            f"{assignment}/{valid_text(path.name)}",
            path,
            attempt=(path.stat().st_mtime_ns,),
        )
        for assignment in dict.fromkeys(course.assignments.values())
        for path in _files(course.folder("submitted", student, assignment))
        # Data that the instructor handed out comes back with the notebook.
        if path.suffix == ".ipynb"
        or not (course.folder("source", ".", assignment) / path.name).exists()
    ]
    files = sort_uploads(uploads, list(course.assignments))
    found = []
    for template, assignment in course.assignments.items():
        place = Place(course, student, assignment, template.name)
        receipt = place.receipt()
        problems = [*files.problems.get(template, []), *filter(None, [receipt.problem])]
        if chosen := files.chosen.get(template):
            path = chosen.upload.path
            assert path
            helpers = [h.path for h in files.helpers if h.path and h.path.parent == path.parent]
            unused = [f"Not used: {problem}" for problem in problems]
            notes = list(dict.fromkeys(receipt.notes + chosen.notes + unused))
            found.append(Submission(place, template, path, notes, helpers))
        elif problems:
            found.append(Submission(place, template, None, problems[:3]))
    return found


def _files(folder: Path) -> list[Path]:
    paths = sorted(_walk(folder), key=lambda path: (path.suffix != ".ipynb", path))
    return paths[:MAX_FILES]


def _walk(folder: Path) -> Iterator[Path]:
    """Links are passed over, since one could point at the solutions."""
    for parent, folders, names in os.walk(folder):
        folders[:] = [name for name in folders if not name.startswith((".", "__"))]
        for path in (Path(parent, name) for name in names):
            is_junk = path.name.startswith(".") or path.name in NBGRADER_FILES
            if not is_junk and path.is_file() and not path.is_symlink():
                yield path

"""Finds what one student has in submitted/, without changing any of it."""

from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path

from nbgrader.utils import parse_utc

from autograder.classroom.folder import Course
from autograder.classroom.gradebook.records import Place
from autograder.notebook.master import Master
from autograder.notebook.notes import Note, unused
from autograder.text import valid_text

from .choosing import sort_uploads
from .entries import Parts, folder_entries
from .intake import Upload

MAX_FILES = 200  # of one student in one assignment


@dataclass(frozen=True)
class Submission:
    place: Place
    master: Master
    path: Path | None  # None if nothing could be read
    notes: list[Note]
    helpers: list[Path] = field(default_factory=list)
    timestamp: datetime | None = None


def students(course: Course) -> list[str]:
    places = {".", *course.assignments.values()}
    return sorted({name for place in places for name in course.subfolders("submitted", "*", place)})


def submissions_of(course: Course, student: str) -> list[Submission]:
    names = {
        path: f"{assignment}/{path.name}"
        for assignment in dict.fromkeys(course.assignments.values())
        for path in _files(course.folder("submitted", student, assignment))
        # Data that the instructor handed out comes back with the notebook.
        if path.suffix == ".ipynb"
        or not (course.folder("source", ".", assignment) / path.name).exists()
    }
    everywhere = _files(course.folder("submitted", student, "."))
    misplaced = {path: path.name for path in everywhere if path.suffix == ".ipynb"}
    uploads = [
        Upload(student, "", valid_text(name), path, attempt=(path.stat().st_mtime_ns,))
        for path, name in (misplaced | names).items()
    ]
    files = sort_uploads(uploads, list(course.assignments))
    found = []
    for master, assignment in course.assignments.items():
        place = Place(course, student, assignment, master.name)
        receipt = place.receipt()
        problems = [*files.problems.get(master, []), *filter(None, [receipt.problem])]
        if chosen := files.chosen.get(master):
            path = chosen.upload.path
            assert path
            helpers = [h.path for h in files.helpers if h.path and h.path.parent == path.parent]
            notes = list(dict.fromkeys([*receipt.notes, *chosen.notes, *map(unused, problems)]))
            try:
                timestamp = _timestamp(place.file("submitted").with_name("timestamp.txt"))
            except (ValueError, OverflowError):
                timestamp = None
                notes.append(unused("timestamp.txt, which does not hold a date and time."))
            found.append(Submission(place, master, path, notes, helpers, timestamp))
        elif problems:
            causes = [Note("unreadable", problem) for problem in problems[:3]]
            found.append(Submission(place, master, None, causes))
    return found


def _timestamp(path: Path) -> datetime | None:
    text = path.read_text(encoding="utf-8-sig").strip() if path.is_file() else ""
    return parse_utc(text) if text else None


def _files(folder: Path) -> list[Path]:
    """Links are passed over, since one could point at the solutions."""
    entries = folder_entries(folder) if folder.is_dir() else []
    paths = (e.path for e in entries if e.path and not e.problem and not _is_hidden(e.parts))
    return sorted(paths, key=lambda path: (path.suffix != ".ipynb", path))[:MAX_FILES]


def _is_hidden(parts: Parts) -> bool:
    *folders, name = parts
    return name.startswith(".") or any(folder.startswith((".", "__")) for folder in folders)

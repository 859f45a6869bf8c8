"""Finds what one student has in submitted/, without changing any of it."""

import re
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path, PurePosixPath

from nbgrader.utils import parse_utc

from autograder.classroom.gradebook.records import Place, Receipt
from autograder.files import file_digest
from autograder.notebook.master import Master
from autograder.notebook.notes import Note, unused
from autograder.text import valid_text

from .choosing import Sorted, sort_uploads
from .entries import Parts, folder_entries
from .intake import Upload
from .scope import Scope

MAX_FILES = 200  # of one student in one assignment
WITHOUT_ZONE = re.compile(r"\d{4}-\d\d-\d\d[ T]\d\d:\d\d[:.\d]*")


@dataclass(frozen=True)
class Submission:
    place: Place
    master: Master
    path: Path | None  # None if nothing could be read
    notes: list[Note]
    helpers: list[Path] = field(default_factory=list)
    timestamp: datetime | None = None


def students(scope: Scope) -> list[str]:
    places = {".", *scope.assignments}
    found = (name for place in places for name in scope.course.subfolders("submitted", "*", place))
    return sorted(set(found))


def submissions_of(scope: Scope, student: str) -> list[Submission]:
    folders = {name: _sorted(scope, student, name) for name in [".", *scope.assignments]}
    found: dict[Master, Submission] = {}
    for master in filter(scope.covers, scope.owners):
        assignment = scope.owners[master]
        # A notebook in the wrong folder counts if there is no other, and no homework was named.
        near = [assignment, "."] if scope.told else [assignment, *folders]
        place = Place(scope.course, student, assignment, master.name)
        if submission := _submission(place, master, [folders[name] for name in near]):
            found[master] = submission
    for name, files in folders.items():
        for master, chosen in files.chosen.items():
            is_used = master in found and found[master].path == chosen.upload.path
            beside = (found[m] for m in found if m is master or scope.owners[m] == name)
            if chosen.has_answers and not is_used and (submission := next(beside, None)):
                submission.notes.append(unused(f"{chosen.upload.filename}, in the wrong folder."))
    return list(found.values())


def _sorted(scope: Scope, student: str, assignment: str) -> Sorted:
    """The files in one assignment's folder, or with "." those that lie beside the folders."""
    folder = scope.course.folder("submitted", student, assignment)
    source, paths = scope.course.folder("source", ".", assignment), _files(folder)
    if assignment == ".":
        filed = {scope.course.folder("submitted", student, name) for name in scope.owners.values()}
        paths = [p for p in paths if p.suffix == ".ipynb" and filed.isdisjoint(p.parents)]
    uploads = [
        Upload(student, "", name, path, attempt=(path.stat().st_mtime_ns,))
        for path in paths
        if (name := valid_text(PurePosixPath(assignment, path.name).as_posix()))
        # Data that the instructor handed out comes back with the notebook.
        if path.suffix == ".ipynb" or not (source / path.name).exists()
    ]
    return sort_uploads(uploads, scope.masters(assignment)) if uploads else Sorted()


def _submission(place: Place, master: Master, folders: list[Sorted]) -> Submission | None:
    receipt = place.receipt()
    problems = [p for files in folders for p in files.problems.get(master, [])]
    problems = list(dict.fromkeys(problems))
    files = next((files for files in folders if master in files.chosen), None)
    if files is None:
        causes = [Note("unreadable", p) for p in [*problems, receipt.problem] if p][:3]
        return Submission(place, master, None, causes) if causes else None
    chosen = files.chosen[master]
    path = chosen.upload.path
    assert path
    helpers = [h.path for h in files.helpers if h.path and h.path.parent == path.parent]
    notes = [*_still_true(receipt, file_digest(path)), *chosen.notes, *map(unused, problems)]
    try:
        timestamp = timestamp_in(place, "submitted")
    except (ValueError, OverflowError):
        timestamp = None
        notes.append(unused("timestamp.txt, which does not hold a date and time."))
    return Submission(place, master, path, list(dict.fromkeys(notes)), helpers, timestamp)


def _still_true(receipt: Receipt, graded: str) -> list[Note]:
    """What was said of a download no longer holds once the instructor has put a file in place."""
    notes = [note for note in receipt.notes if graded == receipt.digest or note.kind == "late"]
    beside = receipt.digest if receipt.problem_beside is None else receipt.problem_beside
    return [*notes, unused(receipt.problem)] if receipt.problem and graded == beside else notes


def timestamp_in(place: Place, step: str) -> datetime | None:
    """In UTC. An LMS's time has no zone, and is taken to be in that of the due date."""
    path = place.file(step).with_name("timestamp.txt")
    text = path.read_text(encoding="utf-8-sig").strip() if path.is_file() else ""
    if WITHOUT_ZONE.fullmatch(text):
        zone = place.course.homework(place.assignment).zone
        return parse_utc(datetime.fromisoformat(text).replace(tzinfo=zone))
    return parse_utc(text) if text else None


def _files(folder: Path) -> list[Path]:
    """Links are passed over, since one could point at the solutions."""
    entries = folder_entries(folder) if folder.is_dir() else []
    paths = (e.path for e in entries if e.path and not e.problem and not _is_hidden(e.parts))
    return sorted(paths, key=lambda path: (path.suffix != ".ipynb", path))[:MAX_FILES]


def _is_hidden(parts: Parts) -> bool:
    *folders, name = parts
    return name.startswith(".") or any(folder.startswith((".", "__")) for folder in folders)

"""What posenc keeps about each submitted notebook, beside nbgrader's gradebook."""

import json
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any, Literal, TypeVar

from autograder.classroom.folder import Course
from autograder.errors import PosencError
from autograder.files import write_whole
from autograder.notebook.notes import Note
from autograder.notebook.scoring import Score
from autograder.sandbox.wire import has_type

from .migration import FORMAT, from_format_1

# "ungraded" is the grader's doing, and "unreadable" the file's. Neither has a score.
Standing = Literal["graded", "unreadable", "ungraded", "missing"]


@dataclass(frozen=True)
class Record:
    """The result of one notebook."""

    status: Standing
    filing_notes: list[Note] = field(default_factory=list)  # about which file was graded
    notes: list[Note] = field(default_factory=list)  # about the run
    scores: list[Score] = field(default_factory=list)
    fingerprint: str = ""  # of all that the result depends on; "" has it graded again
    missing_modules: list[str] = field(default_factory=list)
    shown: str = ""  # a digest of the notebook in autograded/, which stock nbgrader may replace

    @property
    def points(self) -> float:
        return sum(score.points or 0 for score in self.scores)

    @property
    def all_notes(self) -> list[Note]:
        return self.filing_notes + self.notes


@dataclass(frozen=True)
class Receipt:
    """What was last taken from an LMS download for one notebook."""

    digest: str = ""
    attempt: list[int] = field(default_factory=list)
    layout: str = ""
    notes: list[Note] = field(default_factory=list)
    problem: str = ""  # why the upload could not be read


Kept = TypeVar("Kept", Record, Receipt)
FOLDERS = {Record: "results", Receipt: "receipts"}


@dataclass(frozen=True)
class Place:
    """One student's copy of one notebook, and the files that belong to it."""

    course: Course
    student: str
    assignment: str
    notebook: str

    def file(self, step: str, suffix: str = ".ipynb") -> Path:
        return self.course.folder(step, self.student, self.assignment) / (self.notebook + suffix)

    def kept(self, folder: str) -> Path:
        return self.course.state / folder / self.student / self.assignment / f"{self.notebook}.json"

    def record(self) -> Record | None:
        return _read(self.kept("results"), Record)

    def receipt(self) -> Receipt:
        return _read(self.kept("receipts"), Receipt) or Receipt()

    def save(self, kept: Record | Receipt) -> None:
        text = json.dumps({"format": FORMAT, **asdict(kept)}, indent=1)
        write_whole(self.kept(FOLDERS[type(kept)]), text)


class Damaged(PosencError):
    """A file under .posenc/ does not hold what posenc wrote there."""


def set_damaged_aside(course: Course) -> list[str]:
    """Each is made again from the submission. Returns a warning for each."""
    warnings = []
    for kind, folder in FOLDERS.items():
        for path in sorted((course.state / folder).glob("*/*/*.json")):
            try:
                _read(path, kind)  # type: ignore
            except Damaged:
                path.replace(path.with_suffix(".damaged"))
                warnings.append(f"{path} was damaged, and is made again. Your marks are safe.")
    return warnings


def _read(path: Path, kind: type[Kept]) -> Kept | None:
    try:
        data: Any = json.loads(path.read_bytes())
        version = data.pop("format")
        if version > FORMAT:
            raise PosencError(f"{path} was written by a newer posenc. Upgrade, and run this again.")
        data = from_format_1(data) if version == 1 else data
        for key, part in (("notes", Note), ("filing_notes", Note), ("scores", Score)):
            data |= {key: [part(**item) for item in data[key]]} if key in data else {}
        if has_type(kept := kind(**data), kind):
            return kept
    except FileNotFoundError:
        return None
    except (ValueError, TypeError, LookupError, AttributeError):
        pass
    raise Damaged(
        f"{path} is damaged: it does not hold what posenc wrote there. Run `posenc grade`, which "
        "makes it again and keeps your marks."
    )

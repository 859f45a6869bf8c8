"""What posenc keeps about each submitted notebook, beside nbgrader's gradebook."""

import json
from dataclasses import asdict, dataclass, field
from pathlib import Path

from autograder.classroom.folder import Course
from autograder.errors import PosencError
from autograder.files import write_whole

FORMAT = 1


@dataclass(frozen=True)
class Item:
    """The result of one graded cell."""

    id: str
    title: str
    status: str  # a verdict's status, or "written" for an answer that a person marks
    points: float | None
    answer: str = ""
    advice: str = ""
    mistake: str | None = None
    evidence: str = ""


@dataclass(frozen=True)
class Record:
    """The result of one notebook."""

    status: str  # "graded" or "unreadable"
    fingerprint: str = ""  # of everything that the result depends on
    notes: list[str] = field(default_factory=list)  # about the run
    filing_notes: list[str] = field(default_factory=list)  # about which file was graded
    alerts: list[str] = field(default_factory=list)  # the notes that need the instructor's eye
    missing_modules: list[str] = field(default_factory=list)
    items: list[Item] = field(default_factory=list)
    shown: str = ""  # a digest of the notebook in autograded/, which stock nbgrader may replace

    @property
    def points(self) -> float:
        return sum(item.points or 0 for item in self.items)

    @property
    def all_notes(self) -> list[str]:
        return self.filing_notes + self.notes


@dataclass(frozen=True)
class Receipt:
    """What was last taken from an LMS download for one notebook."""

    digest: str = ""
    attempt: list[int] = field(default_factory=list)
    layout: str = ""
    notes: list[str] = field(default_factory=list)
    problem: str = ""  # why the upload could not be read


@dataclass(frozen=True)
class Place:
    """One student's copy of one notebook, and the files that belong to it."""

    course: Course
    student: str
    assignment: str
    notebook: str

    def file(self, step: str, suffix: str = ".ipynb") -> Path:
        return self.course.folder(step, self.student, self.assignment) / (self.notebook + suffix)

    def kept(self, kind: str, suffix: str = ".json") -> Path:
        return self.course.state / kind / self.student / self.assignment / (self.notebook + suffix)

    def record(self) -> Record | None:
        if (data := _read(self.kept("results"))) is None:
            return None
        return Record(**{**data, "items": [Item(**item) for item in data["items"]]})

    def receipt(self) -> Receipt:
        return Receipt(**_read(self.kept("receipts")) or {})

    def save(self, entry: Record | Receipt) -> None:
        kind = "results" if isinstance(entry, Record) else "receipts"
        write_whole(self.kept(kind), json.dumps({"format": FORMAT, **asdict(entry)}, indent=1))


def _read(path: Path) -> dict | None:
    try:
        data = json.loads(path.read_bytes())
    except (FileNotFoundError, ValueError):
        return None  # it is made again from the submission
    if data.pop("format", FORMAT) > FORMAT:
        raise PosencError(f"{path} was written by a newer posenc. Upgrade, and run this again.")
    return data

"""What each LMS's module offers, and the types and helpers that they share."""

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from datetime import datetime

from autograder.classroom.homework.facts import Sender
from autograder.classroom.submissions.entries import Entry, Parts

from .numerals import decimal_mark
from .sheet import Row


@dataclass(frozen=True)
class Claim:
    """An entry and its owner. `filename` is what remains once the LMS's prefix is removed."""

    entry: Entry
    student: str
    filename: Parts
    full_name: str = ""
    attempt: tuple[int, ...] = ()
    submitted_at: datetime | None = None
    late: bool = False
    is_receipt: bool = False


# A reader gives a claim for each entry that it can place, and for any other the reason.
Placed = list[Claim | str]


@dataclass(frozen=True)
class Column:
    index: int
    header: str
    title: str
    maximum: str = ""  # as written; "" if the file states none
    id: str = ""
    advice: str = ""
    comments: range = range(0)  # the columns that let an upload carry a comment on this mark

    @property
    def key(self) -> str:
        return self.id or self.title


@dataclass(frozen=True)
class Student:
    row: Row
    id: str
    name: str
    locked: bool = False
    keys: dict[str, str] = field(default_factory=dict)  # what else is theirs alone, by column
    parts: tuple[str, str] | None = None  # the first and last name, if the file keeps them apart
    group: str = ""
    late_by: float | None = None  # in seconds

    def __str__(self) -> str:
        return f"{self.name} ({self.id})" if self.name and self.id else self.name or self.id


@dataclass(frozen=True)
class Worksheet:
    """The gradebook file that an LMS gives out, and takes back with marks in it."""

    header: Row
    students: list[Student]
    columns: list[Column]  # those that take marks
    other_ids: list[int]  # columns after which a student's folder might be named
    decimal: str | None  # None if the file does not show it
    identity: list[int]  # the columns that an upload needs, besides its marks
    preamble: list[Row] = field(default_factory=list)  # rows that it needs below the header


@dataclass(frozen=True)
class Lms:
    name: str
    own_names: Callable[[set[str], set[str]], set[str]]  # among a download's files and folders
    read_download: Callable[[list[Entry]], Placed]
    read_worksheet: Callable[[Row, list[Row], str | None], Worksheet | None]  # and --column
    # The path in a zip of feedback, whose suffix says what to write. None if there is no way back.
    feedback_path: Callable[[Sender, Student | None], str | None]
    feedback_advice: str
    states_attempts: bool = False  # if not, only the dates of files say which is later
    ids_per_assignment: bool = False
    ids_in_worksheet: bool = True  # whether it has the ids that a download has
    skips_marks_out_of_range: bool = False

    @property
    def has_lasting_ids(self) -> bool:
        return self.ids_in_worksheet and not self.ids_per_assignment


def misnamed(entry: Entry, lms: str) -> str:
    return f"{entry.name} is not named as {lms} names a submission"


def plain(text: str) -> str:
    """For comparing titles: "22.07 RoPE" and "22_07_rope" are the same."""
    return " ".join(re.findall(r"[^\W_]+", text.casefold()))


def find(header: Row, *names: str) -> list[int]:
    cells = [plain(cell).replace(" ", "") for cell in header.cells]
    wanted = [plain(name).replace(" ", "") for name in names]
    return [cells.index(name) for name in wanted if name in cells]


def joined(row: Row, indices: Iterable[int]) -> str:
    return " ".join(row[index] for index in indices).strip()


def keys_of(header: Row, row: Row, indices: Iterable[int]) -> dict[str, str]:
    return {plain(header[i]).replace(" ", ""): row[i] for i in indices if row[i]}


def decimal_of(columns: list[Column], body: list[Row]) -> str | None:
    marks = [row[column.index] for column in columns for row in body]
    return decimal_mark([column.maximum for column in columns] + marks)

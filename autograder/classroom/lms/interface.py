"""What each LMS's module offers, and the types and helpers that they share."""

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from datetime import datetime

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


@dataclass(frozen=True)
class Student:
    row: Row
    id: str  # as in the names of the LMS's zip
    name: str
    locked: bool = False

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


@dataclass(frozen=True)
class Lms:
    name: str
    own_names: Callable[[set[str], set[str]], set[str]]  # among a download's files and folders
    read_download: Callable[[list[Entry]], Placed]
    read_worksheet: Callable[[Row, list[Row], str | None], Worksheet | None]  # and --column
    states_attempts: bool = False  # if not, only the dates of files say which is later
    ids_per_assignment: bool = False
    skips_marks_out_of_range: bool = False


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


def decimal_of(columns: list[Column], body: list[Row]) -> str | None:
    marks = [row[column.index] for column in columns for row in body]
    return decimal_mark([column.maximum for column in columns] + marks)

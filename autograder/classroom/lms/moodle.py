"""Moodle: the names in its zip of submissions, and an assignment's grading worksheet."""

import re

from autograder.classroom.homework.facts import Sender
from autograder.classroom.submissions.entries import Entry
from autograder.errors import PosencError

from .interface import (
    Claim,
    Column,
    Lms,
    Placed,
    Student,
    Worksheet,
    decimal_of,
    find,
    joined,
    keys_of,
    misnamed,
)
from .numerals import is_number
from .sheet import Row

NAMED = re.compile(r"(?P<name>.*?)_(?P<id>[0-9]+)_assignsubmission_[a-z0-9]+(?:_(?P<file>.*))?")
IDENTIFIER = re.compile(r"(?P<word>[^\W\d_][^0-9@]*)(?P<id>[0-9]+)")
NO = {"no", "nein", "non", "não", "nee", "nej"}
ADVICE = "If Moodle skips rows as modified more recently, download the worksheet and export again."
LATE = re.compile(r"- ((?:[0-9]{1,4} [a-z]+ ){1,2})late\b")  # "Submitted - 2 days 3 hours late"
SECONDS = {"year": 365 * 86400, "day": 86400, "hour": 3600, "min": 60, "sec": 1}
TIME = re.compile(r"-|.*\b[0-9]{1,2}:[0-9]{2}\b.*")


def _read_download(entries: list[Entry]) -> Placed:
    placed: Placed = []
    for entry in entries:
        if match := NAMED.fullmatch(entry.parts[0]):
            filename = tuple(filter(None, (match["file"], *entry.parts[1:]))) or entry.parts
            placed.append(Claim(entry, match["id"], filename, match["name"], entry.modified))
        else:
            placed.append(misnamed(entry, "Moodle"))
    return placed


def _read_worksheet(header: Row, body: list[Row], chosen: str | None) -> Worksheet | None:
    """Moodle translates every header, so other languages are recognised by their cells."""
    if len(list(filter(None, header.cells))) < 2:
        return None
    named = find(header, "Identifier")
    identifier = named[0] if named else next(i for i, cell in enumerate(header.cells) if cell)
    matches = [(row, m) for row in body if (m := IDENTIFIER.fullmatch(row[identifier]))]
    if not named and (
        not matches
        or matches[0][0] is not body[0]
        or len({match["word"] for _, match in matches}) > 1
        or IDENTIFIER.fullmatch(header[identifier])
    ):
        return None
    rows = [row for row, _ in matches]
    grades = _grade_columns(header, rows, chosen)
    if find(header, "Scale") or not grades:
        raise PosencError(
            "it looks like a Moodle grading worksheet, but has no grade column that takes points. "
            "Set the assignment's grade type to Point and download it again, or give --column."
        )
    columns = [
        Column(i, header[i], header[i], _maximum(header, rows, i), advice=ADVICE) for i in grades
    ]

    # With marking hidden, the status follows the identifier directly and there is no name.
    about = list(range(identifier + 1, grades[0] - 1))
    names = find(header, "Full name") or ([] if named else about[:1])
    [changeable, *_] = find(header, "Grade can be changed") + [grades[0] + 2]
    addresses = [i for i in about if all("@" in row[i] for row in rows)]
    numbers = find(header, "ID number", "Username")
    # In another language, a group can only be known by its place: just before the grade.
    group = find(header, "Group") or ([] if named else [grades[0] - 1])
    status = find(header, "Status")
    students = [
        Student(
            row,
            match["id"],
            joined(row, names),
            locked=row[changeable].casefold() in NO,
            keys=({"email": row[addresses[0]]} if addresses else {})
            | keys_of(header, row, numbers),
            group=joined(row, group),
            late_by=_late_by(joined(row, status)) if status else None,
        )
        for row, match in matches
    ]
    # Moodle never groups thousands, so any mark in the maximum is the decimal one.
    decimal = "," if "," in columns[0].maximum else "." if "." in columns[0].maximum else None
    decimal = decimal_of(columns, rows) or decimal
    needed = [identifier, *names, *addresses, *numbers, *_dates(header, rows, grades[0])]
    return Worksheet(header, students, columns, about, decimal, needed)


def _late_by(status: str) -> float:
    found = LATE.search(status)
    spans = re.findall(r"([0-9]+) ([a-z]+)", found[1]) if found else []
    return sum(int(n) * SECONDS.get(unit.removesuffix("s"), 0) for n, unit in spans)


def _dates(header: Row, rows: list[Row], grade: int) -> list[int]:
    """An upload needs "Last modified (grade)". It must not have the column of comments."""
    later = range(grade + 1, len(header.cells))
    named = [i for i in later if f"({header[grade].casefold()})" in header[i].casefold()]
    return named or [i for i in later if rows and all(TIME.fullmatch(row[i]) for row in rows)]


def _feedback_path(sender: Sender, student: Student | None) -> str | None:
    """Moodle takes feedback under a participant's id, even for a group's work."""
    if student is None:
        return None
    name = " ".join(re.findall(r"[^\W_]+", student.name)) or "Participant"
    return f"{name}_{student.id}_assignsubmission_file_feedback.html"


def _grade_columns(header: Row, rows: list[Row], chosen: str | None) -> list[int]:
    numeric = [
        index
        for index, text in enumerate(header.cells)
        if text and all(is_number(row[index]) or not row[index] for row in rows)
    ]
    before_a_maximum = [
        index
        for index in numeric
        if len({row[index + 1] for row in rows}) == 1 and is_number(rows[0][index + 1])
    ]
    named_by_a_date = [  # as in "Last modified (grade)"
        index
        for index in numeric
        if any(f"({header[index].casefold()})" in text.casefold() for text in header.cells)
        and not any("\n" in row[index + 1] for row in rows)  # a scale lists its steps there
    ]
    found = find(header, "Grade") or before_a_maximum or named_by_a_date
    return found or (find(header, chosen) if chosen else [])


def _maximum(header: Row, rows: list[Row], grade: int) -> str:
    named = find(header, "Maximum grade")
    maxima = {row[named[0] if named else grade + 1] for row in rows} - {""}
    if not named and not any(map(is_number, maxima)):
        return ""
    if len(maxima) > 1:
        raise PosencError(f"its rows state different maximum grades: {', '.join(sorted(maxima))}.")
    return min(maxima, default="")


LMS = Lms(
    "Moodle",
    lambda files, folders: set(filter(NAMED.fullmatch, files | folders)),
    _read_download,
    _read_worksheet,
    _feedback_path,
    'Upload the marks first. Then choose "Upload multiple feedback files in a zip", which needs '
    'the feedback type "Feedback files".',
    ids_per_assignment=True,
    skips_marks_out_of_range=True,
)

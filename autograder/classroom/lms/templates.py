"""Find the students and the columns of marks in a gradebook file from an LMS."""

import re
from collections.abc import Iterable
from dataclasses import dataclass

from autograder.errors import PosencError

from .numerals import decimal_mark, is_number
from .sheet import Row, Sheet

CANVAS_COLUMN = re.compile(r"(?P<title>.*?)\s*\((?P<id>[0-9]+)\)", re.DOTALL)
CANVAS_TOTAL = re.compile(r"(Current|Final|Override) (Score|Points|Grade)( \(.*\))?$")
BLACKBOARD_COLUMN = re.compile(  # "Title [Total Pts: 100 Score] |337483", in any language
    r"(?P<title>.*?)\s*\[[^\[\]:]*:\s*(?P<up_to>[^\[\]0-9]*)(?P<maximum>[0-9](?:[0-9.,'\s]*[0-9])?)"
    r"\s*(?P<display>[^\[\]]*)\]\s*(?:\|(?P<id>[0-9]+))?",
    re.DOTALL,
)
MOODLE_IDENTIFIER = re.compile(r"(?P<word>[^\W\d_][^0-9@]*)(?P<id>[0-9]+)")
MOODLE_NO = {"no", "nein", "non", "não", "nee", "nej"}
MOODLE_ADVICE = (
    'When you upload it, tick "Allow updating records that have been modified more recently in '
    'Moodle than in the spreadsheet", or Moodle may skip marks.'
)
MOODLE_GROUP_ADVICE = (
    " This is a group assignment, whose zip may give a group's number in place of a "
    "participant's: check that each mark is on the right row."
)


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
class Template:
    lms: str
    header: Row
    students: list[Student]
    columns: list[Column]  # those that take marks
    other_ids: list[int]  # columns after which a student's folder might be named
    decimal: str | None  # None if the file does not show it


def read_template(sheet: Sheet, column: str | None) -> Template:
    """`column` is needed only for a Moodle worksheet whose grade column cannot be recognised."""
    for position, header in enumerate(sheet.rows[:10]):
        body = [row for row in sheet.rows[position + 1 :] if row.cells != header.cells]
        template = (
            _canvas(header, body) or _blackboard(header, body) or _moodle(header, body, column)
        )
        if template is None:
            continue
        if not template.students:
            raise PosencError("it lists no students.")
        for row in body:
            if any(row.cells[len(header.written) :]):
                raise PosencError(
                    f"line {row.line} has more cells than the header. Download it again."
                )
        return template
    raise PosencError(
        "it is not a Canvas gradebook export (columns Student and ID), a Moodle assignment's "
        "grading worksheet (Identifier and Grade) or a Blackboard gradebook download (Username). "
        "Use the file just as it was downloaded."
    )


def plain(text: str) -> str:
    """For comparing titles: "22.07 RoPE" and "22_07_rope" are the same."""
    return " ".join(re.findall(r"[^\W_]+", text.casefold()))


def _find(header: Row, *names: str) -> list[int]:
    cells = [plain(cell).replace(" ", "") for cell in header.cells]
    wanted = [plain(name).replace(" ", "") for name in names]
    return [cells.index(name) for name in wanted if name in cells]


def _joined(row: Row, indices: Iterable[int]) -> str:
    return " ".join(row[index] for index in indices).strip()


def _decimal(columns: list[Column], body: list[Row]) -> str | None:
    marks = [row[column.index] for column in columns for row in body]
    return decimal_mark([column.maximum for column in columns] + marks)


def _canvas(header: Row, body: list[Row]) -> Template | None:
    names, ids = _find(header, "Student", "FirstName", "LastName"), _find(header, "ID")
    if not names or not ids or _find(header, "Username"):
        return None
    points = next((row for row in body if "points possible" in map(plain, row.cells)), None)
    other_ids = _find(header, "SIS Login ID", "SIS User ID", "Integration ID")
    columns = []
    for index, text in enumerate(header.cells):
        maximum = points[index] if points else ""
        named = CANVAS_COLUMN.fullmatch(text)
        is_total = CANVAS_TOTAL.search(text) and not is_number(maximum)
        is_read_only = maximum.startswith("(")  # the words in the brackets are translated
        if (named or is_number(maximum)) and not is_total and not is_read_only:
            title, id_ = named.groups() if named else (text, "")
            columns.append(Column(index, text, title, maximum, id_))
    students = [
        Student(row, row[ids[0]], _joined(row, names))
        for row in body
        if row is not points and _joined(row, ids + other_ids)  # not the row of posting policies
    ]
    return Template("Canvas", header, students, columns, other_ids, _decimal(columns, body))


def _blackboard(header: Row, body: list[Row]) -> Template | None:
    matches = {
        index: match
        for index, text in enumerate(header.cells)
        if (match := BLACKBOARD_COLUMN.fullmatch(text))
    }
    usernames, names = _find(header, "Username"), _find(header, "First Name", "Last Name")
    if not matches and not (usernames and _find(header, "Availability", "Last Access")):
        return None
    if not usernames and (names or min(matches) < 3):
        raise PosencError("it has no Username column. Download it again.")
    # In every language the first three columns are last name, first name and username.
    username, names = (usernames[0], names) if usernames else (2, [1, 0])
    columns = [
        Column(index, m[0], m["title"], m["maximum"], m["id"] or "", _blackboard_advice(m))
        for index, m in matches.items()
        if not m["up_to"]  # "up to 100" marks a calculated column
    ]
    students = [Student(row, row[username], _joined(row, names)) for row in body if row[username]]
    in_english = any("Total Pts" in column.header for column in columns)
    decimal = _decimal(columns, body) or ("." if in_english else None)
    return Template("Blackboard", header, students, columns, _find(header, "Student ID"), decimal)


def _blackboard_advice(column: re.Match[str]) -> str:
    if not column["id"]:
        return "The column has lost its id (|12345), so Blackboard will add it as a new column."
    if column["display"] in ("Percentage", "Letter", "Complete/Incomplete"):
        return (
            f"The marks are points, but Blackboard shows this column as {column['display']}. "
            "Set its display to Score before you upload."
        )
    return ""


def _moodle(header: Row, body: list[Row], chosen: str | None) -> Template | None:
    """Moodle translates every header, so other languages are recognised by their cells."""
    if len(list(filter(None, header.cells))) < 2:
        return None
    named = _find(header, "Identifier")
    identifier = named[0] if named else next(i for i, cell in enumerate(header.cells) if cell)
    matches = [(row, m) for row in body if (m := MOODLE_IDENTIFIER.fullmatch(row[identifier]))]
    if not named and (
        not matches
        or matches[0][0] is not body[0]
        or len({match["word"] for _, match in matches}) > 1
        or MOODLE_IDENTIFIER.fullmatch(header[identifier])
    ):
        return None
    rows = [row for row, _ in matches]
    grades = _moodle_grade_columns(header, rows, chosen)
    if _find(header, "Scale") or not grades:
        raise PosencError(
            "it looks like a Moodle grading worksheet, but has no grade column that takes points. "
            "Set the assignment's grade type to Point and download it again, or give --column."
        )
    advice = MOODLE_ADVICE + (MOODLE_GROUP_ADVICE if _find(header, "Group") else "")
    columns = [
        Column(i, header[i], header[i], _moodle_maximum(header, rows, i), advice=advice)
        for i in grades
    ]

    # With marking hidden, the status follows the identifier directly and there is no name.
    about = list(range(identifier + 1, grades[0] - 1))
    names = _find(header, "Full name") or ([] if named else about[:1])
    [changeable, *_] = _find(header, "Grade can be changed") + [grades[0] + 2]
    students = [
        Student(row, match["id"], _joined(row, names), row[changeable].casefold() in MOODLE_NO)
        for row, match in matches
    ]
    # Moodle never groups thousands, so any mark in the maximum is the decimal one.
    decimal = "," if "," in columns[0].maximum else "." if "." in columns[0].maximum else None
    decimal = _decimal(columns, rows) or decimal
    return Template("Moodle", header, students, columns, about, decimal)


def _moodle_grade_columns(header: Row, rows: list[Row], chosen: str | None) -> list[int]:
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
    found = _find(header, "Grade") or before_a_maximum or named_by_a_date
    return found or (_find(header, chosen) if chosen else [])


def _moodle_maximum(header: Row, rows: list[Row], grade: int) -> str:
    named = _find(header, "Maximum grade")
    maxima = {row[named[0] if named else grade + 1] for row in rows} - {""}
    if not named and not any(map(is_number, maxima)):
        return ""
    if len(maxima) > 1:
        raise PosencError(f"its rows state different maximum grades: {', '.join(sorted(maxima))}.")
    return min(maxima, default="")

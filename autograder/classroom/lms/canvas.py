"""Canvas: the names in its zip of submissions, and its gradebook export."""

import math
import re
from collections import defaultdict
from pathlib import PurePosixPath
from statistics import median_low

from autograder.classroom.homework.facts import Sender
from autograder.classroom.submissions.entries import Entry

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
    plain,
)
from .numerals import is_number, whole
from .sheet import Row

_ID = "[1-9][0-9]{0,19}"  # no leading zero, so that ada_22_07_rope.ipynb does not fit
_FILE = rf"(?:(?P<attachment>{_ID})_(?P<file>.+)|(?P<page>(?:text|link)\.html))"
NAMED = re.compile(rf"(?P<name>[^\s.]*?)(?P<late>_LATE|_late)?_(?P<id>{_ID})_{_FILE}")
ANONYMOUS = re.compile(rf"(?P<name>)(?P<late>LATE_)?(?P<id>anon_[^\W_]{{5}})_{_FILE}")
COLUMN = re.compile(r"(?P<title>.*?)\s*\((?P<id>[0-9]+)\)", re.DOTALL)
TOTAL = re.compile(r"(Current|Final|Override) (Score|Points|Grade)( \(.*\))?$")


def _own_names(files: set[str], folders: set[str]) -> set[str]:
    """A folder counts only beside files: it is then a zip that was unpacked in place."""
    own = set(filter(_match, files))
    return own and own | set(filter(_match, folders))


def _match(name: str) -> re.Match[str] | None:
    return ANONYMOUS.fullmatch(name) or NAMED.fullmatch(name)


def _read_download(entries: list[Entry]) -> Placed:
    matches = [(entry, _match(entry.parts[0])) for entry in entries]
    uploads = [m for _, m in matches if m and m["attachment"] and m["name"]]
    usual = {key: median_low([int(m[key]) for m in uploads] or [1]) for key in ("id", "attachment")}
    placed = [
        _claim(entry, match, usual) if match else misnamed(entry, "Canvas")
        for entry, match in matches
    ]
    # ada_22_7_rope.ipynb and bob_22_7_rope.ipynb fit the pattern, but are not one user, 22.
    names = defaultdict(set)
    for claim in placed:
        if isinstance(claim, Claim):
            names[claim.student].add(claim.full_name)
    return [
        f"{claim.entry.name} has the Canvas id {claim.student}, as do files under another name"
        if isinstance(claim, Claim) and len(names[claim.student]) > 1
        else claim
        for claim in placed
    ]


def _claim(entry: Entry, match: re.Match[str], usual: dict[str, int]) -> Claim:
    def oddness(reading: re.Match[str], key: str) -> float:
        return abs(math.log10(int(reading[key] or usual[key]) / usual[key]))

    # In team_2_501_9001_x.ipynb, a number either ends the name or starts the file's own name.
    # Canvas takes the first two numbers, and so do we, unless the next two look far more like
    # the ids of the rest of the class.
    name = match["name"]
    later = NAMED.fullmatch(entry.parts[0], match.end("id"))
    if (
        name
        and not match["late"]
        and later
        and not later["name"]
        and all(oddness(match, key) > oddness(later, key) + 0.7 for key in usual)
    ):
        name, match = f"{name}_{match['id']}", later
    filename = (match["file"] or match["page"], *entry.parts[1:])
    attempt = (int(match["attachment"] or 0),)
    return Claim(entry, match["id"], filename, name, attempt, late=bool(match["late"]))


def _read_worksheet(header: Row, body: list[Row], chosen: str | None) -> Worksheet | None:
    names, ids = find(header, "Student", "FirstName", "LastName"), find(header, "ID")
    if not names or not ids or find(header, "Username"):
        return None
    points = next((row for row in body if "points possible" in map(plain, row.cells)), None)
    other_ids = find(header, "SIS Login ID", "SIS User ID", "Integration ID")
    columns = []
    for index, text in enumerate(header.cells):
        maximum = points[index] if points else ""
        named = COLUMN.fullmatch(text)
        is_total = TOTAL.search(text) and not is_number(maximum)
        is_read_only = maximum.startswith("(")  # the words in the brackets are translated
        if (named or is_number(maximum)) and not is_total and not is_read_only:
            title, id_ = named.groups() if named else (text, "")
            columns.append(Column(index, text, title, maximum, id_))
    students = [
        _student(header, row, names, [ids[0], *other_ids])
        for row in body
        if row is not points and joined(row, ids + other_ids)  # not the row of posting policies
    ]
    identity = names + ids + other_ids + find(header, "Section", "Root Account")
    preamble = [row for row in body if row is points or not joined(row, names + ids + other_ids)]
    decimal = decimal_of(columns, body)
    return Worksheet(header, students, columns, other_ids, decimal, identity, preamble)


def _student(header: Row, row: Row, names: list[int], ids: list[int]) -> Student:
    last, comma, first = row[names[0]].partition(", ")
    parts = (first, last) if comma else None
    if len(names) == 2:
        parts = row[names[0]], row[names[1]]
    keys = keys_of(header, row, ids) | {"id": whole(row[ids[0]])}
    return Student(row, keys["id"], joined(row, names), keys=keys, parts=parts)


def _feedback_path(sender: Sender, student: Student | None) -> str | None:
    """Canvas shows the file under the name of the student's upload, so it is of the same kind."""
    kind = PurePosixPath(sender.entry).suffix.lower()
    if kind not in (".ipynb", ".zip") or not any(sender.attempt[:1]):
        return None
    owner = sender.id if sender.id.startswith("anon_") else f"x_{sender.id}"
    return f"{owner}_{sender.attempt[0]}_feedback{kind}"


LMS = Lms(
    "Canvas",
    _own_names,
    _read_download,
    _read_worksheet,
    _feedback_path,
    'Upload it with "Re-Upload Submissions" on the assignment. Each upload adds a new comment.',
    states_attempts=True,
)

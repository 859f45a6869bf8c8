"""D2L Brightspace: the names in its zip of submissions, and its export of grades."""

import re
from datetime import datetime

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
from .sheet import Row

NAMED = re.compile(  # the date is in the instructor's language
    r"(?P<folder>(?P<id>[0-9]+)-[0-9]+ - (?P<name>.+?) - (?P<time>[^-]*\b20[0-9]{2}\b[^-]*?))"
    r"(?: - (?P<file>.+))?"
)
TIME = re.compile(r"(?P<date>.+) (?P<clock>[0-9]{3,4}) (?P<half>[AP]M)")
COLUMN = re.compile(r"(?i)(?P<title>.+) Points Grade(?: <.*?MaxPoints:(?P<maximum>[^\s>]+).*>)?")


def _read_download(entries: list[Entry]) -> Placed:
    placed: Placed = []
    unknown_times = []
    for entry in entries:
        if match := NAMED.fullmatch(entry.parts[0]):
            filename = tuple(filter(None, (match["file"], *entry.parts[1:]))) or entry.parts
            time = _time(match["time"])
            attempt = time.timetuple()[:6] if time else (0, *entry.modified)
            placed.append(Claim(entry, match["id"], filename, match["name"], attempt, time))
            unknown_times += [] if time else [match["time"]]
        elif entry.name != "index.html":  # Brightspace's own list of the files
            placed.append(misnamed(entry, "Brightspace"))
    if unknown_times:
        placed.append(
            f"Times such as {unknown_times[0]!r} cannot be read, so neither late work nor a "
            "student's last attempt can be told. "
            "Set your Brightspace language to English (United States), and download again."
        )
    return placed


def _time(text: str) -> datetime | None:
    if not (match := TIME.fullmatch(" ".join(text.split()))):
        return None
    padded = f"{match['date']} {match['clock']:0>4} {match['half']}"  # or 120 is read as 12:00
    try:
        return datetime.strptime(padded, "%b %d, %Y %I%M %p")
    except ValueError:
        return None


def _read_worksheet(header: Row, body: list[Row], chosen: str | None) -> Worksheet | None:
    end, ids = find(header, "End-of-Line Indicator"), find(header, "Username", "OrgDefinedId")
    matches = {i: match for i, text in enumerate(header.cells) if (match := COLUMN.fullmatch(text))}
    if not end and not (ids and matches):
        return None
    if not ids:
        raise PosencError("it has no Username or OrgDefinedId. Export it with the key field Both.")
    columns = [Column(i, m[0], m["title"], m["maximum"] or "") for i, m in matches.items()]
    names, others = find(header, "First Name", "Last Name"), find(header, "Email")
    students = []
    for row in (row for row in body if joined(row, ids) and len(row.written) > 1):
        keys = {
            kind: key.removeprefix("#") for kind, key in keys_of(header, row, ids + others).items()
        }
        parts = (row[names[0]], row[names[1]]) if len(names) == 2 else None
        students.append(
            Student(row, next(iter(keys.values())), joined(row, names), keys=keys, parts=parts)
        )
    return Worksheet(header, students, columns, ids + others, decimal_of(columns, body), ids + end)


def _feedback_path(sender: Sender, student: Student | None) -> str | None:
    match = NAMED.fullmatch(sender.entry)
    return f"{match['folder']}/feedback.html" if match else None


LMS = Lms(
    "Brightspace",
    lambda files, folders: set(filter(NAMED.fullmatch, files | folders)),
    _read_download,
    _read_worksheet,
    _feedback_path,
    'Upload it with "Add Feedback Files" on the submissions page, and then publish the feedback.',
    states_attempts=True,
    ids_in_worksheet=False,
)

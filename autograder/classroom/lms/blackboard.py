"""Blackboard: the names and receipts in its zip of submissions, and its Grade Center file."""

import os
import re
from collections import defaultdict
from collections.abc import Iterator
from datetime import datetime
from itertools import takewhile

from autograder.classroom.homework.facts import Sender
from autograder.classroom.submissions.entries import DAMAGE, Entry
from autograder.classroom.submissions.student_ids import student_id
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

NAMED = re.compile(  # any word may stand for "attempt", in case it is translated
    r"(?P<head>.+?_.+?)_[^\W\d_]+_(?P<time>[0-9]{4}(?:-[0-9]{2}){5})(?P<tail>[_.].*)"
)
MAX_RECEIPT_BYTES = 200_000
COMMENTS = ["Grading Notes", "Notes Format", "Feedback to Learner", "Feedback Format"]
RECEIPT = re.compile(r"[^:]*:\s*(?P<name>.*?)\s*\((?P<username>[^()]+)\)\s*")
COLUMN = re.compile(  # "Title [Total Pts: 100 Score] |337483", in any language
    r"(?P<title>.*?)\s*\[[^\[\]:]*:\s*(?P<up_to>[^\[\]0-9]*)(?P<maximum>[0-9](?:[0-9.,'\s]*[0-9])?)"
    r"\s*(?P<display>[^\[\]]*)\]\s*(?:\|(?P<id>[0-9]+))?",
    re.DOTALL,
)


def _read_download(entries: list[Entry]) -> Placed:
    matches = [(entry, NAMED.fullmatch(entry.parts[0])) for entry in entries]
    receipts: dict[str, tuple[str, str]] = {}
    listed: dict[str, list[tuple[re.Match[str], str]]] = defaultdict(list)
    for entry, match in matches:
        if match and match["tail"] == ".txt":
            text = _text_of(entry)
            if owner := _receipt_owner(text, match["head"]):
                receipts[match["head"]] = owner
            for original, stored in _listed_files(text):
                listed[stored].append((match, original))
    heads = {match["head"] for _, match in matches if match}
    titles = {head.removesuffix(username) for head, (username, _) in receipts.items()}
    owners = {head: receipts.get(head) or (_username(head, heads, titles), "") for head in heads}

    placed: Placed = []
    for entry, match in matches:
        if match:
            own_name = match["tail"].removeprefix("_") or "unnamed"
        elif len(listed[entry.parts[0]]) == 1:  # Blackboard renamed it, and only a receipt tells
            [(match, own_name)] = listed[entry.parts[0]]
        else:
            placed.append(misnamed(entry, "Blackboard"))
            continue
        username, name = owners[match["head"]]
        attempt = tuple(int(number) for number in match["time"].split("-"))
        try:
            time = datetime.strptime(match["time"], "%Y-%m-%d-%H-%M-%S")
        except ValueError:
            time = None
        filename = (own_name, *entry.parts[1:])
        is_receipt = match["tail"] == ".txt" and match[0] == entry.parts[0]
        placed.append(Claim(entry, username, filename, name, attempt, time, is_receipt=is_receipt))
    return placed


def _text_of(receipt: Entry) -> str:
    if receipt.problem:
        return ""
    try:
        with receipt.open() as file:
            return file.read(MAX_RECEIPT_BYTES).decode("utf-8", errors="replace")
    except DAMAGE:
        return ""


def _receipt_owner(text: str, head: str) -> tuple[str, str] | None:
    """The username and full name from a receipt's first line, "Name: Ada Lovelace (a_love)"."""
    match = RECEIPT.fullmatch(text[:500].partition("\n")[0])
    if match and head.endswith("_" + match["username"]):
        return match["username"], match["name"]
    return None


def _listed_files(text: str) -> Iterator[tuple[str, str]]:
    """A receipt ends with two indented lines for each file: its own name, and that in the zip."""
    last = takewhile(lambda line: line[:1] in " \t", reversed(text.splitlines()))
    names = [line.partition(": ")[2].strip()[:300] for line in last if line.strip()]
    return zip(names[1::2], names[::2], strict=False)


def _username(head: str, heads: set[str], titles: set[str]) -> str:
    """Split "{assignment}_{username}" without a receipt, though both may hold underscores."""
    known = [title for title in titles if head.startswith(title) and head != title]
    if known:
        return head.removeprefix(max(known, key=len))
    first_word = head[: head.index("_") + 1]
    shared = os.path.commonprefix([other for other in heads if other.startswith(first_word)])
    return head[shared[: len(head) - 1].rfind("_") + 1 :]


def _read_worksheet(header: Row, body: list[Row], chosen: str | None) -> Worksheet | None:
    matches = {
        index: match for index, text in enumerate(header.cells) if (match := COLUMN.fullmatch(text))
    }
    usernames, names = find(header, "Username"), find(header, "First Name", "Last Name")
    if not matches and not (usernames and find(header, "Availability", "Last Access")):
        return None
    if not usernames and (names or min(matches) < 3):
        raise PosencError("it has no Username column. Download it again.")
    # In every language the first three columns are last name, first name and username.
    username, names = (usernames[0], names) if usernames else (2, [1, 0])
    columns = [
        Column(
            index,
            m[0],
            m["title"],
            m["maximum"],
            m["id"] or "",
            _advice(m),
            _comments(header, index),
        )
        for index, m in matches.items()
        if not m["up_to"]  # "up to 100" marks a calculated column
    ]
    numbers = find(header, "Student ID")
    students = [
        Student(
            row,
            row[username],
            joined(row, names),
            keys=keys_of(header, row, numbers) | {"id": row[username]},
            parts=(row[names[0]], row[names[1]]) if len(names) == 2 else None,
        )
        for row in body
        if row[username]
    ]
    in_english = any("Total Pts" in column.header for column in columns)
    decimal = decimal_of(columns, body) or ("." if in_english else None)
    return Worksheet(header, students, columns, numbers, decimal, [*names, username, *numbers])


def _comments(header: Row, marks: int) -> range:
    """These follow a column that was downloaded with its comments."""
    following = range(marks + 1, marks + 1 + len(COMMENTS))
    return following if [header[index] for index in following] == COMMENTS else range(0)


def _feedback_path(sender: Sender, student: Student | None) -> str:
    return f"{student_id(sender.id)}.html"


def _advice(column: re.Match[str]) -> str:
    if not column["id"]:
        return "The column has lost its id (|12345), so Blackboard will add it as a new column."
    if column["display"] in ("Percentage", "Letter", "Complete/Incomplete"):
        return (
            f"The marks are points, but Blackboard shows this column as {column['display']}. "
            "Set its display to Score before you upload."
        )
    return ""


LMS = Lms(
    "Blackboard",
    lambda files, folders: set(filter(NAMED.fullmatch, files)),
    _read_download,
    _read_worksheet,
    _feedback_path,
    "Blackboard takes no zip of feedback, so attach or send each page yourself. The marks file "
    "carries a short feedback too, if the column was downloaded with its comments.",
    states_attempts=True,
)

"""Work out from names alone which LMS made a download, and whose each file is."""

import math
import os
import re
from collections import defaultdict
from collections.abc import Callable, Collection
from dataclasses import dataclass, replace
from datetime import datetime
from statistics import median_low

from .entries import DAMAGE, Entry, Parts, is_notebook_name

MAX_WRAPPERS = 4

MOODLE = re.compile(r"(?P<name>.*?)_(?P<id>[0-9]+)_assignsubmission_[a-z0-9]+(?:_(?P<file>.*))?")
BLACKBOARD = re.compile(  # any word may stand for "attempt", in case it is translated
    r"(?P<head>.+?_.+?)_[^\W\d_]+_(?P<time>[0-9]{4}(?:-[0-9]{2}){5})(?P<tail>[_.].*)"
)
BLACKBOARD_RECEIPT = re.compile(r"[^:]*:\s*(?P<name>.*?)\s*\((?P<username>[^()]+)\)\s*")
_ID = "[1-9][0-9]{0,19}"  # no leading zero, so that ada_22_07_rope.ipynb does not fit
_CANVAS_FILE = rf"(?:(?P<attachment>{_ID})_(?P<file>.+)|(?P<page>(?:text|link)\.html))"
CANVAS = re.compile(rf"(?P<name>[^\s.]*?)(?P<late>_LATE|_late)?_(?P<id>{_ID})_{_CANVAS_FILE}")
CANVAS_ANONYMOUS = re.compile(rf"(?P<name>)(?P<late>LATE_)?(?P<id>anon_[^\W_]{{5}})_{_CANVAS_FILE}")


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


def place(
    entries: list[Entry], assignments: Collection[str], *, may_be_wrapped: bool
) -> tuple[str, Placed]:
    """The layout's name, and for each entry its owner or the reason that it has none."""
    outside: Placed = []
    for _ in range(_wrappers(entries, assignments) if may_be_wrapped else 0):
        outside += [_loose(entry) for entry in entries if len(entry.parts) == 1]
        entries = _inside(entries)
    layout = _lms_of(entries)
    if layout is None:
        return "folders", outside + _read_folders(entries)
    return layout, outside + READERS[layout](entries)


def _folders(entries: list[Entry]) -> set[str]:
    return {entry.parts[0] for entry in entries if len(entry.parts) > 1}


def _inside(entries: list[Entry]) -> list[Entry]:
    return [replace(entry, parts=entry.parts[1:]) for entry in entries if len(entry.parts) > 1]


def _lms_of(entries: list[Entry], share: float = 0.0) -> str | None:
    """The LMS whose names outnumber other folders and make up `share` of all at the top."""
    folders = _folders(entries)
    files = {entry.parts[0] for entry in entries if len(entry.parts) == 1}
    # Canvas comes last, so that it loses a tie: the others' names can fit its loose pattern.
    named = {
        "Moodle": set(filter(MOODLE.fullmatch, files | folders)),
        "Blackboard": set(filter(BLACKBOARD.fullmatch, files)),
        "Canvas": set(filter(_canvas_match, files)),
    }
    if named["Canvas"]:  # with any zips that have been unpacked in place
        named["Canvas"] |= set(filter(_canvas_match, folders))
    layout = max(named, key=lambda lms: len(named[lms]))
    needed = max(1, len(folders - named[layout]), share * len(files | folders))
    return layout if len(named[layout]) >= needed else None


def _wrappers(entries: list[Entry], assignments: Collection[str]) -> int:
    """How many lone folders wrap the class. A lone folder may also be its only student."""
    wrappers = 0
    for depth in range(1, MAX_WRAPPERS + 1):
        if _lms_of(entries) or len(_folders(entries)) != 1:
            break
        entries = _inside(entries)
        if _lms_of(entries, share=0.5):
            return depth
        folders = _folders(entries)
        if not folders or not folders.isdisjoint(assignments):
            break
        notebooks = [entry for entry in entries if is_notebook_name(entry.parts[-1])]
        if len(_folders(notebooks)) > 1:
            return depth
        if depth == 1 and all(len(entry.parts) > 1 for entry in notebooks):
            wrappers = 1
    return wrappers


def _loose(entry: Entry) -> str:
    return f"{entry.name} {entry.problem or 'is not in the folder of any student'}"


def _misnamed(entry: Entry, lms: str) -> str:
    return f"{entry.name} is not named as {lms} names a submission"


def _read_folders(entries: list[Entry]) -> Placed:
    placed: Placed = [_loose(entry) for entry in entries if len(entry.parts) == 1]
    by_folder = defaultdict(list)
    for entry in entries:
        if len(entry.parts) > 1:
            by_folder[entry.parts[0]].append(entry)
    for folder, contents in by_folder.items():
        inside = _inside(contents)
        if lms := _download_of_many(inside):
            placed.append(f"{folder}/ is a {lms} download, not one student's work: grade it alone")
        else:
            placed += [
                Claim(entry, folder, entry.parts, attempt=entry.modified) for entry in inside
            ]
    return placed


def _download_of_many(entries: list[Entry]) -> str | None:
    lms = _lms_of(entries, share=0.5)
    if lms is None:
        return None
    claims = [claim for claim in READERS[lms](entries) if isinstance(claim, Claim)]
    return lms if len({claim.student for claim in claims}) > 1 else None


def _read_moodle(entries: list[Entry]) -> Placed:
    placed: Placed = []
    for entry in entries:
        if match := MOODLE.fullmatch(entry.parts[0]):
            filename = tuple(filter(None, (match["file"], *entry.parts[1:]))) or entry.parts
            placed.append(Claim(entry, match["id"], filename, match["name"], entry.modified))
        else:
            placed.append(_misnamed(entry, "Moodle"))
    return placed


def _canvas_match(name: str) -> re.Match[str] | None:
    return CANVAS_ANONYMOUS.fullmatch(name) or CANVAS.fullmatch(name)


def _read_canvas(entries: list[Entry]) -> Placed:
    matches = [(entry, _canvas_match(entry.parts[0])) for entry in entries]
    uploads = [m for _, m in matches if m and m["attachment"] and m["name"]]
    usual = {key: median_low([int(m[key]) for m in uploads] or [1]) for key in ("id", "attachment")}
    placed = [
        _canvas_claim(entry, match, usual) if match else _misnamed(entry, "Canvas")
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


def _canvas_claim(entry: Entry, match: re.Match[str], usual: dict[str, int]) -> Claim:
    def oddness(reading: re.Match[str], key: str) -> float:
        return abs(math.log10(int(reading[key] or usual[key]) / usual[key]))

    # In team_2_501_9001_x.ipynb, a number either ends the name or starts the file's own name.
    # Canvas takes the first two numbers, and so do we, unless the next two look far more like
    # the ids of the rest of the class.
    name = match["name"]
    later = CANVAS.fullmatch(entry.parts[0], match.end("id"))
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


def _read_blackboard(entries: list[Entry]) -> Placed:
    matches = [(entry, BLACKBOARD.fullmatch(entry.parts[0])) for entry in entries]
    receipts = {
        match["head"]: owner
        for entry, match in matches
        if match and match["tail"] == ".txt" and (owner := _receipt_owner(entry, match["head"]))
    }
    heads = {match["head"] for _, match in matches if match}
    titles = {head.removesuffix(username) for head, (username, _) in receipts.items()}
    owners = {head: receipts.get(head) or (_username(head, heads, titles), "") for head in heads}

    placed: Placed = []
    for entry, match in matches:
        if not match:
            placed.append(_misnamed(entry, "Blackboard"))
            continue
        username, name = owners[match["head"]]
        filename = (match["tail"].removeprefix("_") or "unnamed", *entry.parts[1:])
        attempt = tuple(int(number) for number in match["time"].split("-"))
        try:
            time = datetime.strptime(match["time"], "%Y-%m-%d-%H-%M-%S")
        except ValueError:
            time = None
        is_receipt = match["tail"] == ".txt"
        placed.append(Claim(entry, username, filename, name, attempt, time, is_receipt=is_receipt))
    return placed


def _receipt_owner(entry: Entry, head: str) -> tuple[str, str] | None:
    """The username and full name from a receipt's first line, "Name: Ada Lovelace (a_love)"."""
    if entry.problem:
        return None
    try:
        with entry.open() as file:
            line = file.readline(500).decode("utf-8", errors="replace")
    except DAMAGE:
        return None
    match = BLACKBOARD_RECEIPT.fullmatch(line)
    if match and head.endswith("_" + match["username"]):
        return match["username"], match["name"]
    return None


def _username(head: str, heads: set[str], titles: set[str]) -> str:
    """Split "{assignment}_{username}" without a receipt, though both may hold underscores."""
    known = [title for title in titles if head.startswith(title) and head != title]
    if known:
        return head.removeprefix(max(known, key=len))
    first_word = head[: head.index("_") + 1]
    shared = os.path.commonprefix([other for other in heads if other.startswith(first_word)])
    return head[shared[: len(head) - 1].rfind("_") + 1 :]


READERS: dict[str, Callable[[list[Entry]], Placed]] = {
    "Moodle": _read_moodle,
    "Blackboard": _read_blackboard,
    "Canvas": _read_canvas,
}

"""Reads the gradebook file of whichever LMS wrote it."""

from pathlib import Path

from autograder.errors import PosencError

from . import LMSS
from .interface import Lms, Worksheet
from .sheet import Sheet

MAX_MB = 50


def read_file(path: Path) -> bytes:
    try:
        if path.stat().st_size > MAX_MB * 10**6:
            raise PosencError(f"{path} is larger than the limit of {MAX_MB} MB.")
        return path.read_bytes()
    except OSError as error:
        raise PosencError(f"Cannot read {path}: {error.strerror}.") from error


def read_worksheet(data: bytes, column: str | None = None) -> tuple[Sheet, Lms, Worksheet]:
    """`column` is needed only for a Moodle worksheet whose grade column cannot be recognised."""
    try:
        sheet = Sheet(data)
        return sheet, *_recognised(sheet, column)
    except PosencError as error:
        raise PosencError(f"Cannot use the LMS's file: {error}") from error


def _recognised(sheet: Sheet, column: str | None) -> tuple[Lms, Worksheet]:
    for position, header in enumerate(sheet.rows[:10]):
        body = [row for row in sheet.rows[position + 1 :] if row.cells != header.cells]
        readings = ((lms, lms.read_worksheet(header, body, column)) for lms in reversed(LMSS))
        lms, worksheet = next((found for found in readings if found[1]), (None, None))
        if lms is None or worksheet is None:
            continue
        if not worksheet.students:
            raise PosencError("it lists no students.")
        for row in body:
            if any(row.cells[len(header.written) :]):
                raise PosencError(
                    f"line {row.line} has more cells than the header. Download it again."
                )
        return lms, worksheet
    raise PosencError(
        "it is not a Canvas gradebook export (columns Student and ID), a Moodle assignment's "
        "grading worksheet (Identifier and Grade), a Brightspace export (End-of-Line Indicator) "
        "or a Blackboard gradebook download (Username). Use the file just as it was downloaded."
    )

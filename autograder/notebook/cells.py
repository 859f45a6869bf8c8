"""Reads the cells of a notebook, however it was saved."""

import json
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from autograder.errors import PosencError
from autograder.sandbox.wire import valid_text

MAX_NOTEBOOK_MB = 50
MAX_CELLS = 2000
OTHER_FORMATS = {b"%PDF": "a PDF", b"PK\x03\x04": "a zip or Word file", b"<": "a web page"}


class Unreadable(PosencError):
    """The message says why, and reads on from the file's name."""


@dataclass(frozen=True)
class Cell:
    kind: str
    source: str
    id: str = ""
    grade_id: str = ""
    outputs: list[Any] = field(default_factory=list, repr=False)
    attachments: dict[str, Any] = field(default_factory=dict, repr=False)


def read_cells(path: Path) -> list[Cell]:
    try:
        if path.stat().st_size > MAX_NOTEBOOK_MB * 10**6:
            raise Unreadable(f"is larger than the limit of {MAX_NOTEBOOK_MB} MB")
        data = path.read_bytes()
    except OSError as error:
        raise Unreadable(f"cannot be opened: {error.strerror}") from None
    text = data.decode(json.detect_encoding(data), "replace").strip("\ufeff\x00\x1a \t\r\n")
    if not text:
        raise Unreadable("is empty")
    if not text.startswith(("{", "[")):
        kinds = (kind for start, kind in OTHER_FORMATS.items() if data.lstrip().startswith(start))
        raise Unreadable(f"is {next(kinds, 'some other kind of file')}, not a notebook")
    try:
        notebook = json.loads(text, strict=False)
    except (ValueError, RecursionError) as error:
        raise Unreadable(f"is damaged or cut short: its JSON is not valid ({error})") from None
    cells = _get(notebook, "cells", list)
    if not cells:
        raise Unreadable("is JSON, but not a notebook with cells")
    if len(cells) > MAX_CELLS:
        raise Unreadable(f"has more than the limit of {MAX_CELLS} cells")
    return [to_cell(cell) for cell in cells]


def to_cell(cell: Any) -> Cell:
    nbgrader = _get(_get(cell, "metadata", dict), "nbgrader", dict)
    source = joined(_get(cell, "source", list) or _get(cell, "source", str))
    kind = _get(cell, "cell_type", str)
    if kind not in ("code", "markdown", "raw"):  # a guess could silently cost the student marks
        raise Unreadable(f"is damaged: it has a cell of the unknown type {kind[:20]!r}")
    return Cell(
        kind="code" if kind == "code" else "markdown",
        source=source.replace("\r\n", "\n").replace("\r", "\n"),
        id=_get(cell, "id", str) or _get(_get(cell, "metadata", dict), "id", str),  # as in Colab
        grade_id=_get(nbgrader, "grade_id", str),
        outputs=_get(cell, "outputs", list),
        attachments=_get(cell, "attachments", dict),
    )


def joined(text: Any) -> str:
    """A notebook keeps text either whole or as a list of lines."""
    parts = text if isinstance(text, list) else [text]
    return valid_text("".join(part for part in parts if isinstance(part, str)))


def _get(parent: Any, key: str, kind: type) -> Any:
    value = parent.get(key) if isinstance(parent, dict) else None
    return value if isinstance(value, kind) else kind()

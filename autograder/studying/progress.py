"""The start page's table: what passed when each of the learner's notebooks was last saved."""

from dataclasses import dataclass
from html import escape
from pathlib import Path

import nbformat

from autograder import course
from autograder.checks.cards import COLORS, SIGNS
from autograder.checks.verdict import HEADLINES
from autograder.exercises import NOTEBOOKS, exercises_of
from autograder.files import write_whole
from autograder.notebook.cells import Cell, Unreadable, joined, read_cells


@dataclass(frozen=True)
class Progress:
    """The status of each exercise, by notebook; or why a notebook could not be read."""

    notebooks: dict[str, dict[str, str] | str]

    def __repr__(self) -> str:
        return "\n".join(f"{name:25} {_count(found)}" for name, found in self.notebooks.items())

    def _repr_html_(self) -> str:
        rows = "".join(
            f'<tr><td style="text-align: left"><a href="{name}.ipynb">{name}</a></td>'
            f'<td style="text-align: left">{_signs(found)}</td>'
            f"<td>{escape(_count(found))}</td></tr>"
            for name, found in self.notebooks.items()
        )
        key = " &nbsp; ".join(f"{SIGNS[s]} {headline.lower()}" for s, headline in HEADLINES.items())
        return f'<table style="margin-left: 0; font-size: 1em">{rows}</table><p>{key}</p>'


def progress(folder: Path | str = ".") -> Progress:
    return Progress({name: _statuses(Path(folder) / f"{name}.ipynb") for name in NOTEBOOKS})


def refresh_start_page(folder: Path) -> None:
    """Fill in the page's table before it opens, unless the learner has made the page their own."""
    name = f"{course.START_PAGE}.ipynb"
    try:
        sources = [cell.source.strip() for cell in read_cells(folder / name)]
    except Unreadable:
        return
    page = nbformat.read(course.STUDENT_NOTEBOOKS / name, as_version=4)
    if list(filter(None, sources)) == [cell.source.strip() for cell in page.cells]:
        table = progress(folder)
        data = {"text/html": table._repr_html_(), "text/plain": repr(table)}
        [cell] = (cell for cell in page.cells if cell.source.endswith("progress()"))
        cell.outputs = [nbformat.v4.new_output("display_data", data)]
        write_whole(folder / name, nbformat.writes(page) + "\n")


def _statuses(path: Path) -> dict[str, str] | str:
    try:
        cells = read_cells(path)
    except Unreadable as cause:
        return f"this file {cause}" if path.exists() else "not in this folder"
    statuses = {}
    for exercise in exercises_of(path.stem):
        checks = [cell for cell in cells if f'check("{exercise.id}"' in cell.source]
        shown = (status for cell in reversed(checks) if (status := _shown_status(cell)))
        statuses[exercise.id] = next(shown, "not_attempted")
    return statuses


def _shown_status(cell: Cell) -> str | None:
    for output in cell.outputs:
        data = output.get("data") if isinstance(output, dict) else None
        text = joined(data.get("text/plain")) if isinstance(data, dict) else ""
        for status, headline in HEADLINES.items():
            if text.startswith(f"{SIGNS[status]} {headline}"):
                return status
    return None


def _count(found: dict[str, str] | str) -> str:
    if isinstance(found, str):
        return found
    return f"{list(found.values()).count('passed')} of {len(found)} passed"


def _signs(found: dict[str, str] | str) -> str:
    return " ".join(
        f'<b title="{exercise}" style="color: {COLORS[status]}">{SIGNS[status]}</b>'
        for exercise, status in ({} if isinstance(found, str) else found).items()
    )

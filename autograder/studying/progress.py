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
from autograder.notebook.cells import Unreadable, read_cells
from autograder.notebook.check_cells import saved_cards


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
    # As in grading, the best of an exercise's checks counts.
    shown = dict(sorted(saved_cards(cells), key=lambda card: -list(HEADLINES).index(card[1])))
    return {e.id: shown.get(e.title, "not_attempted") for e in exercises_of(path.stem)}


def _count(found: dict[str, str] | str) -> str:
    if isinstance(found, str):
        return found
    return f"{list(found.values()).count('passed')} of {len(found)} passed"


def _signs(found: dict[str, str] | str) -> str:
    return " ".join(
        f'<b title="{exercise}" style="color: {COLORS[status]}">{SIGNS[status]}</b>'
        for exercise, status in ({} if isinstance(found, str) else found).items()
    )

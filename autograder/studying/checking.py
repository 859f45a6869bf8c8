"""`posenc check`: runs a learner's saved notebooks afresh, and scores each exercise."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from autograder import course
from autograder.checks.verdict import Verdict
from autograder.errors import PosencError
from autograder.exercises import NOTEBOOKS
from autograder.notebook.aligning import recognise
from autograder.notebook.cells import Unreadable, read_cells
from autograder.notebook.master import Template
from autograder.notebook.scoring import mark
from autograder.sandbox.limits import MB
from autograder.sandbox.process import Setting

from .workspace import DEFAULT_FOLDER


@dataclass(frozen=True)
class Score:
    exercise: str
    verdict: Verdict
    points: float
    max_points: float


@dataclass(frozen=True)
class Scored:
    path: Path
    notebook: str
    scores: list[Score]
    notes: list[str]
    problem: str = ""  # why it could not be run


def score_notebooks(paths: Sequence[Path], setting: Setting) -> Iterator[Scored]:
    paths = paths or [DEFAULT_FOLDER if DEFAULT_FOLDER.is_dir() else Path()]
    if absent := [path for path in paths if not path.exists()]:
        raise PosencError(f"There is no {absent[0]}.")
    templates = [Template.read(course.SOLUTIONS / f"{name}.ipynb") for name in NOTEBOOKS]
    found = False
    for path in paths:
        for file in sorted(path.glob("[!.]*.ipynb")) if path.is_dir() else [path]:
            if file.stem == course.START_PAGE:
                continue
            try:
                cells = read_cells(file)
                template = recognise(cells, file.name, templates)
                if template is None and path.is_dir():
                    continue  # the learner's own scratch notebook
                if template is None:
                    raise Unreadable("is not one of the course's notebooks")
            except Unreadable as cause:
                yield Scored(file, file.stem, [], [], f"{file} {cause}.")
            else:
                marked = mark(cells, template, setting, files=_own_modules(file.parent))
                results = marked.results.items()
                scores = [Score(s.grade_id, r.verdict, r.points, s.points) for s, r in results]
                yield Scored(file, template.name, scores, marked.notes)
            found = True
    if not found:
        where = ", ".join(str(path.resolve()) for path in paths)
        raise PosencError(f"There are no notebooks with exercises in {where}. Run `posenc lab`.")


def _own_modules(folder: Path) -> dict[str, bytes]:
    modules = (path for path in folder.glob("*.py") if path.is_file())
    return {path.name: path.read_bytes() for path in modules if path.stat().st_size <= MB}

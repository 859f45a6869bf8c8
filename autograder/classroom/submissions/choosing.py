"""Chooses, among one student's files, the one to grade for each notebook."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath

from autograder.notebook.aligning import line_up, named_after, recognise
from autograder.notebook.cells import Unreadable, read_cells
from autograder.notebook.master import Template

from .intake import Upload

MAX_HELPER_BYTES = 2**20


@dataclass(frozen=True)
class Chosen:
    upload: Upload
    notes: list[str]


@dataclass
class Sorted:
    chosen: dict[Template, Chosen] = field(default_factory=dict)
    problems: dict[Template | None, list[str]] = field(default_factory=lambda: defaultdict(list))
    helpers: list[Upload] = field(default_factory=list)  # the student's own small modules


def sort_uploads(
    uploads: Sequence[Upload], templates: Sequence[Template], *, attempts_are_stated: bool = False
) -> Sorted:
    result = Sorted()
    candidates: dict[Template, list[Upload]] = defaultdict(list)
    result.helpers = [upload for upload in uploads if _is_helper(upload)]
    # Handed in alone, a .py file is the submission, and the student needs to hear that.
    for upload in [u for u in uploads if u not in result.helpers] or uploads:
        try:
            if upload.path is None:
                raise Unreadable(upload.problem)
            template = recognise(read_cells(upload.path), upload.filename, templates)
            if template is None:
                raise Unreadable("is a notebook, but not one of this course's")
            candidates[template].append(upload)
        except Unreadable as cause:
            problem = upload.problem or f"{_name(upload)} {cause}"
            result.problems[named_after(upload.filename, templates)].append(
                problem.rstrip(".") + "."
            )
    for template, found in candidates.items():
        problems = [f"Not used: {problem}" for problem in result.problems.pop(template, [])]
        upload, notes = _choose(found, template, attempts_are_stated)
        result.chosen[template] = Chosen(upload, problems + notes)
    return result


def _choose(found: list[Upload], template: Template, stated: bool) -> tuple[Upload, list[str]]:
    notes, best = [], found[0]
    if len(found) > 1:
        # A file's date is no proof of an attempt: a second download is newer, and blank.
        worked = [upload for upload in found if has_work(upload.path, template)]
        best = max(
            found,
            key=lambda u: (
                u.outer_attempt if stated else (),
                "solutions" not in PurePosixPath(u.filename).parts,
                u in worked,
                u.attempt,
                u.filename,
            ),
        )
        which = "latest attempt" if stated else "latest file with work in it"
        notes.append(f"Of {len(found)} copies, the {which} counts: {best.filename}.")
        if worked and best not in worked:
            notes.append(f"Not used: {worked[-1].filename}, although it alone has work in it.")
    elif _name(best) != template.path.name:
        notes.append(f"{_name(best)} was recognised as {template.name}.")
    return best, notes + ["The LMS marks this submission as late."] * best.late


def module_name(upload: Upload) -> str:
    """A second upload of helpers.py may come as helpers-1.py or helpers (1).py."""
    return re.sub(r"(-\d+| ?\(\d+\))\.py$", ".py", _name(upload))


def _name(upload: Upload) -> str:
    return PurePosixPath(upload.filename).name


def _is_helper(upload: Upload) -> bool:
    is_module = upload.filename.endswith(".py") and module_name(upload)[:-3].isidentifier()
    return bool(is_module and upload.path and upload.path.stat().st_size <= MAX_HELPER_BYTES)


def has_work(path: Path | None, template: Template) -> bool:
    try:
        steps = line_up(read_cells(path), template)[0] if path else []
    except Unreadable:
        return False
    return any(step.is_own_work for step in steps)

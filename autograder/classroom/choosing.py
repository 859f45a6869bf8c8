"""Chooses, among one student's files, the one to grade for each notebook."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import PurePosixPath

from ..running.matching import line_up, named_after, recognise
from ..running.reading import Unreadable, read_cells
from ..running.template import Template
from .lms.intake import Upload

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
        if len(found) > 1:
            # A file's date is no proof of an attempt: a second download is newer, and blank.
            found.sort(
                key=lambda u: (attempts_are_stated or _has_work(u, template), u.attempt, _name(u))
            )
        notes = [f"Not used: {problem}" for problem in result.problems.pop(template, [])]
        if len(found) > 1:
            which = "latest attempt" if attempts_are_stated else "latest file with work in it"
            notes.append(f"Of {len(found)} copies, the {which} counts: {_name(found[-1])}.")
        elif _name(found[-1]) != template.path.name:
            notes.append(f"{_name(found[-1])} was recognised as {template.name}.")
        notes += ["The LMS marks this submission as late."] * found[-1].late
        result.chosen[template] = Chosen(found[-1], notes)
    return result


def _name(upload: Upload) -> str:
    return PurePosixPath(upload.filename).name


def _is_helper(upload: Upload) -> bool:
    is_module = upload.filename.endswith(".py") and _name(upload)[:-3].isidentifier()
    return bool(is_module and upload.path and upload.path.stat().st_size <= MAX_HELPER_BYTES)


def _has_work(upload: Upload, template: Template) -> bool:
    assert upload.path
    steps, _ = line_up(read_cells(upload.path), template)
    return any(step.is_own_work for step in steps)

"""Grades one submission, unless nothing that its result depends on has changed."""

import hashlib
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from functools import cached_property
from importlib.util import find_spec
from threading import Lock

from autograder.classroom.gradebook.records import Item, Record
from autograder.classroom.reports.autograded import autograded_notebook, written_text
from autograder.classroom.submissions.submitted import Submission
from autograder.notebook.aligning import code_answer, written_answer
from autograder.notebook.cells import Unreadable, read_cells
from autograder.notebook.master import Slot, Template
from autograder.notebook.scoring import Marked, mark
from autograder.sandbox.confinement import PACKAGES
from autograder.sandbox.process import Cancelled, GraderFault, Setting

from .folder import Course

MAX_ANSWER_CHARACTERS = 20_000


@dataclass(frozen=True)
class Graded:
    submission: Submission
    record: Record
    notebook: str | None = None  # for autograded/, if the submission was run this time


@dataclass
class Grader:
    course: Course
    setting: Setting
    force: bool = False
    warnings: list[str] = field(default_factory=list)
    faults: list[str] = field(default_factory=list)
    _proven: set[Template] = field(default_factory=set)
    _proving: Lock = field(default_factory=Lock)

    def grade(self, submission: Submission) -> Graded:
        if submission.path is None:
            return _unreadable(submission, submission.notes)
        place, template = submission.place, submission.template
        given = self._support_files(template)
        files = {path.name: path.read_bytes() for path in submission.helpers} | given
        contents = [submission.path.read_bytes(), template.path.read_bytes(), *files.values()]
        fingerprint = _digest([self._conditions, repr(list(files)).encode(), *contents])
        record = place.record()
        if record and record.fingerprint == fingerprint and self._still_holds(record, submission):
            return Graded(submission, replace(record, filing_notes=submission.notes))
        self._prove(template, given)
        try:
            cells = read_cells(submission.path)
            marked = mark(cells, template, self.setting, seed=self.course.seed, files=files)
            record = _record(marked, template, fingerprint, submission.notes)
            shown = autograded_notebook(marked, template)
            return Graded(submission, replace(record, shown=_digest([shown.encode()])), shown)
        except Unreadable as cause:
            return _unreadable(submission, [f"{submission.path.name} {cause}."])
        except (Cancelled, GraderFault, OSError):
            raise
        except Exception as error:  # a fault of ours must neither stop the class nor score 0
            note = f"The grader itself failed on this notebook, which has no mark yet: {error!r}"
            self.faults.append(note)
            return _unreadable(submission, [note[:400]])

    def _still_holds(self, record: Record, submission: Submission) -> bool:
        installed_since = any(find_spec(name) for name in record.missing_modules)
        shown = submission.place.file("autograded")
        is_ours = shown.exists() and _digest([shown.read_bytes()]) == record.shown
        return is_ours and not (self.force or installed_since)

    @cached_property
    def _conditions(self) -> bytes:
        sources = (path.read_bytes() for p in PACKAGES for path in sorted(p.rglob("*.py")))
        conditions = (self.course.seed, self.setting.limits, bool(self.setting.sandbox))
        return _digest([repr(conditions).encode(), *sources]).encode()

    def _support_files(self, template: Template) -> dict[str, bytes]:
        """Data or modules that the instructor put beside the notebook."""
        folder = template.path.parent
        names = (path.relative_to(folder) for path in sorted(folder.rglob("*")) if path.is_file())
        return {
            name.as_posix(): (folder / name).read_bytes()
            for name in names
            if name.suffix != ".ipynb" and not any(p.startswith((".", "__p")) for p in name.parts)
        }

    def _prove(self, template: Template, files: dict[str, bytes]) -> None:
        """If the model answers cannot pass here, a student's 0 would mean nothing."""
        with self._proving:
            if template in self._proven:
                return
            cells = read_cells(template.path)
            marked = mark(cells, template, self.setting, seed=self.course.seed, files=files)
            for slot, result in marked.results.items():
                if result.verdict.status == "passed":
                    continue
                said = f"The model answer in {template.path} fails {slot.grade_id}"
                if not slot.has_asserts or result.limit or marked.missing_modules:
                    causes = [result.verdict.message, *map(str, marked.errors[:1])]
                    raise GraderFault(
                        f"{said}, so the fault is in the grader's environment, its limits or "
                        "that notebook. Grading stopped, and no student lost a mark.\n"
                        + "\n".join(causes)
                    )
                self.warnings.append(f"{said}. Is that test right?")
            self._proven.add(template)


def _digest(contents: Iterable[bytes]) -> str:
    return hashlib.sha256(b"".join(hashlib.sha256(part).digest() for part in contents)).hexdigest()


def _unreadable(submission: Submission, causes: list[str]) -> Graded:
    return Graded(submission, Record("unreadable", filing_notes=causes))


def _record(marked: Marked, template: Template, fingerprint: str, filing: list[str]) -> Record:
    items = [_item(marked, template, slot) for slot in template.graded]
    notes, alerts, missing = list(marked.notes), [], []
    if any(item.status == "failed" for item in items):
        alerts = [
            f"The answer to {slot.grade_id} {result.limit}."
            for slot, result in marked.results.items()
            if result.limit
        ]
        # A module that is here but still failed to import would be retried for ever.
        missing = [name for name in marked.missing_modules if not find_spec(name)]
        alerts += [
            f"The notebook imports {name}, which the grader does not have. If it is installed, "
            "the next run grades this notebook again."
            for name in missing
        ]
    notes = list(dict.fromkeys(notes + alerts))
    return Record("graded", fingerprint, notes, filing, alerts, missing, items)


def _item(marked: Marked, template: Template, slot: Slot) -> Item:
    if slot.role == "test":
        result = marked.results[slot]
        verdict = result.verdict
        code = "\n\n".join(s.cell.source for s in code_answer(marked.steps, slot, template))
        details = (_shortened(code), verdict.advice, verdict.mistake, verdict.evidence)
        return Item(slot.grade_id, slot.title, verdict.status, result.points, *details)
    answer = written_answer(marked.steps, slot)
    if answer or slot.role == "task":
        return Item(slot.grade_id, slot.title, "written", None, _shortened(written_text(answer)))
    return Item(slot.grade_id, slot.title, "not_attempted", 0, advice="No answer was given.")


def _shortened(text: str) -> str:
    return text if len(text) <= MAX_ANSWER_CHARACTERS else text[:MAX_ANSWER_CHARACTERS] + "\n[cut]"

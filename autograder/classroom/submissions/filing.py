"""Files a download from an LMS under submitted/, where `nbgrader collect` would have put it."""

import hashlib
import shutil
from collections import defaultdict
from dataclasses import dataclass, field, replace
from pathlib import Path

from autograder.classroom.folder import Course
from autograder.classroom.gradebook.records import Place, Receipt
from autograder.files import unused_path, write_whole
from autograder.notebook.master import Template

from .choosing import Sorted, has_work, module_name, sort_uploads
from .intake import Upload, read_submissions

STATE_THEIR_ATTEMPTS = ("Canvas", "Blackboard")


@dataclass
class Filed:
    layout: str = ""
    names: dict[str, str] = field(default_factory=dict)  # of every student in the download
    warnings: list[str] = field(default_factory=list)


def file_submissions(course: Course, source: Path) -> Filed:
    scratch = course.state / "unpacked"
    shutil.rmtree(scratch, ignore_errors=True)  # a killed run leaves it behind
    scratch.mkdir(parents=True)
    try:
        intake = read_submissions(source, scratch, assignments=set(course.assignments.values()))
        by_student: dict[str, list[Upload]] = defaultdict(list)
        for upload in intake.uploads:
            by_student[upload.student].append(upload)
        filed = Filed(intake.layout, warnings=list(intake.unclaimed))
        filed.names = {student: uploads[0].full_name for student, uploads in by_student.items()}
        _file_all(course, by_student, filed)
        return filed
    finally:
        shutil.rmtree(scratch, ignore_errors=True)


def _file_all(course: Course, by_student: dict[str, list[Upload]], filed: Filed) -> None:
    stated = filed.layout in STATE_THEIR_ATTEMPTS
    templates = list(course.assignments)
    work = {
        student: sort_uploads(uploads, templates, attempts_are_stated=stated)
        for student, uploads in by_student.items()
    }
    in_download = {template for files in work.values() for template in _meant(files)}
    for student, files in work.items():
        strays = files.problems.get(None, [])
        # A file that names no notebook may be any that the student lacks, unless it is an extra.
        suspects = [problem for problem in strays if not files.chosen or ".ipynb" in problem]
        for template in in_download:
            place = Place(course, student, course.assignments[template], template.name)
            if template in files.chosen:
                _file(place, template, files, filed.layout)
            elif problems := files.problems.get(template) or suspects:
                place.save(replace(place.receipt(), problem=" ".join(problems[:3])))
        if blank := sorted(template.name for template in files.chosen.keys() - in_download):
            filed.warnings.append(f"{student}: blank, and so left out: {', '.join(blank)}.")
        if not in_download or (in_download - files.chosen.keys() and not suspects):
            filed.warnings += [f"{student}: {problem}" for problem in strays]


def _meant(files: Sorted) -> list[Template]:
    """A zip of the whole work folder holds blank notebooks that were never assigned."""
    worked = [t for t, chosen in files.chosen.items() if has_work(chosen.upload.path, t)]
    meant = [*worked, *filter(None, files.problems)]
    return meant or list(files.chosen)


def _file(place: Place, template: Template, files: Sorted, layout: str) -> None:
    chosen = files.chosen[template]
    upload, before, target = chosen.upload, place.receipt(), place.file("submitted")
    assert upload.path
    content = upload.path.read_bytes()
    receipt = Receipt(
        hashlib.sha256(content).hexdigest(), list(upload.attempt), layout, chosen.notes
    )
    comparable = layout == before.layout and layout in STATE_THEIR_ATTEMPTS
    if target.exists() and comparable and receipt.attempt < before.attempt:
        return  # an older download, after a newer one
    if has_work(target, template) and not has_work(upload.path, template):
        note = "Not used: a blank copy in a later download."
        place.save(replace(before, notes=list(dict.fromkeys([*before.notes, note]))))
        return
    # The same upload again leaves the file alone, since the instructor may have repaired it.
    if not (target.exists() and receipt.digest == before.digest):
        _put(place, target, content)
    if upload.submitted_at:
        _put(place, target.with_name("timestamp.txt"), str(upload.submitted_at).encode())
    latest = {module_name(h): h for h in sorted(files.helpers, key=lambda h: h.attempt)}
    for name, helper in latest.items():
        assert helper.path
        _put(place, target.with_name(name), helper.path.read_bytes())
    place.save(receipt)


def _put(place: Place, target: Path, content: bytes) -> None:
    if target.exists() and (earlier := target.read_bytes()) != content:
        write_whole(unused_path(place.kept("replaced").with_name(target.name)), earlier)
    write_whole(target, content)

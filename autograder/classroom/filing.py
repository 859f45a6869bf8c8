"""Files a download from an LMS under submitted/, where `nbgrader collect` would have put it."""

import hashlib
import shutil
from collections import defaultdict
from dataclasses import dataclass, field, replace
from pathlib import Path, PurePosixPath

from ..files import unused_path, write_whole
from .choosing import Chosen, sort_uploads
from .folder import Course
from .lms.intake import Upload, read_submissions
from .records import Place, Receipt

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
    in_download = {t for files in work.values() for t in [*files.chosen, *files.problems] if t}
    for student, files in work.items():
        strays = files.problems.get(None, [])
        for template in in_download:
            place = Place(course, student, course.assignments[template], template.name)
            if template in files.chosen:
                _file(place, files.chosen[template], files.helpers, filed.layout)
            # A file that names no notebook may be any of those that the student lacks.
            elif problems := files.problems.get(template) or strays:
                place.save(replace(place.receipt(), problem=" ".join(problems[:3])))
        if not in_download:
            filed.warnings += [f"{student}: {problem}" for problem in strays]


def _file(place: Place, chosen: Chosen, helpers: list[Upload], layout: str) -> None:
    upload, before, target = chosen.upload, place.receipt(), place.file("submitted")
    assert upload.path
    content = upload.path.read_bytes()
    receipt = Receipt(
        hashlib.sha256(content).hexdigest(), list(upload.attempt), layout, chosen.notes
    )
    comparable = layout == before.layout and layout in STATE_THEIR_ATTEMPTS
    if target.exists() and comparable and receipt.attempt < before.attempt:
        return  # an older download, after a newer one
    # The same upload again leaves the file alone, since the instructor may have repaired it.
    if not (target.exists() and receipt.digest == before.digest):
        _put(place, target, content)
    if upload.submitted_at:
        _put(place, target.with_name("timestamp.txt"), str(upload.submitted_at).encode())
    latest = {PurePosixPath(h.filename).name: h for h in sorted(helpers, key=lambda h: h.attempt)}
    for name, helper in latest.items():
        assert helper.path
        _put(place, target.with_name(name), helper.path.read_bytes())
    place.save(receipt)


def _put(place: Place, target: Path, content: bytes) -> None:
    if target.exists() and (earlier := target.read_bytes()) != content:
        write_whole(unused_path(place.kept("replaced").with_name(target.name)), earlier)
    write_whole(target, content)

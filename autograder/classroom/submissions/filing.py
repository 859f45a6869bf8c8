"""Files a download from an LMS under submitted/, where `nbgrader collect` would have put it."""

import hashlib
import shutil
from collections import defaultdict
from dataclasses import dataclass, field, replace
from pathlib import Path

from autograder.classroom.folder import Course
from autograder.classroom.gradebook.records import Place, Receipt
from autograder.files import unused_path, write_whole
from autograder.notebook.aligning import has_answers
from autograder.notebook.cells import Unreadable, read_cells
from autograder.notebook.master import Master
from autograder.notebook.notes import unused

from .choosing import Sorted, module_name, sort_uploads
from .intake import Upload, read_submissions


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
        _file_all(course, by_student, filed, bool(intake.lms and intake.lms.states_attempts))
        return filed
    finally:
        shutil.rmtree(scratch, ignore_errors=True)


def _file_all(
    course: Course, by_student: dict[str, list[Upload]], filed: Filed, stated: bool
) -> None:
    masters = list(course.assignments)
    work = {
        student: sort_uploads(uploads, masters, attempts_are_stated=stated)
        for student, uploads in by_student.items()
    }
    in_download = {master for files in work.values() for master in _meant(files)}
    for student, files in work.items():
        strays = files.problems.get(None, [])
        # A file that names no notebook may be any that the student lacks, unless it is an extra.
        suspects = [problem for problem in strays if not files.chosen or ".ipynb" in problem]
        for master in in_download:
            place = Place(course, student, course.assignments[master], master.name)
            if master in files.chosen:
                _file(place, master, files, filed.layout, stated)
            elif problems := files.problems.get(master) or suspects:
                place.save(replace(place.receipt(), problem=" ".join(problems[:3])))
        if blank := sorted(master.name for master in files.chosen.keys() - in_download):
            filed.warnings.append(f"{student}: blank, and so left out: {', '.join(blank)}.")
        if not in_download or (in_download - files.chosen.keys() and not suspects):
            filed.warnings += [f"{student}: {problem}" for problem in strays]


def _meant(files: Sorted) -> list[Master]:
    """A zip of the whole work folder holds blank notebooks that were never assigned."""
    worked = [t for t, chosen in files.chosen.items() if chosen.has_answers]
    meant = [*worked, *filter(None, files.problems)]
    return meant or list(files.chosen)


def _file(place: Place, master: Master, files: Sorted, layout: str, stated: bool) -> None:
    chosen = files.chosen[master]
    upload, before, target = chosen.upload, place.receipt(), place.file("submitted")
    assert upload.path
    content = upload.path.read_bytes()
    receipt = Receipt(
        hashlib.sha256(content).hexdigest(), list(upload.attempt), layout, chosen.notes
    )
    is_older = stated and layout == before.layout and receipt.attempt < before.attempt
    if target.exists() and is_older and (_has_answers(target, master) or not chosen.has_answers):
        return  # an older download, after a newer one
    if not chosen.has_answers and _has_answers(target, master):
        note = unused("a copy with no answers, in a later download.")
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


def _has_answers(path: Path, master: Master) -> bool:
    try:
        return has_answers(read_cells(path), master)
    except Unreadable:
        return False


def _put(place: Place, target: Path, content: bytes) -> None:
    if target.exists() and (earlier := target.read_bytes()) != content:
        write_whole(unused_path(place.kept("replaced").with_name(target.name)), earlier)
    write_whole(target, content)

"""Files a download from an LMS under submitted/, where `nbgrader collect` would have put it."""

import shutil
from collections import Counter, defaultdict
from dataclasses import dataclass, field, replace
from pathlib import Path

from autograder.classroom.gradebook.book import Book
from autograder.classroom.gradebook.records import Place, Receipt
from autograder.classroom.homework.facts import Sender
from autograder.classroom.people.identifying import identify
from autograder.errors import PosencError
from autograder.files import file_digest, unused_path, write_whole
from autograder.notebook.aligning import has_answers
from autograder.notebook.cells import Unreadable, read_cells
from autograder.notebook.master import Master
from autograder.notebook.notes import unused

from .choosing import Sorted, module_name, sort_uploads
from .intake import Intake, Upload, read_submissions
from .scope import Scope


@dataclass
class Filed:
    layout: str = ""
    students: Counter[str] = field(default_factory=Counter)  # how many, in each assignment
    refused: int = 0  # students who could not be identified
    warnings: list[str] = field(default_factory=list)


def file_submissions(book: Book, scope: Scope, source: Path, lms: str = "") -> Filed:
    scratch = book.course.state / "unpacked"
    shutil.rmtree(scratch, ignore_errors=True)  # a killed run leaves it behind
    scratch.mkdir(parents=True)
    try:
        intake = read_submissions(source, scratch, assignments={*scope.owners.values()}, lms=lms)
        return _file_all(book, scope, intake)
    finally:
        shutil.rmtree(scratch, ignore_errors=True)


def _file_all(book: Book, scope: Scope, intake: Intake) -> Filed:
    stated, masters = bool(intake.lms and intake.lms.states_attempts), scope.masters()
    by_id: dict[str, list[Upload]] = defaultdict(list)
    for upload in intake.uploads:
        by_id[upload.student].append(upload)
    work = {i: sort_uploads(own, masters, attempts_are_stated=stated) for i, own in by_id.items()}
    wanted = _wanted(scope, {master for files in work.values() for master in _meant(files)})
    senders = {id_: _sender(by_id[id_], files) for id_, files in work.items()}
    known = identify(book, intake.lms, senders, {scope.owners[master] for master in wanted})
    book.enrol({student: sender.name for student, sender in known.senders.items()})
    filed = Filed(intake.layout, refused=len(work) - len(known.students))
    filed.warnings = intake.unclaimed + known.warnings
    names = book.names()
    for id_, student in known.students.items():
        files, sender, filled = work[id_], known.senders[student], set()
        strays = files.problems.get(None, [])
        # A file that names no notebook may be any that the student lacks, unless it is an extra.
        suspects = [problem for problem in strays if not files.chosen or ".ipynb" in problem]
        for master in wanted:
            place = Place(book.course, student, scope.owners[master], master.name)
            if master in files.chosen:
                _file(place, master, files, intake.layout, stated)
            elif problems := files.problems.get(master) or suspects:
                attempt = max(upload.attempt for upload in by_id[id_])
                _note_problem(place, " ".join(problems[:3]), list(attempt))
            else:
                continue
            filled.add(place.assignment)
        for assignment in filled:
            _note_sender(book, assignment, student, sender, stated)
        filed.students.update(filled)
        remarks = _left_out(scope, files, wanted)
        if not wanted or (wanted - files.chosen.keys() and not suspects):
            remarks += strays
        who = f"{names[student]} ({student})" if names[student] else student
        filed.warnings += [f"{who}: {remark}" for remark in remarks]
    for assignment in filed.students:
        book.course.save_homework(assignment)
    return filed


def _meant(files: Sorted) -> list[Master]:
    """A zip of the whole work folder holds blank notebooks that were never assigned."""
    worked = [t for t, chosen in files.chosen.items() if chosen.has_answers]
    meant = [*worked, *filter(None, files.problems)]
    return meant or list(files.chosen)


def _wanted(scope: Scope, in_download: set[Master]) -> set[Master]:
    for master in filter(scope.covers, in_download):
        if len(rivals := scope.rivals(master)) > 1:
            raise PosencError(
                f"{master.name} is in {' and in '.join(rivals)}. Say which one this download is "
                "for, with --assignment."
            )
    if not scope.told:
        return in_download
    if in_download and not any(map(scope.covers, in_download)):
        found = ", ".join(sorted(master.name for master in in_download))
        raise PosencError(
            f"This download has no notebook of {' or '.join(scope.told)}, so nothing was changed. "
            f"It holds {found}."
        )
    return set(filter(scope.covers, scope.masters()))


def _left_out(scope: Scope, files: Sorted, wanted: set[Master]) -> list[str]:
    others = {m.name: c.has_answers for m, c in files.chosen.items() if m not in wanted}
    if scope.told:
        reason = f"not part of {' or '.join(scope.told)}"
        others = {name: True for name, is_worked in others.items() if is_worked}
    else:
        reason = "blank"
    return [f"{reason}, and so left out: {', '.join(sorted(others))}."] if others else []


def _sender(uploads: list[Upload], files: Sorted) -> Sender:
    graded = [chosen.upload for chosen in files.chosen.values()]
    latest = max(graded or uploads, key=lambda upload: upload.attempt)
    assert latest.sender
    return latest.sender


def _note_sender(book: Book, assignment: str, student: str, sender: Sender, stated: bool) -> None:
    course = book.course
    senders = course.homework(assignment).senders
    before = senders.get(student)
    is_older = before and stated and before.lms == sender.lms and sender.attempt < before.attempt
    if sender.lms and not is_older:
        senders[student] = sender
    # A homework was handed in when the last of its notebooks was.
    places = [Place(course, student, assignment, path.stem) for path in course.sources(assignment)]
    if time := max(place.receipt().submitted_at for place in places):
        _put(places[0], places[0].file("submitted").with_name("timestamp.txt"), time.encode())


def _note_problem(place: Place, problem: str, attempt: list[int]) -> None:
    """The same upload again is no news, if the instructor has put a good copy in its place."""
    before = place.receipt()
    if (problem, attempt) != (before.problem, before.problem_attempt):
        beside = file_digest(place.file("submitted"))
        place.save(replace(before, problem=problem, problem_attempt=attempt, problem_beside=beside))


def _file(place: Place, master: Master, files: Sorted, layout: str, stated: bool) -> None:
    chosen = files.chosen[master]
    upload, before, target = chosen.upload, place.receipt(), place.file("submitted")
    assert upload.path
    receipt = Receipt(file_digest(upload.path), list(upload.attempt), layout, chosen.notes)
    is_older = stated and layout == before.layout and receipt.attempt < before.attempt
    if target.exists() and is_older and (_has_answers(target, master) or not chosen.has_answers):
        return  # an older download, after a newer one
    if not chosen.has_answers and _has_answers(target, master):
        note = unused("a copy with no answers, in a later download.")
        place.save(replace(before, notes=list(dict.fromkeys([*before.notes, note]))))
        return
    # The same upload again leaves the file alone, since the instructor may have repaired it.
    if not (target.exists() and receipt.digest == before.digest):
        _put(place, target, upload.path.read_bytes())
    latest = {module_name(h): h for h in sorted(files.helpers, key=lambda h: h.attempt)}
    for name, helper in latest.items():
        assert helper.path
        _put(place, target.with_name(name), helper.path.read_bytes())
    place.save(replace(receipt, submitted_at=str(upload.submitted_at or "")))


def _has_answers(path: Path, master: Master) -> bool:
    try:
        return has_answers(read_cells(path), master)
    except Unreadable:
        return False


def _put(place: Place, target: Path, content: bytes) -> None:
    if target.exists() and (earlier := target.read_bytes()) != content:
        write_whole(unused_path(place.kept("replaced").with_name(target.name)), earlier)
    write_whole(target, content)

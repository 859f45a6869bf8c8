"""Files a download from an LMS under submitted/, where `nbgrader collect` would have put it."""

import shutil
from collections import Counter, defaultdict
from dataclasses import dataclass, field, replace
from pathlib import Path

from autograder.classroom.folder import Course
from autograder.classroom.gradebook.book import Book
from autograder.classroom.gradebook.records import Place
from autograder.classroom.homework.facts import Sender
from autograder.classroom.people.identifying import identify
from autograder.classroom.people.roster import label
from autograder.notebook.master import Master

from .choosing import Sorted, sort_uploads
from .intake import Intake, Upload, read_submissions
from .scope import Scope
from .storing import Filing, put

OLDER = "a later attempt was graded before, and stays. To go back to this one, add --replace."


@dataclass
class Filed:
    layout: str = ""
    students: Counter[str] = field(default_factory=Counter)  # how many, in each assignment
    refused: int = 0  # students who could not be identified
    warnings: list[str] = field(default_factory=list)


def file_submissions(book: Book, scope: Scope, source: Path, lms: str, go_back: bool) -> Filed:
    """With `go_back`, this download counts even where a later attempt was filed before."""
    scratch = book.course.state / "unpacked"
    shutil.rmtree(scratch, ignore_errors=True)  # a killed run leaves it behind
    scratch.mkdir(parents=True)
    try:
        intake = read_submissions(source, scratch, assignments={*scope.owners.values()}, lms=lms)
        return _file_all(book, scope, intake, go_back)
    finally:
        shutil.rmtree(scratch, ignore_errors=True)


def _file_all(book: Book, scope: Scope, intake: Intake, go_back: bool) -> Filed:
    stated, masters = bool(intake.lms and intake.lms.states_attempts), scope.masters()
    by_id: dict[str, list[Upload]] = defaultdict(list)
    for upload in intake.uploads:
        by_id[upload.student].append(upload)
    work = {i: sort_uploads(own, masters, attempts_are_stated=stated) for i, own in by_id.items()}
    meant = {id_: _meant(files) for id_, files in work.items()}
    main = scope.main(meant.values())
    wanted = set(filter(scope.covers, masters)) if scope.told else set().union(*meant.values())
    senders = {id_: _sender(by_id[id_], files) for id_, files in work.items()}
    known = identify(book, intake.lms, senders, main)
    book.enrol({student: sender.name for student, sender in known.senders.items()})
    filed = Filed(intake.layout, refused=len(work) - len(known.students))
    filed.warnings = intake.unclaimed + known.warnings
    names, graded = book.names(), {name: book.with_work([name]) for name in scope.in_use}
    for id_, student in known.students.items():
        files, extras = work[id_], set()
        if any(scope.owners[master] in main for master in meant[id_]):
            extras = {name for name in graded.keys() - main if student in graded[name]}
        filing = Filing(files, by_id[id_], intake.layout, stated and not go_back)
        own = {master for master in wanted if scope.owners[master] not in extras}
        places = {m: Place(book.course, student, scope.owners[m], m.name) for m in own}
        filled = {places[m].assignment for m in own if filing.file(places[m], m)}
        for assignment in filled:
            _note_sender(book.course, assignment, student, known.senders[student], filing, go_back)
        filed.students.update(filled)
        remarks = _left_out(files, own, main) + ([OLDER] if filing.is_older else [])
        if not own or (own - files.chosen.keys() and not filing.suspects):
            remarks += files.problems.get(None, [])
        filed.warnings += [f"{label(student, names[student])}: {remark}" for remark in remarks]
    for assignment in filed.students:
        book.course.save_homework(assignment)
    return filed


def _meant(files: Sorted) -> list[Master]:
    """A zip of the whole work folder holds blank notebooks that were never assigned."""
    worked = [t for t, chosen in files.chosen.items() if chosen.has_answers]
    meant = [*worked, *filter(None, files.problems)]
    return meant or list(files.chosen)


def _left_out(files: Sorted, wanted: set[Master], main: set[str]) -> list[str]:
    others = {m.name: c.has_answers for m, c in files.chosen.items() if m not in wanted}
    worked = sorted(name for name, has_work in others.items() if has_work)
    reason = f"not part of {' or '.join(sorted(main))}" if worked else "blank"
    return [f"{reason}, and so left out: {', '.join(worked or sorted(others))}."] if others else []


def _sender(uploads: list[Upload], files: Sorted) -> Sender:
    graded = [chosen.upload for chosen in files.chosen.values()]
    latest = max(graded or uploads, key=lambda upload: upload.attempt)
    assert latest.sender
    return latest.sender


def _note_sender(
    course: Course, assignment: str, student: str, sender: Sender, filing: Filing, go_back: bool
) -> None:
    senders = course.homework(assignment).senders
    before = senders.get(student)
    if before and before.members and not go_back:  # the groups may have changed since
        sender = replace(sender, members=before.members)
    is_older = before and before.lms == sender.lms and sender.attempt < before.attempt
    if sender.lms and not (is_older and filing.later_wins):
        senders[student] = sender
    # A homework was handed in when the last of its notebooks was.
    places = [Place(course, student, assignment, path.stem) for path in course.sources(assignment)]
    if time := max(place.receipt().submitted_at for place in places):
        put(places[0], places[0].file("submitted").with_name("timestamp.txt"), time.encode())

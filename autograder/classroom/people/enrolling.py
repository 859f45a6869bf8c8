"""`posenc roster`: learns who is in the class from the LMS's own gradebook file."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

from nbgrader import api

from autograder.classroom.folder import Course
from autograder.classroom.gradebook.book import Book, open_book
from autograder.classroom.lms.interface import Lms, Student, Worksheet
from autograder.classroom.lms.worksheets import read_file, read_worksheet
from autograder.classroom.reports.publishing import publish
from autograder.classroom.reports.summary import listed
from autograder.classroom.submissions.student_ids import student_id
from autograder.errors import PosencError

from .identifying import unused_id
from .matching import LINK, Known, Matches, by_keys, match_for_roster
from .roster import Person, Roster, group_id

CANVAS_TEST_STUDENT = ("Student, Test", "Test Student")


def enrol(root: Path, file: Path, links: Mapping[str, str]) -> list[str]:
    """`links` gives, for an id in the LMS's downloads, the login or number of its owner."""
    course = Course.open(root)
    _, lms, worksheet = read_worksheet(read_file(file))
    rows = [row for row in worksheet.students if row.name not in CANVAS_TEST_STUDENT]
    with open_book(course) as book:
        lines = _learn(book, lms, replace(worksheet, students=rows), links)
        publish(book)
    return lines


def _link(
    lms: Lms, rows: list[Student], id_: str, owner: str, students: list[str], roster: Roster
) -> bool:
    if lms.ids_per_assignment:
        found = [row for row in rows if row.id == id_]
        if len(found) == len(students) == 1:
            roster.person(students[0]).seats[id_] = found[0].name
        return len(found) == len(students) == 1
    found = [row for row in rows if owner.casefold() in map(str.casefold, row.keys.values())]
    if len(found) == 1:
        found[0].keys[LINK] = id_
    return len(found) == 1


def _learn(book: Book, lms: Lms, worksheet: Worksheet, links: Mapping[str, str]) -> list[str]:
    roster, names = Roster.of(book.course), book.names()
    for id_, owner in links.items():
        if not _link(lms, worksheet.students, id_, owner, roster.find(owner, names), roster):
            raise PosencError(f"--link {id_}={owner} does not fit exactly one student of the file.")
    people = {s: roster.people.get(s, Person()) for s in names if s not in roster.groups}
    known = [Known(s, names[s], person.keys, person.seats) for s, person in people.items()]
    matches = match_for_roster(lms, worksheet, known)
    keyed = Matches()
    keyed.add(by_keys(worksheet.students, known))
    taken, refused = set(names), []
    groups: dict[str, list[str]] = {}
    for row in worksheet.students:
        student = matches.owners.get(row.row.line)
        if row.row.line in matches.doubtful or not (row.name or row.keys):
            refused.append(f"{row}, on line {row.row.line}")
            continue
        same = keyed.owners.get(row.row.line)
        if student and same and same != student and not people[student].keys:
            _join(book, roster, student, same, row)
            student = same
        if student is None:
            own = row.id if not lms.ids_per_assignment else next(iter(row.keys.values()), row.id)
            taken.add(student := unused_id(student_id(own), taken))
        person = roster.person(student)
        person.keys |= row.keys or {"name": row.name}
        if lms.ids_per_assignment:
            for other in roster.people.values():
                if other.seats.get(row.id) == row.name:
                    del other.seats[row.id]
            person.seats[row.id] = row.name
        if row.group:
            groups.setdefault(group_id(row.group), []).append(student)
        _name(book, student, row)
    roster.groups |= groups
    book.db.commit()
    roster.save(book.course)

    absent = people.keys() - {*matches.owners.values(), *keyed.owners.values()}
    remedy = "--link ID=LOGIN, with the number that begins their folder's name in the zip"
    if lms.ids_per_assignment:
        remedy = "the worksheet of a homework that they handed in, or --link PARTICIPANT=STUDENT"
    return [
        f"Read {len(worksheet.students)} students from {lms.name}: {len(matches.owners)} known "
        f"already, and {len(taken) - len(names)} new.",
        *listed(f"Left out, as they cannot be told apart. Give `posenc roster` {remedy}", refused),
        *listed(
            "In the course, but not in this file", [f"{names[s]} ({s})" for s in sorted(absent)]
        ),
    ]


def _join(book: Book, roster: Roster, second: str, student: str, row: Student) -> None:
    """A download had them under another name. That work stays where it is, and counts as theirs."""
    roster.groups[second] = [student]
    roster.people.pop(second, None)
    _name(book, second, row)
    for name in book.course.assignments():
        senders = book.course.homework(name).senders
        if second in senders:
            senders[second] = replace(senders[second], members=[student])
            book.course.save_homework(name)


def _name(book: Book, student: str, row: Student) -> None:
    entry = book.db.merge(api.Student(id=student))
    if row.name:
        first, last = row.parts or ("", row.name)
        entry.first_name, entry.last_name = first[:128] or None, last[:128]
    entry.email = next((key[:128] for key in row.keys.values() if "@" in key), entry.email)

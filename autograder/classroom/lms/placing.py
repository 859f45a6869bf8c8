"""Which homeworks a gradebook file is for, and whose its rows are. Where in doubt, it refuses."""

from collections.abc import Collection, Sequence

from autograder.classroom.gradebook.book import Book
from autograder.classroom.gradebook.marks import Mark
from autograder.classroom.gradebook.totals import totals
from autograder.classroom.people.matching import Known, Matches, by_keys, match_for_export
from autograder.classroom.people.roster import Roster
from autograder.errors import PosencError

from .interface import plain
from .template import Template


def assumed_homeworks(book: Book, file: Template, marks: Sequence[Mark]) -> set[str]:
    names = {mark.assignment for mark in marks}
    if titled := [name for name in names if plain(name) == plain(file.target.title)]:
        return {min(titled)}
    if not file.lms.ids_per_assignment:
        return names
    # A Moodle worksheet is for one homework. What only a few attached to it is not part of that.
    matched = {n: _match(book, file, [m for m in marks if m.assignment == n]).owners for n in names}
    most = max(map(len, matched.values()))
    return {name for name in names if len(matched[name]) > most / 2} or names


def check_column(book: Book, file: Template, name: str) -> None:
    """Last week's file has only last week's column, which would be taken without a word."""
    course, target = book.course, file.target
    if file.lms.ids_per_assignment or course.is_preset(name) or plain(name) == plain(target.title):
        return
    for other in (other for other in course.assignments() if other != name):
        is_named = plain(other) == plain(target.title) and not course.is_preset(other)
        if is_named or course.homework(other).column == target.key:
            raise PosencError(
                f'The column "{target.header}" is that of {other}. Download a file that has a '
                f"column for {name}. Or, to put {name} there, name the column with --column."
            )


def owners_of_rows(book: Book, file: Template, marks: Sequence[Mark]) -> Matches:
    names, matches = sorted({mark.assignment for mark in marks}), _match(book, file, marks)
    senders = [pair for name in names for pair in book.course.homework(name).senders.items()]
    members = {student: set(sender.members) for student, sender in senders if sender.members}
    people = [person for s in totals(marks) for person in members.get(s, [s])]
    if len(names) > 1 and (matches.groups or len(people) > len(set(people))):
        raise PosencError(
            f"{' and '.join(names)} cannot be summed, since a student's work in one may be under "
            "a group's name or another id. Export one at a time, with --assignment."
        )
    for group in matches.groups.intersection(members):
        if _members_now(book, file, matches, group) - members[group]:
            raise PosencError(
                f"In this worksheet, {book.names()[group]} has members whom it did not have when "
                f"{names[0]} was graded. If they did not do that work, put the old groups back in "
                "the column Group. If they did, run `posenc roster` on this worksheet, and grade "
                "the zip again with --replace."
            )
    return matches


def _members_now(book: Book, file: Template, matches: Matches, group: str) -> set[str]:
    rows = [row for row in file.worksheet.students if matches.owners.get(row.row.line) == group]
    people = [Known(s, keys=person.keys) for s, person in Roster.of(book.course).people.items()]
    return {student for _, student in by_keys(rows, people)}


def _match(book: Book, file: Template, marks: Sequence[Mark]) -> Matches:
    roster = Roster.of(book.course)
    seats: dict[str, dict[str, str]] = {student: {} for student in totals(marks)}
    for name in set() if file.lms.has_lasting_ids else {mark.assignment for mark in marks}:
        for student, sender in book.course.homework(name).senders.items():
            if student in seats and sender.lms == file.lms.name:
                seats[student][sender.id] = sender.name
    names = book.names()
    known = [Known(s, names[s], roster.person(s).keys, seats[s]) for s in seats]
    return match_for_export(file.lms, file.worksheet, known)


def note_lateness(book: Book, file: Template, names: Collection[str], matches: Matches) -> None:
    """Moodle's zip does not say who was late. Its worksheet does."""
    rows = {s: r for r in file.worksheet.students if (s := matches.owners.get(r.row.line))}
    for name in names if file.lms.ids_per_assignment else []:
        homework = book.course.homework(name)
        for student, row in rows.items():
            sender = homework.senders.get(student)
            if row.late_by is not None and (len(names) == 1 or (sender and sender.id == row.id)):
                homework.late_by[student] = row.late_by
        book.course.save_homework(name)

"""Works out which of the course's students sent each part of a download."""

from collections import Counter
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field, replace
from itertools import count

from nbgrader import api

from autograder.classroom.gradebook.book import Book
from autograder.classroom.homework.facts import Sender
from autograder.classroom.lms.interface import Lms

from .matching import LINK, is_called
from .roster import Roster, group_id, same_name


@dataclass
class Identified:
    students: dict[str, str] = field(default_factory=dict)  # by the id in the download
    senders: dict[str, Sender] = field(default_factory=dict)  # by student
    warnings: list[str] = field(default_factory=list)


def unused_id(wanted: str, taken: Collection[str]) -> str:
    folded = {id_.casefold() for id_ in taken}
    candidates = (wanted if number == 1 else f"{wanted}-{number}" for number in count(1))
    return next(id_ for id_ in candidates if id_.casefold() not in folded)


def identify(
    book: Book, lms: Lms | None, senders: Mapping[str, Sender], assignments: Collection[str]
) -> Identified:
    roster, names, result = Roster.of(book.course), book.names(), Identified()
    if lms is None or lms.has_lasting_ids:
        options = {
            id_: [id_] if id_ in names else roster.with_key(sender.id, "id" if lms else "")
            for id_, sender in senders.items()
        }
    else:
        options = _by_seat_or_name(book, lms, senders, assignments)
    claims = Counter(student for found in options.values() for student in found)
    for id_, sender in senders.items():
        found, who = options[id_], f"{sender.name} ({sender.id})".strip()
        if len(found) == 1 and claims[found[0]] == 1:
            student = found[0]
        elif any(roster.people[s].keys for s in found if s in roster.people):
            result.warnings.append(f"{who} was not graded: {_remedy(lms, sender)}")
            continue
        else:
            student = unused_id(id_, {*names, *result.senders, *(senders.keys() - {id_})})
            if found:
                result.warnings.append(f"{who} has a namesake, and is counted as a new student.")
            elif roster.was_given:
                result.warnings.append(f"{who} is not on the roster. Run `posenc roster` again.")
        result.students[id_] = student
        result.senders[student] = replace(sender, members=roster.groups.get(student, []))
        if lms and not lms.has_lasting_ids and student not in roster.groups:
            roster.person(student).seats[sender.id] = sender.name
    if roster.people:
        roster.save(book.course)
    return result


def _by_seat_or_name(
    book: Book, lms: Lms, senders: Mapping[str, Sender], assignments: Collection[str]
) -> dict[str, list[str]]:
    roster, names = Roster.of(book.course), book.names()
    earlier = [book.course.homework(name).senders for name in assignments]
    seated = {sender.id: student for senders in earlier for student, sender in senders.items()}
    options = {}
    for id_, sender in senders.items():
        holders = [
            student
            for student, person in roster.people.items()
            if person.keys.get(LINK) == sender.id
            or sender.id in person.seats
            and (not lms.ids_per_assignment or same_name(person.seats[sender.id], sender.name))
        ]
        if sender.id in seated:
            holders = [seated[sender.id]]
        elif not holders and group_id(sender.name) in roster.groups:
            holders = [group_id(sender.name)]
        options[id_] = holders
    # Whoever has one id here has no other, so a namesake of theirs is someone else.
    placed = {student for found in options.values() for student in found} | {*seated.values()}
    free = {
        student: ([name, " ".join(reversed(name.split(" ", 1)))], roster.person(student))
        for student, name in names.items()
        if student not in placed and student not in roster.groups
    }
    for id_, sender in senders.items():
        options[id_] = options[id_] or [
            student
            for student, (spellings, person) in free.items()
            if (lms.ids_per_assignment or not person.seats)
            and is_called(
                sender.name, spellings[: 1 if lms.ids_per_assignment else 2], person.keys.values()
            )
        ]
    return options


def _remedy(lms: Lms | None, sender: Sender) -> str:
    if lms and lms.ids_per_assignment:
        return "they have a namesake. Run `posenc roster` on this homework's worksheet first."
    if lms and not lms.ids_in_worksheet:
        return f"they have a namesake. Run `posenc roster` with --link {sender.id}=LOGIN first."
    return "that is the login or number of two students, or their work is in two folders."


def adopt_folders(book: Book, folders: Collection[str]) -> None:
    """`nbgrader collect` names a folder after a login, which then has to be the student's id."""
    roster, names, with_work = Roster.of(book.course), book.names(), book.with_work()
    for folder in (folder for folder in folders if folder not in names):
        found = roster.with_key(folder)
        if len(found) == 1 and found[0] not in with_work and found[0] not in folders:
            book.db.query(api.Student).filter_by(id=found[0]).update({"id": folder})
            book.db.commit()
            roster.people[folder] = roster.people.pop(found[0])
            roster.save(book.course)

"""Matches the rows of an LMS's file with the course's students. A doubtful match is not made."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field

from autograder.classroom.lms.interface import Lms, Student, Worksheet
from autograder.classroom.lms.numerals import whole
from autograder.classroom.submissions.student_ids import student_id

from .roster import spelling, spelling_in_order

LINK = "id in downloads"  # the key that `posenc roster --link` gives


@dataclass(frozen=True)
class Known:
    student: str
    name: str = ""
    keys: Mapping[str, str] = field(default_factory=dict)
    # Their name by id, in downloads from an LMS whose ids are not the student's own.
    seats: Mapping[str, str] = field(default_factory=dict)


@dataclass
class Matches:
    owners: dict[int, str] = field(default_factory=dict)  # the student of the row on each line
    column: str = ""  # if they were matched by another than the ids
    doubtful: set[int] = field(default_factory=set)  # lines
    groups: set[str] = field(default_factory=set)  # the owners that are groups

    def add(self, pairs: Iterable[tuple[Student, str]]) -> None:
        """Of the rows and students still free, those that fit each other and nothing else."""
        taken = set(self.owners.values())
        free = {
            (r.row.line, s) for r, s in pairs if r.row.line not in self.owners and s not in taken
        }
        lines, students = Counter(line for line, _ in free), Counter(s for _, s in free)
        sure = {line: student for line, student in free if lines[line] == students[student] == 1}
        self.owners |= sure
        self.doubtful = (self.doubtful | lines.keys()) - self.owners.keys()


def match_for_roster(lms: Lms, worksheet: Worksheet, known: Sequence[Known]) -> Matches:
    """Any worksheet will do, so a Moodle student is also known from their other homeworks."""
    rows, matches = worksheet.students, Matches()
    matches.add(_by_seat(lms, rows, known))
    matches.add(by_keys(rows, known))
    _add_by_id(matches, lms, worksheet, [k for k in known if not k.seats])
    if not lms.has_lasting_ids:
        matches.add(_by_name(rows, [k for k in known if not k.keys or not rows[0].keys]))
    return matches


def match_for_export(lms: Lms, worksheet: Worksheet, known: Sequence[Known]) -> Matches:
    """A Moodle worksheet with other ids than the download is another homework's."""
    rows, matches = worksheet.students, Matches()
    matches.add(_by_seat(lms, rows, known))
    if lms.ids_per_assignment:
        matches.add(by_keys(rows, [k for k in known if not k.seats]))
    else:  # Whoever was known by their name alone may have gained a namesake since.
        fits = Counter(s for _, s in _by_name(rows, [k for k in known if k.seats]))
        sure = [k for k in known if LINK in k.keys or fits[k.student] < 2]
        matches.add(by_keys(rows, sure))
        matches.add(_by_name(rows, [k for k in known if k not in sure]))
    _add_by_id(matches, lms, worksheet, [k for k in known if not k.seats])
    if not lms.ids_in_worksheet:
        matches.add(_by_name(rows, [k for k in known if not k.keys]))
    _add_groups(matches, rows, known)
    return matches


def _add_groups(matches: Matches, rows: Sequence[Student], known: Sequence[Known]) -> None:
    called: dict[str, set[str]] = defaultdict(set)
    for k in known:
        for name in filter(None, _names(k)):
            called[spelling_in_order(name)].add(k.student)
    spellings = Counter(map(spelling_in_order, {row.group for row in rows}))
    for row in (row for row in rows if row.group and row.row.line not in matches.owners):
        groups = called[spelling_in_order(row.group)]
        if len(groups) == spellings[spelling_in_order(row.group)] == 1:
            matches.owners[row.row.line] = min(groups)
            matches.groups |= groups
        elif groups:
            matches.doubtful.add(row.row.line)


def is_called(name: str, names: Iterable[str], keys: Iterable[str]) -> bool:
    """A download may put a login or a student number before the name, or after it."""
    own = {spelling(text) for text in names if text}
    given, words = spelling(name), name.split()
    for key in keys:
        if any(given in (spelling(key) + text, text + spelling(key)) for text in own):
            return True
        if not own and len(words) > 2 and key in (words[0], words[-1]):
            return True
    return given in own


def _names(known: Known) -> list[str]:
    return list(known.seats.values()) or [known.name]


def _by_seat(
    lms: Lms, rows: Sequence[Student], known: Sequence[Known]
) -> list[tuple[Student, str]]:
    seated = [(seat, name, k.student) for k in known for seat, name in k.seats.items()]
    if not lms.ids_in_worksheet:
        return [(r, s) for r in rows for seat, _, s in seated if r.keys.get(LINK) == seat]
    by_id = {row.id: row for row in rows}
    return [(by_id[i], s) for i, name, s in seated if i in by_id and _fits(name, by_id[i], rows)]


def _fits(name: str, row: Student, rows: Sequence[Student]) -> bool:
    """A Moodle group has a number too, which can equal that of any participant."""
    if any(
        other.group and spelling_in_order(other.group) == spelling_in_order(name) for other in rows
    ):
        return False
    is_hidden = any(spelling(cell) == spelling(name + row.id) for cell in row.row.cells)
    return (
        is_hidden
        or not name
        or spelling_in_order(row.name) in spelling_in_order(name)
        or spelling(row.name) == spelling(name)
    )


def by_keys(rows: Sequence[Student], known: Sequence[Known]) -> list[tuple[Student, str]]:
    holders: dict[tuple[str, str], list[str]] = {}
    for k in known:
        for kind, key in k.keys.items():
            holders.setdefault((kind, key.casefold()), []).append(k.student)
    shared = Counter((kind, key.casefold()) for row in rows for kind, key in row.keys.items())
    return [
        (row, student)
        for row in rows
        for kind, key in row.keys.items()
        if shared[kind, key.casefold()] == 1
        for student in holders.get((kind, key.casefold()), [])
    ]


def _by_name(rows: Sequence[Student], known: Sequence[Known]) -> list[tuple[Student, str]]:
    def orders(row: Student) -> list[str]:
        return [row.name, " ".join(reversed(row.parts or ()))]

    return [
        (row, k.student)
        for row in rows
        for k in known
        if any(name and is_called(name, orders(row), row.keys.values()) for name in _names(k))
    ]


def _add_by_id(matches: Matches, lms: Lms, worksheet: Worksheet, known: Sequence[Known]) -> None:
    """One column serves for the whole class: mixing them could take one student's number for the
    LMS id of another."""
    rows, names = worksheet.students, {k.student: k.name for k in known}
    cases = Counter(id_.casefold() for id_ in names)
    ids = {id_.casefold(): id_ for id_ in names if cases[id_.casefold()] == 1}

    def pairs(keys: Iterable[str]) -> list[tuple[Student, str]]:
        safe = (student_id(whole(key.removeprefix("#"))) if key else "" for key in keys)
        found = (key if key in names else ids.get(key.casefold()) for key in safe)
        return [(row, id_) for row, id_ in zip(rows, found, strict=True) if id_]

    own = pairs(row.id for row in rows)
    if lms.ids_per_assignment:
        own = [(row, id_) for row, id_ in own if _fits(names[id_], row, rows)]
    choices = {"": own}
    for index in worksheet.other_ids:
        choices[worksheet.header[index]] = pairs(row.row[index] for row in rows)
    column = max(choices, key=lambda column: len({id_ for _, id_ in choices[column]}))
    before = len(matches.owners)
    matches.add(choices[column])
    matches.column = column if len(matches.owners) > before else ""

"""The people of a course, and the names and numbers that each is known by."""

import re
import unicodedata
from collections.abc import Mapping
from dataclasses import dataclass, field

from autograder.classroom.folder import Course
from autograder.classroom.homework.facts import Homework
from autograder.classroom.stored import load, store
from autograder.classroom.submissions.student_ids import student_id


@dataclass
class Person:
    keys: dict[str, str] = field(default_factory=dict)  # by column: a login, an address, a number
    seats: dict[str, str] = field(default_factory=dict)  # their name, by each id in downloads


@dataclass
class Roster:
    """By nbgrader's student id. Names themselves are in the gradebook."""

    people: dict[str, Person] = field(default_factory=dict)
    # The members, by `group_id`. A second id that a student came to have is a group of one.
    groups: dict[str, list[str]] = field(default_factory=dict)

    @classmethod
    def of(cls, course: Course) -> "Roster":
        remedy = "Put a backup in its place. Or delete it, and run `posenc roster` again."
        return load(course.state / "roster.json", cls, remedy) or cls()

    def save(self, course: Course) -> None:
        store(course.state / "roster.json", self)

    @property
    def was_given(self) -> bool:
        return any(person.keys for person in self.people.values())

    def person(self, student: str) -> Person:
        return self.people.setdefault(student, Person())

    def with_key(self, text: str, kind: str = "") -> list[str]:
        return [
            student
            for student, person in self.people.items()
            if any(
                key.casefold() == text.casefold() and kind in ("", column)
                for column, key in person.keys.items()
            )
        ]

    def find(self, text: str, names: Mapping[str, str]) -> list[str]:
        """Everyone whom an instructor could mean: by id, login, address, number or name."""
        if text in names:
            return [text]
        named = [student for student, name in names.items() if name and same_name(name, text)]
        named = [student for student in named if student not in self.groups] or named
        seated = [student for student, person in self.people.items() if text in person.seats]
        return self.with_key(text) or named or seated

    def extensions(self, homework: Homework, names: Mapping[str, str]) -> dict[str, str]:
        """By student. One may have been given under any name, before the student was known."""
        found = ((self.find(text, names), until) for text, until in homework.extensions.items())
        given = {students[0]: until for students, until in found if len(students) == 1}
        for group, sender in homework.senders.items():
            if ends := [given[s] for s in [group, *sender.members] if s in given]:
                given[group] = max(ends) if all(ends) else ""
        return given


def label(student: str, name: str) -> str:
    return f"{name} ({student})" if name else student


def spelling(name: str) -> str:
    """An LMS drops punctuation from the names of files, and may write "Last, First"."""
    last, _, first = unicodedata.normalize("NFC", name).casefold().partition(",")
    parts = re.split(r"(?<=\d)[-_. ]+(?=\d)", first + last)  # Team 1-12 is not Team 11-2
    # In many scripts a vowel is a mark, and not a letter.
    return "-".join("".join(c for c in p if unicodedata.category(c)[0] in "LMN") for p in parts)


def spelling_in_order(name: str) -> str:
    """For where a comma does not mean "Last, First", as in the name of a group."""
    return spelling(name.replace(",", ""))


def same_name(one: str, other: str) -> bool:
    return spelling(one) == spelling(other) or spelling_in_order(one) == spelling_in_order(other)


def group_id(name: str) -> str:
    return student_id(f"group-{spelling_in_order(name)}")

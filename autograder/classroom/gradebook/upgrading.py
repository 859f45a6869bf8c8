"""Works out what a course from the first release did not store, when it is first opened."""

from collections.abc import Mapping
from contextlib import suppress

from autograder.classroom.folder import Course
from autograder.classroom.homework.facts import Sender
from autograder.classroom.people.roster import Roster
from autograder.classroom.stored import Damaged

from .records import Place


def recall_moodle_seats(course: Course, names: Mapping[str, str]) -> None:
    """There each Moodle participant was a student, whose id was the participant's number."""
    roster, homeworks = Roster.of(course), set()
    for path in (course.state / "receipts").glob("*/*/*.json"):
        student, homework = path.parts[-3:-1]
        with suppress(Damaged):
            layout = Place(course, student, homework, path.stem).receipt().layout
            if layout == "Moodle" and student in names:
                course.homework(homework).senders[student] = Sender(layout, student, names[student])
                roster.person(student).seats[student] = names[student]
                homeworks.add(homework)
    if homeworks:
        roster.save(course)
    for homework in homeworks:
        course.save_homework(homework)

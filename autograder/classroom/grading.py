"""`posenc grade`: takes a class from its submissions to marks, feedback and a report."""

import os
from collections import deque
from collections.abc import Generator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from tqdm import tqdm

from autograder.classroom.gradebook.book import Book
from autograder.classroom.gradebook.marks import Mark, grades_csv, marks_in
from autograder.classroom.reports.class_report import class_report
from autograder.classroom.reports.feedback import write_feedback
from autograder.classroom.submissions.entries import NBGRADER_FILES
from autograder.classroom.submissions.filing import Filed, file_submissions
from autograder.classroom.submissions.submitted import students, submissions_of
from autograder.errors import PosencError
from autograder.files import write_whole
from autograder.sandbox.confinement import Sandbox
from autograder.sandbox.limits import Limits
from autograder.sandbox.process import Setting
from autograder.sandbox.wire import valid_text

from .folder import Course
from .grader import Graded, Grader


@dataclass(frozen=True)
class Summary:
    layout: str
    marks: list[Mark]
    run: int  # notebooks graded this time
    unchanged: int
    warnings: list[str]
    faults: list[str]


def grade_course(
    root: Path,
    submissions: Path | None = None,
    *,
    limits: Limits | None = None,
    confined: bool = True,
    jobs: int | None = None,
    force: bool = False,
) -> Summary:
    course = Course.open(root)
    if submissions and submissions.resolve() == course.root / course.layout.submitted_directory:
        submissions = None  # already in place
    with course.locked(), course.gradebook() as gradebook:
        private = [course.root, submissions] if submissions else [course.root]
        setting = Setting(limits or Limits(), Sandbox.find(private) if confined else None)
        grader, book = Grader(course, setting, force), Book(course, gradebook)
        book.follow_source()
        filed = file_submissions(course, submissions) if submissions else Filed()
        folders = {name: valid_text(name) for name in students(course)}
        book.enrol({name: "" for name, valid in folders.items() if name == valid} | filed.names)
        filed.warnings += [
            f"submitted/{valid} was not graded: its name is not valid UTF-8. Rename it."
            for name, valid in folders.items()
            if name != valid
        ]
        everyone = sorted(book.names)
        if not everyone:
            raise PosencError(
                f"There is nothing to grade in {course.root / 'submitted'}. Name the LMS's zip "
                "after the course, or run `nbgrader collect` first."
            )
        run = unchanged = 0
        with closing(_grade_all(grader, everyone, jobs or _cores())) as results:
            for graded in results:
                _store(graded, book)
                run += graded.notebook is not None
                unchanged += graded.notebook is None and graded.record.status == "graded"
        marks, warnings = marks_in(course, gradebook), filed.warnings + grader.warnings
        write_whole(course.root / "grades.csv", grades_csv(marks))
        write_whole(course.root / "report.html", class_report(course, marks, warnings, confined))
    return Summary(filed.layout, marks, run, unchanged, warnings, grader.faults)


def _cores() -> int:
    usable = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return min(usable or 1, 8)


def _grade_all(grader: Grader, everyone: Sequence[str], jobs: int) -> Generator[Graded, None, None]:
    """Results in order, with only a few students in hand at a time so that memory stays flat."""
    pool = ThreadPoolExecutor(jobs)
    queued = (
        [pool.submit(grader.grade, work) for work in submissions_of(grader.course, student)]
        for student in everyone
    )
    try:
        in_hand = deque(islice(queued, 2 * jobs))
        for _ in tqdm(everyone, "Grading", unit=" students"):
            in_hand.extend(islice(queued, 1))
            yield from (future.result() for future in in_hand.popleft())
    finally:
        grader.setting.cancelled.set()
        pool.shutdown(cancel_futures=True)


def _store(graded: Graded, book: Book) -> None:
    """The record comes last: until it is saved, the next run does all of this again."""
    place, entry = graded.submission.place, None
    earlier = place.record()
    if graded.notebook and earlier and graded.record.points < earlier.points:
        fall = f"The automatic score fell from {earlier.points:g} to {graded.record.points:g}."
        graded.record.alerts.append(fall)
    if graded.record.status == "graded":
        if graded.notebook:
            write_whole(place.file("autograded"), graded.notebook)
        entry = book.enter(graded, earlier)
        book.db.commit()
    write_feedback(graded, entry, book.names[place.student])
    for name in NBGRADER_FILES:  # Formgrader and release_feedback look for these
        if (
            original := place.file("submitted").with_name(name)
        ).is_file() and not original.is_symlink():
            for step in ("autograded", "feedback") if entry else ("feedback",):
                write_whole(place.file(step).with_name(name), original.read_bytes())
    place.save(graded.record)

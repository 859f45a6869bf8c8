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

from autograder.checks.judge import PUBLIC_SEED
from autograder.errors import PosencError
from autograder.files import write_whole
from autograder.notebook.notes import Note
from autograder.sandbox.confinement import Sandbox
from autograder.sandbox.limits import Limits
from autograder.sandbox.process import Setting
from autograder.text import valid_text

from .folder import CONFIG, Course
from .gradebook.book import Book, Entered
from .gradebook.database import gradebook_warnings, open_gradebook
from .gradebook.marks import Mark, grades_csv, marks_in
from .gradebook.records import Record, set_damaged_aside
from .grader import Grader
from .reports.class_report import class_report
from .reports.feedback import write_feedback
from .submissions.entries import NBGRADER_FILES
from .submissions.filing import Filed, file_submissions
from .submissions.submitted import Submission, students, submissions_of


@dataclass(frozen=True)
class Summary:
    layout: str
    marks: list[Mark]
    run: int  # notebooks graded this time
    unchanged: int
    warnings: list[str]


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
    warnings = list(gradebook_warnings(course))
    if course.seed == PUBLIC_SEED:
        warnings.append(
            f"{CONFIG} sets no secret seed, so anyone can work out the hidden tests. Add the line "
            'os.environ["POSENC_SEED"] = "…", with a long random number between the quotes.'
        )
    with course.locked(), open_gradebook(course) as gradebook:
        warnings += set_damaged_aside(course)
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
            for submission, record, notebook in results:
                _store(submission, record, notebook, book)
                run += notebook is not None
                unchanged += notebook is None and record.status == "graded"
        marks = marks_in(course, gradebook)
        warnings += filed.warnings + grader.warnings
        write_whole(course.root / "grades.csv", grades_csv(marks))
        write_whole(course.root / "report.html", class_report(course, marks, warnings, confined))
    return Summary(filed.layout, marks, run, unchanged, warnings)


def _cores() -> int:
    usable = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return min(usable or 1, 8)


def _grade_all(
    grader: Grader, everyone: Sequence[str], jobs: int
) -> Generator[tuple[Submission, Record, str | None], None, None]:
    """Results in order, with only a few students in hand at a time so that memory stays flat."""
    pool = ThreadPoolExecutor(jobs)
    queued = (
        [(work, pool.submit(grader.grade, work)) for work in submissions_of(grader.course, student)]
        for student in everyone
    )
    try:
        in_hand = deque(islice(queued, 2 * jobs))
        for _ in tqdm(everyone, "Grading", unit=" students"):
            in_hand.extend(islice(queued, 1))
            yield from ((work, *future.result()) for work, future in in_hand.popleft())
    finally:
        grader.setting.cancelled.set()
        pool.shutdown(cancel_futures=True)


def _store(submission: Submission, record: Record, notebook: str | None, book: Book) -> None:
    """The record comes last: until it is saved, the next run does all of this again."""
    place, entered = submission.place, Entered()
    earlier = place.record()
    if notebook:
        write_whole(place.file("autograded"), notebook)
        if earlier and record.points < earlier.points:
            fall = f"The automatic score fell from {earlier.points:g} to {record.points:g}."
            record.notes.append(Note("fell", fall))
    if record.status == "graded":
        entered = book.enter(submission, record, earlier)
        book.db.commit()
    write_feedback(submission, record, entered, book.names[place.student])
    for name in NBGRADER_FILES:  # Formgrader and release_feedback look for these
        original = place.file("submitted").with_name(name)
        if original.is_file() and not original.is_symlink():
            for step in ("autograded", "feedback") if record.status == "graded" else ("feedback",):
                write_whole(place.file(step).with_name(name), original.read_bytes())
    place.save(record)

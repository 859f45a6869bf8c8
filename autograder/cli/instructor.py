"""`posenc init`, `grade` and `export`."""

import shlex
from argparse import Namespace
from dataclasses import fields
from pathlib import Path

from autograder.sandbox.limits import Limits

from .common import AddCommand, add_limit, positive, printable, quick_imports


def declare(command: AddCommand) -> None:
    add = command(init, "make an nbgrader course")
    add("course", metavar="COURSE", type=Path, help="a new or empty folder")

    add = command(grade, "grade a class: marks, feedback and a report")
    add("course", metavar="COURSE", type=Path, help="the folder made by `posenc init`")
    add(
        "submissions",
        metavar="SUBMISSIONS",
        nargs="?",
        type=Path,
        help="a Canvas, Moodle or Blackboard zip, a folder of the same files, or a folder with a "
        "subfolder per student (default: COURSE/submitted)",
    )
    add("--force", action="store_true", help="grade unchanged notebooks again; manual marks stay")
    add("--jobs", type=positive(int), metavar="N", help="notebooks at once (default: cores, to 8)")
    add("--no-sandbox", action="store_true", help="run students' code with your own rights")
    add_limit(add, "--timeout", "seconds", "SECONDS", "time for each cell and each check")
    add_limit(add, "--memory", "memory_mb", "MB", "memory for each notebook")
    add_limit(add, "--processes", "processes", "N", "processes for each notebook")
    add_limit(add, "--file-size", "file_mb", "MB", "size of a file that a notebook writes")
    add_limit(add, "--output-size", "output_kb", "KB", "printed output kept of each notebook")

    add = command(export, "fill in the gradebook file of Canvas, Moodle or Blackboard")
    add("course", metavar="COURSE", type=Path, help="a course that has been graded")
    add("--template", metavar="LMS.csv", type=Path, required=True, help="the file from your LMS")
    add("--output", metavar="OUT.csv", type=Path, required=True, help="the file to upload")
    add("--assignment", metavar="NAME", help="one assignment (default: the total of those graded)")
    add("--column", metavar="HEADING", help="the column to fill, where there are several")
    add("--overwrite", action="store_true", help="replace OUT.csv if it exists")


def init(options: Namespace) -> int:
    """Make an ordinary nbgrader course, with one assignment per notebook and a secret seed for
    the hidden tests. An existing course is never overwritten."""
    with quick_imports():
        from autograder.classroom.creating import create_course

    create_course(options.course)
    print("Made the course. When students have handed in a notebook, run:")
    print(f"  posenc grade {shlex.quote(str(options.course))} SUBMISSIONS.zip")
    return 0


def grade(options: Namespace) -> int:
    """Grade submissions into nbgrader's gradebook, and write feedback/, grades.csv and
    report.html. Running it again grades only what changed, and keeps manual marks."""
    with quick_imports():
        from autograder.classroom.grading import grade_course
        from autograder.classroom.reports.summary import summary_lines

    summary = grade_course(
        options.course,
        options.submissions,
        limits=Limits(**{field.name: getattr(options, field.name) for field in fields(Limits)}),
        confined=not options.no_sandbox,
        jobs=options.jobs,
        force=options.force,
    )
    print(printable("\n".join(summary_lines(summary, options.course))))
    return 2 if any(mark.status == "ungraded" for mark in summary.marks) else 0


def export(options: Namespace) -> int:
    """Write the course's marks into a copy of the gradebook file that you downloaded from your
    LMS, ready to upload. Students without a mark are left as they are, and listed."""
    with quick_imports():
        from autograder.classroom.lms.export import export_marks

    choices = {name: getattr(options, name) for name in ("assignment", "column", "overwrite")}
    lines = export_marks(options.course, options.template, options.output, **choices)
    print(printable("\n".join(lines)))
    return 0

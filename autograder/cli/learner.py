"""What each command does and prints. Imports are late, so that `--help` is quick."""

import json
import sys
from argparse import Namespace
from dataclasses import fields
from textwrap import fill

from autograder.checks.cards import SIGNS
from autograder.sandbox.limits import Limits


def printable(text: str) -> str:
    """Students choose their files' names, and a terminal would obey control codes in them."""
    return "".join(c if c.isprintable() or c == "\n" else "?" for c in text)


def lab(options: Namespace) -> int:
    """Copy any missing notebooks to DIR, never overwriting one, and open JupyterLab there.
    Other options, such as --port and --no-browser, go to JupyterLab."""
    from autograder.studying.lab import launch
    from autograder.studying.progress import refresh_start_page
    from autograder.studying.workspace import fill_folder

    copied = fill_folder(options.folder, solutions=options.solutions)
    refresh_start_page(options.folder)
    print(
        f"Your notebooks are in {options.folder} ({copied} new). Ctrl-C stops JupyterLab.",
        flush=True,
    )
    launch(options.folder, options.jupyter_options)
    return 0


def check(options: Namespace) -> int:
    """Run saved notebooks from top to bottom and score each exercise. The exit status is 0 if
    all pass, 1 if some do not, and 2 if a notebook cannot be read."""
    from autograder.sandbox.process import Setting
    from autograder.studying.checking import score_notebooks

    rows, unreadable = [], False
    for scored in score_notebooks(options.paths, Setting(Limits(options.seconds))):
        if scored.problem:
            print(f"posenc: {printable(scored.problem)}", file=sys.stderr)
            unreadable = True
            continue
        lines = [f"{scored.path}"]
        for score in scored.scores:
            verdict = score.verdict
            rows.append(
                {
                    "notebook": scored.notebook,
                    "exercise": score.exercise,
                    "status": verdict.status,
                    "points": score.points,
                    "max_points": score.max_points,
                    "mistake": verdict.mistake,
                }
            )
            points = f"{score.points:g}/{score.max_points:g}"
            lines.append(
                f"  {SIGNS[verdict.status]} {score.exercise:28} {points:5} {verdict.headline}"
            )
            if verdict.status == "failed":
                lines.append(
                    fill(verdict.advice, 96, initial_indent=" " * 6, subsequent_indent=" " * 6)
                )
                lines += [" " * 6 + line for line in verdict.evidence.splitlines()]
        if not options.json:
            print(
                printable("\n".join([*lines, *(f"  Note: {note}" for note in scored.notes)])),
                flush=True,
            )
    passed = sum(row["status"] == "passed" for row in rows)
    if options.json:
        print(json.dumps(rows, indent=1))
    elif rows:
        earned, most = (sum(row[key] for row in rows) for key in ("points", "max_points"))  # type: ignore
        print(f"\n{passed} of {len(rows)} exercises passed: {earned:g} of {most:g} points.")
        print("Written answers are not counted: compare yours with those in the solutions.")
    return 2 if unreadable else int(passed < len(rows))


def reset(options: Namespace) -> int:
    """Replace a notebook with a fresh copy. Yours is kept in the subfolder old/."""
    from autograder.studying.workspace import reset

    fresh, kept = reset(options.notebook)
    print(f"{fresh} is a fresh copy." + (f" Your old one is {kept}." if kept else ""))
    print("If it is open in JupyterLab, choose File > Reload Notebook from Disk.")
    return 0


def init(options: Namespace) -> int:
    """Make an ordinary nbgrader course, with one assignment per notebook and a secret seed for
    the hidden tests. An existing course is never overwritten."""
    from autograder.classroom.creating import create_course

    create_course(options.course)
    print("Made the course. When students have handed in a notebook, run:")
    print(f"  posenc grade {options.course} SUBMISSIONS.zip")
    return 0


def grade(options: Namespace) -> int:
    """Grade submissions into nbgrader's gradebook, and write feedback/, grades.csv and
    report.html. Running it again grades only what changed, and keeps manual marks."""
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
    return 2 if summary.faults else 0


def export(options: Namespace) -> int:
    """Write the course's marks into a copy of the gradebook file that you downloaded from your
    LMS, ready to upload. Students without a mark are left as they are, and listed."""
    from autograder.classroom.lms.export import export_marks

    choices = {name: getattr(options, name) for name in ("assignment", "column", "overwrite")}
    lines = export_marks(options.course, options.template, options.output, **choices)
    print(printable("\n".join(lines)))
    return 0


def build(options: Namespace) -> int:
    """Run solutions/src/NAME.py, and write solutions/NAME.ipynb and notebooks/NAME.ipynb."""
    from autograder.authoring.build import build, stale_sources

    if not options.check:
        build(options.names)
        return 0
    stale = [source.stem for source in stale_sources(options.names)]
    print(f"Stale, so run `posenc build`: {', '.join(stale)}" if stale else "All up to date.")
    return int(bool(stale))

"""What `posenc grade` says when it has finished."""

from collections import Counter
from pathlib import Path

from autograder.classroom.grading import Summary

LINES_SHOWN = 20


def summary_lines(summary: Summary, root: Path) -> list[str]:
    handed_in = {mark.notebook for mark in summary.marks if mark.status != "missing"}
    marks = [mark for mark in summary.marks if mark.notebook in handed_in]
    counts = Counter(mark.status for mark in marks)
    lines = [f"Read the submissions as: {summary.layout}."] if summary.layout else []
    ungraded = f", {counts['ungraded']} left ungraded" if counts["ungraded"] else ""
    lines.append(
        f"Notebooks: {summary.run} graded now, {summary.unchanged} unchanged, "
        f"{counts['unreadable']} unreadable, {counts['missing']} missing{ungraded}."
    )
    eye = list(summary.warnings)
    for mark in sorted(marks, key=lambda mark: mark.score is not None):
        who = f"{mark.student} ({mark.full_name})" if mark.full_name else mark.student
        standing = f"{mark.status}. " if mark.score is None else ""
        eye += [f"{who}, {mark.notebook}: {standing}{alert}" for alert in mark.alerts]
    if len(eye) > LINES_SHOWN:
        eye[LINES_SHOWN:] = [f"… and {len(eye) - LINES_SHOWN} more, listed in the report."]
    if awaiting := sum(mark.awaiting for mark in marks):
        eye.append(
            f"Written answers that await a mark: {awaiting}. Mark them in Formgrader, then run "
            "this command again to bring the feedback up to date."
        )
    lines += (
        ["", "Needs your eye:", *(f"  {line}" for line in eye)]
        if eye
        else ["Nothing needs your eye."]
    )
    outputs = {"Report": "report.html", "Marks": "grades.csv", "Feedback": "feedback"}
    return [*lines, "", *(f"{label + ':':9} {root / name}" for label, name in outputs.items())]

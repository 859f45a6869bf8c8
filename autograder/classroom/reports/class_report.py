"""report.html: how the class did, and what to teach again."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from statistics import median
from typing import Any

from autograder.classroom.folder import Course
from autograder.classroom.gradebook.marks import Mark
from autograder.classroom.gradebook.records import Place
from autograder.notebook.master import Master

from .pages import render

BANDS = 10
MISTAKES_SHOWN = 15


@dataclass
class Tally:
    statuses: Counter[tuple[Master, str, str]] = field(default_factory=Counter)
    mistakes: Counter[tuple[Master, str, str]] = field(default_factory=Counter)
    advice: dict[tuple[Master, str, str], str] = field(default_factory=dict)


def class_report(course: Course, marks: Sequence[Mark], warnings: list[str], confined: bool) -> str:
    tally, sections = Tally(), []
    for master, assignment in course.assignments.items():
        own = [m for m in marks if (m.assignment, m.notebook) == (assignment, master.name)]
        if any(mark.status != "missing" for mark in own):
            _count(course, master, own, tally)
            sections.append(_section(master, own, tally))
    mistakes = [
        {
            "students": n,
            "name": name,
            "advice": tally.advice[master, grade_id, name],
            "exercise": master.by_id[grade_id].title,
            "notebook": master.title,
            "heading": master.heading_above(master.by_id[grade_id]),
        }
        for (master, grade_id, name), n in tally.mistakes.most_common(MISTAKES_SHOWN)
    ]
    return render(
        "report.html",
        title=f"{course.root.name}: class report",
        students=len({mark.student for mark in marks}),
        confined=confined,
        warnings=warnings,
        alerts=[mark for mark in marks if mark.alerts],
        awaiting=sum(mark.awaiting for mark in marks),
        mistakes=mistakes,
        sections=sections,
    )


def _count(course: Course, master: Master, marks: Sequence[Mark], tally: Tally) -> None:
    for mark in marks:
        record = Place(course, mark.student, mark.assignment, mark.notebook).record()
        for item in record.scores if record else []:
            tally.statuses[master, item.id, item.status] += 1
            if item.mistake and item.id in master.by_id:
                tally.mistakes[master, item.id, item.mistake] += 1
                tally.advice.setdefault((master, item.id, item.mistake), item.advice)


def _section(master: Master, marks: Sequence[Mark], tally: Tally) -> dict[str, Any]:
    scores = [mark.score for mark in marks if mark.score is not None]
    maximum = marks[0].max_score
    bands = Counter(max(0, min(BANDS - 1, int(BANDS * s / (maximum or 1)))) for s in scores)
    exercises = [
        (
            slot.title,
            [
                tally.statuses[master, slot.grade_id, status]
                for status in ("passed", "failed", "not_attempted")
            ],
        )
        for slot in master.having("test")
    ]
    return {
        "title": master.title,
        "counts": Counter(mark.status for mark in marks),
        "median": median(scores) if scores else None,
        "maximum": maximum,
        "bands": [bands[band] for band in range(BANDS)],
        "exercises": [(title, counts) for title, counts in exercises if sum(counts)],
    }

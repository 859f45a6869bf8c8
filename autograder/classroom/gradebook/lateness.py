"""How late a homework is, and what that costs. Both are worked out whenever marks are read."""

import math
from dataclasses import dataclass
from datetime import datetime, timedelta
from functools import cached_property

from nbgrader import api
from nbgrader.plugins import BasePlugin
from nbgrader.preprocessors import AssignLatePenalties

from autograder.classroom.folder import CONFIG, Course, importing_from
from autograder.classroom.homework.facts import Homework
from autograder.errors import PosencError
from autograder.notebook.notes import LATE_FLAG

MINUTE, HOUR, DAY = 60, 3600, 86400


@dataclass(frozen=True)
class Lateness:
    seconds: float = 0  # past the student's own due date
    text: str = ""  # "" if it came by the class's due date
    has_due_date: bool = False


def extension_for(
    work: api.SubmittedAssignment, homework: Homework, until: str | None
) -> timedelta | None:
    """The longer of the extensions from Formgrader and from `posenc extend`."""
    due, theirs = work.assignment.duedate, work.extension
    if theirs is not None and theirs.total_seconds() == homework.copied.get(work.student_id):
        theirs = None
    if until is None or due is None:
        return theirs
    end = datetime.fromisoformat(until) if until else work.timestamp or due
    return max(end - due, theirs or timedelta(), timedelta())


def lateness_of(
    work: api.SubmittedAssignment, homework: Homework, until: str | None, is_flagged: bool
) -> Lateness:
    due, extension = work.assignment.duedate, extension_for(work, homework, until)
    late = homework.late_by.get(work.student_id)
    if due and work.timestamp:
        late = (work.timestamp - due).total_seconds()
    if (late is None and not is_flagged) or (late is not None and late < MINUTE):
        return Lateness()  # 23:59 lasts until midnight
    said = LATE_FLAG.text if late is None else f"Handed in {_in_words(late)} after the due date."
    if until == "":
        return Lateness(0, f"{said} That is excused.")
    if late is None:
        if extension:
            return Lateness(0, f"{said} It gives no time, so the extension is taken to cover it.")
        return Lateness(1, said, bool(due))  # the least that it can be
    beyond = late - (extension.total_seconds() if extension else 0)
    if beyond < MINUTE:
        return Lateness(0, f"{said} That is within the extension.")
    if extension:
        said += f" That is {_in_words(beyond)} beyond the extension."
    return Lateness(beyond, said, bool(due))


def _in_words(seconds: float) -> str:
    sizes = {"day": seconds // DAY, "hour": seconds % DAY // HOUR, "minute": seconds % HOUR // 60}
    parts = [f"{n:g} {unit}" if n == 1 else f"{n:g} {unit}s" for unit, n in sizes.items() if n]
    return " and ".join(parts[:2])


@dataclass
class LatePolicy:
    course: Course

    def penalty(self, homework: Homework, student: str, score: float, late: Lateness) -> float:
        if not late.seconds or score <= 0:
            return 0
        if homework.late_penalty is not None:
            days = max(1, math.ceil(late.seconds // MINUTE * MINUTE / DAY))
            return score * min(days * homework.late_penalty / 100, 1)
        if not late.has_due_date:
            return 0
        try:
            penalty = self._plugin.late_submission_penalty(student, score, late.seconds)
            return min(max(penalty or 0, 0), score)
        except Exception as error:
            raise PosencError(f"The late plugin that {CONFIG} names failed: {error!r}") from None

    @cached_property
    def _plugin(self) -> BasePlugin:
        with importing_from(self.course.root):
            step = AssignLatePenalties(config=self.course.config)
            step.init_plugin()
        return step.plugin_inst

"""`check` and `hint` for notebooks, `judge` for programs, and the kinds that authors declare."""

import os
from collections import Counter
from typing import Any

from .checks.cards import CheckFailed, is_live, show_card
from .checks.helpers import with_failing_helper
from .checks.judge import PUBLIC_SEED, Seed, assess, cases_for, concealed
from .checks.kinds import AnyExercise, Choice, Function, Mistake, Option, Value
from .checks.outcome import observe
from .checks.verdict import Verdict
from .exercises import OFF_LIMITS, find_exercise, neighbours

__all__ = ["Choice", "Function", "Mistake", "Option", "Value", "Verdict", "check", "hint", "judge"]

_hints_given: Counter[str] = Counter()


def judge(exercise_id: str, answer: Any, seed: Seed = 0) -> Verdict:
    """Judge an answer on the inputs that `seed` generates. Seed 0 gives the visible check."""
    exercise = find_exercise(exercise_id)
    verdict, called = _tried(exercise, answer, seed)
    if verdict.status == "failed":
        for other in neighbours(exercise):
            helper = answer.__globals__.get(other.name) if other.name in called else None
            is_another = callable(helper) and helper is not answer
            if is_another and _tried(other, helper, 0)[0].status != "passed":
                return with_failing_helper(verdict, exercise, other.name)
    return verdict


def _tried(exercise: AnyExercise, answer: Any, seed: Seed) -> tuple[Verdict, set[str]]:
    cases = cases_for(exercise, seed)
    outcomes = observe(answer, cases, OFF_LIMITS)
    return assess(exercise, cases, outcomes), {name for seen in outcomes for name in seen.own}


def check(exercise_id: str, answer: Any, *, hidden: bool = False) -> None:
    """Show the verdict on an answer. Returns None on a pass, and raises otherwise."""
    if hidden:
        verdict = concealed(judge(exercise_id, answer, os.environ.get("POSENC_SEED", PUBLIC_SEED)))
    else:
        verdict = judge(exercise_id, answer)
    title = f"{verdict.headline}: {find_exercise(exercise_id).title}"
    if verdict.status == "passed":
        if not hidden:
            show_card("passed", title, verdict.advice)
        return
    if is_live():
        advice = f'{verdict.advice}\nFor a hint, run `hint("{exercise_id}")` in a new cell.'
        show_card(verdict.status, title, advice, verdict.evidence)
        if verdict.arrays:
            from posenc_lib.plots import difference, show

            show(difference(*verdict.arrays))
    raise CheckFailed(verdict, f"{title}\n{verdict.message}")


def hint(exercise_id: str) -> None:
    """Show the next hint for an exercise, after those already given."""
    hints = find_exercise(exercise_id).hints
    _hints_given[exercise_id] += 1
    for number, text in enumerate(hints[: _hints_given[exercise_id]], start=1):
        show_card("hint", f"Hint {number} of {len(hints)}", text)

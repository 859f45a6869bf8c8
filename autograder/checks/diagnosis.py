"""Works out what is wrong with a function: a known mistake, or else its smallest failing input."""

import sys
from collections.abc import Sequence
from dataclasses import replace
from inspect import signature
from typing import Any

import numpy as np

from .comparing import differing, matches, wrong_form
from .kinds import Function, Mistake
from .outcome import Case, Outcome, Raised, observe
from .plain import describe, numbers, render
from .verdict import Verdict, failed

# Any of these is a way to refuse bad input, where an exercise asks for a refusal.
REFUSALS = {"ValueError", "IndexError", "AssertionError"}


def diagnose_function(
    exercise: Function, cases: Sequence[Case], outcomes: Sequence[Outcome]
) -> Verdict | None:
    """Why the function fails, or None if it is right."""
    if not outcomes[0].called:
        return failed(
            f"`{exercise.name}` should be a function, but it is {describe(outcomes[0].value)}. "
            "If another cell reused the name, run your answer's cell again."
        )
    if refusal := _refuse_borrowed_code(exercise, outcomes):
        return refusal
    expected = observe(exercise.solution, cases)
    if exercise.verify:
        wrong = [i for i, o in enumerate(outcomes) if _is_broken(expected[i], o)]
    else:
        wrong = [i for i, o in enumerate(outcomes) if not _alike(exercise, expected[i], o)]

    if wrong:
        failure = _explain(exercise, cases[wrong[0]], expected[wrong[0]], outcomes[wrong[0]])
        if exercise.refusal and _is_refusal(outcomes[wrong[0]].error):
            return replace(failure, advice=exercise.refusal.advice, mistake=exercise.refusal.name)
    elif exercise.verify and (flaw := exercise.verify(cases, outcomes)):
        failure = flaw
    else:
        return None
    if failure.mistake and not wrong:
        return failure
    if mistake := _known_mistake(exercise, cases, outcomes, wrong):
        drawn = [_arrays(exercise, expected[i], outcomes[i]) for i in reversed(wrong)]
        printed = next((o.printed for o in outcomes if o.printed), "")
        error = next((outcomes[i].error for i in wrong if outcomes[i].error), None)
        lines = ([error.line, str(error)] if error else []) + [printed and f"printed: {printed}"]
        evidence = "\n".join(filter(None, lines)).rstrip()
        arrays = next(filter(None, drawn), None)
        return Verdict("failed", mistake.advice, mistake.name, evidence, arrays)
    return failure


def public_name(helper: Any) -> str:
    """The name by which a notebook reaches a function or class of the library."""
    parts = helper.__module__.split(".")
    modules = (".".join(parts[:depth]) for depth in range(1, len(parts) + 1))
    nearest = next(m for m in modules if vars(sys.modules[m]).get(helper.__name__) is helper)
    return f"{nearest}.{helper.__name__}"


def _refuse_borrowed_code(exercise: Function, outcomes: Sequence[Outcome]) -> Verdict | None:
    owners = [kind for helper in exercise.allowed for kind in getattr(helper, "__mro__", [helper])]
    allowed = tuple(f"{owner.__module__}.{owner.__qualname__}." for owner in owners)
    for name in (name for outcome in outcomes for name in outcome.entered):
        if f"{name}.".startswith(allowed):
            continue
        package = name.partition(".")[0]
        source = "the checker" if __name__.startswith(f"{package}.") else f"`{package}`"
        helpers = "".join(f", `{public_name(helper)}`" for helper in exercise.allowed)
        return failed(
            f"Your answer hands the job to `{name.rpartition('.')[2]}` from {source}. That is "
            "sensible in real work, but here the point is to write it yourself. "
            f"You may use Python, NumPy{helpers} and your own functions.",
            "uses-library",
        )
    if any(outcome.unwatched and not outcome.error for outcome in outcomes):
        return failed(
            "Your answer changes Python's profiler, which the check needs in order to see what "
            "you call. Profile it from outside the function.",
            "uses-library",
        )
    return None


def _is_refusal(error: Raised | None) -> bool:
    return error is not None and not REFUSALS.isdisjoint(error.kinds)


def _is_broken(expected: Outcome, got: Outcome) -> bool:
    """Whether the call went wrong in a way that no design could excuse."""
    if expected.error:
        return bool(got.changed) or not _is_refusal(got.error)
    return bool(got.changed or got.error) or got.value is None


def _alike(exercise: Function, model: Outcome, got: Outcome) -> bool:
    if model.changed != got.changed:
        return False
    if model.error and got.error:
        same_kind = model.error.kinds[0] == got.error.kinds[0]
        return same_kind or (_is_refusal(model.error) and _is_refusal(got.error))
    if model.error or got.error:
        return False
    return matches(model.value, got.value, exercise.atol, exercise.rtol)


def _known_mistake(
    exercise: Function, cases: Sequence[Case], outcomes: Sequence[Outcome], wrong: list[int]
) -> Mistake | None:
    """The mistake that the outcomes match throughout, or else on most of the wrong arrays."""

    def agrees(mistake: Mistake, i: int) -> bool:
        [model] = observe(mistake.answer, [cases[i]])
        if all(outcome.error for outcome in outcomes):  # any typo does that, so be exact
            return str(model.error) == str(outcomes[i].error)
        return _alike(exercise, model, outcomes[i])

    for mistake in exercise.mistakes:
        if all(agrees(mistake, i) for i in reversed(range(len(cases)))):
            return mistake
    # An exception or a lone number can match by chance, but a whole array cannot.
    telling = [i for i in wrong if np.size(numbers(outcomes[i].value)) >= 4]  # type: ignore
    needed = max(2, len(telling) // 2 + 1)
    likely = [m for m in exercise.mistakes if sum(agrees(m, i) for i in telling) >= needed]
    return likely[0] if len(likely) == 1 else None


def _explain(exercise: Function, case: Case, expected: Outcome, got: Outcome) -> Verdict:
    names = list(signature(exercise.solution).parameters)
    rows = [(f"{name} =", argument) for name, argument in zip(names, case, strict=False)]
    lines = [f"{label} {render(value, len(label) + 1)}" for label, value in rows]
    verdict = _first_fault(names, expected, got)
    if not expected.error and not exercise.verify:
        lines.append(f"expected: {render(expected.value, 10)}")
    if got.error:
        lines += filter(None, [got.error.line, str(got.error)])
    else:
        lines.append(f"yours:    {render(got.value, 10)}")
    if got.printed:
        lines.append(f"printed:  {got.printed.rstrip()}")
    return replace(verdict, evidence="\n".join(lines), arrays=_arrays(exercise, expected, got))


def _first_fault(names: list[str], expected: Outcome, got: Outcome) -> Verdict:
    if got.error and not (expected.error and _is_refusal(got.error)):
        wanted = " It should refuse that input with a `ValueError`." if expected.error else ""
        return failed(f"Your function raised `{got.error.kinds[0]}`.{wanted}")
    if got.changed:
        return failed(
            f"Your function changes its argument `{names[got.changed[0]]}`, which the caller "
            "still needs. Work on a copy, and mind `+=`, `*=` and assignment to slices.",
            "changes-input",
        )
    if expected.error:
        return failed("Your function accepts an input for which it should `raise` a `ValueError`.")
    if got.value is None:
        return failed("Your function returned `None`. Is a `return` missing?", "no-return")
    if problem := wrong_form(expected.value, got.value):
        return failed(f"Check the type and shape first: {problem}.")
    for wanted, array in differing(expected.value, got.value, 0, 0):
        if isinstance(array, np.ndarray) and (np.isfinite(wanted) & ~np.isfinite(array)).any():
            return failed(
                "Your result holds NaN or infinity where a number belongs. Look for overflow, "
                "0 / 0, 0 × inf, inf - inf, or the log of a negative number."
            )
    if isinstance(got.value, int | float | complex | str):
        return failed("Your function returns the wrong value for this input.")
    return failed("Your result has the right shape, but not the right values.")


def _arrays(
    exercise: Function, expected: Outcome, got: Outcome
) -> tuple[np.ndarray, np.ndarray] | None:
    if exercise.verify or expected.error or got.error or wrong_form(expected.value, got.value):
        return None
    pairs = differing(expected.value, got.value, exercise.atol, exercise.rtol)
    return next((pair for pair in pairs if np.size(pair[0]) > 1), None)

"""The course's checks: `check` and `hint` for notebooks, and `judge` for programs."""

from autograder.checks.cards import check, hint
from autograder.checks.judge import judge
from autograder.checks.verdict import Verdict

__all__ = ["Verdict", "check", "hint", "judge"]

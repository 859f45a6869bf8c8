"""The course's checks: `check` and `hint` for notebooks, and `judge` for programs."""

from .display import check, hint
from .judging import judge
from .verdict import Verdict

__all__ = ["Verdict", "check", "hint", "judge"]

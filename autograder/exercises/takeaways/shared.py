"""What several of this notebook's exercises use."""

from functools import partial

from autograder.checks.kinds import Choice

question = partial(Choice, points=1, minutes=2)

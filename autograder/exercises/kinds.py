"""The kinds of exercise, under a name that programs may rely on. `autograder` offers them too."""

from autograder.checks.kinds import AnyExercise, Choice, Function, Mistake, Option, Value

__all__ = ["AnyExercise", "Choice", "Function", "Mistake", "Option", "Value"]

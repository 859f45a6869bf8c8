"""This course's catalogue: a folder for each notebook, and in it a file for each exercise."""

from collections.abc import Iterator
from difflib import get_close_matches
from functools import cache
from importlib import import_module

from autograder.checks.kinds import AnyExercise

# An answer may not hand its job to these, unless its exercise allows the function.
OFF_LIMITS = ("posenc_lib", __name__)

NOTEBOOKS = {
    "22_03_no_position": "no_position",
    "22_04_sinusoidal": "sinusoidal",
    "22_05_adding_position": "adding_position",
    "22_06_learned": "learned",
    "22_07_rope": "rope",
    "22_08_comparing": "schemes",
    "22_09_takeaways": "takeaways",
    "22_10_exercises": "problems",
    "lab_a_complex_attention": "complex_attention",
    "lab_b_bug_clinic": "clinic",
    "lab_c_long_context": "long_context",
    "lab_d_real_models": "real_models",
}


def exercises_of(notebook: str) -> list[AnyExercise]:
    return import_module(f"{__name__}.{NOTEBOOKS[notebook]}").EXERCISES


def all_exercises() -> Iterator[AnyExercise]:
    for notebook in NOTEBOOKS:
        yield from exercises_of(notebook)


@cache
def find_exercise(exercise_id: str) -> AnyExercise:
    for exercise in all_exercises():
        if exercise.id == exercise_id:
            return exercise
    close = get_close_matches(str(exercise_id), [exercise.id for exercise in all_exercises()], 1)
    suggestion = f" Did you mean {close[0]!r}?" if close else ""
    raise ValueError(f"There is no exercise {exercise_id!r}.{suggestion}")

import pytest

from tests.grading.tools import ROPE

from .tools import Teacher, rope


@pytest.fixture
def teacher(course, capsys):
    """Has set the homework "hw", which is 22.7."""
    teacher = Teacher(course, capsys)
    teacher.run("assign", "hw", "22.7", "--due", "2027-03-05 17:00 -05:00")
    return teacher


@pytest.fixture
def graded(teacher):
    """101 has 11 points, and 102 has 7 and is late. Both essays await a mark."""
    files = {
        f"able_101_9001_{ROPE}.ipynb": rope(),
        f"baker_LATE_102_9002_{ROPE}.ipynb": rope("They cancel.", wrong=True),
    }
    teacher.said = teacher.grade("hw", files)
    return teacher

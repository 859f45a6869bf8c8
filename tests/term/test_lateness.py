"""Late work is always listed, and loses points only if the instructor asks."""

import json
from datetime import datetime, timedelta

import pytest
from hypothesis import given
from hypothesis import strategies as st

from autograder.classroom.gradebook.lateness import Lateness, LatePolicy
from autograder.classroom.homework.facts import Homework
from autograder.classroom.homework.times import in_utc, read_time
from tests.grading.tools import ROPE, gradebook

from .tools import canvas_sheet, moodle_sheet, rope

long = pytest.mark.long


def configure(teacher, line):
    with open(teacher.course / "nbgrader_config.py", "a", encoding="utf-8") as file:
        file.write(f"\n{line}\n")


def handed_in_at(teacher, time):
    teacher.grade("hw", {f"hw_ann_attempt_{time}_{ROPE}.ipynb": rope()})


@given(st.integers(1, 20_000), st.integers(0, 100), st.integers(0, 40))
def test_each_day_begun_costs_its_share_and_no_score_goes_below_zero(minutes, percent, score):
    days = len(range(0, minutes, 24 * 60))
    penalty = LatePolicy(None).penalty(Homework(percent), "", score, Lateness(60 * minutes))
    assert score - penalty == pytest.approx(max(0, score - days * score * percent / 100))


@pytest.mark.parametrize(
    ("text", "utc"),
    [
        ("2027-03-05 17:00 -05:00", datetime(2027, 3, 5, 22)),
        ("2027-03-05T9:30Z", datetime(2027, 3, 5, 9, 30)),
        ("2027-03-05 +0100", datetime(2027, 3, 5, 22, 59)),
    ],
)
def test_times(text, utc):
    assert in_utc(read_time(text)) == utc


def test_a_late_flag_is_listed_and_costs_a_flat_share_only_when_asked(graded):
    assert "Late (1):\n  baker (102), hw" in graded.said
    assert graded.export("hw", canvas_sheet()) == {"101": 11, "102": 7}
    graded.run("assign", "hw", "--late-penalty", "10%")
    assert graded.export("hw", canvas_sheet()) == {"101": 11, "102": 6.3}
    assert "Late (1):" in graded.said and "late penalty of 0.7" in graded.feedback("102", "hw")
    assert "total is now 7 of 13" in graded.run("extend", "hw", "102")
    assert graded.export("hw", canvas_sheet())["102"] == 7 and "excused" in graded.said
    assert "total is now 6.3 of 13" in graded.run("extend", "hw", "102", "--cancel")


@long
def test_nbgraders_zero_penalty_is_always_current(teacher):
    template = "Last Name,First Name,Username,hw [Total Pts: 13 Score] |7\nAble,Ann,ann,\n"
    configure(teacher, 'c.LateSubmissionPlugin.penalty_method = "zero"')
    handed_in_at(teacher, "2027-03-05-18-00-00")
    for manual in (2, 0):  # as Formgrader would, behind posenc's back
        with gradebook(teacher.course) as book:
            book.find_grade("values-not-rotated", ROPE, "hw", "ann").manual_score = manual
            book.db.commit()
        assert teacher.export("hw", template) == {"ann": 0}
    with gradebook(teacher.course) as book:
        book.find_submission("hw", "ann").extension = timedelta(hours=2)
        book.db.commit()
    assert teacher.export("hw", template) == {"ann": 11}


@long
def test_a_late_plugin_in_the_course_folder_works(teacher):
    (teacher.course / "late_by_the_hour.py").write_text(
        "from nbgrader.plugins import BasePlugin\n"
        "class SubMarks(BasePlugin):\n"
        "    def late_submission_penalty(self, student_id, score, total_seconds_late):\n"
        "        return total_seconds_late / 3600\n"
    )
    configure(teacher, 'c.AssignLatePenalties.plugin_class = "late_by_the_hour.SubMarks"')
    handed_in_at(teacher, "2027-03-05-20-00-00")
    assert teacher.scores("hw") == {"ann": 11 - 3}


@long
def test_an_extension_is_nbgraders_and_stays_put_when_the_due_date_moves(teacher):
    teacher.run("assign", "hw", "--late-penalty", "50")
    teacher.run("extend", "hw", "ann", "--until", "2027-03-07 17:00")
    handed_in_at(teacher, "2027-03-07-16-00-00")
    for due in ("2027-03-05 17:00 -05:00", "2027-03-01 17:00 -05:00"):
        teacher.run("assign", "hw", "--due", due)
        assert teacher.scores("hw") == {"ann": 11}
        with gradebook(teacher.course) as book:
            assert book.find_submission("hw", "ann").duedate == datetime(2027, 3, 7, 22)
    teacher.run("extend", "hw", "ann", "--until", "2027-03-07 15:00")
    assert teacher.scores("hw") == {"ann": 5.5}


@long
def test_moodle_says_in_its_worksheet_who_was_late(teacher):
    teacher.run("assign", "hw", "--late-penalty", "10")
    teacher.grade("hw", {"Ann Able_5_assignsubmission_file/a.ipynb": rope()})
    late = [(5, "Ann Able", "ann", "Submitted for grading - 1 day 2 hours late")]
    assert teacher.export("hw", moodle_sheet(late)) == {"5": 8.8}
    assert "Handed in 1 day and 2 hours after" in teacher.said
    assert teacher.export("hw", moodle_sheet([late[0][:3]])) == {"5": 11}  # extended in Moodle


@long
def test_an_extension_for_nobody_or_for_either_of_two_is_refused(teacher):
    teacher.roster(canvas_sheet(names={"1": "Li, Wei", "2": "Li, Wei"}))
    assert "Give an id: 1, 2" in teacher.run("extend", "hw", "Wei Li", status=2)
    assert "not the id" in teacher.run("extend", "hw", "Wie Li", status=2)
    early = teacher.run("extend", "hw", "u2", "--until", "2027-03-01", status=2)
    assert "not after the due date" in early


@long
def test_a_due_date_moved_in_formgrader_does_not_move_an_extension(teacher):
    teacher.run("assign", "hw", "--late-penalty", "10")
    handed_in_at(teacher, "2027-03-08-16-00-00")
    teacher.run("extend", "hw", "ann", "--until", "2027-03-07 17:00")
    with gradebook(teacher.course) as book:
        book.update_or_create_assignment("hw", duedate="2027-03-06 22:00:00 UTC")
    teacher.run("assign", "hw")
    assert teacher.scores("hw") == {"ann": 9.9}


@long
def test_the_same_file_handed_in_again_is_no_later_than_it_was(teacher):
    teacher.run("assign", "hw", "--late-penalty", "10")
    teacher.grade("hw", {"able_101_1_a.ipynb": rope()})
    for _ in range(2):
        teacher.grade("hw", {"able_LATE_101_2_a.ipynb": rope()})
    on_time, late = (f"hw_{{}}_attempt_2027-03-0{day}-16-00-00_a.ipynb" for day in (5, 6))
    teacher.grade("hw", {on_time.format("bo"): rope()})
    files = [late.format("bo"), on_time.format("cy"), late.format("cy"), late.format("di")]
    teacher.grade("hw", dict.fromkeys(files, rope()))
    assert teacher.scores("hw") == {"101": 11, "bo": 11, "cy": 11, "di": 9.9}


@long
@pytest.mark.parametrize("name", ["a_LATE_31_1_a.ipynb", "31-9 - A B - Mar 6, 2027 930 AM/a.ipynb"])
def test_a_damaged_file_that_the_instructor_repairs_is_still_late(teacher, name):
    teacher.run("assign", "hw", "--late-penalty", "10")
    teacher.grade("hw", {name: "{"})
    (folder := teacher.course / "submitted" / "31" / "hw").mkdir(parents=True, exist_ok=True)
    (folder / f"{ROPE}.ipynb").write_text(json.dumps(rope()), encoding="utf-8")
    teacher.run("grade", "--assignment=hw")
    assert teacher.scores("hw") == {"31": 9.9}


@long
def test_a_brightspace_download_in_english_corrects_one_whose_times_were_unreadable(teacher):
    teacher.run("assign", "hw", "--late-penalty", "10")
    assert "cannot be read" in teacher.grade(
        "hw", {"31-9 - A B - 6. März 2026 0930/a.ipynb": rope()}
    )
    teacher.run("assign", "hw", "--due", "2026-03-05 17:00")
    teacher.grade("hw", {"31-9 - A B - Mar 6, 2026 930 AM/a.ipynb": rope()})
    assert teacher.scores("hw") == {"31": 9.9}

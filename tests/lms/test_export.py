"""Synthetic gradebook files, laid out as each LMS writes them, are filled in."""

import csv
import io

import pytest
from hypothesis import given
from hypothesis import strategies as st

from autograder.classroom.gradebook.marks import Mark
from autograder.classroom.lms import export
from autograder.classroom.lms.export import export_marks, fill_in
from autograder.errors import PosencError

# <a> and <b> stand for the cells that two students' marks go in.
CANVAS = """\
Student,ID,SIS User ID,SIS Login ID,Section,Notes,RoPE (812),Current Score (2026),Final Score
,,,,,,Manual Posting,,
    Points Possible,,,,,,50.00,(read only),(read only)
"Lovelace, Ada",501,502,ada,A,"said ""hi""
twice",<a>,91.50,91.50
"Müller, Zoë",502,777,zoe,A,=1+1,<b>,,0.00
"Student, Test",599,,f00d,A,,,,0.00
"""
CANVAS_TOTAL = CANVAS.replace("RoPE (812)", "Homework (812)")
MOODLE = """\
Identifier,"Full name","Email address",Status,Grade,"Maximum grade","Grade can be changed",\
"Last modified (grade)","Feedback comments"
"Participant 501","Ada Lovelace",ada@example.org,Submitted,<a>,50.00,Yes,-,
"Participant 502","Zoë Müller",zoe@example.org,Submitted,<b>,50.00,Yes,"Monday, 2 March, 9:00",Good
"""
GERMAN_MOODLE = """\
ID,"Vollständiger Name",Matrikelnummer,Status,Bewertung,Bestwertung,"Änderbar","Zuletzt geändert"
Teilnehmer/in501,"Ada Lovelace",1234,Abgegeben,<a>,"50,00",Ja,-
Teilnehmer/in502,"Zoë Müller",1235,Abgegeben,<b>,"50,00",Ja,-
"""
BLACKBOARD = """\
"Last Name"\t"First Name"\t"Username"\t"Student ID"\t"Total [Total Pts: up to 50 Score] |7"\t\
"RoPE [part 1], 2 [Total Pts: 50 Score] |337483"
"Lovelace"\t"Ada"\t"501"\t"9"\t""\t"<a>"
"Müller"\t"Zoë"\t"502"\t"8"\t""\t"<b>"
"""
SPANISH_BLACKBOARD = """\
Apellidos;Nombre;Nombre de usuario;Total [Puntos totales: hasta 50 Puntuación] |7;\
RoPE [Puntos totales: 50 Puntuación] |8
Lovelace;Ada;501;;<a>
Müller;Zoë;502;;<b>
"""
TWO_COLUMNS = b"Student,ID,Section,Lab 1 (11),Lab 2 (12)\nPoints Possible,,,10,20\nAda,501,A,,\n"


def mark(student, score, notebook="rope", status="graded", awaiting=0, max_score=20):
    return Mark(
        student=student,
        assignment=notebook,
        notebook=notebook,
        status=status,
        score=score,
        max_score=max_score,
        awaiting=awaiting,
    )


MARKS = [mark("501", 15), mark("502", 0)]


def cells(text, a="", b=""):
    return text.replace("<a>", a).replace("<b>", b)


def fill(text, marks=MARKS, **options):
    data, lines = fill_in(text.encode(), marks, **options)
    return data.decode(), "\n".join(lines)


@pytest.mark.parametrize("ending", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize(
    "bom, encoding",
    [("", "utf-8"), ("", "cp1252")] + [("\ufeff", f"utf-{n}") for n in ("8", "16-le", "16-be")],
)
@pytest.mark.parametrize(
    "text, a, b",
    [
        (CANVAS, "37.50", "0.00"),
        (CANVAS.replace(",", ";").replace(".", ","), "37,50", "0,00"),
        (MOODLE, "37.50", "0.00"),
        (MOODLE.rstrip(), "37.50", "0.00"),
        (GERMAN_MOODLE, '"37,50"', '"0,00"'),
        (BLACKBOARD, "37.5", "0"),
        (SPANISH_BLACKBOARD, "37,5", "0"),
    ],
    ids=["canvas", "semicolons", "moodle", "no last newline", "german", "blackboard", "spanish"],
)
def test_only_the_marks_change(text, a, b, bom, encoding, ending):
    text = bom + text.replace("\n", ending)
    filled, _ = fill_in(cells(text).encode(encoding), MARKS)
    assert filled == cells(text, a, b).encode(encoding)


@given(
    st.lists(st.text('a1,;\t"\n\r é=', max_size=12), min_size=1, max_size=5),
    st.sampled_from(",;\t"),
    st.sampled_from([csv.QUOTE_ALL, csv.QUOTE_MINIMAL]),
)
def test_agrees_with_the_csv_module(names, delimiter, quoting):
    def written(scores):
        file = io.StringIO()
        writer = csv.writer(file, delimiter=delimiter, quoting=quoting)
        writer.writerow(["Student", "ID", "Section", "RoPE (1)"])
        writer.writerow(["Points Possible", "", "", "40"])
        writer.writerows([name, n, name, scores(n)] for n, name in enumerate(names))
        return file.getvalue()

    marks = [mark(str(n), n) for n in range(len(names))]
    assert fill(written(lambda n: ""), marks)[0] == written(lambda n: 2 * n)


def test_the_total_covers_assignments_that_anyone_was_graded_in():
    marks = [mark("501", 15), mark("501", 5, "lab", awaiting=2, max_score=5), mark("502", 10)]
    marks += [mark("502", None, "lab", "missing", max_score=5), mark("501", None, "x", "missing")]
    filled, summary = fill(cells(CANVAS_TOTAL), [*marks, mark("600", 1)])
    assert filled == cells(CANVAS_TOTAL, "40.00", "20.00")
    assert fill(cells(CANVAS), marks)[0] == cells(CANVAS, "37.50", "25.00")  # its title names one
    assert "total for lab, rope: out of 25 points, scaled to 50" in summary
    assert "until then (1):\n  Lovelace, Ada (501): 2" in summary
    assert "Müller, Zoë (502): no lab" in summary
    assert "Left empty (1):\n  Student, Test (599)" in summary
    assert "not matched to a row of the file (1):\n  600" in summary
    assert fill(cells(CANVAS), marks, assignment="lab")[0] == cells(CANVAS, "50.00")


def test_an_unreadable_notebook_leaves_the_cell_empty():
    marks = [*MARKS, mark("501", 20, "lab"), mark("502", None, "lab", "unreadable")]
    filled, summary = fill(cells(CANVAS_TOTAL), marks)
    assert filled == cells(CANVAS_TOTAL, "43.75")
    assert "(502): lab could not be read" in summary


def test_marks_in_the_file_are_kept_or_listed():
    filled, summary = fill(cells(CANVAS, "12", "44.00"), MARKS[:1])
    assert filled == cells(CANVAS, "37.50", "44.00")
    assert "(501): 12 is now 37.50" in summary and "(502): 44.00, no graded notebook" in summary

    filled, summary = fill(cells(CANVAS, "37.5", "EX"))
    assert filled == cells(CANVAS, "37.5", "EX")
    assert "Replaced" not in summary and "(502): EX, excused" in summary

    assert "Replaced" not in fill(cells(BLACKBOARD, "Needs Grading"))[1]


def test_extra_credit_is_capped_only_where_the_lms_would_drop_it():
    assert fill(cells(CANVAS), [mark("501", 22)])[0] == cells(CANVAS, "55.00")
    filled, summary = fill(cells(MOODLE), [mark("501", 22)])
    assert filled == cells(MOODLE, "50.00")
    assert "(501): earned 55" in summary and "Allow updating records" in summary


def test_moodle_totals_leave_out_work_handed_in_under_other_participant_ids():
    filled, summary = fill(cells(MOODLE), [*MARKS, mark("901", 20, "lab")])
    assert filled == cells(MOODLE, "37.50", "0.00")
    assert "901" not in summary


def test_a_locked_moodle_grade_is_pointed_out():
    assert "Locked in Moodle" in fill(cells(MOODLE).replace("Yes", "No"))[1]


def test_folders_named_after_logins_are_matched():
    filled, summary = fill(cells(CANVAS), [mark("Ada", 15)])
    assert filled == cells(CANVAS, "37.50") and 'matched by "SIS Login ID"' in summary
    assert fill(cells(MOODLE), [mark("zoe@example.org", 15)])[0] == cells(MOODLE, "", "37.50")


def test_ids_that_were_saved_as_floats_are_matched():
    text = CANVAS.replace('",501,', '",501.0,')
    assert fill(cells(text))[0] == cells(text, "37.50", "0.00")


def test_a_moodle_group_assignment_gets_a_warning():
    assert "group assignment" in fill(cells(MOODLE).replace("Status", "Group"))[1]
    assert "group assignment" not in fill(cells(MOODLE))[1]


def test_one_students_number_is_not_taken_for_anothers_id():
    assert fill(cells(CANVAS), [mark("502", 15)])[0] == cells(CANVAS, "", "37.50")


def test_namesakes_are_not_guessed_between():
    with pytest.raises(PosencError, match="None of the graded"):
        fill(cells(MOODLE).replace("Zoë Müller", "Ada Lovelace"), [mark("Ada Lovelace", 15)])


@pytest.mark.parametrize(
    "text, old, new, expected",
    [
        (CANVAS, "50.00", '"1,000.00"', "750.00"),
        (CANVAS, "50.00", "", "15"),
        (MOODLE, "50.00", "100.000", "75"),
        (BLACKBOARD, "Pts: 50", "Pts: 1,000", "750"),
        (BLACKBOARD, "50 Score] |3", "0 Text] |3", "15"),
    ],
)
def test_maxima(text, old, new, expected):
    text = text.replace(old, new)
    assert fill(cells(text), MARKS[:1])[0] == cells(text, expected)


@pytest.mark.parametrize("column", ["Lab 2 (12)", "lab 2", "12"])
def test_a_column_is_chosen_by_header_title_or_id(column):
    assert fill_in(TWO_COLUMNS, MARKS, column=column)[0].endswith(b"A,,15\n")


def test_a_column_with_the_assignments_name_needs_no_option():
    filled, _ = fill_in(TWO_COLUMNS, [mark("501", 16, "lab_1")], assignment="lab_1")
    assert filled.endswith(b"A,8,\n")


@pytest.mark.parametrize(
    "data, options, cause",
    [
        (TWO_COLUMNS, {}, r"--column:\n  Lab 1 \(11\)\n  Lab 2 \(12\)$"),
        (cells(CANVAS), {"column": "Final Score"}, "no column that takes marks"),
        (cells(BLACKBOARD), {"column": "Total"}, "no column that takes marks"),
        (cells(CANVAS), {"assignment": "nope"}, "These have marks: rope"),
        (cells(CANVAS).replace("50.00", "lots"), {}, "maximum .* 'lots'"),
        (cells(SPANISH_BLACKBOARD).replace(": 50", ": 1.000"), {}, "maximum .* '1.000'"),
        (cells(MOODLE).replace('"Maximum grade"', "Scale"), {}, "grade type to Point"),
        (cells(MOODLE).replace("Participant 5", "Participant 6"), {}, "same course and assignment"),
        (cells(MOODLE).splitlines()[0], {}, "no students"),
        (TWO_COLUMNS.replace(b"Ada,501,A,,", b"L, Ada,501,A,,3"), {}, "line 3 has more cells"),
        (TWO_COLUMNS.replace(b"Ada", b'"Ada'), {}, "line 3 has a stray quotation mark"),
        (b"Student,ID,Section\nAda,501,A\n", {}, "no column that takes marks"),
        (b"name,score\nada,3\n", {}, "not a Canvas"),
        (b"", {}, "not a Canvas"),
        (b"PK\x03\x04", {}, "workbook"),
    ],
)
def test_clear_errors(data, options, cause):
    with pytest.raises(PosencError, match=cause):
        fill_in(data if isinstance(data, bytes) else data.encode(), MARKS, **options)


def test_nothing_graded():
    with pytest.raises(PosencError, match="posenc grade"):
        fill(cells(CANVAS), [mark("501", None, status="missing")])


def test_files_are_not_overwritten(tmp_path, monkeypatch):
    monkeypatch.setattr(export, "read_marks", lambda course: MARKS)
    template, output = tmp_path / "in.csv", tmp_path / "out.csv"
    with pytest.raises(PosencError, match="Cannot read the template"):
        export_marks(tmp_path, template, output)

    template.write_bytes(cells(CANVAS).encode())
    with pytest.raises(PosencError, match="template itself"):
        export_marks(tmp_path, template, tmp_path / ".." / tmp_path.name / "in.csv", overwrite=True)

    output.write_text("edited")
    with pytest.raises(PosencError, match="--overwrite"):
        export_marks(tmp_path, template, output)
    assert output.read_text() == "edited"

    lines = export_marks(tmp_path, template, output, overwrite=True)
    assert export_marks(tmp_path, template, output) == lines
    assert output.read_bytes() == cells(CANVAS, "37.50", "0.00").encode()
    assert template.read_bytes() == cells(CANVAS).encode()
    assert sorted(tmp_path.iterdir()) == [template, output]

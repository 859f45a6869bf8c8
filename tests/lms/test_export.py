"""Synthetic gradebook files, laid out as each LMS writes them, are filled in."""

import csv
import io

import pytest
from hypothesis import given
from hypothesis import strategies as st

from autograder.classroom.gradebook.marks import Mark
from autograder.classroom.gradebook.totals import chosen_marks, totals
from autograder.classroom.lms.template import Template
from autograder.classroom.people.matching import Known, match_for_export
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
BRIGHTSPACE = """\
OrgDefinedId,Username,Last Name,First Name,Quiz Points Grade <Numeric MaxPoints:5>,\
rope Points Grade <Numeric MaxPoints:50 Weight:10 Category:Labs>,End-of-Line Indicator
#9,#501,Lovelace,Ada,3,<a>,#
#8,#502,Müller,Zoë,,<b>,#
"""
# What each upload must be: who the students are, our column, and what else the LMS insists on.
CANVAS_UPLOAD = """\
Student,ID,SIS User ID,SIS Login ID,Section,RoPE (812)
,,,,,Manual Posting
    Points Possible,,,,,50.00
"Lovelace, Ada",501,502,ada,A,37.50
"Müller, Zoë",502,777,zoe,A,0.00
"""
MOODLE_UPLOAD = """\
Identifier,"Full name","Email address",Grade,"Last modified (grade)"
"Participant 501","Ada Lovelace",ada@example.org,37.50,-
"Participant 502","Zoë Müller",zoe@example.org,0.00,"Monday, 2 March, 9:00"
"""
GERMAN_MOODLE_UPLOAD = """\
ID,"Vollständiger Name",Bewertung,"Zuletzt geändert"
Teilnehmer/in501,"Ada Lovelace","37,50",-
Teilnehmer/in502,"Zoë Müller","0,00",-
"""
BLACKBOARD_UPLOAD = """\
"Last Name"\t"First Name"\t"Username"\t"Student ID"\t\
"RoPE [part 1], 2 [Total Pts: 50 Score] |337483"
"Lovelace"\t"Ada"\t"501"\t"9"\t"37.5"
"Müller"\t"Zoë"\t"502"\t"8"\t"0"
"""
SPANISH_BLACKBOARD_UPLOAD = """\
Apellidos;Nombre;Nombre de usuario;RoPE [Puntos totales: 50 Puntuación] |8
Lovelace;Ada;501;37,5
Müller;Zoë;502;0
"""
BRIGHTSPACE_UPLOAD = """\
OrgDefinedId,Username,rope Points Grade <Numeric MaxPoints:50 Weight:10 Category:Labs>,\
End-of-Line Indicator
#9,#501,37.5,#
#8,#502,0,#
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


def fill_in(data, marks, column=None, assignment=None):
    assignments = [assignment] if assignment else []
    template, marks = Template.read(data, column, assignments), chosen_marks(marks, assignments)
    known = [Known(student) for student in totals(marks)]
    return template.filled(marks, match_for_export(template.lms, template.worksheet, known))


def fill(text, marks=MARKS, **options):
    """The marks that are uploaded for 501 and 502, and the summary."""
    data, lines = fill_in(text.encode(), marks, **options)
    header, *rows = csv.reader(io.StringIO(data.decode()), delimiter="\t" if b"\t" in data else ",")
    column = header.index("Grade") if "Grade" in header else -1
    by_id = {n: row[column] for n in ("501", "502") for row in rows if _is_row_of(n, row, header)}
    return [by_id.get("501"), by_id.get("502")], "\n".join(lines)


def _is_row_of(student, row, header):
    return (
        student
        in row[next(header.index(h) for h in ("ID", "Identifier", "Username") if h in header)]
    )


@pytest.mark.parametrize("ending", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize(
    "bom, encoding",
    [("", "utf-8"), ("", "cp1252")] + [("\ufeff", f"utf-{n}") for n in ("8", "16-le", "16-be")],
)
@pytest.mark.parametrize(
    "text, upload",
    [
        (CANVAS, CANVAS_UPLOAD),
        [text.replace(",", ";").replace(".", ",") for text in (CANVAS, CANVAS_UPLOAD)],
        (MOODLE, MOODLE_UPLOAD),
        (MOODLE.rstrip(), MOODLE_UPLOAD.rstrip()),
        (GERMAN_MOODLE, GERMAN_MOODLE_UPLOAD),
        (BLACKBOARD, BLACKBOARD_UPLOAD),
        (SPANISH_BLACKBOARD, SPANISH_BLACKBOARD_UPLOAD),
        (BRIGHTSPACE, BRIGHTSPACE_UPLOAD),
    ],
    ids=[
        "canvas",
        "semicolons",
        "moodle",
        "unended",
        "german",
        "blackboard",
        "spanish",
        "brightspace",
    ],
)
def test_the_upload_holds_no_other_mark_or_comment(text, upload, bom, encoding, ending):
    text, upload = (bom + file.replace("\n", ending) for file in (text, upload))
    filled, _ = fill_in(cells(text).encode(encoding), MARKS, assignment="rope")
    assert filled == upload.encode(encoding)


def test_two_columns_from_one_template_do_not_carry_each_other():
    first, second = (fill_in(TWO_COLUMNS, MARKS, column)[0] for column in ("Lab 1", "Lab 2"))
    assert first == b"Student,ID,Section,Lab 1 (11)\nPoints Possible,,,10\nAda,501,A,7.5\n"
    assert second == b"Student,ID,Section,Lab 2 (12)\nPoints Possible,,,20\nAda,501,A,15\n"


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
    assert fill_in(written(lambda n: "").encode(), marks)[0].decode() == written(lambda n: 2 * n)


def test_the_total_covers_assignments_that_anyone_was_graded_in():
    marks = [mark("501", 15), mark("501", 5, "lab", awaiting=2, max_score=5), mark("502", 10)]
    marks += [mark("502", None, "lab", "missing", max_score=5), mark("501", None, "x", "missing")]
    filled, summary = fill(cells(CANVAS_TOTAL), [*marks, mark("600", 1)])
    assert filled == ["40.00", "20.00"]
    assert "total for lab, rope: out of 25 points, scaled to 50" in summary
    assert "until then (1):\n  Lovelace, Ada (501): 2" in summary
    assert "Müller, Zoë (502): no lab" in summary
    assert "keeps what it has (1):\n  Student, Test (599)" in summary
    assert "not matched to a row of the file (1):\n  600" in summary
    assert fill(cells(CANVAS), marks, assignment="lab")[0] == ["50.00", None]


def test_a_student_with_an_unreadable_notebook_is_left_out():
    marks = [*MARKS, mark("501", 20, "lab"), mark("502", None, "lab", "unreadable")]
    filled, summary = fill(cells(CANVAS_TOTAL), marks)
    assert filled == ["43.75", None]
    assert "(502): lab could not be read" in summary


def test_marks_in_the_file_are_left_alone_or_listed():
    filled, summary = fill(cells(CANVAS, "12", "44.00"), MARKS[:1])
    assert filled == ["37.50", None]
    assert "(501): 12 is now 37.50" in summary and "(502): 44.00, no graded notebook" in summary

    filled, summary = fill(cells(CANVAS, "37.5", "EX"))
    assert filled == ["37.5", None]
    assert "Replaced" not in summary and "(502): EX, excused" in summary

    assert "Replaced" not in fill(cells(BLACKBOARD, "Needs Grading"))[1]


def test_extra_credit_is_capped_only_where_the_lms_would_drop_it():
    assert fill(cells(CANVAS), [mark("501", 22)])[0] == ["55.00", None]
    filled, summary = fill(cells(MOODLE), [mark("501", 22)])
    assert filled == ["50.00", None] and "(501): earned 55" in summary


def test_a_locked_moodle_grade_is_pointed_out():
    assert "Locked in Moodle" in fill(cells(MOODLE).replace("Yes", "No"))[1]


def test_folders_named_after_logins_are_matched():
    filled, summary = fill(cells(CANVAS), [mark("Ada", 15)])
    assert filled == ["37.50", None] and 'matched by "SIS Login ID"' in summary
    assert fill(cells(MOODLE), [mark("zoe@example.org", 15)])[0] == [None, "37.50"]


def test_ids_that_were_saved_as_floats_are_matched():
    assert fill(cells(CANVAS.replace('",501,', '",501.0,')))[0] == ["37.50", "0.00"]


def test_one_students_number_is_not_taken_for_anothers_id():
    assert fill(cells(CANVAS), [mark("502", 15)])[0] == [None, "37.50"]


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
    assert fill(cells(text.replace(old, new)), MARKS[:1])[0] == [expected, None]


@pytest.mark.parametrize("column", ["Lab 2 (12)", "lab 2", "12"])
def test_a_column_is_chosen_by_header_title_or_id(column):
    assert fill_in(TWO_COLUMNS, MARKS, column=column)[0].endswith(b"A,15\n")


def test_a_column_with_the_assignments_name_needs_no_option():
    filled, _ = fill_in(TWO_COLUMNS, [mark("501", 16, "lab_1")], assignment="lab_1")
    assert filled.endswith(b"A,8\n")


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

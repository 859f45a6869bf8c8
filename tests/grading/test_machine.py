"""A busy machine, a failing disk or a hostile upload costs nobody a mark."""

import errno
import json
import os
import sqlite3
import sys
import tracemalloc
from contextlib import closing
from pathlib import Path

import pytest
from sqlalchemy import event
from sqlalchemy.engine import Engine

from autograder.cli import main
from autograder.notebook.cells import Unreadable, read_cells
from autograder.sandbox import meter
from benchmarks.synthetic import answered, cell_of, save, solved, submit, untouched

from .tools import (
    POINTS,
    RIGHT_ROPE,
    ROPE,
    WRITTEN,
    grade,
    gradebook,
    make_zip,
    new_cell,
    notes,
    points,
    rope_that,
    rows,
    run,
    with_rope,
)

linux = pytest.mark.skipif(sys.platform != "linux", reason="pauses a process")
# The worker stops itself on its first call, and a child wakes it.
PAUSE = """import os, signal, subprocess
if not globals().get('paused'):
    wake = f'sleep {seconds}; kill -CONT {{os.getpid()}}'
    globals()['paused'] = subprocess.Popen(wake, shell=True)
    os.kill(os.getpid(), signal.SIGSTOP)"""


def fails(capsys, *words):
    assert main([str(word) for word in words]) == 2
    return capsys.readouterr().err


@linux
def test_a_pause_longer_than_the_time_limit_costs_nothing():
    card = run(rope_that(PAUSE.format(seconds=2.5)), seconds=1.5)
    assert points(card) == POINTS and card.notes == []


@linux
def test_a_worker_that_gets_no_turn_leaves_the_notebook_ungraded(course, monkeypatch, capsys):
    monkeypatch.setattr(meter, "PATIENCE_FACTOR", 0)
    monkeypatch.setattr(meter, "PATIENCE_SECONDS", 3)
    submit(course, "ada", ROPE, rope_that(PAUSE.format(seconds=60)))
    submit(course, "bo", ROPE, solved(ROPE))
    assert main(["grade", str(course), "--no-sandbox"]) == 2
    assert [(r["status"], r["score"]) for r in rows(course).values()] == [
        ("ungraded", ""),
        ("graded", "11"),
    ]
    assert "too busy" in capsys.readouterr().out


def test_only_time_spent_computing_is_final(course, tmp_path, capsys):
    trouble = tmp_path / "trouble"
    trouble.touch()
    troubles = {"killed": "os.kill(os.getpid(), 9)", "waits": "time.sleep(99)"}
    for student, statement in troubles.items():
        lines = f"import os, time\nif os.path.exists({str(trouble)!r}): {statement}"
        submit(course, student, ROPE, rope_that(lines))
    submit(course, "loops", ROPE, rope_that("while True: pass"))
    assert [row["score"] for row in grade(course, "--timeout=1").values()] == ["7", "7", "7"]
    trouble.unlink()
    assert [row["score"] for row in grade(course, "--timeout=1").values()] == ["11", "7", "11"]
    assert "2 graded now, 1 unchanged" in capsys.readouterr().out


@pytest.mark.parametrize(
    "source",
    ["!" + "python" * 100_000, "{" * 40 + ":", "x = " + "(" * 10**6, "a=1\n" * 90_000 + "?("],
    ids=range(4),
)
def test_a_cell_made_to_be_slow_to_read_is_read_under_the_limits(source):
    notebook = solved(ROPE)
    notebook["cells"].append(new_cell(source))
    assert points(run(notebook, seconds=1)) == POINTS


def test_a_loop_of_checks_runs_into_the_time_limit():
    loop = "while True:\n    try: check('rope', lambda x, p, b: x)\n    except AssertionError: pass"
    card = run(with_rope(f"{RIGHT_ROPE}\n{loop}"), seconds=1)
    assert points(card) == POINTS and "time limit of 1 s" in notes(card)


def test_a_notebook_has_a_limit_of_its_own(monkeypatch):
    monkeypatch.setattr("autograder.notebook.passes.NOTEBOOK_FACTOR", 2)
    notebook = solved(ROPE)
    notebook["cells"][2:2] = [new_cell(f"while True: {n}") for n in range(500)]
    card = run(notebook, seconds=0.5)
    assert points(card) == POINTS and "some added cells were not run" in notes(card)


@pytest.mark.parametrize("value", ["{}", "[]", '"ab"', "1.5"])
def test_49_mb_of_tiny_values_is_refused_in_little_memory(value, tmp_path):
    path = tmp_path / "x.ipynb"
    path.write_text('{"cells": [' + f"{value}," * (49 * 10**6 // (len(value) + 1)) + "{}]}")
    tracemalloc.start()
    with pytest.raises(Unreadable, match="limit of 2,000,000"):
        read_cells(path)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 3 * path.stat().st_size


def test_commas_inside_text_are_no_reason_to_refuse(tmp_path):
    notebook = solved(ROPE)
    printed = {"output_type": "stream", "name": "stdout", "text": '[1,"{' * 1_500_000}
    cell_of(notebook, "rope")["outputs"] = [printed]
    assert len(read_cells(save(notebook, tmp_path / "x.ipynb"))) == len(notebook["cells"])


def test_too_many_lines_are_refused(tmp_path):
    with pytest.raises(Unreadable, match="100,000 lines"):
        read_cells(save(with_rope("\n" * 100_001), tmp_path / "x.ipynb"))


@pytest.mark.parametrize("at", [0, 40])
def test_a_merge_conflict_is_named(at, tmp_path):
    lines = json.dumps(solved(ROPE), indent=1).splitlines()
    lines[at : at + 1] = ["<<<<<<< HEAD", lines[at], "=======", lines[at], ">>>>>>> main"]
    (tmp_path / "x.ipynb").write_text("\r\n".join(lines))
    with pytest.raises(Unreadable, match="merge conflict"):
        read_cells(tmp_path / "x.ipynb")


def test_a_heap_of_modules_and_an_endless_name_stop_nobody(course, tmp_path):
    files = {f"ada/m{n}.py": "#" * 10**6 for n in range(40)} | {f"ada/{'m' * 9000}.py": ""}
    files |= {"ada/a.ipynb": solved(ROPE), f"ada/{'_a' * 30_000}": ""}
    assert grade(course, make_zip(tmp_path / "x.zip", files))["ada"]["score"] == "11"


def nearly_blank(where):
    blank, line = untouched(ROPE), "!pip install numpy\n# to do\nimport math"
    if where == "a new cell":
        blank["cells"].insert(1, new_cell(f"{line}\nprint('hello')"))
        return blank
    return answered(blank, {where: f"{line}\n{cell_of(blank, where)['source']}"})


@pytest.mark.parametrize("where", ["a new cell", "rope-answer"])
def test_a_copy_with_no_answers_never_displaces_work(course, tmp_path, where, capsys):
    first = {"able_101_1_a.ipynb": solved(ROPE), "baker_102_2_a.ipynb": nearly_blank(where)}
    second = {"able_101_3_a.ipynb": nearly_blank(where), "baker_102_4_a.ipynb": solved(ROPE)}
    second |= {"baker_102_5_a.ipynb": nearly_blank(where)}
    grade(course, make_zip(tmp_path / "1.zip", first))
    table = grade(course, make_zip(tmp_path / "2.zip", second))
    assert [row["score"] for row in table.values()] == ["11", "11"]
    assert capsys.readouterr().out.count("no answers") == 2


@pytest.mark.parametrize("name", ["why RoPE?", "100%25 [x] {y} #1"])
def test_a_course_in_an_oddly_named_folder_uses_its_own_gradebook(course, name):
    submit(course, "ada", ROPE, solved(ROPE))
    grade(course)
    with gradebook(course) as book:
        book.find_grade(WRITTEN, ROPE, ROPE, "ada").manual_score = 2
        book.db.commit()
    renamed = course.rename(course.with_name(name))
    assert grade(renamed)["ada"]["score"] == "13"
    assert list(renamed.parent.iterdir()) == [renamed]


@pytest.mark.parametrize("kept", [0, 0.001, 0.5, 0.98])
def test_a_gradebook_that_was_cut_short(course, kept, capsys):
    submit(course, "ada", ROPE, solved(ROPE))
    database = course / "gradebook.db"
    os.truncate(database, int(kept * database.stat().st_size))
    before = database.read_bytes()
    said = fails(capsys, "grade", course, "--no-sandbox")
    assert f"{database} is damaged or cut short" in said and "backup" in said
    assert database.read_bytes() == before


@pytest.mark.parametrize(
    ("pragma", "cause"),
    [
        ("busy_timeout = 0", "is locked by another program"),
        ("query_only = 1", "cannot be written to"),
        ("max_page_count = 1", "disk is full"),
    ],
)
def test_a_gradebook_that_cannot_be_written(course, pragma, cause, capsys):
    for number in range(200 if "full" in cause else 1):
        submit(course, f"{'a' * 100}{number}", ROPE, {"cells": []})

    def restrict(connection, record):
        connection.execute(f"pragma {pragma}")

    event.listen(Engine, "connect", restrict)
    try:
        with closing(sqlite3.connect(course / "gradebook.db")) as other:
            if "locked" in cause:
                other.execute("begin exclusive")
            said = fails(capsys, "grade", course, "--no-sandbox")
    finally:
        event.remove(Engine, "connect", restrict)
    assert str(course / "gradebook.db") in said and cause in said


def test_a_full_disk_names_the_file_and_the_next_run_finishes(course, monkeypatch, capsys):
    def no_space(path, data):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    submit(course, "ada", ROPE, solved(ROPE))
    with monkeypatch.context() as patch:
        patch.setattr(Path, "write_bytes", no_space)
        said = fails(capsys, "grade", course, "--no-sandbox")
    assert f"{ROPE}.ipynb: No space left" in said and "Free some space" in said
    assert grade(course)["ada"]["score"] == "11"


def test_damaged_and_missing_files_of_the_course_are_named(course, tmp_path, capsys):
    download = make_zip(tmp_path / "x.zip", {"able_101_1_a.ipynb": solved(ROPE)})
    grade(course, download)
    (tmp_path / "in.csv").write_text("Student,ID,Section,RoPE (7)\nSynthetic,101,A,\n")
    export = ["export", course, "--template", tmp_path / "in.csv", "--output", tmp_path / "out.csv"]
    result, receipt = (
        course / f".posenc/{k}/101/{ROPE}/{ROPE}.json" for k in ("results", "receipts")
    )
    wrong_type = result.read_text().replace('"points": 4.0', '"points": "4"')
    for damage in ["null", "[]", '{"format": 2', '{"format": "2"}', '{"format": 1}', wrong_type]:
        result.write_text(damage)
        said = fails(capsys, *export)
        assert f"{result} is damaged" in said and "Run `posenc grade`" in said
    receipt.write_text("null")
    (course / "gradebook.db").unlink()
    config = course / "nbgrader_config.py"
    config.write_text(config.read_text().replace('os.environ["POSENC_SEED"]', "#"))
    assert grade(course, download)["101"]["score"] == "11"
    said = capsys.readouterr().out
    for warning in (result, receipt, "gradebook.db was missing", "sets no secret seed"):
        assert str(warning) in said
    result.write_text('{"format": 99}')
    assert "newer posenc" in fails(capsys, "grade", course, "--no-sandbox")

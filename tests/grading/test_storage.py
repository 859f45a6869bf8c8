"""Trouble with the course's own files is named, with its remedy, and loses nothing."""

import errno
import os
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest
from sqlalchemy import event
from sqlalchemy.engine import Engine

from autograder.cli import main
from benchmarks.synthetic import solved, submit

from .tools import (
    ROPE,
    WRITTEN,
    grade,
    gradebook,
    make_zip,
    rope_that,
)

pytestmark = pytest.mark.long


def fails(capsys, *words):
    assert main([str(word) for word in words]) == 2
    return capsys.readouterr().err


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
    config = course / "nbgrader_config.py"
    config.write_text(config.read_text().replace('os.environ["POSENC_SEED"]', "#"))
    assert grade(course, download)["101"]["score"] == "11"
    said = capsys.readouterr().out
    for warning in (result, receipt, "sets no secret seed"):
        assert str(warning) in said
    result.write_text('{"format": 99}')
    assert "newer posenc" in fails(capsys, "grade", course, "--no-sandbox")


def test_a_gradebook_that_has_gone_is_pointed_out(course, capsys):
    submit(course, "ada", ROPE, solved(ROPE))
    grade(course)
    (course / "gradebook.db").unlink()
    assert grade(course)["ada"]["score"] == "11"
    assert "gradebook.db was missing" in capsys.readouterr().out


def test_a_large_data_file_of_the_instructors_reaches_the_notebook(course):
    (course / "source" / ROPE / "data.bin").write_bytes(bytes(20 * 10**6))
    submit(course, "ada", ROPE, rope_that("assert open('data.bin').seek(0, 2) == 20 * 10**6"))
    assert grade(course)["ada"]["score"] == "11"

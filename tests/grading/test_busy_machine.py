"""The machine's slowness never becomes a mark."""

import sys

import pytest

from autograder.cli import main
from autograder.sandbox import meter
from benchmarks.synthetic import solved, submit

from .tools import (
    POINTS,
    ROPE,
    grade,
    points,
    rope_that,
    rows,
    run,
)

pytestmark = pytest.mark.long

linux = pytest.mark.skipif(sys.platform != "linux", reason="pauses a process")
# The worker stops itself on its first call, and a child wakes it.
PAUSE = """import os, signal, subprocess
if not globals().get('paused'):
    wake = f'sleep {seconds}; kill -CONT {{os.getpid()}}'
    globals()['paused'] = subprocess.Popen(wake, shell=True)
    os.kill(os.getpid(), signal.SIGSTOP)"""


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

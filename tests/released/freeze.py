"""Makes the fixture of a release. Run it with that release's Python, in that release's checkout:

    python PATH/TO/freeze.py OUTPUT.tar.xz

The archive holds a graded and marked course of synthetic students, and the release's interface.
"""

import json
import shutil
import sys
import tarfile
import zipfile
from pathlib import Path
from tempfile import TemporaryDirectory

ROPE, WRITTEN = "22_07_rope", "values-not-rotated"


def canvas_zip(path):
    from benchmarks.synthetic import answered, cell_of, solved, untouched

    right = solved(ROPE)
    clockwise = cell_of(right, "rope-answer")["source"].replace("np.sin(", "-np.sin(")
    files = {
        f"able_101_9001_{ROPE}.ipynb": json.dumps(right),
        f"baker_LATE_102_9002_{ROPE}.ipynb": json.dumps(
            answered(right, {"rope-answer": clockwise})
        ),
        f"baker_LATE_102_9003_{ROPE}.pdf": "%PDF",
        f"charlie_103_9004_{ROPE}.ipynb": json.dumps(right)[:500],
        f"dog_104_9005_{ROPE}.ipynb": json.dumps(untouched(ROPE)),
    }
    with zipfile.ZipFile(path, "w") as archive:
        for name, content in files.items():
            archive.writestr(name, content)


def mark_by_hand(course):
    from nbgrader.api import Gradebook

    with Gradebook(f"sqlite:///{course / 'gradebook.db'}", "course") as book:
        for student, cell, score in [
            ("101", WRITTEN, 2),
            ("102", WRITTEN, 0.5),
            ("102", "rope", 3),
        ]:
            grade = book.find_grade(cell, ROPE, ROPE, student)
            grade.manual_score, grade.needs_manual_grade = score, False
        book.find_grade("rope", ROPE, ROPE, "101").extra_credit = 0.25
        book.find_comment(WRITTEN, ROPE, ROPE, "101").manual_comment = "Clear, and très bien."
        book.find_comment("rope-answer", ROPE, ROPE, "102").manual_comment = "Only the sign."
        book.db.commit()


def anonymous(member):
    member.uid = member.gid = 0
    member.uname = member.gname = ""
    return member


def freeze(output):
    sys.path.insert(1, str(Path.cwd()))
    import interface

    from autograder.cli import main

    with TemporaryDirectory() as scratch:
        course, download = Path(scratch, "course"), Path(scratch, "submissions.zip")
        canvas_zip(download)
        assert main(["init", str(course)]) == 0
        assert main(["grade", str(course), str(download)]) == 0
        mark_by_hand(course)
        assert main(["grade", str(course)]) == 0
        shutil.rmtree(course / "release")  # it is made from source/, and would add a third
        described = {
            "functions": interface.functions(),
            "flags": {command: interface.flags(command) for command in interface.COMMANDS},
            "exercises": interface.exercises(),
        }
        Path(scratch, "interface.json").write_text(json.dumps(described))
        shutil.copy("notebooks/00_start_here.ipynb", scratch)
        with tarfile.open(output, "w:xz") as archive:
            for path in sorted(Path(scratch).iterdir()):
                archive.add(path, path.name, filter=anonymous)


if __name__ == "__main__":
    freeze(sys.argv[1])

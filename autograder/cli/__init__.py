"""The `posenc` command: its arguments. What each one does is in commands.py."""

import argparse
import math
import os
import sys
import sysconfig
from collections.abc import Callable, Sequence
from importlib.metadata import version
from pathlib import Path

from autograder.errors import PosencError
from autograder.sandbox.limits import Limits
from autograder.studying.workspace import DEFAULT_FOLDER

from . import commands

EXAMPLES = """\
to learn:  posenc lab
to teach:  posenc init my-course
           posenc grade my-course submissions.zip
           posenc export my-course --template gradebook.csv --output marks.csv"""


def main(argv: Sequence[str] | None = None) -> int:
    words = list(sys.argv[1:] if argv is None else argv)
    if words[:1] == ["lab"]:
        options = _parse_lab(words[1:])
    else:
        options = _parser().parse_args(words or ["--help"])
    for stream in (sys.stdout, sys.stderr):
        if hasattr(stream, "reconfigure"):
            stream.reconfigure(errors="replace")  # a Windows pipe has no ✓
    # nbgrader calls `alembic`, and JupyterLab's terminal `posenc`, even if nothing was activated.
    os.environ["PATH"] = os.pathsep.join([sysconfig.get_path("scripts"), *os.get_exec_path()])
    try:
        return options.run(options)
    except (PosencError, OSError) as error:
        print(f"posenc: {commands.printable(str(error))}", file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        print("\nStopped. Nothing is lost: run the same command to carry on.", file=sys.stderr)
        return 130


def _parse_lab(words: list[str]) -> argparse.Namespace:
    """In `posenc lab --port 9000`, the 9000 is JupyterLab's and not a folder."""
    ours, theirs = ["lab"], list[str]()
    flags = ("--no-browser", "--allow-root", "--debug", "-y")
    for previous, word in zip(["", *words], words, strict=False):
        is_value = previous in theirs and previous.startswith("-") and "=" not in previous
        is_folder = not word.startswith("-") and not (is_value and previous not in flags)
        (ours if is_folder or word in ("--solutions", "-h", "--help") else theirs).append(word)
    return _parser().parse_args(ours, argparse.Namespace(jupyter_options=theirs))


def _positive(kind: Callable[[str], float]) -> Callable[[str], float]:
    def positive_number(text: str) -> float:
        if not (math.isfinite(number := kind(text)) and 0 < number <= 1e6):
            raise argparse.ArgumentTypeError(f"{text} is not above 0 and at most 1000000")
        return number

    return positive_number


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="posenc",
        description="A Jupyter course on positional encoding in transformers.",
        epilog=EXAMPLES,
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument("--version", action="version", version=f"posenc {version('posenc')}")
    subparsers = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)

    def command(run: Callable[[argparse.Namespace], int], summary: str) -> Callable[..., object]:
        sub = subparsers.add_parser(run.__name__, help=summary, description=run.__doc__)
        sub.set_defaults(run=run)
        return sub.add_argument

    def limit(add: Callable[..., object], flag: str, field: str, unit: str, text: str) -> None:
        kind = _positive(float if field == "seconds" else int)
        details = {"dest": field, "metavar": unit, "default": getattr(Limits, field)}
        add(flag, type=kind, help=f"{text} (default: %(default)s)", **details)

    add = command(commands.lab, "open the course in JupyterLab")
    add(
        "folder",
        metavar="DIR",
        nargs="?",
        type=Path,
        default=DEFAULT_FOLDER,
        help="where your notebooks are kept (default: %(default)s)",
    )
    add("--solutions", action="store_true", help="copy the solved notebooks too, to DIR/solutions")

    add = command(commands.check, "score your saved notebooks")
    add(
        "paths",
        metavar="PATH",
        nargs="*",
        type=Path,
        help=f"notebooks or folders (default: {DEFAULT_FOLDER}, else this folder)",
    )
    add("--json", action="store_true", help="print a JSON list, one entry per exercise")
    limit(add, "--timeout", "seconds", "SECONDS", "time for each cell and each check")

    add = command(commands.reset, "get a fresh copy of a notebook, and keep the old one")
    add("notebook", metavar="NOTEBOOK", help="a path, or a name such as 22_07_rope, 22.7 or lab_a")

    add = command(commands.init, "make an nbgrader course")
    add("course", metavar="COURSE", type=Path, help="a new or empty folder")

    add = command(commands.grade, "grade a class: marks, feedback and a report")
    add("course", metavar="COURSE", type=Path, help="the folder made by `posenc init`")
    add(
        "submissions",
        metavar="SUBMISSIONS",
        nargs="?",
        type=Path,
        help="a Canvas, Moodle or Blackboard zip, a folder of the same files, or a folder with a "
        "subfolder per student (default: COURSE/submitted)",
    )
    add("--force", action="store_true", help="grade unchanged notebooks again; manual marks stay")
    add("--jobs", type=_positive(int), metavar="N", help="notebooks at once (default: cores, to 8)")
    add("--no-sandbox", action="store_true", help="run students' code with your own rights")
    limit(add, "--timeout", "seconds", "SECONDS", "time for each cell and each check")
    limit(add, "--memory", "memory_mb", "MB", "memory for each notebook")
    limit(add, "--processes", "processes", "N", "processes for each notebook")
    limit(add, "--file-size", "file_mb", "MB", "size of a file that a notebook writes")
    limit(add, "--output-size", "output_kb", "KB", "printed output kept of each notebook")

    add = command(commands.export, "fill in the gradebook file of Canvas, Moodle or Blackboard")
    add("course", metavar="COURSE", type=Path, help="a course that has been graded")
    add("--template", metavar="LMS.csv", type=Path, required=True, help="the file from your LMS")
    add("--output", metavar="OUT.csv", type=Path, required=True, help="the file to upload")
    add("--assignment", metavar="NAME", help="one assignment (default: the total of those graded)")
    add("--column", metavar="HEADING", help="the column to fill, where there are several")
    add("--overwrite", action="store_true", help="replace OUT.csv if it exists")

    add = command(commands.build, "for authors: generate the notebooks from solutions/src")
    add("names", metavar="NOTEBOOK", nargs="*", help="rebuild these (default: the stale ones)")
    add("--check", action="store_true", help="write nothing, and fail if any is stale")
    return parser

"""`posenc lab`, `check` and `reset`."""

import json
import sys
from argparse import Namespace
from pathlib import Path
from textwrap import fill, indent

from autograder.checks.cards import SIGNS
from autograder.sandbox.limits import Limits
from autograder.studying.workspace import DEFAULT_FOLDER

from .common import AddCommand, add_limit, printable, quick_imports


def declare(command: AddCommand) -> None:
    add = command(lab, "open the course in JupyterLab")
    add(
        "folder",
        metavar="DIR",
        nargs="?",
        type=Path,
        default=DEFAULT_FOLDER,
        help="where your notebooks are kept (default: %(default)s)",
    )
    add("--solutions", action="store_true", help="copy the solved notebooks too, to DIR/solutions")

    add = command(check, "score your saved notebooks")
    add(
        "paths",
        metavar="PATH",
        nargs="*",
        type=Path,
        help=f"notebooks or folders (default: {DEFAULT_FOLDER}, else this folder)",
    )
    add("--json", action="store_true", help="print a JSON list, one entry per exercise")
    add_limit(add, "--timeout", "seconds", "SECONDS", "time for each cell and each check")

    add = command(reset, "get a fresh copy of a notebook, and keep the old one")
    add("notebook", metavar="NOTEBOOK", help="a path, or a name such as 22_07_rope, 22.7 or lab_a")


def lab(options: Namespace) -> int:
    """Copy any missing notebooks to DIR, never overwriting one, and open JupyterLab there.
    Other options, such as --port and --no-browser, go to JupyterLab."""
    from autograder.studying.lab import launch
    from autograder.studying.progress import refresh_start_page
    from autograder.studying.workspace import fill_folder

    copied = fill_folder(options.folder, solutions=options.solutions)
    refresh_start_page(options.folder)
    print(
        f"Your notebooks are in {options.folder} ({copied} new). Ctrl-C stops JupyterLab.",
        flush=True,
    )
    launch(options.folder, options.jupyter_options)
    return 0


def check(options: Namespace) -> int:
    """Run saved notebooks from top to bottom and score each exercise. The exit status is 0 if
    all pass, 1 if some do not, and 2 if a notebook cannot be read."""
    with quick_imports():
        from autograder.sandbox.process import Setting
        from autograder.studying.checking import check_notebooks

    rows, unreadable = [], False
    for path, card in check_notebooks(options.paths, Setting(Limits(options.seconds))):
        if isinstance(card, Exception):
            print(printable(f"posenc: {path} {card}."), file=sys.stderr)
            unreadable = True
            continue
        lines = [f"{path}"]
        for test in card.master.having("test"):
            score = card.scores[test]
            rows.append(
                {
                    "notebook": card.master.name,
                    "exercise": score.id,
                    "status": score.status,
                    "points": score.points,
                    "max_points": test.points,
                    "mistake": score.mistake,
                }
            )
            points = f"{score.points:g}/{test.points:g}"
            lines.append(
                f"  {SIGNS[score.status]} {score.id:28} {points:5} {score.verdict.headline}"
            )
            if score.status == "failed":
                lines.append(
                    indent(f"{fill(score.advice, 90)}\n{score.evidence}".rstrip(), " " * 6)
                )
        if not options.json:
            lines += [f"  Note: {note}" for note in card.notes]
            print(printable("\n".join(lines)), flush=True)
    passed = sum(row["status"] == "passed" for row in rows)
    if options.json:
        print(json.dumps(rows, indent=1))
    elif rows:
        earned, most = (sum(row[key] for row in rows) for key in ("points", "max_points"))  # type: ignore
        print(f"\n{passed} of {len(rows)} exercises passed: {earned:g} of {most:g} points.")
        print("Written answers are not counted: compare yours with those in the solutions.")
    return 2 if unreadable else int(passed < len(rows))


def reset(options: Namespace) -> int:
    """Replace a notebook with a fresh copy. Yours is kept in the subfolder old/."""
    from autograder.studying.workspace import reset

    fresh, kept = reset(options.notebook)
    print(f"{fresh} is a fresh copy." + (f" Your old one is {kept}." if kept else ""))
    print("If it is open in JupyterLab, choose File > Reload Notebook from Disk.")
    return 0

"""The points that a notebook's text states. They follow its metadata, which alone counts."""

import re
from typing import Any

DROPPED = "dropped"  # the tag of a graded cell that no longer counts
STUB = "YOUR ANSWER HERE"
STATED = re.compile(
    r"^(\*|\*\*Your answer\*\* \()(?:Optional, )?[\d.]{1,8} points?(?= · |, marked)", re.MULTILINE
)


def points_in_words(points: float) -> str:
    return "1 point" if points == 1 else f"{points:g} points"


def state_points(notebook: Any) -> None:
    """Rewrite the line under each exercise's heading, and the one above each written answer."""
    for graded in notebook.cells:
        details = graded.metadata.get("nbgrader", {})
        if not details.get("grade"):
            continue
        words = points_in_words(float(details["points"]))
        if DROPPED in graded.metadata.get("tags", []) and not details["points"]:
            words = f"Optional, {words}"
        for cell in notebook.cells:
            if cell is graded or cell.get("id") == f"{details['grade_id']}-task":
                cell.source = STATED.sub(rf"\g<1>{words}", cell.source, count=1)


def own_words(answer: str) -> str:
    """A written answer, without the lines that its cell came with."""
    lines = (line for line in answer.split("\n") if line.strip() != STUB)
    return re.sub(
        STATED.pattern + r", marked by a person\)", "", "\n".join(lines), flags=re.M
    ).strip()

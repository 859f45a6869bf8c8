"""Where the course's notebooks are, in a checkout or in an installed package."""

import json
from pathlib import Path
from typing import Any

_ROOT = Path(__file__).resolve().parent.parent
IS_CHECKOUT = (_ROOT / "solutions" / "src").is_dir()
HOME = _ROOT if IS_CHECKOUT else _ROOT / "posenc_course"
STUDENT_NOTEBOOKS = HOME / "notebooks"
SOLUTIONS = HOME / "solutions"
SOURCES = SOLUTIONS / "src"


def read_solution(name: str) -> dict[str, Any]:
    return json.loads((SOLUTIONS / f"{name}.ipynb").read_text(encoding="utf-8"))

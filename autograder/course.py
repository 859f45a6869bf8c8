"""Where the course's notebooks are, in a checkout or in an installed package."""

from pathlib import Path

_ROOT = Path(__file__).resolve().parent.parent
IS_CHECKOUT = (_ROOT / "solutions" / "src").is_dir()
HOME = _ROOT if IS_CHECKOUT else _ROOT / "posenc_course"
STUDENT_NOTEBOOKS = HOME / "notebooks"
SOLUTIONS = HOME / "solutions"
SOURCES = SOLUTIONS / "src"
START_PAGE = "00_start_here"

"""A learner's folder of notebooks. Nothing here ever overwrites their work."""

import shutil
from datetime import datetime
from pathlib import Path

from autograder import course
from autograder.errors import PosencError
from autograder.exercises import NOTEBOOKS
from autograder.files import unused_path, write_whole

DEFAULT_FOLDER = Path("posenc-work")


def fill_folder(folder: Path, *, solutions: bool = False) -> int:
    """Copy in the notebooks that are missing, and say how many that was."""
    if folder.exists() and not folder.is_dir():
        raise PosencError(f"{folder} is a file. Name a folder for the notebooks.")
    pairs = [
        (course.STUDENT_NOTEBOOKS, folder),
        *[(course.SOLUTIONS, folder / "solutions")] * solutions,
    ]
    copied = 0
    for source, target in pairs:
        for name in (f"{name}.ipynb" for name in [course.START_PAGE, *NOTEBOOKS]):
            if not (target / name).exists():
                write_whole(target / name, (source / name).read_bytes())
                copied += 1
    return copied


def reset(notebook: str, folder: Path | None = None) -> tuple[Path, Path | None]:
    """Put a fresh copy in place. Returns where, and where the old copy now is."""
    given = Path(notebook)
    known = [course.START_PAGE, *NOTEBOOKS]
    if not (name := course.notebook_named(notebook, known)):
        raise PosencError(f"{notebook} is not one of the course's notebooks: {', '.join(known)}.")
    filename = f"{name}.ipynb"
    if folder is None:
        is_here = given.parent != Path() or Path(filename).exists()
        folder = given.parent if is_here else DEFAULT_FOLDER
    if not folder.is_dir():
        raise PosencError(f"There is no folder {folder}. Give the notebook's path.")
    target, kept = folder / filename, None
    if target.resolve().parent in (course.STUDENT_NOTEBOOKS, course.SOLUTIONS):
        raise PosencError(
            f"{target} is the course's own copy. Run `posenc lab` for one to work in."
        )
    if target.exists():
        kept = unused_path(folder / "old" / f"{name}-{datetime.now():%Y-%m-%d-%H%M}.ipynb")
        kept.parent.mkdir(exist_ok=True)
        shutil.copy2(target, kept)
    write_whole(target, (course.STUDENT_NOTEBOOKS / filename).read_bytes())
    return target, kept

"""`posenc init`: an ordinary nbgrader course, with one assignment per notebook."""

import logging
import re
import secrets
import shutil
from pathlib import Path
from tempfile import TemporaryDirectory

import nbformat
from nbgrader.converters import GenerateAssignment
from nbgrader.preprocessors import ClearOutput

from autograder import course as material
from autograder.classroom.reports.pages import render
from autograder.errors import PosencError
from autograder.exercises import NOTEBOOKS

from .folder import CONFIG, Course


def create_course(root: Path) -> None:
    root = root.resolve()
    if root.exists() and (not root.is_dir() or any(root.iterdir())):
        raise PosencError(f"{root} already exists and is not empty, so nothing was changed.")
    root.parent.mkdir(parents=True, exist_ok=True)
    # Made elsewhere and then moved, so that a failure leaves no half of a course in the way.
    with TemporaryDirectory(prefix="posenc-") as scratch:
        _fill(Path(scratch), re.sub(r"[^A-Za-z0-9_-]", "-", root.name))
        root.mkdir(exist_ok=True)
        for part in Path(scratch).iterdir():
            shutil.move(part, root / part.name)


def _fill(root: Path, course_id: str) -> None:
    text = render(
        f"{CONFIG}.j2",
        seed=f'"{secrets.randbits(128)}"',
        course_id=f'"{course_id}"',
        private_tag=f'"skip-{secrets.token_hex(8)}"',
    )
    (root / CONFIG).touch(mode=0o600)
    (root / CONFIG).write_text(text, encoding="utf-8")
    (root / "exchange").mkdir()
    (root / "exchange").chmod(0o777)  # nbgrader insists on this
    course = Course.open(root)
    for name in NOTEBOOKS:
        notebook = nbformat.read(material.SOLUTIONS / f"{name}.ipynb", as_version=4)
        metadata = nbformat.from_dict(notebook.metadata)
        ClearOutput().preprocess(notebook, {})
        notebook.metadata = metadata
        folder = course.folder("source", ".", name)
        folder.mkdir(parents=True)
        nbformat.write(notebook, folder / f"{name}.ipynb")
    course.layout.assignment_id = "*"
    log = logging.getLogger(__name__)
    log.setLevel(logging.ERROR)
    GenerateAssignment(coursedir=course.layout, config=course.config, log=log).start()

"""A course folder: its nbgrader configuration, and where things are in it."""

import os
from collections.abc import Iterator
from contextlib import chdir, contextmanager
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from filelock import FileLock, Timeout
from nbgrader.coursedir import CourseDirectory
from traitlets.config import Config, PyFileConfigLoader

from autograder.checks.judge import PUBLIC_SEED
from autograder.errors import PosencError
from autograder.notebook.master import Master

CONFIG = "nbgrader_config.py"


@dataclass(frozen=True)
class Course:
    root: Path
    config: Config
    seed: str  # of the hidden tests

    @classmethod
    def open(cls, root: Path) -> "Course":
        root = root.resolve()
        if not (root / CONFIG).is_file():
            raise PosencError(f"{root} is not a course: it has no {CONFIG}. Run `posenc init`.")
        outer_seed = os.environ.pop("POSENC_SEED", None)
        try:
            with chdir(root):
                config = PyFileConfigLoader(CONFIG, str(root)).load_config()
        except Exception as error:
            raise PosencError(f"{root / CONFIG} failed: {error!r}") from None
        finally:
            seed = os.environ.pop("POSENC_SEED", "") or PUBLIC_SEED
            os.environ.update({} if outer_seed is None else {"POSENC_SEED": outer_seed})
        config.CourseDirectory.root = str(root)
        return cls(root, config, seed)

    @cached_property
    def layout(self) -> CourseDirectory:
        return CourseDirectory(config=self.config)

    @property
    def state(self) -> Path:
        """Where posenc keeps what nbgrader has no place for."""
        return self.root / ".posenc"

    def folder(self, step: str, student: str, assignment: str) -> Path:
        """`step` is "source", "submitted", "autograded" or "feedback"."""
        directory = getattr(self.layout, f"{step}_directory")
        return Path(self.layout.format_path(directory, student, assignment))

    def subfolders(self, step: str, student: str, assignment: str) -> list[str]:
        """The names found in place of the one argument that is given as "*"."""
        parts = self.folder(step, student, assignment).parts
        star = len(parts) - 1 - parts[::-1].index("*")
        parent = Path(*parts[:star])
        found = (p for p in parent.glob("[!.]*") if p.joinpath(*parts[star + 1 :]).is_dir())
        return sorted(path.name for path in found)

    @cached_property
    def assignments(self) -> dict[Master, str]:
        """Each notebook in source/, with the name of its assignment."""
        found = {
            Master.read(path): assignment
            for assignment in self.subfolders("source", ".", "*")
            for path in sorted(self.folder("source", ".", assignment).glob("[!.]*.ipynb"))
        }
        if not found:
            raise PosencError(f"There are no notebooks in {self.root / 'source'}.")
        return found

    @contextmanager
    def locked(self) -> Iterator[None]:
        """The operating system holds the lock, and lets go of it however the process ends."""
        self.state.mkdir(exist_ok=True)
        try:
            lock = FileLock(self.state / "lock").acquire(timeout=0)
        except Timeout:
            raise PosencError(
                f"Another `posenc grade` is running in {self.root} and holds its lock. "
                "Wait for it to finish."
            ) from None
        with lock:
            yield

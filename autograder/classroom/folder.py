"""A course folder: its nbgrader configuration, and where things are in it."""

import os
import sys
from collections.abc import Collection, Iterator
from contextlib import chdir, contextmanager
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

from filelock import FileLock, Timeout
from nbgrader.coursedir import CourseDirectory
from traitlets.config import Config, PyFileConfigLoader

from autograder.checks.judge import PUBLIC_SEED
from autograder.errors import PosencError
from autograder.notebook.master import Master

from .homework.facts import Homework
from .homework.own_exercises import load_own_exercises
from .stored import load, store

CONFIG = "nbgrader_config.py"


@contextmanager
def importing_from(root: Path) -> Iterator[None]:
    """nbgrader finds a plugin in the course's folder, since that is where it is run."""
    sys.path.insert(0, str(root))
    try:
        yield
    finally:
        sys.path.remove(str(root))


@dataclass(frozen=True)
class Course:
    root: Path
    config: Config
    seed: str  # of the hidden tests
    _homeworks: dict[str, Homework] = field(default_factory=dict)
    _masters: dict[Path, tuple[bytes, Master]] = field(default_factory=dict)

    @classmethod
    def open(cls, root: Path) -> "Course":
        root = root.resolve()
        if not (root / CONFIG).is_file():
            raise PosencError(f"{root} is not a course: it has no {CONFIG}. Run `posenc init`.")
        outer_seed = os.environ.pop("POSENC_SEED", None)
        try:
            with chdir(root), importing_from(root):
                config = PyFileConfigLoader(CONFIG, str(root)).load_config()
        except Exception as error:
            raise PosencError(f"{root / CONFIG} failed: {error!r}") from None
        finally:
            seed = os.environ.pop("POSENC_SEED", "") or PUBLIC_SEED
            os.environ.update({} if outer_seed is None else {"POSENC_SEED": outer_seed})
        config.CourseDirectory.root = str(root)
        load_own_exercises(root)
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

    def sources(self, assignment: str) -> list[Path]:
        return sorted(self.folder("source", ".", assignment).glob("[!.]*.ipynb"))

    def masters(self, assignment: str) -> list[Master]:
        """Each notebook is read once, unless it has changed."""
        for path in self.sources(assignment):
            content = path.read_bytes()
            if self._masters.get(path, [None])[0] != content:
                self._masters[path] = content, Master.read(path)
        return [self._masters[path][1] for path in self.sources(assignment)]

    def assignments(self, wanted: Collection[str] = ()) -> list[str]:
        """Those that are wanted, or else all in source/."""
        found = [name for name in self.subfolders("source", ".", "*") if self.sources(name)]
        if not found:
            raise PosencError(f"There are no notebooks in {self.root / 'source'}.")
        for name in set(wanted).difference(found):
            listed = ", ".join(sorted(found, key=self.is_preset))
            raise PosencError(f"There is no assignment called {name!r}. There are: {listed}.")
        return [name for name in found if name in wanted or not wanted]

    def is_preset(self, assignment: str) -> bool:
        """`posenc init` makes an assignment for each notebook, under the notebook's name."""
        return [path.stem for path in self.sources(assignment)] == [assignment]

    def homework(self, name: str) -> Homework:
        if name not in self._homeworks:
            remedy = "Put a backup in its place. Or delete it, and set the homework up again."
            self._homeworks[name] = load(self._file(name), Homework, remedy) or Homework()
        return self._homeworks[name]

    def save_homework(self, name: str) -> None:
        store(self._file(name), self.homework(name))

    def _file(self, homework: str) -> Path:
        return self.state / "homeworks" / f"{homework}.json"

    @contextmanager
    def locked(self, patience: float = 0) -> Iterator[None]:
        """The operating system holds the lock, and lets go of it however the process ends."""
        self.state.mkdir(exist_ok=True)
        try:
            lock = FileLock(self.state / "lock").acquire(timeout=patience)
        except Timeout:
            raise PosencError(
                f"Another posenc command is at work in {self.root} and holds its lock. "
                "Wait for it to finish."
            ) from None
        with lock:
            self._homeworks.clear()  # another command may have changed them since they were read
            yield

"""Opens nbgrader's gradebook, and puts trouble with it into words."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from nbgrader.api import Gradebook
from sqlalchemy import URL, make_url, text
from sqlalchemy.exc import DBAPIError

from autograder.classroom.folder import Course
from autograder.errors import PosencError

DAMAGED = (
    "is damaged or cut short. Put a backup in its place. Without one, move it away and run "
    "`posenc grade`, which brings back the automatic marks but not yours"
)
UNWRITABLE = "cannot be written to. Give yourself the right to change it and its folder"
TROUBLES = {  # by SQLite's name for the error
    "BUSY": "is locked by another program. Let it finish, or close it, and run this again",
    "FULL": "cannot grow, as the disk is full. Free some space, and run this again",
    "IOERR": "could not be read or written. See that its disk works and has space",
    "READONLY": UNWRITABLE,
    "CANTOPEN": UNWRITABLE,
    "CORRUPT": DAMAGED,
    "NOTADB": DAMAGED,
}


@contextmanager
def open_gradebook(course: Course) -> Iterator[Gradebook]:
    url = _url(course)
    file = Path(url.database or "") if url.get_backend_name() == "sqlite" else None
    if file and file.is_file() and not file.stat().st_size:  # SQLite would start a new one in it
        raise PosencError(f"{file} {DAMAGED}.")
    try:
        with Gradebook(url, course.layout.course_id) as gradebook:  # type: ignore
            if file and gradebook.db.scalar(text("pragma quick_check(1)")) != "ok":
                raise PosencError(f"{file} {DAMAGED}.")
            yield gradebook
    except DBAPIError as error:
        name = getattr(error.orig, "sqlite_errorname", "SQLITE_OTHER").split("_")[1]
        raise PosencError(f"{file or url} {TROUBLES.get(name, 'failed')} ({error.orig}).") from None


def gradebook_warnings(course: Course) -> Iterator[str]:
    own, stock = _url(course), make_url(course.layout.db_url)
    if own != stock:
        yield (
            f"Formgrader and nbgrader's commands misread this course's path, and keep their marks "
            f"in {stock.database}. Rename the folder, without any ? or %."
        )
    is_gone = own.get_backend_name() == "sqlite" and not Path(own.database or "").exists()
    if is_gone and (course.state / "results").exists():
        yield f"{own.database} was missing. The new one lacks any marks that you gave by hand."


def _url(course: Course) -> URL:
    """nbgrader pastes the path into a URL, where a ? would end it."""
    own = course.root / "gradebook.db"
    if course.layout.db_url == f"sqlite:///{own}":
        return URL.create("sqlite", database=str(own))
    return make_url(course.layout.db_url)

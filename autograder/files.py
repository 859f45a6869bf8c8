"""Writing files so that an interruption never leaves half of one."""

import os
import stat
from contextlib import suppress
from pathlib import Path


def write_whole(path: Path, content: str | bytes) -> None:
    """Put the content in place in one step, unless it is there already."""
    data = content.encode("utf-8") if isinstance(content, str) else content
    partial = path.with_name(f".{path.name}.partial")
    try:
        if path.is_file():
            if path.stat().st_size == len(data) and path.read_bytes() == data:
                return
            path.chmod(path.stat().st_mode | stat.S_IWUSR)  # nbgrader leaves its files read-only
        path.parent.mkdir(parents=True, exist_ok=True)
        partial.write_bytes(data)
        os.replace(partial, path)
    except OSError as error:
        with suppress(OSError):
            partial.unlink()
        raise OSError(error.errno, error.strerror, str(path)) from None


def unused_path(path: Path) -> Path:
    """The path itself if nothing is there, else the first free one of name-2, name-3, …"""
    candidate, number = path, 1
    while os.path.lexists(candidate):
        number += 1
        candidate = path.with_stem(f"{path.stem}-{number}")
    return candidate

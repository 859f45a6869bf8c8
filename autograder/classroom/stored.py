"""The files under .posenc/. Each holds one dataclass, as JSON with a format number."""

import json
from dataclasses import asdict, fields, is_dataclass
from pathlib import Path
from typing import Any, TypeVar, get_args, get_origin

from autograder.errors import PosencError
from autograder.files import write_whole
from autograder.sandbox.wire import has_type

from .migration import FORMAT, from_format_1

Kept = TypeVar("Kept")


class Damaged(PosencError):
    """A file under .posenc/ does not hold what posenc wrote there."""


def store(path: Path, kept: Any) -> None:
    write_whole(path, json.dumps({"format": FORMAT, **asdict(kept)}, indent=1))


def load(path: Path, kind: type[Kept], remedy: str) -> Kept | None:
    try:
        data: Any = json.loads(path.read_bytes())
        version = data.pop("format")
        if version > FORMAT:
            raise PosencError(f"{path} was written by a newer posenc. Upgrade, and run this again.")
        if has_type(kept := _built(from_format_1(data) if version == 1 else data, kind), kind):
            return kept
    except FileNotFoundError:
        return None
    except (ValueError, TypeError, LookupError, AttributeError):
        pass
    raise Damaged(f"{path} is damaged: it does not hold what posenc wrote there. {remedy}")


def _built(data: Any, kind: Any) -> Any:
    if is_dataclass(kind):
        kinds = {field.name: field.type for field in fields(kind)}
        return kind(**{name: _built(part, kinds[name]) for name, part in data.items()})  # type: ignore
    if get_origin(kind) is list and isinstance(data, list):
        return [_built(part, get_args(kind)[0]) for part in data]
    if get_origin(kind) is dict:
        return {key: _built(part, get_args(kind)[1]) for key, part in data.items()}
    return data

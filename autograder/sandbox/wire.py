"""Plain data as lines of JSON. Nothing that is read here can run code, unlike a pickle."""

import json
from base64 import b64decode, b64encode
from dataclasses import fields
from typing import IO, Any, get_args, get_origin

import numpy as np

from autograder.checks.outcome import Outcome, Raised
from autograder.checks.plain import Opaque

MAX_MESSAGE_BYTES = 32 * 2**20
RECORDS = {kind.__name__: kind for kind in (Opaque, Outcome, Raised)}


def send(stream: IO[bytes], message: Any) -> None:
    stream.write(json.dumps(_encode(message)).encode() + b"\n")
    stream.flush()


def receive(stream: IO[bytes]) -> Any:
    """The next message. Raises EOFError at the end, and ValueError for anything malformed."""
    line = stream.readline(MAX_MESSAGE_BYTES)
    if not line:
        raise EOFError
    try:
        return _decode(json.loads(line))
    except (TypeError, LookupError, RecursionError, AttributeError, ArithmeticError) as error:
        raise ValueError("malformed message") from error


def valid_text(text: str) -> str:
    """JSON can carry half of a surrogate pair, which no file or database will take."""
    return text.encode("utf-8", "replace").decode()


def _encode(value: Any) -> Any:
    if isinstance(value, np.ndarray | np.generic) and not isinstance(value, str):
        kind = "array" if isinstance(value, np.ndarray) else "scalar"
        return [kind, value.dtype.str, value.shape, b64encode(value.tobytes()).decode()]
    if isinstance(value, list | tuple):
        return ["list" if isinstance(value, list) else "tuple", *map(_encode, value)]
    if isinstance(value, dict):
        return ["dict", *([_encode(key), _encode(item)] for key, item in value.items())]
    if isinstance(value, complex):
        return ["complex", value.real, value.imag]
    if isinstance(value, bytes):
        return ["bytes", b64encode(value).decode()]
    if isinstance(value, Opaque | Outcome | Raised):
        return [type(value).__name__, *(_encode(getattr(value, f.name)) for f in fields(value))]
    return ["..."] if value is ... else value


def _decode(data: Any) -> Any:
    match data:
        case str():
            return valid_text(data)
        case None | bool() | int() | float():
            return data
        case ["array" | "scalar" as kind, str(dtype), shape, text] if dtype[1] in "biufc":
            array = np.frombuffer(b64decode(text), dtype).reshape(shape).copy()
            return array if kind == "array" else array[()]
        case ["list", *items]:
            return [_decode(item) for item in items]
        case ["tuple", *items]:
            return tuple(_decode(item) for item in items)
        case ["dict", *items]:
            return {_decode(key): _decode(item) for key, item in items}
        case ["complex", real, imag]:
            return complex(real, imag)
        case ["bytes", text]:
            return b64decode(text)
        case ["..."]:
            return ...
        case [str(name), *items]:
            record = RECORDS[name](*map(_decode, items))
            if all(_has_type(getattr(record, f.name), f.type) for f in fields(record)):
                return record
    raise ValueError("malformed message")


def _has_type(value: Any, kind: Any) -> bool:
    if get_origin(kind) is list:
        return isinstance(value, list) and all(isinstance(item, get_args(kind)) for item in value)
    return kind is Any or isinstance(value, kind)

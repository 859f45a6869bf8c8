"""Text and JSON that come from a student, made safe to hold."""

import json
import re
from typing import Any

MAX_JSON_VALUES = 2_000_000
# Up to the next comma or bracket that is not in a string. It never backtracks.
_TO_NEXT_VALUE = r'(?:"(?:[^"\\]++|\\.)*+"?+|[^",\[{]++)*+[,\[{]'
_TOO_MANY_VALUES = re.compile(rf"(?:{_TO_NEXT_VALUE}){{{MAX_JSON_VALUES}}}+", re.DOTALL)


class TooManyValues(ValueError):
    """Parsed, the JSON would take many times its own size in memory."""


def load_json(text: str) -> Any:
    if len(text) > MAX_JSON_VALUES and _TOO_MANY_VALUES.match(text):
        raise TooManyValues
    return json.loads(text, strict=False)


def valid_text(text: str) -> str:
    """JSON can carry half of a surrogate pair, which no file or database will take."""
    return text.encode("utf-8", "replace").decode()

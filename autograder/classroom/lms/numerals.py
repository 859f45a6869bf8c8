"""Numbers as gradebooks write them: 87.5, 87,50, 1,000.00 or 1.000,00."""

import re
from collections.abc import Iterable

NUMBER = re.compile(r"-?[0-9]+(?:[.,'\s][0-9]{3})*(?:[.,][0-9]+)?")
EITHER_WAY = re.compile(r"-?[1-9][0-9]{0,2}[.,][0-9]{3}")  # 1,000 is a thousand, or one


def is_number(text: str) -> bool:
    return bool(NUMBER.fullmatch(text))


def decimal_mark(texts: Iterable[str]) -> str | None:
    """The decimal mark of the first number that shows one beyond doubt."""
    for text in texts:
        marks = re.findall("[.,]", text)
        if marks and is_number(text) and not EITHER_WAY.fullmatch(text):
            return marks[-1] if marks.count(marks[-1]) == 1 else None
    return None


def read_number(text: str, decimal: str | None) -> float | None:
    """None if it is not a number, or if its value depends on a decimal mark that is unknown."""
    decimal = decimal_mark([text]) or decimal
    if not is_number(text) or (decimal is None and EITHER_WAY.fullmatch(text)):
        return None
    whole, _, fraction = text.partition(decimal or ".")
    return float(re.sub(r"[^-0-9]", "", whole) + "." + re.sub(r"\D", "", fraction))


def write_number(value: float, decimal: str, *, padded: bool) -> str:
    text = f"{value:z.2f}"
    return (text if padded else text.rstrip("0").rstrip(".")).replace(".", decimal)


def whole(id_: str) -> str:
    """pandas writes the ids of a column with a gap in it, as Canvas's is, as 501.0."""
    return re.sub(r"^([0-9]+)\.0$", r"\1", id_)

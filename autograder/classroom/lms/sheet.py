"""A delimited text file, from which an upload is cut in the same encoding and quoting.

The csv module forgets how each cell was quoted, so cells are kept here as they were written.
"""

import re
from collections import Counter
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass

from autograder.errors import PosencError

BOM = "\ufeff"
SEPARATORS = ",\t;"
SPREADSHEET_STARTS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
QUOTED = re.compile(r' *"((?:[^"]|"")*+)" *')


@dataclass
class Row:
    line: int
    written: list[str]  # each cell as it stands in the file, quotes and all
    ending: str

    def __getitem__(self, index: int) -> str:
        """The text of a cell. Some programs leave out a row's last cells if they are empty."""
        cell = self.written[index] if index < len(self.written) else ""
        quoted = QUOTED.fullmatch(cell)
        return (quoted[1].replace('""', '"') if quoted else cell).strip()

    @property
    def cells(self) -> list[str]:
        return [self[index] for index in range(len(self.written))]


class Sheet:
    def __init__(self, data: bytes) -> None:
        if data.startswith(SPREADSHEET_STARTS):
            raise PosencError("it is a workbook or a zip, not text. Download it again as CSV.")
        self._encoding = _encoding_of(data)
        text = data.decode(self._encoding)
        self._bom = BOM if text.startswith(BOM) else ""
        readings = {mark: _rows(text.removeprefix(BOM), mark) for mark in SEPARATORS}
        self.separator = max(readings, key=lambda mark: _regularity(readings[mark]))
        self.rows = [row for row in readings[self.separator] if any(row.cells)]
        for row in self.rows:
            if any(cell.startswith('"') and not QUOTED.fullmatch(cell) for cell in row.written):
                raise PosencError(f"line {row.line} has a stray quotation mark. Download it again.")

    def write(self, row: Row, index: int, text: str) -> None:
        row.written += [""] * (index + 1 - len(row.written))
        is_plain = set(text).isdisjoint(f'{self.separator}"\r\n')
        quote = not is_plain or QUOTED.fullmatch(row.written[index])
        row.written[index] = '"' + text.replace('"', '""') + '"' if quote else text

    def only(self, rows: Iterable[Row], columns: Iterable[int]) -> bytes:
        indices, lines = sorted(set(columns)), []
        for row in sorted(rows, key=lambda row: row.line):
            cells = (row.written[index] if index < len(row.written) else "" for index in indices)
            lines.append(self.separator.join(cells) + row.ending)
        return (self._bom + "".join(lines)).encode(self._encoding)


def _encoding_of(data: bytes) -> str:
    """An encoding that gives the same bytes back. Excel's is cp1252, and Latin-1 never fails."""
    marked = [name for name in ("utf-16-le", "utf-16-be") if data.startswith(BOM.encode(name))]
    for encoding in [*marked, "utf-8", "cp1252", "latin-1"]:
        with suppress(UnicodeDecodeError):
            if "\0" not in data.decode(encoding):
                return encoding
    raise PosencError("it is not text in UTF-8 or UTF-16. Download it again.")


def _rows(text: str, separator: str) -> list[Row]:
    cell = re.compile(rf'((?: *"(?:[^"]|"")*+")?[^{separator}\r\n]*)({separator}|\r\n|\r|\n|\Z)')
    rows, written, line = [], [], 1
    for content, after in cell.findall(text):
        written.append(content)
        if after != separator:
            rows.append(Row(line, written, after))
            line += 1 + sum(content.count("\n") for content in written)
            written = []
    return rows


def _regularity(rows: list[Row]) -> int:
    """The right separator cuts many rows into the same, large number of cells."""
    widths = Counter(len(row.written) for row in rows)
    return max((width - 1) * count for width, count in widths.items())

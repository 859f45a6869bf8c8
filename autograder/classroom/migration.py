"""Reads the files under .posenc/ that an earlier release wrote."""

from typing import Any

FORMAT = 2
KINDS_BY_OPENING = {
    "Not used:": "unused",
    "The LMS marks": "late",
    "The answer to": "limit",
    "The notebook imports": "missing-module",
    "The automatic score fell": "fell",
}


def from_format_1(data: dict[str, Any]) -> dict[str, Any]:
    """There a note was a bare sentence, a result listed its alerts apart, and scores were items."""

    def typed(texts: list[str], usual: str) -> list[dict[str, str]]:
        notes = []
        for text in dict.fromkeys(texts):
            kinds = (kind for start, kind in KINDS_BY_OPENING.items() if text.startswith(start))
            notes.append({"kind": next(kinds, usual), "text": text})
        return notes

    if "status" not in data:  # a receipt
        return data | {"notes": typed(data["notes"], "chosen")}
    filing = "chosen" if data["status"] == "graded" else "unreadable"
    data["filing_notes"] = typed(data["filing_notes"], filing)
    data["notes"] = typed(data["notes"] + data.pop("alerts"), "repaired")
    data["scores"] = data.pop("items")
    return data

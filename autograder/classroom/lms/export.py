"""Fill in the gradebook file that an instructor downloaded from their LMS."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection
from pathlib import Path

from autograder.classroom.gradebook.marks import Mark, read_marks
from autograder.classroom.gradebook.totals import Total, chosen_marks, points_available, totals
from autograder.classroom.submissions.student_ids import student_id
from autograder.errors import PosencError
from autograder.files import write_whole

from . import LMSS
from .interface import Column, Lms, Student, Worksheet, plain
from .numerals import decimal_mark, read_number, write_number
from .sheet import Sheet

NOT_A_MARK = {"", "-", "needs grading", "needs marking", "in progress"}
EXEMPT = {"ex", "n/a", "exempt"}  # an instructor's decision, which a mark would undo

# The headings of the summary, in the order shown.
REPLACED = "Replaced a mark that was in the file"
AWAITING = "Written answers await a mark, and count as 0 until then"
PARTIAL = "Only some notebooks were handed in, and the rest count as 0"
CLIPPED = "Changed to fit Moodle's range, since it skips any mark outside it"
LOCKED = "Locked in Moodle, which will ignore the mark"
EMPTY = "Left empty"
KEPT = "Kept what was in the file"
UNMATCHED = "Handed in work, but not matched to a row of the file"
HEADINGS = (REPLACED, AWAITING, PARTIAL, CLIPPED, LOCKED, EMPTY, KEPT, UNMATCHED)


def export_marks(
    course: Path,
    template: Path,
    output: Path,
    *,
    assignment: str | None = None,
    column: str | None = None,
    overwrite: bool = False,
) -> list[str]:
    """Write a copy of `template` with the course's marks filled in, and return lines to print."""
    try:
        original = template.read_bytes()
    except OSError as error:
        raise PosencError(f"Cannot read the template {template}: {error.strerror}.") from error
    if output.exists() and output.samefile(template):
        raise PosencError(f"{output} is the template itself. Give --output another name.")
    filled, lines = fill_in(original, read_marks(course), assignment=assignment, column=column)
    if output.exists() and output.read_bytes() != filled and not overwrite:
        raise PosencError(
            f"{output} exists and holds something else. Give --output another name, "
            "or add --overwrite."
        )
    write_whole(output, filled)
    return [f"Wrote {output}.", *lines]


def fill_in(
    original: bytes, marks: list[Mark], *, assignment: str | None = None, column: str | None = None
) -> tuple[bytes, list[str]]:
    """The gradebook file with `marks` filled in, and a summary."""
    try:
        sheet = Sheet(original)
        lms, worksheet = _read_worksheet(sheet, column)
    except PosencError as error:
        raise PosencError(f"Cannot use the template: {error}") from error
    target = _choose_column(lms, worksheet, column, assignment)
    maximum = _maximum(target, worksheet)

    named = {mark.assignment for mark in marks if plain(mark.assignment) == plain(target.title)}
    marks = chosen_marks(marks, assignment or min(named, default=None))
    owners, matched_by = _match(worksheet, {mark.student for mark in marks})
    if lms.ids_per_assignment:
        # Participant ids belong to one Moodle assignment, so work under other ids is another's.
        own = {m.assignment for m in marks if m.student in owners.values() and m.status == "graded"}
        marks = [mark for mark in marks if mark.assignment in own] or marks
    by_student, available = totals(marks), points_available(marks)
    if by_student.keys().isdisjoint(owners.values()):
        raise PosencError(
            f"None of the graded students (such as {min(by_student)}) is in this {lms.name} "
            f"file (which has {worksheet.students[0]}). Is it from the same course and assignment?"
        )
    if maximum and not available:
        raise PosencError(f"The work is worth 0 points, so it cannot be scaled to {maximum:g}.")

    decimal = worksheet.decimal or ("," if sheet.separator == ";" else ".")
    padded = decimal_mark([target.maximum]) is not None
    notes: dict[str, list[str]] = defaultdict(list)
    filled = 0
    for student in worksheet.students:
        total = by_student.get(owners.get(student.row.line, ""))
        old = student.row[target.index]
        if total is None or total.unreadable or old.casefold() in EXEMPT:
            kept = f"{old}, " if old else ""
            notes[KEPT if old else EMPTY].append(f"{student}: {kept}{_why_no_mark(total)}")
            continue
        score = total.score * maximum / available if maximum else total.score
        if lms.skips_marks_out_of_range and maximum and not 0 <= round(score, 2) <= maximum:
            notes[CLIPPED].append(f"{student}: earned {round(score, 2):g}")
            score = min(max(score, 0), maximum)
        new = write_number(score, decimal, padded=padded)
        if read_number(old, decimal) != read_number(new, decimal):
            sheet.write(student.row, target.index, new)
            if old.casefold() not in NOT_A_MARK:
                notes[REPLACED].append(f"{student}: {old} is now {new}")
        filled += 1
        for heading, note in _remarks(student, total).items():
            notes[heading].append(note)
    notes[UNMATCHED] = sorted(by_student.keys() - owners.values())

    assignments = ", ".join(sorted({mark.assignment for mark in marks}))
    scaling = f"scaled to {maximum:g}" if maximum else "not scaled, as the file states no maximum"
    lines = [
        f"Filled in {filled} of {len(worksheet.students)} students in the {lms.name} column "
        f'"{target.header}"{matched_by}.',
        f"Each mark is the total for {assignments}: out of {available:g} points, {scaling}.",
    ]
    for heading in filter(notes.get, HEADINGS):
        lines += [f"{heading} ({len(notes[heading])}):", *(f"  {note}" for note in notes[heading])]
    return bytes(sheet), [*lines, *filter(None, [target.advice])]


def _read_worksheet(sheet: Sheet, column: str | None) -> tuple[Lms, Worksheet]:
    """`column` is needed only for a Moodle worksheet whose grade column cannot be recognised."""
    for position, header in enumerate(sheet.rows[:10]):
        body = [row for row in sheet.rows[position + 1 :] if row.cells != header.cells]
        readings = ((lms, lms.read_worksheet(header, body, column)) for lms in reversed(LMSS))
        lms, worksheet = next((found for found in readings if found[1]), (None, None))
        if lms is None or worksheet is None:
            continue
        if not worksheet.students:
            raise PosencError("it lists no students.")
        for row in body:
            if any(row.cells[len(header.written) :]):
                raise PosencError(
                    f"line {row.line} has more cells than the header. Download it again."
                )
        return lms, worksheet
    raise PosencError(
        "it is not a Canvas gradebook export (columns Student and ID), a Moodle assignment's "
        "grading worksheet (Identifier and Grade) or a Blackboard gradebook download (Username). "
        "Use the file just as it was downloaded."
    )


def _why_no_mark(total: Total | None) -> str:
    if total is None:
        return "no graded notebook"
    if total.unreadable:
        return f"{', '.join(total.unreadable)} could not be read or run, so a mark would be too low"
    return "excused or not assigned, although there is graded work"


def _remarks(student: Student, total: Total) -> dict[str, str]:
    remarks = {}
    if total.awaiting:
        remarks[AWAITING] = f"{student}: {total.awaiting}"
    if total.missing:
        remarks[PARTIAL] = f"{student}: no {', '.join(total.missing)}"
    if student.locked:
        remarks[LOCKED] = str(student)
    return remarks


def _choose_column(
    lms: Lms, worksheet: Worksheet, column: str | None, assignment: str | None
) -> Column:
    columns = worksheet.columns
    if not columns:
        raise PosencError(
            "The template has no column that takes marks. Create the assignment in "
            f"{lms.name}, publish it, and download the file again."
        )
    if column is not None:
        found = [c for c in columns if c.header == column.strip()] or [
            c for c in columns if plain(column) in {plain(c.header), plain(c.title), c.id} - {""}
        ]
        trouble = f"{column!r} names {'several columns' if found else 'no column that takes marks'}"
    else:
        titled = [c for c in columns if assignment and plain(c.title) == plain(assignment)]
        found = titled or columns
        trouble = "Several columns could take the marks"
    if len(found) != 1:
        candidates = "".join(f"\n  {c.header}" for c in found or columns)
        raise PosencError(f"{trouble}. Choose one of these with --column:{candidates}")
    return found[0]


def _maximum(column: Column, worksheet: Worksheet) -> float:
    """0 if the file states none."""
    maximum = read_number(column.maximum or "0", worksheet.decimal)
    if maximum is None or maximum < 0:
        raise PosencError(
            f'Cannot tell what number the maximum of "{column.header}" is: {column.maximum!r}. '
            "Write it plainly in the template, as in 1000 or 12.5."
        )
    return maximum


def _match(worksheet: Worksheet, known: Collection[str]) -> tuple[dict[int, str], str]:
    """The course's id for the student on each line, and words to say if another column gave it.

    One column serves for the whole class: mixing them could take one student's number for the
    LMS id of another.
    """
    cases = Counter(id_.casefold() for id_ in known)
    ids = {id_.casefold(): id_ for id_ in known if cases[id_.casefold()] == 1}

    def owners(keys: dict[int, str]) -> dict[int, str]:
        # pandas writes the ids of a column with a gap in it, as Canvas's is, as 501.0.
        whole = {line: re.sub(r"^([0-9]+)\.0$", r"\1", key) for line, key in keys.items()}
        safe = {line: student_id(key) for line, key in whole.items() if key}
        found = {n: key if key in known else ids.get(key.casefold()) for n, key in safe.items()}
        return {line: id_ for line, id_ in found.items() if id_}

    choices = [(owners({s.row.line: s.id for s in worksheet.students}), "")]
    for index in worksheet.other_ids:
        found = owners({s.row.line: s.row[index] for s in worksheet.students})
        rows = Counter(found.values())
        unique = {line: id_ for line, id_ in found.items() if rows[id_] == 1}
        choices.append((unique, f', matched by "{worksheet.header[index]}"'))
    return max(choices, key=lambda choice: len(choice[0]))

"""Works out which notebook a submission is, and lines its cells up with the instructor's."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from . import code
from .cells import Cell
from .master import Slot, Template


@dataclass(frozen=True, eq=False)
class Step:
    """A cell of the submission, or one of the instructor's put back in its place."""

    cell: Cell
    slot: Slot | None = None  # None for a cell that the student added
    restored: bool = False

    @cached_property
    def is_own_work(self) -> bool:
        if self.slot is None:
            return bool(self.cell.source.strip())
        return code.normalised(self.cell.source) != self.slot.text or bool(self.cell.attachments)

    @property
    def role(self) -> str:
        return self.slot.role if self.slot else "added"

    @property
    def binds(self) -> frozenset[str]:
        return code.globals_of(self.cell.source)[0] if self.cell.kind == "code" else frozenset()


def named_after(filename: str, templates: Iterable[Template]) -> Template | None:
    """The notebook that a file's name, or failing that its folder's, points to."""
    text = filename.casefold().replace(" ", "_").replace("-", "_")
    found = [(text.rfind(t.name.casefold().replace("-", "_")), len(t.name), t) for t in templates]
    return max((f for f in found if f[0] >= 0), key=lambda f: f[:2], default=(None,))[-1]


def recognise(
    cells: Sequence[Cell], filename: str, templates: Sequence[Template]
) -> Template | None:
    """The notebook that shares most cells with these; else by the file's name; else by answers."""
    keys = [(cell.grade_id, cell.id, code.normalised(cell.source)) for cell in cells]
    shared = {
        t: sum(
            a in t.by_id or b in t.by_id or bool(text and text in t.by_text) for a, b, text in keys
        )
        for t in templates
    }
    best = _leaders(shared)
    if named := named_after(filename, best or templates):
        return named
    if len(best) != 1:
        names = frozenset().union(*(Step(cell).binds for cell in cells))
        best = _leaders({t: sum(bool(s.names & names) for s in t.slots) for t in best or templates})
    return best[0] if len(best) == 1 else None


def _leaders(scores: dict[Template, int]) -> list[Template]:
    top = max(scores.values(), default=0)
    return [template for template, score in scores.items() if score == top > 0]


def line_up(cells: Sequence[Cell], template: Template) -> tuple[list[Step], list[str]]:
    """The student's cells in their order, with each missing cell restored and each test once."""
    steps = _identify(cells, template)
    copies = Counter(step.slot for step in steps if step.slot and step.slot.grade_id)
    notes = [
        f"The cell {slot.grade_id} is there {n} times; the notebook was run from top to bottom."
        for slot, n in copies.items()
        if n > 1
    ]
    steps = [part for step in steps for part in _set_edits_apart(step)]
    restored = _restore(steps, template)
    if any(slot.released.kind == "code" and slot.role != "answer" for slot in restored):
        notes.append("Cells that were missing or out of place came from the course's notebook.")
    if any(
        s.is_own_work and s.cell.kind == "code" and code.INSTALL.search(s.cell.source)
        for s in steps
    ):
        notes.append("A line that installs packages (such as %pip install) was not run.")
    return steps, notes


def _identify(cells: Sequence[Cell], template: Template) -> list[Step]:
    slots = [template.by_id.get(cell.grade_id) or template.by_id.get(cell.id) for cell in cells]
    for i, cell in enumerate(cells):
        if slots[i] is None:
            # Stubs of written answers can be alike, so those are told apart by their place.
            alike = template.by_text.get(code.normalised(cell.source), [])
            unused = [slot for slot in alike if slot not in slots]
            if not alike or alike[0].role != "written":
                slots[i] = next(iter(unused + alike), None)
    for slot in template.slots:
        if slot.names and slot not in slots:
            for i, cell in enumerate(cells):
                if slots[i] is None and slot.names & Step(cell).binds:
                    slots[i] = slot
    steps = [Step(cell, slot) for cell, slot in zip(cells, slots, strict=True)]
    return [
        step
        for step in steps
        if step.slot or code.normalised(step.cell.source) not in template.by_text
    ]


def _set_edits_apart(step: Step) -> list[Step]:
    """Whatever a student typed into a test cell runs as a cell of their own, before the test."""
    slot = step.slot
    if slot is None:
        return [step]
    if code.normalised(step.cell.source) == slot.earlier_text and not step.cell.attachments:
        step = replace(step, cell=replace(slot.released, kind=step.cell.kind))
    is_setup = "setup" in slot.node.metadata.get("tags", [])
    if is_setup and step.is_own_work:  # whatever became of the imports, they still run
        return [Step(slot.released, slot), Step(step.cell)]
    if step.role in ("test", "task") and step.is_own_work:
        return [Step(step.cell), Step(slot.released, slot)]
    if step.role == "given" and slot.released.kind == "code" != step.cell.kind:
        return [Step(step.cell)]  # turning a cell into text deletes its code
    if step.role in ("answer", "test") and not step.is_own_work:
        return [replace(step, cell=slot.released)]
    return [step]


def _restore(steps: list[Step], template: Template) -> list[Slot]:
    restored = []
    first, after = -1, 0  # the first copy of the slot before this one, and just past its last
    for slot in template.slots:
        places = [i for i, step in enumerate(steps) if step.slot is slot]
        if slot.role == "test":
            # A test runs once: where its last copy stands, unless that is above its answer.
            keep = places[-1:] if places and places[-1] > first else []
            for i in reversed(places[: len(places) - len(keep)]):
                del steps[i]
                after -= i < after
            places = [i for i, step in enumerate(steps) if step.slot is slot]
            while not places and after < len(steps) and steps[after].slot is None:
                after += 1
        if not places:
            steps.insert(after, Step(slot.released, slot, restored=True))
            restored.append(slot)
            places = [after]
        first, after = places[0], places[-1] + 1
    return restored


def written_answer(steps: Sequence[Step], slot: Slot) -> list[Step]:
    """What the student wrote in a written answer's cell, or next to it, or into its question."""
    places = [i for i, step in enumerate(steps) if step.slot is slot]
    own = [steps[i] for i in places if steps[i].is_own_work]
    nearby = []
    for side in (reversed(steps[: places[0]]), steps[places[-1] + 1 :]):
        for step in side:
            is_answer = step.role in ("added", "given") and step.is_own_work
            if is_answer and (step.cell.kind == "markdown" or (not own and not step.slot)):
                nearby.append(step)
            if step.slot and not step.restored:
                break
    return [step for step in steps if step in own or step in nearby]


def code_answer(steps: Sequence[Step], test: Slot, template: Template) -> list[Step]:
    """The student's own cells that a test is about."""
    earlier = template.slots[: template.slots.index(test)]
    answer = next((slot for slot in reversed(earlier) if slot.role == "answer"), None)
    names = {check.expression for check in test.checks} or (answer.names if answer else set())
    return [
        step
        for step in steps
        if step.is_own_work and ((answer and step.slot is answer) or step.binds & names)
    ]

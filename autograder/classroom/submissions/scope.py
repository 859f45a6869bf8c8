"""Which assignment a notebook is for, since several may hold a copy of it."""

from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass
from functools import cached_property

from autograder.classroom.folder import Course
from autograder.errors import PosencError
from autograder.notebook.master import Master

TELL = "Say which one the download is for, with --assignment."


@dataclass
class Scope:
    course: Course
    told: Collection[str]  # the assignments that the instructor named, if any
    in_use: Collection[str]  # those that have work in the gradebook

    @cached_property
    def assignments(self) -> list[str]:
        """Those whose marks may change."""
        return self.course.assignments(self.told)

    @cached_property
    def owners(self) -> dict[Master, str]:
        names = self.course.assignments()
        return {master: name for name in names for master in self.course.masters(name)}

    def covers(self, master: Master) -> bool:
        return self.owners[master] in self.assignments

    def masters(self, folder: str = "") -> list[Master]:
        """The likeliest copy of each notebook, for files that lie in that assignment's folder."""
        ranked = sorted(self.owners, key=lambda master: self._rank(master, folder))
        return list({master.name: master for master in ranked}.values())

    def rivals(self, master: Master) -> list[str]:
        """The assignments that are as likely as this copy's own, with it."""
        copies = (other for other in self.owners if other.name == master.name)
        return [self.owners[other] for other in copies if self._rank(other) == self._rank(master)]

    def _rank(self, master: Master, folder: str = "") -> tuple[bool, ...]:
        name = self.owners[master]
        return name == folder, name in self.told, name != master.name or name in self.in_use

    def main(self, work: Collection[Collection[Master]]) -> set[str]:
        """What a download is for, given the notebooks that each student in it has worked on."""
        handed_in = [{self.owners[master] for master in own} for own in work if own]
        counts = Counter(name for names in handed_in for name in names)
        for master in filter(self.covers, {master for own in work for master in own}):
            if len(rivals := self.rivals(master)) > 1:
                raise PosencError(f"{master.name} is in {' and in '.join(rivals)}. {TELL}")
        if self.told:
            if 2 * sum(names.isdisjoint(self.told) for names in handed_in) > len(handed_in):
                raise PosencError(
                    f"Most students in this download have no notebook of {' or '.join(self.told)}, "
                    f"so nothing was changed. It seems to be for {counts.most_common(1)[0][0]}."
                )
            return set(self.told)
        main = {name for name, count in counts.items() if 2 * count > max(counts.values())}
        if len(main) > 1 and not all(map(self.course.is_preset, main.intersection(self.in_use))):
            raise PosencError(f"This download has work for {' and '.join(sorted(main))}. {TELL}")
        return main

"""What the marking page shows next, and what its form does."""

import secrets
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from string import ascii_lowercase
from typing import Any

from autograder.classroom.folder import Course
from autograder.classroom.gradebook.book import Book, open_book
from autograder.classroom.reports.markdown import with_pictures
from autograder.classroom.reports.publishing import publish
from autograder.errors import PosencError
from autograder.files import digest

from .answers import Answer, Question, answers_to, key_in, questions_in

PATIENCE = 10  # seconds to wait for another marker's turn with the gradebook
Pile = list[Answer]  # what is marked in one go: one answer, or a question's blank ones


@dataclass
class Desk:
    root: Path
    homework: str
    anonymous: bool
    # Each desk has its own order, so that two markers seldom meet at one answer.
    order: bytes = field(default_factory=secrets.token_bytes)
    # The comments in use, with their points. They keep their order, and so their letters.
    reusable: dict[Question, dict[tuple[float | None, str], None]] = field(
        default_factory=lambda: defaultdict(dict)
    )

    def __post_init__(self) -> None:
        self.course = Course.open(self.root)

    def refresh(self) -> int:
        """Brings the feedback and the report up to date. Returns how many answers await a mark."""
        with open_book(self.course, PATIENCE) as book:
            if not (piles := self._piles(book)):
                raise PosencError(f"Nobody has been graded in {self.homework}. Run `posenc grade`.")
            publish(book, [self.homework])
            return sum(pile[0].awaits_a_mark for pile in piles)

    def view(self, key: str = "") -> dict[str, Any]:
        """The values for the page of that answer, or else of the first that is unmarked."""
        with open_book(self.course, PATIENCE) as book:
            piles = self._piles(book)
            at = _place_of(key, piles) if key else _next_unmarked(piles, -1)
            questions = defaultdict(list)
            for pile in piles:
                questions[pile[0].question].append(self._entry(pile))
            values = {"homework": self.homework, "questions": questions, "pile": None}
            if at is None:
                return values
            answer = piles[at][0]
            reusable = self.reusable[answer.question]
            marked = (p[0] for p in piles if p[0].question == answer.question and p[0].is_marked)
            reusable |= {a.mark: None for a in marked if a.mark[1]}
            return values | {
                "pile": self._entry(piles[at]),
                "question": answer.question,
                "text": with_pictures(answer.text, answer.pictures),
                "names": [a.label(self.anonymous) for a in piles[at]],
                "tickets": [a.ticket for a in piles[at]],
                "reusable": dict(zip(ascii_lowercase, reusable, strict=False)),
                "previous": piles[at - 1][0].key,
                "next": piles[(at + 1) % len(piles)][0].key,
            }

    def save(self, tickets: Sequence[str], points: str, comment: str) -> tuple[str, str]:
        """Returns the key of the answer to show next, and anything that the marker must be told."""
        with open_book(self.course, PATIENCE) as book:
            piles = self._piles(book)
            answers = {answer.key: answer for pile in piles for answer in pile}
            if not tickets or not all(key_in(ticket) in answers for ticket in tickets):
                return "", "Not saved: that answer is no longer part of the homework."
            key, refusals = key_in(tickets[0]), []
            mark = answers[key].question.read_mark(points, comment)
            for ticket in tickets:
                answer = answers[key_in(ticket)]
                if why := answer.give(*mark, ticket):
                    key = answer.key
                    refusals.append(f"Not saved for {answer.label(self.anonymous)}: {why}.")
            book.db.commit()
            if mark[1]:
                self.reusable[answers[key].question][mark] = None
            if refusals:
                return key, f"{refusals[0]} This is how it stands now. You gave {mark[0]:g}."
            if (at := _next_unmarked(piles, _place_of(key, piles) or 0)) is None:
                publish(book, [self.homework])
            return "" if at is None else piles[at][0].key, ""

    def _piles(self, book: Book) -> list[Pile]:
        book.follow_source(self.course.assignments([self.homework]))
        questions = questions_in(self.course, self.homework)
        piles: dict[object, Pile] = defaultdict(list)
        for answer in sorted(
            answers_to(book, self.homework, questions),
            key=lambda a: (questions.index(a.question), a.is_blank, self._shuffled(a)),
        ):
            alike = answer.question, answer.mark, answer.is_marked
            piles[alike if answer.is_blank else answer].append(answer)
        return list(piles.values())

    def _shuffled(self, answer: Answer) -> str:
        return digest([self.order, answer.key.encode()])

    def _entry(self, pile: Pile) -> dict[str, Any]:
        """Plain values, since the page is made after the gradebook is closed."""
        first, blanks = pile[0], f"{len(pile)} blank answer{'s' if len(pile) > 1 else ''}"
        return {
            "key": first.key,
            "label": blanks if first.is_blank else first.label(self.anonymous),
            "size": len(pile),
            "points": first.mark[0],
            "comment": first.mark[1],
            "is_blank": first.is_blank,
            "is_marked": first.is_marked,
        }


def _place_of(key: str, piles: list[Pile]) -> int | None:
    return next((at for at, pile in enumerate(piles) if any(a.key == key for a in pile)), None)


def _next_unmarked(piles: list[Pile], after: int) -> int | None:
    places = ((after + step) % len(piles) for step in range(1, len(piles) + 1))
    return next((at for at in places if not piles[at][0].is_marked), None)

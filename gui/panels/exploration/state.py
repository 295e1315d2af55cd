"""Where an exploration stands, read in the worker so that the window never waits for it."""

from __future__ import annotations

from contextlib import suppress
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from fca.context.context import Context
from fca.exploration.answers import Question
from fca.implications.rules import Rule
from solver.runtime.progress import Cancelled, Progress

if TYPE_CHECKING:
    from fca.exploration.session import Exploration


@dataclass(frozen=True)
class ExplorationState:
    """`stopped`: the user ended the search for the next question."""

    question: Question | None
    stopped: bool
    context: Context
    unknown: np.ndarray
    # Each answer's kind, the answer in words, and its note.
    answers: list[tuple[str, str, str]]
    implications: list[Rule]
    open_questions: list[Rule]
    witnesses: tuple[str, ...]

    @classmethod
    def of(cls, session: Exploration, progress: Progress) -> ExplorationState:
        question, stopped = None, True
        with suppress(Cancelled):
            question, stopped = session.next_question(progress), False
        context = session.context
        derive = context.extent if session.over == "attributes" else context.intent
        return cls(
            question,
            stopped,
            context,
            session.unknown,
            [(answer.kind, session.describe(answer), answer.note) for answer in session.answers],
            session.implications,
            session.open_questions,
            derive(question.premise) if question else (),
        )

    def count(self, kind: str) -> int:
        return sum(kind == answer[0] for answer in self.answers)


def nouns(session: Exploration) -> tuple[str, str]:
    """What an example is called, and what the items are called."""
    wording = session.wording
    if session.over == "attributes":
        return wording.object, wording.attribute
    return wording.attribute, wording.object

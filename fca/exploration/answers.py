"""Questions and answers."""

from collections.abc import Iterable
from dataclasses import dataclass

from fca.implications.rules import Rule
from solver.runtime.errors import InputError


@dataclass(frozen=True)
class Question:
    """Does the conclusion follow from the premise? It does for all `support` known examples."""

    premise: tuple[str, ...]
    conclusion: tuple[str, ...]
    support: int
    text: str

    @property
    def rule(self) -> Rule:
        return Rule(self.premise, self.conclusion, self.support)


@dataclass(frozen=True)
class Example:
    """With `lacks` None it lacks all that it does not have; else the rest is unknown."""

    name: str
    has: tuple[str, ...]
    lacks: tuple[str, ...] | None = None

    def __post_init__(self) -> None:
        object.__setattr__(self, "name", self.name.strip())
        object.__setattr__(self, "has", as_names(self.has))
        object.__setattr__(self, "lacks", None if self.lacks is None else as_names(self.lacks))


@dataclass(frozen=True)
class Answer:
    """`kind` is "accept", "reject" (with an example), "skip" or "background"."""

    kind: str
    rule: Rule
    example: Example | None = None


@dataclass(frozen=True)
class Withdrawal:
    """Takes back the answer at this index among those then standing."""

    index: int


Step = Answer | Withdrawal


def as_names(names: Iterable[str]) -> tuple[str, ...]:
    return (names,) if isinstance(names, str) else tuple(names)


def standing(steps: Iterable[Step]) -> list[Answer]:
    """The answers that were not taken back."""
    answers: list[Answer] = []
    for step in steps:
        if isinstance(step, Answer):
            answers.append(step)
        elif 0 <= step.index < len(answers):
            del answers[step.index]
        else:
            raise InputError(f"there is no answer {step.index + 1} to take back")
    return answers

"""Questions and answers."""

from collections.abc import Iterable
from dataclasses import dataclass

from fca.implications.clauses import Clause
from fca.implications.rules import Rule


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
    """A counterexample called `name`, which `has` some of the explored items.

    With `lacks` None it lacks all that it does not have; else the rest is unknown.

    >>> Example("owl", ["flies"], lacks=["swims"]).has
    ('flies',)
    """

    name: str
    has: tuple[str, ...]
    lacks: tuple[str, ...] | None

    def __init__(self, name: str, has: Iterable[str], lacks: Iterable[str] | None = None) -> None:
        object.__setattr__(self, "name", name.strip())
        object.__setattr__(self, "has", as_names(has))
        object.__setattr__(self, "lacks", None if lacks is None else as_names(lacks))


@dataclass(frozen=True)
class Answer:
    """`kind` is "accept", "reject" (with an example), "skip", "background" or "scale".

    A scale's rule with no conclusion says that its premise is impossible. Background
    knowledge, or a scale's, may be a `clause` in place of the rule, which is then empty.
    """

    kind: str
    rule: Rule
    example: Example | None = None
    note: str = ""
    clause: Clause | None = None

    @classmethod
    def known(cls, knowledge: Rule | Clause, kind: str = "background") -> "Answer":
        if isinstance(knowledge, Clause):
            return cls(kind, Rule((), ()), clause=knowledge)
        return cls(kind, knowledge)


def as_names(names: Iterable[str]) -> tuple[str, ...]:
    return (names,) if isinstance(names, str) else tuple(names)

"""Knowledge that no implication can state: attributes exclude each other, or one must hold."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from fca.implications.rules import Rule, parse_names
from solver.runtime.errors import InputError

KINDS = ("at most one", "at least one", "exactly one")
_PHRASE = re.compile(
    rf"(?:(.*?)(?:->|=>|→|⇒))?\s*({'|'.join(KINDS)})(?:\s+of\b)?[\s:]+(.*)", re.IGNORECASE
)

# What an object has, and what it lacks.
Case = tuple[tuple[str, ...], tuple[str, ...]]


@dataclass(frozen=True)
class Clause:
    """Of the `names`, "at most one", "at least one" or "exactly one" holds, given the `premise`.

    A clause of the kind "scale" allows only its `rows`, each a string of 0s and 1s over the names.

    >>> str(Clause("exactly one", ["even", "odd"], premise=["whole"]))
    'whole → exactly one of even, odd'
    """

    kind: str
    names: Sequence[str]
    premise: Sequence[str] = ()
    rows: Sequence[str] = ()

    def __post_init__(self) -> None:
        for field in ("names", "premise", "rows"):
            given = getattr(self, field)
            own = (given,) if isinstance(given, str) else tuple(dict.fromkeys(given))
            object.__setattr__(self, field, own)
        count = len(self.names)
        if self.kind not in (KINDS if not self.rows else ("scale",)):
            raise InputError(f'a clause says {", ".join(KINDS)}, and not "{self.kind}"')
        if count < 2:
            raise InputError(f"{self.kind} of what? List two names or more")
        if any(len(row) != count or row.strip("01") for row in self.rows):
            raise InputError("a scale's row needs a 0 or a 1 for each name")

    def __str__(self) -> str:
        premise = f"{', '.join(self.premise)} → " * bool(self.premise)
        return f"{premise}{self.kind} of {', '.join(self.names)}"

    def cases(self) -> list[Case]:
        """The clause holds for an object that is in one of these: Ganter's cumulated form."""
        cases: list[Case] = [((), (name,)) for name in self.premise]
        for row in self.rows:
            marks = list(zip(self.names, row, strict=True))
            has, lacks = (tuple(name for name, own in marks if own == mark) for mark in "10")
            cases.append((has, lacks))
        for name in () if self.rows else self.names:
            others = tuple(other for other in self.names if other != name)
            has = () if self.kind == "at most one" else (name,)
            cases.append((has, () if self.kind == "at least one" else others))
        return cases


def parse_known(text: str, attributes: Iterable[str]) -> Rule | Clause:
    """Such as "a, b -> c", "at most one of a, b" or "c -> exactly one of a, b"."""
    names, found = list(attributes), _PHRASE.fullmatch(text.strip())
    try:
        return Rule.parse(text, names)
    except InputError as error:
        if found:
            premise, options = (parse_names(found[part] or "", names) for part in (1, 3))
            return Clause(found[2].lower(), options, premise)
        if error.cause.startswith("write"):
            raise InputError(f'{error.cause}, or "at most one of a, b"') from error
        raise

"""Rules between attributes: implications, which always hold, and those that mostly do."""

import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any

from fca.context.context import Context
from solver.runtime.errors import InputError
from solver.runtime.files import AnyPath, read_text

_ARROW = re.compile("->|=>|→|⇒")


@dataclass(frozen=True)
class Rule:
    """`support` counts the objects with premise and conclusion, `confidence` is their share."""

    premise: tuple[str, ...]
    conclusion: tuple[str, ...]
    support: int = 0
    confidence: float = 1.0

    def __post_init__(self) -> None:
        for side in ("premise", "conclusion"):
            names = getattr(self, side)
            object.__setattr__(self, side, (names,) if isinstance(names, str) else tuple(names))

    def __str__(self) -> str:
        return f"{', '.join(self.premise)} → {', '.join(self.conclusion)}".strip()

    @classmethod
    def parse(cls, text: str, attributes: Iterable[str]) -> "Rule":
        """From text such as "a, b -> c"; the names may themselves hold commas and arrows."""
        names = set(attributes)
        error = InputError('write a rule as "a, b -> c"')
        for arrow in _ARROW.finditer(text):
            try:
                premise = parse_names(text[: arrow.start()], names)
                if conclusion := parse_names(text[arrow.end() :], names):
                    return cls(premise, conclusion)
            except InputError as unknown:
                error = unknown
        raise error

    def supporters(self, context: Context) -> tuple[str, ...]:
        return context.extent(self.premise + self.conclusion)

    def counterexamples(self, context: Context) -> tuple[str, ...]:
        """The objects with the premise but not the whole conclusion."""
        failing = context.extent_mask(self.premise) & ~context.extent_mask(self.conclusion)
        return context.object_names(failing)


def parse_names(text: str, names: Iterable[str]) -> tuple[str, ...]:
    """The names in a list typed with commas, in any letter case that leaves no doubt."""
    spellings: dict[str, list[str]] = {}
    for name in names:
        spellings.setdefault(_loosely(name), []).append(name)
    longest = 1 + max((key.count(",") for key in spellings), default=0)
    parts = text.split(",")
    found = []
    start = 0
    while start < len(parts):
        for end in range(min(len(parts), start + longest), start, -1):
            typed = ",".join(parts[start:end]).strip()
            matches = spellings.get(_loosely(typed), [])
            if typed in matches or len(matches) == 1:
                found.append(typed if typed in matches else matches[0])
                break
        else:
            if typed:
                raise InputError(f'"{typed}" is not one of the names')
        start = end
    return tuple(dict.fromkeys(found))


def _loosely(name: str) -> str:
    return "".join(name.split()).casefold()


def read_rules(
    path: AnyPath, attributes: Sequence[str], parse: Callable[..., Any] = Rule.parse
) -> list[Any]:
    """A text file of one rule a line; lines that start with # and hold no rule are comments."""
    rules = []
    for number, line in enumerate(read_text(path).split("\n"), 1):
        try:
            if line.strip():
                rules.append(parse(line, attributes))
        except InputError as error:
            if not line.lstrip().startswith("#"):
                raise InputError(error.cause, path, number) from error
    return rules

"""Rules between attributes: implications, which always hold, and those that mostly do."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import overload

import numpy as np
from numpy.typing import ArrayLike

from fca.context.context import Context, Selection
from fca.implications.closure import close
from solver.runtime.bits import pack_rows, unpack_rows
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


def read_rules(path: AnyPath, attributes: Sequence[str]) -> list[Rule]:
    """A text file of one rule a line; lines that start with # and hold no rule are comments."""
    rules = []
    for number, line in enumerate(read_text(path).split("\n"), 1):
        try:
            if line.strip():
                rules.append(Rule.parse(line, attributes))
        except InputError as error:
            if not line.lstrip().startswith("#"):
                raise InputError(error.cause, path, number) from error
    return rules


@dataclass(frozen=True, eq=False, repr=False)
class Rules(Sequence[Rule]):
    """Many rules as bitsets; a `Rule` with names is made only when it is asked for."""

    context: Context
    premises: np.ndarray  # uint64 (rules, words), packed by `pack_rows`
    closures: np.ndarray  # uint64 (rules, words): premise and conclusion together
    supports: np.ndarray
    confidences: np.ndarray
    cpu_seconds: float = 0.0

    @classmethod
    def of(cls, context: Context, rules: Iterable[Rule]) -> "Rules":
        rules = list(rules)
        premises, closures = np.zeros((2, len(rules), context.shape[1]), bool)
        for index, rule in enumerate(rules):
            premises[index] = context.attribute_mask(rule.premise)
            closures[index] = context.attribute_mask(rule.premise + rule.conclusion)
        supports = np.array([rule.support for rule in rules], np.int32)
        confidences = np.array([rule.confidence for rule in rules], float)
        return cls(context, pack_rows(premises), pack_rows(closures), supports, confidences)

    def __len__(self) -> int:
        return len(self.supports)

    @overload
    def __getitem__(self, index: int) -> Rule: ...
    @overload
    def __getitem__(self, index: slice) -> "Rules": ...
    def __getitem__(self, index: int | slice) -> "Rule | Rules":
        if isinstance(index, slice):
            return self.take(np.arange(*index.indices(len(self))))
        premise, closure = self.premises[index], self.closures[index]
        return Rule(
            self.context.attribute_names(self._masks(premise)),
            self.context.attribute_names(self._masks(closure & ~premise)),
            int(self.supports[index]),
            float(self.confidences[index]),
        )

    def __iter__(self) -> Iterator[Rule]:
        return (self[index] for index in range(len(self)))

    def __repr__(self) -> str:
        return f"<{len(self)} rules>"

    def take(self, chosen: ArrayLike) -> "Rules":
        """The rules at these indices, or where a mask is true."""
        rows = np.asarray(chosen)
        rows = rows if rows.size else rows.astype(int)
        arrays = self.premises, self.closures, self.supports, self.confidences
        premises, closures, supports, confidences = (array[rows] for array in arrays)
        return Rules(self.context, premises, closures, supports, confidences, self.cpu_seconds)

    def premise_masks(self) -> np.ndarray:
        """Booleans (rules, attributes)."""
        return self._masks(self.premises)

    def conclusion_masks(self) -> np.ndarray:
        return self._masks(self.closures & ~self.premises)

    @cached_property
    def premise_sizes(self) -> np.ndarray:
        return np.bitwise_count(self.premises).sum(axis=1, dtype=np.int64)

    @cached_property
    def conclusion_sizes(self) -> np.ndarray:
        return np.bitwise_count(self.closures).sum(axis=1, dtype=np.int64) - self.premise_sizes

    def closure(self, attributes: Selection) -> tuple[str, ...]:
        """These attributes and all that the rules conclude from them."""
        start = pack_rows(self.context.attribute_mask(attributes)[None])
        closed = close(start, self.premises, self.closures)[0]
        return self.context.attribute_names(self._masks(closed))

    def entails(self, rule: Rule) -> bool:
        return set(rule.conclusion) <= set(self.closure(rule.premise))

    def _masks(self, sets: np.ndarray) -> np.ndarray:
        return unpack_rows(sets, self.context.shape[1])

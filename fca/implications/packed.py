"""Rules in bulk, such as a basis of millions of implications."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import overload

import numpy as np
from numpy.typing import ArrayLike

from fca.context.context import Context, Selection
from fca.implications.closure import close
from fca.implications.rules import Rule
from solver.runtime.bits import pack_rows, unpack_rows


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

    def mentioning(self, premise: str = "", conclusion: str = "") -> np.ndarray:
        """A mask of the rules whose sides hold these parts of names, listed with commas.

        A whole name stands only for itself. A premise that no object has concludes nothing here.
        """
        kept = np.ones(len(self), bool)
        names = [name.casefold() for name in self.context.attributes]
        for text, is_premise in ((premise, True), (conclusion, False)):
            for term in filter(None, map(str.strip, text.casefold().split(","))):
                is_whole = term in names
                matches = [term == name if is_whole else term in name for name in names]
                sets = self.premises if is_premise else self.closures & ~self.premises
                kept &= (sets & pack_rows(np.array([matches], bool))).any(axis=1)
                kept &= is_premise | (self.supports > 0)
        return kept

    def without_constants(self) -> "Rules":
        """Without the attributes that every object has, except in the rule that says so."""
        constants = pack_rows(self.context.intent_mask(np.ones(self.context.shape[0], bool))[None])
        dropped = np.where(self.premise_sizes[:, None] > 0, constants, 0)
        return replace(self, premises=self.premises & ~dropped, closures=self.closures & ~dropped)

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

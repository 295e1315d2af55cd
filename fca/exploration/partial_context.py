"""What a set of answers amounts to, as bitsets, and the first question that it leaves open."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from fca.context.context import Context
from fca.context.derivation import derive, pack_columns
from fca.exploration.answers import Answer, Example
from fca.implications.closure import close
from fca.implications.rules import Rule
from fca.implications.search import PseudoIntentSearch
from solver.runtime.bits import pack_rows, unpack_rows
from solver.runtime.progress import Progress


class Encoded(NamedTuple):
    """An answer with two packed sets: a rule's premise and conclusion, or has and lacks."""

    answer: Answer
    sets: np.ndarray  # uint64 (2, words)


def encode(start: Context, answer: Answer) -> Encoded:
    mask = start.attribute_mask
    first, second = mask(answer.rule.premise), mask(answer.rule.conclusion)
    if answer.kind == "scale" and not answer.rule.conclusion:
        second = ~first
    if example := answer.example:
        first = mask(example.has)
        second = ~first if example.lacks is None else mask(example.lacks)
    return Encoded(answer, pack_rows(np.array([first, second])))


@dataclass(frozen=True)
class Contradiction:
    """An example that has `items` and lacks them too, as stated or by way of `rule`."""

    name: str
    items: np.ndarray
    rule: Answer | None


class PartialContext:
    """Rules and examples, where each example also has and lacks whatever the rules force."""

    def __init__(
        self,
        start: Context,
        unknown: np.ndarray,
        scales: Sequence[Encoded],
        encoded: Sequence[Encoded],
    ) -> None:
        """`start` has the explored items as its attributes; `unknown` marks cells of it."""
        self.start, self.encoded = start, encoded
        self._unknown, self._scales = unknown, scales
        self._size = start.shape[1]
        self._rules = [*scales, *self._of_kind("accept", "background")]
        self._premises, conclusions = self._stacked(self._rules)
        self._closures = self._premises | conclusions
        places = {name: place for place, name in enumerate(start.objects)}
        examples = self._of_kind("reject")
        rows = [
            places.setdefault(example.name, len(places))
            for item in examples
            if (example := item.answer.example)
        ]
        self.names = tuple(places)
        self._has, self._lacks = np.zeros((2, len(places), self._premises.shape[1]), np.uint64)
        self._has[: start.shape[0]] = pack_rows(start.incidence)
        self._lacks[: start.shape[0]] = pack_rows(~start.incidence & ~unknown)
        # A partly known example may be named again, with more that is known about it.
        for known, stated in zip((self._has, self._lacks), self._stacked(examples), strict=True):
            np.bitwise_or.at(known, np.array(rows, int), stated)
        self._stated = self._has.copy()
        self._complete()

    @property
    def has(self) -> np.ndarray:
        """Booleans (examples, items)."""
        return unpack_rows(self._has, self._size)

    @property
    def lacks(self) -> np.ndarray:
        return unpack_rows(self._lacks, self._size)

    def closure(self, masks: np.ndarray) -> np.ndarray:
        """Booleans (sets, items), closed under the rules."""
        return unpack_rows(self._close(pack_rows(masks)), self._size)

    def with_answer(self, answer: Encoded) -> "PartialContext":
        return PartialContext(self.start, self._unknown, self._scales, [*self.encoded, answer])

    def rules(self, kind: str) -> list[Rule]:
        """The answers of this kind, supported by the examples that certainly have the premise."""
        items = self._of_kind(kind)
        extents = derive(self._stacked(items)[0], pack_columns(self.has), len(self.names))
        supports = np.bitwise_count(extents).sum(axis=1).tolist()
        pairs = zip(items, supports, strict=True)
        return [replace(item.answer.rule, support=support) for item, support in pairs]

    def open_questions(self) -> list[Rule]:
        has, lacks, mask = self.has, self.lacks, self.start.attribute_mask
        rules = []
        for rule in self.rules("skip"):
            premise = self.closure(mask(rule.premise)[None])[0]
            settled = premise | lacks[has[:, premise].all(axis=1)].any(axis=0)
            if rest := self.start.attribute_names(mask(rule.conclusion) & ~settled):
                rules.append(Rule(rule.premise, rest, rule.support))
        return rules

    def examples(self, first: int = 0) -> list[Example]:
        names = self.start.attribute_names
        rows = zip(self.names[first:], self.has[first:], self.lacks[first:], strict=True)
        return [Example(name, names(has), names(lacks)) for name, has, lacks in rows]

    def excluded(self, has: np.ndarray) -> np.ndarray:
        """The items that the scales do not allow beside these."""
        bans = [item for item in self._scales if not item.answer.rule.conclusion]
        missing = unpack_rows(self._stacked(bans)[0], self._size) & ~has
        return np.asarray(missing[missing.sum(axis=1) == 1].any(axis=0))

    def contradiction(self, newest_only: bool = False) -> Contradiction | None:
        """The first contradiction. `newest_only`: there was none before the last answer."""
        suspects = np.arange(len(self.names))
        if newest_only and (example := self.encoded[-1].answer.example):
            suspects = np.array([self.names.index(example.name)])
        elif newest_only:
            suspects = np.flatnonzero(~(self.encoded[-1].sets[0] & ~self._has).any(axis=1))
        closed = self._close(self._has[suspects])
        for index in np.flatnonzero((closed & self._lacks[suspects]).any(axis=1)):
            return self._explain(suspects[index])
        return None

    def first_open(
        self, start: np.ndarray | None, progress: Progress
    ) -> tuple[np.ndarray, np.ndarray] | None:
        """The premise and conclusion of the lectically first question not before `start`."""
        # A skipped question stands for an unnamed counterexample that may exist.
        supposed, doubted = self._stacked(self._of_kind("skip"))
        supposed = self._close(supposed)
        has, lacks = np.vstack([self._has, supposed]), np.vstack([self._lacks, doubted & ~supposed])
        # Reversed, so that questions begin with the user's first items.
        certain, absent, premises, closures = (
            unpack_rows(sets, self._size)[:, ::-1]
            for sets in (has, lacks, self._premises, self._closures)
        )
        root = self.closure(np.zeros((1, self._size), bool))[0, ::-1]
        start = None if start is None else start[::-1]
        search = PseudoIntentSearch(certain, ~absent, (premises, closures), root, start=start)
        while not (search.finished or search.count):
            progress.report("Looking for the next question")
            search.advance(progress, implications=1)
        if not search.count:
            return None
        premise, closure = (unpack_rows(s[0], self._size)[::-1] for s in search.implications()[:2])
        return premise, closure & ~premise

    def essential(self, items: np.ndarray, by_scales: bool = False) -> np.ndarray:
        """The items without those that the rest bring anyway: by any rule, or by the scales'."""
        rules = slice(len(self._scales) if by_scales else None)
        kept = items.copy()
        for item in np.flatnonzero(items):
            kept[item] = False
            closed = close(pack_rows(kept[None]), self._premises[rules], self._closures[rules])
            kept[item] = not unpack_rows(closed[0], self._size)[item]
        return kept

    def _of_kind(self, *kinds: str) -> list[Encoded]:
        return [item for item in self.encoded if item.answer.kind in kinds]

    def _close(self, sets: np.ndarray) -> np.ndarray:
        return close(sets, self._premises, self._closures)

    def _stacked(self, items: Sequence[Encoded]) -> tuple[np.ndarray, np.ndarray]:
        sets = np.array([item.sets for item in items], np.uint64)
        sets = sets.reshape(len(items), 2, (self._size + 63) // 64)
        return sets[:, 0].copy(), sets[:, 1].copy()

    def _complete(self) -> None:
        """An unknown item is had if the rules bring it, and lacked if it brings a lacked one."""
        partial = np.flatnonzero(~(self.has | self.lacks).all(axis=1))
        self._has[partial] = self._close(self._has[partial])
        rows, items = np.nonzero(~(self.has | self.lacks))
        bits = np.uint64(1) << (items & 63).astype(np.uint64)
        trials = self._has[rows]
        trials[np.arange(len(rows)), items >> 6] |= bits
        barred = (self._close(trials) & self._lacks[rows]).any(axis=1)
        barred &= ~(self._has[rows] & self._lacks[rows]).any(axis=1)
        np.bitwise_or.at(self._lacks, (rows[barred], items[barred] >> 6), bits[barred])

    def _explain(self, row: int) -> Contradiction:
        """Apply the rules to what was stated until one of them concludes what is lacked."""
        has, lacks, culprit = self._stated[row].copy(), self._lacks[row], None
        while not (has & lacks).any():
            adding = ~(self._premises & ~has).any(axis=1) & (self._closures & ~has).any(axis=1)
            breaking = adding & (self._closures & lacks).any(axis=1)
            rule = int(np.argmax(breaking if breaking.any() else adding))
            has |= self._closures[rule]
            culprit = self._rules[rule].answer
        return Contradiction(self.names[row], unpack_rows(has & lacks, self._size), culprit)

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
from fca.implications.theory import Theory, implication, literals
from solver.runtime.bits import pack_rows, unpack_rows
from solver.runtime.progress import Progress


class Encoded(NamedTuple):
    """An answer with two packed sets: a rule's premise and conclusion, or has and lacks.

    A clause has such a pair of has and lacks for each of its cases.
    """

    answer: Answer
    sets: np.ndarray  # uint64 (2, words), or (cases, 2, words)


def encode(start: Context, answer: Answer) -> Encoded:
    mask = start.attribute_mask
    if answer.clause:
        cases = [pack_rows(np.array([*map(mask, case)])) for case in answer.clause.cases()]
        return Encoded(answer, np.array(cases))
    first, second = mask(answer.rule.premise), mask(answer.rule.conclusion)
    if answer.kind == "scale" and not answer.rule.conclusion:
        second = ~first
    if example := answer.example:
        first = mask(example.has)
        second = ~first if example.lacks is None else mask(example.lacks)
    return Encoded(answer, pack_rows(np.array([first, second])))


@dataclass(frozen=True)
class Contradiction:
    """An example that has `items` and lacks them too, as stated or by way of `rule`.

    Where a clause has a part in it, `culprits` are all that rules the example out.
    """

    name: str
    items: np.ndarray
    rule: Answer | None
    culprits: Sequence[Answer] = ()


class Position(NamedTuple):
    """Where the search for questions stands. Further answers open nothing before it."""

    premise: np.ndarray
    conclusion: np.ndarray
    # Packed premises and closures that followed by way of a clause, and were passed over.
    derived: list[np.ndarray]
    # How many clauses were in force. Once a scale has lost its clause, all must be looked at again.
    clauses: int


class PartialContext:
    """Rules and examples, where each example also has and lacks whatever the rules force.

    A scale's clause takes the values seen so far for all that there are. It is in force until an
    example is stated to have another.
    """

    def __init__(
        self,
        start: Context,
        unknown: np.ndarray,
        scales: Sequence[Encoded],
        encoded: Sequence[Encoded],
        earlier: "PartialContext | None" = None,
    ) -> None:
        """`start` has the explored items as its attributes; `unknown` marks cells of it.

        What an `earlier` state has worked out is used again, if only an example has been added.
        """
        self.start, self.encoded = start, encoded
        self._unknown, self._all_scales = unknown, scales
        self._scales = [item for item in scales if not item.answer.clause]
        self._size = start.shape[1]
        self._rules = [*self._scales, *self._of_kind("accept", "background")]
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
        self._stated_lacks = self._lacks.copy()
        self._clauses = [one for one in scales if one.answer.clause and self._allows(one).all()]
        self._clauses += [item for item in encoded if item.answer.clause]
        self._theory = self._reasoner(earlier)
        self._complete()
        self._ruled_out = self._complete_by_clauses()

    @property
    def has(self) -> np.ndarray:
        """Booleans (examples, items)."""
        return unpack_rows(self._has, self._size)

    @property
    def lacks(self) -> np.ndarray:
        return unpack_rows(self._lacks, self._size)

    def closure(self, masks: np.ndarray) -> np.ndarray:
        """Booleans (sets, items), closed under the rules and the clauses."""
        return unpack_rows(self._entailed(pack_rows(masks)), self._size)

    def with_answer(self, answer: Encoded) -> "PartialContext":
        encoded = [*self.encoded, answer]
        return PartialContext(self.start, self._unknown, self._all_scales, encoded, self)

    def is_ruled_out(self, has: np.ndarray) -> bool:
        """Whether, by way of a clause, nothing can have these items."""
        return bool(self._theory and self._theory.settled(literals(has, has[:0]), False) is None)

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

    def settled(self, has: np.ndarray, lacks: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """What an example with these cells must have, and what it must lack."""
        if self._theory and (cells := self._theory.settled(literals(has, lacks))) is not None:
            return cells[0], cells[1]
        bans = [item for item in self._scales if not item.answer.rule.conclusion]
        missing = unpack_rows(self._stacked(bans)[0], self._size) & ~has
        closed = unpack_rows(self._close(pack_rows(has[None])), self._size)[0]
        return closed, missing[missing.sum(axis=1) == 1].any(axis=0)

    def contradiction(self, newest_only: bool = False) -> Contradiction | None:
        """The first contradiction. `newest_only`: there was none before the last answer."""
        suspects = np.arange(len(self.names))
        if newest_only and (example := self.encoded[-1].answer.example):
            suspects = np.array([self.names.index(example.name)])
        elif newest_only and not self.encoded[-1].answer.clause:
            suspects = np.flatnonzero(~(self.encoded[-1].sets[0] & ~self._has).any(axis=1))
        closed = self._close(self._has[suspects])
        for index in np.flatnonzero((closed & self._lacks[suspects]).any(axis=1)):
            return self._explain(suspects[index])
        for row in np.flatnonzero(self._ruled_out):
            assert self._theory
            stated = unpack_rows(np.array([self._stated[row], self._stated_lacks[row]]), self._size)
            known = [*self._rules, *self._clauses]
            culprits = [known[at].answer for at in self._theory.culprits(literals(*stated))]
            return Contradiction(self.names[row], stated[0], None, culprits[::-1])
        return None

    def first_open(self, last: Position | None, progress: Progress) -> Position | None:
        """The lectically first question, which is not before the `last` one.

        The search knows only implications. One that it finds and a clause explains is added to
        them, so that a clause costs as much as the questions that it saves.
        """
        # A skipped question stands for an unnamed counterexample that may exist.
        supposed, doubted = self._stacked(self._of_kind("skip"))
        supposed = self._entailed(supposed)
        has, lacks = np.vstack([self._has, supposed]), np.vstack([self._lacks, doubted & ~supposed])
        start, derived = None, []
        if last and last.clauses == len(self._clauses):
            # By way of a clause, a later answer can settle a skipped question, and open an earlier.
            start = None if self._theory and len(supposed) else last.premise[::-1]
            derived = last.derived.copy()
        # Reversed, so that questions begin with the user's first items.
        certain, absent = (unpack_rows(sets, self._size)[:, ::-1] for sets in (has, lacks))
        root = self.closure(np.zeros((1, self._size), bool))[0, ::-1]
        search = None
        while not (search and search.finished):
            if not search:
                premises, closures = (
                    unpack_rows(np.vstack([own, *(pair[side] for pair in derived)]), self._size)
                    for side, own in enumerate((self._premises, self._closures))
                )
                known = premises[:, ::-1], closures[:, ::-1]
                search = PseudoIntentSearch(certain, ~absent, known, root, start=start)
            progress.report("Looking for the next question")
            before = search.count
            search.advance(progress, implications=1)
            if search.count == before:
                continue
            premise, closure = (
                unpack_rows(sets[-1], self._size)[::-1] for sets in search.implications()[:2]
            )
            entailed = self.closure(premise[None])[0]
            if (entailed == premise).all():
                return Position(premise, closure & ~premise, derived, len(self._clauses))
            derived.append(pack_rows(np.array([premise, entailed])))
            # The search goes on as if all that it found had been accepted.
            if (entailed != closure).any():
                search, start = None, premise[::-1]
        return None

    def essential(self, items: np.ndarray, by_scales: bool = False) -> np.ndarray:
        """The items without those that the rest bring anyway: by any rule, or by the scales'."""
        rules = slice(len(self._scales) if by_scales else None)
        kept = items.copy()
        for item in np.flatnonzero(items):
            kept[item] = False
            closed = close(pack_rows(kept[None]), self._premises[rules], self._closures[rules])
            closed = closed if by_scales else self._entailed(closed)
            kept[item] = not unpack_rows(closed[0], self._size)[item]
        return kept

    def _of_kind(self, *kinds: str) -> list[Encoded]:
        return [
            item for item in self.encoded if item.answer.kind in kinds and not item.answer.clause
        ]

    def _close(self, sets: np.ndarray) -> np.ndarray:
        return close(sets, self._premises, self._closures)

    def _entailed(self, sets: np.ndarray) -> np.ndarray:
        """Packed sets with all that follows from them; from what is impossible, everything does."""
        if not self._theory:
            return self._close(sets)
        masks = unpack_rows(sets, self._size)
        for mask in masks:
            cells = self._theory.settled(literals(mask, mask[:0]), with_lacks=False)
            mask[:] = True if cells is None else cells[0]
        return pack_rows(masks)

    def _reasoner(self, earlier: "PartialContext | None") -> Theory | None:
        if not self._clauses:
            return None
        counts = len(self._rules), len(self._clauses)
        if earlier and counts == (len(earlier._rules), len(earlier._clauses)):
            return earlier._theory
        statements = []
        for answer, sets in self._rules:
            premise, conclusion = unpack_rows(sets, self._size)
            is_ban = answer.kind == "scale" and not answer.rule.conclusion
            statements.append(implication(premise, None if is_ban else conclusion))
        for _, cases in self._clauses:
            statements.append([literals(*unpack_rows(case, self._size)) for case in cases])
        return Theory(self._size, statements)

    def _allows(self, clause: Encoded) -> np.ndarray:
        """For each example, whether some case of the clause fits what is known of it."""
        allowed = np.zeros(len(self.names), bool)
        for has, lacks in clause.sets:
            allowed |= ~(has & self._lacks | lacks & self._has).any(axis=1)
        return allowed

    def _complete_by_clauses(self) -> np.ndarray:
        """Fills the cells that clauses force, and marks the examples that they rule out."""
        ruled_out = np.zeros(len(self.names), bool)
        if not self._theory:
            return ruled_out
        for clause in self._clauses:
            ruled_out |= ~self._allows(clause)
        has, lacks = self.has, self.lacks
        for row in np.flatnonzero(~(has | lacks).all(axis=1) & ~ruled_out):
            if (cells := self._theory.settled(literals(has[row], lacks[row]))) is None:
                ruled_out[row] = True
            else:
                self._has[row], self._lacks[row] = pack_rows(cells)
        return ruled_out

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

"""What a table's scales imply, whatever its objects are: background knowledge, not findings."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from functools import cached_property
from itertools import combinations
from typing import Self

import numpy as np

from fca.context.context import Context
from fca.context.derivation import derive, pack_columns
from fca.context.many_valued import ManyValuedContext
from fca.implications.basis import canonical_basis
from fca.implications.clauses import Clause
from fca.implications.closure import close
from fca.implications.packed import Rules
from fca.implications.rules import Rule
from fca.lattice.lattice import MAX_CONCEPTS
from solver.runtime.bits import pack_rows, unpack_rows
from solver.runtime.progress import Progress

_BLOCK_CELLS = 2**24


class ScaleBackground:
    """For the table's own context, or for a `context` with some of its objects and attributes."""

    def __init__(self, table: ManyValuedContext, context: Context | None = None) -> None:
        self.context = table.context if context is None else context
        place_of = {name: place for place, name in enumerate(self.context.attributes)}
        # For each scale: its attributes' places, and the combinations of them that it allows.
        self._scales: list[tuple[np.ndarray, np.ndarray]] = []
        for column, span in zip(table.columns, table.spans, strict=True):
            places = np.array([place_of.get(name, -1) for name in table.context.attributes[span]])
            if (allowed := column.applied.allowed) is not None and (places >= 0).any():
                self._scales.append((places[places >= 0], allowed[:, places >= 0]))

    @classmethod
    def of_scales(cls, context: Context, scales: Iterable[Mapping[str, np.ndarray]]) -> Self:
        """Each scale says, for some of the attributes, which of its possible values have them."""
        background = cls(ManyValuedContext((), ()), context)
        for scale in filter(None, scales):
            places = np.array([*map(context.attributes.index, scale)])
            background._scales.append((places, np.unique(np.array([*scale.values()]).T, axis=0)))
        return background

    @cached_property
    def implications(self) -> list[Rule]:
        """Such as "size ≥ large → size ≥ small"."""
        return [rule for scale in self._scales for rule in self._basis(*scale, min_support=1)]

    def exclusions(self) -> list[tuple[str, ...]]:
        """The sets of attributes that no object can have, such as two values of one column."""
        bases = (self._basis(*scale, min_support=0) for scale in self._scales)
        return [rule.premise for basis in bases for rule in basis if not rule.support]

    def clauses(self) -> list[Clause]:
        """For each scale that says more than implications can, such as that a value must be had."""
        clauses = []
        for places, allowed in self._scales:
            rows = ["".join(row) for row in np.where(allowed, "1", "0")]
            sets = {int(row, 2) for row in rows}
            # Implications can describe exactly the families that are closed under intersection.
            if any(one & other not in sets for one, other in combinations(sets, 2)):
                names = [self.context.attributes[place] for place in places]
                clauses.append(Clause("scale", names, rows=rows))
        return clauses

    def basis(
        self,
        known: Iterable[Rule] = (),
        min_support: int = 0,
        progress: Progress | None = None,
        max_concepts: int = MAX_CONCEPTS,
    ) -> Rules:
        """The implications that the data adds to the scales and to the `known` rules."""
        background = [*self.implications, *known]
        rules = canonical_basis(self.context, background, min_support, progress, max_concepts)
        # Every subset of a possible premise is possible, so exclusions can be applied afterwards.
        return self.shortened(rules.take(~self._impossible(rules)))

    def entails(self, rules: Rules) -> np.ndarray:
        """For each rule, whether it follows from the scales alone."""
        known = Rules.of(self.context, self.implications)
        closed = close(rules.premises, known.premises, known.closures)
        return ~(rules.closures & ~closed).any(axis=1) | self._impossible(rules)

    def shortened(self, rules: Rules) -> Rules:
        """Without the attributes that go without saying, as "≥ small" does beside "≥ large"."""
        if not self._scales:
            return rules
        premises, closures = (self._strongest(sets) for sets in (rules.premises, rules.closures))
        return replace(rules, premises=premises, closures=premises | closures)

    def _basis(self, places: np.ndarray, allowed: np.ndarray, min_support: int) -> list[Rule]:
        # A last attribute that no value has makes the impossible sets imply something.
        names = [*(self.context.attributes[place] for place in places), ""]
        scale = Context(map(str, range(len(allowed))), names, np.pad(allowed, ((0, 0), (0, 1))))
        return [r for r in canonical_basis(scale, min_support=min_support) if "" not in r.premise]

    def _impossible(self, rules: Rules) -> np.ndarray:
        impossible, width = np.zeros(len(rules), bool), self.context.shape[1]
        suspects = np.flatnonzero(rules.supports == 0)
        scales = [(places, pack_columns(rows), len(rows)) for places, rows in self._scales]
        for block in np.array_split(suspects, 1 + len(suspects) * width // _BLOCK_CELLS):
            premises = unpack_rows(rules.premises[block], width)
            for places, columns, values in scales:
                possible = derive(pack_rows(premises[:, places]), columns, values)
                impossible[block] |= ~possible.any(axis=1)
        return impossible

    @cached_property
    def _weaker(self) -> tuple[np.ndarray, np.ndarray]:
        """Packed: what each attribute makes needless, and what is always needless."""
        width = self.context.shape[1]
        weaker = np.zeros((width, (width + 63) // 64), np.uint64)
        always = np.zeros((1, width), bool)
        for places, allowed in self._scales:
            brings = unpack_rows(
                derive(pack_columns(allowed), pack_rows(allowed), len(places)), len(places)
            )
            wide = np.zeros((len(places), width), bool)
            wide[:, places] = brings & ~brings.T & np.any(allowed.T, axis=1, keepdims=True)
            weaker[places], always[0, places] = pack_rows(wide), allowed.all(axis=0)
        return weaker, pack_rows(always)

    def _strongest(self, sets: np.ndarray) -> np.ndarray:
        weaker, always = self._weaker
        strong = pack_rows(np.any(weaker, axis=1, keepdims=True).T)
        return np.asarray(sets & derive(sets & strong, ~weaker, self.context.shape[1]) & ~always)


def basis_beyond_scales(
    table: ManyValuedContext, min_support: int = 0, progress: Progress | None = None
) -> Rules:
    """The implications of a many-valued `table`, less all that its scales imply by themselves.

    `min_support` keeps those with at least so many objects.

    >>> columns = {"size": ["small", "large"], "flies": ["yes", "no"]}
    >>> table = ManyValuedContext.from_columns(["wren", "emu"], columns)
    >>> rules = basis_beyond_scales(table.with_scales({"size": "ordinal"}), min_support=1)
    >>> sorted(map(str, rules))
    ['flies = no → size ≥ large', 'size ≥ large → flies = no']
    """
    return ScaleBackground(table).basis(min_support=min_support, progress=progress)

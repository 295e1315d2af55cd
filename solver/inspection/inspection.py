"""All that a run found out about its problem, ready to be shown."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal, NamedTuple

import numpy as np

from solver.inspection.effects import Effects
from solver.inspection.groups import Hierarchy
from solver.inspection.histogram import DistanceHistogram
from solver.inspection.interactions import NO_PAIRS, Interactions, Pairs
from solver.problems.problem import AnyProblem
from solver.search.model import Model
from solver.search.result import Point

# Where the groups of the whole run come from; "problem" is its objective and constraints.
Source = Literal["networks", "solutions", "calls", "problem"]


class Links(NamedTuple):
    """Those that beat chance."""

    pairs: Pairs
    # Of the interaction, where the strongest is 1; 0 for a spurious link, which has none.
    strengths: np.ndarray
    # The moment from which each is known.
    since: np.ndarray

    def chosen(self, which: np.ndarray) -> "Links":
        return Links(self.pairs.chosen(which), self.strengths[which], self.since[which])

    @property
    def true(self) -> "Links":
        return self.chosen(self.strengths > 0)

    @property
    def spurious(self) -> "Links":
        return self.chosen(self.strengths == 0)


NO_LINKS = Links(NO_PAIRS, np.zeros(0), np.zeros(0, np.int64))


class Moment(NamedTuple):
    """A step of the run's history."""

    words: str
    # How many evaluations the run had made; None where a stored run does not say.
    evaluations: int | None = None
    # Its network's number in the histogram, and its trees, where these are known.
    network: int | None = None
    trees: Model | None = None


@dataclass(frozen=True, eq=False, kw_only=True)
class Inspection:
    problem: AnyProblem
    links: Links
    hierarchy: Hierarchy
    source: Source
    # The truth, where the problem states it.
    known: Interactions | None
    effects: Effects
    moments: Sequence[Moment] = ()
    histogram: DistanceHistogram | None = None
    trees: Model | None = None
    was_told_graph: bool = False
    # What the evidence is, and what it comes to, in sentences.
    notes: Sequence[str] = ()

    def hierarchy_at(self, moment: int | None) -> Hierarchy:
        """The groups that all links up to a moment give; with None, those of the whole run."""
        if moment is None:
            return self.hierarchy
        pairs, strengths, _ = self.links.chosen(self.links.since <= moment).true
        return Hierarchy.of(self.problem.size, pairs, strengths, self._ranks)

    def links_at(self, moment: int | None) -> Links:
        """Those in one moment's network; of a function, those that the calls so far have shown."""
        links, size = self.links, self.problem.size
        if moment is None:
            return links
        if self.problem.counts_calls or not self.histogram:
            return links.chosen(links.since <= moment)
        splits = self.histogram.splits
        span = slice(*splits.starts[moment : moment + 2])
        drawn = Pairs(splits.trees[span], splits.parents[span])
        return links.chosen(np.isin(links.pairs.keys(size), drawn.keys(size)))

    @cached_property
    def _ranks(self) -> np.ndarray:
        return np.argsort(self.hierarchy.order)

    def missed(self, moment: int | None) -> Links:
        """The true interactions that have no link."""
        if not (known := self.known):
            return NO_LINKS
        drawn = self.links_at(moment).pairs.keys(known.size)
        every = Links(known.pairs, known.strengths, np.zeros(len(known.strengths)))
        return every.chosen(~np.isin(known.keys, drawn, assume_unique=True))

    def moment_at(self, point: Point) -> int | None:
        """The last moment up to a point of the run's trace, or the first; None if not known."""
        counts = [one.evaluations for one in self.moments if one.evaluations is not None]
        return max(sum(count <= point.evaluations for count in counts) - 1, 0) if counts else None

    def levels(self) -> list[list[list[str]]]:
        """The groups by name, the finest level first, without auxiliary variables."""
        names, levels = self.problem.space.names, []
        for level in range(len(self.hierarchy)):
            own = sorted(
                group[group < len(names)].tolist() for group in self.hierarchy.groups(level)
            )
            named = [[names[one] for one in group] for group in own if len(group) > 1]
            if named and named not in levels:
                levels.append(named)
        return levels

    def to_json(self) -> dict[str, Any]:
        names, effects = self.problem.space.names, self.effects
        curves = map(effects.curve, range(len(names)))
        return {
            "levels": self.levels(),
            "importance": dict(zip(names, effects.importance.tolist(), strict=False)),
            "exact": effects.is_exact,
            "groups_from": self.source,
            "told_graph": self.was_told_graph,
            "links": len(self.links.strengths),
            "spurious_links": len(self.links.spurious.strengths) if self.known else None,
            "effects": {
                name: list(zip(values, changes.tolist(), strict=True))
                for name, (values, changes) in zip(names, curves, strict=True)
            },
            "interactions": [
                term._asdict() | {"variables": [self.problem.names[at] for at in term.variables]}
                for term in effects.terms
            ],
            "held_out": effects.accuracy and effects.accuracy._asdict(),
            "cap": effects.cap,
            "unsure": [names[at] for at in effects.unsure],
            "distances": self.histogram
            and dict(zip(self.histogram.labels, self.histogram.shares().tolist(), strict=True)),
            "notes": self.notes,
        }

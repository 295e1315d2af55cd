"""Distinct good solutions side by side: what all share, and where there is a choice."""

from collections.abc import Callable, Hashable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from solver.problems.grid import GridTable, grids
from solver.problems.problem import AnyProblem
from solver.problems.space import Space, Value

_NAMES_SHOWN = 6
_OPTIONS_SHOWN = 4
# Reals this close, beside their size, are one value that the simplex method has rounded twice.
_SAME_REAL = 1e-7


class Change(NamedTuple):
    name: str
    # None where the variable does not apply.
    before: Value
    after: Value

    def __str__(self) -> str:
        return f"{self.name}: {_briefly(self.before)} → {_briefly(self.after)}"


@dataclass(frozen=True, eq=False)
class Alternative:
    best: float
    # In `space`, as is the answer that it is set against.
    point: np.ndarray
    space: Space
    answer: np.ndarray
    # The answer's `cell_tables`, made when first needed.
    tables: Callable[[], Sequence[GridTable]] = tuple

    @property
    def values(self) -> dict[Hashable, Any]:
        return self.space.values(self.point)

    @cached_property
    def changes(self) -> list[Change]:
        pair = np.array([self.answer, self.point])
        levels = levels_of(self.space, pair)
        places = np.flatnonzero(levels[0] != levels[1])
        # The discrete variables first, since the reals often only follow.
        places = places[np.argsort(self.space.of_type("real")[places], kind="stable")]
        names = (self.space.names[at] for at in places.tolist())
        return list(map(Change, names, *_values(self.space, pair, places)))

    @cached_property
    def phrases(self) -> list[str]:
        """The changes; where one choice takes two bits, a grid says it in one cell."""
        tables, places = self.tables(), self.space.names.positions
        left, phrases = {places[one.name]: one for one in self.changes}, []
        for table in tables:
            own = table.grid.variables[np.isin(table.grid.variables, list(left))].tolist()
            cells = table.changes({at: left.pop(at).after for at in own})
            phrases += [f"{table.grid.name} " * (len(tables) > 1) + cell for cell in cells]
        return [*phrases, *map(str, left.values())]

    def change_words(self, most: int = _NAMES_SHOWN) -> str:
        return some(self.phrases, most)


class Option(NamedTuple):
    values: Sequence[Value]
    # The places in the list of the solutions that take it, and the best of their values.
    solutions: Sequence[int]
    best: float


class Choice(NamedTuple):
    """Variables that change together. The answer's own option is first."""

    names: Sequence[str]
    options: Sequence[Option]

    def option_words(self, option: Option) -> str:
        """Of several bits, those that are 1 say it all."""
        pairs = list(zip(self.names, option.values, strict=True))
        if len(pairs) > 1 and all(set(one.values) - {0} == {1} for one in self.options):
            return some([name for name, value in pairs if value])
        return some([f"{n} = {_briefly(v)}" for n, v in pairs])

    def __str__(self) -> str:
        options = [
            f"{self.option_words(one)} (in {len(one.solutions):,}, at best {one.best:.10g})"
            for one in self.options[:_OPTIONS_SHOWN]
        ]
        more = len(self.options) - len(options)
        return "; or ".join(options + [f"{more:,} more"] * bool(more))


@dataclass(frozen=True, eq=False)
class Alternatives:
    """A list of `Alternative`s: the run's own, then the others from the best down."""

    problem: AnyProblem
    # A row for each, in `problem.space.whole`.
    points: np.ndarray
    bests: Sequence[float]
    # No solution that is left out is better than the last.
    is_complete: bool = False
    # In sentences: how far the list is proved, and what counts as distinct.
    notes: Sequence[str] = ()
    # For each, whether it is proved that every solution as good is listed.
    has_all_rivals: Sequence[bool] = ()

    def __len__(self) -> int:
        return len(self.bests)

    def __getitem__(self, place: int) -> Alternative:
        best, point = self.bests[place], self.points[place]
        return Alternative(best, point, self.space, self.points[0], lambda: self._tables)

    @cached_property
    def _tables(self) -> list[GridTable]:
        return cell_tables(self.space, self.points[0])

    def __iter__(self) -> Iterator[Alternative]:
        return map(self.__getitem__, range(len(self)))

    @property
    def space(self) -> Space:
        return self.problem.space.whole

    @cached_property
    def levels(self) -> np.ndarray:
        return levels_of(self.space, self.points)

    @cached_property
    def varies(self) -> np.ndarray:
        return np.asarray((self.levels != self.levels[:1]).any(axis=0))

    @property
    def shared(self) -> dict[Hashable, Any]:
        """The values that all have."""
        differing = {self.space.names[at] for at in np.flatnonzero(self.varies).tolist()}
        values = self[0].values if len(self) else {}
        return {name: value for name, value in values.items() if str(name) not in differing}

    @cached_property
    def choices(self) -> list[Choice]:
        """The cheapest to change first. A mixed model's reals only follow from its choices."""
        space, places = self.space, np.flatnonzero(self.varies)
        if not self.problem.counts_calls and space.types != {"real"}:
            places = places[~space.of_type("real")[places]]
        # Variables change together if they part the solutions in the same way.
        groups: dict[bytes, list[int]] = {}
        for at in places.tolist():
            groups.setdefault(_parting(self.levels[:, at]).tobytes(), []).append(at)
        choices = [self._choice(np.array(group)) for group in groups.values()]
        return sorted(choices, key=lambda choice: choice.options[1].solutions[0])

    def _choice(self, places: np.ndarray) -> Choice:
        parting, options = _parting(self.levels[:, places[0]]), []
        firsts = np.unique(parting)
        for first, values in zip(
            firsts, _values(self.space, self.points[firsts], places), strict=True
        ):
            takers = np.flatnonzero(parting == first).tolist()
            best = max((self.bests[at] for at in takers), key=lambda v: self.problem.sign * v)
            options.append(Option(values, takers, best))
        return Choice([self.space.names[at] for at in places.tolist()], options)

    @property
    def summary(self) -> str:
        if not len(self):
            return "The run found no valid solution."
        sign, own, count = self.problem.sign, self.bests[0], len(self)
        worst, *_, best = sorted([own, *self.bests], key=lambda value: sign * value)
        span = f"all worth {own:.10g}" if best == worst else f"from {best:.10g} to {worst:.10g}"
        sentences = [f"{count:,} distinct solutions, {span}." if count > 1 else "One solution."]
        if f"{best:.10g}" != f"{own:.10g}":
            sentences.append(f"The best of them beats the run's own {own:.10g}.")
        if count > 1:
            size, choices = len(self.varies), len(self.choices)
            sentences.append(
                f"They share {size - self.varies.sum():,} of {size:,} values, "
                f"and leave {choices:,} choice{'s' * (choices != 1)}."
            )
        return " ".join([*sentences, *self.notes])


def cell_tables(space: Space, point: np.ndarray) -> list[GridTable]:
    """The grids that have an index in their cells."""
    found = grids(space.values(point)) if space.names.given and not space.conditions else []
    return [grid.table() for grid in found if "cells" in grid.usual_places]


def levels_of(space: Space, points: np.ndarray) -> np.ndarray:
    """Each value's rank among its variable's; infinite where the variable does not apply."""
    if space.is_binary and not space.conditions:
        return points
    order = np.argsort(points, axis=0)
    rising, levels = np.take_along_axis(points, order, 0), np.zeros(points.shape)
    share = _SAME_REAL * space.of_type("real")
    is_step = np.diff(rising, axis=0) > share * (np.abs(rising[1:]) + _SAME_REAL)
    np.put_along_axis(levels, order[1:], is_step.cumsum(axis=0), 0)
    return np.where(space.applies(points), levels, np.inf)


def _parting(column: np.ndarray) -> np.ndarray:
    """For each solution, the first that has the same value."""
    _, firsts, kinds = np.unique(column, return_index=True, return_inverse=True)
    return np.asarray(firsts[kinds])


def _values(space: Space, points: np.ndarray, places: np.ndarray) -> list[list[Value]]:
    variables = [space[at] for at in places.tolist()]
    rows = zip(points[:, places].tolist(), space.applies(points)[:, places], strict=True)
    return [
        [one.value(at) if ok else None for one, at, ok in zip(variables, *row, strict=True)]
        for row in rows
    ]


def _briefly(value: Value) -> str:
    return f"{value:.6g}" if isinstance(value, float) else "–" if value is None else str(value)


def some(parts: Sequence[object], most: int = _NAMES_SHOWN) -> str:
    return ", ".join(map(str, parts[:most])) + f" and {len(parts) - most:,} more" * (
        len(parts) > most
    )

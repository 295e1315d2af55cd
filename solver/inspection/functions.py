"""Inspecting a run on a user's function, of which only the calls are known."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import chain, combinations
from typing import NamedTuple

import numpy as np

from solver.experience.terms import found_terms
from solver.inspection.effects import Effects
from solver.inspection.evidence import learn_network
from solver.inspection.groups import Hierarchy
from solver.inspection.histogram import DistanceHistogram
from solver.inspection.inspection import Inspection, Links, Moment
from solver.inspection.interactions import Interactions, read_structure, sets_of, tightness
from solver.inspection.pictures import declared_interactions
from solver.inspection.record import Record, splits_in
from solver.inspection.surface import LEAST_CALLS, Surface, checked_effects, read_calls
from solver.problems.rows import starts_of
from solver.problems.walsh import Terms, products
from solver.runtime.progress import Progress
from solver.search.model import stored_network

_MOMENTS = 30
_MOST_JOINED = 24
# hBOA's network is learned from the better half of the calls, or so many of them.
_MOST_SELECTED = 1000


class Tie(NamedTuple):
    """Variables that were shown to interact, by this call."""

    variables: tuple[int, ...]
    call: int
    # Of a pair's term; None for a group.
    variance: float | None = None


def inspect_function(record: Record, progress: Progress) -> Inspection:
    problem, size = record.problem, record.problem.size
    values = np.array([call.outcome.value for call in record.calls])
    finite = np.flatnonzero(np.isfinite(values))
    numbers = finite[read_calls(len(finite))]
    points = np.reshape([record.calls[at].point for at in numbers.tolist()], (-1, size))
    values, ties, effects = values[numbers], _ties_of_search(record), Effects.unknown(size)
    terms, exact = found_terms(record.findings), None
    if terms and terms.is_exact and _gives(terms, points, problem.sign * values):
        in_units = replace(terms, weights=problem.sign * terms.weights).as_problem()
        exact = read_structure(replace(in_units, names=problem.names))
    if exact:
        effects, ties = exact[1], _ties_of_terms(record)
    elif len(values) >= LEAST_CALLS and np.ptp(values):
        groups = [*(tie.variables for tie in ties), *_unions(ties), *_sets(*problem.scopes())]
        surface = Surface(problem.space, points, values, problem.sign, groups, progress)
        if record.has_ended:
            effects = checked_effects(surface, points, values, problem.sign, groups, progress)
        elif surface.beats_chance:
            effects = surface.effects()
        ties = _joined(ties, _ties_of_surface(surface, effects, numbers + 1), effects.is_exact)

    found = exact[0] if exact else _interactions(ties, size)
    counts = np.unique(np.linspace(0, len(record.calls), _MOMENTS + 1)[1:].round().astype(int))
    since = np.full(len(found.strengths), len(counts) - 1)
    firsts = counts.searchsorted([tie.call for tie in ties])
    for moment in np.unique(firsts[firsts < len(counts)])[::-1].tolist():
        joined = _interactions([ties[at] for at in np.flatnonzero(firsts == moment)], size)
        since[joined.strengths_of(found.pairs) > 0] = moment
    hierarchy = Hierarchy.of(size, found.pairs, found.strengths)

    splits = record.networks() if record.settings.algorithm == "hboa" else None
    trees = record.watched[-1][1] if record.watched else stored_network(record.findings, size)
    if not splits and (own := learn_network(_selected(points, problem.sign * values), progress)):
        splits, trees = splits_in([own]), own if problem.space.is_binary else None
    told = declared_interactions(problem)
    is_nested = not (told or exact) and len(hierarchy) > 1 and any(not t.variance for t in ties)
    measure = hierarchy.distances if is_nested else (told or found).distances
    notes = _notes(effects, len(found.strengths), values, len(record.calls))
    return Inspection(
        problem=problem,
        links=Links(found.pairs, found.strengths, since),
        hierarchy=hierarchy,
        source="calls",
        known=None,
        effects=effects,
        moments=[_moment(record, count) for count in counts.tolist() if count],
        histogram=DistanceHistogram.of(splits, measure, record.expected) if splits else None,
        trees=trees,
        was_told_graph=bool(told),
        notes=notes + ["The search was told which subsets may interact."] * bool(told),
    )


def _gives(terms: Terms, points: np.ndarray, fitness: np.ndarray) -> bool:
    """Whether the terms give every call's value, whatever the search believed."""
    spins = np.hstack([2 * points.astype(np.int8) - 1, np.ones((len(points), 1), np.int8)])
    parts = np.array_split(spins, 1 + len(points) * len(terms) // 2**22)
    gaps = fitness - np.concatenate([products(one, terms.places) @ terms.weights for one in parts])
    return len(gaps) > 1 and np.ptp(gaps) <= 1e-6 * np.ptp(fitness) + 1e-12 * np.abs(fitness).max()


def _sets(starts: np.ndarray, variables: np.ndarray) -> list[tuple[int, ...]]:
    return [tuple(one.tolist()) for one in np.split(variables, starts[1:-1])]


def _ties_of_search(record: Record) -> list[Tie]:
    """The groups that the search moved as wholes, each of which it checked by calls."""
    if not (groups := record.findings.get("hierarchy")):
        return []
    return list(map(Tie, _sets(groups["starts"], groups["variables"]), groups["calls"].tolist()))


def _ties_of_terms(record: Record) -> list[Tie]:
    """When each term was first seen, if the run was watched."""
    first_calls = {
        scope: point.evaluations
        for point, terms in record.snapshots[::-1]
        if isinstance(terms, Terms) and terms.is_measured
        for scope in terms.scopes
    }
    return [Tie(scope, call) for scope, call in first_calls.items()]


def _ties_of_surface(surface: Surface, effects: Effects, calls: np.ndarray) -> list[Tie]:
    """Where there are groups, a pair is one too if its bits keep together in the calls."""
    shares = {term.variables: term.share for term in effects.terms}
    has_own = any(feature.patterns for feature in surface.features)
    close = set(map(tuple, surface.groups))
    ties = {}
    for feature, call in surface.features.items():
        variables = surface.variables_of(feature)
        is_group = bool(feature.patterns) or (has_own and variables in close)
        variance = None if is_group else max(shares[variables], 1e-300)
        ties[variables] = Tie(variables, int(calls[min(call, len(calls)) - 1]), variance)
    return list(ties.values())


def _joined(searched: list[Tie], fitted: list[Tie], is_exact: bool) -> list[Tie]:
    """In an approximate model, a term across groups may be the shadow of a larger group."""
    if is_exact:
        return searched + fitted
    groups = [*searched]
    for tie in sorted(fitted, key=_width):
        own, is_pair = set(tie.variables), len(tie.variables) == 2
        others = [set(one.variables) for one in groups if not own.isdisjoint(one.variables)]
        if tie.variance is None and all(one < own for one in others) and not (searched and is_pair):
            groups.append(tie)
    grouped = set(chain.from_iterable(tie.variables for tie in groups))
    return groups + [tie for tie in fitted if grouped.isdisjoint(tie.variables)]


def _unions(ties: Sequence[Tie]) -> list[tuple[int, ...]]:
    """A search ends once it has the optimum, often before it has joined its largest groups."""
    largest = {one: tie.variables for tie in sorted(ties, key=_width) for one in tie.variables}
    tops = sorted(set(largest.values()))[:_MOST_JOINED]
    return [tuple(sorted(one + other)) for one, other in combinations(tops, 2)]


def _width(tie: Tie) -> int:
    return len(tie.variables)


def _interactions(ties: Sequence[Tie], size: int) -> Interactions:
    """Groups are as tight as they are small. Beside them, pairs only join what is left."""
    groups = {tie.variables for tie in ties if tie.variance is None}
    pairs = {tie.variables: tie.variance for tie in ties if tie.variables not in groups}
    scopes = [*groups, *pairs]
    variables = np.fromiter(chain(*scopes), np.int32)
    sets = sets_of(starts_of([len(scope) for scope in scopes]), variables, size)
    weights = tightness(sets)
    weights[len(groups) :] = 1 / (4 * size) if groups else list(pairs.values())
    return Interactions.within(sets, weights)


def _selected(points: np.ndarray, fitness: np.ndarray) -> np.ndarray:
    """The better calls as bits, which say on which side of its median a variable lies."""
    better = points[np.argsort(-fitness, kind="stable")[: len(points) // 2]]
    better = better[:: 1 + len(better) // _MOST_SELECTED]
    if points.dtype == np.uint8 or not len(better):
        return better
    middle = np.median(better, axis=0)
    return np.asarray(np.where(middle < better.max(axis=0), better > middle, better >= middle))


def _moment(record: Record, calls: int) -> Moment:
    earlier = [trees for point, trees in record.watched if point.evaluations <= calls]
    network, trees = (len(earlier) - 1, earlier[-1]) if earlier else (None, None)
    return Moment(f"After call {calls:,}", calls, network, trees)


def _notes(effects: Effects, links: int, values: np.ndarray, calls: int) -> list[str]:
    read = len(values)
    some = f"{read:,} of " * (read < calls) + f"{calls:,} call{'s' * (calls != 1)}"
    if not effects.variances.any():
        if read < LEAST_CALLS:
            return [f"{some}: too few with a value to fit a model."]
        cause = "no variable's effect beats chance" if np.ptp(values) else "all alike"
        return [f"{some}: {cause}."]
    beat = {0: "no link beats", 1: "1 link beats"}.get(links, f"{links:,} links beat")
    notes = [f"{some}: {beat} chance."]
    if effects.is_exact:
        notes.append("The model is exact: it gives the value of every call.")
    elif accuracy := effects.accuracy:
        gain = f"with {min(accuracy.explained, 0.99):.0%} less squared error than a plain guess"
        notes.append(
            f"The model is approximate. On {accuracy.calls:,} calls that it has not seen it is"
            f" typically off by {accuracy.typical_error:.3g},"
            f" {gain if accuracy.explained > 0 else 'and does no better than a plain guess'}."
        )
    if effects.cap is not None:
        notes.append(f"Values worse than {effects.cap:.4g} count as that value.")
    return notes

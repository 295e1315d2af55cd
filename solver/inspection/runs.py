"""Inspecting a run: of a stated problem here, and of a function in `functions`."""

import numpy as np

from solver.experience.categories import Scheme
from solver.experience.splits import SplitCounts
from solver.inspection.effects import Effects
from solver.inspection.evidence import are_dependent, change_together, fresh_optima, learn_network
from solver.inspection.functions import inspect_function
from solver.inspection.groups import Hierarchy
from solver.inspection.histogram import DistanceHistogram
from solver.inspection.inspection import NO_LINKS, Inspection, Links, Moment, Source
from solver.inspection.interactions import Interactions, Pairs, pair_keys
from solver.inspection.pictures import structure_of
from solver.inspection.record import Record, splits_in
from solver.runtime.progress import Progress
from solver.search.model import stored_network


def inspect(record: Record, progress: Progress | None = None) -> Inspection:
    """What a run found, and how far it can be trusted. It calls no user's function."""
    progress = progress or Progress()
    if record.problem.counts_calls:
        return inspect_function(record, progress)
    problem, settings = record.problem.known_terms, record.settings
    size, has_rows = problem.size, bool(len(problem.constraints))
    if not (structure := structure_of(problem)):
        return Inspection(
            problem=problem,
            links=NO_LINKS,
            hierarchy=Hierarchy(np.zeros((0, size), np.int64), np.arange(size)),
            source="problem",
            known=None,
            effects=Effects.unknown(size),
            notes=["The problem has too many variables or terms to list what interacts."],
        )
    known, effects = structure
    splits, elites = record.networks(), record.elites()
    trees = record.watched[-1][1] if record.watched else stored_network(record.findings, size)
    source: Source = "networks" if splits else "solutions"
    moments = _moments(record, len(splits or ()))
    evidence = f"hBOA's {len(moments):,} networks" if len(moments) > 1 else "hBOA's network"
    if not splits and (trees := learn_network(elites, progress)):
        splits, evidence = splits_in([trees]), f"A network of {len(elites):,} good solutions"
    links = NO_LINKS
    if splits and len(splits.trees):
        keys, firsts = np.unique(pair_keys(splits.trees, splits.parents, size), return_index=True)
        drawn = Pairs.of_keys(keys, size)
        since = splits.starts.searchsorted(firsts, "right") - 1
        links = Links(drawn, known.strengths_of(drawn), since).chosen(
            change_together(elites, drawn)
            if has_rows
            else are_dependent(fresh_optima(problem, progress), drawn)
        )
    true = Hierarchy.of(size, known.pairs, known.strengths)
    learned = Hierarchy.of(size, *links.true[:2], np.argsort(true.order))
    # Links that leave a true group in pieces would show groups that the problem does not have.
    is_enough = len(true) > 0 and np.array_equal(learned.labels, true.labels)
    was_told = source == "networks" and (not settings.population or bool(settings.max_distance))
    notes = [
        _verdict(evidence, links)
        if splits
        else "The run left no network, and too few solutions to learn one from."
    ]
    if was_told:
        notes.append("hBOA was told the graph, and could link only variables that are near in it.")
    if record.has_ended:
        notes.append(_about_groups(known, is_enough, has_rows or bool(problem.clauses.hard.any())))
    return Inspection(
        problem=problem,
        links=links,
        hierarchy=true if record.has_ended else learned,
        source=source if is_enough or not record.has_ended else "problem",
        known=known,
        effects=effects,
        moments=moments,
        histogram=_histogram(record, splits, known) if splits else None,
        trees=trees,
        was_told_graph=was_told,
        notes=notes,
    )


def _histogram(
    record: Record, splits: SplitCounts, known: Interactions
) -> DistanceHistogram | None:
    """In the distance that the run's bias counts by, or that one learned from it would."""
    problem, bias = record.problem, record.expected
    scheme = bias.scheme if bias else Scheme.natural_for(problem)
    if scheme.categories == "strength":
        return DistanceHistogram.of(splits, lambda links: scheme.distances(problem, *links), bias)
    return DistanceHistogram.of(splits, known.distances, bias)


def _moments(record: Record, networks: int) -> list[Moment]:
    if not record.watched:
        return [Moment(f"Network {at + 1:,} of {networks:,}", None, at) for at in range(networks)]
    return [
        Moment(
            f"Generation {p.generation:,}, population {p.population:,}", p.evaluations, at, trees
        )
        for at, (p, trees) in enumerate(record.watched)
    ]


def _verdict(evidence: str, links: Links) -> str:
    if not (count := len(links.strengths)):
        return f"{evidence}: no link beats chance."
    beat = "1 link beats" if count == 1 else f"{count:,} links beat"
    return f"{evidence}: {beat} chance, {len(links.true.strengths):,} true."


def _about_groups(known: Interactions, is_enough: bool, has_constraints: bool) -> str:
    if not len(known.strengths):
        return "No two variables interact, so there are no groups."
    if is_enough:
        return "The links give exactly the problem's own groups."
    stated = "objective and constraints" if has_constraints else "objective"
    return f"There is too little evidence for all the groups, so they are read from the {stated}."

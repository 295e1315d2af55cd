"""Which stored biases suit an instance, and how two biases differ."""

import math
from typing import NamedTuple

import numpy as np

from solver.experience.bias import Bias
from solver.problems.problem import AnyProblem
from solver.runtime.errors import InputError
from solver.store.biases import BiasRow
from solver.store.workspace import Workspace


class Offer(NamedTuple):
    row: BiasRow
    # Why it cannot apply, if it cannot.
    refusal: str | None
    same_family: bool
    reason: str


def offer_biases(workspace: Workspace, problem: AnyProblem) -> list[Offer]:
    """Every bias, best first: it applies, knows the family, is near in size, has many models."""
    offers = []
    for row in workspace.biases.find():
        refusal = workspace.biases.load(row).refusal(problem)
        same_family = problem.family in row.families
        reason = f"cannot apply: {refusal}" if refusal else f"learned on {row.source}"
        if not refusal and not same_family:
            reason += "; it may not suit this family, and may slow the run"
        offers.append(Offer(row, refusal, same_family, reason))

    def rank(offer: Offer) -> tuple[float, ...]:
        remoteness = min(
            (abs(math.log(size / problem.size)) for size in offer.row.sizes), default=0
        )
        unfit = bool(offer.refusal), not offer.same_family, len(offer.row.families)
        return *unfit, remoteness, -offer.row.models

    return sorted(offers, key=rank)


class Difference(NamedTuple):
    """P[k - 1, category] of two biases, over the categories and the k that both have seen."""

    labels: list[str]
    first: np.ndarray
    second: np.ndarray

    @property
    def bits(self) -> np.ndarray:
        """How much less the second charges for each split, at κ = 1."""
        return np.log2(self.second / self.first)

    @property
    def typical_bits(self) -> float:
        """The mean size of `bits`, weighted by how often each split is made; 0 for equals."""
        made = np.cumprod(self.first, axis=0) + np.cumprod(self.second, axis=0)
        return float(np.average(np.abs(self.bits), weights=made))


def compare_biases(first: Bias, second: Bias) -> Difference:
    if first.scheme.categories != second.scheme.categories:
        raise InputError("these biases count splits by different categories; rebuild one to match")
    (labels, chances), (other_labels, other_chances) = first.table(), second.table()
    places = {label: place for place, label in enumerate(other_labels)}
    shared = {label: place for place, label in enumerate(labels) if label in places}
    if not shared:
        raise InputError("these biases have no category in common")
    depth = min(len(chances), len(other_chances))
    return Difference(
        list(shared),
        chances[:depth, list(shared.values())],
        other_chances[:depth, [places[label] for label in shared]],
    )

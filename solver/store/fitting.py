"""Which stored biases fit an instance."""

import math
from typing import NamedTuple

from solver.problems.problem import AnyProblem
from solver.store.biases import BiasRow
from solver.store.workspace import Workspace


class BiasFit(NamedTuple):
    row: BiasRow
    # Why it cannot apply, if it cannot.
    refusal: str | None
    same_family: bool
    reason: str


def offer_biases(workspace: Workspace, problem: AnyProblem) -> list[BiasFit]:
    """Every bias, best first: it applies, knows the family, is near in size, has many models."""
    offers = []
    for row in workspace.biases.find():
        refusal = workspace.biases.load(row).refusal(problem)
        same_family = problem.family in row.families
        reason = f"cannot apply: {refusal}" if refusal else f"learned on {row.source}"
        if not refusal and not same_family:
            reason += "; it may not suit this family, and may slow the run"
        offers.append(BiasFit(row, refusal, same_family, reason))

    def rank(offer: BiasFit) -> tuple[float, ...]:
        remoteness = min(
            (abs(math.log(size / problem.size)) for size in offer.row.sizes), default=0
        )
        unfit = bool(offer.refusal), not offer.same_family, len(offer.row.families)
        return *unfit, remoteness, -offer.row.models

    return sorted(offers, key=rank)

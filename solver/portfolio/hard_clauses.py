"""Working costs for hard clauses.

Their true penalty is a wall that no local search crosses. So a search works on a copy of the
landscape in which each starts cheap, and grows dearer for as long as it keeps being broken.
"""

import numpy as np

from solver.problems.landscape import Landscape, Position
from solver.runtime.kernel import inline

# The share by which a broken clause's cost rises, so that it doubles in about seven raises.
_GROWTH = 0.1


def least_hard_cost(land: Landscape) -> float:
    """Twice the mean soft term, so that breaking a hard clause seldom pays."""
    if not land.clause_hard.any():
        return 1.0
    terms = [land.linear, land.coupling_weights, land.clause_costs[~land.clause_hard], land.values]
    sizes = np.abs(np.concatenate(terms))
    return 2 * float(sizes[sizes > 0].mean()) if sizes.any() else 1.0


def with_hard_cost(land: Landscape, cost: float) -> Landscape:
    return land._replace(clause_costs=np.where(land.clause_hard, cost, land.clause_costs))


def relax(land: Landscape, least: float, share: float) -> None:
    """Keep a share of what each hard clause costs above `least`. Positions need placing again."""
    costs = land.clause_costs
    np.putmask(costs, land.clause_hard, least + share * np.maximum(costs - least, 0))


@inline
def is_violated(land: Landscape, position: Position, clause: int) -> bool:
    return bool((position.true_counts[clause] == 0) & land.clause_hard[clause])


@inline
def raise_cost(land: Landscape, position: Position, clause: int, penalty: float) -> float:
    """Make a broken clause dearer, up to its true penalty; return by how much."""
    rise = min(_GROWTH * land.clause_costs[clause], penalty - land.clause_costs[clause])
    land.clause_costs[clause] += rise
    for entry in range(land.clause_starts[clause], land.clause_starts[clause + 1]):
        position.gains[land.clause_variables[entry]] += rise
    return float(rise)

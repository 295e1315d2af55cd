import math

import pytest

from fca.advisor.features import YES_NO, Feature, FeatureTable
from fca.advisor.knowledge import Knowledge
from fca.advisor.performance.scores import TARGETS
from fca.advisor.performance.sheet import read_table
from solver.experiments.performance import Cell, PerformanceTable
from solver.store.workspace import Workspace

BUMPY = Feature("bumpy", YES_NO)


def table_of(costs):
    """From {(algorithm, function, dimension): evaluations a variable, to every target}."""
    return PerformanceTable.from_cells(
        Cell(*place, target, cost * place[2] if target < 1e3 else 1.0)
        for place, cost in costs.items()
        for target in TARGETS
    )


@pytest.fixture
def planted():
    """Climber wins on smooth functions and Swarm on bumpy ones, except f12, where it is slow."""
    costs = {}
    for function in range(1, 13):
        bumpy = function > 6
        for dimension in (2, 5):
            costs["Climber", function, dimension] = math.inf if bumpy else 10
            costs["Swarm", function, dimension] = 5e4 if function == 12 else 1e3
            costs["Random", function, dimension] = 2e4
    values = {str(f): {"bumpy": YES_NO[f > 6], "noise": f * 7 % 5} for f in range(1, 13)}
    kinds = {"Climber": frozenset(["local"]), "Swarm": frozenset(["population-based"])}
    return Knowledge(table_of(costs), FeatureTable((BUMPY, Feature("noise")), values), kinds)


@pytest.fixture(scope="session")
def published(shared):
    return read_table(shared / "benchmarks" / "ert.csv")


@pytest.fixture
def workspace(workspace_path):
    with Workspace(workspace_path) as opened:
        yield opened

"""The workspace's own runs as a study: each algorithm's time to the best value found."""

from collections import Counter

import numpy as np

from fca.advisor.discrete.records import contests
from fca.advisor.discrete.shape import FEATURES, instance_features
from fca.advisor.features import FeatureTable
from fca.advisor.performance.results import Results
from fca.advisor.performance.scenario import Scenario
from solver.store.workspace import Workspace

NEWEST_RUNS = 20_000


def stored_races(workspace: Workspace) -> list[Results]:
    """The instances on which two algorithms have run; nothing if there is none."""
    instances: list[str] = []
    features, runs = [], []
    seen: Counter[str] = Counter()
    for name, problem, timings in contests(workspace, workspace.runs.contested(NEWEST_RUNS)):
        seen[name] += 1
        runs += [(len(instances), *timing) for timing in timings]
        instances.append(name if seen[name] == 1 else f"{name} ({seen[name]})")
        features.append(instance_features(problem))
    if not runs:
        return []
    columns, contenders, seconds, solved = map(np.array, zip(*runs, strict=True))
    algorithms, rows = np.unique(contenders, return_inverse=True)
    scenario = Scenario(
        "Your runs",
        tuple(algorithms.tolist()),
        tuple(instances),
        "runtime",
        "seconds",
        float(seconds.max()),
        np.array([rows, columns]),
        seconds,
        solved,
        np.zeros(len(instances)),
        np.zeros(len(instances), np.int64),
    )
    table = FeatureTable.of_numbers(FEATURES, instances, np.array(features, float))
    return [Results(scenario.name, scenarios=[scenario], features=table)]

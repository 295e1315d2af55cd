"""The workspace's own runs as a study: each algorithm's time to the best value found."""

import numpy as np

from fca.advisor.discrete.records import contests
from fca.advisor.discrete.shape import FEATURES, instance_features
from fca.advisor.features import FeatureTable
from fca.advisor.performance.results import Results
from fca.context.context import numbered
from solver.experiments.performance import PerformanceTable
from solver.experiments.standings import longest_seconds, standings
from solver.search.algorithms import with_names
from solver.store.workspace import Workspace

NEWEST_RUNS = 20_000


def stored_races(workspace: Workspace, titled: bool = False) -> list[Results]:
    """The instances on which two algorithms have run; nothing if there is none."""
    runs, instances, features = [], [], list[list[float]]()
    for instance, problem, heat in contests(workspace, workspace.runs.contested(NEWEST_RUNS)):
        longest = longest_seconds(heat)
        runs += [
            (name, len(features), run.seconds if run.reached else longest, run.reached, place)
            for name, *_, place in standings(heat)
            for run in heat[name]
        ]
        instances.append(instance)
        features.append(instance_features(problem))
    if not runs:
        return []
    contenders, *columns = zip(*runs, strict=True)
    keys, rows = np.unique(contenders, return_inverse=True)
    algorithms = [with_names(key) if titled else key for key in keys.tolist()]
    facts = {"sense": "runtime", "unit": "seconds", "cutoff": max(columns[1]), "name": "Your runs"}
    table = PerformanceTable.of_runs(
        algorithms, names := numbered(instances), [rows, *columns], **facts
    )
    described = FeatureTable.of_numbers(FEATURES, names, np.array(features, float))
    return [Results(table.name, tables=[table], features=described)]

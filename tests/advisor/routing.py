"""A planted study: Exact wins on small problems, else Tabu or Genetic by the windows' tightness."""

import csv

import numpy as np

LIMIT = 600
SOLVERS = ("Exact", "Tabu", "Genetic")


def planted_routes(count=60, seeds=2):
    """Features by problem, and runs as (problem, solver, seed, seconds); a timeout has `LIMIT`."""
    random, features, runs = np.random.default_rng(1), {}, []
    for number in range(count):
        stops, tightness = int(10 ** random.uniform(1.2, 2.8)), round(random.random(), 3)
        depot = ("north", "east", "harbour")[number % 3]
        features[name := f"route-{number:02}"] = (stops, tightness, depot)
        usual = (
            stops / 20 if stops < 80 else stops * 3,
            stops / (6 if tightness < 0.5 and stops >= 80 else 0.8),
            stops / (6 if tightness >= 0.5 and stops >= 80 else 1.0),
        )
        for solver, seconds in zip(SOLVERS, usual, strict=True):
            times = np.minimum(seconds * random.lognormal(0, 0.15, seeds), LIMIT).round(2)
            runs += [(name, solver, seed, time) for seed, time in enumerate(times.tolist())]
    return features, runs


def save(path, rows, delimiter=","):
    with path.open("w", newline="", encoding="utf-8") as stream:
        csv.writer(stream, delimiter=delimiter).writerows(rows)
    return path


def long_rows(runs):
    rows = ((*run, "timeout" if run[3] == LIMIT else "ok") for run in runs)
    return [("instance", "solver", "seed", "time_s", "status"), *rows]


def feature_rows(features, columns=(0, 1, 2)):
    rows = {"instance": ("stops", "tightness", "depot")} | features
    return [(name, *(row[at] for at in columns)) for name, row in rows.items()]


def wide_rows(features, runs):
    first = {run[:2]: run[3] for run in runs if run[2] == 0}
    header, *rows = feature_rows(features)
    return [(*header, *SOLVERS), *((*r, *(first[r[0], s] for s in SOLVERS)) for r in rows)]


def planted_loads(count=60, seed=0, cause=lambda row: row["stops"] / row["vehicles"] > 1):
    """Wide results in which Tabu wins where `cause` holds, and candidates with 12 of noise."""
    random = np.random.default_rng(seed)
    names = ["stops", "vehicles", *(f"noise {at}" for at in range(12))]
    results, candidates = [("instance", "Tabu", "Genetic")], [("instance", *names)]
    for number in range(count):
        values = random.lognormal(3, 1, len(names)).round(3).tolist()
        usual = (10, 40) if cause(dict(zip(names, values, strict=True))) else (40, 10)
        results.append((f"route-{number:02}", *(usual * random.lognormal(0, 0.2, 2)).round(3)))
        candidates.append((f"route-{number:02}", *values))
    return results, candidates

"""The advisor beside a random forest, on held-out problems.

python benchmarks/advisor.py [--data FOLDER] [--portfolios N] [--largest N] [--seed N]
python benchmarks/advisor.py --aslib FOLDER [--keep FOLDER] [SCENARIO...]

The first is on BBOB. The second takes a clone of github.com/coseal/aslib_data. Both need
scikit-learn, unless the forest's choices were kept.
"""

import argparse
import csv
import json
import time
from pathlib import Path

import numpy as np

from fca.advisor.bbob import BBOB_FEATURES
from fca.advisor.evaluation import CrossValidation, evaluate
from fca.advisor.knowledge import Knowledge, built_in_table
from fca.advisor.performance.importing import import_whole
from fca.advisor.performance.scores import score
from fca.advisor.recommendation import recommend
from fca.advisor.studies import read_study
from solver.experiments.performance import PerformanceTable

DATA = Path(__file__).parents[2] / "shared" / "data" / "benchmarks"
CLASSIC = (
    "BIPOP-CMA-ES CMA-ESPLUSSEL PSO PSO-BFGS simplex BFGS NEWUOA NELDERDOERR MCS DIRECT DE LSstep"
)
# None of these was used in design.
SCENARIOS = (
    "BNSL-2016 CPMP-2015 CSP-2010 CSP-Minizinc-Time-2016 GLUHACK-2018 IPC2018 MAXSAT-WPMS-2016"
    " MAXSAT15-PMS-INDU MAXSAT19-UCMS MIP-2016 QBF-2011 QBF-2016 SAT11-RAND SAT15-INDU SAT18-EXP"
)
HEADER = "| study | advisor | random forest | CPU s | forest, CPU s |\n|---|---|---|---|---|"


def forest(validation: CrossValidation, kept: Path | None) -> tuple[np.ndarray, float]:
    """The choices and seconds of scikit-learn's multi-output regressor with 100 trees."""
    if kept and kept.exists():
        result = json.loads(kept.read_text())
        return np.array(result["chosen"]), result["seconds"]
    from sklearn.ensemble import RandomForestRegressor

    started = time.process_time()
    features = np.clip(validation.cases.positions, -1e30, 1e30)
    chosen = np.zeros(len(features), int)
    for fold in np.unique(validation.folds):
        held = validation.folds == fold
        model = RandomForestRegressor(100, random_state=0)
        model.fit(features[~held], validation.losses[~held])
        chosen[held] = model.predict(features[held]).argmin(axis=1)
    seconds = time.process_time() - started
    if kept:
        kept.write_text(json.dumps({"chosen": chosen.tolist(), "seconds": seconds}))
    return chosen, seconds


def compare(name: str, knowledge: Knowledge, keep: Path | None) -> list[float]:
    validation, started = CrossValidation.of(knowledge), time.process_time()
    ours = evaluate(knowledge)
    seconds = time.process_time() - started
    chosen, forest_seconds = forest(validation, keep and keep / f"{name}.json")
    theirs = validation.score(chosen)
    gaps = ["{:.2f} ({:.2f} to {:.2f})".format(e.gap_closed, *e.interval) for e in (ours, theirs)]
    print(f"| {name} | {' | '.join(gaps)} | {seconds:.1f} | {forest_seconds:.1f} |", flush=True)
    return [ours.gap_closed, theirs.gap_closed, seconds, forest_seconds]


def sum_up(rows: list[list[float]]) -> None:
    ours, theirs, *_ = figures = np.array(rows).T
    print("| mean | {:.3f} | {:.3f} | {:.1f} | {:.1f} |".format(*figures.mean(axis=1)))
    print(f"| behind the single best | {(ours < 0).sum()} | {(theirs < 0).sum()} | | |")
    print(f"| behind the other | {(ours < theirs).sum()} | {(theirs < ours).sum()} | | |")


def bbob(table: PerformanceTable, arguments: argparse.Namespace) -> None:
    table, keep = table.select(dimensions=(2, 3, 5, 10, 20)), arguments.keep
    complete = np.array(table.algorithms)[score(table).was_run.all(axis=1)].tolist()
    with (arguments.data / "algorithms.csv").open() as stream:
        of_2009 = [row["algorithm"] for row in csv.DictReader(stream) if row["year"] == "2009"]
    print(HEADER)
    named = {"classic": CLASSIC.split(), "of 2009": of_2009, "complete": complete}
    for name, algorithms in named.items():
        compare(f"{len(algorithms)} {name}", Knowledge(table.select(algorithms)), keep)
    compare("built-in", Knowledge(built_in_table()), keep)
    random, rows = np.random.default_rng(arguments.seed), []
    sizes = np.geomspace(4, arguments.largest, arguments.portfolios).round().astype(int)
    for size in sizes:
        drawn = random.choice(complete, size, replace=False).tolist()
        rows.append(compare(f"{size} at random", Knowledge(table.select(drawn)), None))
    if rows:
        sum_up(rows)


def speed(path: Path) -> PerformanceTable:
    started = time.process_time()
    table = import_whole([path]).table()
    read = time.process_time()
    recommend(Knowledge(table), BBOB_FEATURES.values["15"], 10)
    print(
        f"Advice on {len(table.algorithms)} algorithms, learning included:"
        f" {time.process_time() - read:.2f} CPU s, after {read - started:.2f} s to read them.\n"
    )
    return table


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("scenarios", nargs="*", default=SCENARIOS.split())
    parser.add_argument("--aslib", type=Path, help="the folder of the scenarios")
    parser.add_argument("--keep", type=Path, help="a folder for the forest's choices")
    parser.add_argument("--data", type=Path, default=DATA)
    parser.add_argument("--portfolios", type=int, default=5, help="how many to draw at random")
    parser.add_argument("--largest", type=int, default=64, help="the most algorithms in one")
    parser.add_argument("--seed", type=int, default=2)
    given = parser.parse_args()
    if given.aslib:
        print(HEADER)
        sum_up([compare(n, read_study(given.aslib / n), given.keep) for n in given.scenarios])
    else:
        bbob(speed(given.data / "ert.csv"), given)

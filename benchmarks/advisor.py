"""The advisor beside a random forest on held-out functions; its speed; its feature estimates.

python benchmarks/advisor.py [--data FOLDER] [--portfolios N] [--largest N] [--seed N]

It needs scikit-learn.
"""

import argparse
import csv
import time
from pathlib import Path

import numpy as np
from sklearn.ensemble import RandomForestRegressor

from fca.advisor.bbob import BBOB_FEATURES
from fca.advisor.estimation import Estimator, known_landscapes
from fca.advisor.evaluation import CrossValidation, Evaluation, evaluate
from fca.advisor.knowledge import Knowledge, built_in_table
from fca.advisor.measures import sample_measures
from fca.advisor.performance.importing import read_performance, read_scenario
from fca.advisor.performance.scenario import Scenario
from fca.advisor.performance.table import PerformanceTable
from fca.advisor.recommendation import recommend

DATA = Path(__file__).parents[2] / "shared" / "data" / "benchmarks"
CLASSIC = (
    "BIPOP-CMA-ES CMA-ESPLUSSEL PSO PSO-BFGS simplex BFGS NEWUOA NELDERDOERR MCS DIRECT DE LSstep"
)


def forest(knowledge: Knowledge | Scenario) -> Evaluation:
    """scikit-learn's multi-output regressor with 100 trees, on the same features and folds."""
    validation = CrossValidation.of(knowledge)
    features, chosen = validation.cases.positions, np.zeros(len(validation.folds), int)
    for fold in np.unique(validation.folds):
        held = validation.folds == fold
        model = RandomForestRegressor(100, random_state=0).fit(
            features[~held], validation.losses[~held]
        )
        chosen[held] = model.predict(features[held]).argmin(axis=1)
    return validation.score(chosen)


def compare(name: str, knowledge: Knowledge | Scenario) -> tuple[float, float]:
    both = evaluate(knowledge), forest(knowledge)
    cells = ["{:.2f} ({:.2f} to {:.2f})".format(each.gap_closed, *each.interval) for each in both]
    print(f"| {name} | {both[0].single_best} | {' | '.join(cells)} |", flush=True)
    return both[0].gap_closed, both[1].gap_closed


def selection(
    table: PerformanceTable, data: Path, portfolios: int, largest: int, seed: int
) -> None:
    table = table.select(dimensions=(2, 3, 5, 10, 20))
    complete = np.array(table.algorithms)[Knowledge(table).scores.was_run.all(axis=1)].tolist()
    with (data / "algorithms.csv").open() as stream:
        of_2009 = [row["algorithm"] for row in csv.DictReader(stream) if row["year"] == "2009"]
    print("| portfolio | single best | advisor | random forest |\n|---|---|---|---|")
    named = {"classic": CLASSIC.split(), "of 2009": of_2009, "complete": complete}
    for name, algorithms in named.items():
        compare(f"{len(algorithms)} {name}", Knowledge(table.select(algorithms)))
    compare("built-in", Knowledge(built_in_table()))
    compare("ASlib SAT11-HAND", read_scenario(data / "aslib" / "SAT11-HAND"))
    random, gaps = np.random.default_rng(seed), []
    for size in np.geomspace(4, largest, portfolios).round().astype(int):
        drawn = random.choice(complete, size, replace=False).tolist()
        gaps.append(compare(f"{size} at random", Knowledge(table.select(drawn))))
    if gaps:
        ours, theirs = np.array(gaps).T
        print(f"| mean of those at random | | {ours.mean():.2f} | {theirs.mean():.2f} |")
        print(f"| behind the single best | | {(ours < 0).sum()} | {(theirs < 0).sum()} |")
        print(f"| behind the other | | {(ours < theirs).sum()} | {(theirs < ours).sum()} |")


def speed(path: Path) -> PerformanceTable:
    started = time.process_time()
    table = read_performance([path])
    read = time.process_time()
    recommend(Knowledge(table), BBOB_FEATURES.values["15"], 10)
    print(
        f"Advice on {len(table.algorithms)} algorithms, learning included:"
        f" {time.process_time() - read:.2f} CPU s, after {read - started:.2f} s to read them.\n"
    )
    return table


def estimates() -> None:
    """Each function is guessed by an estimator that has seen no instance of it."""
    functions, columns = known_landscapes()
    of_a_sample = sample_measures(np.random.default_rng(0).random((50, 2)), np.arange(50.0))
    print("\n| feature | commonest value | from a callable | from samples |\n|---|---|---|---|")
    for feature in BBOB_FEATURES.features:
        truth = np.array([BBOB_FEATURES.values[function][feature.name] for function in functions])
        cells = [f"{np.unique(truth, return_counts=True)[1].max() / len(truth):.0%}"]
        for names in (columns, of_a_sample):
            measures = np.column_stack([columns[name] for name in names])
            guesses = [
                guess
                for function in dict.fromkeys(functions)
                for held in [functions == function]
                for guess in Estimator(
                    feature, functions[~held], measures[~held], names is columns
                ).guess(measures[held])
            ]
            right = np.array([guess.likeliest for guess in guesses]) == truth
            sure = np.array([guess.level is not None for guess in guesses])
            when_sure = f"{right[sure].mean():.0%}" if sure.any() else "–"
            cells.append(f"{right.mean():.0%}; {when_sure} of the {sure.mean():.0%} answered")
        print(f"| {feature.label} | {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, default=DATA)
    parser.add_argument("--portfolios", type=int, default=5, help="how many to draw at random")
    parser.add_argument("--largest", type=int, default=64, help="the most algorithms in one")
    parser.add_argument("--seed", type=int, default=2)
    arguments = parser.parse_args()
    published = speed(arguments.data / "ert.csv")
    selection(published, arguments.data, arguments.portfolios, arguments.largest, arguments.seed)
    estimates()

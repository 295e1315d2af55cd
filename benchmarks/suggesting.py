"""Suggested features: false alarms and power on planted tables, and hidden features of ASlib.

python benchmarks/suggesting.py [--seeds FIRST LAST] [--sizes N...]
python benchmarks/suggesting.py --aslib FOLDER [SCENARIO...]

The second takes a clone of github.com/coseal/aslib_data. In each of three folds, the training
problems alone say which feature is most useful. It and its near copies are taken from the study,
and put among the candidates. The advisor then learns from the training problems, and is scored
on the others: with the feature, without it, with the first three suggestions, and with three
candidates drawn at random.

The study keeps all its other features, or two drawn at random. The other candidates are 50
shuffled columns, or the scenario's other features.
"""

import argparse
import time
from dataclasses import replace
from functools import reduce
from pathlib import Path

import numpy as np

from fca.advisor.features import Feature, FeatureTable
from fca.advisor.knowledge import Knowledge
from fca.advisor.selector import learn, shortlist
from fca.advisor.studies import read_study
from fca.advisor.suggesting.candidates import Candidates
from fca.advisor.suggesting.leaks import likeness
from fca.advisor.suggesting.suggestions import suggest
from fca.advisor.suggesting.trials import Trial
from fca.advisor.thresholds import cuts_explaining
from solver.experiments.performance import PerformanceTable
from solver.runtime.progress import Progress

# None of these was used in design. They are those of advisor.py that have 200 to 700 problems,
# and on which the advisor closes at least 0.45 of the gap.
SCENARIOS = (
    "GLUHACK-2018 IPC2018 MAXSAT-WPMS-2016 MAXSAT15-PMS-INDU SAT11-RAND SAT15-INDU SAT18-EXP"
)
FOLDS = 3
CONTENDERS = 4
FEW_FEATURES = 2
NEAR_COPY = 0.8
DECOYS = 50
# Where hiding loses less of the gap, no share of it is given.
LEAST_LOSS = 0.05
SETTINGS = ("all known, decoys", "two known, decoys", "two known, real")
NOISE_COLUMNS = 30


def numbers(names: list[str], problems: tuple[str, ...], values: np.ndarray) -> FeatureTable:
    return FeatureTable.of_numbers([*map(Feature, names)], problems, values)


def planted(size: int, seed: int, cause: str) -> tuple[Knowledge, Candidates]:
    """Of three algorithms, one wins on small problems; of the others, one where `cause` is high.

    It is "ratio" (a over b), "column" (a), or "nothing" (a value that no candidate has).
    """
    random = np.random.default_rng([seed, size])
    known, columns = (
        random.lognormal(size=(size, 2)),
        random.lognormal(size=(size, NOISE_COLUMNS + 2)),
    )
    a, b = columns.T[:2]
    is_high = {"ratio": a / b, "column": a, "nothing": random.lognormal(size=size)}[cause] > 1
    is_small = known[:, 0] < 0.45
    usual = np.column_stack([np.where(is_small, 0.3, 8), 4 - 3 * is_high, 1 + 3 * is_high])
    times = (usual * random.lognormal(0, 0.3, usual.shape)).ravel()
    problems, places = tuple(f"p{at}" for at in range(size)), np.arange(times.size)
    runs = [places % 3, places // 3, times, np.ones(times.size, bool)]
    table = PerformanceTable.of_runs(
        ["A1", "A2", "A3"], problems, runs, sense="runtime", cutoff=1e3
    )
    names = ["a", "b", *(f"noise{at}" for at in range(NOISE_COLUMNS))]
    order = random.permutation(len(names))
    candidates = numbers([names[at] for at in order], problems, columns[:, order])
    return Knowledge(table, numbers(["size", "age"], problems, known), {}), Candidates(candidates)


def planted_rates(sizes: list[int], seeds: range) -> None:
    print("| problems | noise: any suggestion | ratio first | column first | CPU s |")
    print("|---|---|---|---|---|")
    for size in sizes:
        started, cells = time.process_time(), []
        for cause, wanted in (("nothing", None), ("ratio", {"a", "b"}), ("column", {"a"})):
            own = seeds if wanted is None else seeds[: len(seeds) // 4]
            found = [suggest(*planted(size, seed, cause), count=1) for seed in own]
            hits = sum(wanted in (None, set(each[0].columns)) for each in found if each)
            cells.append(f"{hits} of {len(own)}")
        seconds = (time.process_time() - started) / (1.5 * len(seeds))
        print(f"| {size} | {' | '.join(cells)} | {seconds:.2f} |", flush=True)


def on_problems(knowledge: Knowledge, problems: list[str], features: FeatureTable) -> Knowledge:
    return replace(knowledge, table=knowledge.table.select(functions=problems), features=features)


def most_useful(training: Knowledge) -> str:
    """Of the features with the most decisive thresholds, the one that closes most gap alone."""
    cases = training.selector.cases
    cuts = cuts_explaining(cases, cases.regrets[:, shortlist(cases)])

    def alone(at: int) -> float:
        own = replace(cases, features=(cases.features[at],), positions=cases.positions[:, [at]])
        return Trial(own, Progress()).gap_closed

    offers = [*dict.fromkeys(cut.feature for cut in cuts)][:CONTENDERS]
    return cases.features[max(offers, key=alone)].name


def hide(whole: Knowledge, fold: int) -> list[list[float]]:
    """For each setting: the test problems' summed losses, the gain claimed, and CPU seconds."""
    random, problems, cases = np.random.default_rng(fold), whole.problems, whole.cases
    is_held = np.random.default_rng(0).permutation(len(cases.groups)) % FOLDS == fold
    taught, features = cases.groups[~is_held].tolist(), whole.features
    best = most_useful(on_problems(whole, taught, features))
    names, values = [each.name for each in features.features], features.matrix(taught)
    hidden = [
        name
        for name, column in zip(names, values.T, strict=True)
        if likeness(column, values[:, names.index(best)]) >= NEAR_COPY
    ]
    varying = [n for n, x in zip(names, values.T, strict=True) if np.nanmax(x) > np.nanmin(x)]
    others = [name for name in varying if name not in hidden]
    few = random.choice(others, FEW_FEATURES, replace=False).tolist()
    drawn = features.only(varying).matrix(problems)[:, random.integers(len(varying), size=DECOYS)]
    decoys = numbers([f"decoy{at}" for at in range(DECOYS)], problems, random.permutation(drawn))
    among_decoys, losses = features.only(hidden).joined(decoys), {}

    def loss(known: list[str], *added: FeatureTable) -> float:
        table = reduce(FeatureTable.joined, added, features.only(known))
        if table.features not in losses:
            own = replace(whole, features=table).cases
            selector = learn(own.take(~is_held))
            chosen = selector.choose(selector.weights(own.positions[is_held]), own.was_run[is_held])
            losses[table.features] = own.filled[is_held][np.arange(len(chosen)), chosen].sum()
        return float(losses[table.features])

    def row(known: list[str], restored: list[str], offered: FeatureTable) -> list[float]:
        started = time.process_time()
        found = suggest(on_problems(whole, taught, features.only(known)), Candidates(offered))
        seconds = time.process_time() - started
        drawn = random.choice([each.name for each in offered.features], 3, replace=False).tolist()
        added = [features.only(restored)], [], [each.table for each in found], [offered.only(drawn)]
        return [*(loss(known, *each) for each in added), sum(e.gain for e in found), seconds]

    return [
        row(others, hidden, among_decoys),
        row(few, [best], among_decoys),
        row(few, [best], features.only(varying).without(*few)),
    ]


def hidden_features(folder: Path, scenarios: list[str]) -> None:
    print("| scenario | setting | with it | hidden | suggested | random | won back |", end="")
    print(" by random | gain claimed | CPU s |\n" + "|---" * 10 + "|")
    figures = []

    def show(name: str, rows: np.ndarray) -> None:
        for setting, row in zip(SETTINGS, rows, strict=True):
            lost = row[0] - row[1]
            shares = [f"{(x - row[1]) / lost:.0%}" if lost >= LEAST_LOSS else "–" for x in row[2:4]]
            cells = [*(f"{x:.2f}" for x in row[:4]), *shares, f"{row[4]:.2f}", f"{row[5]:.1f}"]
            print(f"| {name} | {setting} | {' | '.join(cells)} |", flush=True)

    for name in scenarios:
        whole = read_study(folder / name)
        cases = whole.cases
        folds = np.array([hide(whole, fold) for fold in range(FOLDS)])
        single = cases.filled[:, cases.single_best].sum()
        closed = (single - folds[..., :4].sum(axis=0)) / (cases.gap * len(cases.groups))
        figures.append(np.hstack([closed, folds[..., 4:].mean(axis=0)]))
        show(name, figures[-1])
    show("mean", np.mean(figures, axis=0))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("scenarios", nargs="*", default=SCENARIOS.split())
    parser.add_argument("--aslib", type=Path, help="the folder of the scenarios")
    parser.add_argument("--seeds", type=int, nargs=2, default=(1000, 1199), help="first and last")
    parser.add_argument("--sizes", type=int, nargs="+", default=(40, 200))
    given = parser.parse_args()
    if given.aslib:
        hidden_features(given.aslib, given.scenarios)
    else:
        planted_rates(given.sizes, range(given.seeds[0], given.seeds[1] + 1))

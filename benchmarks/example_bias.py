"""Whether the gain in Home's first example is real: over seeds, and on instances not shown.

Each pair has a newly learned bias and a seed of its own, as each click on the example has.
"""

import tempfile
from pathlib import Path

from solver.operations.example_bias import example_settings, learn_example_bias
from solver.operations.speedups import speedup
from solver.problems.examples import RECIPES
from solver.problems.generators import generate
from solver.problems.problem import Problem
from solver.runtime.progress import Progress
from solver.search.run import solve
from solver.store.workspace import Workspace

PAIRS = 30
FIRST_SEED = 1000


def table_row(title: str, problems: list[Problem]) -> str:
    pairs = []
    with tempfile.TemporaryDirectory() as folder, Workspace(Path(folder, "runs.db")) as workspace:
        for seed, problem in enumerate(problems, FIRST_SEED):
            learn_example_bias(workspace, f"bias {seed}", 2 * seed, Progress())
            biases = None, workspace.biases.get(f"bias {seed}")
            pairs.append([solve(problem, example_settings(seed), bias) for bias in biases])
    sides = list(zip(*pairs, strict=True))
    reached = " and ".join(str(sum(run.reached for run in side)) for side in sides)
    gains = [
        speedup(*([getattr(run, cost) for run in side] for side in sides))
        for cost in ("cpu_seconds", "evaluations")
    ]
    wins = sum(biased.reached and biased.cpu_seconds < plain.cpu_seconds for plain, biased in pairs)
    return f"| {title} | {reached} | {wins} | {gains[0]} | {gains[1]} |"


if __name__ == "__main__":
    kind, shown, _, parameters = RECIPES[0]
    print("| instance | reached, without and with | bias sooner | CPU time | evaluations |")
    print("|---|---|---|---|---|")
    print(table_row("the one shown", [generate(kind, shown, **parameters)] * PAIRS), flush=True)
    others = [generate(kind, FIRST_SEED + number, **parameters) for number in range(PAIRS)]
    print(table_row(f"{PAIRS} others", others))

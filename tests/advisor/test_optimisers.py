import math

import numpy as np
import pytest

from fca.advisor.bbob import bbob_objective
from fca.advisor.knowledge import built_in_table, load_knowledge
from fca.advisor.objective import Objective
from fca.advisor.optimisers.benchmark import BUILT_IN, benchmark
from fca.advisor.optimisers.run import minimise
from solver.runtime.errors import InputError
from solver.runtime.progress import Progress
from solver.search.real_methods import OPTIMISERS

OWN_OPTIMISER = """
import numpy as np
def guess(function, lower, upper, budget, seed):
    open({log!r}, "a").write("x")
    random = np.random.default_rng(seed)
    while True:
        function(random.uniform(lower, upper))
"""


@pytest.mark.parametrize("algorithm", ["auto", *OPTIMISERS])
def test_finds_a_minimum_in_the_users_units_without_leaving_the_bounds(algorithm):
    lower, upper, best = np.array([1e3, 0, -1]), np.array([9e3, 1e-3, 0]), [2e3, 7e-4, -0.4]
    seen = []

    def bowl(point):
        seen.append(point)
        return (((point - best) / (upper - lower)) ** 2).sum()

    outcome = minimise(Objective.within(bowl, 3, lower, upper), algorithm, 6000, target=1e-8)
    assert outcome.reached and outcome.evaluations == len(seen)
    assert (lower <= seen).all() and (seen <= upper).all()
    assert outcome.point == pytest.approx(best, rel=1e-2)


@pytest.mark.parametrize("algorithm", ["auto", *OPTIMISERS])
@pytest.mark.parametrize("dimension", [1, 3])
def test_keeps_its_budget_where_the_function_is_flat_or_undefined(algorithm, dimension):
    objective = Objective.within(lambda x: math.nan if x[0] > 1 else float(x[0] > -3), dimension)
    watched = []
    budget = 150 if "COBYQA" in algorithm else 700
    outcome = minimise(objective, algorithm, budget, watch=lambda *point: watched.append(point))
    assert outcome.evaluations <= budget and outcome.best == 0
    assert watched[-1][1] == 0
    assert set(watched) <= set(outcome.trace[["evaluations", "best"]].tolist())


@pytest.mark.parametrize(
    ("ours", "theirs", "factor", "seeds"),
    [("CMA-ES", "IPOP-ACTCMA-ES", 1.3, 3), ("(1+1)-CMA-ES", "CMA-ESPLUSSEL", 3, 1)],
)
def test_the_rotated_ellipsoid_takes_about_the_published_time(
    ours, theirs, factor, seeds, published
):
    ert = published.select([theirs], [10], [10]).ert[0, 0, -1]
    runs = [
        minimise(bbob_objective(10, 10), ours, int(factor * ert), 1e-8, seed)
        for seed in range(seeds)
    ]
    assert sum(run.reached for run in runs) > seeds / 2


def test_cancelling_keeps_the_best_so_far():
    progress = Progress()
    outcome = minimise(
        bbob_objective(3, 5), "PSO", progress=progress, watch=lambda *_: progress.cancel()
    )
    assert (outcome.settings.algorithm, outcome.stopped, outcome.evaluations) == (
        "ring-PSO",
        True,
        1,
    )


@pytest.mark.parametrize("algorithm", ["auto", "CMA-ES", "SciPy-DE", "SciPy-DIRECT"])
@pytest.mark.parametrize(
    ("function", "message"),
    [
        (lambda x: 1 / 0, "division by zero"),
        (lambda x: x, "one number"),
        (lambda x: math.nan, "finite"),
    ],
)
def test_a_faulty_function_gets_a_message(algorithm, function, message):
    with pytest.raises((InputError, ZeroDivisionError), match=message):
        minimise(Objective.within(function, 2), algorithm, 50)


def test_built_in_knowledge_is_complete_and_can_be_regenerated():
    shipped = built_in_table()
    assert shipped.algorithms == BUILT_IN
    assert shipped.was_run.shape == (9, 120) and shipped.was_run.all()
    part = ["ring-PSO"], [1, 5], [2]
    again = benchmark(part[0], part[2], functions=part[1], workers=1)
    assert again.ert == pytest.approx(shipped.select(*part).ert, rel=1e-5)


def test_a_users_optimiser_is_benchmarked_once_and_joins_the_advice(tmp_path, workspace):
    log, file = tmp_path / "log", tmp_path / "own.py"
    file.write_text(OWN_OPTIMISER.format(log=str(log)))

    def measure(functions):
        benchmark([f"{file}:guess"], [2], 20, 2, workspace, functions=functions, workers=1)
        return len(log.read_text())

    assert [measure([1]), measure([1, 2]), measure([1, 2])] == [2, 4, 4]
    assert load_knowledge(workspace).table.algorithms == (*BUILT_IN, "guess")
    file.write_text(file.read_text() + "# edited\n")
    assert measure([1]) == 6

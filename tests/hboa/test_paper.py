import json
from dataclasses import replace

import numpy as np
from click.testing import CliRunner

from solver.commands import crossval, experiment
from solver.experience.bias import Experience, learn_bias
from solver.experiments.catalogue import load_plan
from solver.problems.generators import generate
from solver.problems.problem import BlackBox
from solver.problems.readers import save_problem
from solver.search.run import solve
from solver.search.settings import Settings
from solver.store.workspace import Workspace
from tests.hboa.test_solve import traps

PAPER = Settings(algorithm="paper")


def course(result):
    return result.evaluations, result.hc_steps, result.solution.tolist()


def test_without_a_population_it_doubles_one_until_it_is_enough():
    result = solve(generate("trap", size=120, k=6), PAPER)
    sizes = np.unique(result.trace["population"]).tolist()
    assert result.optimal and len(sizes) > 1
    assert sizes == [64 * 2**doublings for doublings in range(len(sizes))]
    # Another climber needs another size, so a bias predicts nothing from this one.
    assert Experience.of(generate("trap", size=120, k=6), result).population is None


def test_it_is_the_fixed_population_without_pruning():
    old, new = (generate("nk", seed, size=60, k=4) for seed in range(2))
    fixed, named = Settings(population=200), replace(PAPER, population=200)
    bias = learn_bias([Experience.of(old, solve(replace(old, optimum=None), fixed))])
    assert course(solve(new, named)) == course(solve(new, fixed))
    unpruned = solve(new, replace(fixed, pruning=False), bias)
    assert course(solve(new, named, bias)) == course(unpruned)
    assert solve(new, PAPER, bias).settings.kappa == unpruned.settings.kappa


def test_it_takes_a_function():
    assert solve(BlackBox(size=16, function=traps, optimum=16), PAPER).reached


def test_one_flag_gives_an_experiment_the_papers_bias_and_others_may_change_it(tmp_path):
    def plan_of(command, *words):
        small = ["--runs", "1", "--kappa", "3", "--no-control", "--workers", "1", "--json"]
        ran = CliRunner().invoke(command, [*words, *small, "--db", str(tmp_path / "w.db")])
        with Workspace(tmp_path / "w.db") as workspace:
            plan = load_plan(workspace, json.loads(ran.stdout.splitlines()[0])["experiment"])
        return plan.per_variable, plan.pruning, len(plan.studies)

    files = [str(tmp_path / f"{seed}.json") for seed in range(4)]
    for seed, file in enumerate(files):
        save_problem(generate("nk", seed, size=20 + seed % 2, k=3), file)
    assert plan_of(crossval.command, *files) == (False, True, 1)
    assert plan_of(crossval.command, *files, "--as-in-paper") == (True, False, 2)
    generated = ["--set", "nk:20", "--instances", "2", "--pruning", "--as-in-paper"]
    assert plan_of(experiment.paper, *generated) == (True, True, 1)

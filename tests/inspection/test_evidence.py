"""Runs on stated problems: real structure is shown, and none where there is none."""

import json
from itertools import combinations

import numpy as np
import pytest
from click.testing import CliRunner

from solver.commands import runs
from solver.experience.splits import SplitCounts
from solver.inspection.record import Record
from solver.inspection.runs import inspect
from solver.problems.constraints import Constraints
from solver.problems.generators import generate
from solver.problems.problem import Problem, Tables
from solver.search.run import solve
from solver.search.settings import Settings
from solver.store.solving import solve_and_record
from solver.store.workspace import Workspace
from tests.inspection.test_structure import as_set, scopes_of

WAYS = [
    {},
    {"algorithm": "hboa", "hill_climbing": False},
    {"algorithm": "hboa", "hill_climbing": False, "population": 100},
    {"algorithm": "anneal"},
]


def inspected(problem, **settings):
    result = solve(problem, Settings(**{"generations": 40} | settings))
    return inspect(Record(problem, result.settings, result.findings, result.splits))


def sum_in_blocks(weights):
    """No variable interacts, though tables of five say that they might."""
    bits = np.arange(32)[:, None] >> np.arange(5)[::-1] & 1
    blocks = np.random.default_rng(1).permutation(len(weights)).reshape(-1, 5)
    tables = Tables.of((block, (bits @ weights[block]).tolist()) for block in blocks)
    return Problem(size=len(weights), tables=tables)


@pytest.mark.parametrize("way", WAYS)
@pytest.mark.parametrize(
    "weights",
    [np.ones(60), 1.3 ** np.arange(60), np.arange(60) % 2 * 0.1],
    ids=["onemax", "hitch-hiking", "drift"],
)
def test_a_sum_of_single_variables_shows_no_link_and_no_group(weights, way):
    problem = sum_in_blocks(weights)
    for seed in range(4):
        found = inspected(problem, seed=seed, **way)
        assert not len(found.links.strengths) and found.levels() == []
    assert found.effects.importance == pytest.approx(weights**2 / np.sum(weights**2), abs=1e-9)


def test_links_that_every_network_draws_are_not_believed_for_that():
    problem = sum_in_blocks(np.arange(60) % 2 * 1.0)
    drawn = np.transpose([pair for scope in scopes_of(problem) for pair in combinations(scope, 2)])
    splits = SplitCounts.of_models([tuple(drawn)] * 50, 60)
    found = inspect(Record(problem, Settings(), splits=splits))
    assert not len(found.links.strengths) and found.was_told_graph


@pytest.mark.parametrize("way", WAYS)
def test_a_traps_groups_are_its_blocks(way):
    problem = generate("trap", 7, size=48, k=4)
    found = inspected(problem, **way)
    assert found.levels() == [[list(map(str, block)) for block in sorted(scopes_of(problem))]]
    assert not len(found.links.spurious.strengths)
    assert found.was_told_graph == (way in WAYS[:2])


@pytest.mark.parametrize(
    ("kind", "size"), [("trap", {"size": 60}), ("nk", {"size": 60}), ("spinglass", {"side": 8})]
)
def test_the_default_solver_learns_real_links(kind, size):
    problem = generate(kind, 3, **size)
    found = inspected(problem)
    real = {pair for scope in scopes_of(problem) for pair in combinations(scope, 2)}
    assert as_set(found.links.true.pairs) <= real
    assert len(found.links.true.strengths) > max(20, 2 * len(found.links.spurious.strengths))


def with_elites(problem, solutions):
    elites = {"elites": {"solutions": np.packbits(np.array(solutions, np.uint8), axis=1)}}
    return inspect(Record(problem, Settings(), elites))


def test_good_solutions_under_constraints_give_links_but_a_drifting_walk_gives_none():
    rows = Constraints.of([({at: 1, at + 1: 1}, 1, 1) for at in range(0, 24, 2)])
    problem, random = Problem(size=48, constraints=rows), np.random.default_rng(0)
    # The first 24 variables move in pairs. The others drift alone, and so correlate by chance.
    flips = np.cumsum(random.random((256, 36)) < 0.07, axis=0) % 2
    found = with_elites(
        problem, np.c_[flips[:, :12].repeat(2, axis=1) ^ np.arange(24) % 2, flips[:, 12:]]
    )
    assert as_set(found.links.pairs) <= as_set(found.known.pairs) and len(found.links.since) >= 9
    few = with_elites(problem, [np.arange(48) % 2])
    assert few.source == "problem" and len(few.levels()[0]) == 12
    assert "too little evidence" in " ".join(few.notes)


@pytest.mark.parametrize("target", [None, 1000])
def test_a_stored_run_opens_as_it_ended_whether_or_not_it_met_its_target(tmp_path, target):
    problem, path = generate("trap", 2, size=20, k=4), tmp_path / "runs.db"
    settings = Settings(algorithm="hboa", population=300, hill_climbing=False, target=target)
    with Workspace(path) as workspace:
        run_id = solve_and_record(workspace, problem, settings).id
        assert inspect(Record.stored(workspace, run_id)).trees is not None

    def call(*words):
        return CliRunner().invoke(runs.command, ["model", str(run_id), "--db", str(path), *words])

    shown = json.loads(call("--json").stdout)
    assert shown["levels"] == [[list(map(str, block)) for block in sorted(scopes_of(problem))]]
    assert shown["importance"] == pytest.approx(dict.fromkeys(map(str, range(20)), 0.05))
    assert shown["exact"] and shown["links"] >= 15 and not shown["told_graph"]
    assert ", ".join(shown["levels"][0][0]) in call().stdout


def test_a_stored_network_is_the_runs_last():
    problem, seen = generate("nk", 1, size=30), []
    settings = Settings(algorithm="hboa", population=200, hill_climbing=False, generations=3)
    result = solve(problem, settings, watch=lambda _, optimiser: seen.append(optimiser.model()))
    stored = inspect(Record(problem, settings, result.findings, result.splits)).trees
    assert len(stored.trees) > 30
    assert all(np.array_equal(vars(stored)[name], own) for name, own in vars(seen[-1]).items())

import math
import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from solver.problems.generators import generate
from solver.problems.problem import BlackBox
from solver.runtime.errors import InputError
from solver.search.settings import MAX_SEED, Settings
from solver.store import schema
from solver.store.run_filter import RunFilter
from solver.store.solving import replay, solve_and_record
from solver.store.workspace import Workspace
from tests.store.samples import MODELLING, nk


def same_run(first, second):
    facts = ("bits", "best", "evaluations", "hc_steps", "generations", "population")
    return all(getattr(first, fact) == getattr(second, fact) for fact in facts)


@pytest.mark.parametrize("kind", ["nk", "maxsat", "vertexcover"])
def test_an_instance_comes_back_whole_and_is_stored_once(workspace, kind):
    problem = generate(kind, 1, prove=False, size=300)
    problem = replace(problem, distances=np.arange(300.0**2).reshape(300, 300), constant=0.1)
    number = workspace.instances.add(problem)
    stored = workspace.instances.get(number, "other name")
    assert workspace.instances.add(stored) == number
    assert workspace.instances.add(replace(problem, constant=0.2)) != number
    for part in ("tables", "clauses"):
        for name, array in vars(getattr(problem, part)).items():
            np.testing.assert_array_equal(vars(getattr(stored, part))[name], array, strict=True)
    assert (stored.distances == problem.distances).all()


def test_a_run_comes_back_whole(workspace):
    run_id, result = solve_and_record(
        workspace, nk(0, 60), replace(MODELLING, seed=MAX_SEED), tags=["first"]
    )
    with Workspace(workspace.path) as again:
        stored, row = again.runs.result(run_id), again.runs.row(run_id)
    assert same_run(stored, result)
    assert stored.settings == result.settings
    assert stored.trace.tobytes() == result.trace.tobytes()
    for name, array in vars(result.splits).items():
        np.testing.assert_array_equal(vars(stored.splits)[name], array, strict=True)
    assert (row.status, row.reached, row.seed, row.tags) == ("finished", True, MAX_SEED, ("first",))


@pytest.mark.parametrize("algorithm", ["hboa", "anneal", "ils"])
@pytest.mark.parametrize("searches", [1, 3])
def test_a_run_that_the_clock_ended_replays(workspace, algorithm, searches):
    problem = generate("nk-random", 0, prove=False, size=150)
    settings = Settings(algorithm=algorithm, time_limit=0.03, seed=5)
    run_id, result = solve_and_record(workspace, problem, settings, searches=searches)
    again = replay(workspace, run_id)
    assert (result.ending, again.bits) == ("time limit", result.bits)
    assert searches > 1 or same_run(again, result)


def test_the_first_parallel_search_to_succeed_stops_the_others(workspace):
    _, result = solve_and_record(workspace, nk(0, 60), Settings(time_limit=None), searches=3)
    assert result.optimal
    assert result.trace["cpu_seconds"][-1] <= result.cpu_seconds * (1 + 1e-9)


def test_a_python_function_replays_from_its_calls_or_when_it_is_passed_again(workspace):
    problem = BlackBox(size=12, function=np.sum, subsets=[[0, 1], [1, 2]], optimum=12)
    run_id, result = solve_and_record(workspace, problem)
    assert workspace.runs.problem(run_id).subsets == problem.subsets
    assert same_run(replay(workspace, run_id, problem=problem), result)
    assert same_run(replay(workspace, run_id), result)


def test_filters_tags_and_the_trash(workspace):
    runs = workspace.runs
    names = ["100%_a", "1000 b'; drop table runs; --", "Ünïcode"]
    ids = [solve_and_record(workspace, replace(nk(0), name=name)).id for name in names]
    runs.tag(ids[1:], " kept ")
    runs.untag(ids[2:], "kept")

    def found(**conditions):
        return runs.ids(RunFilter(**conditions), descending=False)

    assert found(text="0%_") == ids[:1]
    assert found(text="DROP hybrid") == found(tag="kept") == found(text="kep") == ids[1:2]
    assert found(family="NK", size=40, biased=False, reached=True) == ids
    assert [row.instance for row in runs.find(order="instance", limit=2)] == names[:0:-1]

    runs.delete(ids[:1])
    runs.delete(ids[1:])
    assert (found(), runs.tags()) == ([], [])
    assert runs.restore() == 2
    assert (found(), found(deleted=True), runs.tags()) == (ids[1:], ids[:1], ["kept"])
    workspace.empty_trash()
    assert runs.restore() == 0
    assert replay(workspace, ids[1]).optimal
    with pytest.raises(InputError, match=f"has no run {ids[0]}"):
        runs.result(ids[0])


def test_contested_runs_are_those_with_a_rival_on_their_instance(workspace):
    pairs = [(0, "hboa"), (0, "ils"), (1, "hboa"), (1, "hboa"), (2, "hboa"), (2, "ils")]
    for seed, algorithm in pairs:
        solve_and_record(workspace, nk(seed), Settings(algorithm=algorithm))
    assert [row.id for row in workspace.runs.contested(3)] == [6, 5, 2]
    workspace.runs.delete([6])
    assert [row.id for row in workspace.runs.contested(9)] == [2, 1]


def test_documents_act_as_a_dictionary(workspace):
    notes = workspace.documents("notes")
    notes.update(b={"x": np.arange(2), "y": math.inf}, a=1)
    notes["b"] |= {"z": 2**70}
    assert list(notes.items()) == [("b", {"x": [0, 1], "y": math.inf, "z": 2**70}), ("a", 1)]
    assert not workspace.documents("other")
    del notes["a"]
    with pytest.raises(KeyError):
        del notes["a"]


def test_many_writers_create_and_fill_one_file(tmp_path):
    problem = nk(0)

    def write(seed):
        with Workspace(tmp_path / "new.db") as own:
            for run in range(4):
                solve_and_record(own, problem, Settings(seed=seed * 4 + run))

    with ThreadPoolExecutor(6) as threads:
        list(threads.map(write, range(6)))
    with Workspace(tmp_path / "new.db") as opened:
        rows = opened.runs.find(RunFilter(status="finished"))
    assert sorted(row.seed for row in rows) == list(range(24))
    assert [path.name for path in tmp_path.iterdir()] == ["new.db"]


def test_a_run_in_flight_is_left_alone_and_a_crashed_one_is_interrupted(workspace):
    with pytest.raises(MemoryError), workspace.runs.recording(nk(0), Settings(), None) as run_id:
        with Workspace(workspace.path) as other:
            assert other.runs.row(run_id).status == "running"
        raise MemoryError
    assert workspace.runs.row(run_id).status == "interrupted"
    assert replay(workspace, run_id).optimal


@pytest.fixture
def version_1(tmp_path):
    with closing(sqlite3.connect(tmp_path / "old.db")) as connection:
        connection.executescript(Path(__file__).with_name("version_1.sql").read_text("utf-8"))
    return tmp_path / "old.db"


def test_a_version_1_workspace_opens_and_migrates(version_1, monkeypatch):
    monkeypatch.setattr(schema, "MIGRATIONS", [*schema.MIGRATIONS, "alter table runs add extra"])
    with Workspace(version_1) as old:
        assert [(row.bias, row.tags) for row in old.runs.find()] == [("old", ()), (None, ("kept",))]
        for run_id in old.runs.ids():
            result = old.runs.result(run_id)
            assert old.runs.problem(run_id).evaluate(result.solution) == pytest.approx(result.best)
        assert old.biases.get("old").splits.models == len(old.runs.splits(1)) > 0
        assert old.runs.bias(2).to_dict() == old.biases.get("old").to_dict()
        assert old.documents("notes")["a"] == [1, 2]
    with closing(sqlite3.connect(version_1)) as connection:
        assert connection.execute("select count(extra) from runs").fetchone() == (0,)


def test_a_failed_migration_changes_nothing(version_1, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(schema, "MIGRATIONS", [*schema.MIGRATIONS, "drop table tags;\nnonsense"])
        with pytest.raises(InputError):
            Workspace(version_1)
    with Workspace(version_1) as old:
        assert old.runs.tags() == ["kept"]

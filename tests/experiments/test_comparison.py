import json
import math
import zipfile
from dataclasses import replace

import numpy as np
import pytest

from solver.experiments.comparison import Comparison
from solver.experiments.export import export_ioh
from solver.experiments.race import Contender, run_race
from solver.problems.problem import Problem, Tables
from solver.search.result import TRACE, Point, Result
from solver.search.settings import Settings
from solver.store.learning import learn_from_problems
from solver.store.run_filter import RunFilter
from tests.store.samples import nk

PROBLEM = Problem(size=2, sense="min", name="tiny", tables=Tables.of([([0, 1], [5, 3, 2, 1])]))


def record(workspace, algorithm, points):
    """A run whose (evaluations, best) points are given; an evaluation takes a tenth of a second."""
    settings = Settings(algorithm=algorithm, target=1.0)
    trace = np.array([Point(0, spent, spent / 10, best, best, 1) for spent, best in points], TRACE)
    spent, best = points[-1]
    result = Result(
        **{"settings": settings, "solution": np.ones(2, np.uint8), "best": best, "violations": 0},
        **{"reached": best == 1, "optimal": False, "ending": "target", "cpu_seconds": spent / 10},
        **{"evaluations": spent, "hc_steps": 0, "generations": 1, "population": 1},
        **{"trace": trace, "splits": None},
    )
    with workspace.runs.recording(PROBLEM, settings, None) as run_id:
        workspace.runs.finish(run_id, result)
    return run_id


@pytest.fixture
def run_ids(workspace):
    return [
        record(workspace, "ils", [(10, 5.0), (20, 3.0), (40, 1.0)]),
        record(workspace, "ils", [(10, 3.0), (100, 3.0)]),
        record(workspace, "anneal", [(10, math.nan), (30, 2.0), (50, 2.0)]),
    ]


def test_the_curves_of_three_known_runs(workspace, run_ids):
    comparison = Comparison(workspace, run_ids)
    ecdf, target = comparison.ecdf("evaluations"), comparison.fixed_target("evaluations")
    assert np.array(ecdf["ils"]).tolist() == [[40], [0.5]]
    assert not len(ecdf["anneal"].x)
    assert dict(zip(*target["ils"], strict=True)) == {0: 140, 1: 140, 2: 15, 4: 10}
    assert dict(zip(*target["anneal"], strict=True)) == {1: 30, 2: 30, 4: 30}
    budget = comparison.fixed_budget("evaluations")
    for spent, gap in zip(*budget["ils"], strict=True):
        assert gap == (3 if spent < 20 else 2 if spent < 40 else 1)
    assert budget["anneal"].x.min() >= 30
    assert comparison.boxes()["ils"][:5] == (4, 5.5, 7, 8.5, 10)
    assert comparison.table()[1:] == [
        ["ils", 1, 2, 1, 1.0, 14.0, 140.0, 0, 1],
        ["anneal", 1, 1, 0, 1.0, math.inf, math.inf, 0, 1],
    ]


def test_the_iohprofiler_export_holds_improvements_and_each_run_s_end(workspace, run_ids, tmp_path):
    assert export_ioh(workspace, run_ids, tmp_path / "runs.zip") == 3
    with zipfile.ZipFile(tmp_path / "runs.zip") as archive:
        index = json.loads(archive.read("1_ils/IOHprofiler_f1.json"))
        (scenario,) = index["scenarios"]
        data = archive.read(f"1_ils/{scenario['path']}").decode()
    assert (index["function_name"], index["maximization"]) == ("tiny", False)
    assert [(run["evals"], run["best"]["evals"]) for run in scenario["runs"]] == [
        (40, 40),
        (100, 10),
    ]
    header = "evaluations raw_y\n"
    assert data == f"{header}1 None\n10 5.0\n20 3.0\n40 1.0\n{header}1 None\n10 3.0\n100 3.0\n"


def test_a_race_ranks_by_time_and_shows_refusals(workspace):
    from solver.experience.categories import Scheme

    learn_from_problems(workspace, "rigid", [nk(5, 50)], scheme=Scheme(per_variable=True))
    contenders = [Contender("hboa"), Contender("ils"), Contender("hboa", "rigid")]
    problems = [nk(0), replace(nk(1), optimum=None)]
    race = run_race(
        workspace, problems, contenders, Settings(time_limit=None, generations=100), runs=2
    )
    assert sorted(race.run_ids) == sorted(workspace.runs.ids(RunFilter(tag=race.tag)))
    assert len(race.run_ids) == 2 * 2 * 2
    for seed, ranking in enumerate(race.heats):
        first, second, refused = ranking.standings
        assert first.best == pytest.approx(nk(seed).optimum)
        assert first.expected_seconds <= second.expected_seconds
        assert ranking.winners == [first.contender] + [second.contender] * (second.place == 1)
        assert "per variable" in refused.refusal
    assert sum(row[1] + row[2] / 2 for row in race.summary()[1:]) == 2

from dataclasses import replace

import numpy as np
import pytest

from solver import Experience, InputError, Problem, Settings, Tables, generate, learn_bias, solve
from solver.experience import bias as biases
from solver.experience.bias import Bias
from solver.experience.kind import ExperienceKind
from solver.operations.series import series_costs
from solver.operations.solving import RunRequest, carry_out
from solver.problems.problem import BlackBox, Clauses
from solver.problems.space import Variable
from solver.store.learning import continue_series, learn_from_runs, rebuild_bias
from solver.store.solving import solve_and_record

SERIES = RunRequest(bias="daily", learn=True)
HOPELESS = Problem(size=3, clauses=Clauses.of([([1], None), ([-1], None)]))


def priced(**prices):
    tables = Tables.of(([place], [0, price]) for place, price in enumerate(prices.values()))
    return Problem(size=len(prices), tables=tables, names=list(prices))


def test_a_solution_carries_over_by_name_with_what_changed():
    before = priced(a=1, b=-1, c=2, d=3)
    bias = Bias.from_dict(learn_bias([Experience.of(before, solve(before))]).to_dict())
    (start,) = bias.kinds["solutions"].starts(priced(d=3, new=1, b=-1, a=5))
    assert start.solution.tolist() == [1, 0, 0, 1]
    assert start.changed.tolist() == [False, True, False, True]
    assert "other variables" in bias.refusal(priced(w=1, x=1, y=1, a=1), ["solutions"])


def test_the_solution_of_the_most_similar_problem_comes_first():
    problems = [generate("nk", seed, size=30) for seed in range(3)]
    results = [solve(problem) for problem in problems]
    bias = learn_bias(map(Experience.of, problems, results))
    values = problems[1].tables.values.copy()
    values[0] += 0.5
    changed = replace(problems[1], tables=replace(problems[1].tables, values=values))
    start = bias.kinds["solutions"].starts(changed)[0]
    assert np.array_equal(start.solution, results[1].solution)
    assert set(np.flatnonzero(start.changed)) == set(changed.tables.variables[:6])


def test_a_series_makes_its_bias_uses_it_and_keeps_biased_models_out(workspace):
    ids = [carry_out(workspace, generate("nk", seed, size=40), SERIES).id for seed in range(3)]
    first, *later = rows = workspace.runs.rows(ids)
    assert first.bias is None and all(row.bias == "daily" for row in later)
    row = workspace.biases.row("daily")
    assert (row.runs, row.models, row.holds["solutions"]) == (3, first.models, "3 good solutions")
    assert rebuild_bias(workspace, "again", "daily", None).models == first.models
    steps = series_costs(workspace, "daily")
    assert [step.run for step in steps] == rows
    assert all(0 < step.cpu_seconds <= step.run.cpu_seconds for step in steps)


def test_a_run_that_found_nothing_valid_teaches_nothing_and_says_so(workspace):
    brief = replace(SERIES, settings=Settings(algorithm="hboa", generations=3))
    invalid = carry_out(workspace, HOPELESS, brief).id
    assert not workspace.biases.exists("daily")
    with pytest.raises(InputError, match=r"left out \(1 that found no valid solution"):
        learn_from_runs(workspace, "none", [invalid])
    valid = carry_out(workspace, generate("nk", size=20), RunRequest()).id
    row = learn_from_runs(workspace, "some", [invalid, valid])
    assert row.runs == 1 and "left out 1 that found no valid solution" in row.history[0][1]


class RunCount(ExperienceKind):
    def __init__(self, count):
        self.count = count

    collect = classmethod(lambda cls, runs, scheme: cls(len(runs)))
    from_dict = classmethod(lambda cls, data: cls(data["count"]))

    def merged(self, later):
        return RunCount(self.count + later.count)

    def refusal(self, problem):
        return None

    def describe(self):
        return f"a count of {self.count}"

    def to_dict(self):
        return vars(self)


def test_a_new_kind_of_experience_needs_one_line(workspace, monkeypatch):
    monkeypatch.setitem(biases.KINDS, "count", f"{__name__}:RunCount")
    for seed in range(2):
        carry_out(workspace, generate("nk", seed, size=20), SERIES)
    assert workspace.biases.row("daily").holds["count"] == "a count of 2"


def test_polishing_reals_is_no_part_of_a_series_cost(workspace):
    variables = [Variable(name, "real", -5, 5) for name in "ab"]
    problem = BlackBox(
        variables=variables, function=lambda v: 10 + v["a"] ** 2 + (v["b"] - 1) ** 2, sense="min"
    )
    settings = Settings(algorithm="surrogate", max_calls=50, seed=1)
    run_id, result = solve_and_record(workspace, problem, settings)
    continue_series(workspace, "bowls", run_id)
    values = [call.outcome.value for call in result.calls.made]
    near = next(at for at, value in enumerate(values, 1) if value <= 1.001 * result.best)
    assert series_costs(workspace, "bowls")[0].evaluations == near < 1 + values.index(result.best)

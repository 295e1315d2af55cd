"""Each method round HiGHS on its own, and what a series teaches about them."""

import json
import math
from dataclasses import replace
from itertools import islice, permutations

import numpy as np
import pytest

from solver import Experience, InputError, Progress, from_coefficients, learn_bias, solve
from solver.experience.bias import Bias
from solver.experience.methods import MOST_FAVOUR, payoffs
from solver.linear import mending, neighbourhoods, relaxation
from solver.linear.workshop import Workshop
from solver.portfolio.arena import Arena
from solver.portfolio.turns import Runner, Turns
from solver.search.optimiser import Task
from solver.search.result import TRACE, Point
from solver.search.scheduler import Scheduler
from tests.linear.cases import UNTIMED, assignment


def workshop_for(problem, start=None):
    task = Task(problem, replace(UNTIMED, start=start), None, Progress(), math.inf)
    return Workshop(Arena(task))


def advance(steps, count=None):
    for _ in islice(steps, count):
        pass
    steps.close()


@pytest.mark.parametrize("name", ["cheapest", "unlike_the_lp", "nearby", "rebuilt", "grouped"])
def test_a_neighbourhood_improves_a_poor_solution(name):
    problem = assignment(0, agents=4, jobs=16)
    workshop = workshop_for(problem)
    poor = solve(replace(problem, sense="max"), replace(UNTIMED, gap=0.5)).solution
    assert workshop.offer(poor.astype(float))
    workshop.remember(1.0 - poor)
    advance(relaxation.relax(workshop))
    advance(getattr(neighbourhoods, name)(workshop), 20)
    best = workshop.arena.best_solution
    assert problem.evaluate(best) < problem.evaluate(poor) and not problem.violations(best)


def test_a_dive_finds_a_first_solution():
    # Pairs must cover six points once each; the LP takes halves of the cheap triangles.
    pairs = {(0, 1): 1, (1, 2): 1, (0, 2): 1, (3, 4): 1, (4, 5): 1, (3, 5): 1, (2, 3): 5, (0, 5): 7}
    rows = [({pair: 1 for pair in pairs if point in pair}, "==", 1) for point in range(6)]
    workshop = workshop_for(problem := from_coefficients(pairs, rows, names=list(pairs)))
    advance(relaxation.relax(workshop))
    assert not workshop.arena.has_valid
    advance(relaxation.dive(workshop), 30)
    assert workshop.arena.has_valid and not problem.violations(workshop.arena.best_solution)


def test_mending_solves_an_assignment_where_no_single_flip_is_valid():
    flow, distance = np.random.default_rng(0).integers(0, 9, (2, 6, 6))
    ones, eye = np.ones(6), np.eye(6)
    rows = [(row, "==", 1) for row in [*np.kron(eye, ones), *np.kron(ones, eye)]]
    workshop = workshop_for(from_coefficients(np.kron(flow, distance), rows))
    workshop.offer(eye.ravel())
    advance(mending.anneal(workshop), 12)
    costs = [(flow * distance[np.ix_(one, one)]).sum() for one in permutations(range(6))]
    assert -workshop.arena.best_fitness == min(costs) < costs[0]


def test_a_start_that_breaks_rows_is_repaired():
    problem = assignment(3)
    start = {f"x0_{job}": 1 for job in range(40)}
    workshop = workshop_for(problem, start)
    advance(neighbourhoods.from_the_past(workshop), 60)
    assert workshop.arena.has_valid


def test_the_builders_work_beside_a_start_as_they_would_without_it():
    problem = assignment(0, agents=4, jobs=16)
    # An optimal start would cut off all that they could find.
    best, led = solve(problem, UNTIMED), workshop_for(problem)
    led.offer(best.solution.astype(float))
    led.follow_start(None)
    advance(relaxation.relax(led))
    core = neighbourhoods.cheapest(led)
    assert any(led.best is not None for _ in core)
    core.close()
    rival = led.best
    assert not problem.violations(rival)
    assert led.program.cost(rival) > best.best == -led.arena.best_fitness
    centres = []
    for _ in range(200):
        led.choose_centre(builds=False)
        centres.append(led.best is rival)
    assert 3 <= sum(centres[:20]) <= 17 and sum(centres[100:]) < 20


def test_a_misleading_start_does_not_keep_a_run_from_the_cold_ones_answer():
    problem, settings = assignment(1, 4, 16), replace(UNTIMED, gap=0)
    # Optimal under other costs, so that it is valid, and hard to leave by small steps.
    other = replace(problem, tables=assignment(51, 4, 16).tables)
    start = solve(other, replace(UNTIMED, gap=0.02)).values
    cold, led = (solve(problem, replace(settings, start=one)) for one in (None, start))
    assert led.best == cold.best < led.trace["best"][0]


def test_a_start_that_breaks_most_rows_is_ignored():
    problem = assignment(3)
    assert not workshop_for(problem, {"x0_0": 1}).past
    assert workshop_for(problem, {f"x0_{job}": 1 for job in range(35)}).past


def test_the_last_basis_shortens_the_lp_and_leaves_its_value():
    def relaxed(problem, bias=None):
        workshop = Workshop(Arena(Task(problem, UNTIMED, bias, Progress(), math.inf)))
        return sum(relaxation.relax(workshop)), workshop.relaxation.cost

    earlier = assignment(1, 8, 60)
    bias = learn_bias([Experience.of(earlier, solve(earlier, replace(UNTIMED, generations=20)))])
    bias = Bias.from_dict(data := json.loads(json.dumps(bias.to_dict())))
    # The second has other loads, one agent more, and fewer jobs.
    for problem, saving in ((assignment(1, 8, 60, drift=1), 2), (assignment(2, 9, 50), 0)):
        (cold_work, cold), (work, value) = relaxed(problem), relaxed(problem, bias)
        assert value == pytest.approx(cold) and saving * work < cold_work
    # The model with other loads shows that this series gains nothing by a basis.
    other = assignment(2, 8, 60)
    lesson = Experience.of(other, solve(other, replace(UNTIMED, generations=20), bias))
    wiser = bias.merged(learn_bias([lesson]))
    assert wiser.kinds["basis"].is_vain and relaxed(other, wiser) == relaxed(other)
    data["kinds"]["basis"]["basis"][0][1] = "9" * earlier.size
    with pytest.raises(InputError, match="damaged"):
        Bias.from_dict(data)


@pytest.mark.parametrize(("least", "kept"), [(14, 14), (13.999999, 14), (13.99, 13.99)])
def test_a_real_that_is_whole_but_for_the_tolerance_is_shown_whole(least, kept):
    rows = [({"end": 1}, ">=", least)]
    workshop = workshop_for(from_coefficients({"end": 1}, rows, reals={"end": (0, None)}))
    assert workshop.offer(np.array([min(least, 13.999999)])) and workshop.best[0] == kept


@pytest.mark.parametrize("was_closed", [False, True])
def test_a_method_that_never_paid_sits_out_unless_the_last_model_was_closed(was_closed):
    problem, bias = assignment(0, 2, 3), taught(["aaaaaa"] * 3)
    found = {"columns": np.zeros(6, int), "rows": np.ones(5, int), "closed": [was_closed]}
    found["effort"] = [1e6, False]
    bias = bias.merged(learn_bias([Experience(problem, findings={"basis": found})]))
    turns = Turns(arena := Arena(Task(problem, UNTIMED, bias, Progress(), math.inf)))
    arena.best = arena.best._replace(fitness=problem.scale.floor)
    runners = [Runner(name, (1e7 for _ in range(999))) for name in "ab"]
    for runner in runners:
        turns.add(runner)
    for steps, has_worked in ((100, was_closed), (200, True)):
        assert all(turns.advance() for _ in range(steps)) and bool(runners[1].work) == has_worked


def test_a_bias_carries_integers_over_and_completes_them():
    def day(demand):
        rows = [({"make": 1, "batches": -10}, "<=", 0), ({"make": 1}, ">=", demand)]
        domains = {"integers": {"batches": (0, None)}, "reals": {"make": (0, None)}}
        return from_coefficients({"batches": 7, "make": 1}, rows, **domains)

    bias = learn_bias([Experience.of(day(21.5), solve(day(21.5), UNTIMED))])
    result = solve(day(27.25), UNTIMED, Bias.from_dict(json.loads(json.dumps(bias.to_dict()))))
    assert (result.values, result.found_by) == ({"batches": 3, "make": 27.25}, "start")


def taught(finders_by_day):
    """A bias from runs in which three methods worked alike, and these made the gains."""
    lessons = []
    for finders in finders_by_day:
        problem = assignment(0, 2, 3)
        points = [Point(at, 0, 0, 100 + 0.5**at, 0, 1, 0, one) for at, one in enumerate(finders)]
        found = payoffs(problem, np.array(points, TRACE), dict.fromkeys("abc", 1e9))
        sizes = {"names": np.array(["a"]), "values": np.array([120.0])}
        lessons.append(Experience(problem, findings={**found, "sizes": sizes}))
    return learn_bias(lessons)


def test_a_method_that_keeps_paying_gets_more_time_and_the_others_keep_some():
    bias = Bias.from_dict(json.loads(json.dumps(taught(["aaaaaa"] * 3).to_dict())))
    paid = bias.kinds["methods"]
    assert paid.favours == {"a": pytest.approx(2.74, abs=0.01), "b": 1 / 3, "c": 1 / 3}
    assert paid.describe() == (
        "what paid in 3 runs (more time for a with about 120 variables free; less time for b, c)"
    )
    scheduler = Scheduler(paid.favours)
    for _ in range(100):
        scheduler.charge(scheduler.choose(dict.fromkeys("abc", 1)), 1)
    work = {one.method: one.work for one in scheduler.contributions()}
    assert work["a"] > 75 and work["b"] >= 100 / (2 + MOST_FAVOUR**2)
    assert paid.refusal(assignment(0)) and bias.refusal(assignment(0, 2, 3))


@pytest.mark.parametrize("days", [["aaaaaa"], ["aaabbb", "bbbccc", "cccaaa"]])
def test_one_run_or_changing_luck_favours_nobody(days):
    paid = taught(days).kinds["methods"]
    assert not paid.favours and "no method stands out" in paid.describe()


def test_a_damaged_share_is_refused():
    data = taught(["aab"]).to_dict()
    data["kinds"]["methods"]["lessons"][0][3]["a"] = [-1, 0.5]
    with pytest.raises(InputError, match="damaged"):
        Bias.from_dict(data)


def test_a_real_run_leaves_its_lesson():
    problem = assignment(1, 8, 60)
    result = solve(problem, replace(UNTIMED, generations=150))
    (lesson,) = learn_bias([Experience.of(problem, result)]).kinds["methods"].lessons
    assert np.sum([*lesson.shares.values()], axis=0) == pytest.approx([1, 1])
    assert lesson.shares[result.found_by][0] > 0 and lesson.sizes.keys() <= lesson.shares.keys()

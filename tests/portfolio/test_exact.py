from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given

from solver.problems import families
from solver.problems.generators import generate
from solver.problems.problem import BlackBox
from solver.proofs.branch_and_cut import BranchAndCut
from solver.proofs.cuts import as_cut
from solver.proofs.elimination import eliminate, plan_elimination
from solver.proofs.methods import is_in_reach
from solver.runtime.errors import InputError
from solver.runtime.progress import Progress
from solver.search.run import solve
from solver.search.settings import Settings
from tests.problems.oracles import brute_force, public_instance, small_problems, solutions

EXACT = Settings(algorithm="exact")


def last(steps):
    return [step.solution for step in steps if step.solution is not None][-1]


@given(small_problems())
def test_exact_equals_brute_force_or_says_that_nothing_is_valid(problem):
    optimum = brute_force(problem)
    if optimum is None:
        with pytest.raises(InputError, match="no solution satisfies"):
            solve(problem, EXACT)
    else:
        result = solve(problem, EXACT)
        assert result.optimal
        assert result.best == pytest.approx(optimum)


@given(small_problems(order=2, hard=False))
def test_the_cut_form_is_fitness_in_other_units(problem):
    cut, every = as_cut(problem), solutions(problem.size)
    gains = np.array([problem.sign * problem.evaluate(bits) for bits in every], float)
    gains -= gains[0]
    weights = np.array([cut.weight(np.append(bits, 0)) for bits in every])
    assert weights / (np.abs(weights).max() or 1) == pytest.approx(
        gains / (np.abs(gains).max() or 1)
    )


@pytest.mark.parametrize("base", [1e13, 2.0**60, 0.1])
def test_the_cut_lp_sees_differences_far_below_its_tolerances(base):
    random = np.random.default_rng(0)
    edges = np.column_stack(np.triu_indices(7, 1))
    for _ in range(3):
        weights = base + np.spacing(base) * random.integers(4, size=len(edges))
        problem = families.max_cut(7, edges, weights * random.choice([-1, 1, 1], len(edges)))
        steps = list(BranchAndCut(as_cut(problem)).solutions())
        assert steps[-1].is_proved
        assert problem.exact_value(last(steps)) == max(map(problem.exact_value, solutions(7)))


@pytest.mark.parametrize("build", [families.max_cut, families.spin_glass])
@pytest.mark.parametrize("weights", ["ones", "signs", "real"])
def test_the_cut_lp_agrees_with_elimination_on_dense_graphs(build, weights, monkeypatch):
    # Without its head start, the LP has to find the optimum by branching.
    monkeypatch.setattr("solver.proofs.branch_and_cut.climb", lambda *_: None)
    edges = np.column_stack(np.triu_indices(11))
    for seed in range(4):
        random = np.random.default_rng(seed)
        drawn = {
            "ones": random.choice([0.0, 1, 1], len(edges)),
            "signs": random.choice([-1.0, 1], len(edges)),
            "real": random.normal(0.5, 1e-3 if seed else 1, len(edges)),
        }
        problem = build(11, edges, drawn[weights])
        by_lp = last(BranchAndCut(as_cut(problem)).solutions())
        by_elimination = last(eliminate(problem, plan_elimination(problem)))
        assert problem.evaluate(by_lp) == pytest.approx(problem.evaluate(by_elimination), abs=1e-9)


def test_elimination_finds_the_ring_in_a_shuffled_nk_landscape():
    problem = generate("nk", size=200, k=5)
    assert plan_elimination(problem).cells <= 200 * 2**11
    assert solve(replace(problem, optimum=None), EXACT).best == pytest.approx(problem.optimum)


@pytest.mark.parametrize(
    "name",
    [
        "spinglass_p3/IsingSpinGlass_pm_400_1.txt",
        "spinglass_p3/IsingSpinGlass_pm_400_6.txt",
        "spinglass_dsmga/196_1",
        "nk/pnk400_4_1_0",
        "maxcut/t2g20_5555",
        "maxcut/t3g5_5555",
        "qubo/bqp100-3.sparse",
        "satlib/uf20-01.cnf",
        "vertexcover/es60fst02.gph",
        "vertexcover/aves-sparrow-social.gph",
        "wcnf/MANN_a9.clq.wcnf.xz",
    ],
)
def test_exact_proves_published_optima_without_being_told(shared, name):
    problem = public_instance(shared, name)
    result = solve(replace(problem, optimum=None), EXACT)
    assert result.ending == "proved"
    assert result.best == pytest.approx(problem.optimum, abs=1e-8)


def test_an_instance_out_of_reach_is_refused():
    edges = np.random.default_rng(0).integers(1000, size=(2000, 2))
    for problem in (
        generate("nk-random", size=200, k=5),
        families.max_cut(1000, edges, np.ones(2000)),
        BlackBox(size=3, function=sum),
    ):
        with pytest.raises(InputError, match="Exact"):
            solve(problem, EXACT)


def test_a_proof_that_is_cut_short_claims_nothing():
    problem = generate("spinglass", side=7, dimensions=3, prove=False)
    assert is_in_reach(problem)
    progress = Progress()
    stopped = solve(problem, EXACT, progress=progress, watch=lambda *_: progress.cancel())
    late = solve(problem, replace(EXACT, time_limit=0.01))
    assert (stopped.ending, late.ending) == ("stopped", "time limit")
    assert not (stopped.optimal or stopped.reached or late.optimal)
    assert stopped.best == problem.evaluate(stopped.solution) < 0

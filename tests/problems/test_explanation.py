import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from solver import BlackBox, Clauses, Problem, from_coefficients
from solver.problems.explanation import Explanation
from tests.problems.oracles import small_problems, solutions

NAMES = "abcd"
terms = st.dictionaries(
    st.lists(st.sampled_from(NAMES), min_size=1, max_size=3).map(tuple), st.integers(-3, 3)
)
models = st.builds(
    from_coefficients,
    terms,
    st.lists(st.tuples(terms, st.sampled_from(["<=", "==", ">="]), st.integers(-2, 2)), max_size=3),
    names=st.just(list(NAMES)),
)


@given(st.one_of(small_problems(), models), st.data())
def test_what_a_flip_would_do_is_what_it_does(problem, data):
    bits = data.draw(st.sampled_from(list(solutions(problem.shown))))
    solution = problem.completed(bits)
    answer = Explanation(problem, solution)
    assert (answer.slacks < 0).sum() == problem.violations(solution)
    for variable in range(problem.shown):
        flipped = problem.completed(bits ^ (np.arange(problem.shown) == variable))
        change = problem.evaluate(flipped) - problem.evaluate(solution)
        assert answer.flip_costs[variable] == pytest.approx(-problem.sign * change, abs=1e-6)
        breaks, mends = answer.flip_breaks[variable], answer.flip_mends[variable]
        assert breaks - mends == problem.violations(flipped) - problem.violations(solution)
        flip = answer.flip(variable)
        assert flip.value == problem.evaluate(flipped)
        assert (len(flip.breaks), len(flip.mends)) == (breaks, mends)
        assert all(variable in answer.row_variables(row) for row in flip.breaks)


def test_a_hard_clause_is_spelled_out_and_tight_on_one_literal():
    clauses = Clauses.of([([1, -2], None), ([1], 3), ([1, 2], None)])
    answer = Explanation(Problem(size=2, names=["a", "b"], clauses=clauses), np.array([1, 1]))
    assert [answer.row_name(row) for row in (0, 1)] == ["a or not b", "a or b"]
    assert answer.slacks.tolist() == [0, 1]


def test_changes_are_matched_by_name():
    earlier = from_coefficients(dict.fromkeys(["gone", "b", "a"], 1))
    later = BlackBox(size=3, function=sum, names=["a", "new", "b"])
    difference = Explanation(later, np.array([1, 0, 1])).since(earlier, np.array([1, 1, 0]))
    assert difference.before.tolist() == [0, -1, 1]
    assert (list(difference.changed), list(difference.added)) == ([0], [1])
    assert difference.removed == ["gone"]

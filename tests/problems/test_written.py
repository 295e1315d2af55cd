"""One model as nine tools wrote it, in `written`; the optima are those that the tools found.

Maximise 8 name + 4 rope + 2 stove − gas + 0.25 k + 10, where k = 2 and one bit is unused, with
    0.4 <= 1.5 name + 0.2 rope + 0.1 stove + 0.7 gas + 0.1 k <= 2,
    name + rope + stove + gas + 0.55 k <= 4.1, and an empty row.
The files called `products` add 16 rope·stove + 32 name² to the objective.
"""

from itertools import product
from pathlib import Path

import numpy as np
import pytest

from solver import read_problem, read_start
from tests.problems.oracles import named_values

WRITTEN = Path(__file__).parent / "written"
# The sense, the factor on the objective, the constant and the optimum, as the file has them.
# Some tools drop the constant or the sense; there, the optimum is SCIP's for the file.
AS_WRITTEN = {
    "dimod.lp": ("min", 1, 10, 9.5),
    "docplex.mps": ("min", -1, 10, -4.5),
    "docplex_products.mps": ("min", -1, 10, -52.5),
    "mip.lp": ("min", -1, 0, -14.5),
    "mip.mps": ("min", 1, 0, -0.5),
    "pulp.lp": ("max", 1, 0, 14.5),
    "pulp.mps": ("max", 1, 0, 14.5),
}


def valid_values(has_products):
    for name, rope, stove, gas in product((0, 1), repeat=4):
        is_light = 4 <= 15 * name + 2 * rope + stove + 7 * gas + 2 <= 20
        if is_light and name + rope + stove + gas <= 3:
            products = has_products * (16 * rope * stove + 32 * name)
            yield 8 * name + 4 * rope + 2 * stove - gas + 0.5 + products


@pytest.mark.parametrize("name", sorted(p.name for p in WRITTEN.iterdir() if p.suffix != ".sol"))
def test_a_tools_file_has_the_models_values(name):
    has_products = "products" in name
    usual = ("max", 1, 10, 72.5 if has_products else 24.5)
    sense, factor, constant, optimum = AS_WRITTEN.get(name, usual)
    problem = read_problem(WRITTEN / name)
    values = set(named_values(problem).values()) - {None}
    assert values == {factor * value + constant for value in valid_values(has_products)}
    assert (problem.sense, (max if sense == "max" else min)(values)) == (sense, optimum)


@pytest.mark.parametrize("name", sorted(path.name for path in WRITTEN.glob("*.sol")))
def test_a_solvers_solution_is_the_optimum(name):
    problem = read_problem(WRITTEN / "gurobi.lp")
    solution = np.array(list(read_start(WRITTEN / name, problem)), np.uint8)
    assert (problem.evaluate(solution), problem.violations(solution)) == (24.5, 0)

"""Each reported solution, checked against the original file by other code than ours."""

import json
import math
import re

import dimod
import highspy
import networkx as nx
import pytest
from dimod.serialization import coo
from pysat.formula import WCNF

from solver import read_problem
from tests.problems.test_models import LP, MPS, OPB


def by_highs(path, record):
    highs = highspy.Highs()
    highs.silent()
    highs.readModel(str(path))
    for column, name in enumerate(highs.getLp().col_names_):
        highs.changeColIntegrality(column, highspy.HighsVarType.kContinuous)
        if name in record["values"]:
            highs.changeColBounds(column, record["values"][name], record["values"][name])
    # With every variable fixed, the sense plays no part, and HiGHS wants a convex objective.
    model, values = highs.getModel(), highs.getLp().col_lower_
    assert all(low == high for low, high in zip(values, model.lp_.col_upper_, strict=True))
    hessian = model.hessian_
    value = sum(
        hessian.value_[at] * values[column] * values[row] / (1 + (row == column))
        for column in range(hessian.dim_)
        for at in range(hessian.start_[column], hessian.start_[column + 1])
        for row in [hessian.index_[at]]
    )
    highs.passHessian(highspy.HighsHessian())
    highs.run()
    assert highs.getModelStatus() == highspy.HighsModelStatus.kOptimal
    return value + highs.getObjectiveValue()


def by_dimod_lp(path, record):
    model = dimod.lp.load(str(path))
    assert model.check_feasible(record["values"])
    return model.objective.energy(record["values"])


def by_dimod_json(path, record):
    return dimod.BQM.from_serializable(json.loads(path.read_text())).energy(record["values"])


def by_dimod_coo(path, record):
    return coo.loads(path.read_text()).energy(dict(enumerate(map(int, record["solution"]))))


def by_opb_rules(path, record):
    bits = record["values"] | {f"~{name}": 1 - bit for name, bit in record["values"].items()}
    assert "".join(map(str, record["values"].values())) == record["solution"]

    def total(text):
        terms = re.findall(r"([-+]\d+)((?:[\s*]+~?x\d+)+)", text)
        return sum(
            int(c) * math.prod(bits[x] for x in re.findall(r"~?x\d+", xs)) for c, xs in terms
        )

    value = 0
    for statement in re.sub(r"(?m)^\*.*", "", path.read_text()).split(";")[:-1]:
        if "min:" in statement:
            value = total(statement)
        else:
            terms, relation, bound = re.split("(>=|=)", statement)
            assert total(terms) == int(bound) or (relation == ">=" and total(terms) > int(bound))
    return value


def by_python_sat(path, record):
    formula = WCNF(from_file=str(path))
    true = {at if bit == "1" else -at for at, bit in enumerate(record["solution"], 1)}
    assert all(true.intersection(clause) for clause in formula.hard)
    pairs = zip(formula.wght, formula.soft, strict=True)
    return sum(weight for weight, clause in pairs if true.isdisjoint(clause))


def by_networkx(path, record):
    graph = nx.read_edgelist(path, nodetype=int)
    chosen = {node for node, bit in enumerate(record["solution"]) if bit == "1"}
    is_cover = all(chosen.intersection(edge) for edge in graph.edges)
    return len(chosen) if is_cover else nx.cut_size(graph, chosen)


@pytest.mark.parametrize(
    ("name", "content", "check", "best"),
    [("a.lp", LP, by_highs, 9.5), ("a.mps", MPS, by_highs, 9), ("a.opb", OPB, by_opb_rules, -2)],
    ids=["lp", "mps", "opb"],
)
def test_our_own_models(cli, write, name, content, check, best):
    path = write(name, content)
    (record,) = cli("solve", path, "--json").records
    assert record["valid"]
    assert record["best"] == check(path, record) == best


@pytest.mark.parametrize(
    ("name", "options", "check", "best"),
    [
        ("garden9x9.opb", [], by_opb_rules, 20),
        ("normalized-mds_50_10_4.opb", [], by_opb_rules, 6),
        ("normalized-j3025_1-sat.opb", [], by_opb_rules, 0),
        ("portfolio.lp", [], by_dimod_lp, -2.342889),
        ("portfolio_dimod.json", [], by_dimod_json, -2.342889),
        ("portfolio.coo", [], by_dimod_coo, -227.342889),
        ("karate.edges", ["--format", "vertexcover"], by_networkx, 14),
        ("karate.edges", ["--format", "maxcut"], by_networkx, 61),
        ("roster.wcnf", [], by_python_sat, 136),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_the_public_models_give_their_listed_values(cli, shared, name, options, check, best):
    path, margin = shared / "models" / name, 1e-4 * (best < 0)
    (record,) = cli(
        "solve", path, *options, "--target", best + margin, "--seed", 1, "--json"
    ).records
    assert record["valid"]
    assert record["best"] == pytest.approx(check(path, record), abs=1e-9)
    assert record["best"] == pytest.approx(best, abs=margin)


def test_a_public_model_with_integers_is_read_whole(shared):
    problem = read_problem(shared / "models/enlight13.mps")
    assert (problem.size, problem.space.types) == (338, {"bit", "integer"})


def test_a_public_metis_graph_is_read_whole(shared):
    problem = read_problem(shared / "hard" / "star.graph")
    assert (problem.family, problem.size, len(problem.clauses)) == ("vertexcover", 11023, 62184)

"""Users' own tables of runtimes and qualities, in the shapes that they keep them."""

import math
import random

import numpy as np
import openpyxl
import pytest

from fca.advisor.performance.layout import Role, TableHints
from fca.advisor.recommendation import recommend
from fca.advisor.studies import read_study
from solver.runtime.errors import InputError
from solver.tables.choices import Ambiguous
from tests.advisor.routing import (
    LIMIT,
    SOLVERS,
    feature_rows,
    long_rows,
    planted_routes,
    save,
    wide_rows,
)

FEATURES, RUNS = planted_routes(40, seeds=1)
PAR10 = {run[:2]: 10 * LIMIT if run[3] == LIMIT else run[3] for run in RUNS}
LONG, WIDE = long_rows(RUNS), wide_rows(FEATURES, RUNS)


def losses(study):
    return {
        (problem, algorithm): loss
        for algorithm, row in zip(study.algorithms, study.measure.losses.tolist(), strict=True)
        for problem, loss in zip(study.problems, row, strict=True)
        if not math.isnan(loss)
    }


def read(tmp_path, text, name="table.csv", **hints):
    (tmp_path / name).write_text(text, encoding="utf-8")
    return read_study(tmp_path / name, hints=TableHints(**hints))


def headed(header, rows):
    return [header.split(","), *rows]


def each_cell(change, rows):
    return [rows[0], *([*map(change, row)] for row in rows[1:])]


SHAPES = {
    "long": LONG,
    "long without a status": [row[:4] for row in LONG],
    "other headings": headed("Benchmark,Method,Run,CPU time (s),Outcome", LONG[1:]),
    "unknown headings": headed("tour,code,run,elapsed,how", LONG[1:]),
    "columns reversed": [row[::-1] for row in LONG],
    "solved as a flag": headed(
        "problem,algo,time,solved", ((*r[:2], r[3], r[3] < LIMIT) for r in RUNS)
    ),
    "timeout as a flag": headed(
        "problem,algo,time,timeout", ((*r[:2], r[3], int(r[3] == LIMIT)) for r in RUNS)
    ),
    "a little past the limit": each_cell(
        lambda c: c + random.Random(c).random() if c == LIMIT else c, LONG
    ),
    "with the index of pandas": [(at - 1 if at else "", *row) for at, row in enumerate(LONG)],
    "joined tables": [*LONG[:40], LONG[0], *LONG[40:]],
    "a title and gaps": [["Routing, March"], [], *LONG[:9], [], *LONG[9:]],
    "wide": WIDE,
    "wide, in capitals": [[*map(str.upper, WIDE[0][:4]), *SOLVERS], *WIDE[1:]],
    "wide, with an endless feature": [WIDE[0], (*WIDE[1][:2], "inf", *WIDE[1][3:]), *WIDE[2:]],
    "wide, results first": [(row[0], *row[4:], *row[1:4]) for row in WIDE],
    "wide, with the best": [(*WIDE[0], "best"), *((*row, min(row[4:])) for row in WIDE[1:])],
    "wide, with bounds": each_cell(lambda cell: f">{LIMIT}" if cell == LIMIT else cell, WIDE),
    "wide, with units": [(*WIDE[0][:4], *(f"time_{name}" for name in SOLVERS)), *WIDE[1:]],
    "a row an algorithm": [
        *zip(*(("solver" if r is WIDE[0] else r[0], *r[4:]) for r in WIDE), strict=True)
    ],
}


@pytest.mark.parametrize("shape", SHAPES)
def test_every_shape_gives_the_same_runtimes(tmp_path, shape):
    study = read_study(save(tmp_path / "table.csv", SHAPES[shape]))
    assert (losses(study), study.table.cutoff) == (PAR10, LIMIT)
    features = [feature.name for feature in study.features.features]
    assert features == ["stops", "tightness", "depot"] * shape.startswith("wide")


def test_rows_without_names_are_problems_of_their_own(tmp_path):
    study = read_study(save(tmp_path / "table.csv", [row[1:] for row in WIDE]))
    assert sorted(losses(study).values()) == sorted(PAR10.values())
    assert tuple(study.features.values["row 8"].values()) == FEATURES["route-07"]


def test_decimal_commas_and_a_workbook_with_a_sheet_of_features(tmp_path):
    commas = each_cell(lambda cell: str(cell).replace(".", ","), LONG)
    assert losses(read_study(save(tmp_path / "de.csv", commas, ";"))) == PAR10
    book = openpyxl.Workbook()
    for title, rows in (("Instances", feature_rows(FEATURES)), ("Runs", LONG)):
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
    book.save(tmp_path / "book.xlsx")
    study = read_study(tmp_path / "book.xlsx")
    assert losses(study) == PAR10
    assert tuple(study.features.values["route-07"].values()) == FEATURES["route-07"]


def test_a_timeout_is_a_failure_and_a_missing_run_is_not(tmp_path):
    text = "instance,a,b,c\np,1,timeout,\nq,2,5,NA\nr,crash,inf,4\n"
    study = read(tmp_path, text, cutoff=8)
    assert losses(study) == {
        **{("p", "a"): 1, ("q", "a"): 2, ("r", "a"): 80},
        **{("p", "b"): 80, ("q", "b"): 5, ("r", "b"): 80, ("r", "c"): 4},
    }


def test_each_repeated_run_counts(tmp_path):
    text = "instance,algorithm,time,status\np,a,1,ok\nP,A,3,ok\np,a,10,timeout\np,b,9,ok\n"
    assert losses(read(tmp_path, text)) == {("p", "a"): pytest.approx(104 / 3), ("p", "b"): 9}


@pytest.mark.parametrize(("heading", "best"), [("tour length", "a"), ("Accuracy", "b")])
def test_qualities_compare_by_ratio_in_their_own_sense(tmp_path, heading, best):
    study = read(tmp_path, f"instance,algorithm,{heading}\np,a,1\np,b,10\nq,a,200\nq,b,2000\n")
    assert losses(study) == pytest.approx({(p, x): int(x != best) for p in "pq" for x in "ab"})
    assert recommend(study, {}).best == best


def test_a_run_without_a_quality_is_worse_than_any_with_one(tmp_path):
    text = (
        "instance,algorithm,cost,status\np,a,0,ok\np,b,7,timeout\np,c,,timeout\nq,a,3,infeasible\n"
    )
    assert [*losses(read(tmp_path, text)).values()] == [0, 14, 7, 14]


def test_another_measure_of_the_algorithms_is_no_feature(tmp_path):
    study = read(tmp_path, "id,n,a_time,a_obj,b_time,b_obj\n1,5,1.5,7,2.5,8\n2,6,3.5,9,0.5,9\n")
    assert (study.algorithms, study.features.values["2"]) == (("a", "b"), {"n": 6})


def test_features_may_be_named_like_measures(tmp_path):
    rows = [("instance", "service_time", "travel_time", *WIDE[0][3:]), *WIDE[1:]]
    assert losses(read_study(save(tmp_path / "table.csv", rows))) == PAR10


def test_a_fixed_budget_makes_the_quality_the_result(tmp_path):
    rows = "".join(f"p{n},{a},60.0{n},{n + (a == 'b') + 1}\n" for n in range(5) for a in "ab")
    assert read(tmp_path, f"instance,algorithm,time,cost\n{rows}").table.sense == "min"


def test_one_problem_in_several_sizes_is_several_problems(tmp_path):
    rows = "".join(f"p,{n},{a},{n}.5\n" for n in (2, 5) for a in "ab")
    study = read(tmp_path, f"problem,dimension,algorithm,time\n{rows}")
    assert study.features.column("dimension") == {"p, dimension 2": 2, "p, dimension 5": 5}


@pytest.mark.parametrize(
    ("text", "hints"),
    [
        ("instance,algorithm,objective\np,a,1\np,b,2\n", {"sense": "max"}),
        (
            "instance,x,a,b\np,2.2,1.5,2.5\nq,1.9,2.5,1.5\n",
            {"sense": "min", "roles": {"x": Role.FEATURE}},
        ),
        ("instance,a,b\np,1.5,2.5\nq,2.5,1.5\n", {"sense": "min"}),
        ("instance,algorithm,time,status\np,a,1,ok\np,b,2,feasible\n", {"solved": ["ok"]}),
        (
            "instance,algorithm,u,v\np,a,1,2\np,b,2,3\n",
            {"roles": {"u": Role.RESULT}, "sense": "min"},
        ),
    ],
)
def test_what_the_content_does_not_settle_is_asked(tmp_path, text, hints):
    with pytest.raises(Ambiguous):
        read(tmp_path, text)
    assert read(tmp_path, text, **hints).algorithms == ("a", "b")


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ("q,b,1.5x", '"1.5x" in column "time" is neither'),
        ("q,b,-1", "a runtime cannot"),
        (",b,1", "the problem is blank"),
    ],
)
def test_a_bad_row_is_named(tmp_path, row, message):
    with pytest.raises(InputError, match=f"table.csv, line 5: {message}"):
        read(tmp_path, f"instance,algorithm,time\np,a,1\np,b,2\nq,a,3\n{row}\n")


def test_words_get_their_natural_order_or_none(tmp_path):
    rows = "a,very high,tiny,red\nb,low,huge,green\nc,moderate,small,blue\nd,high,large,red\n"
    (tmp_path / "f.csv").write_text(f"function,rugged,size,colour\n{rows}")
    (tmp_path / "r.csv").write_text("function,algorithm,time\nA,x,1\nA,y,2\n")
    rugged, size, colour = read_study(tmp_path / "r.csv", tmp_path / "f.csv").features.features
    assert rugged.levels == ("low", "moderate", "high", "very high")
    assert (size.levels, colour.ordered) == (("tiny", "small", "large", "huge"), False)


def test_a_category_can_decide_the_advice(tmp_path):
    kinds = ["grid", "tree", "ring", "star"] * 8
    rows = "".join(f"g{n},{k},{1.5 if k == 'ring' else 9.5},4.5\n" for n, k in enumerate(kinds))
    advice = recommend(read(tmp_path, f"graph,shape,A time,B time\n{rows}"), {"shape": "Ring"})
    assert advice.ranking[0].rules[0].text == "If shape is ring, then A beats B."


def test_far_timeouts_do_not_count_against_the_fastest_on_small_problems(shared):
    study = read_study(shared / "tables" / "runtimes_wide.csv")
    best = [recommend(study, {"n_customers": size}).best for size in (20, 30, 50, 800)]
    assert best == ["Gurobi-MIP"] * 3 + ["HGS"]


def test_a_path_is_shown_by_its_last_part_where_that_tells_it_apart(tmp_path):
    study = read(tmp_path, "file,a_time,b_time\nx/p.cnf,1,2\nx/q.cnf,2,3\ny/q.cnf,3,4\n")
    assert study.cases.labels.tolist() == ["p.cnf", "x/q.cnf", "y/q.cnf"]


def test_saved_runs_read_back(tmp_path):
    rows = read_study(save(tmp_path / "wide.csv", WIDE)).measure.result_rows()
    assert losses(read_study(save(tmp_path / "long.csv", rows))) == PAR10


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("rows", [LONG[:13], WIDE[:7]])
def test_damaged_tables_give_advice_or_a_message(tmp_path, rows):
    chance, text, read_well = random.Random(0), save(tmp_path / "times.csv", rows).read_text(), 0
    for _ in range(120):
        letters = list(text)
        for _ in range(chance.randint(1, 3)):
            at = chance.randrange(len(letters))
            letters[at : at + chance.randint(0, 9)] = [
                chance.choice([*",\n-e90 ", "inf", "NA", ""])
            ]
        try:
            advice = recommend(read(tmp_path, "".join(letters), "times.csv"), {})
        except InputError:
            continue
        read_well += np.isfinite(advice.ranking[0].loss)
    assert 0 < read_well < 120

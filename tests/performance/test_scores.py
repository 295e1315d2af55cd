import csv
import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from fca.advisor.performance.runs import LoggedRun, tabulate
from fca.advisor.performance.scores import (
    NOT_RUN,
    PAPER_CLASSES,
    TARGETS,
    PerformanceClass,
    Scoring,
    parse_numbers,
    score,
)
from fca.advisor.performance.sheet import read_table
from fca.advisor.performance.vocabulary import compact
from solver.experiments.performance import Cell, PerformanceTable, merge
from solver.runtime.errors import InputError

INF = math.inf


def table_of(function=1, targets=TARGETS, **erts):
    return PerformanceTable.from_cells(
        Cell(name, function, 2, target, ert)
        for name, row in erts.items()
        for target, ert in zip(targets, row, strict=True)
        if ert is not None
    )


@given(st.lists(st.lists(st.integers(0, 12), min_size=1, max_size=15), min_size=1, max_size=5))
def test_ert_equals_counting_evaluations_one_by_one(histories):
    runs = [
        LoggedRun(
            "a", 1, 2, np.arange(1, len(values) + 1), np.minimum.accumulate(values), len(values)
        )
        for values in histories
    ]
    for cell in tabulate(runs, [0, 3, 7]).cells():
        hits = [[n for n, v in enumerate(values, 1) if v <= cell.target] for values in histories]
        spent = sum(hit[0] if hit else len(h) for hit, h in zip(hits, histories, strict=True))
        assert cell.successes == sum(map(bool, hits))
        assert cell.ert == (spent / cell.successes if cell.successes else INF)


def test_a_slow_success_ranks_above_a_failure_whatever_its_pert():
    quick = [1, 2, 3, 4, 8, INF]
    scores = score(table_of(slow=[1, 2, 3, 4, 5, 9e6], quick=quick, twin=quick, none=[INF] * 6))
    assert scores.pert[:, 0].tolist() == [4.5e6, 1_000_004, 1_000_004, 6e6]
    assert scores.ranks[:, 0].tolist() == [0, 1, 1, 3]
    assert scores.classes[:, 0].tolist() == [2, 3, 3, 8]


def test_not_run_is_not_failed():
    scores = score(merge([table_of(1, a=[INF] * 6), table_of(2, b=[1] * 6)]))
    assert scores.missed.tolist() == [[6, NOT_RUN], [NOT_RUN, 0]]
    assert np.isnan(scores.pert).tolist() == [[False, True], [True, False]]
    assert scores.ranks.tolist() == [[0, NOT_RUN], [NOT_RUN, 0]]


def test_rows_that_are_absent_count_only_where_the_others_settle_them():
    table = table_of(
        full=[1] * 6,
        no_easy_row=[None, INF, INF, INF, INF, INF],
        gap_above=[1, None, 6, INF, INF, INF],
        gap_below=[1, 4, INF, None, None, None],
        gap_before_failure=[1, 4, None, INF, INF, INF],
        only_a_failure=[None, None, None, None, None, INF],
        open_end=[1, 4, None, None, None, None],
    )
    np.testing.assert_array_equal(
        score(table).pert[:, 0], [0.5, 5e6, 3e6 + 3, 4e6 + 2, 4e6 + 2, 5e6, np.nan]
    )


def test_edited_targets_penalty_and_classes():
    classes = (PerformanceClass("good", 1, 10), PerformanceClass("poor", 2))
    scoring = Scoring((1e-8, 1e-1, 0.5), 100, classes)
    scores = score(table_of(a=[1, 2, 20, 30, 40, INF], b=[1, 2, 22, INF, INF, INF]), scoring)
    assert scores.unmeasured == (0.5,)
    assert scores.pert[:, 0].tolist() == [110, 111]
    assert scores.classes[:, 0].tolist() == [0, 1]
    assert Scoring.from_dict(scoring.to_dict()) == scoring
    with pytest.raises(InputError, match="none of the chosen targets; they have 1e3, 1e1"):
        score(table_of(a=[1] * 6), Scoring((0.5,)))


@pytest.mark.parametrize(
    "settings",
    [
        {"targets": ()},
        {"targets": (-1,)},
        {"targets": (math.nan,)},
        {"penalty": 0},
        {"penalty": math.nan},
        {"classes": ()},
        {"classes": (PerformanceClass("a", 1), PerformanceClass("b", 0))},
        {"classes": (PerformanceClass("a", 0), PerformanceClass("a", 1))},
    ],
)
def test_senseless_scoring_is_refused(settings):
    with pytest.raises(InputError):
        Scoring(**settings)


@pytest.mark.parametrize("text", ["10,0.1", "1e1, 1E-1", "10 0.1", "10; 0,1", "1e1;1e−1"])
def test_targets_as_people_type_them(text):
    assert parse_numbers(text) == (10, 0.1)


@pytest.mark.parametrize("text", ["0,1", "10, 0,001", "ten"])
def test_ambiguous_targets_are_refused(text):
    with pytest.raises(InputError):
        parse_numbers(text)


@given(st.floats(0, 1e30))
def test_compact_numbers_read_back(number):
    assert float(compact(number)) == pytest.approx(number, rel=1e-14, abs=0)


def test_the_last_table_replaces_a_whole_case():
    merged = merge([table_of(a=[1] * 6, b=[2] * 6), table_of(targets=[0.5], a=[7])])
    assert [cell[3:5] for cell in merged.cells() if cell.algorithm == "a"] == [(0.5, 7)]
    assert sum(cell.algorithm == "b" for cell in merged.cells()) == 6


def test_selecting_suggests_the_name_that_was_meant():
    table = merge([table_of(1, NEWUOA=[1] * 6), table_of(2, PSO=[1] * 6)])
    assert table.select(["PSO"]).functions == (2,)
    with pytest.raises(InputError, match="did you mean NEWUOA"):
        table.select(["newoua"])


def test_the_papers_table(shared):
    table = read_table(shared / "benchmarks/ert.csv")
    assert len(table.algorithms) == 240
    scores = score(table, Scoring(classes=PAPER_CLASSES))
    pert, classes = scores.pert, scores.classes
    with (shared / "benchmarks/paper_table1_reconstructed.csv").open() as stream:
        for row in csv.DictReader(stream):
            at = (
                table.algorithms.index(row["algorithm"]),
                table.cases.index((int(row["function"]), 10)),
            )
            assert pert[at] == pytest.approx(float(row["pERT"]), abs=0.06)
            expected = {"0": "P0", "3": "P5", "4": "P6", "5": "P7"}[row["unsolved"]]
            assert PAPER_CLASSES[classes[at]].name == expected

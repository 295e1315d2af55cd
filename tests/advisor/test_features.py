import math
import random

import numpy as np
import pytest

from fca.advisor.bbob import BBOB_FEATURES, surface
from fca.advisor.estimation import estimate_features, estimate_from_samples
from fca.advisor.objective import Objective
from fca.advisor.performance.feature_sheet import parse_features
from fca.advisor.samples import read_samples
from solver.runtime.errors import InputError
from solver.tables.reading import read_table

FEATURES = "function,name,separability,condition\n1,Sphere,high,1.5\n2,Other,none,\n"
SAMPLES = "x1,x2,value\n0.5,1,2.5\n1.5,2,-3\n2.5,0,nan\n"


def read_features(path, problems=()):
    return parse_features(read_table(path), problems)


def rastrigin(x):
    return (x * x - 10 * np.cos(2 * np.pi * x)).sum()


def tilted_bowl(x):
    return (np.cumsum(x - 1) ** 2).sum()


def saved(tmp_path, text):
    (path := tmp_path / "table.csv").write_text(text, encoding="utf-8", newline="")
    return path


def test_built_in_features_match_the_published_table(shared):
    table = read_features(shared / "benchmarks" / "bbob_function_features.csv")
    built_in = table.only([feature.name for feature in BBOB_FEATURES.features])
    assert built_in.values == BBOB_FEATURES.values
    assert [f.levels for f in built_in.features] == [f.levels for f in BBOB_FEATURES.features]


def test_surface_is_lowest_at_the_optimum():
    axis, heights = surface("1", 41)
    x, y = np.unravel_index(heights.argmin(), heights.shape)
    assert (axis[x], axis[y]) == pytest.approx((0.2528, -1.1568), abs=0.13)


def test_estimates_of_functions_outside_bbob():
    bumpy = estimate_features(Objective.within(rastrigin, 4))
    smooth = estimate_features(Objective.within(tilted_bowl, 4))
    assert (bumpy.values["separability"], smooth.values["separability"]) == ("high", "none")
    assert (bumpy.guesses[0].likeliest, smooth.guesses[0].likeliest) == ("high", "none")
    rescaled = Objective.within(lambda x: 1e-9 * rastrigin(x / 100), 4, -500, 500)
    assert estimate_features(rescaled).values == bumpy.values


@pytest.mark.parametrize(
    ("function", "scaling", "multimodality"),
    [
        (lambda x: x @ x, "none", "none"),
        (np.sum, "none", "none"),
        (tilted_bowl, "low", "none"),
        (lambda x: 100.0 ** np.arange(4) @ (x - 1) ** 2, "high", "none"),
        (lambda x: -x @ x, "none", None),
        (lambda x: 1e6 * x[0] ** 2 + rastrigin(x[1:]), None, None),
    ],
)
def test_the_features_of_an_exact_quadratic_are_deduced(function, scaling, multimodality):
    guesses = estimate_features(Objective.within(function, 4)).guesses
    certain = {guess.feature: guess.level for guess in guesses if guess.confidence == 1}
    assert (certain.get("variable_scaling"), certain.get("multimodality")) == (
        scaling,
        multimodality,
    )


def test_functions_may_be_numbered_as_numpy_writes_them(tmp_path):
    table = read_features(
        saved(tmp_path, "function,noise\n1.200e+01,1\nF03,2\n２,3\n2.5,4\n"), BBOB_FEATURES.values
    )
    assert list(table.values) == ["12", "3", "2", "2.5"]


def test_samples_without_any_value_are_refused(tmp_path):
    with pytest.raises(InputError, match="column 2, which should hold the values"):
        read_samples(saved(tmp_path, "x1,value\n1,\n2,\n"))


@pytest.mark.parametrize("budget", [None, 60, 700])
@pytest.mark.parametrize("dimension", [1, 3])
def test_evaluations_are_counted_and_within_budget(budget, dimension):
    seen = []
    objective = Objective.within(
        lambda x: seen.append(x) or (math.nan if x[0] > 0.9 else x @ x), dimension, 0, 1
    )
    assert estimate_features(objective, budget).evaluations == len(seen) <= (budget or 800)
    assert np.min(seen) >= 0 and np.max(seen) <= 1


def test_unknown_where_nothing_can_be_told(tmp_path):
    assert estimate_features(Objective.within(lambda x: 7, 3)).values == {}
    few = estimate_from_samples(saved(tmp_path, SAMPLES))
    assert (few.values, few.evaluations, few.dimension) == ({}, 3, 2)


def test_estimate_from_samples(tmp_path):
    points = np.random.default_rng(0).uniform(-5, 5, (300, 3))
    np.savetxt(tmp_path / "s.csv", np.c_[points, [*map(tilted_bowl, points)]], delimiter=",")
    estimate = estimate_from_samples(tmp_path / "s.csv")
    assert (estimate.evaluations, estimate.values["separability"]) == (300, "none")


@pytest.mark.parametrize(
    "resave",
    [
        lambda text: "\ufeff" + text.replace("\n", "\r\n\r\n"),
        lambda text: text.replace(",", ";").replace(".", ",").replace("\n1;", "\n1,0;"),
        lambda text: "My table\n\n" + text.upper().replace(",", "\t"),
    ],
)
def test_files_as_people_save_them(tmp_path, resave):
    clean = read_features(saved(tmp_path, FEATURES))
    assert clean.values == {
        "1": {"separability": "high", "condition": 1.5},
        "2": {"separability": "none"},
    }
    assert read_features(saved(tmp_path, resave(FEATURES))) == clean
    points, values = read_samples(saved(tmp_path, resave(SAMPLES)))
    assert (points.tolist(), values.tolist()) == (
        [[0.5, 1], [1.5, 2], [2.5, 0]],
        [2.5, -3, math.inf],
    )


def test_the_value_is_found_by_name_and_row_numbers_are_not_variables(tmp_path):
    points, values = read_samples(saved(tmp_path, ",f,a,b,note\n0,9,1,5,ok\n1,8,2,5,\n"))
    assert (points.tolist(), values.tolist()) == ([[1], [2]], [9, 8])


@pytest.mark.parametrize(
    ("reader", "text", "message"),
    [
        (read_features, "a,b\n1,2\n", "line 1: needs a header"),
        (read_features, "function,a\n1,2\n1,3\n", "line 3: each row"),
        (read_features, "function,a\n1,2\n2,3\n3,oops\n", "line 4"),
        (read_samples, "x,f\n1,2\nten,3\n", "line 3"),
    ],
)
def test_bad_files_name_the_place(tmp_path, reader, text, message):
    with pytest.raises(InputError, match=message):
        reader(saved(tmp_path, text))


@pytest.mark.parametrize(("reader", "text"), [(read_features, FEATURES), (read_samples, SAMPLES)])
def test_damaged_files_give_a_result_or_a_message(tmp_path, reader, text):
    chance, refused = random.Random(0), 0
    for _ in range(300):
        letters = list(text)
        for _ in range(chance.randint(1, 4)):
            at = chance.randrange(len(letters))
            letters[at : at + chance.randint(0, 5)] = [chance.choice([*',;\n"-e9 ', "inf", ""])]
        try:
            reader(saved(tmp_path, "".join(letters)))
        except InputError:
            refused += 1
    assert 0 < refused < 300

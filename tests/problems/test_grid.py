from itertools import permutations, product

import pytest
from hypothesis import given
from hypothesis import strategies as st

from solver import InputError, grids, read_problem

SPELLINGS = ["x_{}_{}", "x[{},{}]", "x({}, {})", "x_({},_{})", "x[{}][{}]", "x({}_{})", "x#{}#{}"]


def shapes(names):
    return {grid.name: grid.labels for grid in grids(dict.fromkeys(names, 0))}


@pytest.mark.parametrize("spelling", SPELLINGS)
def test_each_spelling_gives_the_same_table_in_natural_order(spelling):
    values = {spelling.format(i, j): i * j + 0.5 for i, j in product((10, 9), (2, -1, 11))}
    (grid,) = grids(values)
    assert grid.table().cells() == [
        ["x", "-1", "2", "11"],
        ["9", -8.5, 18.5, 99.5],
        ["10", -9.5, 20.5, 110.5],
    ]


def test_a_roster_shows_its_shifts_and_its_indices_can_be_moved():
    shifts = {("n2", "mon"): "E", ("n2", "fri"): "L", ("n10", "mon"): "L"}
    keys = product(("n10", "n2"), ("fri", "mon"), "EL")
    (grid,) = grids({f"work_{n}_{d}_{s}": int(shifts.get((n, d)) == s) for n, d, s in keys})
    assert grid.table().cells() == [["work", "mon", "fri"], ["n2", "E", "L"], ["n10", "L", ""]]
    by_shift = grid.table(["cells", "columns", "rows"]).cells()
    assert by_shift == [["work", "mon", "fri"], ["E", "n2", ""], ["L", "n10", "n2"]]
    with pytest.raises(InputError, match="n2, n10; mon, fri; E, L"):
        grid.table(["rows", "columns"])


def test_an_index_that_is_not_one_hot_stays_out_of_the_cells():
    (grid,) = grids({f"x_{i}_{j}_{k}": 1 for i, j, k in product(range(3), repeat=3)})
    assert grid.usual_places == ("rows", "rows", "columns")


@pytest.mark.parametrize("spelling", ["ship_{}_{}", "ship_('{}',_'{}')"])
def test_a_label_may_have_several_words(spelling):
    cities = ["Berlin", "New_York", "San_Diego", "San_Jose"]
    assert shapes(spelling.format(*pair) for pair in permutations(cities, 2)) == {
        "ship": [cities, cities]
    }


def test_families_go_by_stem_and_stems_over_one_index_make_a_table():
    names = [f"is_open_{i}_{j}" for i, j in product("12", "345")]
    names += [f"is_used_{i}_{j}" for i, j in product("ab", "cd")]
    names += [f"{stem}_{week}" for stem in ("make", "stock") for week in "123"]
    assert shapes([*names, "makespan"]) == {
        "is_open": [["1", "2"], ["3", "4", "5"]],
        "is_used": [["a", "b"], ["c", "d"]],
        "make, stock": [["make", "stock"], ["1", "2", "3"]],
    }


@pytest.mark.parametrize(
    "names",
    [
        [f"x{number}" for number in range(50)],
        [f"x_{number}_{number}" for number in range(50)],
        [f"x_{number}_on" for number in range(50)],
        ["learning_rate", "batch_size", "max_depth", "min_leaf", "max_features", "l2_penalty"],
        ["bridge", "clinic", "", "_", "()", "[", "x[]"],
        range(50),
    ],
)
def test_names_without_indices_give_no_grid(names):
    assert shapes(names) == {}


@given(st.sets(st.text("xy12_[],", max_size=6), max_size=60), st.data())
def test_whatever_the_names_a_variable_stands_in_one_cell_at_most(names, data):
    names = sorted(
        names | {f"x_{i}_{j}_{k}" for i, j, k in product("12", "xy", "12")} - {"x_1_x_1"}
    )
    seen = []
    for grid in grids({name: place for place, name in enumerate(names)}):
        axes = st.sampled_from(["rows", "columns"])
        table = grid.table([data.draw(axes) for _ in grid.labels])
        for place in product(range(len(table.rows)), range(len(table.columns))):
            if (cell := table.cell(*place)) is not None:
                assert table.variables(*place) == [cell] and table.position(cell) == place
                seen.append(cell)
        assert set(grid.variables) <= set(seen)
    assert len(seen) == len(set(seen))


def test_the_names_of_real_models(shared):
    def sizes(file):
        names = read_problem(shared / file).variable_names
        return {name: [*map(len, labels)] for name, labels in shapes(names).items()}

    assert sizes("linear/pulp_roster_natural.lp.gz") == {
        "work": [30, 14, 3],
        "weekend": [30, 2],
        "short": [14, 3],
    }
    assert sizes("models/roster.wcnf") == {"nurse": [14, 7, 3]}
    assert sizes("models/enlight13.mps") == {"x": [13, 13], "y": [13, 13]}
    assert sizes("linear/danoint.mps.gz") == sizes("models/portfolio.lp") == {}

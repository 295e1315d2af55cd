"""A series takes in only problems that are like its own."""

from dataclasses import replace

import pytest

from solver.operations.series_choice import belongs_to, series_stem
from solver.operations.solving import RunRequest, carry_out
from solver.problems.generators import generate
from solver.problems.problem import BlackBox
from solver.search.settings import Settings
from solver.store.workspace import Workspace
from tests.gui.solving import open_instances, solve


def write_model(path, letter, gain):
    a, b, c = (f"{letter}{number}" for number in range(3))
    path.write_text(
        f"Maximize\n obj: {gain} {a} + 2 {b} + 3 {c}\nSubject To\n room: {a} + {b} + {c} <= 2\n"
        f"Binary\n {a} {b} {c}\nEnd\n"
    )
    return path


def series(studio):
    return {row.name: row.runs for row in studio.workspace().biases.find()}


def test_a_tick_left_on_starts_a_new_series_for_other_problems(user, studio, answers, tmp_path):
    depots = [write_model(tmp_path / f"depot{day}.lp", "d", day) for day in (1, 4, 5)]
    page = open_instances(user, *depots[:2])
    user.click("Learn from each run")
    solve(user, page)
    assert series(studio) == {"depot": 2}

    def fill(form):
        form.variables.setText("3")
        return True

    (tmp_path / "plant.py").write_text("def f(bits): return bits.sum()")
    answers.append(fill)
    open_instances(user, tmp_path / "plant.py")
    assert "of other problems, so each run adds to “plant”" in page.run.setup.hint.text()
    solve(user, page)
    assert series(studio) == {"depot": 2, "plant": 1}

    open_instances(user, write_model(tmp_path / "crew_7.lp", "c", 1), depots[2])
    solve(user, page)
    assert series(studio) == {"depot": 3, "plant": 1, "crew": 1}


def test_a_bias_picked_for_the_selection_is_added_to_all_the_same(user, studio, tmp_path):
    page = open_instances(user, write_model(tmp_path / "depot.lp", "d", 1))
    user.click("Learn from each run")
    solve(user, page)
    open_instances(user, write_model(tmp_path / "crew.lp", "c", 1))
    for words in ("No bias", "depot"):
        user.choose(page.run.setup.bias, words)
    solve(user, page)
    assert series(studio) == {"depot": 2}


def test_functions_without_names_go_by_their_file_or_function(workspace_path):
    def function(name, size=6):
        return BlackBox(size=size, function=sum, name=name)

    request = RunRequest(settings=Settings(max_calls=20), bias="s", learn=True)
    with Workspace(workspace_path) as workspace:
        carry_out(workspace, function("week1.py:profit"), request)
        kin = [function("week2.py:gain"), function("monday.py:profit")]
        others = [function("oven.py:heat"), function("week2.py:profit", 7), generate("nk", size=6)]
        assert all(belongs_to(workspace, "s", problem) for problem in kin)
        assert not any(belongs_to(workspace, "s", problem) for problem in others)


@pytest.mark.parametrize(
    ("name", "stem"),
    [("depot4", "depot"), ("air_2027-01-02", "air"), ("nk-9-k2-seed3", "nk-9-k2"), ("17", "nk")],
)
def test_a_series_is_named_after_its_files(name, stem):
    assert series_stem(replace(generate("nk", size=9, k=2), name=name)) == stem

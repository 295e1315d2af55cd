"""The window shows what applies to the problem at hand, and has one name for each method."""

import pytest
from PySide6.QtWidgets import QCheckBox

from fca.advisor.performance.library import RACES
from fca.advisor.studies import Studies
from solver.problems.examples import FOLDER
from tests.gui.solving import open_instances, show_tab, solve, write_instances

HBOAS_OWN = ("population", "max_distance", "kappa", "pruning", "hill_climbing")


@pytest.mark.parametrize(("is_model", "shown"), [(True, []), (False, ["max_distance"])])
def test_only_what_a_problem_uses_is_offered(user, tmp_path, is_model, shown):
    write_instances(tmp_path / "nk", count=1)
    setup = open_instances(user, FOLDER / "roster.lp" if is_model else tmp_path / "nk").run.setup
    user.click(setup.more)
    assert [name for name in HBOAS_OWN if getattr(setup.details, name).isVisible()] == shown
    page = user.visit("experiments")
    user.choose((form := page.bias_test.form).source, "selected")
    assert form.kappas.isVisible() != is_model and form.instead.isVisible() == is_model
    user.click_tab(page.tabs, "Race")
    entrants = [box.text() for box in page.race.findChildren(QCheckBox) if box.isVisible()]
    assert "Hybrid" in entrants and ("Annealing" in entrants) != is_model


def test_the_default_method_does_not_depend_on_what_was_selected_before(user, answers, tmp_path):
    def six_bits(form):
        form.variables.setText("6")
        return True

    (tmp_path / "f.py").write_text("def f(x): return 0")
    answers.append(six_bits)
    algorithm = open_instances(user, tmp_path / "f.py").run.setup.algorithm
    assert algorithm.currentText() == "Surrogate"
    user.pick("Open", "An example function")
    assert algorithm.currentText() == "Switching"


def test_a_method_has_one_name_on_every_page_and_in_the_shell(user, cli, tmp_path, studio):
    write_instances(tmp_path / "nk", count=2, size=12, k=2)
    race = cli("race", tmp_path / "nk", "--algorithms", "local search,Annealing", "--runs", 1)
    listed = cli("runs", "list", "--algorithm", "Local search")
    shown = cli(
        "runs", "show", cli("runs", "list", "--algorithm", "ils", "--json").records[0]["id"]
    )
    for printed in (race, listed, shown, cli("runs", "compare")):
        assert "Local search" in printed.output and "ils" not in printed.output.split()
    assert "hill climbing" not in shown.output

    runs = user.visit("experience").runs
    user.type(runs.filter, "local search")
    user.wait(lambda: len(runs.table.rows) == 2)
    model = user.visit("advise").model
    model.show_study(RACES)
    user.settle()
    assert set(model.study.algorithms) == {"Local search", "Annealing"}
    model.save(lambda library: setattr(library, "left_out", ["Annealing"]))
    user.settle()
    assert Studies(studio.workspace()).load(RACES).knowledge.algorithms == ("ils",)


def test_rows_over_all_variables_are_not_drawn_as_a_line(user, tmp_path):
    total = " + ".join(names := [f"x{at}" for at in range(500)])
    text = f"Maximize\n{total}\nSubject To\n{total} <= 9\nBinary\n{' '.join(names)}\nEnd"
    (tmp_path / "knapsack.lp").write_text(text)
    assert not open_instances(user, tmp_path / "knapsack.lp").instance.graph.isVisible()


def test_a_large_model_in_which_nothing_was_found_gets_no_grey_square(user, tmp_path):
    names = [f"x{at}" for at in range(200)]
    rows = "\n".join(" + ".join(names[at::7]) + " <= 3" for at in range(7))
    total = " + ".join(names)
    text = f"Maximize\n{total}\nSubject To\n{rows}\n{total} <= 9\nBinary\n{' '.join(names)}\nEnd"
    (tmp_path / "dense.lp").write_text(text)
    page = open_instances(user, tmp_path / "dense.lp")
    solve(user, page)
    assert page.run.live.plot.isVisible() and not page.run.live.glances[0].model.isVisible()
    assert not page.run.picker.other.isVisible()
    show_tab(user, page, "Model")
    assert page.run.model.notes.isVisible() and not page.run.model.right.matrix.isVisible()

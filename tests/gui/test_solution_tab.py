"""Reading an answer. The first test follows docs/guides/model.md, click by click."""

import re
from itertools import product
from pathlib import Path

import numpy as np
from PySide6.QtCore import Qt

from tests.gui.solving import finish, open_instances, read_csv, show_tab, solve, write_instances
from tests.linear.cases import LOTS

TUTORIAL = (Path(__file__).parents[2] / "docs/guides/model.md").read_text(encoding="utf-8")
PROJECTS = ("bridge", "clinic", "depot", "library", "park", "pool")


def best_plan(budget):
    def is_allowed(x):
        affordable = np.dot((50, 40, 30, 25, 20, 20), x) <= budget
        return affordable and sum(x[:3]) <= 2 and x[2] <= x[0] and x[4] + x[5] >= 1

    plans = filter(is_allowed, product((0, 1), repeat=6))
    return max((np.dot((40, 35, 28, 24, 15, 12), x), x) for x in plans)


def shown_rows(table):
    model = table.model()
    cells = (
        [model.index(row, column).data() for column in range(model.columnCount())]
        for row in range(model.rowCount())
    )
    return {name: rest for name, *rest in cells}


def test_the_tutorial(user, answers, tmp_path):
    file, model = tmp_path / "projects.lp", re.search(r"```lp\n(.*?)```", TUTORIAL, re.DOTALL)[1]
    file.write_text(model)
    page = open_instances(user, file)
    assert "6 variables, 4 constraints" in page.instance.facts.text()
    user.click(page.run.solve_button)
    finish(user, page)
    assert page.run.status.text() == f"Best {best_plan(112)[0]}, proved optimal"
    assert page.run.status.text() in TUTORIAL

    show_tab(user, page, "Solution")
    solution, variables = page.run.solution, page.run.solution.variables
    user.choose(variables.which, "Set to 1")
    user.settle()
    assert list(shown_rows(variables.table)) == ["bridge", "clinic", "park"]
    assert shown_rows(variables.table)["clinic"] == ["1", "35", "0"]
    user.choose(variables.which, "All")
    user.type(variables.search, "LIB")
    user.settle()
    user.click_row(variables.table, 0)
    user.settle()
    assert variables.details.text() == "Flipping library would give 114, and break “budget”."
    assert shown_rows(solution.constraints.table) == {
        "crews": ["2", "≤ 2", "tight"],
        "leisure": ["1", "≥ 1", "tight"],
        "budget": ["110", "≤ 112", "room for 2"],
        "depot_needs_bridge": ["-1", "≤ 0", "room for 1"],
    }
    user.choose(solution.constraints.which, "selected variable")
    user.settle()
    assert list(shown_rows(solution.constraints.table)) == ["budget"]

    file.write_text(model.replace("<= 112", "<= 100"))
    user.click("Solve from this answer")
    user.wait(lambda: len(page.run.queue.runs) == 2)
    finish(user, page)
    profit, plan = best_plan(100)
    assert page.run.queue.runs[1].settings.start == "110010"
    assert solution.value.text() == str(profit) and f"now {profit}," in TUTORIAL
    assert solution.changes.text() == "2 changed since run 1, which had 90"
    user.type(variables.search, "")
    user.choose(variables.which, "Changed")
    user.settle()
    moved = {name: cells[:2] for name, cells in shown_rows(variables.table).items()}
    assert moved == {"clinic": ["0", "was 1"], "depot": ["1", "was 0"]}
    answers.append(tmp_path / "plan.csv")
    user.pick("Save solution", "Names and values")
    assert read_csv(tmp_path / "plan.csv")[1:] == [
        [name, str(bit)] for name, bit in zip(PROJECTS, plan, strict=True)
    ]


def test_stored_solutions_open_and_compare_without_a_replay(open_window, tmp_path):
    user = open_window()
    write_instances(tmp_path / "nk", count=2)
    old, new = (run.result for run in solve(user, open_instances(user, tmp_path / "nk")))
    user.window.close()
    user = open_window()
    table = user.visit("experience").runs.table
    user.click_row(table, 0)
    user.click_row(table, 1, Qt.KeyboardModifier.ControlModifier)
    user.click("Solution")
    user.settle()
    run = user.window.pages["solve"].run
    assert not any(one.recorder for one in run.queue.runs)
    assert [row[1] for row in run.solution.variables.table.cells()[1:]] == new.solution.tolist()
    assert run.solution.changes.text().startswith(f"{(old.solution != new.solution).sum()} changed")


def test_a_cut_is_drawn_on_its_graph(user, tmp_path):
    (tmp_path / "house.mc").write_text("5 6\n1 2 1\n2 3 1\n3 4 1\n4 1 1\n3 5 1\n4 5 1\n")
    page = open_instances(user, tmp_path / "house.mc")
    (run,) = solve(user, page, seconds=0.05)
    show_tab(user, page, "Solution")
    graph = page.run.solution.graph
    assert graph.isVisible() and graph.lines[-1].name == "cut (5)"
    assert graph.dots[-1].variables.tolist() == np.flatnonzero(run.result.solution).tolist()


def test_while_nothing_is_valid_the_plot_and_the_list_show_what_is_broken(user, tmp_path):
    (tmp_path / "no.wcnf").write_text("h 1 2 0\nh -1 2 0\nh 1 -2 0\nh -1 -2 0\n3 3 0\n")
    page = open_instances(user, tmp_path / "no.wcnf")
    user.choose(page.run.setup.algorithm, "Annealing")
    solve(user, page, seconds=0.01)
    plot = page.run.live.plot
    assert plot.axis_names[1] == "Constraints broken" and plot.series[0].y[-1] == 1
    show_tab(user, page, "Solution")
    states = [cells[-1] for cells in shown_rows(page.run.solution.constraints.table).values()]
    assert states[0] == "broken by 1" and not page.run.solution.save_button.isEnabled()


def test_a_run_starts_from_a_saved_solution_or_the_last_answer(user, answers, tmp_path):
    (problem,) = write_instances(tmp_path / "nk", count=1)
    page = open_instances(user, tmp_path / "nk")
    user.choose(page.run.setup.start, "Last answer")
    (first,) = solve(user, page)
    assert first.settings.start is None and "no earlier" in user.window.messages.shown.text
    assert solve(user, page)[-1].settings.start == first.result.bits
    (tmp_path / "mine.sol").write_text("01" * 20)
    answers.append(tmp_path / "mine.sol")
    user.qtbot.keyClick(page.run.setup.start, Qt.Key.Key_End)
    assert solve(user, page)[-1].result.settings.start == "01" * 20
    (tmp_path / "mine.sol").write_text("01")
    assert len(solve(user, page)) == 3 and f"has {problem.size} variables" in user.take_warning()


def test_a_mixed_model_shows_numbers_and_then_its_conflict(user, tmp_path):
    (file := tmp_path / "lots.lp").write_text(LOTS)
    page = open_instances(user, file)
    user.click(page.run.solve_button)
    finish(user, page)
    assert page.run.status.text() == "Best 29.5, optimal within HiGHS's tolerances"
    show_tab(user, page, "Model")
    show_tab(user, page, "Solution")
    solution = page.run.solution
    user.choose(solution.variables.which, "Not 0")
    user.settle()
    listed = shown_rows(solution.variables.table)
    assert (listed["make1"], "run2" in listed) == (["7.5", "0 to ∞"], False)
    assert shown_rows(solution.constraints.table)["packing"] == ["0.5", "≥ 0", "room for 0.5"]

    file.write_text(LOTS.replace("crates <= 4", "crates <= 3"))
    user.click(page.run.solve_button)
    finish(user, page)
    show_tab(user, page, "Solution")
    assert solution.standing.text() == "3 constraints cannot hold together with crates ≤ 3"
    assert set(shown_rows(solution.constraints.table)) == {"week1", "week2", "packing"}


def test_the_series_tab_shows_quality_and_what_was_learned(user, tmp_path):
    (file := tmp_path / "lots.lp").write_text(LOTS)
    page = open_instances(user, file)
    user.click("Learn from each run")
    for demand in ("4.5", "5"):
        file.write_text(LOTS.replace("4.5", demand))
        user.click(page.run.solve_button)
        finish(user, page)
    show_tab(user, page, "Series")
    plot = page.run.series
    user.wait(lambda: len(plot.steps) == 2)
    user.choose(plot.cost, "Best value")
    assert list(plot.series[0].y) == [29.5, 31]
    assert "2 good solutions; runs on the same variables start from them" in plot.learned.text()

"""Alternatives, rules and what if, click by click."""

from dataclasses import replace

from gui.panels.instances.function_form import open_function
from solver import save_problem
from solver.operations.functions import FunctionInstance
from tests.alternatives.cases import ranked
from tests.alternatives.test_rules import depots
from tests.gui.solving import finish, open_instances, read_csv, show_tab, solve
from tests.gui.test_solution_tab import shown_rows


def open_view(user, page, title):
    user.click_tab(page.run.solution.tabs, title)
    user.settle()


def solved_depots(user, tmp_path):
    save_problem(depots(), tmp_path / "depots.json")
    page = open_instances(user, tmp_path / "depots.json")
    solve(user, page)
    show_tab(user, page, "Solution")
    return page, page.run.solution


def hold_and_solve(user, page, name, value):
    view, count = page.run.solution.what_if, len(page.run.queue.runs)
    user.type(view.name, name)
    user.type(view.value, value)
    user.click("Solve with these held")
    user.wait(lambda: len(page.run.queue.runs) > count)
    finish(user, page)
    user.wait(lambda: view.isVisible() and name in view.verdict.text())
    return view.verdict.text()


def test_from_alternatives_to_rules_and_their_lattice(user, answers, tmp_path):
    page, solution = solved_depots(user, tmp_path)
    open_view(user, page, "Alternatives")
    view, expected = solution.alternatives, [value for value, _ in ranked(depots())[:10]]
    assert [float(cells[0]) for cells in shown_rows(view.table).values()] == expected
    assert "no other beats the last" in view.summary.text() and not view.more_button.isEnabled()
    assert shown_rows(view.table)["1"][1] == "(the answer)"
    run = page.run.queue.runs[0]
    for took, seconds in ((60, 10), (3, 6), (0.1, 2)):
        run.result = replace(run.result, cpu_seconds=took)
        assert view.first_seconds == seconds

    user.click_row(view.table, 3)
    user.settle()
    assert (solution.value.text(), solution.standing.text()) == ("6.125", "alternative 4")
    answers.append(tmp_path / "fourth.csv")
    user.pick("Save solution", "Names")
    user.settle()
    assert [name for name, value in read_csv(tmp_path / "fourth.csv") if value == "1"] == [
        "open3",
        "extra1",
    ]

    open_view(user, page, "Rules")
    assert solution.rules.rules.text() == "whenever van = 1, open3 = 0 (proved)"
    user.click("Open in the lattice")
    user.settle()
    context = user.window.pages[user.window.current].bench.document.context
    assert "open7 = 1" in context.closure(["open3 = 0"])


def test_what_if_gives_the_price_or_the_conflict(user, tmp_path):
    page, solution = solved_depots(user, tmp_path)
    open_view(user, page, "What if")
    view = solution.what_if
    user.click_row(solution.variables.table, 0)
    assert (view.name.text(), view.value.text()) == ("open3", "0")
    user.type(view.name, "opn3")
    user.click("Solve with these held")
    assert "did you mean open3" in user.take_warning()

    verdict = hold_and_solve(user, page, "open3", 0)
    assert verdict == "Holding open3 = 0 costs 1 (20%): 6 against 5 in run 1. 3 values differ."
    assert shown_rows(view.changes) == {"open3": ["1", "0"], "open7": ["0", "1"], "van": ["0", "1"]}
    assert "optimal" not in solution.standing.text() + page.run.status.text()
    verdict = hold_and_solve(user, page, "open7", 0)
    assert "is infeasible" in verdict and "open3 held at 0" in verdict and "constraint 2" in verdict
    user.click_row(view.holds, 0)
    user.click("Release")
    assert "6 against 5 in run 1" in hold_and_solve(user, page, "extra0", 1)


def test_a_function_is_explained_from_its_calls(user, tmp_path):
    (tmp_path / "f.py").write_text("def f(bits):\n    return float(bits @ range(1, 9))\n")
    page = user.visit("solve")
    instance = FunctionInstance(reference=f"{tmp_path / 'f.py'}:f", variables=list("abcdefgh"))
    page.library.add([open_function(instance)])
    user.settle()
    solve(user, page)
    show_tab(user, page, "Solution")
    solution = page.run.solution
    open_view(user, page, "Alternatives")
    view, made = solution.alternatives, page.run.queue.runs[0].result.evaluations
    assert f"best of {made} calls" in view.summary.text()
    user.click("Look for more")
    user.wait(lambda: f"best of {made} calls" not in view.summary.text())
    assert [one.best for one in view.listed][:5] == [36, 35, 34, 33, 33]

    open_view(user, page, "What if")
    assert "33 against 36 in run 1. 1 value differs" in hold_and_solve(user, page, "c", 0)
    assert shown_rows(solution.variables.table)["c"] == ["0", "was 1"]
    open_view(user, page, "Alternatives")
    user.click_row(view.table, 1)
    user.settle()
    assert shown_rows(solution.variables.table)["c"][0] == "0"

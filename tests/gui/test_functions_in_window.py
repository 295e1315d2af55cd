"""A user's own function, from the form to its calls, terms and series."""

import pytest

from gui.panels.solve import page as solve_page
from solver.operations.functions import example_series
from tests.gui.solving import finish, open_instances, read_csv, show_tab, solve

CODE = """
import pathlib, time
pathlib.Path("imported").touch()

def cost(bits):
    with open("calls.log", "a") as log:
        print(*bits, sep="", file=log)
    if pathlib.Path("fragile").exists() and bits.sum() % 5 == 0:
        raise ValueError("a multiple of five")
    while pathlib.Path("slow").exists() and len(open("calls.log").readlines()) > 8:
        time.sleep(0.01)
    return sum((pair + 1) * (bits[2 * pair] ^ bits[2 * pair + 1]) for pair in range(6)) + 3
"""
NAMES = "abcdefghijkl"


def answer(variables=", ".join(NAMES)):  # noqa: B008
    def fill(form):
        form.variables.setText(variables)
        form.sense.select("min")
        return True

    return fill


@pytest.fixture
def page(user, answers, tmp_path):
    (tmp_path / "plant.py").write_text(CODE)
    answers.append(answer())
    page = open_instances(user, tmp_path / "plant.py")
    user.type(page.run.setup.budget.calls, 150)
    return page


def paid_calls(tmp_path):
    return (tmp_path / "calls.log").read_text().split()


def test_it_is_solved_within_its_budget_and_shows_the_terms_found(user, page, tmp_path):
    (run,) = solve(user, page)
    assert run.result.best == 3 and run.result.evaluations == len(paid_calls(tmp_path)) <= 150
    show_tab(user, page, "Model")
    model = page.run.model
    pairs = {f"{NAMES[at]} × {NAMES[at + 1]}": -(at // 2 + 1) / 2 for at in range(0, 12, 2)}
    user.click_tab(model.right.tabs, "Terms")
    assert {term.words: term.weight for term in model.right.terms.table.rows} == pytest.approx(
        pairs
    )
    groups = {names for _, names in model.groups.table.cells()[1:]}
    assert groups == {pair.replace(" ×", ",") for pair in pairs}
    show_tab(user, page, "Solution")
    assert [row[0] for row in page.run.solution.variables.table.cells()[1:]] == list(NAMES)
    assert len(paid_calls(tmp_path)) == run.result.evaluations


def test_failed_calls_are_listed_with_their_tracebacks(user, page, answers, tmp_path):
    (tmp_path / "fragile").touch()
    solve(user, page)
    failed = [bits for bits in paid_calls(tmp_path) if bits.count("1") % 5 == 0]
    show_tab(user, page, f"Calls ({len(failed)} failed)")
    calls = page.run.calls
    user.click("Failed only")
    user.click_row(calls.table, len(failed) - 1)
    assert 'plant.py", line 9, in cost' in calls.details.toPlainText()
    answers.append(tmp_path / "calls.csv")
    user.click("Save calls…")
    rows = read_csv(tmp_path / "calls.csv")[1:]
    assert ["".join(row[4:]) for row in rows] == paid_calls(tmp_path)
    assert ["".join(row[4:]) for row in rows if "multiple of five" in row[3]] == failed


def test_a_function_that_always_fails_still_shows_why(user, answers, tmp_path):
    (tmp_path / "bad.py").write_text("def f(bits):\n    return bits[99]\n")
    answers.append(answer("8"))
    page = open_instances(user, tmp_path / "bad.py")
    solve(user, page)
    assert "IndexError" in user.take_warning()
    user.click_tab(page.run.tabs, page.run.tabs.tabText(page.run.tabs.indexOf(page.run.calls)))
    user.settle()
    assert "return bits[99]" in page.run.calls.details.toPlainText()


def test_a_stopped_run_goes_on_without_paying_twice(user, page, tmp_path):
    (tmp_path / "slow").touch()
    user.click(page.run.solve_button)
    user.wait(lambda: (tmp_path / "calls.log").exists() and len(paid_calls(tmp_path)) > 8)
    user.click(page.run.stop_button)
    finish(user, page)
    (tmp_path / "slow").unlink()
    user.click(page.run.solve_button)
    finish(user, page)
    stopped, resumed = (run.result for run in page.run.queue.runs)
    assert (
        resumed.calls.reused == stopped.evaluations and "stored earlier" in page.run.status.text()
    )
    # The call that the stop cut short is made again, and four stored ones are checked.
    assert len(paid_calls(tmp_path)) <= resumed.evaluations + 1 + 4


def test_a_series_adds_to_its_bias_and_plots_each_cost(user, page):
    user.click("Learn from each run")
    solve(user, page)
    first, second = solve(user, page, seed=2)
    assert (first.method, second.method) == ("Surrogate", "Surrogate + plant")
    assert page.run.setup.bias.value == "plant"
    show_tab(user, page, "Series")
    costs = [
        next(point["evaluations"] for point in run.result.trace if point["best"] == 3)
        for run in (first, second)
    ]
    assert page.run.series.series[0].y == costs and costs[1] < costs[0]
    biases = user.visit("experience").biases
    user.settle()
    assert biases.series.series[0].y == costs
    assert all(kind in biases.story.toPlainText() for kind in ("6 terms", "good solution"))


def test_reopening_lists_it_and_runs_none_of_its_code(user, page, open_window, tmp_path):
    user.window.close()
    page = open_window().visit("solve")
    (problem,) = page.library.problems()
    assert (problem.name, problem.sense, "".join(problem.names)) == ("plant.py:cost", "min", NAMES)
    assert page.run.setup.budget.calls.text() == "150" and not (tmp_path / "imported").exists()


def test_a_bad_answer_brings_the_form_back_with_the_reason(user, answers, tmp_path):
    def give_up(form):
        assert "number of bits" in form.fault.text() and form.variables.text() == "many"
        return False

    (tmp_path / "plant.py").write_text(CODE)
    answers.extend([tmp_path / "plant.py", answer("many"), give_up])
    user.click("Optimise a Python function")
    user.settle()
    assert not answers and user.window.current == "solve"


def test_the_example_series_is_one_click_away_and_its_cost_falls(user, monkeypatch):
    monkeypatch.setattr(solve_page, "random_seed", lambda: 1)
    monkeypatch.setattr(solve_page, "example_series", lambda: example_series()[:3])
    user.click("Run an example series")
    page = user.window.pages["solve"]
    user.wait(lambda: len(page.run.series.steps) == 3)
    finish(user, page)
    first, *later = page.run.series.series[0].y
    assert page.run.series.isVisible() and max(later) < first / 2

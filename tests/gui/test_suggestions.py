"""From a table with a hidden ratio to advice that uses it, by clicks."""

import pytest
from PySide6.QtWidgets import QLabel, QLineEdit

from solver import generate, save_problem
from tests.advisor.routing import planted_loads, save
from tests.gui.test_advisor import questions, texts, visit

RESULTS, CANDIDATES = planted_loads()


@pytest.fixture
def discovery(user, answers, tmp_path):
    user.visit("advise")
    answers.append(lambda form: True)
    user.drop(save(tmp_path / "runtimes.csv", RESULTS))
    user.settle()
    return visit(user, "discovery")


def suggestions(user, answers, tmp_path):
    discovery = visit(user, "discovery")
    user.click_tab(discovery.ways, "Suggestions")
    user.settle()
    assert "No suggestion" in texts(discovery)
    answers.append(save(tmp_path / "candidates.csv", CANDIDATES))
    user.click("Add candidates…")
    user.settle()
    return discovery.suggestions


def test_a_hidden_ratio_is_accepted_and_advises(user, answers, open_window, discovery, tmp_path):
    panel = suggestions(user, answers, tmp_path)
    assert [row[0] for row in panel.table.cells()[1:]] == ["stops / vehicles"]
    assert sum(len(series.x) for series in panel.plot.series) == len(RESULTS) - 1

    def naming(name, fault=""):
        def answer(form):
            assert fault in form.findChild(QLabel).text()
            user.qtbot.keyClicks(form.findChild(QLineEdit), name)
            form.findChild(QLineEdit).selectAll()
            return True

        return answer

    answers.extend([naming("stops"), naming("load", "another name")])
    user.click("Accept…")
    user.settle()
    assert panel.state.empty and "With “load”, held-out advice improved" in texts(discovery.own)
    later = open_window()
    advice = visit(later, "advice")
    for stops, best in ((90, "Tabu"), (3, "Genetic")):
        later.type(advice.fields.fields["stops"], stops)
        later.type(advice.fields.fields["vehicles"], 20)
        later.settle()
        assert advice.advice.best == best and "If load is at" in texts(advice)


def test_a_rejection_is_remembered_until_it_is_forgotten(
    user, answers, open_window, discovery, tmp_path
):
    suggestions(user, answers, tmp_path)
    user.click("Reject")
    user.settle()
    panel = suggestions(later := open_window(), answers, tmp_path)
    assert all(len(each.columns) == 1 for each in panel.table.rows)
    later.click("Forget 1 rejection")
    later.settle()
    assert panel.table.rows[0].feature == "stops / vehicles"


def test_a_measure_of_files_is_accepted_and_taken_of_a_new_file(user, answers, discovery, tmp_path):
    (folder := tmp_path / "elsewhere" / "files").mkdir(parents=True)
    for name, tabu, genetic in RESULTS[1:]:
        save_problem(generate("nk", size=8, k=1 if tabu < genetic else 3), folder / f"{name}.json")
    user.click_tab(discovery.ways, "Suggestions")
    user.settle()
    answers.extend([folder, lambda form: form.findChild(QLineEdit).setText("tangle") or True])
    for button in ("Measure files…", "Accept…"):
        user.click(button)
        user.settle()
    advice = visit(user, "advice")
    for k, best in ((1, "Tabu"), (3, "Genetic")):
        save_problem(generate("nk", size=8, k=k), tmp_path / "new.json")
        answers.append(tmp_path / "new.json")
        user.click("From a file…")
        user.settle()
        assert advice.advice.best == best and not advice.advice.thin


def test_results_stand_beside_each_question(user, discovery):
    times, panel = {row[0]: row[1:] for row in RESULTS[1:]}, discovery.unexplained

    def shows_results(table):
        header, *rows = table.cells()
        places = header.index("Tabu"), header.index("Genetic")
        return rows and all(tuple(row[at] for at in places) == times[row[0]] for row in rows)

    seen = []
    for place in range(len(panel.groups.rows)):
        user.click_row(panel.groups, place)
        assert shows_results(panel.problems)
        seen += [each.problem for each in panel.problems.rows]
    assert sorted(seen) == sorted(times)
    assert shows_results(questions(user).problems)

"""From a roster to a report with its alternatives, by real clicks."""

import re

from PySide6.QtCore import Qt

from solver.problems.examples import FOLDER
from solver.problems.readers import read_problem
from tests.gui.solving import open_instances, show_tab, solve
from tests.gui.test_copying import copied
from tests.pages import read_page

NURSES, DAYS = ["ada", "ben", "cara", "dev", "eli", "fay"], ["mon", "tue", "wed", "thu", "fri"]


def test_from_a_roster_to_a_report_with_its_alternatives(user, answers, tmp_path):
    page = open_instances(user, FOLDER / "roster.lp")
    (run,) = solve(user, page)
    show_tab(user, page, "Solution")
    solution, values = page.run.solution, run.result.values

    def shift(nurse, day):
        return "".join(one for one in ("day", "night") if values[f"{nurse}_{day}_{one}"])

    roster = [[nurse, *(shift(nurse, day) for day in DAYS)] for nurse in NURSES]
    assert copied(user, solution.grid.table, everything=True) == [["", *DAYS], *roster]
    working = next(place for place, row in enumerate(roster) if row[1])
    user.click_row(solution.grid.table, working)
    user.settle()
    name = f"{NURSES[working]}_mon_{roster[working][1]}"
    assert solution.variables.details.text().startswith(f"Flipping {name} ")
    user.choose(solution.grid.places[0], "Across")
    user.choose(solution.grid.places[1], "Down")
    turned = copied(user, solution.grid.table, everything=True)
    assert turned == [list(line) for line in zip(["", *DAYS], *roster, strict=True)]

    answers.append(tmp_path / "roster.html")
    user.click("Report…")
    user.settle()
    report = read_page(tmp_path / "roster.html")
    assert report.table("") == roster and "svg" in report.tags and "Rules" in report.headings
    assert user.button("Show it")
    # Each alternative that is spelled out in full is another valid roster, worth what is said.
    problem, rows = read_problem(FOLDER / "roster.lp"), report.table("#")
    spelled = [row for row in rows if "more" not in row[2]]
    assert len(rows) == 10 and len({row[2] for row in spelled}) == len(spelled) > 3
    for _, worth, differences in spelled:
        changes = {
            f"{nurse}_{day}_{one}": int(one == after)
            for nurse, day, after in re.findall(r"(\w+) (\w+): \S+ → (\w+|–)", differences)
            for one in ("day", "night")
        }
        point = problem.space.point(values | changes)
        assert not problem.violations(point)
        assert problem.evaluate(point) == int(worth) >= run.result.best


def test_the_grid_marks_the_cells_that_an_alternative_changes(user):
    page = open_instances(user, FOLDER / "roster.lp")
    solve(user, page)
    show_tab(user, page, "Solution")
    solution = page.run.solution
    user.click_tab(solution.tabs, "Alternatives")
    user.settle()
    user.click_row(solution.alternatives.table, 1)
    user.settle()
    cells = solution.grid.table.model()
    marked = {
        f"{nurse} {day}"
        for row, nurse in enumerate(NURSES)
        for column, day in enumerate(DAYS)
        if cells.index(row, column).data(Qt.ItemDataRole.FontRole)
    }
    assert marked == {one.split(":")[0] for one in solution.alternatives.listed[1].phrases}


def test_an_infeasible_week_opens_on_its_conflict(user, tmp_path):
    page = open_instances(user, FOLDER / "roster.lp")
    solve(user, page)
    show_tab(user, page, "Solution")
    user.click_tab(page.run.solution.tabs, "What if")
    (tmp_path / "bad.lp").write_text("Min\n a\nst\n up: a + b >= 2\n no: b = 0\nBin\n a b\nEnd\n")
    solve(user, open_instances(user, tmp_path / "bad.lp"))
    show_tab(user, page, "Solution")
    assert page.run.solution.constraints.isVisible()


def test_names_without_indices_get_no_grid(user):
    page = open_instances(user, FOLDER / "maxsat-22-k3-r8-w10-seed1.json")
    solve(user, page)
    show_tab(user, page, "Solution")
    tabs = page.run.solution.tabs
    assert not tabs.isTabVisible(tabs.indexOf(page.run.solution.grid))

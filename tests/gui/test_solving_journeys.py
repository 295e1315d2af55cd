"""What a newcomer does, from the first screen to a saved file."""

from xml.etree import ElementTree

import numpy as np

from gui.panels.experiments import quick_test
from tests.gui.solving import finish, open_instances, save_solution, solve


def test_learn_on_public_spin_glasses_show_the_gain_on_larger_ones_and_export(
    user, shared, answers, tmp_path, monkeypatch
):
    page = open_instances(user, shared / "instances" / "spinglass_p3")
    user.choose(page.run.setup.algorithm, "hBOA")
    user.type(page.instances.filter, "pm_100_1")
    small = list(solve(user, page))
    assert len(small) == 11 and all(run.result.optimal for run in small)
    user.click("Learn a bias from these runs")
    user.settle()
    assert page.run.setup.bias.value == "spinglass"

    user.type(page.instances.filter, "pm_400_1")
    large = solve(user, page)[len(small) :]
    assert [run.method for run in large[:2]] == ["hBOA", "hBOA + spinglass"]
    assert all(run.result.optimal for run in large)
    assert "over 11 pairs" in page.run.runs.verdict.message.text()

    # A smaller helping of what the user is offered.
    monkeypatch.setattr(quick_test, "MOST_SPINS", 100)
    monkeypatch.setattr(quick_test, "MOST_OF_A_SIZE", 8)
    user.click("Test as in the paper")
    test = user.window.pages["experiments"].bias_test
    user.type(test.form.kappas, 3)
    user.type(test.form.runs, 3)
    user.type(test.machines.cores, 1)
    user.click("Start")
    user.settle()
    (outcome,) = test.view.report.outcomes
    assert outcome.compared == 8 and test.view.report.plan.per_variable
    assert outcome.speedups["population"].low > 1 and outcome.speedups["hc_steps"].value > 1

    user.choose(test.view.view, "All four")
    answers.append(tmp_path / "gain.svg")
    user.pick(test.view.speedups.export_button, "SVG")
    assert "population" in "".join(ElementTree.parse(tmp_path / "gain.svg").getroot().itertext())


def test_stop_a_weighted_maxsat_run_and_save_its_solution(user, answers, tmp_path):
    random = np.random.default_rng(0)
    clauses = [
        (
            int(random.integers(1, 20)),
            (random.choice(60, 3, replace=False) + 1) * random.choice([-1, 1], 3),
        )
        for _ in range(600)
    ]
    lines = [f"{weight} {' '.join(map(str, literals))} 0" for weight, literals in clauses]
    (tmp_path / "plan.wcnf").write_text("\n".join(["h 1 0", "h -2 0", *lines]))
    page = open_instances(user, tmp_path / "plan.wcnf")
    assert "optimum unknown" in page.instance.facts.text()
    user.click(page.run.solve_button)
    user.wait(lambda: page.run.status.text().startswith("Best"))
    if page.run.queue.busy:
        user.click(page.run.stop_button)
    finish(user, page)
    answers.append(tmp_path / "plan.sol")
    save_solution(user, page)

    bits = (tmp_path / "plan.sol").read_text().strip()
    broken = sum(
        weight
        for weight, literals in clauses
        if not any(bits[abs(literal) - 1] == "01"[int(literal > 0)] for literal in literals)
    )
    shown = [page.run.runs.table.model().index(0, column).data() for column in (3, 4)]
    assert (
        bits.startswith("10")
        and shown[0] in ("stopped", "proved optimal")
        and shown[1] == str(broken)
    )

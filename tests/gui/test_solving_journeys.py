"""What a newcomer does, from the first screen to a saved file."""

from xml.etree import ElementTree

import numpy as np

from tests.gui.solving import finish, open_instances, solve


def test_learn_on_public_spin_glasses_show_the_effect_on_larger_ones_and_export(
    user, shared, answers, tmp_path
):
    page = open_instances(user, shared / "instances" / "spinglass_p3")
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
    stored = user.window.studio.workspace().runs.rows(run.stored_id for run in large)
    seconds = np.log([row.cpu_seconds for row in stored])
    gain = np.mean(seconds[::2] - seconds[1::2])
    change = f"{np.exp(abs(gain)):.2f}× {'faster' if gain >= 0 else 'slower'}"
    assert f"{change}, over {len(large) // 2} pairs" in page.run.verdict.text()

    user.click("Compare")
    user.settle()
    plot = user.window.pages["experiments"].compare.plot
    answers.append(tmp_path / "gain.svg")
    user.pick(plot.export_button, "SVG")
    assert "hBOA + spinglass" in "".join(
        ElementTree.parse(tmp_path / "gain.svg").getroot().itertext()
    )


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
    user.click(page.run.stop_button)
    finish(user, page)
    answers.append(tmp_path / "plan.sol")
    user.click("Save solution…")

    bits = (tmp_path / "plan.sol").read_text().strip()
    broken = sum(
        weight
        for weight, literals in clauses
        if not any(bits[abs(literal) - 1] == "01"[int(literal > 0)] for literal in literals)
    )
    shown = [page.run.table.model().index(0, column).data() for column in (2, 3)]
    assert bits.startswith("10") and shown == ["stopped", str(broken)]

"""The live view, and the example that Home's first door leads to."""

import numpy as np

from gui.panels.solve import page as solve_page
from solver.problems.examples import RECIPES
from solver.problems.generators import generate
from solver.store.run_filter import RunFilter
from tests.gui.solving import finish, open_instances, show_tab, solve, write_instances


def watch_hboa(user, tmp_path):
    """Without climbing, it takes several generations whatever the seed."""
    write_instances(tmp_path / "trap", "trap", 1, size=40, k=4)
    page = open_instances(user, tmp_path / "trap")
    user.choose(page.run.setup.algorithm, "hBOA")
    user.click(page.run.setup.more)
    user.click("Hill climbing")
    return page, solve(user, page)[-1]


def test_one_click_shows_a_pair_whose_bias_never_saw_the_instance(user, studio, monkeypatch):
    monkeypatch.setattr(solve_page, "EXAMPLE_PAIRS", 1)
    user.click("Watch an example")
    page = user.window.pages["solve"]
    live = page.run.live
    user.wait(lambda: live.player.is_playing)
    user.click("Hold")
    finish(user, page)
    plain, biased = live.runs
    assert plain.request == biased.request.without_bias() and plain.problem is biased.problem
    assert [one.name.text() for one in live.glances] == ["Without a bias", "With the bias"]
    assert all(one.histogram.isVisible() and one.model.isVisible() for one in live.glances)
    assert "learned from 3 other instances" in live.comparison.text()
    assert "over 1 pair" in live.verdict.message.text()
    expects = [any("expects" in line.name for line in one.histogram.series) for one in live.glances]
    assert expects == [False, True]

    workspace, (kind, seed, _, parameters) = studio.workspace(), RECIPES[0]
    ids = workspace.biases.run_ids(workspace.biases.row(biased.request.bias))
    teachers = {row.instance for row in workspace.runs.find(RunFilter(ids=ids))}
    assert plain.problem.name == generate(kind, seed, prove=False, **parameters).name
    assert len(teachers) == 3 and plain.problem.name not in teachers

    user.choose(page.run.picker.other, "no other run")
    assert live.runs == [plain] and not live.glances[1].isVisible()


def test_the_first_example_shows_a_histogram_and_a_model_with_no_settings(user):
    user.click("Solve an instance")
    user.settle()
    page = user.window.pages["solve"]
    user.click(page.run.solve_button)
    finish(user, page)
    (glance,), (run,) = page.run.live.glances, page.run.queue.runs
    assert page.run.live.plot.isVisible() and glance.model.isVisible()
    assert np.nansum(glance.histogram.series[0].y) > 0.99
    assert len(page.run.live.story.methods.rows) == len(run.result.methods) > 0


def test_a_finished_run_is_stepped_by_generation_at_no_cost(user, studio, tmp_path):
    page, run = watch_hboa(user, tmp_path)
    live, trace = page.run.live, run.result.trace
    for generation in range(3):
        user.click("Step")
        assert live.plot.series[0].y.tolist() == trace["best"][: generation + 1].tolist()
        assert live.glances[0].standing.text().startswith(f"Generation {generation},")
    user.click("Back")
    assert len(live.plot.series[0].y) == 2
    # The axes stay those of the whole run.
    (_, right), (_, top) = live.plot.item.vb.childrenBounds()
    assert right >= trace["cpu_seconds"][-1] and top >= run.result.best
    user.choose(live.player.speed, "Fast")
    live.player.slider.setValue(len(trace) - 2)
    user.click("Play slowly")
    user.wait(lambda: not live.player.is_playing)
    assert len(live.plot.series[0].y) == len(trace)
    assert studio.workspace().runs.row(run.stored_id).cpu_seconds == run.result.cpu_seconds


def test_the_populations_mean_does_not_widen_the_axis(user, tmp_path):
    page, run = watch_hboa(user, tmp_path)
    trace, plot = run.result.trace, page.run.live.plot
    assert any(one.name == "population mean" for one in plot.series)
    assert plot.item.vb.childrenBounds()[1][0] > (trace["mean"].min() + trace["best"].min()) / 2


def test_a_bias_that_has_seen_the_instance_is_not_passed_off_as_a_fair_test(user, tmp_path):
    page, _ = watch_hboa(user, tmp_path)
    show_tab(user, page, "Runs")
    user.click("Learn a bias from these runs")
    user.settle()
    show_tab(user, page, "Watch")
    solve(user, page, seed=2)
    assert "no fair test" in page.run.live.comparison.text()

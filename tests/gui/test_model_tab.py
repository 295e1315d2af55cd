import json
from collections import Counter

import numpy as np
import pytest
from PySide6.QtCore import QPointF, Qt

from gui.panels.model import panel
from gui.panels.solve import queue
from tests.gui.solving import finish, open_instances, read_csv, show_tab, solve, write_instances


def click_at(user, figure, x, y):
    figure.grab()
    where = figure.view.mapFromScene(figure.item.vb.mapViewToScene(QPointF(x, y)))
    user.qtbot.mouseClick(figure.view.viewport(), Qt.MouseButton.LeftButton, pos=where)


@pytest.fixture
def glass(user, tmp_path):
    write_instances(tmp_path / "glass", "spinglass", 1, side=12)
    page = open_instances(user, tmp_path / "glass")
    user.choose(page.run.setup.algorithm, "hBOA")
    solve(user, page)
    return page


def test_the_example_plays_and_shows_a_traps_blocks_by_name(user, monkeypatch):
    monkeypatch.setattr(panel, "SHORTEST_FRAME_MS", 20)
    monkeypatch.setattr(panel, "SHOW_MS", 0)
    page = user.visit("solve")
    user.type(page.instances.filter, "trap")
    user.choose(page.run.setup.algorithm, "hBOA")
    user.click(page.run.setup.more)
    user.click("Hill climbing")
    solve(user, page)
    show_tab(user, page, "Model")
    user.click("Play")
    model = page.run.model
    user.wait(lambda: model.caption.text().startswith("Generation"))
    user.wait(lambda: model.caption.text().startswith("Whole run"))
    finish(user, page)
    blocks = page.library.problems()[0].tables.variables.reshape(20, 5)
    cells = model.groups.table.cells()[1:]
    assert {names for _, names in cells} == {", ".join(map(str, sorted(one))) for one in blocks}
    rows = np.argsort(model.right.matrix.order)
    assert (np.ptp(rows[blocks], axis=1) == 4).all()


def test_a_generations_views_hold_its_splits(user, glass, tmp_path):
    show_tab(user, glass, "Model")
    model, (run,) = glass.run.model, glass.run.queue.runs
    user.qtbot.keyClick(model.slider, Qt.Key.Key_Home)
    first = run.recorder.snapshots()[0]
    assert model.caption.text().startswith(f"Generation {first.point.generation},")
    splits = Counter(map(frozenset, np.transpose(first.model.splits()).tolist()))

    # The instance is a torus, on which distances are known without a search.
    def distance(one, other):
        gaps = np.abs(np.subtract(divmod(one, 12), divmod(other, 12)))
        return np.minimum(gaps, 12 - gaps).sum()

    model.right.matrix.export(tmp_path / "matrix.csv")
    kinds = {
        frozenset((int(a), int(b))): kind for a, b, _, kind in read_csv(tmp_path / "matrix.csv")[1:]
    }
    drawn = {pair for pair, kind in kinds.items() if kind != "not learned"}
    assert drawn and drawn <= splits.keys()
    assert all((kind != "spurious") == (distance(*pair) == 1) for pair, kind in kinds.items())
    true = sum(distance(*pair) == 1 for pair in drawn)
    assert [layer.name for layer in model.left.network.lines] == [
        f"not learned ({288 - true})",
        f"spurious ({len(drawn) - true})",
        f"true ({true})",
    ]
    user.click_tab(model.right.tabs, "Distances")
    expected = np.bincount([distance(*pair) for pair in splits.elements()])[1:] / splits.total()
    assert np.allclose(model.right.distances.histogram.series[0].y[: len(expected)], expected)


def test_one_variable_is_followed_through_every_view(user, glass):
    show_tab(user, glass, "Model")
    model = glass.run.model
    network, matrix = model.left.network, model.right.matrix
    click_at(user, network, *network.places[77])
    assert matrix.marked == 77 and model.groups.details.text().startswith("Variable 77")
    click_at(user, matrix, 3.5, 30.5)
    variable = matrix.order[30]
    assert network.marked == variable
    user.click_tab(model.left.tabs, "Tree")
    assert model.left.tree.title.text().startswith(f"x{variable} ")
    user.type(model.groups.search, "5")
    user.click_tab(model.right.tabs, "Distances")
    assert model.right.distances.histogram.series[-1].name == "variable 5"
    show_tab(user, glass, "Solution")
    assert glass.run.solution.variables.table.selected() == [5]
    assert glass.run.solution.graph.marked == 5


def test_two_runs_stand_side_by_side_under_what_the_bias_expects(user, glass):
    (teacher,) = glass.run.queue.runs
    splits = glass.studio.workspace().runs.splits(teacher.stored_id)
    show_tab(user, glass, "Runs")
    user.click("Learn a bias from these runs")
    user.settle()
    *_, plain, biased = solve(user, glass, seed=2)
    show_tab(user, glass, "Model")
    user.choose(glass.run.picker.other, f"Run {plain.stored_id}:")
    user.settle()
    left, right = glass.run.model.left, glass.run.model.right
    assert (left.heading.text(), right.heading.text()) == (biased.title, plain.title)
    user.click_tab(left.tabs, "Distances")
    assert right.distances.isVisible() and len(right.distances.histogram.series) == 1
    gaps = np.abs(np.subtract(np.divmod(splits.trees, 12), np.divmod(splits.parents, 12)))
    are_neighbours = np.minimum(gaps, 12 - gaps).sum(axis=0) == 1
    share = splits.counts[are_neighbours].sum() / splits.counts.sum()
    assert left.distances.histogram.series[1].y[0] == pytest.approx(share)


def test_a_stored_run_shows_its_levels_and_effects_without_its_recording(
    user, tmp_path, monkeypatch
):
    monkeypatch.setattr(queue, "RUNS_WITH_MODELS", 1)
    pairs = [(0, 1, 9), (2, 3, 9), (4, 5, 9), (6, 7, 9), (1, 2, 3), (5, 6, 3), (3, 4, 1)]
    tables = [{"variables": [a, b], "table": [weight, 0, 0, weight]} for a, b, weight in pairs]
    tables.append({"variables": [5], "table": [0, 40]})
    (tmp_path / "nest.json").write_text(
        json.dumps({"variables": 8, "sense": "max", "subfunctions": tables})
    )
    page = open_instances(user, tmp_path / "nest.json")
    first = solve(user, page)[0]
    solve(user, page, seed=2)
    show_tab(user, page, "Runs")
    page.run.runs.table.select([first])
    show_tab(user, page, "Model")
    model = page.run.model
    assert first.recorder is None and "told the graph" in model.notes.text()
    user.click_tab(model.left.tabs, "Levels")
    for size in (2, 4, 8):
        expected = [", ".join(map(str, range(at, at + size))) for at in range(0, 8, size)]
        assert sorted(names for _, names in model.groups.table.cells()[1:]) == expected
        assert model.left.levels.below.yData.max() == np.log2(size)
        user.qtbot.keyClick(model.groups.level, Qt.Key.Key_Up)
    click_at(user, model.left.levels, 0, 0.5)
    assert model.right.matrix.marked == model.right.matrix.order[0]
    user.click_tab(model.left.tabs, "Effects")
    user.click_row(model.left.effects.table, 0)
    assert model.left.effects.effect.title.text() == "Effect of 5"
    assert model.left.effects.effect.series[0].y.tolist() == [-20, 20]

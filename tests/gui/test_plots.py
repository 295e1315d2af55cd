import re
from xml.etree import ElementTree

import numpy as np
import pyqtgraph as pg
import pytest
from PySide6.QtGui import QImage

from gui.plots.heat_map import HeatMap
from gui.plots.plot import Plot, Series
from gui.theme import DARK, themes
from tests.gui.solving import read_csv

ODD_NAME = "=<b>a&b</b>"


def show(user, figure):
    figure.setParent(user.window)
    figure.setGeometry(100, 100, 500, 300)
    figure.show()
    user.settle()
    return figure


@pytest.fixture
def plot(user, studio):
    plot = Plot(studio, "A plot", "cost", "value")
    plot.set_series([Series(ODD_NAME, [1, 2], [3, np.nan]), Series("bars", [1], [2], 1, "bars")])
    return show(user, plot)


def test_each_export_holds_what_is_shown(user, plot, answers, tmp_path):
    for kind in ("PNG", "SVG", "CSV"):
        answers.append(tmp_path / f"plot.{kind.lower()}")
        user.pick(plot.export_button, kind)
    image = QImage(str(tmp_path / "plot.png"))
    assert image.size() == plot.view.size() * 3
    assert image.pixelColor(
        image.width() // 3, image.height() // 2
    ).name() == themes.current.colour(1)
    words = "".join(ElementTree.parse(tmp_path / "plot.svg").getroot().itertext())
    assert ODD_NAME in words and "cost" in words
    assert read_csv(tmp_path / "plot.csv") == [
        ["series", "cost", "value"],
        [f"'{ODD_NAME}", "1", "3"],
        [f"'{ODD_NAME}", "2", ""],
        ["bars", "1", "2"],
    ]


def test_an_export_that_cannot_be_saved_says_so(user, plot, answers, tmp_path):
    answers.append(tmp_path / "missing" / "plot.png")
    user.pick(plot.export_button, "PNG")
    assert "plot.png: cannot be saved" in user.take_warning()


def test_replacing_series_leaves_no_items_behind(plot):
    count = len(plot.item.items)
    for name in "abc":
        plot.set_series([Series(name, [1], [1]), Series("other", [2], [2])])
    assert len(plot.item.items) == count


def test_a_heat_map_exports_its_matrix(user, studio, tmp_path):
    heat_map = show(user, HeatMap(studio, "A map", "d", "k"))
    heat_map.set_values(np.array([[0.5, 0.25]]), ["1"], ["near", "far"], (0, 1))
    heat_map.export(tmp_path / "map.csv")
    assert read_csv(tmp_path / "map.csv") == [["k \\ d", "near", "far"], ["1", "0.5", "0.25"]]


def test_axes_follow_the_data_and_keep_its_units(user, plot, qtbot, monkeypatch):
    axis, drawn = plot.item.getAxis("bottom"), []
    words = axis.tickStrings
    monkeypatch.setattr(
        axis, "tickStrings", lambda *given: drawn.extend(words(*given)) or words(*given)
    )
    for x, logarithmic, expected in [
        ([0.001, 0.005], False, "0.004"),
        ([0.001, 0.005], True, "0.002"),
        ([1_000_001, 1_000_004], False, "1,000,002"),
    ]:
        plot.set_logarithmic(x=logarithmic)
        plot.set_series([Series("", x, [1, 2])])
        plot.name_axes(expected, "value")
        drawn.clear()
        qtbot.waitUntil(lambda expected=expected: bool(plot.grab()) and expected in drawn)


def test_a_pdf_has_the_chosen_size_and_the_screen_stays_as_it_was(user, plot, answers, tmp_path):
    def one_column(form):
        form.preset.select((85, 65))
        return True

    on_screen = plot.view.size()
    answers.extend([one_column, tmp_path / "plot.pdf"])
    user.pick(plot.export_button, "Size")
    user.pick(plot.export_button, "PDF")
    box = re.search(rb"/MediaBox \[0 0 ([\d.]+) ([\d.]+)", (tmp_path / "plot.pdf").read_bytes())
    assert [float(side) * 25.4 / 72 for side in box.groups()] == pytest.approx([85, 65], abs=0.5)
    assert plot.view.size() == on_screen


def test_a_dark_window_exports_on_white(plot, tmp_path):
    themes.apply(DARK)
    plot.export(tmp_path / "plot.png")
    assert QImage(str(tmp_path / "plot.png")).pixelColor(1, 1).name() == "#ffffff"
    assert plot.view.grab().toImage().pixelColor(1, 1).name() == DARK.surface


def test_error_bars_at_one_place_stand_apart_but_export_their_own_place(plot):
    plot.set_series([Series(name, [3, 5], [2, 2], 0, "marked", [1, 1], [3, 3]) for name in "abc"])
    bars = [item.opts for item in plot.item.items if isinstance(item, pg.ErrorBarItem)]
    places = np.sort([bar["x"][0] for bar in bars])
    assert np.diff(places).min() > bars[0]["beam"] > 0 and abs(places - 3).max() < 0.1
    assert {row[1] for row in list(plot.rows())[1:]} == {3, 5}

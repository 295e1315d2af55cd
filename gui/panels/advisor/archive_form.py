"""Choosing data sets of COCO's archive."""

from PySide6.QtWidgets import QWidget

from fca.advisor.performance.coco_archive import CocoArchive, DataSet
from gui import dialogs
from gui.panels.advisor.tick_list import SearchableTicks
from gui.widgets.layout import column, holder
from gui.widgets.text import counted, label


def ask_for_data_sets(
    parent: QWidget, archive: CocoArchive, listed: list[DataSet]
) -> list[DataSet]:
    def size(each: DataSet) -> str:
        stated = "size unknown" if each.kilobytes is None else f"{each.kilobytes / 1000:,.1f} MB"
        return "downloaded" if archive.is_cached(each) else stated

    named = {f"{each.year}  {each.name}  ({size(each)})".strip(): each for each in listed}
    ticks = SearchableTicks("Each is one algorithm's published results", [*named])
    ticks.setMinimumSize(520, 340)
    total = label(role="muted", wrap=True)

    def add_up() -> None:
        chosen = [named[name] for name in ticks.ticked]
        megabytes = sum(e.kilobytes or 0 for e in chosen if not archive.is_cached(e)) / 1000
        total.setText(
            f"{counted(len(chosen), 'data set')} ticked: {megabytes:,.1f} MB to fetch from "
            f"{archive.address}"
        )

    ticks.ticks_changed.connect(add_up)
    add_up()
    body = holder(column((ticks, 1), total))
    accepted = dialogs.ask_form(parent, "Which of COCO's data sets?", body, "Download")
    return [named[name] for name in ticks.ticked] if accepted else []

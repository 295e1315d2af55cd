"""Which algorithms advice may choose among, and their features."""

from collections.abc import Callable, Collection

from PySide6.QtWidgets import QWidget

from fca.advisor.algorithms import KINDS
from fca.advisor.studies import Study
from gui import dialogs
from gui.panels.advisor.model import StudyModel
from gui.panels.advisor.tick_list import SearchableTicks
from gui.widgets.controls import button, check_box, text_field
from gui.widgets.layout import column, holder, row
from gui.widgets.text import ElidedLabel, label


class AlgorithmsPanel(QWidget):
    def __init__(
        self, model: StudyModel, of_selected_source: Callable[[], Collection[str]]
    ) -> None:
        super().__init__()
        self._model = model
        self.heading = label("Algorithms", "heading")
        self.ticks = SearchableTicks("Advice chooses among the ticked algorithms")
        action = self.ticks.tick_button.menu().addAction("Only those of the selected source")
        action.triggered.connect(lambda: self.ticks.tick_only(of_selected_source()))
        self.kinds = ElidedLabel(role="muted")
        self.edit_button = button(
            "Edit kinds", "Say what kind of algorithm the selected one is", self._edit_kinds
        )
        footer = row((self.kinds, 1), self.edit_button)
        self.setLayout(column(self.heading, (self.ticks, 1), footer, spacing=6))
        self.ticks.ticks_changed.connect(self._take_ticks)
        self.ticks.list.currentRowChanged.connect(self._show_kinds)

    def show_study(self, study: Study) -> None:
        used = study.knowledge.algorithms
        self.ticks.show_names(study.algorithms, used)
        self.heading.setText(f"Algorithms: {len(used):,} of {len(study.algorithms):,} used")
        self._show_kinds()

    def _take_ticks(self) -> None:
        left_out = set(self.ticks.names()) - set(self.ticks.ticked)
        if self.ticks.ticked:
            self._model.save(lambda library: setattr(library, "left_out", left_out))
        else:
            self._model.studio.notify("At least one algorithm must stay ticked.")
            self._model.reload()

    def _kinds_of(self, algorithm: str) -> frozenset[str]:
        study = self._model.study
        return study.knowledge.kinds.get(algorithm, frozenset()) if study else frozenset()

    def _show_kinds(self) -> None:
        self.kinds.setText(
            ", ".join(sorted(self._kinds_of(self.ticks.current))) or "No kind stated"
        )

    def _edit_kinds(self) -> None:
        if not (algorithm := self.ticks.current):
            return
        has = self._kinds_of(algorithm)
        own = sorted(
            {kind for name in self.ticks.names() for kind in self._kinds_of(name)} - {*KINDS}
        )
        boxes = {
            kind: check_box(kind.replace("&", "&&"), KINDS.get(kind, "Your own"), kind in has)
            for kind in (*KINDS, *own)
        }
        more = text_field("Others, with commas between them", "New kinds of algorithms")
        body = holder(column(*boxes.values(), more))
        if dialogs.ask_form(self, f"What kind of algorithm is {algorithm}?", body, "Save"):
            kinds = [kind for kind, box in boxes.items() if box.isChecked()]
            kinds += more.text().replace(";", ",").split(",")
            self._model.save(lambda library: library.set_kinds(algorithm, kinds))

"""Choosing the study that the page shows, and making, joining and deleting studies."""

from PySide6.QtWidgets import QWidget

from fca.advisor.performance.library import STANDING_STUDIES
from gui import dialogs
from gui.panels.advisor.importer import Importer
from gui.panels.advisor.model import StudyModel
from gui.widgets.controls import Dropdown, button, check_box, menu_button, text_field
from gui.widgets.layout import column, holder, row
from gui.widgets.text import label


class StudyBar(QWidget):
    def __init__(self, model: StudyModel, importer: Importer) -> None:
        super().__init__()
        self._model = model
        meaning = "A study is a set of problems, algorithms, results and features"
        self.chooser = Dropdown({}, meaning, letters=14)
        self.import_button = button(
            "Import results…",
            "Make a study from a table of runtimes or qualities (CSV or Excel), an ASlib scenario "
            "or logs. You can also drop files and folders on the window.",
            importer.ask_for_files,
        )
        self.more_button = menu_button(
            "Study",
            "Make, join, rename or delete studies",
            {
                "Import a folder…": importer.ask_for_folder,
                "New empty study…": self._create,
                "Join studies…": self._join,
                "Rename…": self._rename,
                "Delete…": self._delete,
            },
            "quiet",
        )
        self.setLayout(row(self.chooser, self.import_button, self.more_button, spacing=6))
        self.setContentsMargins(0, 0, 0, 3)
        self.chooser.currentIndexChanged.connect(lambda: model.show_study(self.chooser.value))
        model.changed.connect(self._follow)

    def _follow(self) -> None:
        self.chooser.set_options({name: name for name in self._model.names})
        self.chooser.select_silently(self._model.name)
        for action in self.more_button.menu().actions()[-2:]:
            action.setEnabled(self._model.name not in STANDING_STUDIES)

    def _create(self) -> None:
        if name := dialogs.ask_text(self, "What shall the study be called?"):
            self._model.manage(lambda studies: studies.create(name), name)

    def _join(self) -> None:
        boxes = {
            name: check_box(name.replace("&", "&&"), "Include it", name == self._model.name)
            for name in self._model.names
        }
        field = text_field("Name of the new study", "The joined studies stay as they are")
        note = label("Problems and algorithms of the same name count as one.", "muted")
        body = holder(column(*boxes.values(), note, field))
        if dialogs.ask_form(self, "Which studies shall be joined?", body, "Join"):
            names, new = [n for n, box in boxes.items() if box.isChecked()], field.text().strip()
            self._model.manage(lambda studies: studies.join(names, new), new)

    def _rename(self) -> None:
        old = self._model.name or ""
        if new := dialogs.ask_text(self, "What shall the study be called?", old):
            self._model.manage(lambda studies: studies.rename(old, new), new)

    def _delete(self) -> None:
        name = self._model.name or ""
        question = f"Delete the study “{name}”, with its results and features? Your files stay."
        if dialogs.confirm(self, question, "Delete"):
            self._model.manage(lambda studies: studies.delete(name), None)

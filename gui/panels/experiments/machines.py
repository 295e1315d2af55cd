"""The choice of where an experiment's jobs run."""

from typing import Any

from PySide6.QtWidgets import QWidget

from gui.widgets.controls import text_field, whole_number
from gui.widgets.layout import form, row
from solver.runtime.pools import core_count


class Machines(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.cores = whole_number(core_count(), 1, core_count(), "How many jobs run at once here")
        self.scheduler = text_field(
            "none: use this computer", "The address of a Dask scheduler, such as tcp://host:8786"
        )
        self.scheduler.textChanged.connect(self._enable)
        fields = form({"Cores": self.cores}), (form({"Dask scheduler": self.scheduler}), 1)
        self.setLayout(row(*fields, spacing=16))

    def options(self) -> dict[str, Any]:
        return {"workers": self.cores.value(), "scheduler": self.scheduler.text().strip() or None}

    def _enable(self, address: str) -> None:
        self.cores.setEnabled(not address.strip())

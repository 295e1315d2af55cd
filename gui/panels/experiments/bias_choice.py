"""A list of the stored biases that keeps up with the workspace."""

from gui.studio import Studio
from gui.widgets.controls import Dropdown
from solver.store.biases import BiasRow


class BiasChoice(Dropdown):
    """Its value is a bias's name, or None."""

    def __init__(self, studio: Studio, tooltip: str) -> None:
        super().__init__({"No bias": None}, tooltip, letters=12)
        self._studio = studio
        self._worker = studio.worker(self)
        studio.workspace_changed.connect(self._refresh)

    def showEvent(self, _event: object) -> None:
        self._refresh()

    def _refresh(self) -> None:
        if self.isVisible():
            self._worker.start(lambda _: self._studio.workspace().biases.find(), self._offer)

    def _offer(self, biases: list[BiasRow]) -> None:
        self.set_options({"No bias": None} | {f"{bias.name} ": bias.name for bias in biases})

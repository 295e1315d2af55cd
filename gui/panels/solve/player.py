"""Going through recorded runs slowly. They ran at full speed, so this costs them no time."""

from functools import partial

import numpy as np
from PySide6.QtCore import QSignalBlocker, Qt, QTimer, Signal
from PySide6.QtWidgets import QSlider, QWidget

from gui.widgets.controls import Dropdown, button, explained
from gui.widgets.layout import row

# Generations shown in a second.
SPEEDS = {"Slow": 1, "Steady": 4, "Fast": 15}


class Player(QWidget):
    """A place among some moments, such as the times at which generations ended."""

    moved = Signal()

    def __init__(self) -> None:
        super().__init__()
        self._moments = np.zeros(0)
        self._timer = QTimer(self)
        self.slider = QSlider(Qt.Orientation.Horizontal)
        explained(self.slider, "Go through the generations; the right end shows the whole run")
        self.play_button = button("Play slowly", "Show the run again, or hold it", self.play)
        self.play_button.setMinimumWidth(self.play_button.sizeHint().width())
        back = button("Back", "One generation back", partial(self._step, -1), "quiet")
        step = button("Step", "One generation on", partial(self._step, 1), "quiet")
        self.speed = Dropdown(SPEEDS, "How fast to play; the run's own time is not affected")
        self.speed.setProperty("role", "minor")
        self.speed.select(SPEEDS["Steady"])
        self.setLayout(row(self.play_button, back, step, (self.slider, 1), self.speed, spacing=6))
        self.slider.valueChanged.connect(self.moved)
        self.slider.sliderPressed.connect(self.hold)
        self.speed.currentIndexChanged.connect(self._set_speed)
        self._timer.timeout.connect(self._advance)
        self._set_speed()
        self.slider.setMaximum(0)

    @property
    def moment(self) -> float | None:
        """None at the right end, which stands for the whole run and follows one under way."""
        place = self.slider.value()
        return float(self._moments[place]) if place < len(self._moments) else None

    @property
    def is_playing(self) -> bool:
        return self._timer.isActive()

    def set_moments(self, moments: np.ndarray, keeps_place: bool) -> None:
        """They are in rising order."""
        moment, self._moments = self.moment if keeps_place else None, moments
        place = len(moments) if moment is None else int(moments.searchsorted(moment))
        with QSignalBlocker(self.slider):
            self.slider.setMaximum(len(moments))
            self.slider.setValue(place)
        if not keeps_place:
            self.hold()

    def play(self) -> None:
        if self.is_playing:
            self.hold()
            return
        if self.moment is None:
            self.slider.setValue(0)
        self._timer.start()
        self.play_button.setText("Hold")

    def hold(self) -> None:
        self._timer.stop()
        self.play_button.setText("Play slowly")

    def hideEvent(self, _event: object) -> None:
        self.hold()

    def _set_speed(self) -> None:
        self._timer.setInterval(1000 // self.speed.value)

    def _step(self, by: int) -> None:
        self.hold()
        starts_again = self.moment is None and by > 0
        self.slider.setValue(0 if starts_again else self.slider.value() + by)

    def _advance(self) -> None:
        self.slider.setValue(self.slider.value() + 1)
        if self.moment is None:
            self.hold()

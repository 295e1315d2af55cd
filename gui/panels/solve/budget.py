"""What a run on a user's function may spend. It is in plain sight, since calls cost."""

from dataclasses import replace

from PySide6.QtCore import QSettings
from PySide6.QtWidgets import QWidget

from gui.memory import remember_fields
from gui.widgets.controls import number_in, text_field, whole_number
from gui.widgets.layout import form, holder, row
from gui.widgets.text import ElidedLabel
from solver.calling.callers import MAX_WORKERS
from solver.runtime.errors import InputError
from solver.search.algorithms import Algorithm
from solver.search.settings import DEFAULT_TIME_LIMIT, Settings

BY_DEFAULT = f"{DEFAULT_TIME_LIMIT:g} s, or 20 calls a variable if that is longer"


class CallBudget(QWidget):
    def __init__(self, memory: QSettings, beside: QWidget) -> None:
        super().__init__()
        self.calls = text_field("any", "Stop after this many calls")
        self.seconds = text_field("any", "Stop after this many seconds, by the wall clock")
        self.workers = whole_number(1, 1, MAX_WORKERS, "Each call has a process of its own")
        remember_fields(
            memory,
            "function",
            {"calls": self.calls, "seconds": self.seconds, "workers": self.workers},
        )
        fields = {"Most calls": self.calls, "Most seconds": self.seconds}
        for field in fields.values():
            field.setFixedWidth(76)
        forms = [form({name: field}) for name, field in fields.items()]
        self.note = ElidedLabel(role="muted")
        self._at_once = holder(form({"Calls at once": self.workers}))
        self.setLayout(row(*forms, (self.note, 1), self._at_once, beside, spacing=12))

    def show_for(self, algorithm: Algorithm, size: int) -> None:
        planned = algorithm.calls_a_variable * size
        self.note.setText(f"With neither: {f'{planned:,} calls' if planned else BY_DEFAULT}.")
        self._at_once.setVisible(algorithm.accepts("workers"))

    def applied(self, settings: Settings, algorithm: Algorithm) -> Settings:
        calls, seconds = number_in(self.calls, "most calls"), number_in(self.seconds, "time limit")
        if calls is not None and not calls.is_integer():
            raise InputError("The most calls must be a whole number.")
        return replace(
            settings,
            max_calls=None if calls is None else int(calls),
            time_limit=DEFAULT_TIME_LIMIT if seconds is None else seconds,
            workers=self.workers.value() if algorithm.accepts("workers") else 1,
        )

"""The fields that choose a column's scale, and the scales saved for reuse."""

from functools import partial

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from fca.context.scale_library import save_scale, saved_scales
from fca.context.scaling import SCALES, TAKE_NO_VALUES, Scale, suggested_scale
from gui import dialogs
from gui.studio import Studio
from gui.widgets.controls import Dropdown, menu_button, text_field
from gui.widgets.layout import form, holder, row
from solver.tables.columns import Column


class ScaleEditor(QWidget):
    # The scale as it is being typed, and once it is chosen or entered.
    edited = Signal(object)
    chosen = Signal(object)

    def __init__(self, studio: Studio) -> None:
        super().__init__()
        self._studio = studio
        self._values: Column | None = None
        self.kind = Dropdown(
            {f"{kind}: {meaning}": kind for kind, meaning in SCALES.items()},
            "How the selected columns become attributes",
        )
        self.steps = text_field(
            "",
            "Thresholds or boundaries, words from lowest to highest, or a custom scale's "
            "attributes, with commas between. For decimal commas use semicolons: 1,5; 2,5",
        )
        self.reuse = menu_button(
            "Reuse",
            "Save this scale, or use a saved one",
            {"Save this scale…": self._save, "Suggest a scale": self._suggest},
        )
        self._listed: dict[str, Scale] = {}
        self.reuse.menu().addSeparator()
        self.reuse.menu().aboutToShow.connect(lambda: studio.attempt(self._list_saved))
        kinds = holder(row((self.kind, 1), self.reuse, spacing=6))
        self.setLayout(form({"Scale": kinds, "Steps": self.steps}))
        self.kind.currentIndexChanged.connect(self._change_kind)
        self.steps.textEdited.connect(lambda: self.edited.emit(self.scale))
        self.steps.editingFinished.connect(self._enter_steps)

    @property
    def scale(self) -> Scale:
        kind = self.kind.value
        return Scale.parse(kind if kind in TAKE_NO_VALUES else f"{kind}:{self.steps.text()}")

    def show_scale(self, scale: Scale, values: Column) -> None:
        self._values = values
        self.kind.select_silently(scale.kind)
        has_commas = "," in "".join(scale.values)
        self.steps.setText(str(scale).partition(":")[2] if has_commas else ", ".join(scale.values))
        self._prompt()

    def _change_kind(self) -> None:
        # Thresholds make no sense as definitions, nor the other way round.
        if (self.kind.value == "custom") != ("=" in self.steps.text()):
            self.steps.clear()
        self._prompt()
        self._announce()

    def _enter_steps(self) -> None:
        if self.steps.isModified():
            self.steps.setModified(False)
            self.chosen.emit(self.scale)

    def _announce(self) -> None:
        self.edited.emit(self.scale)
        self.chosen.emit(self.scale)

    def _prompt(self) -> None:
        has_numbers = self._values is not None and self._values.are_measurements
        example = "Optional, as in 10, 20, 50" if has_numbers else "In order, as in low, mid, high"
        if self.kind.value == "custom":
            example = "As in light=<10, heavy=50.." if has_numbers else "As in warm=red|orange"
        self.steps.setEnabled(self.kind.value not in TAKE_NO_VALUES)
        self.steps.setPlaceholderText(example if self.steps.isEnabled() else "")

    def _list_saved(self) -> None:
        """Another window may have saved some."""
        menu, scales = self.reuse.menu(), saved_scales()
        for name in (name for name in scales if name not in self._listed):
            menu.addAction(f"Use “{name}”".replace("&", "&&"), partial(self._use_saved, name))
        self._listed |= scales

    def _use_saved(self, name: str) -> None:
        self._use(self._listed[name])

    def _save(self) -> None:
        if self._values and (name := dialogs.ask_text(self, "Save it as", self._values.name)):

            def save() -> None:
                is_taken = saved_scales().get(name, self.scale) != self.scale
                if not is_taken or dialogs.confirm(self, f"Replace the scale “{name}”?", "Replace"):
                    save_scale(name, self.scale)

            self._studio.attempt(save)

    def _suggest(self) -> None:
        if self._values:
            self._use(suggested_scale(self._values))

    def _use(self, scale: Scale) -> None:
        if self._values:
            self.show_scale(scale, self._values)
            self._announce()

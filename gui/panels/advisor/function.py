"""The user's function, and its features as stated or estimated."""

import ast
from collections.abc import Sequence
from functools import partial
from pathlib import Path

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QLabel, QVBoxLayout, QWidget

from fca.advisor.estimation import Estimate, estimate_features, estimate_from_samples
from fca.advisor.features import Feature, Value
from fca.advisor.objective import MAX_DIMENSION, Objective, load_function
from fca.advisor.performance.scores import parse_numbers
from gui import dialogs
from gui.studio import Studio
from gui.widgets.controls import Dropdown, button, menu_button, text_field, whole_number
from gui.widgets.job_strip import JobStrip
from gui.widgets.layout import STRETCH, column, form, holder, row, scrolling
from gui.widgets.text import ElidedLabel, counted, label, tip
from solver.runtime.errors import InputError
from solver.runtime.files import read_bytes

EXAMPLE = "Rosenbrock's valley (example)"
INVITATION = "State what you know; leave the rest unknown."


class FunctionPanel(QWidget):
    features_changed = Signal()
    function_changed = Signal()

    def __init__(self, studio: Studio) -> None:
        super().__init__()
        self._studio = studio
        self._worker = studio.worker(self)
        # "file.py:name" or EXAMPLE. The file is run afresh for each job, so that edits count.
        self.reference = ""
        self.name = ElidedLabel("None chosen", "muted")
        self.choose_button = menu_button(
            "Choose",
            "Pick a function to estimate features from, and to run the recommended optimiser on",
            {
                "Python function…": self.ask_for_function,
                "CSV of samples…": self._ask_for_samples,
                "An example": partial(self._use, EXAMPLE, EXAMPLE),
            },
        )
        self.dimension = whole_number(5, 1, MAX_DIMENSION, "How many variables the function has")
        self.dimension.valueChanged.connect(self.features_changed)
        each = "bound of the search: one number for all variables, or one for each"
        self.lowest = text_field("lower", f"The lower {each}", "-5")
        self.highest = text_field("upper", f"The upper {each}", "5")
        bounds = holder(row(self.lowest, label("to", "muted"), self.highest))
        bounds.setToolTip(tip("The box in which the function is sampled and minimised"))
        self.estimate_button = button(
            "Estimate features",
            "Evaluate your Python function at sample points and fill in the features below",
            self._estimate,
        )
        self.budget = whole_number(
            0, 0, 10**7, "The most evaluations that the estimate may spend; fewer tell less"
        )
        self.budget.setSpecialValueText("Usual budget")
        self.budget.setSuffix(" at most")
        self.budget.setSingleStep(100)
        self.budget.setFixedWidth(140)
        self.status = label(INVITATION, "muted", wrap=True)
        self.boxes: dict[str, Dropdown] = {}
        self._features: Sequence[Feature] = ()
        self._sureness: dict[str, QLabel] = {}
        self._form = QWidget()
        self._form_place = QVBoxLayout()
        self._form_place.addWidget(self._form)
        content = column(
            label("Your function", "heading"),
            row((self.name, 1), self.choose_button),
            form({"Dimension": self.dimension, "Bounds": bounds}),
            row((self.estimate_button, 1), self.budget),
            JobStrip(self._worker),
            row(label("Its features", "heading"), STRETCH, self._clear_button()),
            self.status,
            self._form_place,
            STRETCH,
        )
        self.setLayout(column(scrolling(content)))

    @property
    def features(self) -> dict[str, Value]:
        return {name: box.value for name, box in self.boxes.items() if box.value is not None}

    def offer_features(self, features: Sequence[Feature]) -> None:
        features = [feature for feature in features if feature.levels]
        if features == self._features:
            return
        stated, self._features = self.features, features
        self.boxes, self._sureness, fields = {}, {}, {}
        for feature in features:
            options = {"unknown": None} | {level: level for level in feature.levels}
            box = self.boxes[feature.name] = Dropdown(options, feature.description or feature.label)
            box.setMinimumContentsLength(5)
            box.select(stated.get(feature.name))
            sureness = self._sureness[feature.name] = label(role="muted")
            sureness.setToolTip(tip("How sure the estimate is, or what it leans to when unsure"))
            sureness.setFixedWidth(sureness.fontMetrics().horizontalAdvance("medium?"))
            box.currentIndexChanged.connect(sureness.clear)
            box.currentIndexChanged.connect(self.features_changed)
            field = holder(row((box, 1), sureness, spacing=4))
            field.setToolTip(box.toolTip())
            fields[feature.label[:1].upper() + feature.label[1:]] = field
        self._form.hide()
        self._form.deleteLater()
        layout = form(fields)
        layout.setRowWrapPolicy(layout.RowWrapPolicy.WrapLongRows)
        self._form = holder(layout)
        self._form_place.addWidget(self._form)

    def objective_maker(self) -> partial[Objective] | None:
        """What a job calls to load the function. Asks for one if none is chosen yet."""
        if not self.reference:
            self.ask_for_function()
        try:
            lower, upper = parse_numbers(self.lowest.text()), parse_numbers(self.highest.text())
        except InputError as error:
            self._studio.warn(f"Bounds: {error}")
            return None
        make = partial(_objective, self.reference, self.dimension.value(), lower, upper)
        return make if self.reference else None

    def ask_for_function(self, path: Path | None = None) -> None:
        if reference := choose_function(self, self._studio, path):
            file, _, name = reference.rpartition(":")
            self._use(reference, f"{name} in {Path(file).name}")

    def _use(self, reference: str, title: str) -> None:
        self._worker.cancel()
        if any(sureness.text() for sureness in self._sureness.values()):
            self._clear()
        self.reference = reference
        self.name.setText(title)
        self.status.setText("Check the dimension and bounds, then estimate the features.")
        self.function_changed.emit()

    def _ask_for_samples(self) -> None:
        title = "Choose samples: a column for each variable, and the value last"
        if path := dialogs.open_file(self, title, "Tables (*.csv *.tsv *.txt);;All files (*)"):
            self._use("", f"Samples in {path.name}")
            self._worker.start(
                lambda _: estimate_from_samples(path), partial(self._show_estimate, "sample")
            )

    def _estimate(self) -> None:
        if make := self.objective_maker():
            budget = self.budget.value() or None
            self._worker.start(
                lambda progress: estimate_features(make(), budget, progress=progress),
                partial(self._show_estimate, "evaluation"),
                message="Sampling the function",
            )

    def _show_estimate(self, unit: str, estimate: Estimate) -> None:
        self.blockSignals(True)
        self.dimension.setValue(estimate.dimension)
        stated = {name for name in self.features if not self._sureness[name].text()}
        for guess in (g for g in estimate.guesses if g.feature in self.boxes.keys() - stated):
            self.boxes[guess.feature].select(guess.level)
            leaning = f"{guess.likeliest}?" if guess.likeliest else ""
            self._sureness[guess.feature].setText(
                f"{guess.confidence:.0%}" if guess.level else leaning
            )
        self.blockSignals(False)
        unsure = " What it could not tell is left unknown." * any(
            guess.level is None for guess in estimate.guesses
        )
        kept = " What you stated is kept." * bool(stated)
        self.status.setText(f"Estimated from {counted(estimate.evaluations, unit)}.{unsure}{kept}")
        self.features_changed.emit()

    def _clear_button(self) -> QWidget:
        return button("Clear", "Set every feature to unknown", self._clear, "quiet")

    def _clear(self) -> None:
        for box in self.boxes.values():
            box.select(None)
        self.status.setText(INVITATION)


def choose_function(parent: QWidget, studio: Studio, path: Path | None = None) -> str | None:
    """Ask for a function of a Python file, as "file.py:name", without running the file."""
    path = path or dialogs.open_file(parent, "Choose a Python file to run", "Python files (*.py)")
    if not path:
        return None
    try:
        names = _function_names(path)
    except InputError as error:
        studio.show_error(error)
        return None
    if len(names) > 1:
        name = dialogs.choose(parent, "Which function?", {name: name for name in names})
    else:
        name = names[0] if names else dialogs.ask_text(parent, "What is the function's name?")
    return f"{path}:{name}" if name else None


def _objective(
    reference: str, dimension: int, lower: Sequence[float], upper: Sequence[float]
) -> Objective:
    if reference == EXAMPLE:
        from scipy.optimize import rosen

        return Objective.within(rosen, dimension, lower, upper)
    return Objective.within(load_function(reference), dimension, lower, upper)


def _function_names(path: Path) -> list[str]:
    try:
        body = ast.parse(read_bytes(path)).body
    except SyntaxError as error:
        raise InputError(f"is not valid Python: {error.msg}", path, error.lineno) from error
    names = [node.name for node in body if isinstance(node, ast.FunctionDef)]
    return [name for name in dict.fromkeys(names) if not name.startswith("_")]

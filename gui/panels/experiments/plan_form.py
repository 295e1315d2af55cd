"""Setting up a test of whether a bias helps."""

import re
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

from PySide6.QtWidgets import QLineEdit, QWidget

from gui.panels.methods import PRUNING_HELP
from gui.panels.scheme import scheme_choice
from gui.widgets.controls import Dropdown, check_box, text_field, whole_number
from gui.widgets.layout import STRETCH, column, form, holder, row
from gui.widgets.text import label
from solver.experiments.plan import (
    PAPER_SIZES,
    InstanceSet,
    Plan,
    generated_studies,
    stored_studies,
)
from solver.experiments.report import kappa_words
from solver.problems.problem import Problem
from solver.runtime.errors import InputError
from solver.store.workspace import Workspace

SELECTED = "selected"
# By family: its words, and sizes that are quick.
_GENERATED = {
    "nk": ("NK landscapes", "50 100"),
    "spinglass": ("2D spin glasses", "10 14"),
    "spinglass3d": ("3D spin glasses", "4 5"),
    "maxsat": ("MaxSAT", "50 100"),
    "vertexcover": ("vertex cover", "50 100"),
    "trap": ("traps", "30 60"),
}
SOURCES = {"Those selected on the left": SELECTED}
SOURCES |= {f"Generated {words}": family for family, (words, _) in _GENERATED.items()}
USUAL_SIZES = {family: sizes for family, (_, sizes) in _GENERATED.items()}
DESIGNS = {
    "Cross-validate each size": "sizes",
    "Cross-validate all together": "together",
    "Learn small, test on larger": "transfer",
}
PROTOCOLS = {"Bisection, as in the paper": "paper", "Automatic, as in Solve": "default"}
# With the usual sizes, these take a minute or two.
USUAL_COUNT = 15
USUAL_RUNS = 5
USUAL_KAPPAS = "3 5 7"
INTRODUCTION = (
    "Does a bias help on your problems, and at which strength κ? Each instance is solved with and "
    "without a bias learned on other instances. Results are kept as they arrive, so you can stop "
    "and resume at any time."
)
NO_SPLITS = (
    "This measures hBOA on instances without linear constraints. For a linear model, learn a "
    "bias, then press Test it on the Experience page. For a function, solve with and without one."
)


class PlanForm(QWidget):
    def __init__(self, start: QWidget) -> None:
        super().__init__()
        self.source = Dropdown(SOURCES, "Your own instances, or random ones of a family")
        self.sizes = text_field("", "Variables, or a spin glass's side; separate several by spaces")
        self.count = whole_number(
            USUAL_COUNT, 2, 100_000, "Instances of each size; the paper used 1,000"
        )
        self.design = Dropdown(
            DESIGNS,
            "Cross-validation learns each instance's bias from the other folds. A transfer learns "
            "on the smallest size, and tests on each of the others.",
        )
        self.folds = whole_number(10, 2, 1000, "Parts that the instances are split into")
        self.name = text_field("automatic", "The name under which the results are kept")
        self.kappas = text_field(
            "auto",
            "Strengths to try, separated by spaces; “auto” lets the bias choose",
            USUAL_KAPPAS,
        )
        self.protocol = Dropdown(
            PROTOCOLS,
            "Bisection gives each side the smallest population that succeeds in every run. "
            "Automatic is quicker, and measures what you would gain on the Solve page.",
        )
        self.runs = whole_number(
            USUAL_RUNS, 1, 1000, "Runs of each instance on each side; the paper used 10"
        )
        self.scheme = scheme_choice()
        self.seed = whole_number(0, 0, 2**31 - 1, "The same seed gives the same results")
        self.hill_climbing = check_box("Hill climbing", "Improve each solution bit by bit", True)
        self.pruning = check_box("Pruning", PRUNING_HELP, True)
        instances = {
            "Instances": self.source,
            "Sizes": self.sizes,
            "Of each size": self.count,
            "Design": self.design,
            "Folds": self.folds,
            "Name": self.name,
        }
        procedure = {
            "Strengths κ": self.kappas,
            "Population": self.protocol,
            "Runs each": self.runs,
            "Count splits by": self.scheme,
            "Seed": self.seed,
            "": holder(row(self.hill_climbing, self.pruning, STRETCH, spacing=16)),
        }
        self._instances, self._procedure = form(instances), holder(form(procedure))
        fields = row((self._instances, 1), (self._procedure, 1), spacing=28)
        self._start, self._has_splits = start, True
        self.instead = label(NO_SPLITS, wrap=True)
        words = label(INTRODUCTION, "muted", wrap=True)
        # Explains a suggested plan, until the user chooses other instances.
        self.note = label(wrap=True)
        go = row(start, (self.note, 1), spacing=16)
        self.setLayout(column(words, fields, self.instead, go, STRETCH, margin=6, spacing=18))
        self.source.currentIndexChanged.connect(self._change_source)
        self.design.currentIndexChanged.connect(self._enable)
        self.source.select("nk")

    def show_for(self, has_splits: bool) -> None:
        """Whether hBOA takes the selected instances."""
        self._has_splits = has_splits
        self._enable()

    def start_from_paper(self, source: str, note: str) -> None:
        """The paper's own protocol, on fewer instances."""
        self.source.select(source)
        sizes = PAPER_SIZES.get(source) or USUAL_SIZES.get(source, "").split(" ")
        self.sizes.setText(str(sizes[0]))
        self.count.setValue(USUAL_COUNT)
        self.design.select("sizes")
        self.folds.setValue(Plan.folds)
        self.name.clear()
        self.kappas.setText(" ".join(map(kappa_words, Plan.kappas)))
        self.protocol.select("paper")
        self.runs.setValue(Plan.runs)
        self.scheme.select(("distance", True))
        self.hill_climbing.setChecked(True)
        self.pruning.setChecked(False)
        self.note.setText(f"This is the paper's protocol, with its own bias. {note}")

    def planner(self, selected: Sequence[Problem]) -> Callable[[Workspace], Plan]:
        """Read the fields now, and return the part that may be slow, for a job to call."""
        categories, per_variable = self.scheme.value
        kappas = [None if word == "auto" else _kappa(word) for word in _words(self.kappas)]
        choices: dict[str, Any] = {
            "kappas": tuple(dict.fromkeys(kappas)) or (None,),
            "folds": self.folds.value(),
            "protocol": self.protocol.value,
            "runs": self.runs.value(),
            "seed": self.seed.value(),
            "categories": categories,
            "per_variable": per_variable,
            "hill_climbing": self.hill_climbing.isChecked(),
            "pruning": self.pruning.isChecked(),
        }
        studies = self._stored(selected) if self.source.value == SELECTED else self._generated()
        return lambda workspace: Plan(studies=studies(workspace), **choices)

    def _stored(
        self, problems: Sequence[Problem]
    ) -> Callable[[Workspace], tuple[InstanceSet, ...]]:
        if len(problems) < 2:
            raise InputError("Select at least two instances on the left, or use generated ones.")
        smallest = self._training_size([problem.size for problem in problems])
        return partial(
            stored_studies,
            problems=[problem for problem in problems if problem.size != smallest],
            training=[problem for problem in problems if problem.size == smallest],
            by_size=self.design.value != "together",
        )

    def _generated(self) -> Callable[[Workspace], tuple[InstanceSet, ...]]:
        words = _words(self.sizes)
        if not words or not all(word.isdecimal() and len(word) < 10 for word in words):
            raise InputError("The sizes must be whole numbers, such as 50 100.")
        sizes = sorted(set(map(int, words)))
        if self.design.value == "together" and len(sizes) > 1:
            raise InputError("Generated instances are cross-validated one size at a time.")
        smallest = self._training_size(sizes)
        tested = {self.source.value: [size for size in sizes if size != smallest]}
        count, seed = self.count.value(), self.seed.value()
        return lambda _: generated_studies(tested, count, seed, smallest)

    def _training_size(self, sizes: Sequence[int]) -> int | None:
        if self.design.value != "transfer":
            return None
        if len(set(sizes)) < 2:
            raise InputError("A transfer needs instances of at least two sizes.")
        return min(sizes)

    def _change_source(self) -> None:
        self.note.clear()
        self.sizes.setText(USUAL_SIZES.get(self.source.value, ""))
        self._enable()

    def _enable(self) -> None:
        is_generated = self.source.value != SELECTED
        applies = is_generated or self._has_splits
        rows: dict[QWidget, bool] = {self.sizes: is_generated, self.count: is_generated}
        rows |= {self.design: applies, self.name: applies}
        rows[self.folds] = applies and self.design.value != "transfer"
        for field, is_shown in rows.items():
            self._instances.setRowVisible(field, is_shown)
        for part in (self._procedure, self._start):
            part.setVisible(applies)
        self.instead.setVisible(not applies)


def _words(field: QLineEdit) -> list[str]:
    """Commas alone separate, as on the command line; beside other separators, 2,5 is 2.5."""
    words = [word.strip(",") for word in re.split(r"[\s;]+", field.text().lower())]
    words = [word for word in words if word]
    return [word for word in words[0].split(",") if word] if len(words) == 1 else words


def _kappa(word: str) -> float:
    try:
        return float(word.replace(",", "."))
    except ValueError:
        raise InputError(f"Each κ must be a number or “auto”, not “{word}”.") from None

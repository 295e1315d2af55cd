"""Where a feature is missing, and what the user's own features have gained."""

from functools import partial

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QGridLayout, QTabWidget

from fca.advisor.bbob import function_title
from fca.advisor.discovery import Conflict, Effect, conflicts, feature_effect
from fca.advisor.features import YES_NO, Feature, plain_word
from fca.advisor.knowledge import delete_feature, save_feature
from gui import dialogs
from gui.panels.advisor.model import Model, Snapshot, Tab
from gui.widgets.controls import button, check_box, text_field
from gui.widgets.empty import EmptyState
from gui.widgets.job_strip import JobStrip
from gui.widgets.layout import column, holder, row
from gui.widgets.table import Column, RecordTable
from gui.widgets.text import label

CHECK_BOX_COLUMNS = 3


class ConflictsPanel(Tab):
    functions_picked = Signal(list)

    def __init__(self, model: Model) -> None:
        super().__init__(model)

        def side(function: str, winner: str) -> str:
            return f"{function_title(function)}: {winner}"

        self.table = RecordTable(
            [
                Column("Function and its winner", lambda c: side(c.first, c.first_winner)),
                Column("Twin and its winner", lambda c: side(c.second, c.second_winner)),
                Column(
                    "Cost",
                    lambda conflict: 10**conflict.regret,
                    "How many times the pERT grows when both must share one algorithm",
                    text="{:,.1f}×".format,
                    numeric=True,
                    width=64,
                ),
            ],
            key=lambda conflict: conflict[:2],
            single=True,
        )
        self.name_button = button(
            "Name the difference", "Add a feature that tells the selected two apart", self._name
        )
        self.name_button.setEnabled(False)
        hint = "These share every feature, yet different algorithms win. Select a pair to see it."
        footer = row((label(hint, "muted", wrap=True), 1), self.name_button)
        self.state = EmptyState(holder(column((self.table, 1), footer)), "Comparing functions…", "")
        self.setLayout(column(self.state, margin=4))
        self.table.selection_changed.connect(self._announce)

    def show_knowledge(self, snapshot: Snapshot) -> None:
        self.fill(self.state, lambda _: conflicts(snapshot.knowledge), self._show)

    def _show(self, found: list[Conflict]) -> None:
        self.table.set_rows(found)
        if not found:
            self.state.explain(
                "No feature is clearly missing",
                "Functions with the same features have the same winner. Import more results to "
                "put that to a harder test.",
            )

    def _announce(self) -> None:
        selected = self.table.selected()
        self.name_button.setEnabled(bool(selected))
        self.functions_picked.emit([function for each in selected for function in each[:2]])

    def _name(self) -> None:
        assert self.model.snapshot
        conflict, known = self.table.selected()[0], self.model.snapshot.knowledge.functions
        name = text_field("Name of the feature", "What one of the two has and the other lacks")
        boxes = {
            function: check_box(function_title(function), "Tick it if it has the feature")
            for function in known.values
        }
        boxes[conflict.first].setChecked(True)
        grid = QGridLayout()
        rows = -(-len(boxes) // CHECK_BOX_COLUMNS)
        for place, box in enumerate(boxes.values()):
            grid.addWidget(box, place % rows, place // rows)
        body = holder(column(name, label("Tick every function that has it.", "muted"), grid))
        first, second = map(function_title, conflict[:2])
        if not dialogs.ask_form(self, f"What tells {first} from {second}?", body, "Save"):
            return
        feature = Feature(name.text().strip(), YES_NO, "A feature you discovered.")
        if plain_word(feature.name) in {plain_word(each.name) for each in known.features}:
            self.studio.warn(f"There is a feature called {feature.name} already.")
        else:
            values = {function: YES_NO[box.isChecked()] for function, box in boxes.items()}
            self.model.save(lambda workspace: save_feature(workspace, feature, values))


class OwnFeaturesPanel(Tab):
    functions_picked = Signal(list)

    def __init__(self, model: Model) -> None:
        super().__init__(model)
        # The features of the session under way, which only the wizard may take back.
        self.in_session: set[str] = set()
        self._holders: dict[str, list[str]] = {}
        self.table = RecordTable(
            [
                Column("Feature", str, "It is offered on the Advice tab and used by the rules"),
                Column("Functions with it", self._count, numeric=True, width=140),
            ],
            key=str,
            single=True,
        )
        self.effect = label(wrap=True)
        self.delete_button = button("Delete", "Forget the selected feature", self._delete)
        footer = row((self.effect, 1), self.delete_button)
        self.state = EmptyState(
            holder(column((self.table, 1), JobStrip(self.worker), footer)),
            "No features of your own yet",
            "Answer a question with No and name what sets the functions apart.",
        )
        self.setLayout(column(self.state, margin=4))
        self.table.selection_changed.connect(self._measure)
        self.table.clicked.connect(self._announce)

    def show_knowledge(self, snapshot: Snapshot) -> None:
        own, earlier = snapshot.own_features, self._holders
        self._holders = {
            each.name: [f for f, value in own.column(each.name).items() if value == "yes"]
            for each in own.features
        }
        names = list(self._holders)
        self.state.set_empty(not names)
        self.table.blockSignals(True)
        self.table.set_rows(names)
        if names and (names[-1] not in earlier or not self.table.selected()):
            self.table.select(names[-1:])
        self.table.blockSignals(False)
        self._measure()

    def _count(self, name: str) -> int:
        return len(self._holders.get(name, ()))

    def _announce(self) -> None:
        self.functions_picked.emit(
            [f for name in self.table.selected() for f in self._holders[name]]
        )

    def _measure(self) -> None:
        self.worker.cancel()
        self.effect.clear()
        self.delete_button.setEnabled(bool(self.table.selected()))
        if self.model.snapshot and (selected := self.table.selected()):
            self.worker.start(
                partial(feature_effect, self.model.snapshot.knowledge, selected[0]),
                self._show_effect,
                failed=lambda error: self.effect.setText(f"Its effect is unknown: {error}."),
                message="Testing whether the advice improves",
            )

    def _show_effect(self, effect: Effect) -> None:
        self.effect.setText(effect.text)

    def _delete(self) -> None:
        name = self.table.selected()[0]
        if name in self.in_session:
            self.studio.notify("It is one of the answers on the left: take that answer back.")
        elif dialogs.confirm(self, f"Delete the feature “{name}”?", "Delete"):
            self.model.save(lambda workspace: delete_feature(workspace, name))


class GapsPanel(QTabWidget):
    def __init__(self, model: Model) -> None:
        super().__init__(documentMode=True)
        self._model = model
        self._own_count = len(model.snapshot.own_features.features) if model.snapshot else None
        self.conflicts, self.own = ConflictsPanel(model), OwnFeaturesPanel(model)
        self.addTab(self.conflicts, "Missing features")
        self.addTab(self.own, "Your features")
        model.changed.connect(self._turn_to_a_new_feature)

    def _turn_to_a_new_feature(self) -> None:
        assert self._model.snapshot
        count = len(self._model.snapshot.own_features.features)
        if self._own_count is not None and count > self._own_count:
            self.setCurrentWidget(self.own)
        self._own_count = count

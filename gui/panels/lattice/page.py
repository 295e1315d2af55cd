"""The Lattice page."""

from dataclasses import replace
from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QApplication, QWidget

from fca.context.context import Context
from fca.diagram.diagram import Diagram
from fca.diagram.document import Document
from fca.diagram.figure import Marks
from fca.diagram.options import View
from fca.diagram.part import shown_context
from fca.implications.rules import Rule
from gui.page import Page
from gui.panels.lattice.ask_panel import AskPanel
from gui.panels.lattice.details import ConceptDetails
from gui.panels.lattice.editor import ContextEditor
from gui.panels.lattice.filing import Filing
from gui.panels.lattice.opening import EXAMPLES, Opened, Opener
from gui.panels.lattice.rules_panel import RulesPanel
from gui.panels.lattice.stage import DiagramStage
from gui.panels.lattice.value_editor import ValueEditor
from gui.panels.lattice.view_panel import ViewPanel
from gui.panels.lattice.workbench import Workbench
from gui.studio import Studio
from gui.widgets.controls import button, menu_button
from gui.widgets.empty import EmptyState
from gui.widgets.job_strip import JobStrip
from gui.widgets.layout import card, column, holder, row, splitter, stack, tabs
from gui.widgets.text import ElidedLabel, tip
from solver.runtime.saving import DocumentFile

_NEW_SIZE = 4


class LatticePage(Page):
    def __init__(self, studio: Studio) -> None:
        super().__init__(studio)
        self.bench = bench = Workbench(studio, self)
        self.opener = Opener(studio, "lattice", self, self._take)
        self.filing = Filing(studio, bench, self)
        self.editor = ContextEditor(studio, bench)
        self.values = ValueEditor(studio, bench)
        self._editors = stack(self.editor, self.values)
        self.ask = AskPanel(bench)
        self.rules = RulesPanel(studio, bench)
        self.view_panel = ViewPanel(bench)
        self.details = ConceptDetails()
        self.stage = DiagramStage(studio, bench)
        self.canvas = self.stage.canvas
        panels = {"Table": self._editors, "Ask": self.ask, "Rules": self.rules}
        panels["View"] = self.view_panel
        for panel in panels.values():
            panel.setContentsMargins(0, 8, 0, 0)
        self.tabs = tabs({title: holder(column(panel)) for title, panel in panels.items()})
        self.state = EmptyState(
            self._workspace(),
            "Turn a table into a concept lattice",
            "Open a spreadsheet (.xlsx, .ods, .csv) or a context (.cxt, .cex, .dat), paste cells "
            "that you have copied, or start from an empty table.",
            *self._beginnings(),
        )
        self.setCentralWidget(holder(column((self.state, 1), JobStrip(self.opener.worker))))
        self._add_actions()
        bench.changed.connect(self._follow)
        bench.drawn.connect(self._drop_stale_details)
        self.editor.table_pasted.connect(self.opener.open_text)
        self.canvas.selected.connect(self._show_concept)
        self.rules.rule_selected.connect(self._show_rule)
        self.details.neighbour_chosen.connect(self.stage.go_to)
        self.stage.attributes_wanted.connect(lambda: self.tabs.setCurrentIndex(3))
        self.ask.answered.connect(self._show_answer)
        self.tabs.currentChanged.connect(self._share_room)
        self._follow()

    def show_context(self, context: Context, title: str = "") -> None:
        self._take(Opened(Document(context), title or context.name or "context"))

    def receive(self, thing: object) -> None:
        if isinstance(thing, Context):
            self.show_context(thing)
        elif isinstance(thing, Document):
            self._take(Opened(thing, thing.context.name or "context"))

    def open_files(self, paths: list[Path]) -> None:
        if len(paths) > 1:
            self.studio.notify(f"One context is open at a time; this is {paths[0].name}.")
        self.opener.open(paths[0])

    def may_close(self) -> bool:
        if not self.bench.history.is_saved:
            self.studio.open("lattice")
        return self.filing.may_leave()

    def _workspace(self) -> QWidget:
        self.title = ElidedLabel(role="heading")
        self.undo_button = button("Undo", "", self.bench.undo)
        self.redo_button = button("Redo", "", self.bench.redo)
        self.save_button = button("Save", "Save table and layout (Ctrl+S)", self.filing.save)
        self.file_button = menu_button(
            "File",
            "Open, start or export a context",
            {
                "Open…": self.opener.choose,
                "New table": self._new,
                "Save as…": self.filing.save_as,
                "Export the context…": self.filing.export_context,
                "Explore this context": partial(self._explore, only_shown=False),
                "Explore the columns shown": partial(self._explore, only_shown=True),
            },
        )
        buttons = (self.undo_button, self.redo_button, self.save_button, self.file_button)
        upper = card(column(row((self.title, 1), *buttons, spacing=6), self.tabs, spacing=2))
        left = splitter({upper: 520, self.details: 160}, upright=True, childrenCollapsible=False)
        both = splitter({left: 440, card(self.stage): 740})
        both.setCollapsible(1, False)
        both.setStretchFactor(1, 1)
        return both

    def _beginnings(self) -> list[QWidget]:
        examples = {
            path.name: partial(self.opener.open, path) for path in sorted(EXAMPLES.glob("*.*"))
        }
        self.recover_button = button(
            "Recover unsaved work", "From a window that did not close properly", self.filing.recover
        )
        self.recover_button.setHidden(not self.filing.abandoned)
        kinds = "A context, a table or a saved lattice"
        return [
            button("Open a file…", kinds, self.opener.choose, "primary"),
            button("Paste a table", "Import the cells in the clipboard", self._paste),
            button("New table", "Start from an empty table", self._new),
            menu_button("Examples", "Small contexts to try", examples),
            self.recover_button,
        ]

    def _add_actions(self) -> None:
        self.add_action("New table", self._new, "Ctrl+N")
        self.add_action("Open a context…", self.opener.choose)
        self._recover_action = self.add_action("Recover unsaved work", self.filing.recover)
        self._document_actions = [
            self.add_action("Save", self.filing.save, "Ctrl+S"),
            self.add_action("Save as…", self.filing.save_as, "Ctrl+Shift+S"),
            self.add_action("Undo", self.bench.undo, "Ctrl+Z"),
            self.add_action("Redo", self.bench.redo, "Ctrl+Shift+Z"),
            self.add_action("Find a name", self.stage.view.search.setFocus, "Ctrl+F"),
            self.add_action("Lay out afresh", self.bench.lay_out_afresh, "Ctrl+L"),
            self.add_action("Show stability", lambda: self.bench.set_style(below="stability")),
        ]

    def _explore(self, only_shown: bool) -> None:
        document = self.bench.document
        hidden = document.view.hidden if only_shown else frozenset()
        if table := document.table:
            shown = {name for name, names in document.columns.items() if not hidden >= set(names)}
            kept = [place for place, name in enumerate(table.headings) if name in shown]
            self.studio.open("explore", replace(table.taken(1, kept), name=self.bench.title))
        else:
            part = shown_context(document.context, View(hidden=hidden))
            named = Context(part.objects, part.attributes, part.incidence, self.bench.title)
            self.studio.open("explore", named)

    def _new(self) -> None:
        numbers = range(1, _NEW_SIZE + 1)
        objects, attributes = ([f"{noun} {n}" for n in numbers] for noun in ("object", "attribute"))
        blank = [[False] * _NEW_SIZE] * _NEW_SIZE
        self.show_context(Context(objects, attributes, blank), "untitled")

    def _paste(self) -> None:
        if (text := QApplication.clipboard().text()).strip():
            self.opener.open_text(text)
        else:
            self.studio.notify("The clipboard holds no text. Copy some cells first.")

    def _take(self, opened: Opened) -> None:
        bench, had_edits = self.bench, not self.bench.history.is_saved
        if not self.filing.may_leave():
            return
        # Saving may just have replaced the file that was read.
        if had_edits and bench.history.is_saved and _is_same(opened.file, bench.file):
            return
        self.stage.clear()
        self.ask.field.clear()
        self.rules.start_over(opened.document.context)
        bench.open(opened.document, opened.title, opened.file, is_saved=not opened.is_new)

    def _follow(self) -> None:
        bench, history = self.bench, self.bench.history
        self.state.set_empty(not bench.is_open)
        self._editors.setCurrentWidget(self.values if bench.document.table else self.editor)
        self.title.setText(bench.title if history.is_saved else f"• {bench.title}")
        for action in self._document_actions:
            action.setEnabled(bench.is_open)
        self._recover_action.setVisible(bool(self.filing.abandoned))
        self.undo_button.setEnabled(bool(history.undoable))
        self.undo_button.setToolTip(tip(f"Undo {history.undoable} (Ctrl+Z)"))
        self.redo_button.setEnabled(bool(history.redoable))
        self.redo_button.setToolTip(tip(f"Redo {history.redoable} (Ctrl+Shift+Z)"))

    def _drop_stale_details(self, outcome: object) -> None:
        if not isinstance(outcome, Diagram) or self.canvas.marks.selected is None:
            self.details.show_hints()

    def _show_concept(self, node: int | None) -> None:
        if node is None or self.canvas.diagram is None:
            self.details.show_hints()
        elif self.canvas.marks.also:
            self.details.show_join_and_meet(self.canvas.diagram.part, self.canvas.marks.selection)
        else:
            self.details.show_concept(self.canvas.diagram.part, node)

    def _share_room(self) -> None:
        """The Ask tab has its own answers, and needs the room."""
        self.details.setHidden(self.tabs.currentWidget().isAncestorOf(self.ask))

    def _show_answer(self, intent: tuple[str, ...] | None) -> None:
        """The least concept in the diagram that holds the objects lights up."""
        if diagram := self.bench.diagram:
            shown = [name for name in intent or () if name in diagram.part.context.attributes]
            self.canvas.select(None if intent is None else diagram.part.find(shown))

    def _show_rule(self, context: Context, rule: Rule | None) -> None:
        """The premise's concept is lit, and the counterexamples' nodes are marked."""
        if rule is None:
            self.canvas.set_marks(replace(self.canvas.marks, found=()))
            self._show_concept(self.canvas.marks.selected)
            return
        self.details.show_rule(context, rule)
        if diagram := self.bench.diagram:
            failing = set(rule.counterexamples(context))
            named = diagram.part.object_names.items()
            found = tuple(node for node, names in named if failing.intersection(names))
            self.canvas.set_marks(Marks(diagram.part.find(rule.premise), found))


def _is_same(one: DocumentFile | None, other: DocumentFile | None) -> bool:
    return one is not None and other is not None and one.path.resolve() == other.path.resolve()

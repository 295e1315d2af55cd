"""The wizard: one question at a time, and the record of the answers."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QWidget

from fca.exploration.answers import Example
from fca.exploration.wording import listed
from fca.implications.clauses import Clause, parse_known
from fca.implications.rules import Rule
from gui import dialogs
from gui.panels.exploration.amending import NO, UNKNOWN, YES, CorrectionForm, NewItemForm, TickList
from gui.panels.exploration.example_form import ExampleForm
from gui.panels.exploration.record import AnswerTabs
from gui.panels.exploration.state import ExplorationState, nouns
from gui.studio import Studio
from gui.widgets.controls import button, menu_button, text_field
from gui.widgets.job_strip import JobStrip
from gui.widgets.layout import STRETCH, column, holder, row, scrolling, splitter, stack
from gui.widgets.text import ElidedLabel, counted, label
from solver.runtime.progress import Progress

if TYPE_CHECKING:
    from fca.exploration.session import Exploration

_WITNESSES_NAMED = 4
_QUESTION_HEIGHT = 112


class Wizard(QWidget):
    """Answers run in a worker, so read `session` only from these signals."""

    # A Question, or None at the end.
    question_changed = Signal(object)
    context_changed = Signal(object)
    answered = Signal()

    def __init__(
        self, studio: Studio, side: QWidget | None = None, *, amendable: bool = False
    ) -> None:
        """`amendable`: whether examples can be corrected, and items added."""
        super().__init__()
        self._studio, self.worker = studio, studio.worker(self)
        self.session: Exploration | None = None
        self.standing: ExplorationState | None = None
        self.summary = ElidedLabel(role="muted")
        self.question = label(role="figure", wrap=True)
        self.question.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self.evidence = label(role="muted", wrap=True)
        self.undo_button = button("Undo", "Take back the last answer", self.undo, "quiet")
        self.redo_button = button("Redo", "Give that answer again", self.redo, "quiet")
        self.yes_button = button("Yes", "It is always so", self.accept, "primary")
        self.no_button = button("No…", "Give a counterexample", self.refute)
        self.part_button = button("In part…", "Accept only some of it", self._accept_part)
        self.skip_button = button("Don't know", "Leave it open, and go on", self.skip)
        self._go_on = button("Go on", "Look for the next question", lambda: self._do(_nothing))
        self.note = text_field("Note (optional)", "Kept with the answer that you give next")
        replies = self.yes_button, self.no_button, self.part_button, self.skip_button
        self._replies = holder(row(*replies, (self.note, 1)))
        self.correct_button = button(
            "Correct an example…", "The answers that still hold are kept", self._correct
        )
        self.add_button = button("", "Ask about it too; every answer is kept", self._add_item)
        self.form = ExampleForm()
        self.form.submitted.connect(self._reject)
        self.form.abandoned.connect(self._close_form)
        self.worker.busy_changed.connect(self.form.setDisabled)
        kinds: dict[str, Callable[[], object]] = {
            "A rule…": self._add_rule,
            "Some exclude each other…": partial(self._add_clause, "at most one"),
            "One of several must hold…": partial(self._add_clause, "at least one"),
            "Exactly one of several holds…": partial(self._add_clause, "exactly one"),
        }
        known = menu_button("Add what you know", "Nothing that follows from it is asked", kinds)
        self.record = AnswerTabs(studio, known, self.correct_button, self.add_button)
        self.record.withdrawing.connect(self._withdraw)
        self.record.annotating.connect(self._annotate)
        for one in (self.correct_button, self.add_button):
            one.setHidden(not amendable)
        self._overview = holder(column(self._replies, self._go_on, (self.record, 1)))
        self._lower = stack(self._overview, self.form)
        words = scrolling(column(self.question, self.evidence, STRETCH, spacing=4))
        # Fixed, so that the buttons stay under the pointer from one question to the next.
        words.setFixedHeight(_QUESTION_HEIGHT)
        top = row((self.summary, 1), self.undo_button, self.redo_button, spacing=0)
        asking = holder(column(top, words, JobStrip(self.worker), (self._lower, 1), spacing=6))
        if side is not None:
            asking = splitter({asking: 500, side: 660}, childrenCollapsible=False, handleWidth=14)
            asking.setStretchFactor(1, 1)
        self.setLayout(column(asking))
        for part in (self._go_on, self._replies):
            part.hide()

    def set_session(self, session: Exploration) -> None:
        self.worker.cancel()
        self.session, self.standing = session, None
        self.question.setText("Looking for the first question…")
        self.evidence.clear()
        self.add_button.setText(f"New {nouns(session)[1]}…")
        self._replies.hide()
        self._close_form()
        self._do(_nothing)

    def accept(self) -> None:
        if self._is_asking():
            self._answer(lambda session, note: session.accept(note=note))

    def skip(self) -> None:
        if self._is_asking():
            self._answer(lambda session, note: session.skip(note))

    def undo(self) -> None:
        self._do(lambda session: session.undo())

    def redo(self) -> None:
        self._do(lambda session: session.redo())

    def refute(self) -> None:
        if self._is_asking() and self.session and self.standing and self.standing.question:
            self.form.begin(self.session, self.standing.question)
            self._lower.setCurrentWidget(self.form)
            self.form.name.setFocus()

    def _is_asking(self) -> bool:
        has_question = self.standing is not None and self.standing.question is not None
        return (
            has_question and not self.worker.busy and self._lower.currentWidget() is not self.form
        )

    def _reject(self, example: Example) -> None:
        self._answer(lambda it, note: it.reject(example.name, example.has, example.lacks, note))

    def _withdraw(self, index: int) -> None:
        self._do(lambda session: session.withdraw(index))

    def _accept_part(self) -> None:
        if not (self._is_asking() and self.standing and self.standing.question):
            return
        choices = TickList(self.standing.question.conclusion, NO, tristate=False)
        if dialogs.ask_form(self, "Tick those that always follow", choices, "Accept"):
            part = choices.having(YES)
            self._answer(lambda session, note: session.accept(part, note))

    def _annotate(self, index: int) -> None:
        old = self.standing.answers[index][2] if self.standing else ""
        if (note := dialogs.ask_text(self, "A note on this answer", old)) not in (None, old):
            self._do(lambda session: session.annotate(index, note or ""))

    def _correct(self) -> None:
        if self.session is None or self.worker.busy:
            return
        cell, session = self.record.table.currentIndex(), self.session
        first = cell.row() if session.over == "attributes" else cell.column()
        form = CorrectionForm(session.all_examples, session.items, first)
        if dialogs.ask_form(self, "Correct an example", form, "Correct"):
            example = form.example()
            lost: list[Rule] = []

            def tell() -> None:
                if lost:
                    self._studio.notify(f"It refutes {counted(len(lost), 'accepted rule')}.")

            self._do(
                lambda it: lost.extend(it.correct(example.name, example.has, example.lacks)), tell
            )

    def _add_item(self) -> None:
        if self.session is None or self.worker.busy:
            return
        form = NewItemForm(self.session.all_examples)
        if dialogs.ask_form(self, f"A new {nouns(self.session)[1]}", form, "Add"):
            name, holders, unknown = form.name.text(), *map(form.ticks.having, (YES, UNKNOWN))
            self._do(lambda session: session.add_item(name, holders, unknown))

    def _add_rule(self) -> None:
        if self.session and (items := self.session.items):
            example = f"{', '.join(items[:-1][:2])} -> {items[-1]}"
            if text := dialogs.ask_text(self, f"A rule that always holds, as in: {example}"):
                self._do(lambda session: session.add_background(parse_known(text, items)))

    def _add_clause(self, kind: str) -> None:
        if self.session is None or self.worker.busy:
            return
        choices = TickList(self.session.items, NO, tristate=False)
        if dialogs.ask_form(self, f"Tick those of which {kind} holds", choices, "Add"):
            names = choices.having(YES)
            self._do(lambda session: session.add_background(Clause(kind, names)))

    def _answer(self, give: Callable[[Exploration, str], object]) -> None:
        note = self.note.text().strip()
        self._do(lambda session: give(session, note))

    def _do(
        self, change: Callable[[Exploration], object], then: Callable[[], object] = tuple
    ) -> None:
        """One change at a time: a click that comes while the last is under way is dropped."""
        if (session := self.session) is None or self.worker.busy:
            return

        def job(progress: Progress) -> ExplorationState:
            change(session)
            return ExplorationState.of(session, progress)

        def done(state: ExplorationState) -> None:
            self._show(state)
            then()

        self.worker.start(job, done, message="Looking for the next question")

    def _close_form(self) -> None:
        self.form.end()
        self._lower.setCurrentWidget(self._overview)

    def _show(self, standing: ExplorationState) -> None:
        assert self.session
        before, self.standing = self.standing, standing
        question = standing.question
        self._close_form()
        self.note.clear()
        self.correct_button.setEnabled(0 not in standing.context.shape)
        self.summary.setText(_summary(standing))
        self.question.setText(question.text if question else _ending(standing))
        self.evidence.setText(_evidence(standing, nouns(self.session)[0]))
        self._replies.setVisible(question is not None)
        self._go_on.setVisible(standing.stopped)
        self.part_button.setEnabled(question is not None and len(question.conclusion) > 1)
        self.undo_button.setEnabled(self.session.can_undo)
        self.redo_button.setEnabled(self.session.can_redo)
        self.record.show_standing(standing)
        if before is None or before.context != standing.context:
            self.context_changed.emit(standing.context)
        if not standing.stopped:
            self.question_changed.emit(question)
        self.answered.emit()


def _nothing(_: Exploration) -> None:
    """The change that only looks for the question."""


def _summary(standing: ExplorationState) -> str:
    parts = [f"{standing.count('accept'):,} accepted"]
    parts.append(counted(standing.count("reject"), "counterexample"))
    if standing.open_questions:
        parts.append(f"{len(standing.open_questions):,} open")
    return ", ".join(parts)


def _ending(standing: ExplorationState) -> str:
    return "Stopped. Your answers are kept." if standing.stopped else "No questions are left."


def _evidence(standing: ExplorationState, example: str) -> str:
    if standing.question and standing.witnesses:
        return f"It holds in every known case: {listed(standing.witnesses, most=_WITNESSES_NAMED)}."
    if standing.question and not standing.question.premise:
        return f"No {example} is known yet. Answer No, and name one."
    if standing.question:
        return f"No {example} known so far is such a case."
    if standing.stopped:
        return ""
    if standing.open_questions:
        return "Some are still open. Take back an Open answer to be asked it again."
    return "Every rule now either follows from your answers or has a counterexample."

"""The rules tab: what the context of (problem, algorithm) pairs implies."""

from dataclasses import dataclass
from functools import partial

from fca.advisor.knowledge import Knowledge
from fca.advisor.pairs import confident_rules, pair_basis, pair_context, rule_text
from fca.advisor.studies import Study
from fca.diagram.document import Document
from fca.diagram.options import View
from fca.implications.rules import Rule
from fca.lattice.lattice import support_for
from gui.panels.advisor.model import StudyModel, Tab
from gui.widgets.controls import Dropdown, button, text_field, whole_number
from gui.widgets.empty import EmptyState
from gui.widgets.job_strip import JobStrip
from gui.widgets.layout import card, column, row
from gui.widgets.table import Column, RecordTable
from gui.widgets.text import counted, label
from gui.workers import Channel

CONFIDENT, BASIS = "Confident rules", "Canonical basis"
# Rules over all dimensions are many and long, so the tab starts with one.
FIRST_DIMENSION = 10
# The lattice of pairs opens at its best supported concepts; the labels of more would not fit.
DRAWN_CONCEPTS = 30
SUPPORT = "The pairs of problem and algorithm that bear the rule out"
CONFIDENCE = "The share of the pairs with the premise that also have the conclusion"
COLUMNS = (
    Column("If", lambda rule: ", ".join(rule.premise) or "(always)", "The premise"),
    Column("Then", lambda rule: ", ".join(rule.conclusion), "The conclusion"),
    Column("Support", lambda rule: rule.support, SUPPORT, numeric=True, width=80),
    Column("Confidence", lambda rule: rule.confidence, CONFIDENCE, "{:.0%}".format, True, 100),
)


@dataclass(frozen=True)
class Derived:
    rules: list[Rule]
    noun: str
    origin: str


class RulesTab(Tab):
    def __init__(self, model: StudyModel) -> None:
        super().__init__(model)
        self.found: Derived | None = None
        self._opener = self.studio.worker(self)
        self.kind = Dropdown(
            {CONFIDENT: CONFIDENT, BASIS: BASIS},
            "Confident rules predict performance and may have exceptions. The canonical basis "
            "is the fewest exact implications from which, with the scales, all others follow.",
            letters=12,
        )
        first = {f"{FIRST_DIMENSION}-D": FIRST_DIMENSION}
        self.dimension = Dropdown(first, "The results to use", letters=11)
        fewest = "The fewest pairs that must bear a rule out"
        self.support = whole_number(5, 1, 100_000, fewest, "Support ≥ {}")
        least = "The least share of pairs in which a rule holds"
        self.confidence = whole_number(80, 1, 100, least, "Confidence ≥ {}%")
        self.search = text_field("Find", "Show only the rules that contain all of these words")
        self.table = RecordTable(COLUMNS, single=True)
        self.state = EmptyState(self.table, "Deriving the rules…", "")
        self.sentence = label(wrap=True)
        self.status = label(role="muted", wrap=True)
        drawing = "Draw the best supported concepts of these pairs"
        self.lattice_button = button("Open in Lattice", drawing, self._open, "primary")
        self.rule_button = button(
            "Draw this rule",
            "Open the small lattice of just the selected rule's attributes",
            lambda: self._open(self.table.selected()[0]),
        )
        self.rule_button.setEnabled(False)
        self.save_button = button("Save as CSV", "Save the rules shown", self._save)
        settings = (self.kind, self.dimension, self.support, self.confidence, (self.search, 1))
        content = column(
            row(*settings, self.save_button, self.lattice_button),
            JobStrip(self.worker),
            JobStrip(self._opener),
            (self.state, 1),
            row((column(self.sentence, self.status, spacing=2), 1), self.rule_button),
        )
        self.setLayout(column(card(content)))
        self.dimension.currentIndexChanged.connect(self.refresh)
        for field in (self.support, self.confidence):
            field.setKeyboardTracking(False)
            field.valueChanged.connect(self.refresh)
        self.kind.currentIndexChanged.connect(self.refresh)
        self.worker.busy_changed.connect(self._explain_absence)
        self.search.textChanged.connect(self._list)
        self.table.selection_changed.connect(self._show_in_full)

    @property
    def _dimensions(self) -> list[int] | None:
        return [self.dimension.value] if self.dimension.value else None

    def show_study(self, study: Study) -> None:
        sizes = {f"{size}-D": size for size in study.knowledge.dimensions}
        self.dimension.set_options({"All dimensions": None} | sizes)
        self.dimension.setVisible(len(sizes) > 1)
        exact = self.kind.value == BASIS
        self.support.setEnabled(not exact)
        self.confidence.setEnabled(not exact)
        least = None if exact else (self.support.value(), self.confidence.value() / 100)
        job = partial(_derive, study.knowledge, self._dimensions, least)
        self.found = None
        self.table.set_rows([])
        self.status.clear()
        self.fill(job, self._show, "Deriving the rules")

    def _explain_absence(self, busy: bool) -> None:
        """What stands here until a job gives rules, or a reason why there are none."""
        if busy:
            self.state.explain("Deriving the rules…", "")
        else:
            advice = "Raise the support, or tick fewer algorithms under Results."
            self.state.explain("Stopped", advice)

    def _show(self, found: Derived) -> None:
        self.found = found
        self._list()

    def _list(self) -> None:
        if not self.found:
            return
        shown = self.found.rules
        for word in self.search.text().casefold().split():
            shown = [rule for rule in shown if word in rule_text(rule).casefold()]
        self.table.set_rows(shown)
        self.state.set_empty(False)
        if not shown:
            self.state.explain("No rule", "Lower the support or confidence, or clear the search.")
        self.table.select(shown[:1])
        total = counted(len(self.found.rules), self.found.noun)
        self.status.setText(f"{len(shown):,} of {total} {self.found.origin}")

    def _show_in_full(self) -> None:
        self.sentence.setText("".join(map(rule_text, self.table.selected())))
        self.rule_button.setEnabled(bool(self.table.selected()))

    def _open(self, rule: Rule | None = None) -> None:
        if self.model.study:
            knowledge, dimensions = self.model.study.knowledge, self._dimensions
            show = partial(self.studio.open, "lattice")
            self._opener.start(partial(_document, knowledge, dimensions, rule), show)

    def _save(self) -> None:
        self.studio.export_table(self, "Save the rules", "rules", self.table.cells())


def _document(
    knowledge: Knowledge, dimensions: list[int] | None, rule: Rule | None, progress: Channel
) -> Document:
    context = pair_context(knowledge, dimensions)
    if rule:
        context = context.sub(attributes=rule.premise + rule.conclusion)
    return Document(context, View(min_support=support_for(context, DRAWN_CONCEPTS, progress)))


def _derive(
    knowledge: Knowledge,
    dimensions: list[int] | None,
    least: tuple[int, float] | None,
    progress: Channel,
) -> Derived:
    """The rules with the `least` support and confidence, or without those the basis."""
    knowledge = knowledge.select(dimensions=dimensions)
    context = pair_context(knowledge)
    pairs, attributes = map(counted, context.shape, ("pair", "attribute"))
    origin = f"from {pairs} of problem and algorithm with {attributes}."
    if least:
        return Derived(confident_rules(knowledge, *least, progress), "rule", origin)
    basis, support = pair_basis(knowledge, progress)
    if support:
        origin += f" The whole basis is too large: these have a support of {support:,} or more."
    return Derived(basis, "implication", origin)

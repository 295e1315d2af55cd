"""The selected concept, concepts or rule, or the answer to a question, in full."""

from collections.abc import Callable, Sequence
from html import escape

from PySide6.QtCore import QUrl, Signal
from PySide6.QtWidgets import QTextBrowser

from fca.context.context import Context
from fca.diagram.part import Part
from fca.implications.rules import Rule
from fca.lattice.generators import Generators, minimal_generators
from fca.lattice.query import Query

# Qt takes a second to set ten thousand names, so those come only on request.
_FIRST_NAMES = 100
_MOST_NAMES = 10_000
_MOST_NEIGHBOURS = 200
_NAMES_IN_A_LINK = 4
_SHORT_EXTENT = 20
_PREMISES_SHOWN = 8
_HINTS = (
    "Click a node for its objects and attributes; double-click to zoom into them.",
    "Drag a node or a label to move it. With Shift, all below it follows; with Ctrl, all above.",
    "Shift-click nodes, or Shift-drag around them, for their join and meet, or to align them.",
)


class ConceptDetails(QTextBrowser):
    neighbour_chosen = Signal(int)

    def __init__(self) -> None:
        super().__init__(openLinks=False)
        self.anchorClicked.connect(self._follow)
        self._most = _FIRST_NAMES
        self.show_hints()

    def show_hints(self) -> None:
        self._show(lambda: [f"<i>{hint}</i>" for hint in _HINTS])

    def show_concept(self, part: Part, node: int) -> None:
        concept, order = part.concept(node), part.order
        middle = [_generators(minimal_generators(part.context, part.intents[node]))]
        if not part.realised[node]:
            middle.insert(0, "<b>Unrealised:</b> no concept has just this node's attributes.")
        if part.stability is not None:
            middle.append(f"<b>Stability</b> {part.stability[node]:.3f}")
        for heading, others in (("Up, without", order.parents), ("Down, with", order.children)):
            if links := [_link(part, node, other) for other in others(node)[:_MOST_NEIGHBOURS]]:
                middle.append(f"<b>{heading}</b> {' · '.join(links)}")

        def paragraphs() -> list[str]:
            listed = [self._listed("Attributes", concept.intent), *middle]
            # A long extent goes last, where it hides nothing.
            place = len(listed) if len(concept.extent) > _SHORT_EXTENT else 1
            return [*listed[:place], self._listed("Objects", concept.extent), *listed[place:]]

        self._show(paragraphs)

    def show_join_and_meet(self, part: Part, nodes: Sequence[int]) -> None:
        concepts = dict(zip(("Join", "Meet"), part.join_and_meet(nodes), strict=True))

        def paragraphs() -> list[str]:
            lines = []
            for name, concept in concepts.items():
                node = part.find(concept.intent)
                heading = name if node is None else _anchor(node, name)
                lines.append(f"<b>{heading}</b> {self._joined(concept.intent) or '(no attribute)'}")
            named = (self._listed(f"{name}'s objects", c.extent) for name, c in concepts.items())
            return [*lines, *named]

        self._show(paragraphs)

    def show_rule(self, context: Context, rule: Rule) -> None:
        def paragraphs() -> list[str]:
            premise = f"<b>If</b> {self._joined(rule.premise)} <b>then</b>"
            return [
                f"{premise if rule.premise else '<b>Always</b>'} {self._joined(rule.conclusion)}",
                self._listed("Counterexamples", rule.counterexamples(context)),
                self._listed("Supporting objects", rule.supporters(context)),
            ]

        self._show(paragraphs)

    def show_query(self, query: Query) -> None:
        def paragraphs() -> list[str]:
            if not query.support:
                return ["No object has all of this."]
            lines = [self._listed("They also have", query.implied)]
            if str(query):
                premises = list(query.premises.items())[:_PREMISES_SHOWN]
                if words := [f"{escape(' and '.join(names))} ({n:,})" for names, n in premises]:
                    lines.append(f"<b>Implied by</b> {' · '.join(words)}")
                lines += [] if query.lacks else [_generators(query.generators)]
            place = len(lines) if query.support > _SHORT_EXTENT else 0
            return [*lines[:place], self._listed("Objects", query.objects), *lines[place:]]

        self._show(paragraphs)

    def _show(self, paragraphs: Callable[[], list[str]], most: int = _FIRST_NAMES) -> None:
        self._paragraphs, self._most = paragraphs, most
        self.setHtml("".join(f'<p style="margin: 0 0 5px">{text}</p>' for text in paragraphs()))

    def _follow(self, link: QUrl) -> None:
        if link.toString() == "more":
            self._show(self._paragraphs, _MOST_NAMES)
        else:
            self.neighbour_chosen.emit(int(link.toString()))

    def _joined(self, names: Sequence[str]) -> str:
        rest = f"{len(names) - self._most:,} more"
        rest = _anchor("more", rest) if self._most < _MOST_NAMES else rest
        return _plainly(names[: self._most]) + f" and {rest}" * (len(names) > self._most)

    def _listed(self, heading: str, names: Sequence[str]) -> str:
        return f"<b>{heading} ({len(names):,})</b> {self._joined(names)}"


def _plainly(names: Sequence[str]) -> str:
    return escape(("; " if any("," in name for name in names) else ", ").join(names))


def _generators(generators: Generators) -> str:
    sets = [f"{{{_plainly(names)}}}" for names in generators.sets]
    return f"<b>Minimal generators</b> {' '.join(sets)}{'' if generators.is_complete else ' …'}"


def _anchor(target: object, html: str) -> str:
    return f'<a href="{target}" style="text-decoration: none">{html}</a>'


def _link(part: Part, node: int, other: int) -> str:
    names = part.context.attribute_names(part.intents[node] ^ part.intents[other])
    text = _plainly(names[:_NAMES_IN_A_LINK]) + "…" * (len(names) > _NAMES_IN_A_LINK)
    return f"{_anchor(other, text)} ({part.supports[other]:,})"

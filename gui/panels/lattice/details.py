"""The selected concept or rule, in full."""

from collections.abc import Sequence
from html import escape

from PySide6.QtCore import QUrl, Signal
from PySide6.QtWidgets import QTextBrowser

from fca.context.context import Context
from fca.diagram.part import Part
from fca.implications.rules import Rule

_MOST_NAMES = 10_000
_MOST_NEIGHBOURS = 200
_NAMES_IN_A_LINK = 4
_SHORT_EXTENT = 20
_HINTS = (
    "Click a node for its objects and attributes, or a rule for its evidence.",
    "Drag a node or a label to move it. With Shift, all below it follows; with Ctrl, all above.",
    "Drag the background to pan, and scroll to zoom.",
)


class ConceptDetails(QTextBrowser):
    neighbour_chosen = Signal(int)

    def __init__(self) -> None:
        super().__init__(openLinks=False)
        self.anchorClicked.connect(self._follow)
        self.show_hints()

    def show_hints(self) -> None:
        self._show([f"<i>{hint}</i>" for hint in _HINTS])

    def show_concept(self, part: Part, node: int) -> None:
        concept, order = part.concept(node), part.order
        paragraphs = [_listed("Attributes", concept.intent)]
        if part.stability is not None:
            paragraphs.append(f"<b>Stability</b> {part.stability[node]:.3f}")
        for heading, others in (("Up, without", order.parents), ("Down, with", order.children)):
            links = [_link(part, node, other) for other in others(node)[:_MOST_NEIGHBOURS]]
            if links:
                paragraphs.append(f"<b>{heading}</b> {' · '.join(links)}")
        # A long extent goes last, where it hides nothing.
        is_long = len(concept.extent) > _SHORT_EXTENT
        paragraphs.insert(len(paragraphs) if is_long else 1, _listed("Objects", concept.extent))
        self._show(paragraphs)

    def show_rule(self, context: Context, rule: Rule) -> None:
        premise = f"<b>If</b> {_joined(rule.premise)}" if rule.premise else "<b>Always</b>"
        self._show(
            [
                f"{premise} <b>{'then' if rule.premise else ''}</b> {_joined(rule.conclusion)}",
                _listed("Counterexamples", rule.counterexamples(context)),
                _listed("Supporting objects", rule.supporters(context)),
            ]
        )

    def _show(self, paragraphs: list[str]) -> None:
        self.setHtml("".join(f'<p style="margin: 0 0 5px">{text}</p>' for text in paragraphs))

    def _follow(self, link: QUrl) -> None:
        self.neighbour_chosen.emit(int(link.toString()))


def _joined(names: Sequence[str], most: int = _MOST_NAMES) -> str:
    shown = names[:most]
    separator = "; " if any("," in name for name in shown) else ", "
    rest = f" and {len(names) - most:,} more" if len(names) > most else ""
    return escape(separator.join(shown)) + rest


def _listed(heading: str, names: Sequence[str]) -> str:
    return f"<b>{heading} ({len(names):,})</b> {_joined(names)}"


def _link(part: Part, node: int, other: int) -> str:
    difference = part.context.attribute_names(part.intents[node] ^ part.intents[other])
    text = _joined(difference, _NAMES_IN_A_LINK)
    return f'<a href="{other}" style="text-decoration: none">{text}</a> ({part.supports[other]:,})'

"""What can be read off an exploration, at any point of it."""

from collections.abc import Iterable

import numpy as np

from fca.context.context import Context
from fca.exploration.answers import Answer, Example, as_names
from fca.exploration.partial_context import PartialContext
from fca.exploration.sentences import Sentences
from fca.implications.clauses import Clause
from fca.implications.rules import Rule


class ExplorationResults:
    over: str
    # Both have the explored items as their attributes.
    _start: Context
    _known: PartialContext
    _sentences: Sentences

    @property
    def items(self) -> tuple[str, ...]:
        return self._known.start.attributes

    @property
    def answers(self) -> tuple[Answer, ...]:
        return tuple(item.answer for item in self._known.encoded)

    def describe(self, thing: Answer | Rule) -> str:
        if isinstance(thing, Answer):
            return self._sentences.answer(thing)
        text = self._sentences.rule(thing)
        return f"{text[0].upper()}{text[1:]}."

    @property
    def implications(self) -> list[Rule]:
        """The accepted rules, with their support among the examples known now."""
        return self._known.rules("accept")

    @property
    def background(self) -> list[Rule]:
        return self._known.rules("background")

    @property
    def clauses(self) -> list[Clause]:
        return [answer.clause for answer in self.answers if answer.clause]

    @property
    def open_questions(self) -> list[Rule]:
        """What was skipped, as far as later answers have not settled it."""
        return self._known.open_questions()

    @property
    def examples(self) -> list[Example]:
        """The counterexamples, with all that the rules add to them."""
        return self._known.examples(self._start.shape[0])

    @property
    def all_examples(self) -> list[Example]:
        """The starting examples, and then the counterexamples."""
        return self._known.examples()

    @property
    def context(self) -> Context:
        """The starting context with the counterexamples and their certain crosses."""
        known = self._known
        return self._turned(Context(known.names, self.items, known.has, self._start.name))

    @property
    def unknown(self) -> np.ndarray:
        """The cells of `context` that are not known either way."""
        cells = ~(self._known.has | self._known.lacks)
        return cells.T if self.over == "objects" else cells

    def forced(self, has: Iterable[str], lacks: Iterable[str] = ()) -> tuple[str, ...]:
        """What the rules and clauses add to an example that has and lacks these items."""
        return self._settled(has, lacks)[0]

    def excluded(self, has: Iterable[str], lacks: Iterable[str] = ()) -> tuple[str, ...]:
        """What else the scales and clauses do not allow in such an example."""
        return self._settled(has, lacks)[1]

    def _settled(self, *stated: Iterable[str]) -> list[tuple[str, ...]]:
        start = self._known.start
        given = [start.attribute_mask(as_names(names)) for names in stated]
        pairs = zip(self._known.settled(*given), given, strict=True)
        return [start.attribute_names(cells & ~own) for cells, own in pairs]

    def _turned(self, context: Context) -> Context:
        return context.dual() if self.over == "objects" else context

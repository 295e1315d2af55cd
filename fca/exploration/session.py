"""An attribute exploration (Ganter), with background knowledge and partial counterexamples."""

import functools
import json
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

import numpy as np

from fca.context.context import Context
from fca.context.many_valued import ManyValuedContext
from fca.exploration.answers import Answer, Example, Question, as_names
from fca.exploration.partial_context import PartialContext, Position, encode
from fca.exploration.results import ExplorationResults
from fca.exploration.saved import Saved
from fca.exploration.sentences import Sentences
from fca.exploration.steps import Annotation, Correction, NewItem, Step, Withdrawal, replay
from fca.exploration.wording import Wording, listed
from fca.implications.background import ScaleBackground
from fca.implications.clauses import Clause
from fca.implications.rules import Rule
from solver.runtime.errors import InputError
from solver.runtime.files import AnyPath, read_text, reading_json
from solver.runtime.progress import Progress
from solver.runtime.saving import DocumentFile

Expert = Callable[[Question], bool | Example | None]


class Exploration(ExplorationResults):
    """Asks about the context's attributes, or its objects, until every implication is settled.

    The *items* are what is asked about. An *example* is a new object, or a new attribute when
    objects are explored. With a `path`, every change is saved there before it takes effect.
    Nothing is asked that follows from the `background` rules and clauses, or from the scales of a
    many-valued `context`. A `wording` replaces the nouns.

    >>> session = Exploration(Context.from_sets({"duck": ["flies", "swims"]}))
    >>> session.reject("owl", ["flies"])
    >>> session.accept(note="for birds, at least")
    >>> session.finished, list(map(str, session.implications))
    (True, ['→ flies'])
    """

    def __init__(
        self,
        context: Context | ManyValuedContext,
        over: str = "attributes",
        background: Iterable[Rule | Clause] = (),
        wording: Wording | None = None,
        path: AnyPath | None = None,
    ) -> None:
        if over not in ("attributes", "objects"):
            raise InputError(f'an exploration is over "attributes" or "objects", not "{over}"')
        self.over = over
        self.wording = wording or Wording()
        self._file: DocumentFile | None = None
        self._start = self._turned(Context.of(context))
        self._sentences = Sentences(self.wording, over)
        self._scales = _scale_rules(context) if over == "attributes" else []
        self._encode = functools.cache(lambda items, answer: encode(_columns(items), answer))
        self._steps: list[Step] = []
        self._done = 0
        self._asked: list[Question | None] = []  # Empty until the question is worked out.
        # Where the question was found after so many steps.
        self._positions: dict[int, Position] = {}
        steps: list[Step] = list(map(Answer.known, background))
        self._check(self._know(steps))
        self._move(steps, len(steps))
        self._floor = len(steps)
        if path is not None:
            if Path(path).exists():
                raise InputError("exists already; resume it, or choose another name", path)
            self.save(path)

    @property
    def path(self) -> Path | None:
        return self._file.path if self._file else None

    @property
    def question(self) -> Question | None:
        """The question to answer now, or None at the end."""
        return self.next_question()

    @property
    def finished(self) -> bool:
        return self.question is None

    def next_question(self, progress: Progress | None = None) -> Question | None:
        if not self._asked:
            found = self._known.first_open(self._position(), progress or Progress())
            if found:
                self._positions[self._done] = found
            self._asked = [found and self._sentences.question(self._known, *found[:2])]
        return self._asked[0]

    def accept(self, conclusion: Iterable[str] | None = None, note: str = "") -> None:
        """Confirm the question, or only the given part of its conclusion."""
        rule = self._pending()
        if conclusion is not None:
            part = self._known.start.attribute_names(as_names(conclusion))
            if not part or not set(part) <= set(rule.conclusion):
                raise InputError(f"Choose among {listed(rule.conclusion)}.")
            rule = Rule(rule.premise, part)
        self._add(Answer("accept", rule, note=note))

    def reject(
        self, name: str, has: Iterable[str], lacks: Iterable[str] | None = None, note: str = ""
    ) -> None:
        """Give a counterexample. If `lacks` is given, whatever is in neither list is unknown."""
        self._add(self._rejection(Example(name, has, lacks), note))

    def skip(self, note: str = "") -> None:
        """Leave the question open and go on."""
        self._add(Answer("skip", self._pending(), note=note))

    def add_background(self, rule: Rule | Clause) -> None:
        self._add(Answer.known(rule))

    def correct(
        self, name: str, has: Iterable[str], lacks: Iterable[str] | None = None
    ) -> list[Rule]:
        """Put an example right. Returns the accepted rules that this withdraws or narrows."""
        before = [answer.rule for answer in self.answers if answer.kind == "accept"]
        self._append(Correction(Example(name, has, lacks)))
        after = {answer.rule for answer in self.answers if answer.kind == "accept"}
        return [rule for rule in before if rule not in after]

    def add_item(self, name: str, holders: Iterable[str], unknown: Iterable[str] = ()) -> None:
        """Ask about one more item. The examples in neither list lack it; every answer stays."""
        item = NewItem(name.strip(), as_names(holders), as_names(unknown))
        if strangers := set(item.holders + item.unknown).difference(self._known.names):
            raise InputError(f"There is no example {listed(sorted(strangers), 'or')}.")
        self._append(item)

    def annotate(self, index: int, note: str) -> None:
        self._append(Annotation(index + len(self.answers) if index < 0 else index, note.strip()))

    def objection(
        self, name: str, has: Iterable[str], lacks: Iterable[str] | None = None
    ) -> str | None:
        """Why `reject` would turn this counterexample down, if it would."""
        try:
            self._with(self._rejection(Example(name, has, lacks)))
        except InputError as error:
            return error.cause
        return None

    def run(self, expert: Expert, progress: Progress | None = None) -> None:
        """Let a function answer to the end: True, an `Example`, or None to leave it open."""
        while question := self.next_question(progress):
            answer = expert(question)
            if isinstance(answer, Example):
                self.reject(answer.name, answer.has, answer.lacks)
            elif answer is None:
                self.skip()
            elif isinstance(answer, bool | np.bool_) and answer:
                self.accept()
            else:
                raise InputError("an expert answers True, an Example or None")

    @property
    def can_undo(self) -> bool:
        return self._done > self._floor

    @property
    def can_redo(self) -> bool:
        return self._done < len(self._steps)

    def undo(self) -> None:
        if self.can_undo:
            self._move(self._steps, self._done - 1)

    def redo(self) -> None:
        if self.can_redo:
            self._move(self._steps, self._done + 1)

    def withdraw(self, index: int) -> None:
        """Take back `answers[index]` and keep the later ones; what it settled is asked again."""
        self._append(Withdrawal(index + len(self.answers) if index < 0 else index))

    def save(self, path: AnyPath) -> None:
        """Save now, and after every later change."""
        file = DocumentFile(path)
        file.save(json.dumps(self.to_dict()) + "\n")
        self._file = file

    @classmethod
    def load(cls, path: AnyPath) -> "Exploration":
        """Resume a saved session, which goes on saving to the same file."""
        file = DocumentFile(path)
        with reading_json(path, "is a damaged exploration"):
            session = cls.from_dict(json.loads(read_text(path)))
        session._file = file
        return session

    def to_dict(self) -> dict[str, Any]:
        return self._record(self._steps, self._done)

    @classmethod
    def from_dict(cls, data: Any) -> "Exploration":
        saved = Saved.from_dict(data)
        session = cls(saved.context, saved.over, wording=saved.wording)
        session._scales = saved.scales
        # Whatever undo and redo can reach must be sound, and only answers never take anything away.
        peaks = [end for end, step in enumerate(saved.steps) if not isinstance(step, Answer)]
        for end in [*peaks, len(saved.steps)]:
            session._check(session._know(saved.steps[:end]))
        session._move(saved.steps, saved.done)
        session._floor = saved.floor
        return session

    def _position(self) -> Position | None:
        for done in range(self._done, -1, -1):
            if done in self._positions:
                return self._positions[done]
            if done and not isinstance(self._steps[done - 1], Answer | Annotation):
                break
        return None

    def _pending(self) -> Rule:
        if (question := self.question) is None:
            raise InputError("The exploration is finished: there is no question to answer.")
        return Rule(question.premise, question.conclusion)

    def _rejection(self, example: Example, note: str = "") -> Answer:
        known = self._known
        if not example.name:
            raise InputError(self._sentences.say("needs_name"))
        if example.name in known.names:
            row = known.names.index(example.name)
            if (known.has[row] | known.lacks[row]).all():
                raise InputError(self._sentences.say("name_taken", name=listed([example.name])))
        return Answer("reject", self._pending(), example, note)

    def _know(self, steps: list[Step]) -> PartialContext:
        start, unknown, answers = replay(self._start, steps)
        scales, encoded = (
            [self._encode(start.attributes, answer) for answer in group]
            for group in (self._scales, answers)
        )
        return PartialContext(start, unknown, scales, encoded)

    def _check(self, known: PartialContext, newest_only: bool = False) -> None:
        if contradiction := known.contradiction(newest_only):
            raise InputError(self._sentences.contradiction(known, contradiction))
        # An expert may agree that there is no example at all, but not state it by mistake.
        if known.is_ruled_out(np.zeros(0, bool)) and not known.rules("accept"):
            raise InputError(self._sentences.say("void"))

    def _with(self, answer: Answer) -> PartialContext:
        """The knowledge after this answer, if nothing speaks against it."""
        known = self._known.with_answer(self._encode(self.items, answer))
        self._check(known, newest_only=True)
        if answer.example and (
            failure := self._sentences.failure_to_refute(known, answer.example.name, answer.rule)
        ):
            raise InputError(failure)
        return known

    def _add(self, answer: Answer) -> None:
        self._append(answer, self._with(answer))

    def _append(self, step: Step, known: PartialContext | None = None) -> None:
        steps = [*self._steps[: self._done], step]
        if known is None:
            self._check(known := self._know(steps))
        self._move(steps, len(steps), known)
        self._positions = {done: at for done, at in self._positions.items() if done < self._done}

    def _move(self, steps: list[Step], done: int, known: PartialContext | None = None) -> None:
        known = known or self._know(steps[:done])
        if self._file:
            self._file.save(json.dumps(self._record(steps, done)) + "\n")
        self._steps, self._done, self._known = steps, done, known
        self._asked = []

    def _record(self, steps: list[Step], done: int) -> dict[str, Any]:
        start = self._turned(self._start)
        return Saved(
            start, self.over, self.wording, steps, self._floor, done, self._scales
        ).to_dict()


@functools.lru_cache(4)
def _columns(items: tuple[str, ...]) -> Context:
    return Context.empty(items)


def _scale_rules(context: Context | ManyValuedContext) -> list[Answer]:
    if not isinstance(context, ManyValuedContext):
        return []
    scales = ScaleBackground(context)
    known: list[Rule | Clause] = [*scales.implications, *scales.clauses()]
    known += [Rule(premise, ()) for premise in scales.exclusions()]
    return [Answer.known(one, "scale") for one in known]

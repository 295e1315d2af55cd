"""All that can be done to an exploration, and what stands after a series of such steps."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from fca.context.context import Context
from fca.exploration.answers import Answer, Example
from fca.implications.rules import Rule
from solver.runtime.errors import InputError


@dataclass(frozen=True)
class Withdrawal:
    """Takes back the answer at this index among those then standing."""

    index: int


@dataclass(frozen=True)
class Annotation:
    index: int
    note: str


@dataclass(frozen=True)
class Correction:
    """The truth about a starting example or a counterexample."""

    example: Example


@dataclass(frozen=True)
class NewItem:
    """The examples in neither list lack it."""

    name: str
    holders: tuple[str, ...]
    unknown: tuple[str, ...]


Step = Answer | Withdrawal | Annotation | Correction | NewItem


class Replayed(NamedTuple):
    """`start` has the explored items as its attributes; `unknown` marks cells of it."""

    start: Context
    unknown: np.ndarray
    answers: list[Answer]


def replay(start: Context, steps: Iterable[Step]) -> Replayed:
    state = Replayed(start, np.zeros(start.shape, bool), [])
    for step in steps:
        answers = state.answers
        match step:
            case Answer():
                answers.append(step)
            case Correction(example):
                state = _corrected(state, example, set(start.attributes))
            case NewItem():
                state = _widened(state, step)
            case Withdrawal(index) | Annotation(index) if not 0 <= index < len(answers):
                raise InputError(f"there is no answer {index + 1}")
            case Withdrawal(index):
                del answers[index]
            case Annotation(index, note):
                answers[index] = replace(answers[index], note=note)
    return state


def _corrected(state: Replayed, example: Example, first_items: set[str]) -> Replayed:
    start, unknown, answers = state
    has = start.attribute_mask(example.has)
    lacks = ~has if example.lacks is None else start.attribute_mask(example.lacks)
    if example.name in start.objects:
        row = start.objects.index(example.name)
        cells, unknown = start.incidence.copy(), unknown.copy()
        cells[row], unknown[row] = has, ~has & ~lacks
        start = Context(start.objects, start.attributes, cells, start.name)
    elif not any(answer.example and answer.example.name == example.name for answer in answers):
        raise InputError(f"there is no example “{example.name}”")
    lacked, kept = set(start.attribute_names(lacks)), []
    for answer in answers:
        rule = answer.rule
        is_refuted = set(rule.premise) <= set(example.has) and lacked & set(rule.conclusion)
        rest = tuple(item for item in rule.conclusion if item not in lacked)
        if answer.example and answer.example.name == example.name:
            kept.append(replace(answer, example=example, rule=rule if is_refuted else Rule((), ())))
        elif answer.kind != "accept" or not is_refuted:
            kept.append(answer)
        # A rule that concludes everything only said that its premise is impossible.
        elif rest and not first_items <= {*rule.premise, *rule.conclusion}:
            kept.append(replace(answer, rule=Rule(rule.premise, rest)))
    return Replayed(start, unknown, kept)


def _widened(state: Replayed, item: NewItem) -> Replayed:
    start, unknown, answers = state
    if not item.name or item.name in start.attributes:
        raise InputError(f"“{item.name}” is taken or blank; choose another name")
    holders, open_ = set(item.holders), set(item.unknown) - set(item.holders)

    def widened(example: Example) -> Example:
        has, lacks = example.has, example.lacks
        if lacks is None:
            lacks = start.attribute_names(~start.attribute_mask(has))
        if example.name in holders:
            return Example(example.name, (*has, item.name), lacks)
        return Example(example.name, has, lacks if example.name in open_ else (*lacks, item.name))

    def column(names: set[str]) -> np.ndarray:
        return np.array([name in names for name in start.objects], bool)

    cells = np.column_stack([start.incidence, column(holders)])
    return Replayed(
        Context(start.objects, (*start.attributes, item.name), cells, start.name),
        np.column_stack([unknown, column(open_)]),
        [replace(a, example=widened(a.example)) if a.example else a for a in answers],
    )

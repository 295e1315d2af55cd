"""A difference that the user sees between problems, as a new feature, and what it gains."""

import tempfile
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from fca.advisor.evaluation import Evaluation, evaluate
from fca.advisor.features import YES_NO, Feature, FeatureTable, Value, plain_word
from fca.advisor.knowledge import Knowledge
from fca.advisor.performance.feature_sheet import read_feature, spelled_as
from solver.calling.callers import FileFunction, caller_for
from solver.runtime.errors import InputError
from solver.runtime.progress import Progress
from solver.tables.headers import has_pasted_header
from solver.tables.numbers import is_missing, is_number
from solver.tables.reading import Table, parse_pasted

DISCOVERED = "A feature you discovered."
# The runner calls functions of an array, so each problem goes to it as its place in a list.
_ADAPTER = """\
import runpy, sys
sys.path.insert(0, {folder!r})
function = runpy.run_path({file!r})[{name!r}]
def feature(point):
    return function({problems!r}[int(point[0])])
"""


def check_new_name(name: str, knowledge: Knowledge) -> None:
    if not plain_word(name):
        raise InputError("a feature needs a name")
    if plain_word(name) in {plain_word(each.name) for each in knowledge.cases.features}:
        raise InputError(f"there is a feature called {name} already")


def yes_no_feature(name: str, holders: Collection[str], problems: Sequence[str]) -> FeatureTable:
    """The `holders` have it, and the other problems do not."""
    having = set(_known([*holders], problems))
    values = {problem: YES_NO[problem in having] for problem in problems}
    return FeatureTable.of_feature(Feature(name.strip(), YES_NO, DISCOVERED), values)


def column_feature(name: str, text: str, problems: Sequence[str]) -> FeatureTable:
    """From a value a line in the order of `problems`, or from lines of a problem and its value."""
    lines = text.strip("\n").splitlines()
    alone = all(is_number(line) or is_missing(line.strip()) for line in lines[1:])
    rows = [[line.strip()] for line in lines] if alone else parse_pasted(text)
    if is_named := bool(rows) and len(rows[0]) > 1:
        rows = [row for row in rows if any(row)]
        rows[0][0] = spelled_as(rows[0][:1], problems)[0]
    if rows and has_pasted_header(rows, problems):
        del rows[0]
    if is_named:
        problems = _known([row[0] for row in rows], problems)
    if not rows or len(rows) != len(problems):
        cause = f"give {len(problems):,} values, one for each problem in order, not {len(rows):,}"
        raise InputError(f"{cause}; or give each problem's name before its value")
    table = Table([[name], *([row[-1]] for row in rows)], [*range(len(rows) + 1)])
    feature, known = read_feature(table, 0)
    feature = replace(feature, name=name.strip(), description=DISCOVERED)
    return FeatureTable.of_feature(feature, {problems[row]: known[row] for row in known})


def computed_feature(
    name: str, reference: str, problems: Sequence[str], progress: Progress | None = None
) -> FeatureTable:
    """`reference` is FILE.py:NAME, a function from a problem's name to a number or a truth value.

    It runs in a process of its own. Where it fails, the feature is unknown.
    """

    progress, function = progress or Progress(), FileFunction.named(reference)
    values: dict[str, Value] = {}
    cause = ""
    with tempfile.TemporaryDirectory() as folder:
        file = function.file.resolve()
        place = {"folder": str(file.parent), "file": str(file), "name": function.name}
        code = _ADAPTER.format(problems=tuple(problems), **place)
        (adapter := Path(folder, "feature.py")).write_text(code, encoding="utf-8")
        try:
            caller = caller_for(FileFunction(adapter, "feature"), 1, lambda: progress.cancelled)
        except InputError as error:
            raise InputError(error.cause, function.file) from error
        with caller:
            points = np.arange(len(problems), dtype=float)[:, None]
            for at, outcome in caller.outcomes(points, lambda: progress.cancelled):
                progress.report(f"Computing {name}", at, len(problems))
                cause = cause or outcome.cause
                values |= {} if outcome.failure else {problems[at]: outcome.value}
                if caller.keeps_failing and not values:
                    break
    if not values:
        raise InputError(f"{function.name} gives no value: {cause}", function.file)
    levels = YES_NO if set(values.values()) <= {0, 1} else ()
    if levels:
        values = {problem: YES_NO[value == 1] for problem, value in values.items()}
    return FeatureTable.of_feature(Feature(name.strip(), levels, DISCOVERED), values)


def _known(names: Sequence[str], problems: Sequence[str]) -> list[str]:
    spelled, known = spelled_as(names, problems), set(problems)
    for name in (name for name in spelled if name not in known):
        raise InputError(f'the study has no problem "{name}"')
    return spelled


@dataclass(frozen=True)
class Effect:
    without: Evaluation
    with_it: Evaluation
    text: str


def feature_effect(knowledge: Knowledge, name: str, progress: Progress | None = None) -> Effect:
    """Whether a feature improves the advice on held-out problems."""
    label = knowledge.features.feature(name).label
    without = evaluate(replace(knowledge, features=knowledge.features.without(name)), progress)
    with_it = evaluate(knowledge, progress)
    before, after = round(without.gap_closed, 2), round(with_it.gap_closed, 2)
    verdict = "improved" if after > before else "got worse" if after < before else "did not change"
    text = (
        f"With “{label}”, held-out advice {verdict}: it closes {after:.2f} of the gap, against"
        f" {before:.2f} without."
    )
    low, high = with_it.interval
    if before != after and low <= before <= high:
        text += f" Chance could explain this: the 95% interval is {low:.2f} to {high:.2f}."
    return Effect(without, with_it, text)

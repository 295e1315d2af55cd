"""OPB, the format of the pseudo-Boolean competitions, with products and negated literals."""

import re
from collections.abc import Iterator

import numpy as np

from solver.problems.decimals import times
from solver.problems.formats.draft import model_number
from solver.problems.formats.entry import FormatFit, InstanceFormat
from solver.problems.formats.parsing import quoted
from solver.problems.formats.source import InstanceFile, check_decoded
from solver.problems.limits import MAX_MAGNITUDE, checked_size
from solver.problems.polynomials import Polynomial, PolynomialModel
from solver.problems.problem import Problem, Sense
from solver.runtime.collection import collector_paused
from solver.runtime.errors import InputError

_COUNT = r"\s*\*.*?#{}=\s*([0-9]{{1,18}})"
_OBJECTIVE = re.compile(r"\s*(min|max)[a-z]*\s*:", re.IGNORECASE)
_RELATION = re.compile(r"(>=|<=|=|≥|≤)")
_SPACED_SIGN = re.compile(r"(?<=[-+~])\s+")
_LABEL = re.compile(r"\s*@(\S+)")
_NUMBER = re.compile(r"[-+]?[0-9]{1,100}(\.[0-9]*)?")
# In "x1-2 x2", a space is missing.
_VARIABLE = re.compile(r"(?!x[0-9]+[-.,^])[^\W\d][\w\[\]{}^.(),-]*")
_COMMENT = re.compile(r"(^|;)[ \t]*\*.*", re.MULTILINE)
# Anywhere else, a star could as well begin a comment.
_STRAY_STAR = re.compile(r"\*(?!\s*~?[^\W\d])|(?<!\S)~?[^\W\d]\S*\s+\*(?!\s*~?x[0-9]+\b)")
_STATEMENT = re.compile(
    r"^\s*(min:|max:|soft:|[-+]?[0-9]+[ *]+~?x[0-9]+\b.*=.*;)", re.I | re.MULTILINE
)


def _fit(file: InstanceFile) -> FormatFit:
    is_stated = re.match(_COUNT.format("variable"), file.start[:200], re.IGNORECASE)
    is_alike = file.suffix != ".lp" and _STATEMENT.search(file.start[:5000])
    return (
        FormatFit.CERTAIN if is_stated or is_alike or file.suffix in OPB.suffixes else FormatFit.NO
    )


def _without_comments(text: str) -> str:
    return _COMMENT.sub(r"\1", text) if "*" in text else text


def _statements(file: InstanceFile) -> Iterator[tuple[int, str]]:
    """The text before each semicolon, after the line on which it starts."""
    held: list[str] = []
    start = 0
    for number, line in file.lines():
        *ended, rest = _without_comments(line).split(";")
        for part in ended:
            yield start if held else number, " ".join([*held, part])
            held = []
        if rest.strip():
            start = start if held else number
            held.append(rest)
    if held:
        raise InputError("the last statement does not end with ;", place=start)


class _Terms:
    """Parses sums of terms, and remembers each word's meaning."""

    def __init__(self, model: PolynomialModel) -> None:
        self._model = model
        self._numbers: dict[str, float] = {}
        self._literals: dict[str, int] = {}

    def number(self, word: str) -> float:
        if not _NUMBER.fullmatch(word) or abs(float(word)) > MAX_MAGNITUDE:
            raise InputError(f"expected a number, found {quoted(word)}")
        return float(word) if "." in word else int(word)

    def parsed(self, text: str) -> Polynomial:
        if "*" in text and _STRAY_STAR.search(text):
            raise InputError("has a * within a statement; a comment starts a line or follows ;")
        terms: list[tuple[list[int], float]] = []
        for word in _SPACED_SIGN.sub("", text).replace("*", " ").split():
            if word not in self._literals and word not in self._numbers:
                self._learn(word)
            if word in self._numbers:
                if terms and not terms[-1][0] and word[0] not in "+-":
                    raise InputError(f"expected a variable, found {quoted(word)}")
                terms.append(([], self._numbers[word]))
            elif terms:
                terms[-1][0].append(self._literals[word])
            else:
                raise InputError(f"expected a coefficient before {quoted(word)}")
        return terms

    def _learn(self, word: str) -> None:
        name = word.removeprefix("~")
        if _VARIABLE.fullmatch(name):
            self._literals[word] = self._model.literal(name) * (1 if name == word else -1)
        else:
            check_decoded(word)
            self._numbers[word] = self.number(word)


@collector_paused()
def _read(file: InstanceFile) -> Problem:
    model = PolynomialModel(_numbered_names(file))
    terms, sense = _Terms(model), None
    costs: Polynomial = []
    for line, text in _statements(file):
        try:
            if objective := _OBJECTIVE.match(text):
                if sense:
                    raise InputError("is a second objective; keep one")
                sense = objective[1].lower()
                costs = terms.parsed(text[objective.end() :])
            elif text.strip():
                _add_constraint(model, terms, text)
        except InputError as error:
            raise InputError(error.cause, place=line) from error
    stated = re.match(_COUNT.format("constraint"), file.start[:200], re.IGNORECASE)
    # Some writers count an equality twice, so only too few rows show a loss.
    if stated and int(stated[1]) > (found := len(model.rows)) + model.equalities:
        cause = f"the header promises {int(stated[1]):,} constraints, but the file has {found:,}"
        raise InputError(cause, place=1)
    scale, offset = _remarked(file, "scale", 1), _remarked(file, "offset", 0)
    model.add_objective(_scaled([*costs, ([], offset)], scale))
    direction: Sense = "max" if (sense == "max") != (scale < 0) else "min"
    return model.problem(direction, "pseudoboolean")


def _remarked(file: InstanceFile, what: str, default: float) -> float:
    """SCIP makes an objective whole and minimises it, and says in comments how to get it back."""
    stated = re.search(rf"^\*\s*Obj\. {what}\s*:\s*(\S+)", file.start, re.MULTILINE)
    return model_number(stated[1]) if stated else default


def _scaled(costs: Polynomial, scale: float) -> Polynomial:
    if scale == 1:
        return costs
    products, weights = zip(*costs, strict=True)
    scaled = times(np.array(weights, float), np.full(len(weights), scale))
    return zip(products, scaled.tolist(), strict=True)


def _add_constraint(model: PolynomialModel, terms: _Terms, text: str) -> None:
    if text.lstrip().startswith(("soft:", "[")):
        raise InputError("soft constraints (WBO) are not supported")
    label = _LABEL.match(text)
    parts = _RELATION.split(text[label.end() :] if label else text)
    if len(parts) != 3:
        raise InputError("expected a constraint such as '+1 x1 +2 x2 >= 1 ;'")
    bound = terms.number(_SPACED_SIGN.sub("", parts[2].strip()))
    model.add_constraint(terms.parsed(parts[0]), parts[1], bound, label[1] if label else None)


def _numbered_names(file: InstanceFile) -> list[str]:
    """x1 to xN in order, as the format has it, if the file uses such names. SCIP starts at x0."""
    largest, first = 0, 1
    for block in file.blocks():
        numbers = set(re.findall(r"\bx(0|[1-9][0-9]{0,17})\b", _without_comments(block)))
        largest, first = max([largest, *map(int, numbers)]), 0 if "0" in numbers else first
    stated = re.match(_COUNT.format("variable"), file.start[:200], re.IGNORECASE)
    size = largest and checked_size(max(largest + 1 - first, int(stated[1]) if stated else 0))
    return [f"x{number}" for number in range(first, first + size)]


OPB = InstanceFormat(
    name="opb",
    description="Pseudo-Boolean model in OPB: an objective and constraints",
    suffixes=(".opb", ".wbo"),
    fit=_fit,
    read=_read,
)

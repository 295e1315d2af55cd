"""Reads a typed question, such as "poisonous and odourless", as attributes had and lacked."""

import difflib
import re
from collections.abc import Sequence

from fca.context.columns import column_and_value
from solver.runtime.errors import InputError, some_of

_JOINT = re.compile(r"(\s+and\s+|\s+but\s+|\s*[,&∧]\s*|\s+(?=without\s))", re.IGNORECASE)
_NEGATION = re.compile(r"(?:not\s+|without\s+|no\s+|[!¬]\s*)(.+)", re.IGNORECASE)
_ABSENCE = re.compile(r"(?:no|without)\s+(.+)|(.+?)-?less", re.IGNORECASE)
_ABSENT = ("none", "no", "absent", "false", "0")
_MOST_OFFERED = 6
_MOST_JOINTS_IN_A_NAME = 4


def parse_terms(text: str, attributes: Sequence[str]) -> tuple[tuple[str, ...], tuple[str, ...]]:
    """The attributes asked for, and those after "not". A name may itself hold "and" or a comma."""
    names = _Vocabulary(attributes)
    pieces = _JOINT.split(text.strip())
    sides: tuple[list[str], list[str]] = [], []
    start = 0
    while start < len(pieces):
        end = min(len(pieces), start + 2 * _MOST_JOINTS_IN_A_NAME + 1)
        while end > start + 1 and not names.is_whole_name("".join(pieces[start:end])):
            end -= 2
        if term := "".join(pieces[start:end]).strip():
            name, negated = names.resolve(term)
            sides[negated].append(name)
        start = end + 1
    return tuple(dict.fromkeys(sides[0])), tuple(dict.fromkeys(sides[1]))


def _key(text: str) -> str:
    """The same for "odor: foul", "Odor = foul" and "odor foul"."""
    return re.sub(r"[\s:=\[\]]+", " ", re.sub(r"([≥≤<>])", r" \1 ", _signed(text))).strip()


def _signed(text: str) -> str:
    return text.casefold().replace(">=", "≥").replace("<=", "≤")


class _Vocabulary:
    def __init__(self, attributes: Sequence[str]) -> None:
        self._keys = {name: _key(name) for name in attributes}

    def is_whole_name(self, term: str) -> bool:
        negation = _NEGATION.fullmatch(term)
        return not {_key(term), _key(negation[1] if negation else term)}.isdisjoint(
            self._keys.values()
        )

    def resolve(self, term: str) -> tuple[str, bool]:
        """An attribute, and whether the term asks for its absence."""
        if term in self._keys:
            return term, False
        if found := self._exactly(term) or self._absence(term):
            return _only(term, found), False
        if negation := _NEGATION.fullmatch(term):
            name, negated = self.resolve(negation[1])
            return name, not negated
        words = _key(term).split()
        found = [name for name, key in self._keys.items() if all(word in key for word in words)]
        if not found and (absence := _ABSENCE.fullmatch(term)):
            return self.resolve(absence[2])[0], True
        return _only(term, found), False

    def _exactly(self, term: str) -> list[str]:
        """By the whole name, else by its value, else as a column that says yes."""
        key = _key(term)
        return (
            [name for name, other in self._keys.items() if other == key]
            or [name for name in self._keys if _key(column_and_value(name)[1]) == key]
            or [
                name for name, other in self._keys.items() if other in (f"{key} yes", f"{key} true")
            ]
        )

    def _absence(self, term: str) -> list[str]:
        """Both "odourless" and "no odour" find the column "odor" with the value "none"."""
        if not (match := _ABSENCE.fullmatch(term)):
            return []
        parts = ((name, *map(_key, column_and_value(name))) for name in self._keys)
        absent = {column: name for name, column, value in parts if value in _ABSENT}
        close = difflib.get_close_matches(_key(match[1] or match[2]), absent, 1, cutoff=0.85)
        return [absent[column] for column in close]


def _only(term: str, found: list[str]) -> str:
    if not found:
        raise InputError(f'no attribute is called "{term}"')
    if len(found) > 1:
        raise InputError(f'"{term}" could be {some_of(found, _MOST_OFFERED, "; ")}')
    return found[0]

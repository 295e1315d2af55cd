"""Features of problems: numbers or words, any of which may be unknown."""

import math
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import asdict, dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from solver.runtime.errors import InputError
from solver.tables.numbers import AmbiguousNumber, parse_number, plain_text
from solver.tables.ordering import natural_order

Value = str | float
Values = Mapping[str, Value]

YES_NO = ("no", "yes")
UNKNOWN_WORDS = ("", "?", "unknown", "na", "n/a", "nan")
_SYNONYMS = {"med": "medium", "true": "yes", "false": "no", "y": "yes", "n": "no"}


def plain_word(text: str) -> str:
    """Text without the differences of case, spacing and abbreviation that people type."""
    word = plain_text(text.replace("_", " ")).casefold()
    return _SYNONYMS.get(word, word)


@dataclass(frozen=True)
class Feature:
    """A feature without `levels` is a number. Levels go from low to high, if they are `ordered`.

    One with `columns` is that one, or the ratio of those two; with a `threshold` too, it is
    whether that is reached.
    """

    name: str
    levels: tuple[str, ...] = ()
    description: str = ""
    ordered: bool = True
    columns: tuple[str, ...] = ()
    threshold: float | None = None

    @property
    def label(self) -> str:
        return self.name.replace("_", " ")

    def position(self, value: Value | None) -> float:
        """A number, or the index of a level; NaN for unknown."""
        if isinstance(value, float) and not self.levels:
            return value
        word = "" if value is None else plain_word(str(value))
        if word in self._places:
            return self._places[word]
        if word.rstrip(".") in self._places:
            return self._places[word.rstrip(".")]
        if word in UNKNOWN_WORDS:
            return math.nan
        if self.levels:
            raise InputError(f"{self.label} is one of {', '.join(self.levels)}, not {value!r}")
        try:
            return parse_number(word, None if "," in word else ".")
        except AmbiguousNumber:
            raise
        except InputError:
            raise InputError(f"{self.label} is a number, not {value!r}") from None

    def derived(self, given: Values) -> Value | None:
        """From its columns, which `given` has by `plain_word`; None if that is not possible."""
        parts = [given.get(plain_word(column), "") for column in self.columns]
        if not parts or (self.threshold is None and len(parts) == 1):
            return parts[0] if parts and parts[0] != "" else None
        top, bottom, *_ = *map(Feature.position, map(Feature, self.columns), parts), 1.0
        if not bottom or not math.isfinite(value := top / bottom):
            return None
        return value if self.threshold is None else YES_NO[value >= self.threshold]

    @cached_property
    def _places(self) -> dict[str, int]:
        return {plain_word(level): at for at, level in enumerate(self.levels)}

    def text(self, position: float) -> str:
        if math.isnan(position):
            return "unknown"
        return self.levels[int(position)] if self.levels else f"{position:.6g}"

    def widened(self, newer: "Feature") -> "Feature":
        """With the levels of another version of it too."""
        own, added = self._places.keys(), newer._places.keys()
        if added < own or (added == own and not newer.ordered):
            return self
        levels = [*self.levels, *(x for x in newer.levels if plain_word(x) not in own)]
        both = newer if own <= added else worded_feature(self.name, levels)
        made = newer if newer.columns else self
        both = replace(both, columns=made.columns, threshold=made.threshold)
        return replace(both, name=self.name, description=newer.description or self.description)

    def between(self, low: float, high: float, known: Collection[float] = ()) -> str:
        """In words, that the position is from `low` to `high`; either may be infinite.

        A number whose `known` values are 0 and 1 is a yes or no.
        """
        if not self.levels and len(known) == 2 and set(known) == {0, 1}:
            return replace(self, levels=YES_NO).between(low, high)
        if self.levels:
            levels = [level for at, level in enumerate(self.levels) if low <= at <= high]
            if self.levels == YES_NO and len(levels) == 1:
                return f"it {'has' if levels == ['yes'] else 'lacks'} “{self.label}”"
            if len(levels) > 2 and math.isinf(high - low):
                end = f"most {levels[-1]}" if math.isinf(low) else f"least {levels[0]}"
                return f"{self.label} is at {end}"
            return f"{self.label} is {in_words(levels, 'or')}"
        if low == high or (high == 0 and min(known, default=-1) == 0):
            return f"{self.label} is {high:g}"
        if math.isinf(low):
            return f"{self.label} is at most {high:g}"
        if math.isinf(high):
            return f"{self.label} is at least {low:g}"
        return f"{self.label} is from {low:g} to {high:g}"


def feature_name(heading: str) -> str:
    return plain_text(heading.replace("_", " ")).casefold().replace(" ", "_")


def worded_feature(name: str, words: Iterable[str], description: str = "") -> Feature:
    """Words that have no natural order are categories, of which none is above another."""
    words = sorted(set(words))
    ordered = list(YES_NO) if set(words) <= set(YES_NO) else natural_order(words)
    return Feature(name, tuple(ordered or words), description, ordered is not None)


def amount(number: float) -> str:
    """Three significant digits, and no exponent for a large number."""
    return f"{number:,.0f}" if abs(number) >= 100 else f"{number:.3g}"


def range_words(numbers: np.ndarray) -> str:
    ends = (numbers.min(), numbers.max()) if len(numbers) else ()
    return " to ".join(f"{end:.0f}" if 1e3 <= abs(end) < 1e9 else f"{end:.4g}" for end in ends)


def in_words(items: Collection[str], conjunction: str = "and") -> str:
    *others, last = items
    return f"{', '.join(others)} {conjunction} {last}" if others else last


def statable(features: Iterable[Feature]) -> dict[str, str]:
    """The names of features and of the columns that they are made from, by `plain_word`."""
    return {plain_word(name): name for each in features for name in (each.name, *each.columns)}


def positions(features: Collection[Feature], values: Values) -> np.ndarray:
    """Each feature's position for values that a user states; NaN for those left out."""
    stated, names = {plain_word(name): x for name, x in values.items()}, statable(features)
    for name in stated.keys() - names.keys():
        known = ", ".join(names.values()) or "none"
        raise InputError(f"there is no feature {name!r}; the features are {known}")
    made = {plain_word(each.name): each.derived(stated) for each in features}
    stated |= {name: value for name, value in made.items() if value is not None}
    return np.array([each.position(stated.get(plain_word(each.name))) for each in features], float)


@dataclass(frozen=True)
class FeatureTable:
    """`values[problem][feature name]`; an absent value is unknown."""

    features: tuple[Feature, ...]
    values: Mapping[str, Values]

    def feature(self, name: str) -> Feature:
        for feature in self.features:
            if plain_word(feature.name) == plain_word(name):
                return feature
        raise InputError(f"there is no feature {name!r}")

    def only(self, names: Collection[str]) -> "FeatureTable":
        exact = {feature.name: feature for feature in self.features}
        kept = {each.name: each for each in (exact.get(n) or self.feature(n) for n in names)}
        values = {
            problem: {name: value for name, value in row.items() if name in kept}
            for problem, row in self.values.items()
        }
        return FeatureTable(tuple(kept.values()), values)

    def without(self, *names: str) -> "FeatureTable":
        unwanted = set(map(plain_word, names))
        kept = [each.name for each in self.features if plain_word(each.name) not in unwanted]
        return self if len(kept) == len(self.features) else self.only(kept)

    def of_problems(self, problems: Collection[str]) -> "FeatureTable":
        """Their values, and the features that any of them has."""
        values = {name: row for name, row in self.values.items() if name in problems and row}
        used = {name for row in values.values() for name in row}
        return FeatureTable(tuple(each for each in self.features if each.name in used), values)

    @classmethod
    def of_feature(cls, feature: Feature, values: Values) -> "FeatureTable":
        """`values` are by problem."""
        known = ((str(problem), feature.position(value)) for problem, value in values.items())
        rows = {
            problem: {feature.name: feature.levels[int(at)] if feature.levels else at}
            for problem, at in known
            if math.isfinite(at)
        }
        return cls((feature,), rows)

    @classmethod
    def of_numbers(
        cls, features: Sequence[Feature], problems: Iterable[str], numbers: np.ndarray
    ) -> "FeatureTable":
        """`numbers` is (problems, features), with NaN for unknown."""
        names = [feature.name for feature in features]
        rows = {
            problem: {name: x for name, x in zip(names, row, strict=True) if math.isfinite(x)}
            for problem, row in zip(problems, numbers.tolist(), strict=True)
        }
        return cls(tuple(features), rows)

    def column(self, name: str) -> dict[str, Value]:
        """One feature's known values, by problem."""
        return {problem: row[name] for problem, row in self.values.items() if name in row}

    def span(self, feature: Feature) -> str:
        """The values that a feature has here, in a few words."""
        values = [*self.column(feature.name).values()]
        if feature.levels == YES_NO:
            return f"yes for {values.count('yes'):,}"
        return ", ".join(feature.levels) or range_words(np.array(values, float))

    def joined(self, newer: "FeatureTable") -> "FeatureTable":
        """Both tables' features and values; where both give a value, the newer counts.

        Numbers and words do not mix in one feature: there the older feature gives way.
        """
        if not self.features or not newer.features:
            return newer if newer.features else self
        base = self
        for feature in self.clashes(newer):
            base = base.without(feature.name)
        features, names = {plain_word(each.name): each for each in base.features}, {}
        for each in newer.features:
            key = plain_word(each.name)
            features[key] = features.get(key, each).widened(each)
            names[each.name] = features[key].name
        rows = {problem: dict(row) for problem, row in base.values.items()}
        for problem, row in newer.values.items():
            rows.setdefault(problem, {}).update((names[name], row[name]) for name in row)
        return FeatureTable(tuple(features.values()), rows)

    def extended(self, newer: "FeatureTable") -> "FeatureTable":
        """As `joined`, but it refuses to lose the values of a feature that gives way."""
        for feature in self.clashes(newer):
            if self.column(feature.name).keys() - newer.column(newer.feature(feature.name).name):
                holds = "words" if feature.levels else "numbers"
                raise InputError(f"{feature.label} holds {holds} so far; give it another name")
        return self.joined(newer)

    def completed(self) -> "FeatureTable":
        """With each feature worked out wherever the columns that it is made from are known."""
        numbers = {plain_word(each.name): each.name for each in self.features if not each.levels}
        table = self
        for feature in self.features:
            columns = [*map(plain_word, feature.columns)]
            is_numeric = not feature.levels or feature.threshold is not None
            if columns and is_numeric and numbers.keys() >= set(columns):
                made = {
                    problem: feature.derived({key: row.get(numbers[key], "") for key in columns})
                    for problem, row in self.values.items()
                }
                known = {problem: value for problem, value in made.items() if value is not None}
                table = table.joined(FeatureTable.of_feature(feature, known))
        return table

    def clashes(self, other: "FeatureTable") -> list[Feature]:
        """The features that are words here and numbers there, or the other way round."""
        worded = {plain_word(each.name): bool(each.levels) for each in other.features}
        return [e for e in self.features if worded.get(plain_word(e.name)) == (not e.levels)]

    def matrix(self, problems: Collection[str]) -> np.ndarray:
        """Positions (problems, features)."""
        rows = [self.values.get(problem, {}) for problem in problems]
        matrix = np.empty((len(rows), len(self.features)))
        for at, feature in enumerate(self.features):
            values = [row.get(feature.name, math.nan) for row in rows]
            matrix[:, at] = [*map(feature.position, values)] if feature.levels else values
        return matrix

    def to_dict(self) -> dict[str, Any]:
        return {"features": [*map(asdict, self.features)], "values": self.values}

    @classmethod
    def from_dict(cls, data: dict[str, Any]) -> "FeatureTable":
        return cls(tuple(map(_stored_feature, data["features"])), data["values"])


NO_FEATURES = FeatureTable((), {})


def _stored_feature(stored: dict[str, Any]) -> Feature:
    if stored["levels"] and "ordered" not in stored:
        # The first release put words that it did not know in alphabetical order.
        return worded_feature(stored["name"], stored["levels"], stored["description"])
    lists: dict[str, Any] = {key: tuple(stored.get(key, ())) for key in ("levels", "columns")}
    return Feature(**stored | lists)

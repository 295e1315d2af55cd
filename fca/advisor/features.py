"""Features of functions: ordered levels or numbers, any of which may be unknown."""

import math
from collections.abc import Collection, Mapping
from dataclasses import asdict, dataclass
from typing import Any

import numpy as np

from solver.runtime.errors import InputError

Value = str | float
Values = Mapping[str, Value]

YES_NO = ("no", "yes")
UNKNOWN_WORDS = ("", "?", "unknown", "na", "n/a", "nan")
_SYNONYMS = {"med": "medium", "true": "yes", "false": "no", "y": "yes", "n": "no"}


def plain_word(text: str) -> str:
    """Text without the differences of case, spacing and abbreviation that people type."""
    word = " ".join(text.replace("_", " ").casefold().split())
    return _SYNONYMS.get(word, word)


@dataclass(frozen=True)
class Feature:
    """`levels` go from low to high; a feature without levels is a number."""

    name: str
    levels: tuple[str, ...] = ()
    description: str = ""

    @property
    def label(self) -> str:
        return self.name.replace("_", " ")

    def position(self, value: Value | None) -> float:
        """A number, or the index of a level; NaN for unknown."""
        word = "" if value is None else plain_word(str(value))
        levels = [plain_word(level) for level in self.levels]
        if word in levels:
            return levels.index(word)
        if word in UNKNOWN_WORDS:
            return math.nan
        if levels:
            raise InputError(f"{self.label} is one of {', '.join(self.levels)}, not {value!r}")
        try:
            return float(word)
        except ValueError:
            raise InputError(f"{self.label} is a number, not {value!r}") from None

    def between(self, low: float, high: float) -> str:
        """In words, that the position is from `low` to `high`; either may be infinite."""
        if self.levels:
            levels = [level for at, level in enumerate(self.levels) if low <= at <= high]
            if self.levels == YES_NO and len(levels) == 1:
                return f"it {'has' if levels == ['yes'] else 'lacks'} “{self.label}”"
            if len(levels) > 2 and math.isinf(high - low):
                end = f"most {levels[-1]}" if math.isinf(low) else f"least {levels[0]}"
                return f"{self.label} is at {end}"
            return f"{self.label} is {in_words(levels, 'or')}"
        if low == high:
            return f"{self.label} is {low:g}"
        if math.isinf(low):
            return f"{self.label} is at most {high:g}"
        if math.isinf(high):
            return f"{self.label} is at least {low:g}"
        return f"{self.label} is from {low:g} to {high:g}"


def in_words(items: Collection[str], conjunction: str = "and") -> str:
    *others, last = items
    return f"{', '.join(others)} {conjunction} {last}" if others else last


def positions(features: Collection[Feature], values: Values) -> np.ndarray:
    """Each feature's position for values that a user states; NaN for those left out."""
    stated = {plain_word(name): value for name, value in values.items()}
    for name in stated.keys() - {plain_word(feature.name) for feature in features}:
        known = ", ".join(feature.name for feature in features)
        raise InputError(f"there is no feature {name!r}; the features are {known}")
    return np.array([each.position(stated.get(plain_word(each.name))) for each in features], float)


@dataclass(frozen=True)
class FeatureTable:
    """`values[function][feature name]`; an absent value is unknown."""

    features: tuple[Feature, ...]
    values: Mapping[str, Values]

    def feature(self, name: str) -> Feature:
        for feature in self.features:
            if plain_word(feature.name) == plain_word(name):
                return feature
        raise InputError(f"there is no feature {name!r}")

    def only(self, names: Collection[str]) -> "FeatureTable":
        kept = {feature.name: feature for feature in map(self.feature, names)}
        values = {
            function: {name: value for name, value in row.items() if name in kept}
            for function, row in self.values.items()
        }
        return FeatureTable(tuple(kept.values()), values)

    def without(self, name: str) -> "FeatureTable":
        return self.only(
            [each.name for each in self.features if plain_word(each.name) != plain_word(name)]
        )

    def with_feature(self, feature: Feature, values: Values) -> "FeatureTable":
        """With one more feature, or a new version of one; `values` are by function."""
        rest = self.without(feature.name)
        rows = {function: dict(row) for function, row in rest.values.items()}
        for function, value in values.items():
            if not math.isnan(at := feature.position(value)):
                stated = feature.levels[int(at)] if feature.levels else at
                rows.setdefault(str(function), {})[feature.name] = stated
        return FeatureTable((*rest.features, feature), rows)

    def column(self, name: str) -> dict[str, Value]:
        """One feature's known values, by function."""
        return {function: row[name] for function, row in self.values.items() if name in row}

    def joined(self, other: "FeatureTable") -> "FeatureTable":
        table = self
        for feature in other.features:
            table = table.with_feature(feature, other.column(feature.name))
        return table

    def matrix(self, functions: Collection[str]) -> np.ndarray:
        """Positions (functions, features)."""
        rows = [positions(self.features, self.values.get(function, {})) for function in functions]
        return np.array(rows).reshape(len(functions), len(self.features))

    def to_dict(self) -> dict[str, Any]:
        return asdict(self)

    @classmethod
    def from_dict(cls, data: dict[str, Any]) -> "FeatureTable":
        features = [
            Feature(each["name"], tuple(each["levels"]), each["description"])
            for each in data["features"]
        ]
        return cls(tuple(features), data["values"])
